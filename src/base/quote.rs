//! Quotes text as one word of a shell.

use std::ffi::OsStr;
use std::fmt::Write;

use super::text;

/// PowerShell takes typographic quotes for plain ones.
const POWERSHELL_SINGLE_QUOTES: [char; 5] = ['\'', '‘', '’', '‚', '‛'];
const SPECIAL_IN_POWERSHELL_DOUBLE_QUOTES: [char; 6] = ['"', '“', '”', '„', '$', '`'];

/// Returns a word of a POSIX shell that stands for exactly these bytes, except for newlines at
/// their very end.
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

/// Returns a PowerShell string that stands for exactly this text, and has only printable
/// characters. Even a plain word is quoted, since it could be taken for a number or a parameter.
pub fn powershell_string(text: &str) -> String {
    if text.contains(text::is_unsafe) {
        return powershell_string_with_codes(text);
    }
    let mut quoted = String::from('\'');
    for c in text.chars() {
        if POWERSHELL_SINGLE_QUOTES.contains(&c) {
            quoted.push(c);
        }
        quoted.push(c);
    }
    quoted + "'"
}

/// Windows PowerShell has no escape for a character's number, but a subexpression can make one.
fn powershell_string_with_codes(text: &str) -> String {
    let mut quoted = String::from('"');
    for c in text.chars() {
        if text::is_unsafe(c) || SPECIAL_IN_POWERSHELL_DOUBLE_QUOTES.contains(&c) {
            for unit in c.encode_utf16(&mut [0; 2]) {
                let _ = write!(quoted, "$([char]{unit})");
            }
        } else {
            quoted.push(c);
        }
    }
    quoted + "\""
}

/// Returns a word on cmd's command line that a program gets as this text, which must be one line.
pub fn cmd_word(text: &str) -> String {
    let mut quoted = String::from('"');
    for c in text.chars() {
        match c {
            '"' => push_from_quote(&mut quoted, r#""""#),
            // cmd expands a variable even within quotes.
            '%' => push_from_quote(&mut quoted, r#""^%""#),
            _ => quoted.push(c),
        }
    }
    push_from_quote(&mut quoted, "\"");
    quoted
}

/// Appends a text that begins with a quote. A Windows program halves the backslashes before one.
fn push_from_quote(word: &mut String, text: &str) {
    let backslashes = word.len() - word.trim_end_matches('\\').len();
    word.push_str(&r"\".repeat(backslashes));
    word.push_str(text);
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_quote_ends_a_powershell_string() {
        assert_eq!(powershell_string("-1"), "'-1'");
        assert_eq!(powershell_string(r"C:\it's ’$a’"), r"'C:\it''s ’’$a’’'");
        assert_eq!(
            powershell_string("$a\n”'"),
            r#""$([char]36)a$([char]10)$([char]8221)'""#
        );
    }

    #[test]
    fn a_word_for_cmd_has_no_variable_and_no_operator() {
        assert_eq!(cmd_word(r"a & b\c\"), r#""a & b\c\\""#);
        assert_eq!(cmd_word(r#"a"b\%OS%"#), r#""a""b\\"^%"OS"^%"""#);
    }
}
