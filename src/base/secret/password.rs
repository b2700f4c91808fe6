//! Tells whether a word looks like a password.

use std::ops::Range;

use super::randomness;
use super::word::{self, is_in_word};

/// No password is longer, and the bound keeps the search for its end linear.
pub const LONGEST_PASSWORD: usize = 256;

pub const SHORTEST_PASSWORD: usize = 6;

/// A word that is near a name need not be as random as one that stands alone.
pub const ODD_FOR_A_PASSWORD: i32 = randomness::THRESHOLD - 2;

/// The signs that passwords have, and names in programs don't.
pub const PASSWORD_SIGNS: [char; 9] = ['!', '@', '#', '$', '%', '^', '&', '*', '?'];

/// A number after one of these makes a technical term, as in `base64` and `Uint8Array`.
#[rustfmt::skip]
const TERMS: &[&str] = &[
    "base", "b", "utf", "int", "uint", "float", "f", "i", "u", "sha", "md", "crc", "blake", "aes", "rsa", "ed", "ecdsa", "secp", "curve",
    "chacha", "poly", "argon", "pbkdf", "pkcs", "hs", "rs", "es", "x", "p", "erc", "eip", "bip", "rfc", "iso", "oauth", "auth", "fido",
    "saml", "tls", "http", "ipv", "v", "s", "ec", "k", "e", "h", "web", "win", "arm", "amd", "python", "sqlite", "psycopg", "gpt", "neo",
    "log", "step", "line", "phase", "round", "pass", "user", "test", "token", "key",
];

/// Whether a word mixes letters with digits or signs as a password does, and no term or name in a program would.
pub fn looks_like_password(word: &str) -> bool {
    if word.len() < SHORTEST_PASSWORD || !word.contains(|c: char| c.is_ascii_alphabetic()) {
        return false;
    }
    let has_inner_sign = word.trim_matches(PASSWORD_SIGNS).contains(PASSWORD_SIGNS);
    // Such as `Summer-2024`.
    let is_word_and_number = matches!(
        word.as_bytes(),
        [
            b'A'..=b'Z',
            b'a'..=b'z',
            _,
            _,
            _,
            _,
            ..,
            b'0'..=b'9',
            b'0'..=b'9',
            b'0'..=b'9'
        ]
    );
    if has_inner_sign && has_both_cases(word) || is_word_and_number {
        return true;
    }
    if !word.contains(|c: char| c.is_ascii_digit()) {
        return randomness::score(word) >= ODD_FOR_A_PASSWORD;
    }
    word.contains(PASSWORD_SIGNS)
        || without_terms(word).is_none_or(|rest| randomness::score(&rest) >= ODD_FOR_A_PASSWORD / 2)
}

pub fn has_both_cases(word: &str) -> bool {
    word.contains(char::is_uppercase) && word.contains(char::is_lowercase)
}

/// What is left of a word without its technical terms, versions and sizes. `None` if it has any other number.
fn without_terms(word: &str) -> Option<String> {
    const MAX_NUMBERS: usize = 3;
    let is_one_piece = |a: &u8, b: &u8| {
        a.is_ascii_digit() && b.is_ascii_digit()
            || a.is_ascii_alphabetic() && b.is_ascii_lowercase()
            || a.is_ascii_uppercase() && b.is_ascii_uppercase()
    };
    let mut kept: Vec<&[u8]> = Vec::new();
    let mut numbers = 0;
    for piece in word.as_bytes().chunk_by(is_one_piece) {
        if !piece[0].is_ascii_digit() {
            kept.push(piece);
            continue;
        }
        numbers += 1;
        let is_explained = match kept.pop() {
            Some(b"-" | b"_" | b".") => true,
            Some(letters) => TERMS
                .iter()
                .any(|term| letters.eq_ignore_ascii_case(term.as_bytes())),
            // A size has its unit after it.
            None => piece.len() <= 4 && word.len() - piece.len() <= SHORTEST_PASSWORD,
        };
        if !is_explained || numbers > MAX_NUMBERS {
            return None;
        }
        kept.push(b" ");
    }
    Some(String::from_utf8_lossy(&kept.concat()).into_owned())
}

/// Whether a secret is unlike any ordinary word, so that it is the same secret wherever it occurs.
pub fn is_distinctive(secret: &str) -> bool {
    looks_like_password(secret) || is_passphrase(secret)
}

/// Such as `correct-horse-battery`, with or without its dashes.
pub fn is_passphrase(word: &str) -> bool {
    let is_word =
        |part: &str| part.len() >= 3 && part.bytes().all(|byte| byte.is_ascii_alphabetic());
    let is_long_word = word.len() >= 16 && word.bytes().all(|byte| byte.is_ascii_lowercase());
    is_long_word || word.split('-').count() >= 3 && word.split('-').all(is_word)
}

/// The runs of the characters that a password may have, without the punctuation of a sentence.
pub fn places(text: &str) -> impl Iterator<Item = Range<usize>> {
    let is_in_run = |byte: u8| is_in_word(byte) || b"!@#$%^&*?+~./".contains(&byte);
    let mut position = 0;
    std::iter::from_fn(move || {
        let word = word::next_word(text, position)?;
        let start = word::run_start(text, position..word.start, is_in_run);
        position = word::run_end(text, word.end, is_in_run);
        let mut run = &text[start..position];
        // In a URL's query, the next field begins.
        if text[position..].starts_with('=') {
            run = run.rsplit_once(['&', '?']).map_or(run, |(value, _)| value);
        }
        let start = start + run.len() - run.trim_start_matches('*').len();
        Some(
            start
                ..start
                    + run
                        .trim_start_matches('*')
                        .trim_end_matches(['.', '?', '*'])
                        .len(),
        )
    })
}
