//! Words that look random. Each is taken for a secret, unless it has a shape that is known to be harmless.

use std::ops::Range;

use super::word::{self, before, ends_in_any_case, has_mixed_run, is_hex, is_in_word};

pub const SHORTEST: usize = 16;
/// The least [`score`] of a random word.
pub const THRESHOLD: i32 = 8;

/// For each letter from a to z, the letters that often follow it in English and in programs.
#[rustfmt::skip]
const FOLLOWERS: [&str; 26] = [
    "bcdfgiklmnprstuvwxy", "aeilorsuy", "acehiklortu", "adeilorsu", "abcdefgilmnopqrstvwxy", "aefilortu", "aeghilnorsu",
    "aeiortu", "abcdefglmnoprstvxz", "aeosu", "aeis", "adeilostuy", "abeimopsu", "acdefgiklnostuvy", "abcdfgiklmnoprstuvw",
    "aehiloprstuy", "u", "acdefgiklmnoprstuvy", "acehiklmopstuy", "acehiloprstuy", "abcdegilmnprst", "aeio", "aehinors", "eipt",
    "nps", "aei",
];

/// How the ids of APIs and agents begin, and the checksums and public keys that are written in base64.
#[rustfmt::skip]
const HARMLESS_PREFIXES: &[&str] = &[
    "toolu_", "srvtoolu_", "call_", "msg_", "req_", "resp_", "ses_", "session_", "prt_", "run_", "thread_", "chatcmpl-", "cus_",
    "price_", "prod_", "sub_", "evt_", "acct_", "PR_", "PRRT_", "PRRC_", "PVT", "IC_", "I_kw", "sha1-", "sha256-", "sha384-",
    "sha512-", "AAAAB3Nza", "AAAAC3Nza",
];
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

pub fn looks_random(word: &str) -> bool {
    score(word) >= THRESHOLD
}

/// By how many the odd pairs of characters outnumber the usual ones, in the stretch where they do so most.
pub fn score(word: &str) -> i32 {
    let mut best = 0;
    let mut score = 0;
    for pair in word.as_bytes().windows(2) {
        score = (score + oddness(pair[0], pair[1])).max(0);
        best = best.max(score);
    }
    best
}

/// 1 for two characters that seldom follow each other within a word or a number, and -1 for two that often do.
fn oddness(first: u8, second: u8) -> i32 {
    if !first.is_ascii_alphanumeric()
        || !second.is_ascii_alphanumeric()
        || first.is_ascii_digit() && second.is_ascii_digit()
    {
        return 0;
    }
    let is_one_word = first.is_ascii_alphabetic()
        && second.is_ascii_alphabetic()
        && !(first.is_ascii_lowercase() && second.is_ascii_uppercase());
    let followers = || FOLLOWERS[usize::from(first.to_ascii_lowercase() - b'a')].as_bytes();
    if is_one_word && followers().contains(&second.to_ascii_lowercase()) {
        -1
    } else {
        1
    }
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

/// Base64 hardly ever has an ordinary name between two slashes.
pub fn has_ordinary_directory(word: &str) -> bool {
    let is_ordinary = |part: &str| {
        part.len() >= 3
            && part
                .bytes()
                .skip(1)
                .all(|byte| byte.is_ascii_lowercase() || matches!(byte, b'-' | b'_'))
    };
    word.contains('/') && word.split('/').any(is_ordinary)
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

pub fn has_harmless_prefix(word: &str) -> bool {
    HARMLESS_PREFIXES
        .iter()
        .any(|prefix| word.starts_with(prefix))
}

fn is_ulid(word: &str) -> bool {
    word.len() == 26 && word.starts_with("01") && !word.contains(|c: char| c.is_ascii_lowercase())
}

/// Whether a file's extension follows.
fn has_extension(rest: &str) -> bool {
    let Some(extension) = rest.strip_prefix('.') else {
        return false;
    };
    let length = word::run_end(extension, 0, is_in_word);
    (1..=5).contains(&length) && extension.starts_with(|c: char| c.is_ascii_lowercase())
}
