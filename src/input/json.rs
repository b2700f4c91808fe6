//! A forgiving view of JSON: a field that is missing, null or of a new type is simply `None`.
//!
//! Values stay unparsed text until asked for, so one odd field never costs the others.

use std::borrow::Cow;
use std::fmt;
use std::path::PathBuf;

use jiff::Timestamp;
use serde::de::{Deserialize, Deserializer, MapAccess, Visitor};
use serde_json::error::Category;
use serde_json::value::RawValue;

use super::Fault;
use crate::base::{text, time};
use crate::os::Pid;

pub const MAX_DEPTH: usize = 128;

/// The fields of one JSON object.
#[derive(Default)]
pub struct Object<'a>(Vec<(Cow<'a, str>, Json<'a>)>);

/// Any JSON value, as its source text.
#[derive(Clone, Copy)]
pub struct Json<'a>(&'a str);

/// The first value in `source`. What follows is ignored: a rewrite in place leaves an old tail.
fn first<'a, T: Deserialize<'a>>(source: &'a str, opener: char, other: &'static str) -> Result<T, Fault> {
    match source.trim_start().chars().next() {
        None => return Err(Fault::Empty),
        Some(first) if first != opener => return Err(Fault::Shape(other)),
        Some(_) if is_too_deep(source) => return Err(Fault::TooDeep),
        Some(_) => {}
    }
    T::deserialize(&mut serde_json::Deserializer::from_str(source)).map_err(|error| match error.classify() {
        Category::Eof => Fault::Cut,
        _ => Fault::Syntax { line: error.line(), column: error.column() },
    })
}

pub fn object(source: &str) -> Result<Object<'_>, Fault> {
    first(source, '{', "not a JSON object")
}

pub fn array(source: &str) -> Result<Vec<Json<'_>>, Fault> {
    let items: Vec<&RawValue> = first(source, '[', "not a JSON array")?;
    Ok(items.into_iter().map(|item| Json(item.get())).collect())
}

/// The JSON string that `source` starts with, and its length in bytes.
pub fn leading_string(source: &str) -> Option<(Json<'_>, usize)> {
    let string: &RawValue = source.starts_with('"').then(|| first(source, '"', "").ok())??;
    Some((Json(string.get()), string.get().len()))
}

/// Hands `visit` one line of a log. A line that is cut or damaged is normal, and is passed over.
pub fn with_line<T>(line: &[u8], visit: impl FnOnce(&Object<'_>) -> T) -> Option<T> {
    // The strict check is much faster than the lossy one.
    let text = std::str::from_utf8(line).map_or_else(|_| String::from_utf8_lossy(line), Into::into);
    Some(visit(&object(&text).ok()?))
}

fn is_too_deep(source: &str) -> bool {
    if memchr::memchr2_iter(b'{', b'[', source.as_bytes()).nth(MAX_DEPTH).is_none() {
        return false;
    }
    let (mut depth, mut in_string) = (0, false);
    let mut bytes = source.bytes();
    while let Some(byte) = bytes.next() {
        match byte {
            b'"' => in_string = !in_string,
            b'\\' => drop(bytes.next()),
            _ if in_string => {}
            b'{' | b'[' if depth == MAX_DEPTH => return true,
            b'{' | b'[' => depth += 1,
            b'}' | b']' if depth <= 1 => return false,
            b'}' | b']' => depth -= 1,
            _ => {}
        }
    }
    false
}

impl<'a> Object<'a> {
    /// The last field of that name, as in JavaScript; null if there is none.
    pub fn get(&self, key: &str) -> Json<'a> {
        self.0.iter().rfind(|(name, _)| name == key).map_or(Json("null"), |(_, value)| *value)
    }

    pub fn fields(&self) -> impl Iterator<Item = (&str, Json<'a>)> {
        self.0.iter().map(|(name, value)| (name.as_ref(), *value))
    }
}

impl<'a> Json<'a> {
    pub fn is_null(self) -> bool {
        self.0 == "null"
    }

    pub fn is_true(self) -> bool {
        self.0 == "true"
    }

    pub fn is_false(self) -> bool {
        self.0 == "false"
    }

    pub fn is(self, expected: &str) -> bool {
        self.exact().is_some_and(|text| text == expected)
    }

    /// An object's fields; none for any other value.
    pub fn object(self) -> Object<'a> {
        object(self.0).unwrap_or_default()
    }

    pub fn items(self) -> Option<Vec<Json<'a>>> {
        array(self.0).ok()
    }

    /// The objects in an array; none for any other value.
    pub fn objects(self) -> impl DoubleEndedIterator<Item = Object<'a>> {
        self.items().into_iter().flatten().map(Self::object)
    }

    /// A string as it was written. Not safe to show.
    pub fn exact(self) -> Option<Cow<'a, str>> {
        let inner = self.0.strip_prefix('"')?.strip_suffix('"')?;
        if !inner.contains('\\') {
            return Some(inner.into());
        }
        serde_json::from_str::<Lossy>(self.0).ok().map(|lossy| lossy.0)
    }

    /// A string as free text, cleaned and clamped.
    pub fn text(self) -> Option<String> {
        text::clean(&self.exact()?)
    }

    pub fn path(self) -> Option<PathBuf> {
        self.exact().filter(|path| !path.is_empty()).map(|path| path.into_owned().into())
    }

    pub fn number(self) -> Option<f64> {
        self.0.parse().ok().filter(|number: &f64| number.is_finite())
    }

    /// A number that can't be negative, without its fraction.
    pub fn count(self) -> Option<i64> {
        let whole = self.0.parse().ok();
        let fractional = || self.number().filter(|number| number.abs() < 1e18).map(|number| number as i64);
        whole.or_else(fractional).filter(|count| *count >= 0)
    }

    pub fn pid(self) -> Option<Pid> {
        Pid::parse(self.0)
    }

    /// Milliseconds since the epoch, or RFC 3339 text.
    pub fn time(self) -> Option<Timestamp> {
        match self.exact() {
            Some(text) => time::from_rfc3339(&text),
            None => time::from_millis(self.count()?),
        }
    }
}

impl<'de> Deserialize<'de> for Object<'de> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_map(Object(Vec::with_capacity(24)))
    }
}

impl<'de> Visitor<'de> for Object<'de> {
    type Value = Self;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("an object")
    }

    fn visit_map<A: MapAccess<'de>>(mut self, mut map: A) -> Result<Self, A::Error> {
        while let Some((key, value)) = map.next_entry::<&RawValue, &RawValue>()? {
            self.0.push((Json(key.get()).exact().unwrap_or_default(), Json(value.get())));
        }
        Ok(self)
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn odd_fields_are_absent_and_the_rest_stays() {
        let source = r#"{"a":1,"a":2,"big":1e999,"name":["x"],"\ud800":0,"cut":"go \ud83d!\n"} tail"#;
        let fields = object(source).unwrap();
        assert_eq!(fields.get("a").count(), Some(2));
        assert_eq!(fields.get("big").count(), None);
        assert_eq!(fields.get("name").text(), None);
        assert_eq!(fields.get("cut").exact().unwrap(), "go \u{fffd}!\n");
        assert!(fields.get("missing").object().get("deeper").is_null());
    }

    #[test]
    fn depth_is_limited_but_brackets_in_strings_are_not() {
        let nested = |depth| format!(r#"{{"a":{}{}}}"#, "[".repeat(depth), "]".repeat(depth));
        assert!(object(&nested(127)).is_ok());
        assert_eq!(object(&nested(128)).err(), Some(Fault::TooDeep));
        assert!(object(&format!(r#"{{"a":"\"{}"}}"#, "[".repeat(500))).is_ok());
    }
}
