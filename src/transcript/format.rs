//! Describes how one kind of log is parsed.

use std::ops::ControlFlow;
use std::path::Path;

use super::entry::Line;
use crate::input::file::MIB;
use crate::input::json::{self, Object};
use crate::input::{Fault, lines};
use crate::session::Fields;

/// How the lines of one kind of log are parsed.
pub struct LogFormat {
    /// The fields that such a log has. No other is searched for.
    pub gives: Fields,
    /// Parses one line. Many lines are huge, so the parser may skip any that has none of the
    /// `wanted` fields.
    pub parse: fn(line: &[u8], wanted: Fields) -> Line,
}

/// Hands `visit` a log's first row, if that is whole.
pub fn first_row<T>(
    path: &Path,
    visit: impl FnOnce(&Object<'_>) -> Option<T>,
) -> Result<Option<T>, Fault> {
    Ok(json::with_line(&lines::first(path)?, visit).flatten())
}

/// The first answer of `find`, which is given the lines in a log's last `limit` bytes, newest
/// first.
pub fn find_last<T>(
    path: &Path,
    limit: u64,
    mut find: impl FnMut(&[u8]) -> Option<T>,
) -> Result<Option<T>, Fault> {
    let mut found = None;
    lines::backwards(path, limit, |line| {
        found = find(line);
        match found {
            Some(_) => ControlFlow::Break(()),
            None => ControlFlow::Continue(()),
        }
    })?;
    Ok(found)
}

/// The text of `field` in the newest row that has it, within the last MiB of a log.
pub fn last_text(path: &Path, field: &str) -> Option<String> {
    let found = find_last(path, MIB, |line| {
        json::with_line(line, |row| row.get(field).text())?
    });
    found.ok().flatten()
}
