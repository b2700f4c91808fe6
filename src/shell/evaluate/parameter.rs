//! The operators of `${name..}` that commands commonly use on paths.

use glob::Pattern;

use crate::shell::value::Value;

/// Matching takes time for each byte of both, so anything longer is not followed.
const MAX_PATTERN: usize = 64;
const MAX_TEXT: usize = 512;

pub struct Parameter<'a> {
    pub name: &'a str,
    /// All that follows the name, such as `%.rs`.
    operator: &'a str,
}

impl<'a> Parameter<'a> {
    pub fn parse(spelled: &'a str) -> Self {
        let end = spelled.find(['%', '#', ':', '/', '[']);
        let (name, operator) = spelled.split_at(end.unwrap_or(spelled.len()));
        let name = if name == "*" { "@" } else { name };
        Self { name, operator }
    }

    /// What applying the operator costs of an evaluation's budget.
    pub fn cost(&self) -> usize {
        16 * self.operator.len()
    }

    /// The result for a variable that has these values.
    pub fn apply(&self, mut values: Vec<Value>) -> Vec<Value> {
        if self.name == "@" && self.operator.is_empty() || matches!(self.operator, "[@]" | "[*]") {
            return values;
        }
        values.truncate(1);
        let value = values.pop().unwrap_or(Value::EMPTY);
        if self.operator.is_empty() || self.operator.starts_with(":?") {
            return vec![value];
        }
        let result = value.known().and_then(|text| self.apply_to(text));
        vec![result.map_or(Value::UNKNOWN, Value::from)]
    }

    fn apply_to(&self, text: &'a str) -> Option<&'a str> {
        let operator = self.operator;
        if operator.contains('$') || operator.len() > MAX_PATTERN || text.len() > MAX_TEXT {
            return None;
        }
        if let Some(default) = operator.strip_prefix(":-") {
            return Some(if text.is_empty() { default } else { text });
        }
        let pattern = Pattern::new(operator.trim_start_matches(['%', '#'])).ok()?;
        let mut cuts = (0..=text.len()).filter(|cut| text.is_char_boundary(*cut));
        let is_suffix = |cut: &usize| pattern.matches(&text[*cut..]);
        let is_prefix = |cut: &usize| pattern.matches(&text[..*cut]);
        let rest = if operator.starts_with("%%") {
            cuts.find(is_suffix).map(|cut| &text[..cut])
        } else if operator.starts_with('%') {
            cuts.rfind(is_suffix).map(|cut| &text[..cut])
        } else if operator.starts_with("##") {
            cuts.rfind(is_prefix).map(|cut| &text[cut..])
        } else if operator.starts_with('#') {
            cuts.find(is_prefix).map(|cut| &text[cut..])
        } else {
            return None;
        };
        Some(rest.unwrap_or(text))
    }
}
