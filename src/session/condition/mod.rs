//! `--where`: a test of one column, whose value is read by the column's type.
//!
//! A test that is misread matches nothing, and says nothing. So each form that people type is either understood, or
//! refused with the right spelling.

mod operand;
mod parse;
#[cfg(test)]
mod tests;

use std::cmp::Ordering;
use std::path::Path;

pub use operand::Setting;
pub use parse::{TypedTest, split};

use self::operand::Operand;
use self::parse::{Operator, Test};
use super::column::{Column, Value};
use crate::base::error::Error;
use crate::base::{caseless, text};

pub struct Condition<T: 'static> {
    pub column: &'static Column<T>,
    test: Test,
    is_negated: bool,
}

impl<T> Clone for Condition<T> {
    fn clone(&self) -> Self {
        Self {
            test: self.test.clone(),
            ..*self
        }
    }
}

impl<T> Condition<T> {
    pub fn parse(
        typed: &str,
        columns: &[&'static Column<T>],
        setting: &Setting,
    ) -> Result<Self, Error> {
        let refuse = |cause: &str| {
            Error::failure(format!("--where '{}': {cause}", text::escape(typed))).blame("where")
        };
        let Some(TypedTest {
            column: name,
            sign,
            value,
        }) = split(typed)
        else {
            return Err(refuse(
                "expected a column, one of = != < <= > >= ~ !~ =~, and a value, all in one pair of quotes",
            ));
        };
        let column = super::selection::find(columns, name, "where")?;
        let names = super::column::names(columns);
        let operator = Operator::of(sign).map_err(|cause| refuse(&cause))?;
        let test = parse::test(operator, value.trim(), &column.heading, &names, setting)
            .map_err(|cause| refuse(&cause))?;
        Ok(Self {
            column,
            test,
            is_negated: matches!(operator, Operator::Differs | Operator::Lacks),
        })
    }

    pub fn holds(&self, row: &T) -> bool {
        let passes = match (self.column.get)(row) {
            Value::List(items) if items.is_empty() => self.passes(&Value::Null),
            Value::List(items) => items
                .into_iter()
                .any(|item| self.passes(&Value::Text(item))),
            value => self.passes(&value),
        };
        passes != self.is_negated
    }

    fn passes(&self, value: &Value<'_>) -> bool {
        match (&self.test, value) {
            (Test::OneOf(operands), _) => operands.iter().any(|operand| fits(operand, value)),
            (_, Value::Null) => false,
            (Test::Contains(part), Value::Text(text)) => caseless::fold(text).contains(part),
            (Test::Matches(pattern), Value::Text(text)) => pattern.is_match(text),
            (Test::Contains(_) | Test::Matches(_), _) => false,
            (Test::Orders(accepts, limit), _) => accepts(order(value, limit)),
        }
    }
}

fn fits(operand: &Operand, value: &Value<'_>) -> bool {
    const ANY_CASE: glob::MatchOptions = glob::MatchOptions {
        case_sensitive: false,
        require_literal_separator: false,
        require_literal_leading_dot: false,
    };
    match (operand, value) {
        (Operand::Value(Value::Text(wanted)), Value::Text(text)) => {
            caseless::are_equal(wanted, text)
        }
        (Operand::Value(wanted), _) => wanted == value,
        (Operand::Glob(pattern), Value::Text(text)) => pattern.matches_with(text, ANY_CASE),
        (Operand::Prefix(start), Value::Text(text)) => text.starts_with(start),
        (Operand::Under(directory), Value::Text(path)) => Path::new(&**path).starts_with(directory),
        (Operand::LastParts(parts), Value::Text(path)) => {
            path.starts_with('/') && Path::new(&**path).ends_with(parts)
        }
        _ => false,
    }
}

fn order(value: &Value<'_>, limit: &Value<'_>) -> Ordering {
    match (value, limit) {
        (Value::Text(a), Value::Text(b)) => text::natural_order(a, b),
        _ => value.compare(limit),
    }
}
