//! Reads a Grok session's `summary.json`.

use std::path::Path;

use crate::input::file::{self, MIB};
use crate::input::{Fault, json};
use crate::session::{LocalFacts, Parent, Session};

/// Reads the session in `folder`. The file names no parent, so `find_parent` is given the id of a
/// sub-agent and returns that of its parent.
pub fn read(folder: &Path, find_parent: impl Fn(&str) -> Option<String>) -> Result<Session, Fault> {
    let contents = file::read(&folder.join("summary.json"), MIB)?;
    let fields = json::object(&contents.text)?;
    let info = fields.get("info").object();
    let id = info.get("id").text();
    let parent_id = match &id {
        Some(id) if fields.get("session_kind").is("subagent") => find_parent(id),
        _ => None,
    };
    let summary = fields.get("session_summary").text();
    Ok(Session {
        id,
        cwd: info.get("cwd").path(),
        name: summary.or(fields.get("generated_title").text()),
        started_at: fields.get("created_at").time(),
        local: LocalFacts {
            branch: fields.get("head_branch").text(),
            is_subagent: parent_id.is_some(),
            ..LocalFacts::default()
        },
        parent: Parent::named(parent_id, None),
        ..Session::default()
    })
}
