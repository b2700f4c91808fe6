//! Makes untrusted text safe to show, by removing control characters and masking secrets.

use std::borrow::Cow;
use std::path::Path;

use super::visible::{is_plain, visible_lines};
use crate::base::secret;
use crate::base::windows_path::WindowsPath;

/// The most characters that are kept of a piece of an agent's free text.
const MAX_CHARS: usize = 200;

/// Cleans a label, such as an id or a branch, into one trimmed line of limited length. Returns
/// `None` if nothing is left.
///
/// Escape sequences and unsafe characters are removed. Secrets are masked, but a word is not taken
/// for one only because it looks random.
pub fn clean(raw: &str) -> Option<String> {
    clean_within(raw, MAX_CHARS)
}

/// Like [`clean`], with another limit on the length.
pub fn clean_within(raw: &str, max_chars: usize) -> Option<String> {
    clean_to_one_line(raw, max_chars, secret::mask_label)
}

/// Like [`clean`], for a text that somebody said or typed. Words that look random are masked too.
pub fn clean_prose(raw: &str) -> Option<String> {
    clean_to_one_line(raw, MAX_CHARS, secret::mask)
}

/// Like [`clean_prose`], but keeps the end of a long text, where a closing question stands.
pub fn clean_keeping_end(raw: &str) -> Option<String> {
    let line = clean_to_one_line(raw, usize::MAX, secret::mask)?;
    if !is_longer_than(&line, MAX_CHARS) {
        return Some(line);
    }
    let kept_chars = MAX_CHARS - 1;
    let (start, _) = line.char_indices().nth_back(kept_chars - 1)?;
    Some(format!("…{}", &line[start..]))
}

/// Like [`clean_prose`], but keeps the whole text, with its lines and their indentation.
pub fn clean_lines(raw: &str) -> String {
    secret::mask(&visible_lines(raw)).into_owned()
}

/// Returns the last part of a path, cleaned as a label.
pub fn clean_file_name(path: &Path) -> Option<String> {
    if let Some(name) = WindowsPath::parse(path).and_then(|mut parsed| parsed.parts.pop()) {
        return clean(name);
    }
    let name = path.file_name().unwrap_or(path.as_os_str());
    clean(&name.to_string_lossy())
}

fn clean_to_one_line(
    raw: &str,
    max_chars: usize,
    mask: fn(&str) -> Cow<'_, str>,
) -> Option<String> {
    // Most texts are one plain word, such as a status or a version.
    if secret::is_short_word(raw) && raw.len() <= max_chars {
        return Some(raw.to_owned());
    }
    // The order matters. Escape sequences go before masking, since one could split a key. Lines are
    // joined after it, since a line's end also ends a value. The clamp could cut a key, so it is
    // last.
    let visible = visible_lines(raw);
    let mut line = mask(visible.trim());
    if !is_plain(&line) {
        line = line.replace(['\n', '\t'], " ").into();
    }
    if line.is_empty() {
        return None;
    }
    Some(clamp(&line, max_chars).into_owned())
}

/// Cuts a text to at most `max_chars` characters. If any were cut, the last one is an ellipsis.
pub fn clamp(text: &str, max_chars: usize) -> Cow<'_, str> {
    if !is_longer_than(text, max_chars) {
        return text.into();
    }
    let kept = text.chars().take(max_chars.saturating_sub(1));
    kept.chain(['…']).collect()
}

fn is_longer_than(text: &str, chars: usize) -> bool {
    // The length in bytes rules out most texts without counting.
    text.len() > chars && text.chars().nth(chars).is_some()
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
        let padding = "a ".repeat(90);
        let url = "db://ada:correcthorsebattery@db";
        let start_kept = clean(&format!("{padding}{url}")).unwrap();
        assert!(start_kept.ends_with("ada:***@db"));
        let end_kept = clean_keeping_end(&format!("{url} {padding} the end")).unwrap();
        assert!(!end_kept.contains("ery"));
    }

    #[test]
    fn clamping_counts_characters() {
        assert_eq!(clean(&"é".repeat(200)), Some("é".repeat(200)));
        assert_eq!(clean(&"é".repeat(201)), Some("é".repeat(199) + "…"));
        assert_eq!(clean_keeping_end(&"é".repeat(200)), Some("é".repeat(200)));
        assert_eq!(
            clean_keeping_end(&format!("ab{}\n", "é".repeat(199))),
            Some(format!("…{}", "é".repeat(199)))
        );
    }
}
