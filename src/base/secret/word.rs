//! Splits a text into words, and tests which characters a word is made of.

use std::ops::Range;

use crate::base::byte_set::{ByteSet, just};

/// The text that replaces a secret.
pub const MASK: &str = "***";
/// The number of hex digits in a git commit's id.
pub const COMMIT_LENGTH: usize = 40;
/// Names in programs mix the letter cases too, so only a run this long counts as mixed by case.
const MIN_MIXED_CASE_LENGTH: usize = 20;
const WORD_BYTES: ByteSet = ByteSet(&[
    b'a'..=b'z',
    b'A'..=b'Z',
    b'0'..=b'9',
    just(b'_'),
    just(b'-'),
]);

pub fn is_word_byte(byte: u8) -> bool {
    WORD_BYTES.contains(byte)
}

/// Returns the end of the run of bytes that begins at `start`.
///
/// `is_in_run` must treat all bytes beyond ASCII alike, so that no character is split.
pub fn run_end(text: &str, start: usize, is_in_run: impl Fn(u8) -> bool) -> usize {
    let bytes = text.as_bytes()[start..].iter();
    start + bytes.take_while(|byte| is_in_run(**byte)).count()
}

/// Returns the start of the run of bytes that ends with `range`, looking only within `range`.
pub fn run_start(text: &str, range: Range<usize>, is_in_run: impl Fn(u8) -> bool) -> usize {
    let end = range.end;
    let backwards = text.as_bytes()[range].iter().rev();
    end - backwards.take_while(|byte| is_in_run(**byte)).count()
}

/// Returns the run of bytes that `text` starts with.
pub fn leading_run(text: &str, is_in_run: impl Fn(u8) -> bool) -> &str {
    &text[..run_end(text, 0, is_in_run)]
}

/// Finds the next run of ASCII letters, digits, `_` and `-`.
pub fn next_word(text: &str, from: usize) -> Option<Range<usize>> {
    let mut start = run_end(text, from, |byte| !is_word_byte(byte));
    // The letter of `\n` and the digits of `%20` belong to their escape, not to the next word.
    let escape_start = start.saturating_sub(1).max(from);
    match &text.as_bytes()[escape_start..] {
        [b'\\', b'n' | b'r' | b't', ..] => start += 1,
        [b'%', b'2' | b'3', digit, ..] if digit.is_ascii_hexdigit() => start += 2,
        _ => {}
    }
    if start >= text.len() {
        return None;
    }
    Some(start..start + WORD_BYTES.run_length(&text.as_bytes()[start..]))
}

/// Returns at most `max_bytes` of the text before `position`.
pub fn text_before(text: &str, position: usize, max_bytes: usize) -> &str {
    &text[text.ceil_char_boundary(position.saturating_sub(max_bytes))..position]
}

/// Returns at most `max_bytes` of the text from `position` on.
pub fn text_after(text: &str, position: usize, max_bytes: usize) -> &str {
    &text[position..text.floor_char_boundary(position + max_bytes)]
}

/// Whether `word` is one of `words`, in any letter case.
pub fn is_one_of(word: &str, words: &[&str]) -> bool {
    words.iter().any(|known| word.eq_ignore_ascii_case(known))
}

pub fn starts_with_any(text: &str, prefixes: &[&str]) -> bool {
    prefixes.iter().any(|prefix| text.starts_with(prefix))
}

/// Whether `text` ends with one of `endings`, in any letter case.
pub fn ends_with_any(text: &str, endings: &[&str]) -> bool {
    endings
        .iter()
        .any(|ending| ends_with_ignoring_case(text, ending))
}

fn ends_with_ignoring_case(text: &str, ending: &str) -> bool {
    let Some(start) = text.len().checked_sub(ending.len()) else {
        return false;
    };
    text.as_bytes()[start..].eq_ignore_ascii_case(ending.as_bytes())
}

/// Whether a text has a run of at least `min_length` letters and digits that [`is_mixed`].
pub fn has_mixed_run(text: &str, min_length: usize) -> bool {
    text.split(|c: char| !c.is_ascii_alphanumeric())
        .any(|run| run.len() >= min_length && is_mixed(run))
}

/// Whether a run mixes letters with digits, or is long and mixes in many capitals.
fn is_mixed(run: &str) -> bool {
    let digits = run.bytes().filter(u8::is_ascii_digit).count();
    if digits > 0 && digits < run.len() {
        return true;
    }
    if run.len() < MIN_MIXED_CASE_LENGTH {
        return false;
    }
    let capitals = run.bytes().filter(u8::is_ascii_uppercase).count();
    capitals >= run.len() / 4 && capitals < run.len()
}

pub fn has_both_cases(word: &str) -> bool {
    word.contains(char::is_uppercase) && word.contains(char::is_lowercase)
}

pub fn is_all_lowercase(text: &str) -> bool {
    text.bytes().all(|byte| byte.is_ascii_lowercase())
}

pub fn is_all_digits(text: &str) -> bool {
    text.bytes().all(|byte| byte.is_ascii_digit())
}

pub fn is_hex(text: &str) -> bool {
    text.bytes().all(|byte| byte.is_ascii_hexdigit())
}

pub fn is_commit_id(text: &str) -> bool {
    text.len() == COMMIT_LENGTH && is_hex(text)
}

pub fn is_uuid(text: &str) -> bool {
    text.split('-').map(str::len).eq([8, 4, 4, 4, 12]) && text.split('-').all(is_hex)
}
