//! Remembers the secrets that a session has shown, and masks them wherever it repeats them.

use std::borrow::Cow;
use std::collections::{BTreeSet, HashMap, HashSet};
use std::ops::Range;

use super::password::{
    MAX_PASSWORD_LENGTH, MIN_PASSWORD_LENGTH, is_passphrase, looks_like_password,
};

/// The first bytes of a secret. No secret that is worth remembering is shorter.
type SecretPrefix = [u8; MIN_PASSWORD_LENGTH];

#[derive(Default)]
pub struct KnownSecrets {
    secrets: HashSet<String>,
    /// This index keeps a search linear in the text, however many secrets there are.
    lengths_by_prefix: HashMap<SecretPrefix, BTreeSet<usize>>,
}

impl KnownSecrets {
    /// Masks the secrets that a text gives away by itself, and remembers them.
    pub fn learn<'a>(&mut self, text: &'a str) -> Cow<'a, str> {
        let found = super::find_secrets(text);
        for range in &found {
            self.remember(&text[range.clone()]);
        }
        super::replace_with_mask(text, found)
    }

    /// Masks the remembered secrets.
    pub fn mask<'a>(&self, text: &'a str) -> Cow<'a, str> {
        if self.secrets.is_empty() {
            return text.into();
        }
        let found = (0..text.len())
            .filter_map(|start| self.longest_secret_at(text, start))
            .collect();
        super::replace_with_mask(text, found)
    }

    fn remember(&mut self, secret: &str) {
        let Some(prefix) = secret.as_bytes().first_chunk() else {
            return;
        };
        if secret.len() > MAX_PASSWORD_LENGTH || !is_distinctive(secret) {
            return;
        }
        let lengths = self.lengths_by_prefix.entry(*prefix).or_default();
        lengths.insert(secret.len());
        self.secrets.insert(secret.to_owned());
    }

    fn longest_secret_at(&self, text: &str, start: usize) -> Option<Range<usize>> {
        let prefix: &SecretPrefix = text.as_bytes()[start..].first_chunk()?;
        for length in self.lengths_by_prefix.get(prefix)?.iter().rev() {
            let range = start..start + length;
            if let Some(candidate) = text.get(range.clone())
                && self.secrets.contains(candidate)
            {
                return Some(range);
            }
        }
        None
    }
}

/// Whether a secret is unlike any ordinary word. A password such as `postgres` must not take that
/// word out of every other row.
fn is_distinctive(secret: &str) -> bool {
    looks_like_password(secret) || is_passphrase(secret)
}
