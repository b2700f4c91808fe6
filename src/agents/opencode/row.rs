//! Reads the columns of a row of opencode's database, whatever their types turn out to be.

use std::path::PathBuf;

use jiff::Timestamp;
use rusqlite::Row;

use crate::base::{text, time};
use crate::session::Session;

/// The text in a column, which is not safe to show. Empty for a null or a number.
pub fn string(row: &Row, column: usize) -> String {
    let Ok(value) = row.get_ref(column) else {
        return String::new();
    };
    String::from_utf8_lossy(value.as_bytes().unwrap_or_default()).into_owned()
}

/// The session in a row of `id, directory, version, time_created, time_updated`.
pub fn header(row: &Row) -> Session {
    Session {
        id: valid_text(row, 0).and_then(text::clean),
        cwd: valid_text(row, 1).map(PathBuf::from),
        version: valid_text(row, 2).and_then(text::clean),
        started_at: timestamp(row, 3),
        updated_at: timestamp(row, 4),
        ..Session::default()
    }
}

fn valid_text<'a>(row: &'a Row, column: usize) -> Option<&'a str> {
    row.get_ref(column).ok()?.as_str().ok()
}

fn timestamp(row: &Row, column: usize) -> Option<Timestamp> {
    time::from_millis(row.get(column).ok()?)
}
