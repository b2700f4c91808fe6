//! Tells whether a word looks like a password.

use std::ops::Range;

use super::randomness::{looks_slightly_random, looks_somewhat_random};
use super::word::{self, has_both_cases, is_all_lowercase, is_word_byte};

/// No password is longer. The bound keeps the search for the end of one linear.
pub const MAX_PASSWORD_LENGTH: usize = 256;
pub const MIN_PASSWORD_LENGTH: usize = 6;
/// The symbols that passwords have, and names in programs don't.
pub const PASSWORD_SYMBOLS: [char; 9] = ['!', '@', '#', '$', '%', '^', '&', '*', '?'];

/// A number after one of these makes a technical term, as in `base64` and `Uint8Array`.
#[rustfmt::skip]
const TERM_STEMS: &[&str] = &[
    "base", "b", "utf", "int", "uint", "float", "f", "i", "u", "sha", "md", "crc", "blake", "aes",
    "rsa", "ed", "ecdsa", "secp", "curve", "chacha", "poly", "argon", "pbkdf", "pkcs", "hs", "rs",
    "es", "x", "p", "erc", "eip", "bip", "rfc", "iso", "oauth", "auth", "fido", "saml", "tls",
    "http", "ipv", "v", "s", "ec", "k", "e", "h", "web", "win", "arm", "amd", "python", "sqlite",
    "psycopg", "gpt", "neo", "log", "step", "line", "phase", "round", "pass", "user", "test",
    "token", "key",
];

/// Whether a word mixes letters with digits or symbols as a password does, and as no technical term
/// or name in a program would.
pub fn looks_like_password(word: &str) -> bool {
    if word.len() < MIN_PASSWORD_LENGTH || !word.contains(|c: char| c.is_ascii_alphabetic()) {
        return false;
    }
    if (has_inner_symbol(word) && has_both_cases(word)) || is_word_and_number(word) {
        return true;
    }
    if !word.contains(|c: char| c.is_ascii_digit()) {
        return looks_somewhat_random(word);
    }
    word.contains(PASSWORD_SYMBOLS) || !is_technical_name(word)
}

fn has_inner_symbol(word: &str) -> bool {
    word.trim_matches(PASSWORD_SYMBOLS)
        .contains(PASSWORD_SYMBOLS)
}

/// Whether a word is capitalised and ends in three digits or more, such as `Summer-2024`.
fn is_word_and_number(word: &str) -> bool {
    const MIN_LENGTH: usize = 9;
    let bytes = word.as_bytes();
    bytes.len() >= MIN_LENGTH
        && bytes[0].is_ascii_uppercase()
        && bytes[1].is_ascii_lowercase()
        && bytes[bytes.len() - 3..].iter().all(u8::is_ascii_digit)
}

/// Whether each number in a word belongs to a technical term, a version or a size, and the rest of
/// the word is ordinary.
fn is_technical_name(word: &str) -> bool {
    const MAX_NUMBERS: usize = 3;
    let mut other_pieces: Vec<&[u8]> = Vec::new();
    let mut numbers = 0;
    for piece in word.as_bytes().chunk_by(|a, b| is_same_piece(*a, *b)) {
        if !piece[0].is_ascii_digit() {
            other_pieces.push(piece);
            continue;
        }
        numbers += 1;
        let is_explained = match other_pieces.pop() {
            Some(b"-" | b"_" | b".") => true,
            Some(letters) => is_term_stem(letters),
            // A number at the start is a size, if only a short unit follows it.
            None => piece.len() <= 4 && word.len() - piece.len() <= MIN_PASSWORD_LENGTH,
        };
        if !is_explained || numbers > MAX_NUMBERS {
            return false;
        }
        // The space keeps the letters around the term from being scored as a pair.
        other_pieces.push(b" ");
    }
    !looks_slightly_random(&String::from_utf8_lossy(&other_pieces.concat()))
}

/// Whether two neighbouring bytes are in the same number, or in the same word of a name.
fn is_same_piece(first: u8, second: u8) -> bool {
    (first.is_ascii_digit() && second.is_ascii_digit())
        || (first.is_ascii_alphabetic() && second.is_ascii_lowercase())
        || (first.is_ascii_uppercase() && second.is_ascii_uppercase())
}

fn is_term_stem(letters: &[u8]) -> bool {
    TERM_STEMS
        .iter()
        .any(|stem| letters.eq_ignore_ascii_case(stem.as_bytes()))
}

/// Whether a word is several words in one, such as `correct-horse-battery`, with or without dashes.
pub fn is_passphrase(word: &str) -> bool {
    const MIN_LENGTH_WITHOUT_DASHES: usize = 16;
    const MIN_WORDS: usize = 3;
    if word.len() >= MIN_LENGTH_WITHOUT_DASHES && is_all_lowercase(word) {
        return true;
    }
    word.split('-').count() >= MIN_WORDS && word.split('-').all(is_passphrase_word)
}

fn is_passphrase_word(part: &str) -> bool {
    part.len() >= 3 && part.bytes().all(|byte| byte.is_ascii_alphabetic())
}

/// Returns the runs of the characters that a password may have, without a sentence's punctuation.
pub fn password_runs(text: &str) -> impl Iterator<Item = Range<usize>> {
    let mut position = 0;
    std::iter::from_fn(move || {
        let word = word::next_word(text, position)?;
        let start = word::run_start(text, position..word.start, is_password_byte);
        position = word::run_end(text, word.end, is_password_byte);
        Some(trim_run(text, start..position))
    })
}

fn is_password_byte(byte: u8) -> bool {
    is_word_byte(byte) || b"!@#$%^&*?+~./".contains(&byte)
}

/// Removes from a run the Markdown stars and the punctuation around it.
fn trim_run(text: &str, range: Range<usize>) -> Range<usize> {
    let mut run = &text[range.clone()];
    // In a URL's query, the run goes on into the name of the next field.
    if text[range.end..].starts_with('=')
        && let Some((value, _next_field)) = run.rsplit_once(['&', '?'])
    {
        run = value;
    }
    let after_stars = run.trim_start_matches('*');
    let start = range.start + (run.len() - after_stars.len());
    start..start + after_stars.trim_end_matches(['.', '?', '*']).len()
}
