//! Makes untrusted text safe to show, by removing control characters and masking secrets.

use std::borrow::Cow;
use std::path::Path;

use super::visible::{is_plain, visible_lines};
use crate::base::secret;

/// The most characters that a piece of an agent's free text keeps.
const MAX_CHARS: usize = 200;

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

/// Like [`clean_prose`], but whole, and with its lines and their indentation.
pub fn clean_lines(raw: &str) -> String {
    secret::mask(&visible_lines(raw)).into_owned()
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
}
