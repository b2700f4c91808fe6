//! Reads a value from a text, and tells it from a placeholder or a reference.

use std::ops::Range;

use super::password::{LONGEST_PASSWORD, SHORTEST_PASSWORD, looks_like_password};
use super::randomness;
use super::word::{MASK, has_mixed_run, is_among, run_end};

/// What code and examples write where a value would be.
#[rustfmt::skip]
const NO_VALUES: &[&str] = &[
    "true", "false", "null", "nil", "none", "undefined", "yes", "no", "on", "off", "string", "str", "text", "bool", "boolean",
    "required", "optional", "include", "omit", "inherit", "read", "write", "token", "key", "secret", "password", "bearer",
    "basic",
];

/// The text in the quotes that open at `start`, or else the shell word there.
pub fn literal(text: &str, start: usize) -> Range<usize> {
    let rest = &text[start..text.floor_char_boundary(start + LONGEST_PASSWORD)];
    let quotes = [
        ("\\\"", "\\\""),
        ("\"", "\""),
        ("'", "'"),
        ("`", "`"),
        ("“", "”"),
        ("«", "»"),
        ("**", "**"),
    ];
    let mut skipped = 0;
    if let Some((opening, closing)) = quotes
        .into_iter()
        .find(|(opening, _)| rest.starts_with(opening))
    {
        skipped = opening.len();
        if let Some(length) = rest[skipped..]
            .lines()
            .next()
            .and_then(|line| line.find(closing))
        {
            return start + skipped..start + skipped + length;
        }
    }
    let is_in_value = |byte: u8| !byte.is_ascii_whitespace() && !b"\"'`\\;".contains(&byte);
    let end = start + run_end(rest, skipped, is_in_value);
    // Only a key is this long, and it is then masked whole, so nothing is read twice.
    let is_cut = end == start + rest.len() && randomness::looks_random(rest);
    start + skipped..if is_cut {
        run_end(text, end, is_in_value)
    } else {
        end
    }
}

/// Whether this is a value itself, and no path, placeholder or reference to one.
pub fn is_value(text: &str) -> bool {
    let is_path = ["./", "../", "~/"]
        .iter()
        .any(|start| text.starts_with(start))
        || text.starts_with('/') && (text.contains('.') || !has_mixed_run(text, 10));
    let is_reference = text.starts_with(['<', '{', '[', '('])
        && text.contains(['>', '}', ']', ')'])
        || text.starts_with(['$', '-', '*']) && !looks_like_password(&text[1..])
        || text.starts_with('%')
            && (text.len() < SHORTEST_PASSWORD
                || text[1..].contains(['%', '(', '{']) && !looks_like_password(text))
        || text.strip_prefix('$').is_some_and(is_variable_name)
        || text.contains("${")
        || text.starts_with("$(")
        || text.starts_with(')');
    let is_example = text.contains(MASK)
        || text.ends_with("...")
        || text.ends_with('…')
        || text.starts_with("YOUR_");
    text.contains(char::is_alphanumeric)
        && !is_path
        && !is_reference
        && !is_example
        && !is_among(NO_VALUES, text)
}

pub fn is_variable_name(text: &str) -> bool {
    text.bytes()
        .all(|byte| byte.is_ascii_uppercase() || byte.is_ascii_digit() || byte == b'_')
        && !has_mixed_run(text, 8)
        && text.starts_with(|c: char| !c.is_ascii_digit())
}
