//! Finds the secrets in free text, in time that is linear in its length.
//!
//! A secret is known by its prefix, by its place in a command, by a telling name that it is given to or stands near,
//! or by looking random. Prose and source code use the same names, so the weaker the name, the more its value must look
//! like a secret.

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

pub use known::KnownSecrets;
use name::Name;
pub use nearby::has_candidate;
pub use word::MASK;

/// What somebody said or typed, with `***` in place of each secret.
pub fn mask(text: &str) -> Cow<'_, str> {
    replace(text, find(text))
}

/// Like [`mask`], for an id, a branch or the like, which may well look random.
pub fn mask_label(text: &str) -> Cow<'_, str> {
    if is_too_plain(text) {
        text.into()
    } else {
        replace(text, find_marked(text, &name::all(text)))
    }
}

/// The places of the secrets, in no order. They may overlap.
fn find(text: &str) -> Vec<Range<usize>> {
    if text.len() < random::SHORTEST && is_too_plain(text) {
        return Vec::new();
    }
    let names = name::all(text);
    let mut secrets = find_marked(text, &names);
    // A key's prefix stays visible, though it is a part of the random word.
    let ends: HashSet<_> = secrets.iter().map(|secret| secret.end).collect();
    let unmarked = nearby::find(text, &names)
        .into_iter()
        .chain(random::find(text))
        .chain(random::generated(text));
    secrets.extend(unmarked.filter(|word| !ends.contains(&word.end)));
    secrets
}

/// Most texts are a status, a version or a short name.
fn is_too_plain(text: &str) -> bool {
    text.len() < key::SHORTEST_KEY
        && text
            .bytes()
            .all(|byte| word::is_in_word(byte) || byte == b'.')
}

/// The secrets that have a prefix, a place in a command, or one of the `names` right before them.
fn find_marked(text: &str, names: &[Name]) -> Vec<Range<usize>> {
    let mut secrets = Vec::new();
    let mut position = 0;
    let mut program = None;
    while let Some(word) = word::next_word(text, position) {
        program = command::Program::named(&text[word.clone()]).or(program);
        let secret = key::with_prefix(text, word.clone())
            .or_else(|| key::private_key(text, word.clone()))
            .or_else(|| url::url_password(text, word.end))
            .or_else(|| url::go_dsn_password(text, word.clone()))
            .or_else(|| header::credentials(text, word.clone()))
            .or_else(|| command::password_option(text, word.clone(), program?));
        position = secret
            .as_ref()
            .map_or(word.end, |secret| secret.end.max(word.end));
        secrets.extend(secret);
    }
    position = 0;
    for name in names {
        if name.place.start >= position
            && let Some(value) = assignment::value(text, name)
        {
            position = value.end;
            secrets.push(value);
        }
    }
    secrets
}

fn replace(text: &str, mut secrets: Vec<Range<usize>>) -> Cow<'_, str> {
    if secrets.is_empty() {
        return text.into();
    }
    secrets.sort_by_key(|secret| secret.start);
    let mut masked = String::with_capacity(text.len());
    let mut copied = 0;
    for secret in secrets {
        if secret.start > copied || masked.is_empty() {
            masked.push_str(&text[copied..secret.start]);
            masked.push_str(MASK);
        }
        copied = copied.max(secret.end);
    }
    masked.push_str(&text[copied..]);
    masked.into()
}
