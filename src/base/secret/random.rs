//! Finds words that look random. Each is taken for a secret, unless its shape is known as harmless.

use std::ops::Range;

use super::harmless::{has_extension, has_harmless_prefix, has_ordinary_directory, is_ulid};
use super::password::{
    LONGEST_PASSWORD, ODD_FOR_A_PASSWORD, PASSWORD_SIGNS, has_both_cases, places,
};
use super::randomness::{looks_random, score};
use super::word::{self, before, ends_in_any_case, has_mixed_run, is_hex, is_in_word};

pub const SHORTEST: usize = 16;

/// What stands before an id or a checksum.
const HARMLESS_LABELS: &[&str] = &[
    "sha256", "sha512", "sha", "md5", "hash", "checksum", "digest", "etag", "commit", "trace",
    "h1", "_id", " id", "\"id",
];

pub fn find(text: &str) -> Vec<Range<usize>> {
    let mut secrets = Vec::new();
    let mut position = 0;
    while let Some(first) = word::next_word(text, position) {
        // Base64 has slashes, and so do paths.
        let is_in_run = |byte| is_in_word(byte) || byte == b'+' || byte == b'/';
        let start = word::run_start(text, position..first.start, is_in_run);
        let end = word::run_end(text, first.end, is_in_run);
        position = end;
        if end - start < SHORTEST {
            continue;
        }
        if text[..start].ends_with('.') && is_in_url(text, start) {
            secrets.extend(
                segments(text, start..end).filter(|segment| is_secret(text, segment.clone())),
            );
        } else if !is_path(text, start..end) && is_secret(text, start..end) {
            // Some keys have several parts.
            let is_in_key = |byte| is_in_run(byte) || byte == b'.' || byte == b'~';
            let start = word::run_start(
                text,
                secrets.last().map_or(0, |last: &Range<usize>| last.end)..start,
                is_in_key,
            );
            let key = text[start..word::run_end(text, end, is_in_key)].trim_end_matches('.');
            position = word::run_end(text, start + key.len(), |byte| byte == b'=');
            secrets.push(start..position);
        }
    }
    secrets
}

fn is_secret(text: &str, place: Range<usize>) -> bool {
    let word = &text[place.clone()];
    let label =
        before(text, place.start, 24).trim_end_matches([' ', ':', '=', '"', '\'', '`', '(', '/']);
    let is_harmless = has_harmless_prefix(word)
        || HARMLESS_LABELS.iter().any(|known| ends_in_any_case(label, known))
        || is_ulid(word)
        || has_extension(&text[place.end..])
        // `sha256sum` prints two spaces before the file's name.
        || is_hex(word) && text[place.end..].starts_with("  ") && !text[place.end..].starts_with("  \n");
    // Commits and UUIDs are hex too, but have lengths of their own.
    let is_hex_key = |part: &str| {
        let hex = &part[word::run_start(part, 0..part.len(), |byte| byte.is_ascii_hexdigit())..];
        hex.len() >= 32 && hex.len() != 40 && has_mixed_run(hex, 32)
    };
    let parts = || word.split(['-', '_', '/', '+']);
    let others: Vec<_> = parts()
        .filter(|part| !is_hex(part.trim_start_matches("0x")))
        .collect();
    let others = others.join("-");
    !is_harmless
        && (parts().any(is_hex_key) || others.len() >= SHORTEST - 4 && looks_random(&others))
}

fn is_path(text: &str, place: Range<usize>) -> bool {
    let run = &text[place.clone()];
    run.starts_with('/') && text[..place.start].ends_with(['.', '~']) || has_ordinary_directory(run)
}

fn is_in_url(text: &str, position: usize) -> bool {
    before(text, position, 128)
        .rsplit(char::is_whitespace)
        .next()
        .is_some_and(|start| start.contains("://"))
}

fn segments(text: &str, place: Range<usize>) -> impl Iterator<Item = Range<usize>> {
    let mut start = place.start;
    text[place].split('/').map(move |segment| {
        let own = start..start + segment.len();
        start = own.end + 1;
        own
    })
}

/// The words that a password manager has made, which need no name. Their signs cut them into short random runs.
pub fn generated(text: &str) -> impl Iterator<Item = Range<usize>> {
    let is_generated = |place: &Range<usize>| {
        let word = &text[place.clone()];
        (SHORTEST..=LONGEST_PASSWORD).contains(&word.len())
            && word.contains(PASSWORD_SIGNS)
            && !word.contains(['/', '.'])
            // Code has `a&&b`, and a format or a URL has a `%` before each of its codes.
            && !word.contains("&&")
            && word.matches('%').count() < 3
            && has_both_cases(word)
            && score(&word.replace(PASSWORD_SIGNS, "")) >= ODD_FOR_A_PASSWORD
    };
    places(text).filter(is_generated)
}
