//! Grok's sub-agents.
//!
//! Each is a session with a folder of its own, and has a record in its parent's folder, at
//! `subagents/<id>/meta.json`.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use crate::base::text;
use crate::input::file::{self, MIB};
use crate::input::{Fault, json};

const RECORD: &str = "meta.json";

/// The paths of the records of a session's sub-agents.
pub fn record_paths(session: &Path) -> Result<Vec<PathBuf>, Fault> {
    let folders = record_folders(session)?;
    Ok(folders.iter().map(|folder| folder.join(RECORD)).collect())
}

/// Maps the id of each sub-agent of these sessions to the id of its parent.
pub fn parent_ids(sessions: &[PathBuf]) -> HashMap<String, String> {
    let mut parent_ids = HashMap::new();
    for session in sessions {
        for folder in record_folders(session).unwrap_or_default() {
            if let Some(id) = text::clean_file_name(&folder)
                && let Some(parent_id) = text::clean_file_name(session)
            {
                parent_ids.insert(id, parent_id);
            }
        }
    }
    parent_ids
}

/// The session folder and the record of each sub-agent that has ended, and so has no row. Such a
/// folder exists only for a sub-agent that worked in its parent's directory.
pub fn ended(session: &Path) -> Result<Vec<(PathBuf, PathBuf)>, Fault> {
    let mut ended = Vec::new();
    for folder in record_folders(session)? {
        if has_ended(&folder.join(RECORD))?
            && let Some(id) = folder.file_name()
        {
            ended.push((session.with_file_name(id), folder.join(RECORD)));
        }
    }
    Ok(ended)
}

fn record_folders(session: &Path) -> Result<Vec<PathBuf>, Fault> {
    file::children(&session.join("subagents"), |name| !name.starts_with('.'))
}

fn has_ended(record: &Path) -> Result<bool, Fault> {
    let contents = match file::read(record, MIB) {
        Ok(contents) => contents,
        Err(Fault::Absent) => return Ok(false),
        Err(fault) => return Err(fault),
    };
    match json::object(&contents.text) {
        Ok(fields) => Ok(!fields.get("status").is("running")),
        // A record that is being rewritten belongs to a sub-agent that runs.
        Err(_) => Ok(false),
    }
}
