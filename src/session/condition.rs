//! `--where`: a test of one column, whose value is read by the column's type.

use std::cmp::Ordering;

use jiff::Timestamp;
use jiff::tz::TimeZone;

use super::column::{Column, Type, Value};
use super::selection;
use crate::base::caseless;
use crate::base::error::Error;
use crate::base::{text, time};

/// Of two that begin alike, the longer stands first.
const OPERATORS: [(&str, Operator); 8] = [
    ("!=", Operator::Differs),
    ("<=", Operator::Orders(Ordering::is_le)),
    (">=", Operator::Orders(Ordering::is_ge)),
    ("==", Operator::Equals),
    ("=", Operator::Equals),
    ("<", Operator::Orders(Ordering::is_lt)),
    (">", Operator::Orders(Ordering::is_gt)),
    ("~", Operator::Contains),
];

#[derive(Clone, Copy)]
enum Operator {
    Equals,
    Differs,
    Orders(fn(Ordering) -> bool),
    Contains,
}

pub struct Condition<T: 'static> {
    pub column: &'static Column<T>,
    operator: Operator,
    operand: Value<'static>,
}

impl<T> Clone for Condition<T> {
    fn clone(&self) -> Self {
        Self { operand: self.operand.clone(), ..*self }
    }
}

/// The column's name, the operator and the value in a condition.
pub fn split(typed: &str) -> Option<(&str, &'static str, &str)> {
    let (name, rest) = typed.split_at(typed.find(['!', '<', '>', '=', '~'])?);
    OPERATORS.iter().find_map(|(sign, _)| Some((name, *sign, rest.strip_prefix(sign)?)))
}

impl<T> Condition<T> {
    pub fn parse(
        typed: &str,
        columns: &[&'static Column<T>],
        now: Timestamp,
        zone: &TimeZone,
    ) -> Result<Self, Error> {
        let refuse = |cause: &str| {
            Error::failure(format!("--where '{}': {cause}", text::escape(typed))).blame("where")
        };
        let (name, sign, value) = split(typed).ok_or_else(|| {
            refuse("expected a column, one of = != < <= > >= ~, and a value, all in one pair of quotes")
        })?;
        let operator = OPERATORS
            .iter()
            .find(|(known, _)| *known == sign)
            .map_or(Operator::Equals, |(_, operator)| *operator);
        let (column, value) = (selection::find(columns, name, "where")?, value.trim());
        let quoted = ['"', '\''].into_iter().find_map(|quote| value.strip_prefix(quote)?.strip_suffix(quote));
        if quoted.is_none() && has_second_test(value, columns) {
            return Err(refuse("this is two tests; give each a --where of its own, and both must hold"));
        }
        let (value, words) = (quoted.unwrap_or(value), (column.heading.words)());
        let operand = match (operator, column.heading.kind) {
            (Operator::Contains, Type::Text | Type::List) => Ok(Value::text(Some(value.to_lowercase()))),
            (Operator::Contains, _) => Err("~ applies only to text".to_owned()),
            (Operator::Orders(_), _) if value.is_empty() => Err("expected a value".to_owned()),
            _ if value.is_empty() => Ok(Value::Null),
            _ if !words.is_empty() && !words.iter().any(|word| word.eq_ignore_ascii_case(value)) => {
                Err(format!("valid values: {}", words.join(", ")))
            }
            (_, kind) => operand(value, kind, now, zone),
        };
        Ok(Self { column, operator, operand: operand.map_err(|cause| refuse(&cause))? })
    }

    pub fn holds(&self, row: &T) -> bool {
        let fits = |value: &Value<'_>| match (self.operator, value, &self.operand) {
            (Operator::Contains, Value::Text(text), Value::Text(part)) => {
                text.to_lowercase().contains(&**part)
            }
            (Operator::Equals | Operator::Differs, Value::Text(a), Value::Text(b)) => {
                caseless::are_equal(a, b)
            }
            (Operator::Equals | Operator::Differs, value, operand) => value == operand,
            (Operator::Contains, ..) | (_, Value::Null, _) => false,
            (Operator::Orders(test), Value::Text(a), Value::Text(b)) => test(text::natural_order(a, b)),
            (Operator::Orders(test), value, operand) => test(value.order(operand)),
        };
        let fits = match (self.column.get)(row) {
            Value::List(items) if items.is_empty() => fits(&Value::Null),
            Value::List(items) => items.into_iter().any(|item| fits(&Value::Text(item))),
            value => fits(&value),
        };
        fits != matches!(self.operator, Operator::Differs)
    }
}

/// Whether a value goes on as in `idle and agent=codex`, which as text would silently match nothing.
fn has_second_test<T>(value: &str, columns: &[&'static Column<T>]) -> bool {
    let lower = value.to_lowercase();
    let mut rests =
        [" and ", " or ", "&&", "||", ","].into_iter().flat_map(|joint| lower.split(joint).skip(1));
    rests.any(|rest| {
        split(rest).is_some_and(|(name, ..)| columns.iter().any(|column| column.heading.name == name.trim()))
    })
}

fn operand(typed: &str, kind: Type, now: Timestamp, zone: &TimeZone) -> Result<Value<'static>, String> {
    Ok(match kind {
        Type::Text | Type::List => Value::text(Some(typed.to_owned())),
        Type::Int => Value::Int(scaled(typed, 1000.0).ok_or("expected a number, such as 200 or 50k")? as i64),
        Type::Size => Value::Size(scaled(typed, 1024.0).ok_or("expected a size, such as 500M or 1G")? as i64),
        Type::Float => {
            Value::Float(scaled(typed.trim_matches(['%', '$']), 1000.0).ok_or("expected a number")?)
        }
        Type::Bool => Value::Bool(typed.to_lowercase().parse().map_err(|_| "expected true or false")?),
        Type::Duration => Value::Duration(time::parse_duration(typed)?.as_secs()),
        Type::Time => {
            let ahead = || {
                typed.parse().ok().or_else(|| {
                    Some(
                        typed
                            .parse::<jiff::civil::DateTime>()
                            .ok()?
                            .to_zoned_datetime(zone.clone())
                            .ok()?
                            .timestamp(),
                    )
                })
            };
            let past = time::parse_moment(typed)?.age(now, || zone.clone()).map(|age| time::before(now, age));
            Value::time(Some(past.or_else(ahead).ok_or("that time has not come yet; give it as a date")?))
        }
    })
}

/// A number that may end in k, M, G or T, and then in B or iB.
fn scaled(typed: &str, base: f64) -> Option<f64> {
    let lower = typed.to_lowercase().replace('_', "");
    let bare = lower.trim_end_matches('b').trim_end_matches('i');
    let power = "kmgt".chars().position(|unit| bare.ends_with(unit)).map_or(0, |index| index + 1);
    let number: f64 = bare[..bare.len() - power.min(1)].trim().parse().ok()?;
    Some(number * base.powi(power as i32)).filter(|number| number.is_finite())
}
