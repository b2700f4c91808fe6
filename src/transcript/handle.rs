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

/// A session's conversation: a file, a chain of files, a folder or a part of a database.
pub trait Transcript: Send + Sync {
    /// The path that a warning about the transcript names.
    fn path(&self) -> &Path;

    /// Reads from the end, until the `fields` are known.
    fn summary(&self, fields: Fields) -> Result<Arc<LogSummary>, Fault>;

    /// Visits every line that may have one of the `fields`, until `visit` breaks.
    fn read(
        &self,
        direction: Direction,
        fields: Fields,
        visit: LineVisitor<'_>,
    ) -> Result<(), Fault>;

    /// A copy of a small transcript as it is now, for a caller that will read it several times.
    fn snapshot(&self) -> Option<Arc<dyn Transcript>> {
        None
    }

    /// The transcripts of the sub-agents that have no row of their own, and were active at or
    /// after `since`.
    fn subagents(&self, _since: Timestamp) -> Subagents {
        Ok(Vec::new())
    }

    /// What the sub-agent with this transcript was asked to do, if its first prompt doesn't say
    /// that best. The text is safe to show.
    fn task(&self) -> Option<String> {
        None
    }

    /// The files that hold all the text as JSON, if there are such. A search can rule a transcript
    /// out by their bytes alone.
    fn plain_files(&self) -> Option<Vec<PathBuf>> {
        let path = self.path();
        if path.extension()? == "jsonl" {
            Some(vec![path.to_owned()])
        } else {
            None
        }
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

/// Takes each line of a transcript, and says whether to go on.
pub type LineVisitor<'a> = &'a mut dyn FnMut(Line) -> ControlFlow<()>;

pub type Subagents = Result<Vec<Box<dyn Transcript>>, Fault>;
