//! A transcript whose sub-agents keep theirs in other files.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use jiff::Timestamp;

use super::format::LogFormat;
use super::handle::{Direction, LineVisitor, Subagents, Transcript};
use super::log_file::LogFile;
use super::summary::LogSummary;
use crate::base::text;
use crate::input::file::{self, MIB};
use crate::input::{Fault, json};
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

/// A sub-agent's log, with the JSON record whose `description` is its task.
pub struct SubagentLog {
    pub log: LogFile,
    pub record: PathBuf,
}

impl SubagentLog {
    /// The logs in those of the `paths` that were written at or after `since`. Each has its record
    /// beside it, with the extension `meta.json`.
    pub fn beside_records(
        parent: &LogFile,
        paths: Vec<PathBuf>,
        format: &'static LogFormat,
        since: Timestamp,
    ) -> Vec<Box<dyn Transcript>> {
        let mut logs: Vec<Box<dyn Transcript>> = Vec::new();
        for path in paths {
            if file::is_recent(path.metadata(), since) {
                logs.push(Box::new(Self {
                    log: parent.sibling(&path, format),
                    record: path.with_extension("meta.json"),
                }));
            }
        }
        logs
    }
}

impl Transcript for SubagentLog {
    fn path(&self) -> &Path {
        self.log.path()
    }

    fn summary(&self, fields: Fields) -> Result<Arc<LogSummary>, Fault> {
        self.log.summary(fields)
    }

    fn read(
        &self,
        direction: Direction,
        fields: Fields,
        visit: LineVisitor<'_>,
    ) -> Result<(), Fault> {
        self.log.read(direction, fields, visit)
    }

    fn task(&self) -> Option<String> {
        let contents = file::read(&self.record, MIB).ok()?;
        let record = json::object(&contents.text).ok()?;
        text::clean_prose(&record.get("description").exact()?)
    }
}
