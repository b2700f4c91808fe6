//! A forgiving view of JSON: a field that is missing, null or of a new type is simply `None`.
//!
//! Values stay unparsed text until asked for, so one odd field never costs the others.

mod limits;
mod scanner;
mod value;

pub use limits::{MAX_DEPTH, MAX_MEMBERS};
pub use value::Json;

use std::path::PathBuf;

use jiff::Timestamp;

use self::scanner::{FieldList, JsonScanner, Validation};
use super::Fault;
use crate::base::{text, time};
use crate::os::Pid;

/// Most lines of a log have fewer fields than this, so their list is allocated only once.
const USUAL_FIELD_COUNT: usize = 24;
/// A number with a fraction or an exponent is a count only below this, which an `i64` can hold.
const MAX_FLOAT_COUNT: f64 = 1e18;

/// The fields of one JSON object.
#[derive(Default)]
pub struct Object<'a>(FieldList<'a>);

/// Parses the object that `source` starts with. Any text after it is ignored, since a file that is
/// rewritten in place can keep the tail of its old contents.
pub fn object(source: &str) -> Result<Object<'_>, Fault> {
    scan_object(source, Validation::Full)
}

/// Parses the array that `source` starts with.
pub fn array(source: &str) -> Result<Vec<Json<'_>>, Fault> {
    scan_array(source, Validation::Full)
}

/// The JSON string that `source` starts with, and its length in bytes.
pub fn leading_string(source: &str) -> Option<(Json<'_>, usize)> {
    if !source.starts_with('"') {
        return None;
    }
    let string = JsonScanner::new(source, Validation::Full)
        .scan_value()
        .ok()?;
    Some((string, string.0.len()))
}

/// Parses one line of a log, and passes it to `visit`.
///
/// `None` for a line that is cut short, or has the zero bytes that a crash leaves. Both are normal.
pub fn with_line<T>(line: &[u8], visit: impl FnOnce(&Object<'_>) -> T) -> Option<T> {
    if memchr::memchr(0, line).is_some() {
        return None;
    }
    let source = text::lossy(line);
    let object = scan_object(&source, Validation::EndOnly).ok()?;
    Some(visit(&object))
}

fn scan_object(source: &str, validation: Validation) -> Result<Object<'_>, Fault> {
    let mut scanner = JsonScanner::new(source, validation);
    match scanner.peek_token() {
        Some(b'{') => {}
        Some(_) => return Err(Fault::Shape("not a JSON object")),
        None => return Err(Fault::Empty),
    }
    let mut fields = Vec::with_capacity(USUAL_FIELD_COUNT);
    match scanner.scan_object(Some(&mut fields)) {
        Ok(()) => Ok(Object(fields)),
        Err(_) => Err(scanner.fault()),
    }
}

fn scan_array(source: &str, validation: Validation) -> Result<Vec<Json<'_>>, Fault> {
    let mut scanner = JsonScanner::new(source, validation);
    match scanner.peek_token() {
        Some(b'[') => {}
        Some(_) => return Err(Fault::Shape("not a JSON array")),
        None => return Err(Fault::Empty),
    }
    let mut items = Vec::new();
    match scanner.scan_array(Some(&mut items)) {
        Ok(()) => Ok(items),
        Err(_) => Err(scanner.fault()),
    }
}

impl<'a> Object<'a> {
    /// The value of a field, or null if there is none. As in JavaScript, the last of several fields
    /// with the same name counts.
    pub fn get(&self, key: &str) -> Json<'a> {
        match self.0.iter().rfind(|(name, _)| name == key) {
            Some((_, value)) => *value,
            None => Json("null"),
        }
    }

    /// The count in a field, or 0 if it has none.
    pub fn count_or_zero(&self, key: &str) -> i64 {
        self.get(key).count().unwrap_or(0)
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

    /// Whether the value is this string.
    pub fn is(self, expected: &str) -> bool {
        self.exact().is_some_and(|text| text == expected)
    }

    /// The value as an object. Any other value counts as an empty object.
    pub fn object(self) -> Object<'a> {
        scan_object(self.0, Validation::EndOnly).unwrap_or_default()
    }

    /// The items of an array.
    pub fn items(self) -> Option<Vec<Json<'a>>> {
        scan_array(self.0, Validation::EndOnly).ok()
    }

    /// Each item of an array as an object. Any other value counts as an empty array.
    pub fn objects(self) -> impl DoubleEndedIterator<Item = Object<'a>> {
        self.items()
            .unwrap_or_default()
            .into_iter()
            .map(Self::object)
    }

    /// Like [`Self::exact`], but `None` for an empty string.
    pub fn string(self) -> Option<String> {
        let text = self.exact()?;
        if text.is_empty() {
            return None;
        }
        Some(text.into_owned())
    }

    /// A string that is safe to show: cleaned, and cut to a limited length.
    pub fn text(self) -> Option<String> {
        text::clean(&self.exact()?)
    }

    pub fn path(self) -> Option<PathBuf> {
        self.string().map(PathBuf::from)
    }

    /// A finite number.
    pub fn number(self) -> Option<f64> {
        let number: f64 = self.0.parse().ok()?;
        if number.is_finite() {
            Some(number)
        } else {
            None
        }
    }

    /// A number without its fraction. `None` if that is negative.
    pub fn count(self) -> Option<i64> {
        self.integer().filter(|count| *count >= 0)
    }

    /// A number without its fraction.
    pub fn integer(self) -> Option<i64> {
        if let Ok(integer) = self.0.parse() {
            return Some(integer);
        }
        let number = self.number()?;
        if number.abs() < MAX_FLOAT_COUNT {
            Some(number as i64)
        } else {
            None
        }
    }

    pub fn pid(self) -> Option<Pid> {
        Pid::parse(self.0)
    }

    /// A time, given as RFC 3339 text or in milliseconds since the epoch.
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
        for validation in [Validation::Full, Validation::EndOnly] {
            let object = scan_object(source, validation).unwrap();
            let items = object.get("kéy").items().unwrap();
            let texts: Vec<_> = items.iter().map(|item| item.0).collect();
            assert_eq!(
                texts,
                [r#""a\\""#, r#""\\\"""#, "-1.5e+3", "true", "null", "{}"]
            );
            for part in (1..source.len()).filter_map(|end| source.get(..end)) {
                let fault = scan_object(part, validation).err();
                assert_eq!(fault, Some(Fault::Truncated), "{part}");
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
        assert!(is_line(&nested(127)));
        assert!(!is_line(&nested(128)));
        assert!(is_line(r#"{"a":{"b":["]}\"{"]},"c":1}"#));
    }
}
