//! Grok's sub-agents. Each is a session with a folder of its own, and has a record in its parent's `subagents`.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use crate::base::text;
use crate::input::file::{self, MIB};
use crate::input::json;

const RECORD: &str = "meta.json";

fn entries(session: &Path) -> Vec<PathBuf> {
    file::children(&session.join("subagents"), |_| true)
}

pub fn records(session: &Path) -> Vec<PathBuf> {
    entries(session).iter().map(|entry| entry.join(RECORD)).collect()
}

/// The id of each sub-agent of these sessions, with its parent's.
pub fn parents(sessions: &[impl AsRef<Path>]) -> HashMap<String, String> {
    let of_one = |session: &Path| {
        let pair = |entry: &PathBuf| text::last_part(entry).zip(text::last_part(session));
        entries(session).iter().filter_map(pair).collect::<Vec<_>>()
    };
    sessions.iter().flat_map(|session| of_one(session.as_ref())).collect()
}

/// The folders of a session's sub-agents that are no rows any more, if they worked in its directory.
pub fn ended_beside(session: &Path) -> Vec<PathBuf> {
    let folder = |entry: &PathBuf| {
        let contents = file::read(&entry.join(RECORD), MIB).ok()?;
        let is_running = json::object(&contents.text).ok()?.get("status").is("running");
        Some(session.with_file_name(entry.file_name().filter(|_| !is_running)?))
    };
    entries(session).iter().filter_map(folder).collect()
}
