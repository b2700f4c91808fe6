//! Grok's sub-agents. Each is a session with a folder of its own, and has a record in its parent's `subagents`.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use crate::base::text;
use crate::input::file::{self, MIB};
use crate::input::{Fault, json};

const RECORD: &str = "meta.json";

fn entries(session: &Path) -> Result<Vec<PathBuf>, Fault> {
    file::children(&session.join("subagents"), |name| !name.starts_with('.'))
}

pub fn records(session: &Path) -> Result<Vec<PathBuf>, Fault> {
    Ok(entries(session)?
        .iter()
        .map(|entry| entry.join(RECORD))
        .collect())
}

/// The id of each sub-agent of these sessions, with its parent's.
pub fn parents(sessions: &[impl AsRef<Path>]) -> HashMap<String, String> {
    let of_one = |session: &Path| {
        let pair = |entry: &PathBuf| text::last_part(entry).zip(text::last_part(session));
        entries(session)
            .iter()
            .flatten()
            .filter_map(pair)
            .collect::<Vec<_>>()
    };
    sessions
        .iter()
        .flat_map(|session| of_one(session.as_ref()))
        .collect()
}

/// The folders of a session's sub-agents that are no rows any more, if they worked in its directory.
pub fn ended_beside(session: &Path) -> Result<Vec<PathBuf>, Fault> {
    let mut folders = Vec::new();
    for entry in entries(session)? {
        let contents = match file::read(&entry.join(RECORD), MIB) {
            Err(Fault::Absent) => continue,
            read => read?,
        };
        // A record that is being rewritten belongs to a sub-agent that runs.
        let has_ended =
            json::object(&contents.text).is_ok_and(|record| !record.get("status").is("running"));
        folders.extend(
            entry
                .file_name()
                .filter(|_| has_ended)
                .map(|id| session.with_file_name(id)),
        );
    }
    Ok(folders)
}
