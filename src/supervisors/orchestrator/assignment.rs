//! The captains and crews in the orchestrator's state.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use jiff::Timestamp;

use super::config::Project;
use crate::base::text;
use crate::discover::{Findings, SessionReport};
use crate::input::file::{self, MIB};
use crate::input::json::{self, Object};
use crate::input::{Fault, registry};
use crate::os::Pid;

/// A captain's or crew's job, and what identifies the session that does it.
#[derive(Default)]
pub struct Assignment {
    pub is_crew: bool,
    pub task_id: Option<String>,
    pub name: Option<String>,
    pub project: Option<String>,
    pub socket: Option<PathBuf>,
    pub session_id: Option<String>,
    pub pid: Option<Pid>,
    /// The port that an opencode crew was told to listen on.
    pub port: Option<i64>,
    pub is_open: bool,
    pub created: Option<Timestamp>,
}

pub fn assignments(
    state: &Path,
    now: Timestamp,
    findings: &mut Findings,
) -> Result<Vec<Assignment>, Fault> {
    let mut assignments = Vec::new();
    for name in file::names(state)? {
        let path = state.join(&name);
        let found = if name == "liveness.json" {
            file::read(&path, MIB).and_then(|contents| {
                Ok(json::array(&contents.text)?
                    .iter()
                    .filter_map(|entry| live_captain(&entry.object()))
                    .collect())
            })
        } else if path.is_dir() {
            let project = text::last_part(&path);
            registry::names(&path, |name| name.ends_with(".json")).and_then(|names| {
                registry::read(&path, &names, now, &mut findings.warnings, |record| {
                    Ok(Some(assignment(
                        record.name,
                        &record.fields,
                        project.as_deref(),
                    )))
                })
            })
        } else {
            continue;
        };
        assignments.extend(findings.or_warn(&path, found).into_iter().flatten());
    }
    Ok(assignments)
}

/// A file in a project's directory: a crew's task, or the captain's own note.
fn assignment(file_name: &str, fields: &Object<'_>, directory: Option<&str>) -> Assignment {
    let is_crew = file_name != "captain.json";
    Assignment {
        is_crew,
        task_id: fields.get("id").text().filter(|_| is_crew),
        name: fields.get("name").text().filter(|_| is_crew),
        project: fields.get("project").text().or(directory.map(String::from)),
        socket: fields.get("messagingSocketPath").path(),
        session_id: fields.get("sessionId").text().or_else(|| {
            fields
                .get("attempts")
                .objects()
                .next_back()?
                .get("resumeRef")
                .text()
        }),
        port: fields.get("serverPort").count(),
        pid: fields.get("pid").pid(),
        is_open: !["done", "failed", "cancelled"]
            .iter()
            .any(|state| fields.get("state").is(state)),
        created: fields.get("createdAt").time(),
    }
}

fn live_captain(entry: &Object<'_>) -> Option<Assignment> {
    entry
        .get("role")
        .is("captain")
        .then(|| assignment("captain.json", entry, None))
}

/// A captain's socket is `squadrant-captain-<project>.sock`, which holds even after `/clear` changes its id.
pub fn captain_by_socket(
    report: &SessionReport,
    by_name: &HashMap<&str, &Project>,
    by_slug: &HashMap<String, &Project>,
) -> Option<Assignment> {
    let file_name = report.address.as_ref()?.file_name()?.to_str()?;
    let name = file_name
        .strip_prefix("squadrant-captain-")?
        .strip_suffix(".sock")?;
    let configured = by_name.get(name).or_else(|| by_slug.get(&slug(name)));
    let project = configured
        .map(|project| project.name.clone())
        .or_else(|| text::clean(name));
    Some(Assignment {
        project,
        socket: report.address.clone(),
        ..Assignment::default()
    })
}

pub fn slug(name: &str) -> String {
    name.split(|c: char| !c.is_ascii_alphanumeric())
        .filter(|word| !word.is_empty())
        .collect::<Vec<_>>()
        .join("-")
}
