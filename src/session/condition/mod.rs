//! `--where`: a test of one column, whose value is read by the column's type.
//!
//! A test that is misread matches nothing, and says nothing. So each form that people type is
//! either understood, or refused with the right spelling.

mod literal;
mod operand;
mod parse;
mod setting;
#[cfg(test)]
mod tests;

use std::cmp::Ordering;

pub use parse::{TypedTest, split};
pub use setting::ConditionContext;

use self::parse::{Operator, Predicate};
use super::column::{self, Column, Value};
use super::selection;
use crate::base::error::Error;
use crate::base::{caseless, text};

pub struct Condition<T: 'static> {
    pub column: &'static Column<T>,
    predicate: Predicate,
    is_negated: bool,
}

// A derived `Clone` would ask for `T: Clone`.
impl<T> Clone for Condition<T> {
    fn clone(&self) -> Self {
        Self {
            column: self.column,
            predicate: self.predicate.clone(),
            is_negated: self.is_negated,
        }
    }
}

impl<T> Condition<T> {
    pub fn parse(
        typed: &str,
        columns: &[&'static Column<T>],
        setting: &ConditionContext,
    ) -> Result<Self, Error> {
        let refuse = |cause: &str| {
            Error::failure(format!("--where '{}': {cause}", text::escape(typed)))
                .with_argument("where")
        };
        let Some(test) = split(typed) else {
            return Err(refuse(
                "expected a column, one of = != < <= > >= ~ !~ =~, and a value, \
                 all in one pair of quotes",
            ));
        };
        let column = selection::find(columns, test.column, "where")?;
        let operator = Operator::parse(test.sign).map_err(|cause| refuse(&cause))?;
        let value = test.value.trim();
        parse::check_is_one_test(value, &column::names(columns)).map_err(refuse)?;
        let predicate = Predicate::parse(operator, value, &column.heading, setting)
            .map_err(|cause| refuse(&cause))?;
        Ok(Self {
            column,
            predicate,
            is_negated: matches!(operator, Operator::Differs | Operator::Lacks),
        })
    }

    /// A list passes if one of its items does. An empty list counts as null.
    pub fn holds(&self, row: &T) -> bool {
        let passes = match (self.column.get)(row) {
            Value::List(items) if items.is_empty() => self.passes(&Value::Null),
            Value::List(items) => items
                .into_iter()
                .any(|item| self.passes(&Value::Text(item))),
            value => self.passes(&value),
        };
        if self.is_negated { !passes } else { passes }
    }

    fn passes(&self, value: &Value<'_>) -> bool {
        match (&self.predicate, value) {
            (Predicate::OneOf(operands), _) => {
                operands.iter().any(|operand| operand.matches(value))
            }
            (_, Value::Null) => false,
            (Predicate::Contains(part), Value::Text(text)) => caseless::fold(text).contains(part),
            (Predicate::Matches(pattern), Value::Text(text)) => pattern.is_match(text),
            (Predicate::Contains(_) | Predicate::Matches(_), _) => false,
            (Predicate::Compares { accepts, limit }, _) => accepts(compare(value, limit)),
        }
    }
}

/// Compares texts with their digits as numbers, so that version 2.10 comes after 2.9.
fn compare(value: &Value<'_>, limit: &Value<'_>) -> Ordering {
    match (value, limit) {
        (Value::Text(a), Value::Text(b)) => text::natural_order(a, b),
        _ => value.compare(limit),
    }
}
