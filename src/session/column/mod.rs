//! Columns: the one definition from which every format, help text and completion derives.

mod cell;
mod other;
mod session;
mod table;
mod value;

pub use other::{COLUMN_COLUMNS, SOURCE_COLUMNS};
pub use session::*;
pub use table::Table;
pub use value::{Type, Value};

use super::Needs;
use super::needs::{Fields, Lookups};
use crate::base::vocabulary::Vocabulary;
use crate::input::json::Json;

/// Which commands print a column unasked.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Group {
    Standard,
    /// Added by `peers` and `watch`.
    Activity,
    Long,
}

/// How a column of a table yields when space is short.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Fit {
    Whole,
    /// Like `Whole`, and aligned to the right.
    Number,
    /// May be cut at the end, down to this width.
    Cut(usize),
    /// May be cut at the start, down to this width.
    Path(usize),
    /// Moves under the row, after this label.
    Prose(&'static str),
    /// Moves under the row too, but is never cut or wrapped, since people copy it.
    Line,
}

impl Fit {
    pub const PATH: Self = Self::Path(16);
}

/// What a column is, apart from how to get its value.
#[derive(Clone, Copy)]
pub struct Heading {
    pub name: &'static str,
    pub kind: Type,
    pub group: Group,
    pub needs: Needs,
    pub fit: Fit,
    /// Whether its value moves by itself, and so is no news.
    pub moves: bool,
    pub description: &'static str,
    /// All the values that it can have, if they are a few fixed words.
    pub words: fn() -> Vec<&'static str>,
}

/// One column of rows of type `T`.
pub struct Column<T> {
    pub heading: Heading,
    pub get: for<'a> fn(&'a T) -> Value<'a>,
    /// Takes the value from a row of JSON. Only sessions are ever read back.
    pub set: fn(&mut T, Json<'_>),
}

impl<T> Column<T> {
    pub const fn new(
        name: &'static str,
        kind: Type,
        description: &'static str,
        get: for<'a> fn(&'a T) -> Value<'a>,
    ) -> Self {
        let fit = match kind {
            Type::Int | Type::Size | Type::Float | Type::Duration => Fit::Number,
            Type::Text | Type::List => Fit::Cut(17),
            Type::Bool | Type::Time => Fit::Whole,
        };
        let moves = matches!(kind, Type::Time | Type::Duration | Type::Size);
        let heading = Heading {
            name,
            kind,
            group: Group::Standard,
            needs: Needs::NONE,
            fit,
            moves,
            description,
            words: Vec::new,
        };
        Self {
            heading,
            get,
            set: |_, _| {},
        }
    }

    pub const fn fit(mut self, fit: Fit) -> Self {
        self.heading.fit = fit;
        self
    }

    pub const fn one_of<V: Vocabulary>(mut self) -> Self {
        self.heading.words = || V::ALL.iter().map(|value| value.word()).collect();
        self
    }

    /// For a name that no field can have.
    const fn called(mut self, name: &'static str) -> Self {
        self.heading.name = name;
        self
    }

    const fn looks_up(mut self, lookups: Lookups) -> Self {
        self.heading.needs.lookups = lookups;
        self
    }

    const fn reads(mut self, fields: Fields) -> Self {
        self.heading.needs.fields = fields;
        self
    }

    pub const fn group(mut self, group: Group) -> Self {
        self.heading.group = group;
        self
    }
}

impl<T> PartialEq for Column<T> {
    fn eq(&self, other: &Self) -> bool {
        self.heading.name == other.heading.name
    }
}

pub fn names<T>(columns: &[&Column<T>]) -> Vec<&'static str> {
    columns.iter().map(|column| column.heading.name).collect()
}
