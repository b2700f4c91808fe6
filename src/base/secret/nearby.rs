//! Finds words that look like a secret and stand a few words from a secret's name.

use std::ops::Range;

use super::harmless::{has_harmless_prefix, has_ordinary_shape};
use super::name::{self, NameKind, SecretName};
use super::password::{MIN_PASSWORD_LENGTH, is_passphrase, looks_like_password, password_runs};
use super::randomness::looks_random;
use super::value::is_real_value;
use super::word::{has_mixed_run, is_commit_id, is_hex, is_one_of, is_uuid};

/// How many words may stand between a name and a secret that follows it.
const MAX_GAP_AFTER_NAME: usize = 9;
/// How many words may stand between a name and a secret that comes before it.
const MAX_GAP_BEFORE_NAME: usize = 3;
/// A shorter run of hex digits is a commit, a colour or an address.
const MIN_HEX_SECRET_LENGTH: usize = 16;
/// A passphrase needs this many words, joined by hyphens, if it only stands near a name.
const MIN_PASSPHRASE_WORDS: usize = 4;
/// A token that doesn't look random must have a run of mixed letters and digits this long.
const MIN_TOKEN_RUN: usize = 12;
/// A key that doesn't look random must have a run of mixed letters and digits this long.
const MIN_KEY_RUN: usize = 20;

/// These labels say what the next word is, whichever names are near.
#[rustfmt::skip]
const LABELS: &[&str] = &[
    "commit", "sha", "sha256", "id", "session", "branch", "user", "username", "host", "model", "in",
    "show", "revert", "cherry-pick", "checkout",
];

pub fn find_secrets_near(text: &str, names: &[SecretName]) -> Vec<Range<usize>> {
    if names.is_empty() {
        return Vec::new();
    }
    let words: Vec<_> = password_runs(text).collect();
    let nearby_kinds = kinds_near_each_word(&words, names);
    let mut secrets = Vec::new();
    for (index, range) in words.iter().enumerate() {
        let word = &text[range.clone()];
        let mut kinds = nearby_kinds[index].iter();
        if !kinds.any(|kind| could_be_secret(word, *kind)) {
            continue;
        }
        let follows_label = index > 0 && is_one_of(&text[words[index - 1].clone()], LABELS);
        if !follows_label && !is_shell_prompt(text, range) && !is_cited_commit(text, range) {
            secrets.push(range.clone());
        }
    }
    secrets
}

/// Whether a text has a word that could be a secret, even with no name near it. Only then is it
/// worth searching the rest of the conversation, where that word may have been named as one.
pub fn has_possible_secret(text: &str) -> bool {
    password_runs(text)
        .flat_map(|range| text[range].split('/'))
        .any(|word| could_be_secret(word, NameKind::Password) || is_passphrase(word))
}

/// Returns, for each word, the kinds of the names that are near it.
fn kinds_near_each_word(words: &[Range<usize>], names: &[SecretName]) -> Vec<Vec<NameKind>> {
    let mut kinds = vec![Vec::new(); words.len()];
    for name in names {
        let name_start = words.partition_point(|word| word.end <= name.range.start);
        let name_end = words.partition_point(|word| word.start < name.range.end);
        let before = name_start.saturating_sub(MAX_GAP_BEFORE_NAME + 1)..name_start;
        let after = name_end..words.len().min(name_end + MAX_GAP_AFTER_NAME + 1);
        for index in before.chain(after) {
            if !kinds[index].contains(&name.kind) {
                kinds[index].push(name.kind);
            }
        }
    }
    kinds
}

/// Whether a word is the `user@host` of a shell's prompt, such as `user@host:~`.
fn is_shell_prompt(text: &str, word: &Range<usize>) -> bool {
    let rest = &text[word.end..];
    rest.starts_with(":~") || rest.starts_with(":/")
}

/// Whether a word is a commit in brackets, as replies and changelogs cite one.
fn is_cited_commit(text: &str, word: &Range<usize>) -> bool {
    text[..word.start].ends_with('(') && is_commit_id(&text[word.clone()])
}

/// Whether a word could be the secret that a name of this kind stands for.
fn could_be_secret(word: &str, kind: NameKind) -> bool {
    if word.len() < MIN_PASSWORD_LENGTH
        || (is_hex(word) && word.len() < MIN_HEX_SECRET_LENGTH)
        || !is_real_value(word)
        || has_harmless_prefix(word)
    {
        return false;
    }
    if is_uuid(word) || is_commit_id(word) {
        return matches!(
            kind,
            NameKind::Token | NameKind::NamedKey | NameKind::Password
        );
    }
    if is_passphrase(word) {
        return kind == NameKind::Password
            && word.split('-').count() >= MIN_PASSPHRASE_WORDS
            && name::classify(word).is_none();
    }
    if !looks_like_password(word) || has_ordinary_shape(word) {
        return false;
    }
    // The weaker the name is as evidence, the more the word must show.
    match kind {
        NameKind::Password => true,
        NameKind::Login => word.len() > MIN_PASSWORD_LENGTH,
        NameKind::Token => looks_random(word) || has_mixed_run(word, MIN_TOKEN_RUN),
        NameKind::NamedKey | NameKind::BareKey => {
            looks_random(word) || has_mixed_run(word, MIN_KEY_RUN)
        }
    }
}
