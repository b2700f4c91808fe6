//! Splits a line of opencode's log into its `key=value` pairs.

use std::borrow::Cow;
use std::path::PathBuf;

use crate::base::byte_set::{ByteSet, just};
use crate::base::text;
use crate::input::json;

/// Room for the pairs of a usual line.
const USUAL_PAIRS: usize = 12;
const EQUALS: ByteSet = ByteSet(&[just(b'=')]);
const SPACE: ByteSet = ByteSet(&[just(b' ')]);

/// The keys and values of one line. A value with spaces or quotes is written as a JSON string.
pub struct Pairs<'a>(Vec<(&'a str, &'a str)>);

impl<'a> Pairs<'a> {
    pub fn parse(mut line: &'a str) -> Self {
        let mut pairs = Vec::with_capacity(USUAL_PAIRS);
        loop {
            let (key, after_key) = line.split_at(EQUALS.gap_length(line.as_bytes()));
            let Some(rest) = after_key.strip_prefix('=') else {
                return Self(pairs);
            };
            let value_length = match json::leading_string(rest) {
                Some((_, length)) => length,
                None => SPACE.gap_length(rest.as_bytes()),
            };
            pairs.push((key.trim_ascii_start(), &rest[..value_length]));
            line = &rest[value_length..];
        }
    }

    /// The first value of `key`, which is not safe to show.
    pub fn get(&self, key: &str) -> Option<Cow<'a, str>> {
        let (_, value) = self.0.iter().find(|(name, _)| *name == key)?;
        match json::leading_string(value) {
            Some((string, _)) => string.exact(),
            None => Some(Cow::Borrowed(value.trim_ascii_end())),
        }
    }

    pub fn has_value(&self, key: &str, expected: &str) -> bool {
        self.get(key).is_some_and(|value| value == expected)
    }

    /// The first value of `key`, cleaned.
    pub fn text(&self, key: &str) -> Option<String> {
        text::clean(&self.get(key)?)
    }

    pub fn path(&self, key: &str) -> Option<PathBuf> {
        Some(PathBuf::from(self.get(key)?.into_owned()))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_quoted_value_can_not_pose_as_a_field() {
        let line = Pairs::parse(r#"a=1 title="x \" run=evil" run=good directory="/my dir""#);
        assert_eq!(line.get("run").unwrap(), "good");
        assert_eq!(line.get("directory").unwrap(), "/my dir");
        assert_eq!(line.get("missing"), None);
    }
}
