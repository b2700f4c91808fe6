//! Masks the secrets in free text, in time that is linear in its length.
//!
//! A secret is recognised in one of these ways:
//!
//! - by its prefix (`key`);
//! - by its place in a URL, a header or a command line (`url`, `header`, `command`);
//! - by a name such as `DB_PASSWORD` that it is given to (`assignment`) or stands near (`nearby`);
//! - by looking random (`random`).
//!
//! Prose and source code use the same names. So the weaker a name is as evidence, the more its
//! value must look like a secret.

mod assignment;
mod command;
mod harmless;
mod header;
mod key;
mod known;
mod name;
mod nearby;
mod password;
mod phrase;
mod random;
mod randomness;
mod syntax;
#[cfg(test)]
mod tests;
mod url;
mod value;
mod word;

use std::borrow::Cow;
use std::collections::HashSet;
use std::ops::Range;

use command::PasswordOption;
pub use known::KnownSecrets;
use name::SecretName;
pub use nearby::has_possible_secret;
pub use word::MASK;

use crate::base::byte_set::{ByteSet, just};

/// Replaces each secret with `***`, in a text that somebody said or typed.
pub fn mask(text: &str) -> Cow<'_, str> {
    replace_with_mask(text, find_secrets(text))
}

/// Like [`mask`], for a label such as an id or a branch, which is not masked for looking random.
pub fn mask_label(text: &str) -> Cow<'_, str> {
    if is_like_uuid(text) {
        return text.into();
    }
    let names = name::find_names(text);
    replace_with_mask(text, find_marked_secrets(text, &names))
}

/// Returns the ranges of all secrets, in no order. They may overlap.
fn find_secrets(text: &str) -> Vec<Range<usize>> {
    if is_short_word(text) {
        return Vec::new();
    }
    let names = name::find_names(text);
    let mut secrets = find_marked_secrets(text, &names);
    let marked_ends: HashSet<_> = secrets.iter().map(|secret| secret.end).collect();
    let unmarked = nearby::find_secrets_near(text, &names)
        .into_iter()
        .chain(random::find_random_keys(text))
        .chain(random::find_generated_passwords(text));
    for word in unmarked {
        // A key with a known prefix is also a random word, but its prefix must stay visible.
        if !marked_ends.contains(&word.end) {
            secrets.push(word);
        }
    }
    secrets
}

/// Whether a text is one word of ASCII that is too short for a secret to be seen in it.
pub fn is_short_word(text: &str) -> bool {
    let is_plain = |byte| word::is_word_byte(byte) || byte == b'.';
    (1..random::MIN_LENGTH).contains(&text.len()) && text.bytes().all(is_plain)
}

/// A quick test for most ids, in which nothing can mark a secret.
fn is_like_uuid(text: &str) -> bool {
    const UUID_BYTES: ByteSet = ByteSet(&[b'0'..=b'9', b'a'..=b'f', just(b'-')]);
    UUID_BYTES.covers(text.as_bytes())
}

/// Finds the secrets that are marked by a prefix, by their place, or by a name right before them.
fn find_marked_secrets(text: &str, names: &[SecretName]) -> Vec<Range<usize>> {
    let mut secrets = find_by_prefix_or_place(text);
    let mut position = 0;
    for name in names {
        if name.range.start >= position
            && let Some(value) = assignment::find_assigned_secret(text, name)
        {
            position = value.end;
            secrets.push(value);
        }
    }
    secrets
}

fn find_by_prefix_or_place(text: &str) -> Vec<Range<usize>> {
    let mut secrets = Vec::new();
    let mut position = 0;
    // The password option of the program that the text named last.
    let mut option = None;
    while let Some(word) = word::next_word(text, position) {
        position = word.end;
        option = PasswordOption::for_program(&text[word.clone()]).or(option);
        let secret = key::find_prefixed_key(text, word.clone())
            .or_else(|| key::find_private_key(text, word.clone()))
            .or_else(|| url::find_url_password(text, word.end))
            .or_else(|| url::find_go_dsn_password(text, word.clone()))
            .or_else(|| header::find_credentials(text, word.clone()))
            .or_else(|| option?.find_password(text, word.clone()));
        if let Some(secret) = secret {
            position = position.max(secret.end);
            secrets.push(secret);
        }
    }
    secrets
}

/// Replaces the `secrets` with the mask. Secrets that touch or overlap share one mask.
fn replace_with_mask(text: &str, mut secrets: Vec<Range<usize>>) -> Cow<'_, str> {
    if secrets.is_empty() {
        return text.into();
    }
    secrets.sort_by_key(|secret| secret.start);
    let mut masked = String::with_capacity(text.len());
    let mut position = 0;
    for secret in secrets {
        let is_first = masked.is_empty();
        if is_first || secret.start > position {
            masked.push_str(&text[position..secret.start]);
            masked.push_str(MASK);
        }
        position = position.max(secret.end);
    }
    masked.push_str(&text[position..]);
    masked.into()
}
