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

/// One cell.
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
    /// Exact paths.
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

    /// The order of two values of one column. Text sorts without regard to ASCII case.
    pub(crate) fn order(&self, other: &Self) -> Ordering {
        match (self, other) {
            (Self::Text(a), Self::Text(b)) if a == b => Ordering::Equal,
            (Self::Text(a), Self::Text(b)) => {
                let lower = |byte: u8| byte.to_ascii_lowercase();
                a.bytes()
                    .map(lower)
                    .cmp(b.bytes().map(lower))
                    .then_with(|| a.cmp(b))
            }
            (Self::Int(a), Self::Int(b))
            | (Self::Size(a), Self::Size(b))
            | (Self::Time(a), Self::Time(b))
            | (Self::Duration(a), Self::Duration(b)) => a.cmp(b),
            (Self::Float(a), Self::Float(b)) => a.total_cmp(b),
            (Self::Bool(a), Self::Bool(b)) => a.cmp(b),
            (Self::List(a), Self::List(b)) => {
                let mut orders = a.iter().zip(b).map(|(a, b)| text::natural_order(a, b));
                orders
                    .find(|order| order.is_ne())
                    .unwrap_or_else(|| a.cmp(b))
            }
            _ => Ordering::Equal,
        }
    }
}
