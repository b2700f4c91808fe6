//! The secrets that a session has shown, which are masked wherever it repeats them.

use std::borrow::Cow;
use std::collections::{BTreeSet, HashMap, HashSet};
use std::ops::Range;

use super::password::{LONGEST_PASSWORD, is_distinctive};

/// No distinctive secret is shorter.
type Start = [u8; 6];

#[derive(Default)]
pub struct KnownSecrets {
    secrets: HashSet<String>,
    /// The lengths of the secrets that begin in each way, which keeps a search linear however many there are.
    lengths: HashMap<Start, BTreeSet<usize>>,
}

impl KnownSecrets {
    /// Masks the secrets that a text gives away by itself, and remembers them.
    pub fn learn<'a>(&mut self, text: &'a str) -> Cow<'a, str> {
        let found = super::find(text);
        for secret in found.iter().map(|range| &text[range.clone()]) {
            // A password such as `postgres` must not take that word out of every other row.
            if let Some(start) = secret.as_bytes().first_chunk()
                && secret.len() <= LONGEST_PASSWORD
                && is_distinctive(secret)
            {
                self.lengths.entry(*start).or_default().insert(secret.len());
                self.secrets.insert(secret.to_owned());
            }
        }
        super::replace(text, found)
    }

    /// Masks the remembered secrets.
    pub fn mask<'a>(&self, text: &'a str) -> Cow<'a, str> {
        if self.secrets.is_empty() {
            return text.into();
        }
        super::replace(
            text,
            (0..text.len())
                .filter_map(|start| self.secret_at(text, start))
                .collect(),
        )
    }

    fn secret_at(&self, text: &str, start: usize) -> Option<Range<usize>> {
        let lengths = self.lengths.get(text.as_bytes()[start..].first_chunk()?)?;
        let mut places = lengths.iter().rev().map(|length| start..start + length);
        places.find(|place| {
            text.get(place.clone())
                .is_some_and(|part| self.secrets.contains(part))
        })
    }
}
