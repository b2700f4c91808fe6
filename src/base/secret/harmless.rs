//! Shapes that explain why a word looks like a secret, such as a path, a version or an API's id.

use super::randomness;
use super::word::{self, is_in_word};

/// How the ids of APIs and agents begin, and the checksums and public keys that are written in base64.
#[rustfmt::skip]
const HARMLESS_PREFIXES: &[&str] = &[
    "toolu_", "srvtoolu_", "call_", "msg_", "req_", "resp_", "ses_", "session_", "prt_", "run_", "thread_", "chatcmpl-", "cus_",
    "price_", "prod_", "sub_", "evt_", "acct_", "PR_", "PRRT_", "PRRC_", "PVT", "IC_", "I_kw", "sha1-", "sha256-", "sha384-",
    "sha512-", "AAAAB3Nza", "AAAAC3Nza",
];

pub fn has_harmless_prefix(word: &str) -> bool {
    HARMLESS_PREFIXES
        .iter()
        .any(|prefix| word.starts_with(prefix))
}

pub fn is_ulid(word: &str) -> bool {
    word.len() == 26 && word.starts_with("01") && !word.contains(|c: char| c.is_ascii_lowercase())
}

/// Whether a file's extension follows.
pub fn has_extension(rest: &str) -> bool {
    let Some(extension) = rest.strip_prefix('.') else {
        return false;
    };
    let length = word::run_end(extension, 0, is_in_word);
    (1..=5).contains(&length) && extension.starts_with(|c: char| c.is_ascii_lowercase())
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

/// Whether a word with digits has a shape that explains them: a path, a field, a version, an address or a date.
pub fn has_ordinary_shape(word: &str) -> bool {
    let last_part = word
        .rsplit_once('.')
        .map_or("", |(_, last)| last.split(':').next().unwrap_or(last));
    let is_name = last_part.len() >= 2 && last_part.starts_with(char::is_alphabetic);
    let is_extension = is_name && last_part.len() <= 4 && !last_part.contains(char::is_uppercase);
    let is_field = is_name
        && last_part
            .bytes()
            .all(|byte| byte.is_ascii_alphabetic() || byte == b'_');
    let has_dotted_number = word
        .as_bytes()
        .windows(3)
        .any(|part| matches!(part, [b'0'..=b'9', b'.', b'0'..=b'9' | b'.']));
    let is_date = matches!(
        word.as_bytes(),
        [b'1' | b'2', _, _, _, b'-', b'0' | b'1', _, b'-', ..]
    );
    let words = word
        .split(['-', '_'])
        .filter(|part| part.len() >= 3 && part.bytes().all(|byte| byte.is_ascii_lowercase()));
    let is_slug = words.filter(|part| randomness::score(part) <= 1).count() >= 2
        && !word.contains(char::is_uppercase);
    is_extension
        || is_date
        || has_ordinary_directory(word)
        || word.contains("**")
        || (is_field || has_dotted_number || is_slug || word.contains('/'))
            && !randomness::looks_random(word)
}
