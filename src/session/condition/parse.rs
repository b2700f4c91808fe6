//! The operator of a test, and what it makes of the value.

use std::cmp::Ordering;

use regex_lite::{Regex, RegexBuilder};

use super::operand::{self, Operand, Setting};
use crate::base::caseless;
use crate::base::secret::MASK;
use crate::session::column::{Fit, Heading, ListItems, Type, Value};

/// Of two that begin alike, the longer stands first.
const SIGNS: &[&str] = &[
    "===", "!==", "==", "=~", "=>", "=<", "!=", "!~", "<>", "<=", ">=", "~=", "=", "<", ">", "~",
];
const QUOTES: [(char, char); 4] = [('"', '"'), ('\'', '\''), ('“', '”'), ('‘', '’')];

#[derive(Clone, Copy)]
pub enum Operator {
    Equals,
    Differs,
    Orders(fn(Ordering) -> bool),
    Contains,
    Lacks,
    Matches,
}

#[derive(Clone)]
pub enum Test {
    OneOf(Vec<Operand>),
    Orders(fn(Ordering) -> bool, Value<'static>),
    /// The text is folded.
    Contains(String),
    Matches(Regex),
}

/// The three parts of a test, as they were typed.
pub struct TypedTest<'a> {
    pub column: &'a str,
    pub sign: &'static str,
    pub value: &'a str,
}

/// Splits a test at its operator. Returns `None` if it has none.
pub fn split(typed: &str) -> Option<TypedTest<'_>> {
    let (column, rest) = typed.split_at(typed.find(['!', '<', '>', '=', '~'])?);
    // In `cwd=~/code`, the tilde is the home directory.
    let sign = if rest == "=~" || rest.starts_with("=~/") {
        "="
    } else {
        SIGNS.iter().find(|sign| rest.starts_with(**sign))?
    };
    Some(TypedTest {
        column,
        sign,
        value: &rest[sign.len()..],
    })
}

impl Operator {
    pub fn of(sign: &str) -> Result<Self, String> {
        Ok(match sign {
            "=" | "==" | "===" => Self::Equals,
            "!=" | "!==" | "<>" => Self::Differs,
            "<" => Self::Orders(Ordering::is_lt),
            "<=" => Self::Orders(Ordering::is_le),
            ">" => Self::Orders(Ordering::is_gt),
            ">=" => Self::Orders(Ordering::is_ge),
            "~" => Self::Contains,
            "!~" => Self::Lacks,
            "=~" => Self::Matches,
            "=>" => return Err("write >= in place of =>".to_owned()),
            "=<" => return Err("write <= in place of =<".to_owned()),
            _ => return Err(format!("write ~ or != in place of {sign}")),
        })
    }
}

/// `columns` are the names of all that could be tested. A value in quotes is taken as it stands.
pub fn test(
    operator: Operator,
    typed: &str,
    column: &Heading,
    columns: &[&str],
    setting: &Setting,
) -> Result<Test, String> {
    let quoted = unquote(typed);
    if quoted.is_none() && has_second_test(typed, columns) {
        return Err("this is two tests; give each a --where of its own, and both must hold. For either of two values, write NAME=a,b".to_owned());
    }
    let value = quoted.unwrap_or(typed);
    let is_text = matches!(column.kind, Type::Text | Type::List);
    match operator {
        Operator::Equals | Operator::Differs if quoted.is_some() => Ok(Test::OneOf(vec![operand::exact(value, column, setting)?])),
        Operator::Equals | Operator::Differs => alternatives(value, column, setting).map(Test::OneOf),
        Operator::Orders(_) if value.is_empty() || value == "null" => Err("expected a value".to_owned()),
        Operator::Orders(_) if column.kind == Type::List && column.items != ListItems::Ports && value.parse::<u64>().is_ok() => {
            Err(format!("a list's length can't be tested; for one that is not empty, write {}!=null", column.name))
        }
        Operator::Orders(accepts) => Ok(Test::Orders(accepts, operand::value(value, column, setting)?)),
        _ if !is_text => Err("~, !~ and =~ apply only to text".to_owned()),
        Operator::Matches => regex(value).map(Test::Matches),
        Operator::Contains | Operator::Lacks if quoted.is_none() && looks_like_pattern(value, column) => {
            Err("~ takes plain text; use =~ for a regular expression and = for wildcards, or put the text in quotes".to_owned())
        }
        Operator::Contains | Operator::Lacks => Ok(Test::Contains(caseless::fold(&setting.expand_home(value, column)))),
    }
}

/// The text within one pair of quotes.
fn unquote(typed: &str) -> Option<&str> {
    QUOTES.into_iter().find_map(|(opening, closing)| {
        typed
            .strip_prefix(opening)?
            .strip_suffix(closing)
            .filter(|inner| !inner.contains(closing))
    })
}

/// Whether a value goes on as in `idle and agent=codex`.
fn has_second_test(value: &str, columns: &[&str]) -> bool {
    let lower = value.to_lowercase();
    let mut rests = lower
        .match_indices([' ', '&', '|', ',', ';'])
        .map(|(joint, _)| &lower[joint + 1..]);
    rests.any(|rest| split(rest).is_some_and(|test| columns.contains(&test.column.trim())))
}

/// The operands in `a`, `a,b`, `a|b`, `a or b` and `[a, b]`.
fn alternatives(typed: &str, column: &Heading, setting: &Setting) -> Result<Vec<Operand>, String> {
    // In prose a comma is just a comma.
    if operand::is_prose(column) {
        return operand::readings(typed, column, setting);
    }
    let brackets = [('[', ']'), ('(', ')'), ('{', '}')];
    let inner = brackets
        .into_iter()
        .find_map(|(opening, closing)| typed.strip_prefix(opening)?.strip_suffix(closing));
    let bare = inner.unwrap_or(typed);
    let parts: Vec<_> = bare
        .split([',', '|'])
        .flat_map(|part| part.split(" or "))
        .map(str::trim)
        .collect();
    if parts == [typed] {
        return operand::readings(typed, column, setting);
    }
    if bare.contains('{') {
        return Err("write each value out, as in *.rs,*.ts".to_owned());
    }
    if column.kind != Type::Text && column.kind != Type::List && has_thousands(typed) {
        return Err(
            "write a number without commas, and a list with a space after each comma".to_owned(),
        );
    }
    let mut operands = Vec::new();
    for part in parts.into_iter().filter(|part| !part.is_empty()) {
        match unquote(part) {
            Some(inner) => operands.push(operand::exact(inner, column, setting)?),
            None => operands.extend(operand::readings(part, column, setting)?),
        }
    }
    // A name may have a comma or a bracket of its own.
    operands.extend(operand::exact(typed, column, setting));
    Ok(operands)
}

fn has_thousands(typed: &str) -> bool {
    let mut groups = typed.split(',');
    groups.next().is_some_and(|first| first.len() <= 3)
        && groups.all(|group| group.len() == 3 && !group.starts_with(' '))
}

fn looks_like_pattern(value: &str, column: &Heading) -> bool {
    let value = value.replace(MASK, "");
    let has_alternatives =
        value.contains(['|', ',']) && !value.contains(' ') && !matches!(column.fit, Fit::Prose(_));
    value.starts_with(['^', '*'])
        || value.ends_with(['$', '*'])
        || value.contains(".*")
        || operand::is_like_pattern(&value)
        || has_alternatives
}

fn regex(pattern: &str) -> Result<Regex, String> {
    let built = RegexBuilder::new(pattern).case_insensitive(true).build();
    built.map_err(|error| format!("that is no regular expression ({error}); use ~ for plain text"))
}
