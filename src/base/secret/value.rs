//! Reads a value from a text, and tells it from a placeholder or a reference.

use std::ops::Range;

use super::password::{MAX_PASSWORD_LENGTH, MIN_PASSWORD_LENGTH, looks_like_password};
use super::randomness::looks_random;
use super::word::{MASK, has_mixed_run, is_one_of, run_end, starts_with_any, text_after};

/// The words that code and examples write where a value would be.
#[rustfmt::skip]
const KEYWORDS: &[&str] = &[
    "true", "false", "null", "nil", "none", "undefined", "yes", "no", "on", "off", "string", "str",
    "text", "bool", "boolean", "required", "optional", "include", "omit", "inherit", "read",
    "write", "token", "key", "secret", "password", "bearer", "basic",
];

/// Each opening quote with its closing quote.
const QUOTES: [(&str, &str); 7] = [
    ("\\\"", "\\\""),
    ("\"", "\""),
    ("'", "'"),
    ("`", "`"),
    ("“", "”"),
    ("«", "»"),
    ("**", "**"),
];

/// Returns the text within the quotes that open at `start`, or else the shell word there.
///
/// The range begins after `start` only if there is an opening quote.
pub fn read_value(text: &str, start: usize) -> Range<usize> {
    let window = text_after(text, start, MAX_PASSWORD_LENGTH);
    let mut quote_length = 0;
    if let Some((opening, closing)) = QUOTES
        .into_iter()
        .find(|(opening, _)| window.starts_with(opening))
    {
        quote_length = opening.len();
        let line = window[quote_length..].lines().next().unwrap_or_default();
        if let Some(length) = line.find(closing) {
            let value_start = start + quote_length;
            return value_start..value_start + length;
        }
    }
    let length = run_end(window, quote_length, is_shell_word_byte);
    let mut end = start + length;
    // Only a key is longer than the window. A key is masked whole, so nothing is read twice.
    if length == window.len() && looks_random(window) {
        end = run_end(text, end, is_shell_word_byte);
    }
    start + quote_length..end
}

fn is_shell_word_byte(byte: u8) -> bool {
    !byte.is_ascii_whitespace() && !b"\"'`\\;".contains(&byte)
}

/// Whether a text is a value itself, and not a path, a placeholder or a reference to a value.
pub fn is_real_value(text: &str) -> bool {
    text.contains(char::is_alphanumeric)
        && !is_path(text)
        && !is_reference(text)
        && !is_placeholder(text)
        && !is_one_of(text, KEYWORDS)
}

fn is_path(text: &str) -> bool {
    if text.starts_with('/') {
        // A key in base64 may start with a slash too.
        return text.contains('.') || !has_mixed_run(text, 10);
    }
    starts_with_any(text, &["./", "../", "~/"])
}

/// Whether a text is code that stands for a value, such as `$TOKEN`, `<yours>` or `%s`.
fn is_reference(text: &str) -> bool {
    if text.contains("${") {
        return true;
    }
    match text.as_bytes().first() {
        Some(b'<' | b'{' | b'[' | b'(') => text.contains(['>', '}', ']', ')']),
        Some(b')') => true,
        // A password may start with one of the symbols below too.
        Some(b'$') => {
            let name = &text[1..];
            name.starts_with('(') || is_env_name(name) || !looks_like_password(name)
        }
        Some(b'-' | b'*') => !looks_like_password(&text[1..]),
        Some(b'%') => {
            text.len() < MIN_PASSWORD_LENGTH
                || (text[1..].contains(['%', '(', '{']) && !looks_like_password(text))
        }
        _ => false,
    }
}

fn is_placeholder(text: &str) -> bool {
    text.contains(MASK) || text.ends_with("...") || text.ends_with('…') || text.starts_with("YOUR_")
}

/// Whether a text is written like the name of an environment variable, such as `GITHUB_TOKEN`.
pub fn is_env_name(text: &str) -> bool {
    let is_in_name = |byte: u8| byte.is_ascii_uppercase() || byte.is_ascii_digit() || byte == b'_';
    text.bytes().all(is_in_name)
        && !has_mixed_run(text, 8)
        && text.starts_with(|c: char| !c.is_ascii_digit())
}
