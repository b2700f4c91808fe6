//! A Cline session's messages. Those of each sub-agent and teammate are in a file beside them.

use std::path::{Path, PathBuf};

use jiff::Timestamp;

use super::messages;
use crate::input::file;
use crate::transcript::{Document, Transcript, with_subagents};

pub fn of(record: &Path) -> impl Transcript + use<> {
    with_subagents(document(record.with_extension("messages.json")), subagents)
}

fn document(path: PathBuf) -> Document {
    Document { path, parse: messages::parse }
}

fn subagents(own: &Document, since: Timestamp) -> Vec<Box<dyn Transcript>> {
    let is_theirs = |name: &str| name.ends_with(".messages.json") && !own.path.ends_with(name);
    let paths = own.path.parent().map(|folder| file::children(folder, is_theirs));
    let theirs = paths.into_iter().flatten().map(document);
    theirs.filter(|log| log.last_write() >= Some(since)).map(|log| Box::new(log) as _).collect()
}
