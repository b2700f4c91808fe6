//! The logs of a session's sub-agents, in `<id>/subagents/` beside the session's own log.

use std::path::{Path, PathBuf};

use crate::discover::ended::is_jsonl;
use crate::input::file::{self, MIB, Stamp};
use crate::input::{Fault, json};

/// The record beside the log of a sub-agent that has not finished.
pub struct Unfinished {
    pub task: Option<String>,
    pub worktree: Option<PathBuf>,
}

/// The logs of a session's sub-agents, the most recently active first.
pub fn logs(session_log: &Path) -> Result<Vec<PathBuf>, Fault> {
    let folder = session_log.with_extension("").join("subagents");
    let mut logs = Vec::new();
    for path in file::children(&folder, |name| is_log(name) || name == "workflows")? {
        if path.ends_with("workflows") {
            for workflow in file::children(&path, |_| true)? {
                logs.extend(file::children(&workflow, is_log)?);
            }
        } else {
            logs.push(path);
        }
    }
    logs.sort_by_cached_key(|path| {
        let written = Stamp::at(path).ok().and_then(|stamp| stamp.modified);
        (written, path.clone())
    });
    logs.reverse();
    Ok(logs)
}

fn is_log(name: &str) -> bool {
    name.starts_with("agent-") && is_jsonl(name)
}

/// Gives `None` if the sub-agent with this log has finished, or has no record yet.
pub fn read_unfinished(log: &Path) -> Result<Option<Unfinished>, Fault> {
    let contents = match file::read(&log.with_extension("meta.json"), MIB) {
        Err(Fault::Absent) => return Ok(None),
        contents => contents?,
    };
    match json::object(&contents.text) {
        Ok(meta) if !meta.get("finished").is_true() => Ok(Some(Unfinished {
            task: meta.get("description").text(),
            worktree: meta.get("worktreePath").path(),
        })),
        _ => Ok(None),
    }
}

/// The worktrees of a session's unfinished sub-agents.
pub fn worktrees(session_log: &Path) -> Result<Vec<PathBuf>, Fault> {
    let mut worktrees = Vec::new();
    for log in logs(session_log)? {
        if let Some(subagent) = read_unfinished(&log)? {
            worktrees.extend(subagent.worktree);
        }
    }
    Ok(worktrees)
}
