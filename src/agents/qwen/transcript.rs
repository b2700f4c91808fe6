//! A Qwen session's chat, `chats/<id>.jsonl`, with the files of its sub-agents in `subagents/<id>`.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use jiff::Timestamp;

use super::chat::FORMAT;
use crate::discover::Scan;
use crate::input::{Fault, file};
use crate::session::Fields;
use crate::transcript::{Direction, LogFile, LogSummary, Transcript, Visit};

pub struct Chat(LogFile);

impl Chat {
    pub fn new(scan: &Scan, path: &Path) -> Self {
        Self(scan.log(path, &FORMAT))
    }

    pub fn subagent_records(&self) -> Vec<PathBuf> {
        self.subagent_files(".meta.json")
    }

    fn subagent_files(&self, ending: &str) -> Vec<PathBuf> {
        let Some((project, id)) = self.path().ancestors().nth(2).zip(self.path().file_stem()) else {
            return Vec::new();
        };
        file::children(&project.join("subagents").join(id), |name| name.ends_with(ending))
    }
}

impl Transcript for Chat {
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
        self.0.siblings_since(self.subagent_files(".jsonl"), &FORMAT, since)
    }
}
