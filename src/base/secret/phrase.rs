//! Passwords that are made of ordinary words, as opposed to a sentence about a password.

use std::ops::Range;

use super::name::Kind;
use super::password::LONGEST_PASSWORD;
use super::word::run_end;

const WORDS_IN_A_PASSPHRASE: usize = 4;
/// A wallet's recovery phrase is known by its length, whatever its words.
const WORDS_IN_A_SEED: usize = 12;

/// Words that make a sentence, or say how a password is.
#[rustfmt::skip]
const SENTENCE_WORDS: &[&str] = &[
    "the", "and", "not", "for", "with", "that", "this", "was", "are", "has", "have", "from", "you", "your", "can", "will", "must",
    "should", "please", "never", "only", "when", "cannot", "correct", "incorrect", "invalid", "secure", "insecure", "strong", "different",
    "hidden", "unknown", "present", "absent", "blank", "plaintext", "random", "default", "mandatory", "necessary", "temporary", "public",
    "private", "enough", "important", "sensitive", "written", "forgotten", "identical",
];

/// The words from `start` to the end of the line or the quotes, if they are a secret. An app password is four such words.
pub fn at(text: &str, start: usize, kind: Kind) -> Option<Range<usize>> {
    let line = &text[start..text.floor_char_boundary(start + LONGEST_PASSWORD)];
    let phrase =
        line[..run_end(line, 0, |byte| byte.is_ascii_lowercase() || byte == b' ')].trim_end();
    let end = start + phrase.len();
    let rest = text[end..].strip_prefix('\r').unwrap_or(&text[end..]);
    let words = || phrase.split(' ');
    let is_whole = rest.is_empty() || rest.starts_with(['\n', '"', '\'', '`']);
    // The first word may be a sentence's, as in `correct horse battery staple`.
    let is_sentence =
        || words().skip(1).any(|word| SENTENCE_WORDS.contains(&word)) || words().any(is_inflected);
    let is_secret = match words().count() {
        WORDS_IN_A_SEED.. => words().all(|word| word.len() <= 8),
        WORDS_IN_A_PASSPHRASE.. => kind == Kind::Password && !is_sentence(),
        _ => false,
    };
    (is_whole && is_secret && words().all(|word| word.len() >= 3)).then_some(start..end)
}

/// Whether a word could be the password in "the password is WORD", as `sunshine` could and `expired` could not.
pub fn is_noun(word: &str) -> bool {
    word.len() >= 6
        && word.bytes().all(|byte| byte.is_ascii_lowercase())
        && !SENTENCE_WORDS.contains(&word)
        && !is_inflected(word)
}

fn is_inflected(word: &str) -> bool {
    word.len() > 5
        && ["ed", "ing", "ble", "ly"]
            .iter()
            .any(|ending| word.ends_with(ending))
}
