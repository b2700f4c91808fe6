//! Finds words that look like a secret and stand a few words from a secret's name.

use std::ops::Range;

use super::harmless::{has_harmless_prefix, has_ordinary_shape};
use super::name::{self, Kind, Name};
use super::password::{is_passphrase, looks_like_password, places};
use super::randomness::looks_random;
use super::value::is_value;
use super::word::{has_mixed_run, is_among, is_hex, is_uuid};

/// How many words may stand between a name and a value that follows it, or one that comes before it.
const AFTER: usize = 9;
const BEFORE: usize = 3;
/// A word after one of these is what that says, whatever else is near.
const LABELS: &[&str] = &[
    "commit",
    "sha",
    "sha256",
    "id",
    "session",
    "branch",
    "user",
    "username",
    "host",
    "model",
    "in",
    "show",
    "revert",
    "cherry-pick",
    "checkout",
];

pub fn find(text: &str, names: &[Name]) -> Vec<Range<usize>> {
    if names.is_empty() {
        return Vec::new();
    }
    let words: Vec<_> = places(text).collect();
    // For each word, the kinds of the names that it is near.
    let mut kinds = vec![Vec::new(); words.len()];
    for name in names {
        let earlier = words.partition_point(|word| word.end <= name.place.start);
        let later = words.partition_point(|word| word.start < name.place.end);
        let near = (earlier.saturating_sub(BEFORE + 1)..earlier)
            .chain(later..words.len().min(later + AFTER + 1));
        for index in near {
            if !kinds[index].contains(&name.kind) {
                kinds[index].push(name.kind);
            }
        }
    }
    let mut secrets = Vec::new();
    for (index, place) in words.iter().enumerate() {
        let is_labelled = || index > 0 && is_among(LABELS, &text[words[index - 1].clone()]);
        // A shell's prompt has `user@host:~`.
        let is_prompt =
            || text[place.end..].starts_with(":~") || text[place.end..].starts_with(":/");
        // Replies and changelogs put a commit in brackets.
        let is_commit = || {
            place.len() == 40 && text[..place.start].ends_with('(') && is_hex(&text[place.clone()])
        };
        let is_harmless = || is_labelled() || is_prompt() || is_commit();
        if kinds[index]
            .iter()
            .any(|kind| fits(&text[place.clone()], *kind))
            && !is_harmless()
        {
            secrets.push(place.clone());
        }
    }
    secrets
}

/// Whether a text has a word that could be a secret, if a name for it stood somewhere else.
pub fn has_candidate(text: &str) -> bool {
    let mut words = places(text).flat_map(|place| text[place].split('/'));
    words.any(|word| fits(word, Kind::Password) || is_passphrase(word))
}

fn fits(word: &str, kind: Kind) -> bool {
    // A short run of hex is a commit, a colour or an address.
    if word.len() < 6
        || is_hex(word) && word.len() < 16
        || !is_value(word)
        || has_harmless_prefix(word)
    {
        return false;
    }
    if is_uuid(word) || is_hex(word) && word.len() == 40 {
        return matches!(kind, Kind::Token | Kind::NamedKey | Kind::Password);
    }
    if is_passphrase(word) {
        return kind == Kind::Password
            && word.split('-').count() >= 4
            && name::kind_of(word).is_none();
    }
    if !looks_like_password(word) || has_ordinary_shape(word) {
        return false;
    }
    match kind {
        Kind::Password => true,
        Kind::Login => word.len() >= 7,
        Kind::Token => looks_random(word) || has_mixed_run(word, 12),
        Kind::NamedKey | Kind::Key => looks_random(word) || has_mixed_run(word, 20),
    }
}
