//! The types that columns have, and the values in their cells.

use std::borrow::Cow;
use std::cmp::Ordering;
use std::path::Path;

use jiff::Timestamp;

use crate::base::text;
use crate::base::vocabulary::{Vocabulary, vocabulary};

vocabulary! {
    /// A column's type. The words are Nushell's.
    pub enum Type {
        Text = "string", "text, a path, or one of a set of words";
        Int = "int", "a whole number";
        Size = "filesize", "a number of bytes";
        Float = "float", "a number";
        Bool = "bool", "true or false";
        Time = "datetime", "a time";
        Duration = "duration", "a length of time";
        List = "list<string>", "a list of texts";
    }
}

/// What the items of a list are. All are held as text.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum ListItems {
    Texts,
    /// TCP ports, which are numbers, and which a table shows after a colon.
    Ports,
}

pub(super) fn words<V: Vocabulary>() -> Vec<&'static str> {
    V::all().iter().map(|value| value.word()).collect()
}

/// The value of one column in one row.
#[derive(Clone, Debug, PartialEq)]
pub enum Value<'a> {
    /// Absent, or not known.
    Null,
    /// Cleaned text, or an exact path, which may hold control characters.
    Text(Cow<'a, str>),
    /// A whole number.
    Int(i64),
    /// A number of bytes.
    Size(i64),
    /// A finite number.
    Float(f64),
    /// True or false.
    Bool(bool),
    /// Milliseconds since the epoch.
    Time(i64),
    /// Whole seconds.
    Duration(i64),
    /// Texts, or exact paths.
    List(Vec<Cow<'a, str>>),
}

impl<'a> Value<'a> {
    pub(crate) fn text(text: Option<impl Into<Cow<'a, str>>>) -> Self {
        text.map_or(Self::Null, |text| Self::Text(text.into()))
    }

    pub(crate) fn path(path: Option<&'a (impl AsRef<Path> + ?Sized)>) -> Self {
        Self::text(path.map(|path| path.as_ref().to_string_lossy()))
    }

    pub(crate) fn word(word: impl Vocabulary) -> Self {
        Self::Text(word.word().into())
    }

    pub(crate) fn int(number: Option<impl Into<i64>>) -> Self {
        number.map_or(Self::Null, |number| Self::Int(number.into()))
    }

    pub(crate) fn time(time: Option<Timestamp>) -> Self {
        time.map_or(Self::Null, |time| Self::Time(time.as_millisecond()))
    }

    pub(crate) fn list(items: impl IntoIterator<Item = impl Into<Cow<'a, str>>>) -> Self {
        Self::List(items.into_iter().map(Into::into).collect())
    }

    /// Copies any borrowed text, so that the value can outlive its row.
    pub(crate) fn into_owned(self) -> Value<'static> {
        match self {
            Self::Null => Value::Null,
            Self::Text(text) => Value::Text(text.into_owned().into()),
            Self::List(items) => Value::list(items.into_iter().map(Cow::into_owned)),
            Self::Int(number) => Value::Int(number),
            Self::Size(bytes) => Value::Size(bytes),
            Self::Float(number) => Value::Float(number),
            Self::Bool(truth) => Value::Bool(truth),
            Self::Time(millis) => Value::Time(millis),
            Self::Duration(seconds) => Value::Duration(seconds),
        }
    }

    /// Compares two values of one column.
    pub(crate) fn compare(&self, other: &Self) -> Ordering {
        match (self, other) {
            (Self::Text(a), Self::Text(b)) => compare_texts(a, b),
            (Self::Int(a), Self::Int(b))
            | (Self::Size(a), Self::Size(b))
            | (Self::Time(a), Self::Time(b))
            | (Self::Duration(a), Self::Duration(b)) => a.cmp(b),
            (Self::Float(a), Self::Float(b)) => a.total_cmp(b),
            (Self::Bool(a), Self::Bool(b)) => a.cmp(b),
            (Self::List(a), Self::List(b)) => compare_lists(a, b),
            _ => Ordering::Equal,
        }
    }
}

/// ASCII case only decides between texts that are otherwise equal.
fn compare_texts(a: &str, b: &str) -> Ordering {
    if a == b {
        return Ordering::Equal;
    }
    let lower_a = a.bytes().map(|byte| byte.to_ascii_lowercase());
    let lower_b = b.bytes().map(|byte| byte.to_ascii_lowercase());
    lower_a.cmp(lower_b).then_with(|| a.cmp(b))
}

fn compare_lists(a: &[Cow<'_, str>], b: &[Cow<'_, str>]) -> Ordering {
    for (item_a, item_b) in a.iter().zip(b) {
        let order = text::natural_order(item_a, item_b);
        if order.is_ne() {
            return order;
        }
    }
    a.cmp(b)
}
