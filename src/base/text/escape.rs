//! Spells out unsafe characters, for text that must stay recognisable.

use std::borrow::Cow;
use std::fmt::Write;
use std::path::Path;

use super::visible::{is_plain, is_unsafe};

/// Text that must stay recognisable, such as a path, with its unsafe characters spelled out.
pub fn escape(raw: &str) -> Cow<'_, str> {
    if is_plain(raw) || !raw.contains(is_unsafe) {
        return raw.into();
    }
    let mut shown = String::with_capacity(raw.len());
    for c in raw.chars() {
        match c {
            '\t' => shown.push_str("\\t"),
            '\n' => shown.push_str("\\n"),
            '\r' => shown.push_str("\\r"),
            c if is_unsafe(c) => push_unicode_escape(&mut shown, c),
            c => shown.push(c),
        }
    }
    shown.into()
}

/// Appends `\uXXXX`, twice for a character beyond the basic plane, as JSON has it.
pub fn push_unicode_escape(out: &mut String, c: char) {
    for unit in c.encode_utf16(&mut [0; 2]) {
        let _ = write!(out, "\\u{unit:04x}");
    }
}

pub fn show_path(path: &Path) -> String {
    escape(&path.to_string_lossy()).into_owned()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn escaping_spells_out_and_loses_nothing() {
        assert_eq!(
            escape("/é\n\x1b[0m\u{202e}\u{e0041}"),
            r"/é\n\u001b[0m\u202e\udb40\udc41"
        );
    }
}
