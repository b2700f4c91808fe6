//! Rows of any kind, ready to print.

use super::{Column, Heading, Value};

/// Rows and the columns chosen for them. A value is made only when it is asked for.
pub struct Table {
    pub headings: Vec<Heading>,
    /// How deep each row is in a tree. Empty if they form none.
    pub depths: Vec<usize>,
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
            depths: Vec::new(),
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
