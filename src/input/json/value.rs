//! One JSON value, and the decoding of a string.

use std::borrow::Cow;
use std::fmt;

use serde::de::{Deserializer, Visitor};

use crate::base::byte_set::{ByteSet, just};

const BACKSLASH: ByteSet = ByteSet(&[just(b'\\')]);
/// A surrogate takes three bytes that are not valid UTF-8, and this is the first of them.
const SURROGATE_FIRST_BYTE: u8 = 0xed;

/// Any JSON value, as its source text.
#[derive(Clone, Copy)]
pub struct Json<'a>(pub(super) &'a str);

impl<'a> Json<'a> {
    /// The value as it is written, which is not safe to show.
    pub fn source(self) -> &'a str {
        self.0
    }

    /// A string with its escapes decoded, and nothing cleaned away. The result is not safe to show.
    pub fn exact(self) -> Option<Cow<'a, str>> {
        let content = self.0.strip_prefix('"')?.strip_suffix('"')?;
        if BACKSLASH.gap_length(content.as_bytes()) == content.len() {
            return Some(Cow::Borrowed(content));
        }
        decode_string(self.0).ok().map(Cow::Owned)
    }
}

/// Decodes a quoted string, and replaces each lone surrogate in it with U+FFFD.
fn decode_string(quoted: &str) -> serde_json::Result<String> {
    let mut deserializer = serde_json::Deserializer::from_str(quoted);
    // serde_json accepts a lone surrogate only when it is asked for bytes.
    let decoded = deserializer.deserialize_bytes(SurrogateReplacer)?;
    deserializer.end()?;
    Ok(decoded)
}

struct SurrogateReplacer;

impl Visitor<'_> for SurrogateReplacer {
    type Value = String;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a string")
    }

    fn visit_bytes<E>(self, bytes: &[u8]) -> Result<String, E> {
        // This check is several times faster than the loop.
        if let Ok(text) = str::from_utf8(bytes) {
            return Ok(text.to_owned());
        }
        let mut text = String::new();
        for chunk in bytes.utf8_chunks() {
            text.push_str(chunk.valid());
            if chunk.invalid() == [SURROGATE_FIRST_BYTE] {
                text.push(char::REPLACEMENT_CHARACTER);
            }
        }
        Ok(text)
    }
}
