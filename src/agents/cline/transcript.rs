//! A Cline session's messages. Those of each sub-agent and teammate are in a file beside them.

use std::path::{Path, PathBuf};

use jiff::Timestamp;

use super::messages;
use crate::input::{Fault, file};
use crate::transcript::{Document, Subagents, Transcript, with_subagents};

pub fn of(record: &Path) -> impl Transcript + use<> {
    with_subagents(document(record.with_extension("messages.json")), subagents)
}

fn document(path: PathBuf) -> Document {
    Document {
        path,
        parse: messages::parse,
    }
}

fn subagents(own: &Document, since: Timestamp) -> Subagents {
    let is_theirs = |name: &str| name.ends_with(".messages.json") && !own.path.ends_with(name);
    let mut paths = file::children(own.path.parent().ok_or(Fault::Absent)?, is_theirs)?;
    paths.retain(|path| file::is_recent(path.metadata(), since));
    Ok(paths
        .into_iter()
        .map(|path| Box::new(document(path)) as _)
        .collect())
}
