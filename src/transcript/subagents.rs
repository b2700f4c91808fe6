//! A transcript whose sub-agents keep theirs in other files.

use std::path::Path;
use std::sync::Arc;

use jiff::Timestamp;

use super::handle::{Direction, LineVisitor, Subagents, Transcript};
use super::summary::LogSummary;
use crate::input::Fault;
use crate::session::Fields;

/// The `parent` transcript, with `find` as its [`Transcript::subagents`].
pub fn with_subagents<T, F>(parent: T, find: F) -> impl Transcript
where
    T: Transcript,
    F: Fn(&T, Timestamp) -> Subagents + Send + Sync,
{
    WithSubagents { parent, find }
}

struct WithSubagents<T, F> {
    parent: T,
    find: F,
}

impl<T, F> Transcript for WithSubagents<T, F>
where
    T: Transcript,
    F: Fn(&T, Timestamp) -> Subagents + Send + Sync,
{
    fn path(&self) -> &Path {
        self.parent.path()
    }

    fn summary(&self, fields: Fields) -> Result<Arc<LogSummary>, Fault> {
        self.parent.summary(fields)
    }

    fn read(
        &self,
        direction: Direction,
        fields: Fields,
        visit: LineVisitor<'_>,
    ) -> Result<(), Fault> {
        self.parent.read(direction, fields, visit)
    }

    fn subagents(&self, since: Timestamp) -> Subagents {
        (self.find)(&self.parent, since)
    }
}
