//! Gemini CLI's sessions by their chats.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use jiff::Timestamp;

use super::chat;
use super::projects::stores;
use super::spec::{self, SPEC};
use crate::discover::{Findings, Request, Scan, SessionReport, ended};
use crate::input::file::{self, MIB};
use crate::input::json::{self, Object};
use crate::session::Session;
use crate::transcript::{Document, LIMIT, first_row};

pub fn read(scan: &Scan, request: &Request, since: Timestamp) -> Findings {
    let mut findings = Findings::default();
    let mut directories = HashMap::new();
    let mut projects = Vec::new();
    for (tmp, slugs) in stores(scan.context, &mut findings) {
        directories.extend(
            slugs
                .into_iter()
                .map(|(directory, slug)| (tmp.join(slug), directory)),
        );
        projects.extend(ended::folders(&tmp, 1, &mut findings));
    }
    let folders: Vec<_> = projects
        .iter()
        .map(|project| project.join("chats"))
        .collect();
    let is_chat = |name: &str| ended::is_jsonl(name) || name.ends_with(".json");
    ended::read_logs(&SPEC, &folders, is_chat, since, &mut findings, |log| {
        let header_in = |row: &Object<'_>| {
            let id = row
                .get("sessionId")
                .text()
                .filter(|_| !row.get("kind").is("subagent"))?;
            Some((id, row.get("startTime").time()))
        };
        let is_document = log.extension().is_some_and(|extension| extension == "json");
        // Gemini itself can't resume a chat that has lost its header.
        let header = if is_document {
            header_in(&json::object(&file::read(log, LIMIT)?.text)?)
        } else {
            first_row(log, header_in)?
        };
        let Some((id, started_at)) = header else {
            return Ok(None);
        };
        let project = log.ancestors().nth(2);
        let cwd = project.and_then(|project| {
            directories
                .get(project)
                .cloned()
                .or_else(|| marked_root(project))
        });
        let header = Session {
            id: Some(id.clone()),
            cwd,
            started_at,
            ..Session::default()
        };
        let report = match is_document {
            true => ended::report(
                &SPEC,
                request,
                header,
                Document {
                    path: log.to_owned(),
                    parse: chat::document,
                },
            ),
            false => ended::report(
                &SPEC,
                request,
                header,
                chat::transcript(scan.log(log, &chat::FORMAT), id),
            ),
        };
        Ok(report?.map(|report| SessionReport {
            resume: Some(spec::resume(scan.context, log)),
            ..report
        }))
    });
    findings
}

/// Gemini rebuilds its index of projects from these files.
fn marked_root(project: &Path) -> Option<PathBuf> {
    Some(
        file::read(&project.join(".project_root"), MIB)
            .ok()?
            .text
            .trim()
            .into(),
    )
}
