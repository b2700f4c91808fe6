//! Rows of any type, ready to print.

use super::{Column, Heading, Value};

/// Rows and the columns chosen for them. A value is made only when it is asked for.
pub struct RowTable {
    pub headings: Vec<Heading>,
    /// How deep each row is in a tree. Empty if the rows form no tree.
    pub depths: Vec<usize>,
    values: Box<dyn UntypedRows>,
}

/// Hides the type of the rows, so that each format is compiled once.
trait UntypedRows {
    fn row_count(&self) -> usize;
    fn get(&self, row: usize, column: usize) -> Value<'_>;
}

struct TypedRows<T: 'static> {
    rows: Vec<T>,
    columns: Vec<&'static Column<T>>,
}

impl<T> UntypedRows for TypedRows<T> {
    fn row_count(&self) -> usize {
        self.rows.len()
    }

    fn get(&self, row: usize, column: usize) -> Value<'_> {
        (self.columns[column].get)(&self.rows[row])
    }
}

impl RowTable {
    pub fn new<T>(rows: Vec<T>, columns: Vec<&'static Column<T>>) -> Self {
        Self {
            headings: super::headings(&columns),
            depths: Vec::new(),
            values: Box::new(TypedRows { rows, columns }),
        }
    }

    pub fn is_empty(&self) -> bool {
        self.values.row_count() == 0
    }

    /// Each row, as its values with their headings.
    pub fn rows(&self) -> impl Iterator<Item = impl Iterator<Item = (&Heading, Value<'_>)>> {
        (0..self.values.row_count()).map(|row| self.row(row))
    }

    fn row(&self, row: usize) -> impl Iterator<Item = (&Heading, Value<'_>)> {
        let headings = self.headings.iter().enumerate();
        headings.map(move |(column, heading)| (heading, self.values.get(row, column)))
    }
}
