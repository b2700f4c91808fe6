//! Defines a column once, for every format, help text and completion.

mod declare;
mod field_type;
mod headings;
mod session;
mod sources;
mod table;
mod value;

use jiff::civil::Date;

pub(crate) use declare::{columns, computed, field};
pub use field_type::FieldType;
pub use headings::COLUMN_COLUMNS;
pub use session::*;
pub use sources::SOURCE_COLUMNS;
pub use table::RowTable;
pub use value::{ListItems, Type, Value};

use super::Needs;
use super::needs::{Fields, Lookups};
use crate::base::vocabulary::Vocabulary;
use crate::input::json::{Json, Object};

/// A table cuts a column of text no narrower than this, unless the column has another [`Fit`].
const NARROWEST_TEXT: usize = 17;

/// Which commands print a column by default. Each group includes those before it.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Group {
    Standard,
    /// Added by `peers` and `watch`.
    Activity,
    /// Added by `--long`.
    Long,
    /// Added only by name, or by a flag or a command that is made for it.
    OnRequest,
}

/// How a column of a table gives way when the terminal is narrow.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Fit {
    /// Keeps its whole width.
    Whole,
    /// Keeps its whole width, and is aligned to the right.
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

/// All that is known of a column without the type of its rows.
#[derive(Clone, Copy)]
pub struct Heading {
    pub name: &'static str,
    pub kind: Type,
    /// What the items are, if the column is a list.
    pub items: ListItems,
    pub group: Group,
    pub needs: Needs,
    pub fit: Fit,
    /// Whether the value changes all the time, so that `watch` reports no change of it.
    pub is_volatile: bool,
    /// For a column of days, weeks or months: the text for the period that has a date.
    pub period_of: Option<fn(Date) -> String>,
    pub description: &'static str,
    /// All the values that the column can have, if they are a few fixed words.
    pub words: fn() -> Vec<&'static str>,
}

impl Heading {
    /// Whether the column has a text, or a list of them.
    pub fn holds_text(&self) -> bool {
        matches!(self.kind, Type::Text | Type::List)
    }

    pub fn is_path(&self) -> bool {
        matches!(self.fit, Fit::Path(_))
    }

    /// Whether the column has sentences or a command line, and not a name.
    pub fn is_prose(&self) -> bool {
        self.kind == Type::Text && matches!(self.fit, Fit::Prose(_) | Fit::Line)
    }
}

/// One column of rows of type `T`. [`columns!`] declares a table of them.
pub struct Column<T> {
    pub heading: Heading,
    pub get: for<'a> fn(&'a T) -> Value<'a>,
    /// Stores a value from another host's JSON in the row. A computed column does nothing here.
    set: fn(&mut T, Json<'_>),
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
            Type::Text | Type::List => Fit::Cut(NARROWEST_TEXT),
            Type::Bool | Type::Time => Fit::Whole,
        };
        let heading = Heading {
            name,
            kind,
            items: ListItems::Texts,
            group: Group::Standard,
            needs: Needs::NONE,
            fit,
            is_volatile: matches!(kind, Type::Time | Type::Duration | Type::Size),
            period_of: None,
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

    pub const fn group(mut self, group: Group) -> Self {
        self.heading.group = group;
        self
    }

    pub const fn periods(mut self, period_of: fn(Date) -> String) -> Self {
        self.heading.period_of = Some(period_of);
        self.fit(Fit::Whole)
    }

    /// Says that a computed column has only the words of `V`. A field's type says that itself.
    pub const fn one_of<V: Vocabulary>(mut self) -> Self {
        self.heading.words = value::words::<V>;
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
}

impl<T> PartialEq for Column<T> {
    fn eq(&self, other: &Self) -> bool {
        self.heading.name == other.heading.name
    }
}

pub fn names<T>(columns: &[&Column<T>]) -> Vec<&'static str> {
    columns.iter().map(|column| column.heading.name).collect()
}

pub fn headings<T>(columns: &[&Column<T>]) -> Vec<Heading> {
    columns.iter().map(|column| column.heading).collect()
}

/// Reads a row back from squadrant's own JSON. A field that is missing or odd keeps its default.
pub fn parse_row<T: Default>(columns: &[&Column<T>], object: &Object<'_>) -> T {
    let mut row = T::default();
    for column in columns {
        (column.set)(&mut row, object.get(column.heading.name));
    }
    row
}
