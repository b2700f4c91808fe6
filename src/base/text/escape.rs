//! Spells out unsafe characters, for text that must stay recognisable.

use std::borrow::Cow;
use std::fmt::Write;
use std::path::Path;

use super::visible::{is_plain, is_unsafe};
use crate::base::path::spelled;

/// Replaces each unsafe character with an escape such as `\n` or `\u001b`.
pub fn escape(raw: &str) -> Cow<'_, str> {
    if is_plain(raw) || !raw.contains(is_unsafe) {
        return raw.into();
    }
    let mut escaped = String::with_capacity(raw.len());
    for c in raw.chars() {
        match c {
            '\t' => escaped.push_str("\\t"),
            '\n' => escaped.push_str("\\n"),
            '\r' => escaped.push_str("\\r"),
            c if is_unsafe(c) => push_unicode_escape(&mut escaped, c),
            c => escaped.push(c),
        }
    }
    escaped.into()
}

/// Appends `\uXXXX` as JSON writes it: twice for a character beyond the basic plane.
pub fn push_unicode_escape(out: &mut String, c: char) {
    for unit in c.encode_utf16(&mut [0; 2]) {
        let _ = write!(out, "\\u{unit:04x}");
    }
}

/// Returns the same JSON in ASCII. Windows PowerShell decodes a program's output in the console's
/// code page, which would garble anything else.
pub fn json_in_ascii(json: &str) -> String {
    let mut ascii = String::with_capacity(json.len());
    for c in json.chars() {
        if c.is_ascii() {
            ascii.push(c);
        } else {
            push_unicode_escape(&mut ascii, c);
        }
    }
    ascii
}

/// Returns a path as it is shown in a message, with its unsafe characters escaped.
pub fn show_path(path: &Path) -> String {
    escape(&spelled(path).to_string_lossy()).into_owned()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn json_in_ascii_means_the_same() {
        let ascii = json_in_ascii(r#""é\\🦀""#);
        assert!(ascii.is_ascii());
        assert_eq!(serde_json::from_str::<String>(&ascii).unwrap(), r"é\🦀");
    }

    #[test]
    fn escaping_spells_out_and_loses_nothing() {
        assert_eq!(
            escape("/é\n\x1b[0m\u{202e}\u{e0041}"),
            r"/é\n\u001b[0m\u202e\udb40\udc41"
        );
    }
}
