//! A transcript whose sub-agents keep theirs in other files.

use std::path::Path;
use std::sync::Arc;

use jiff::Timestamp;

use super::handle::{Direction, Subagents, Transcript, Visit};
use super::summary::LogSummary;
use crate::input::Fault;
use crate::session::Fields;

/// The transcript `own`, with `find` as its [`Transcript::subagents`].
pub fn with_subagents<T, F>(own: T, find: F) -> impl Transcript
where
    T: Transcript,
    F: Fn(&T, Timestamp) -> Subagents + Send + Sync,
{
    WithSubagents { own, find }
}

struct WithSubagents<T, F> {
    own: T,
    find: F,
}

impl<T, F> Transcript for WithSubagents<T, F>
where
    T: Transcript,
    F: Fn(&T, Timestamp) -> Subagents + Send + Sync,
{
    fn path(&self) -> &Path {
        self.own.path()
    }

    fn summary(&self, fields: Fields) -> Result<Arc<LogSummary>, Fault> {
        self.own.summary(fields)
    }

    fn read(&self, direction: Direction, fields: Fields, visit: Visit<'_>) -> Result<(), Fault> {
        self.own.read(direction, fields, visit)
    }

    fn subagents(&self, since: Timestamp) -> Subagents {
        (self.find)(&self.own, since)
    }
}
