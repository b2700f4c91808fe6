//! The handle to a session's conversation, wherever the agent keeps it.

use std::ops::ControlFlow;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use jiff::Timestamp;

use super::entry::Line;
use super::summary::LogSummary;
use crate::input::Fault;
use crate::input::file::Stamp;
use crate::session::Fields;

/// A file, a chain of files, a folder or a part of a database.
pub trait Transcript: Send + Sync {
    /// What a warning about it names.
    fn path(&self) -> &Path;

    /// Reads from the end, as far as the `fields` take.
    fn summary(&self, fields: Fields) -> Result<Arc<LogSummary>, Fault>;

    /// Visits every line that may have one of the `fields`, until `visit` breaks.
    fn read(&self, direction: Direction, fields: Fields, visit: Visit<'_>) -> Result<(), Fault>;

    /// The transcripts of those of its sub-agents that are no sessions, and were active at or after `since`.
    fn subagents(&self, _since: Timestamp) -> Subagents {
        Ok(Vec::new())
    }

    /// The files whose bytes hold all its text as JSON, so that a search can rule it out quickly.
    fn plain_files(&self) -> Option<Vec<PathBuf>> {
        self.path()
            .extension()
            .is_some_and(|extension| extension == "jsonl")
            .then(|| vec![self.path().to_owned()])
    }

    /// When the session last wrote anything down.
    fn last_write(&self) -> Option<Timestamp> {
        Stamp::at(self.path()).ok()?.modified
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Direction {
    Forward,
    Backward,
}

pub type Visit<'a> = &'a mut dyn FnMut(Line) -> ControlFlow<()>;

pub type Subagents = Result<Vec<Box<dyn Transcript>>, Fault>;
