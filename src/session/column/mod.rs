//! Columns: the one definition from which every format, help text and completion derives.

mod other;
mod session;
mod value;

pub use other::{COLUMN_COLUMNS, SOURCE_COLUMNS};
pub use session::{SESSION_COLUMNS, VIA};
pub use value::{Type, Value};

use crate::session::Needs;

/// Which commands print a column unasked.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Group {
    Standard,
    /// Added by `peers` and `watch`.
    Activity,
    Long,
}

/// What a column is, apart from how to get its value.
#[derive(Clone, Copy)]
pub struct Heading {
    pub name: &'static str,
    pub kind: Type,
    pub group: Group,
    pub needs: Needs,
    pub description: &'static str,
}

/// One column of rows of type `T`.
pub struct Column<T> {
    pub heading: Heading,
    pub get: for<'a> fn(&'a T) -> Value<'a>,
}

impl<T> Column<T> {
    pub const fn new(
        name: &'static str,
        kind: Type,
        description: &'static str,
        get: for<'a> fn(&'a T) -> Value<'a>,
    ) -> Self {
        Self {
            heading: Heading { name, kind, group: Group::Standard, needs: Needs::empty(), description },
            get,
        }
    }

    const fn needs(mut self, needs: Needs) -> Self {
        self.heading.needs = needs;
        self
    }

    const fn group(mut self, group: Group) -> Self {
        self.heading.group = group;
        self
    }
}

/// Rows and the columns chosen for them. A value is made only when it is asked for.
pub struct Table {
    pub headings: Vec<Heading>,
    rows: Box<dyn Rows>,
}

trait Rows {
    fn len(&self) -> usize;
    fn value(&self, row: usize, column: usize) -> Value<'_>;
}

impl<T> Rows for (Vec<T>, Vec<&'static Column<T>>) {
    fn len(&self) -> usize {
        self.0.len()
    }

    fn value(&self, row: usize, column: usize) -> Value<'_> {
        (self.1[column].get)(&self.0[row])
    }
}

impl Table {
    pub fn new<T>(rows: Vec<T>, columns: Vec<&'static Column<T>>) -> Self {
        Self {
            headings: columns.iter().map(|column| column.heading).collect(),
            rows: Box::new((rows, columns)),
        }
    }

    pub fn is_empty(&self) -> bool {
        self.rows.len() == 0
    }

    pub fn rows(&self) -> impl Iterator<Item = impl Iterator<Item = (&Heading, Value<'_>)>> {
        (0..self.rows.len()).map(move |row| {
            self.headings
                .iter()
                .enumerate()
                .map(move |(column, heading)| (heading, self.rows.value(row, column)))
        })
    }
}
