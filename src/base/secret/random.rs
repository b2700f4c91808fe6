//! Finds words that look random. Each is taken for a secret, unless its shape is known as harmless.

use std::ops::Range;

use super::harmless::{has_ordinary_directory, is_id_or_checksum};
use super::password::{MAX_PASSWORD_LENGTH, PASSWORD_SYMBOLS, password_runs};
use super::randomness::{looks_random, looks_somewhat_random};
use super::word::{
    COMMIT_LENGTH, has_both_cases, has_mixed_run, is_hex, is_word_byte, next_word, run_end,
    run_start, text_before,
};

/// No shorter word is masked only because it looks random.
pub const MIN_LENGTH: usize = 16;
/// A key must be this long without its parts that are only hex digits.
const MIN_LENGTH_WITHOUT_HEX: usize = 12;
/// The runs of hex digits in a UUID or an abbreviated commit are shorter than this.
const MIN_HEX_KEY_LENGTH: usize = 32;
/// The characters that divide a key into parts.
const SEPARATORS: [char; 4] = ['-', '_', '/', '+'];

/// Finds the random runs of letters, digits and the other characters of base64.
pub fn find_random_keys(text: &str) -> Vec<Range<usize>> {
    let mut keys: Vec<Range<usize>> = Vec::new();
    let mut position = 0;
    while let Some(word) = next_word(text, position) {
        let start = run_start(text, position..word.start, is_base64_byte);
        let end = run_end(text, word.end, is_base64_byte);
        position = end;
        if end - start < MIN_LENGTH {
            continue;
        }
        // Base64 has slashes, and so do URLs and paths.
        if is_rest_of_url(text, start) {
            push_random_segments(text, start..end, &mut keys);
        } else if !is_path(text, start..end) && is_random_key(text, start..end) {
            let previous_end = keys.last().map_or(0, |key| key.end);
            let key = widen_to_whole_key(text, start..end, previous_end);
            position = key.end;
            keys.push(key);
        }
    }
    keys
}

fn is_base64_byte(byte: u8) -> bool {
    is_word_byte(byte) || byte == b'+' || byte == b'/'
}

/// Whether `position` follows a dot within a URL, as `com/path` does in `https://example.com/path`.
fn is_rest_of_url(text: &str, position: usize) -> bool {
    const LOOK_BEHIND: usize = 128;
    if !text[..position].ends_with('.') {
        return false;
    }
    let before = text_before(text, position, LOOK_BEHIND);
    let word = before.rsplit(char::is_whitespace).next();
    word.is_some_and(|word| word.contains("://"))
}

/// Judges each segment of a URL's path by itself.
fn push_random_segments(text: &str, path: Range<usize>, keys: &mut Vec<Range<usize>>) {
    let mut start = path.start;
    for segment in text[path].split('/') {
        let end = start + segment.len();
        if is_random_key(text, start..end) {
            keys.push(start..end);
        }
        start = end + "/".len();
    }
}

fn is_path(text: &str, range: Range<usize>) -> bool {
    let run = &text[range.clone()];
    let is_relative = run.starts_with('/') && text[..range.start].ends_with(['.', '~']);
    is_relative || has_ordinary_directory(run)
}

/// Adds a key's other parts, which dots or tildes join to it, and its base64 padding. The result
/// starts no sooner than `earliest_start`.
fn widen_to_whole_key(text: &str, part: Range<usize>, earliest_start: usize) -> Range<usize> {
    let is_in_key = |byte| is_base64_byte(byte) || byte == b'.' || byte == b'~';
    let start = run_start(text, earliest_start..part.start, is_in_key);
    let end = run_end(text, part.end, is_in_key);
    let key = text[start..end].trim_end_matches('.');
    start..run_end(text, start + key.len(), |byte| byte == b'=')
}

fn is_random_key(text: &str, range: Range<usize>) -> bool {
    if is_id_or_checksum(text, range.clone()) {
        return false;
    }
    let word = &text[range];
    if word.split(SEPARATORS).any(ends_with_hex_key) {
        return true;
    }
    // Hex digits always look random, so only their number can show that they are a key.
    let other_parts: Vec<_> = word
        .split(SEPARATORS)
        .filter(|part| !is_hex(part.trim_start_matches("0x")))
        .collect();
    let without_hex = other_parts.join("-");
    without_hex.len() >= MIN_LENGTH_WITHOUT_HEX && looks_random(&without_hex)
}

fn ends_with_hex_key(part: &str) -> bool {
    let hex = &part[run_start(part, 0..part.len(), |byte| byte.is_ascii_hexdigit())..];
    hex.len() >= MIN_HEX_KEY_LENGTH
        && hex.len() != COMMIT_LENGTH
        && has_mixed_run(hex, MIN_HEX_KEY_LENGTH)
}

/// Finds the words that a password manager has made. [`find_random_keys`] misses them, because
/// their symbols cut them into short runs.
pub fn find_generated_passwords(text: &str) -> impl Iterator<Item = Range<usize>> {
    password_runs(text).filter(|range| is_generated_password(&text[range.clone()]))
}

fn is_generated_password(word: &str) -> bool {
    (MIN_LENGTH..=MAX_PASSWORD_LENGTH).contains(&word.len())
        && word.contains(PASSWORD_SYMBOLS)
        && !word.contains(['/', '.'])
        // Code has `a&&b`, and a format or a URL has a `%` before each of its codes.
        && !word.contains("&&")
        && word.matches('%').count() < 3
        && has_both_cases(word)
        && looks_somewhat_random(&word.replace(PASSWORD_SYMBOLS, ""))
}
