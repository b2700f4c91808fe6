//! Whether a hook's matcher takes in a tool.

use regex_lite::Regex;
use serde_json::Value;

/// What a matcher means to an agent.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum MatcherSyntax {
    /// Whole names between bars, or else as `StarOrRegex`.
    NamesOrRegex,
    /// Whole names between bars, commas or spaces, or else as `StarOrRegex`.
    ListOrRegex,
    /// `*` or nothing for every tool, or else as `Regex`.
    StarOrRegex,
    /// A regular expression for any part of the name.
    Regex,
    /// A regular expression for the whole name.
    WholeRegex,
    /// Only `*` is known to work.
    Star,
}

impl MatcherSyntax {
    /// A hook without a matcher is run for every tool.
    pub fn matches(self, matcher: &Value, tool: &str) -> bool {
        let Some(matcher) = matcher.as_str() else {
            return matcher.is_null();
        };
        match self {
            Self::Star => matcher == "*",
            Self::Regex => regex_matches(matcher, tool),
            Self::WholeRegex => regex_matches(&format!("^(?:{matcher})$"), tool),
            _ if matches!(matcher, "" | "*") => true,
            Self::StarOrRegex => regex_matches(matcher, tool),
            Self::NamesOrRegex => list_or_regex_matches(matcher, &['|'], tool),
            Self::ListOrRegex => list_or_regex_matches(matcher, &['|', ',', ' '], tool),
        }
    }
}

fn list_or_regex_matches(matcher: &str, separators: &[char], tool: &str) -> bool {
    let is_list = matcher
        .chars()
        .all(|c| c.is_alphanumeric() || c == '_' || separators.contains(&c));
    if is_list {
        matcher.split(separators).any(|name| name == tool)
    } else {
        regex_matches(matcher, tool)
    }
}

fn regex_matches(pattern: &str, tool: &str) -> bool {
    Regex::new(pattern).is_ok_and(|regex| regex.is_match(tool))
}
