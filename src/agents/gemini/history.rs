//! Gemini CLI's sessions by their chats.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use jiff::Timestamp;

use super::chat::{self, Chat};
use super::projects::stores;
use super::spec::{self, SPEC};
use crate::discover::{Findings, Request, Scan, ended};
use crate::input::file::{self, MIB};
use crate::session::Session;
use crate::transcript::first_row;

pub fn read(scan: &Scan, request: &Request, since: Timestamp) -> Findings {
    let mut findings = Findings::default();
    let mut directories = HashMap::new();
    let mut projects = Vec::new();
    for (tmp, slugs) in stores(scan.context, &mut findings) {
        directories.extend(slugs.into_iter().map(|(directory, slug)| (tmp.join(slug), directory)));
        projects.extend(ended::folders(&tmp, 1, &mut findings));
    }
    let folders: Vec<_> = projects.iter().map(|project| project.join("chats")).collect();
    ended::read_logs(&folders, ended::is_jsonl, since, &mut findings, |log| {
        // Gemini itself can't resume a chat that has lost its header.
        let header = first_row(log, |row| {
            let id = row.get("sessionId").text().filter(|_| !row.get("kind").is("subagent"))?;
            Some((id, row.get("startTime").time()))
        })?;
        let Some((id, started_at)) = header else { return Ok(None) };
        let project = log.ancestors().nth(2);
        let cwd =
            project.and_then(|project| directories.get(project).cloned().or_else(|| marked_root(project)));
        let header = Session { id: Some(id.clone()), cwd, started_at, ..Session::default() };
        ended::report(&SPEC, request, header, Chat { log: scan.log(log, &chat::FORMAT), id })
    });
    findings.resumed_by(spec::resume(scan.context))
}

/// Gemini rebuilds its index of projects from these files.
fn marked_root(project: &Path) -> Option<PathBuf> {
    Some(file::read(&project.join(".project_root"), MIB).ok()?.text.trim().into())
}
