//! Tells a log that is not understood from one that just has no conversation.

use std::ops::ControlFlow;
use std::path::{Path, PathBuf};

use memchr::memmem;

use super::spec::AgentSpec;
use crate::input::file::{self, MIB};
use crate::input::json::{self, Object};
use crate::input::lines;

/// How much of the start of a log is sampled.
const MAX_SAMPLE_ROWS: usize = 64;
const MAX_SAMPLE_BYTES: u64 = 16 * MIB;
/// A row or two of a new kind are no cause for a warning.
const MIN_UNKNOWN_ROWS: usize = 4;

/// A log or a database in a form that its agent's reader doesn't know.
#[derive(Clone)]
pub struct UnrecognisedLog {
    pub agent: &'static str,
    pub path: PathBuf,
    /// The version of the agent that wrote the log, if the log names it.
    pub version: Option<String>,
}

/// Examines a log in which no conversation was found. The log is unrecognised if most of its first
/// rows have none of the agent's row marks.
pub fn check(spec: &AgentSpec, path: &Path) -> Option<UnrecognisedLog> {
    if spec.row_marks.is_empty() || path.extension()? != "jsonl" {
        return None;
    }
    let (log, _) = file::open(path).ok()?;
    let mut sample = RowSample::default();
    let read = lines::forwards(&log, MAX_SAMPLE_BYTES, |line| {
        sample.add(line, spec.row_marks);
        if sample.is_full() {
            ControlFlow::Break(())
        } else {
            ControlFlow::Continue(())
        }
    });
    if read.is_err() || !sample.is_mostly_unknown() {
        return None;
    }
    Some(UnrecognisedLog {
        agent: spec.name,
        path: path.to_owned(),
        version: sample.version,
    })
}

/// What the first rows of a log have shown.
#[derive(Default)]
struct RowSample {
    known_rows: usize,
    unknown_rows: usize,
    version: Option<String>,
}

impl RowSample {
    fn add(&mut self, line: &[u8], row_marks: &[&str]) {
        if line.trim_ascii().is_empty() {
            return;
        }
        let has_mark = |mark: &&str| memmem::find(line, mark.as_bytes()).is_some();
        if row_marks.iter().any(has_mark) {
            self.known_rows += 1;
        } else {
            self.unknown_rows += 1;
        }
        if self.version.is_none() {
            self.version = json::with_line(line, find_version).flatten();
        }
    }

    fn is_full(&self) -> bool {
        self.known_rows + self.unknown_rows >= MAX_SAMPLE_ROWS
    }

    fn is_mostly_unknown(&self) -> bool {
        self.unknown_rows >= MIN_UNKNOWN_ROWS && self.unknown_rows > self.known_rows
    }
}

/// Agents put their version in the row itself or one level down.
fn find_version(row: &Object<'_>) -> Option<String> {
    if let Some(version) = version_field(row) {
        return Some(version);
    }
    row.fields()
        .find_map(|(_, value)| version_field(&value.object()))
}

/// The first text in a field with a name such as `version`, `cli_version` or `appVersion`.
fn version_field(object: &Object<'_>) -> Option<String> {
    object
        .fields()
        .filter(|(name, _)| name.to_lowercase().ends_with("version"))
        .find_map(|(_, value)| value.text())
}
