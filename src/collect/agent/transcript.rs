//! What the readers of transcripts share.

use std::fs;
use std::ops::ControlFlow;
use std::path::{Path, PathBuf};

use jiff::Timestamp;

use crate::base::text;
use crate::input::json::{self, Json, Object};
use crate::input::{Fault, file, lines};
use crate::session::{Details, Needs};

/// A transcript at one moment. While this stays equal, so does what the file says.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Transcript {
    pub path: PathBuf,
    pub modified: Option<Timestamp>,
    length: u64,
}

impl Transcript {
    pub fn at(path: PathBuf) -> Option<Self> {
        let metadata = fs::metadata(&path).ok()?;
        Some(Self { path, modified: file::modified(&metadata), length: metadata.len() })
    }
}

/// Hands `visit` a line of JSON. A line that is cut or damaged is normal, and is passed over.
pub fn with_row<T>(line: &[u8], visit: impl FnOnce(&Object<'_>) -> T) -> Option<T> {
    // The strict check is much faster than the lossy one.
    let text = std::str::from_utf8(line).map_or_else(|_| String::from_utf8_lossy(line), Into::into);
    Some(visit(&json::object(&text).ok()?))
}

/// Visits the rows in a transcript's tail, newest first, until `visit` breaks.
/// Says whether that reached the first row.
pub fn rows_backwards(
    path: &Path,
    mut visit: impl FnMut(&Object<'_>) -> ControlFlow<()>,
) -> Result<bool, Fault> {
    lines::backwards(path, lines::TAIL, |line| {
        with_row(line, &mut visit).unwrap_or(ControlFlow::Continue(()))
    })
}

/// Hands `visit` a transcript's first row, if that is whole.
pub fn first_row<T>(path: &Path, visit: impl FnOnce(&Object<'_>) -> Option<T>) -> Result<Option<T>, Fault> {
    Ok(with_row(&lines::first(path)?, visit).flatten())
}

/// The details in a transcript's tail. `take` gets the rows newest first, and adds what is still missing.
pub fn gather(
    transcripts: &[Transcript],
    needs: Needs,
    mut take: impl FnMut(&Object<'_>, &mut Details),
) -> Result<Details, Fault> {
    let mut details =
        Details { paths_written: needs.contains(Needs::WRITES).then(Vec::new), ..Details::default() };
    rows_backwards(&transcripts.first().ok_or(Fault::Absent)?.path, |row| {
        take(row, &mut details);
        stop_if(details.paths_written.is_none() && details.model.is_some() && details.instruction.is_some())
    })?;
    Ok(details)
}

/// Sets a value that the newest row which has one decides.
pub fn keep_first<T>(slot: &mut Option<T>, value: impl FnOnce() -> Option<T>) {
    if slot.is_none() {
        *slot = value();
    }
}

/// A message's content as free text.
pub fn prompt(content: Json<'_>) -> Option<String> {
    text::clean(&texts(content).join(" "))
}

pub fn stop_if(done: bool) -> ControlFlow<()> {
    if done { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
}

/// The text in a message's content, which is a string or a list of parts. Not safe to show.
pub fn texts(content: Json<'_>) -> Vec<String> {
    let parts =
        content.items().map(|parts| parts.into_iter().map(|part| part.object().get("text")).collect());
    parts.unwrap_or(vec![content]).into_iter().filter_map(|text| Some(text.exact()?.into_owned())).collect()
}
