//! Parses the operator of a test, and makes a predicate of it and the value.

use std::cmp::Ordering;

use regex_lite::{Regex, RegexBuilder};

use super::literal;
use super::operand::{self, Operand};
use super::setting::ConditionContext;
use crate::base::caseless;
use crate::base::secret::MASK;
use crate::session::column::{Fit, Heading, ListItems, Type, Value};

/// The operators, and their common misspellings. A sign stands before any that it begins with.
const SIGNS: &[&str] = &[
    "===", "!==", "==", "=~", "=>", "=<", "!=", "!~", "<>", "<=", ">=", "~=", "=", "<", ">", "~",
];
const QUOTES: [(char, char); 4] = [('"', '"'), ('\'', '\''), ('“', '”'), ('‘', '’')];
const BRACKETS: [(char, char); 3] = [('[', ']'), ('(', ')'), ('{', '}')];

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

#[derive(Clone, Copy)]
pub enum Operator {
    Equals,
    Differs,
    /// `<`, `<=`, `>` or `>=`, as the orderings that it accepts.
    Compares(fn(Ordering) -> bool),
    Contains,
    Lacks,
    Matches,
}

impl Operator {
    pub fn parse(sign: &str) -> Result<Self, String> {
        Ok(match sign {
            "=" | "==" | "===" => Self::Equals,
            "!=" | "!==" | "<>" => Self::Differs,
            "<" => Self::Compares(Ordering::is_lt),
            "<=" => Self::Compares(Ordering::is_le),
            ">" => Self::Compares(Ordering::is_gt),
            ">=" => Self::Compares(Ordering::is_ge),
            "~" => Self::Contains,
            "!~" => Self::Lacks,
            "=~" => Self::Matches,
            "=>" => return Err("write >= in place of =>".to_owned()),
            "=<" => return Err("write <= in place of =<".to_owned()),
            _ => return Err(format!("write ~ or != in place of {sign}")),
        })
    }
}

/// The test of a row's value, before any negation.
#[derive(Clone)]
pub enum Predicate {
    OneOf(Vec<Operand>),
    Compares {
        accepts: fn(Ordering) -> bool,
        limit: Value<'static>,
    },
    /// Holds the text in folded case.
    Contains(String),
    Matches(Regex),
}

impl Predicate {
    /// A value in quotes is taken as it stands.
    pub fn parse(
        operator: Operator,
        typed: &str,
        column: &Heading,
        setting: &ConditionContext,
    ) -> Result<Self, String> {
        let unquoted = unquote(typed);
        let is_quoted = unquoted.is_some();
        let value = unquoted.unwrap_or(typed);
        match operator {
            Operator::Equals | Operator::Differs if is_quoted => {
                let operand = operand::parse_exact(value, column, setting)?;
                Ok(Self::OneOf(vec![operand]))
            }
            Operator::Equals | Operator::Differs => {
                parse_alternatives(value, column, setting).map(Self::OneOf)
            }
            Operator::Compares(accepts) => {
                let limit = parse_limit(value, column, setting)?;
                Ok(Self::Compares { accepts, limit })
            }
            _ if !column.holds_text() => Err("~, !~ and =~ apply only to text".to_owned()),
            Operator::Matches => parse_regex(value).map(Self::Matches),
            Operator::Contains | Operator::Lacks => {
                if !is_quoted && looks_like_pattern(value, column) {
                    let advice = "~ takes plain text; use =~ for a regular expression \
                                  and = for wildcards, or put the text in quotes";
                    return Err(advice.to_owned());
                }
                let part = setting.expand_home(value, column);
                Ok(Self::Contains(caseless::fold(&part)))
            }
        }
    }
}

/// The text within one pair of quotes.
fn unquote(typed: &str) -> Option<&str> {
    for (opening, closing) in QUOTES {
        if let Some(inner) = strip_pair(typed, opening, closing)
            && !inner.contains(closing)
        {
            return Some(inner);
        }
    }
    None
}

fn strip_pair(text: &str, opening: char, closing: char) -> Option<&str> {
    text.strip_prefix(opening)?.strip_suffix(closing)
}

/// Refuses a value that goes on with a test of another of the `columns`, as `idle and pid=7` does.
pub fn check_is_one_test(value: &str, columns: &[&str]) -> Result<(), &'static str> {
    if unquote(value).is_some() {
        return Ok(());
    }
    let lower = value.to_lowercase();
    for (separator, _) in lower.match_indices([' ', '&', '|', ',', ';']) {
        if let Some(next) = split(&lower[separator + 1..])
            && columns.contains(&next.column.trim())
        {
            return Err(
                "this is two tests; give each a --where of its own, and both must hold. \
                 For either of two values, write NAME=a,b",
            );
        }
    }
    Ok(())
}

/// Parses the value after `<`, `<=`, `>` or `>=`.
fn parse_limit(
    typed: &str,
    column: &Heading,
    setting: &ConditionContext,
) -> Result<Value<'static>, String> {
    if typed.is_empty() || typed == "null" {
        return Err("expected a value".to_owned());
    }
    let is_list_of_texts = column.kind == Type::List && column.items == ListItems::Texts;
    if is_list_of_texts && typed.parse::<u64>().is_ok() {
        let name = column.name;
        return Err(format!(
            "a list's length can't be tested; for one that is not empty, write {name}!=null"
        ));
    }
    literal::parse(typed, column, setting)
}

/// Parses `a`, `a,b`, `a|b`, `a or b` and `[a, b]`.
fn parse_alternatives(
    typed: &str,
    column: &Heading,
    setting: &ConditionContext,
) -> Result<Vec<Operand>, String> {
    let list = BRACKETS
        .into_iter()
        .find_map(|(opening, closing)| strip_pair(typed, opening, closing))
        .unwrap_or(typed);
    let parts: Vec<_> = list
        .split([',', '|'])
        .flat_map(|part| part.split(" or "))
        .map(str::trim)
        .collect();
    // In prose, a comma is just a comma.
    if column.is_prose() || parts == [typed] {
        return operand::parse_unquoted(typed, column, setting);
    }
    if list.contains('{') {
        return Err("write each value out, as in *.rs,*.ts".to_owned());
    }
    if !column.holds_text() && has_thousands_separators(typed) {
        let advice = "write a number without commas, and a list with a space after each comma";
        return Err(advice.to_owned());
    }
    let mut operands = Vec::new();
    for part in parts.into_iter().filter(|part| !part.is_empty()) {
        match unquote(part) {
            Some(inner) => operands.push(operand::parse_exact(inner, column, setting)?),
            None => operands.extend(operand::parse_unquoted(part, column, setting)?),
        }
    }
    // A name may have a comma or a bracket of its own.
    if let Ok(whole) = operand::parse_exact(typed, column, setting) {
        operands.push(whole);
    }
    Ok(operands)
}

/// Whether the text has the form of `1,234,567`.
fn has_thousands_separators(typed: &str) -> bool {
    let mut groups = typed.split(',');
    groups.next().is_some_and(|first| first.len() <= 3)
        && groups.all(|group| group.len() == 3 && !group.starts_with(' '))
}

/// Whether the text after `~` is probably meant as a regular expression, a wildcard or a list.
fn looks_like_pattern(value: &str, column: &Heading) -> bool {
    // The stars of a masked secret are text.
    let value = value.replace(MASK, "");
    let has_alternatives =
        value.contains(['|', ',']) && !value.contains(' ') && !matches!(column.fit, Fit::Prose(_));
    value.starts_with(['^', '*'])
        || value.ends_with(['$', '*'])
        || value.contains(".*")
        || operand::is_like_pattern(&value)
        || has_alternatives
}

fn parse_regex(pattern: &str) -> Result<Regex, String> {
    let built = RegexBuilder::new(pattern).case_insensitive(true).build();
    built.map_err(|error| format!("invalid regular expression ({error}); use ~ for plain text"))
}
