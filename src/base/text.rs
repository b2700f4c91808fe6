//! Makes untrusted text safe to show: no control character, and no secret.

use std::borrow::Cow;
use std::cmp::Ordering;
use std::fmt::Write;
use std::iter::Peekable;
use std::path::Path;
use std::str::Chars;

use super::secret;

/// The most characters that a piece of an agent's free text keeps.
const MAX_CHARS: usize = 200;

/// Whether a character can drive a terminal, reorder text or hide in it.
pub fn is_unsafe(c: char) -> bool {
    c.is_control()
        || matches!(c,
            '\u{ad}' | '\u{34f}' | '\u{61c}' | '\u{180e}' | '\u{200b}'..='\u{200f}'
            | '\u{2028}'..='\u{202e}' | '\u{2060}'..='\u{206f}' | '\u{feff}'
            | '\u{fff9}'..='\u{fffb}' | '\u{e0000}'..='\u{e007f}')
}

/// The quick test that lets almost all text skip the slow paths.
pub fn is_plain(text: &str) -> bool {
    text.bytes().all(|byte| matches!(byte, b' '..=b'~'))
}

/// Like `String::from_utf8_lossy`, but several times faster on valid text.
pub fn lossy(bytes: &[u8]) -> Cow<'_, str> {
    str::from_utf8(bytes).map_or_else(|_| String::from_utf8_lossy(bytes), Cow::Borrowed)
}

/// A label, such as an id or a branch, as one trimmed, clamped line with no escape sequences, unsafe characters or
/// marked secrets. `None` if nothing is left.
pub fn clean(raw: &str) -> Option<String> {
    clean_within(raw, MAX_CHARS)
}

pub fn clean_within(raw: &str, limit: usize) -> Option<String> {
    one_line(raw, limit, secret::mask_label)
}

/// Like [`clean`], for what somebody said or typed. In that, a word that only looks like a secret is masked too.
pub fn clean_prose(raw: &str) -> Option<String> {
    one_line(raw, MAX_CHARS, secret::mask)
}

/// Like [`clean_prose`], but it is the end that is kept, where a closing question stands.
pub fn clean_end(raw: &str) -> Option<String> {
    let whole = one_line(raw, usize::MAX, secret::mask)?;
    let mut starts = whole.char_indices().map(|(start, _)| start).rev();
    match (starts.nth(MAX_CHARS - 2), starts.nth(1)) {
        (Some(start), Some(_)) => Some(format!("…{}", &whole[start..])),
        _ => Some(whole),
    }
}

fn one_line(raw: &str, limit: usize, mask: fn(&str) -> Cow<'_, str>) -> Option<String> {
    // Masking comes after the escapes are gone, which could split a key. It comes before the lines are joined, since
    // a line's end also ends a value, and before the clamp, which could cut one.
    let visible = visible_lines(raw);
    let masked = mask(visible.trim());
    let line = if is_plain(&masked) {
        masked
    } else {
        masked.replace(['\n', '\t'], " ").into()
    };
    let cleaned = clamp(&line, limit).into_owned();
    (!cleaned.is_empty()).then_some(cleaned)
}

/// Like [`clean_prose`], but whole, and with its lines and their indentation.
pub fn clean_lines(raw: &str) -> String {
    secret::mask(&visible_lines(raw)).into_owned()
}

/// What a terminal would show of a text, with its lines and tabs. Its secrets are still there.
pub fn visible_lines(raw: &str) -> Cow<'_, str> {
    if raw
        .bytes()
        .all(|byte| matches!(byte, b' '..=b'~' | b'\n' | b'\t'))
    {
        return raw.into();
    }
    Visible(raw.chars().peekable()).collect()
}

/// At most `limit` characters, the last being an ellipsis if any were cut.
pub fn clamp(text: &str, limit: usize) -> Cow<'_, str> {
    if text.len() <= limit || text.chars().nth(limit).is_none() {
        return text.into();
    }
    text.chars()
        .take(limit.saturating_sub(1))
        .chain(['…'])
        .collect()
}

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

/// The last part of a path, as free text.
pub fn last_part(path: &Path) -> Option<String> {
    clean(
        &path
            .file_name()
            .unwrap_or(path.as_os_str())
            .to_string_lossy(),
    )
}

/// A path as agents in JavaScript name a folder for it: each UTF-16 unit that is no ASCII letter or digit is a dash.
pub fn dashed(path: &Path) -> String {
    let mut name = String::with_capacity(path.as_os_str().len());
    for c in lossy(path.as_os_str().as_encoded_bytes()).chars() {
        name.push(if c.is_ascii_alphanumeric() { c } else { '-' });
        if c.len_utf16() == 2 {
            name.push('-');
        }
    }
    name
}

/// The words in one piece of a list. A blank piece is one empty word, so that it is refused by name.
pub fn items(piece: &str) -> impl Iterator<Item = &str> {
    piece
        .split_whitespace()
        .chain(piece.trim().is_empty().then_some(""))
}

/// The order of two texts, in which a run of digits counts as a number.
pub fn natural_order(a: &str, b: &str) -> Ordering {
    fn runs(text: &str) -> impl Iterator<Item = (u8, usize, &[u8])> {
        text.as_bytes()
            .chunk_by(|a, b| a.is_ascii_digit() && b.is_ascii_digit())
            .map(|run| {
                let digits = &run[run.iter().take_while(|byte| **byte == b'0').count()..];
                if run[0].is_ascii_digit() {
                    (b'0', digits.len(), digits)
                } else {
                    (run[0].to_ascii_lowercase(), 0, &[][..])
                }
            })
    }
    runs(a).cmp(runs(b))
}

/// The characters that a terminal would show.
struct Visible<'a>(Peekable<Chars<'a>>);

impl Iterator for Visible<'_> {
    type Item = char;

    fn next(&mut self) -> Option<char> {
        loop {
            match self.0.next()? {
                '\r' if self.0.peek() == Some(&'\n') => {}
                c @ ('\t' | '\n') => return Some(c),
                '\r' | '\u{85}' | '\u{2028}' | '\u{2029}' => return Some(' '),
                '\u{1b}' => self.skip_escape(),
                '\u{9b}' => self.skip_sequence('?'),
                '\u{90}' | '\u{98}' | '\u{9d}'..='\u{9f}' => self.skip_string(),
                c if is_unsafe(c) => {}
                c => return Some(c),
            }
        }
    }
}

impl Visible<'_> {
    fn skip_escape(&mut self) {
        match self.0.next_if(|c| "[]PX^_".contains(*c)) {
            Some('[') => self.skip_sequence('?'),
            Some(_) => self.skip_string(),
            None => self.skip_sequence('/'),
        }
    }

    /// Skips parameters, which run from the space to `last_parameter`, and one final character.
    fn skip_sequence(&mut self, last_parameter: char) {
        while self
            .0
            .next_if(|c| (' '..=last_parameter).contains(c))
            .is_some()
        {}
        self.0.next_if(char::is_ascii_graphic);
    }

    /// Skips a title, link or other payload, at most to the end of its line. Its terminator is dropped as any control is.
    fn skip_string(&mut self) {
        while self
            .0
            .next_if(|c| !matches!(c, '\u{7}' | '\u{1b}' | '\u{9c}' | '\n'))
            .is_some()
        {}
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn cleaning_keeps_only_what_a_person_would_see() {
        for (raw, expected) in [
            ("\x1b[1;31mred\x1b[0m", "red"),
            ("a\x1b]0;title\x07b\x1b]8;;http://x\x1b\\c", "abc"),
            ("a\x1bPpayload\x1b\\b\u{9b}2Jc\x1b(Bd", "abcd"),
            ("a\tb\r\nc\nd", "a b c d"),
            ("a\u{202e}b\u{200b}c\u{61c}d\u{e0041}\0", "abcd"),
            ("\t 結帳 🚀 ", "結帳 🚀"),
        ] {
            assert_eq!(clean(raw).as_deref(), Some(expected), "{raw:?}");
        }
        assert_eq!(clean(" \x1b[0m\u{feff}"), None);
    }

    #[test]
    fn neither_an_escape_nor_the_clamp_lets_a_part_of_a_key_through() {
        assert_eq!(
            clean("ghp_MADEUP01\x1b[0m\u{200b}23456789abcdef").as_deref(),
            Some("ghp_***")
        );
        let (padding, url) = ("a ".repeat(90), "db://ada:correcthorsebattery@db");
        assert!(
            clean(&format!("{padding}{url}"))
                .unwrap()
                .ends_with("ada:***@db")
        );
        assert!(
            !clean_end(&format!("{url} {padding} the end"))
                .unwrap()
                .contains("ery")
        );
    }

    #[test]
    fn clamping_counts_characters() {
        assert_eq!(clean(&"é".repeat(200)), Some("é".repeat(200)));
        assert_eq!(clean(&"é".repeat(201)), Some("é".repeat(199) + "…"));
        assert_eq!(clean_end(&"é".repeat(200)), Some("é".repeat(200)));
        assert_eq!(
            clean_end(&format!("ab{}\n", "é".repeat(199))),
            Some(format!("…{}", "é".repeat(199)))
        );
    }

    #[test]
    fn escaping_spells_out_and_loses_nothing() {
        assert_eq!(
            escape("/é\n\x1b[0m\u{202e}\u{e0041}"),
            r"/é\n\u001b[0m\u202e\udb40\udc41"
        );
    }
}
