//! Shapes that explain why a word looks like a secret, such as a path, a version or an API's id.

use std::ops::Range;

use super::randomness::{looks_like_english, looks_random};
use super::word::{
    ends_with_any, is_all_lowercase, is_hex, is_word_byte, leading_run, starts_with_any,
    text_before,
};

/// The prefixes of the ids of APIs and agents, and of checksums and public keys in base64.
#[rustfmt::skip]
const HARMLESS_PREFIXES: &[&str] = &[
    "toolu_", "srvtoolu_", "call_", "msg_", "req_", "resp_", "ses_", "session_", "prt_", "run_",
    "thread_", "chatcmpl-", "cus_", "price_", "prod_", "sub_", "evt_", "acct_", "PR_", "PRRT_",
    "PRRC_", "PVT", "IC_", "I_kw", "sha1-", "sha256-", "sha384-", "sha512-", "AAAAB3Nza",
    "AAAAC3Nza",
];
/// The labels that stand before an id or a checksum.
const HARMLESS_LABELS: &[&str] = &[
    "sha256", "sha512", "sha", "md5", "hash", "checksum", "digest", "etag", "commit", "trace",
    "h1", "_id", " id", "\"id",
];

/// Whether a random word is an id, a checksum or a file's name, by its form or by what is around
/// it.
pub fn is_id_or_checksum(text: &str, range: Range<usize>) -> bool {
    let word = &text[range.clone()];
    let rest = &text[range.end..];
    has_harmless_prefix(word)
        || follows_harmless_label(text, range.start)
        || is_ulid(word)
        || starts_with_extension(rest)
        || is_checksum_line(word, rest)
}

pub fn has_harmless_prefix(word: &str) -> bool {
    starts_with_any(word, HARMLESS_PREFIXES)
}

fn follows_harmless_label(text: &str, position: usize) -> bool {
    const LOOK_BEHIND: usize = 24;
    let before = text_before(text, position, LOOK_BEHIND);
    let label = before.trim_end_matches([' ', ':', '=', '"', '\'', '`', '(', '/']);
    ends_with_any(label, HARMLESS_LABELS)
}

fn is_ulid(word: &str) -> bool {
    const LENGTH: usize = 26;
    word.len() == LENGTH
        && word.starts_with("01")
        && !word.contains(|c: char| c.is_ascii_lowercase())
}

fn starts_with_extension(rest: &str) -> bool {
    let Some(after_dot) = rest.strip_prefix('.') else {
        return false;
    };
    let extension = leading_run(after_dot, is_word_byte);
    extension.len() <= 5 && extension.starts_with(|c: char| c.is_ascii_lowercase())
}

/// Whether a word is printed as `sha256sum` does it, with two spaces before the file's name.
fn is_checksum_line(word: &str, rest: &str) -> bool {
    is_hex(word) && rest.starts_with("  ") && !rest.starts_with("  \n")
}

/// Whether a word has slashes and an ordinary name between them, which base64 hardly ever has.
pub fn has_ordinary_directory(word: &str) -> bool {
    word.contains('/') && word.split('/').any(is_ordinary_directory)
}

fn is_ordinary_directory(name: &str) -> bool {
    // The first character may be a capital or a dot.
    let mut later_bytes = name.bytes().skip(1);
    name.len() >= 3
        && later_bytes.all(|byte| byte.is_ascii_lowercase() || matches!(byte, b'-' | b'_'))
}

/// Whether a word's shape explains its digits: a path, a field, a version, an address or a date.
pub fn has_ordinary_shape(word: &str) -> bool {
    let suffix = name_after_last_dot(word);
    if suffix.is_some_and(is_extension)
        || starts_with_date(word)
        || has_ordinary_directory(word)
        || word.contains("**")
    {
        return true;
    }
    // A key may have one of these shapes by chance.
    let has_weak_shape = suffix.is_some_and(is_field_name)
        || has_dotted_number(word)
        || is_slug(word)
        || word.contains('/');
    has_weak_shape && !looks_random(word)
}

/// Returns the `rs` of `main.rs:12`, or the `password` of `user.password`.
fn name_after_last_dot(word: &str) -> Option<&str> {
    let (_, after_dot) = word.rsplit_once('.')?;
    let name = after_dot.split(':').next()?;
    let is_name = name.len() >= 2 && name.starts_with(char::is_alphabetic);
    is_name.then_some(name)
}

fn is_extension(name: &str) -> bool {
    name.len() <= 4 && !name.contains(char::is_uppercase)
}

fn is_field_name(name: &str) -> bool {
    name.bytes()
        .all(|byte| byte.is_ascii_alphabetic() || byte == b'_')
}

/// Whether a word starts as `2026-01-02` does.
fn starts_with_date(word: &str) -> bool {
    matches!(
        word.as_bytes(),
        [b'1' | b'2', _, _, _, b'-', b'0' | b'1', _, b'-', ..]
    )
}

/// Whether a word holds a version, an IP address or a range: `1.2` or `1..`.
fn has_dotted_number(word: &str) -> bool {
    word.as_bytes()
        .windows(3)
        .any(|bytes| matches!(bytes, [b'0'..=b'9', b'.', b'0'..=b'9' | b'.']))
}

/// Whether a word is lowercase and joins several English words, such as `fix-login-2`.
fn is_slug(word: &str) -> bool {
    let english_words = word
        .split(['-', '_'])
        .filter(|part| part.len() >= 3 && is_all_lowercase(part) && looks_like_english(part));
    english_words.count() >= 2 && !word.contains(char::is_uppercase)
}
