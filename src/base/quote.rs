//! Quotes text as one word of a POSIX shell.

use std::ffi::OsStr;
use std::fmt::Write;

use super::text;

/// Returns a shell word that stands for exactly these bytes, except for newlines at their very end.
///
/// The word has only printable characters and no backslash, so neither TSV's escapes nor a terminal
/// can change it.
pub fn word(raw: impl AsRef<OsStr>) -> String {
    let bytes = raw.as_ref().as_encoded_bytes();
    match str::from_utf8(bytes) {
        Ok(text) if !text.is_empty() && text.chars().all(needs_no_quotes) => text.to_owned(),
        Ok(text) if !text.contains(must_be_encoded) => in_quotes(text),
        _ => awk_substitution(bytes),
    }
}

/// Puts a text in single quotes, with all its characters as they are.
pub fn in_quotes(text: &str) -> String {
    format!("'{}'", text.replace('\'', r#"'"'"'"#))
}

/// Returns a command substitution that prints `bytes`. Unlike printf, awk can make a byte from a
/// number without a backslash.
fn awk_substitution(bytes: &[u8]) -> String {
    let mut format = String::new();
    let mut arguments = String::new();
    for &byte in bytes {
        if needs_no_quotes(byte.into()) {
            format.push(byte.into());
        } else {
            format.push_str("%c");
            let _ = write!(arguments, ",{byte}");
        }
    }
    format!(r#""$(LC_ALL=C awk 'BEGIN{{printf "{format}"{arguments}}}')""#)
}

fn needs_no_quotes(c: char) -> bool {
    c.is_ascii_alphanumeric() || "_-+,./:@".contains(c)
}

fn must_be_encoded(c: char) -> bool {
    c == '\\' || text::is_unsafe(c)
}
