//! A forgiving view of JSON: a field that is missing, null or of a new type is simply `None`.
//!
//! Values stay unparsed text until asked for, so one odd field never costs the others.

mod limits;
mod scanner;
mod value;

pub use limits::{MAX_DEPTH, MAX_MEMBERS};
pub use value::Json;

use std::borrow::Cow;
use std::path::PathBuf;

use jiff::Timestamp;

use self::scanner::{Scanner, Values};
use super::Fault;
use crate::base::{text, time};
use crate::os::Pid;

/// The fields of one JSON object.
#[derive(Default)]
pub struct Object<'a>(Vec<(Cow<'a, str>, Json<'a>)>);

/// The object that `source` starts with. What follows is ignored: a rewrite in place leaves an old tail.
pub fn object(source: &str) -> Result<Object<'_>, Fault> {
    fields(source, Values::Checked)
}

pub fn array(source: &str) -> Result<Vec<Json<'_>>, Fault> {
    items(source, Values::Checked)
}

/// The JSON string that `source` starts with, and its length in bytes.
pub fn leading_string(source: &str) -> Option<(Json<'_>, usize)> {
    let string = source
        .starts_with('"')
        .then(|| Scanner::new(source, Values::Checked).value().ok())??;
    Some((string, string.0.len()))
}

/// Hands `visit` one line of a log. One that is cut, or has the zeroes that a crash leaves, is normal, and is passed over.
pub fn with_line<T>(line: &[u8], visit: impl FnOnce(&Object<'_>) -> T) -> Option<T> {
    if memchr::memchr(0, line).is_some() {
        return None;
    }
    Some(visit(&fields(&text::lossy(line), Values::Skipped).ok()?))
}

fn fields(source: &str, values: Values) -> Result<Object<'_>, Fault> {
    let mut scanner = Scanner::new(source, values);
    if scanner.peek().ok_or(Fault::Empty)? != b'{' {
        return Err(Fault::Shape("not a JSON object"));
    }
    let mut fields = Vec::with_capacity(24);
    scanner
        .object(Some(&mut fields))
        .map_err(|_| scanner.fault())?;
    Ok(Object(fields))
}

fn items(source: &str, values: Values) -> Result<Vec<Json<'_>>, Fault> {
    let mut scanner = Scanner::new(source, values);
    if scanner.peek().ok_or(Fault::Empty)? != b'[' {
        return Err(Fault::Shape("not a JSON array"));
    }
    let mut items = Vec::new();
    scanner
        .array(Some(&mut items))
        .map_err(|_| scanner.fault())?;
    Ok(items)
}

impl<'a> Object<'a> {
    /// The last field of that name, as in JavaScript; null if there is none.
    pub fn get(&self, key: &str) -> Json<'a> {
        self.0
            .iter()
            .rfind(|(name, _)| name == key)
            .map_or(Json("null"), |(_, value)| *value)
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
        fields(self.0, Values::Skipped).unwrap_or_default()
    }

    pub fn items(self) -> Option<Vec<Json<'a>>> {
        items(self.0, Values::Skipped).ok()
    }

    /// The objects in an array; none for any other value.
    pub fn objects(self) -> impl DoubleEndedIterator<Item = Object<'a>> {
        self.items().into_iter().flatten().map(Self::object)
    }

    /// Like [`Self::exact`], unless the string is empty.
    pub fn string(self) -> Option<String> {
        self.exact()
            .filter(|text| !text.is_empty())
            .map(Cow::into_owned)
    }

    /// A string as free text, cleaned and clamped.
    pub fn text(self) -> Option<String> {
        text::clean(&self.exact()?)
    }

    pub fn path(self) -> Option<PathBuf> {
        self.string().map(PathBuf::from)
    }

    pub fn number(self) -> Option<f64> {
        self.0
            .parse()
            .ok()
            .filter(|number: &f64| number.is_finite())
    }

    /// A number that can't be negative, without its fraction.
    pub fn count(self) -> Option<i64> {
        let whole = self.0.parse().ok();
        let fractional = || {
            self.number()
                .filter(|number| number.abs() < 1e18)
                .map(|number| number as i64)
        };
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn odd_fields_are_absent_and_the_rest_stays() {
        let source =
            r#"{"a":1,"a":2,"big":1e999,"name":["x"],"\ud800":0,"cut":"go \ud83d!\n"} tail"#;
        let fields = object(source).unwrap();
        assert_eq!(fields.get("a").count(), Some(2));
        assert_eq!(fields.get("big").count(), None);
        assert_eq!(fields.get("name").text(), None);
        assert_eq!(fields.get("cut").exact().unwrap(), "go \u{fffd}!\n");
        assert!(fields.get("missing").object().get("deeper").is_null());
    }

    #[test]
    fn a_fault_says_where_it_is() {
        let at = |line, column| Fault::Syntax { line, column };
        for (source, fault) in [
            (" \n", Fault::Empty),
            ("[]", Fault::Shape("not a JSON object")),
            ("{\n \"a\": tru }", at(2, 10)),
            (r#"{"a":"C:\Users"}"#, at(1, 10)),
            ("{\"a\":\"\0\"}", at(1, 7)),
            (r#"{"a":01}"#, at(1, 7)),
            (r#"{"a":1,}"#, at(1, 8)),
            (r#"{"a":[1 2]}"#, at(1, 9)),
        ] {
            assert_eq!(object(source).err(), Some(fault), "{source}");
        }
    }

    #[test]
    fn every_part_of_a_text_is_cut_short() {
        let source = r#"{"k\u00e9y":["a\\","\\\"",-1.5e+3,true,null,{}], "é":false}"#;
        for values in [Values::Checked, Values::Skipped] {
            let items = fields(source, values).unwrap().get("kéy").items().unwrap();
            let texts: Vec<_> = items.iter().map(|item| item.0).collect();
            assert_eq!(
                texts,
                [r#""a\\""#, r#""\\\"""#, "-1.5e+3", "true", "null", "{}"]
            );
            for part in (1..source.len()).filter_map(|end| source.get(..end)) {
                assert_eq!(fields(part, values).err(), Some(Fault::Cut), "{part}");
            }
        }
    }

    #[test]
    fn depth_is_limited_but_brackets_in_strings_are_not() {
        let nested = |depth| format!(r#"{{"a":{}{}}}"#, "[".repeat(depth), "]".repeat(depth));
        assert!(object(&nested(127)).is_ok());
        assert_eq!(object(&nested(128)).err(), Some(Fault::TooDeep));
        assert!(object(&format!(r#"{{"a":"\"{}"}}"#, "[".repeat(500))).is_ok());
        let is_line = |line: &str| with_line(line.as_bytes(), |_| ()).is_some();
        assert!(is_line(&nested(127)) && !is_line(&nested(128)));
        assert!(is_line(r#"{"a":{"b":["]}\"{"]},"c":1}"#));
    }
}
