//! Quotes text as one word of a POSIX shell.

use std::ffi::OsStr;
use std::fmt::Write;

use super::text;

/// A word that stands for exactly these bytes, but for any newline at their very end.
///
/// The word has only printable characters and no backslash, so neither TSV's escapes nor a terminal can change it.
pub fn word(raw: impl AsRef<OsStr>) -> String {
    let bytes = raw.as_ref().as_encoded_bytes();
    let needs_code = |c: char| c == '\\' || text::is_unsafe(c);
    match str::from_utf8(bytes) {
        Ok(text) if !text.is_empty() && text.chars().all(is_bare) => text.to_owned(),
        Ok(text) if !text.contains(needs_code) => in_quotes(text),
        // Unlike printf, awk makes a byte of a number without a backslash.
        _ => {
            let (mut format, mut codes) = (String::new(), String::new());
            for &byte in bytes {
                if is_bare(byte.into()) {
                    format.push(byte.into());
                } else {
                    format.push_str("%c");
                    let _ = write!(codes, ",{byte}");
                }
            }
            format!(r#""$(LC_ALL=C awk 'BEGIN{{printf "{format}"{codes}}}')""#)
        }
    }
}

/// The text in single quotes, with all its characters as they are.
pub fn in_quotes(text: &str) -> String {
    format!("'{}'", text.replace('\'', r#"'"'"'"#))
}

fn is_bare(c: char) -> bool {
    c.is_ascii_alphanumeric() || "_-+,./:@".contains(c)
}
