//! Tells a password that is made of ordinary words from a sentence about a password.

use std::ops::Range;

use super::name::NameKind;
use super::password::{MAX_PASSWORD_LENGTH, MIN_PASSWORD_LENGTH};
use super::word::{is_all_lowercase, leading_run, text_after};

/// An app password has this many words.
const MIN_PASSPHRASE_WORDS: usize = 4;
/// A wallet's recovery phrase is recognised by its length, whatever its words are.
const MIN_RECOVERY_WORDS: usize = 12;
const MAX_RECOVERY_WORD_LENGTH: usize = 8;
const MIN_WORD_LENGTH: usize = 3;

/// Words that join a sentence, or that describe a password.
#[rustfmt::skip]
const SENTENCE_WORDS: &[&str] = &[
    "the", "and", "not", "for", "with", "that", "this", "was", "are", "has", "have", "from", "you",
    "your", "can", "will", "must", "should", "please", "never", "only", "when", "cannot", "correct",
    "incorrect", "invalid", "secure", "insecure", "strong", "different", "hidden", "unknown",
    "present", "absent", "blank", "plaintext", "random", "default", "mandatory", "necessary",
    "temporary", "public", "private", "enough", "important", "sensitive", "written", "forgotten",
    "identical",
];

/// Finds a secret of lowercase words that runs from `start` to the end of its line or its quotes.
pub fn find_secret_phrase(text: &str, start: usize, kind: NameKind) -> Option<Range<usize>> {
    let window = text_after(text, start, MAX_PASSWORD_LENGTH);
    let phrase = leading_run(window, |byte| byte.is_ascii_lowercase() || byte == b' ').trim_end();
    let end = start + phrase.len();
    if is_end_of_value(&text[end..]) && is_secret_phrase(phrase, kind) {
        Some(start..end)
    } else {
        None
    }
}

fn is_end_of_value(rest: &str) -> bool {
    let rest = rest.strip_prefix('\r').unwrap_or(rest);
    rest.is_empty() || rest.starts_with(['\n', '"', '\'', '`'])
}

fn is_secret_phrase(phrase: &str, kind: NameKind) -> bool {
    if phrase.split(' ').any(|word| word.len() < MIN_WORD_LENGTH) {
        return false;
    }
    match phrase.split(' ').count() {
        MIN_RECOVERY_WORDS.. => phrase
            .split(' ')
            .all(|word| word.len() <= MAX_RECOVERY_WORD_LENGTH),
        MIN_PASSPHRASE_WORDS.. => kind == NameKind::Password && !is_sentence(phrase),
        _ => false,
    }
}

fn is_sentence(phrase: &str) -> bool {
    // A passphrase may start with a sentence word, as `correct horse battery staple` does.
    let mut later_words = phrase.split(' ').skip(1);
    later_words.any(|word| SENTENCE_WORDS.contains(&word)) || phrase.split(' ').any(is_inflected)
}

/// Whether a word could be the password in "the password is WORD". `sunshine` could, and `expired`
/// could not.
pub fn could_be_password(word: &str) -> bool {
    word.len() >= MIN_PASSWORD_LENGTH
        && is_all_lowercase(word)
        && !SENTENCE_WORDS.contains(&word)
        && !is_inflected(word)
}

/// Whether a word ends as a participle, an adjective or an adverb does.
fn is_inflected(word: &str) -> bool {
    const ENDINGS: [&str; 4] = ["ed", "ing", "ble", "ly"];
    // A short word such as `bring` or `table` only happens to end that way.
    word.len() > 5 && ENDINGS.iter().any(|ending| word.ends_with(ending))
}
