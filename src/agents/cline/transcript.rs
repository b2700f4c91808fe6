//! A Cline session's messages. Those of each sub-agent and teammate are in a file beside them.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use jiff::Timestamp;

use super::messages;
use crate::input::{Fault, file};
use crate::session::Fields;
use crate::transcript::{Direction, Document, LogSummary, Transcript, Visit};

pub struct Messages(Document);

impl Messages {
    pub fn of(record: &Path) -> Self {
        Self(document(record.with_extension("messages.json")))
    }
}

fn document(path: PathBuf) -> Document {
    Document { path, parse: messages::parse }
}

impl Transcript for Messages {
    fn path(&self) -> &Path {
        self.0.path()
    }

    fn summary(&self, fields: Fields) -> Result<Arc<LogSummary>, Fault> {
        self.0.summary(fields)
    }

    fn read(&self, direction: Direction, fields: Fields, visit: Visit<'_>) -> Result<(), Fault> {
        self.0.read(direction, fields, visit)
    }

    fn subagents(&self, since: Timestamp) -> Vec<Box<dyn Transcript>> {
        let is_theirs = |name: &str| name.ends_with(".messages.json") && !self.path().ends_with(name);
        let paths = self.path().parent().map(|folder| file::children(folder, is_theirs));
        let theirs = paths.into_iter().flatten().map(document);
        theirs.filter(|log| log.last_write() >= Some(since)).map(|log| Box::new(log) as _).collect()
    }
}
