//! A Cline session's messages as a transcript. Each sub-agent and teammate has a file beside them.

use std::path::{Path, PathBuf};

use jiff::Timestamp;

use super::messages;
use crate::input::{Fault, file};
use crate::transcript::{Document, Subagents, Transcript, with_subagents};

/// The transcript of the session that has this record.
pub fn beside_record(record: &Path) -> impl Transcript + use<> {
    let path = record.with_extension("messages.json");
    with_subagents(messages_document(path), find_subagents)
}

fn messages_document(path: PathBuf) -> Document {
    Document {
        path,
        parse: messages::parse_file,
    }
}

fn find_subagents(parent: &Document, since: Timestamp) -> Subagents {
    let folder = parent.path.parent().ok_or(Fault::Absent)?;
    let is_subagent = |name: &str| name.ends_with(".messages.json") && !parent.path.ends_with(name);
    let mut subagents: Vec<Box<dyn Transcript>> = Vec::new();
    for path in file::children(folder, is_subagent)? {
        if file::is_recent(path.metadata(), since) {
            subagents.push(Box::new(messages_document(path)));
        }
    }
    Ok(subagents)
}
