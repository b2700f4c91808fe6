//! One JSON value, and the decoding of a string.

use std::borrow::Cow;
use std::fmt;

use serde::de::{Deserialize, Deserializer, Visitor};

/// Any JSON value, as its source text.
#[derive(Clone, Copy)]
pub struct Json<'a>(pub(super) &'a str);

impl<'a> Json<'a> {
    /// A string as it was written. Not safe to show.
    pub fn exact(self) -> Option<Cow<'a, str>> {
        let inner = self.0.strip_prefix('"')?.strip_suffix('"')?;
        if memchr::memchr(b'\\', inner.as_bytes()).is_none() {
            return Some(inner.into());
        }
        serde_json::from_str::<Lossy>(self.0)
            .ok()
            .map(|lossy| lossy.0)
    }
}

/// A string in which each lone surrogate has become U+FFFD. serde_json lets those through only as bytes.
struct Lossy(Cow<'static, str>);

impl<'de> Deserialize<'de> for Lossy {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_bytes(Lossy("".into()))
    }
}

impl Visitor<'_> for Lossy {
    type Value = Self;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a string")
    }

    fn visit_bytes<E>(mut self, bytes: &[u8]) -> Result<Self, E> {
        for chunk in bytes.utf8_chunks() {
            self.0.to_mut().push_str(chunk.valid());
            // A surrogate is three invalid bytes, of which this is the first.
            if chunk.invalid() == [0xed] {
                self.0.to_mut().push(char::REPLACEMENT_CHARACTER);
            }
        }
        Ok(self)
    }
}
