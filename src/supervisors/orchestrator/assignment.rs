//! Reads the jobs of captains and crews from the orchestrator's state.
//!
//! A captain is the session that leads a project, and a crew is a session that does one task.

use std::path::{Path, PathBuf};

use jiff::Timestamp;

use super::config::ProjectIndex;
use crate::base::error::Warning;
use crate::base::text;
use crate::discover::{Findings, SessionReport};
use crate::input::file::{self, MIB};
use crate::input::json::{self, Object};
use crate::input::{Fault, registry};
use crate::os::Pid;

/// The states of a task that is over.
const CLOSED_STATES: &[&str] = &["done", "failed", "cancelled"];

/// A captain's or crew's job, and what identifies the session that does it.
#[derive(Default)]
pub struct Assignment {
    /// Whether the job is a crew's task, as opposed to a captain's job.
    pub is_crew: bool,
    pub task_id: Option<String>,
    /// The name of the crew. A captain's name is in the config.
    pub name: Option<String>,
    pub project: Option<String>,
    pub socket: Option<PathBuf>,
    pub session_id: Option<String>,
    pub pid: Option<Pid>,
    /// The port that an opencode crew was told to listen on.
    pub port: Option<i64>,
    /// Whether the job is still to be finished.
    pub is_open: bool,
    pub created: Option<Timestamp>,
}

/// Reads the state's directory, which has `liveness.json` and a directory for each project.
pub fn read_state(
    directory: &Path,
    now: Timestamp,
    findings: &mut Findings,
) -> Result<Vec<Assignment>, Fault> {
    let mut assignments = Vec::new();
    for name in file::names(directory)? {
        let path = directory.join(&name);
        let found = if name == "liveness.json" {
            read_live_captains(&path)
        } else if path.is_dir() {
            read_project_directory(&path, now, &mut findings.warnings)
        } else {
            continue;
        };
        assignments.extend(findings.or_warn(&path, found).unwrap_or_default());
    }
    Ok(assignments)
}

fn read_live_captains(path: &Path) -> Result<Vec<Assignment>, Fault> {
    let contents = file::read(path, MIB)?;
    let captains = json::array(&contents.text)?
        .into_iter()
        .map(|entry| entry.object())
        .filter(|entry| entry.get("role").is("captain"))
        .map(|entry| parse_job(&entry))
        .collect();
    Ok(captains)
}

/// A project's directory has the captain's record, and one for each crew's task.
fn read_project_directory(
    directory: &Path,
    now: Timestamp,
    warnings: &mut Vec<Warning>,
) -> Result<Vec<Assignment>, Fault> {
    let project = text::clean_file_name(directory);
    let names = registry::names(directory, |name| name.ends_with(".json"))?;
    registry::read(directory, &names, now, warnings, |record| {
        let mut assignment = match record.name {
            "captain.json" => parse_job(&record.fields),
            _ => parse_crew_task(&record.fields),
        };
        if assignment.project.is_none() {
            assignment.project.clone_from(&project);
        }
        Ok(Some(assignment))
    })
}

/// Parses the fields that every job has, which are all that a captain's has.
fn parse_job(fields: &Object<'_>) -> Assignment {
    let state = fields.get("state");
    let session_id = fields.get("sessionId").text();
    Assignment {
        is_crew: false,
        task_id: None,
        name: None,
        project: fields.get("project").text(),
        socket: fields.get("messagingSocketPath").path(),
        session_id: session_id.or_else(|| session_of_last_attempt(fields)),
        pid: fields.get("pid").pid(),
        port: fields.get("serverPort").count(),
        is_open: !CLOSED_STATES.iter().any(|closed| state.is(closed)),
        created: fields.get("createdAt").time(),
    }
}

fn parse_crew_task(fields: &Object<'_>) -> Assignment {
    Assignment {
        is_crew: true,
        task_id: fields.get("id").text(),
        name: fields.get("name").text(),
        ..parse_job(fields)
    }
}

fn session_of_last_attempt(fields: &Object<'_>) -> Option<String> {
    let last_attempt = fields.get("attempts").objects().next_back()?;
    last_attempt.get("resumeRef").text()
}

/// The job of a session whose socket is `squadrant-captain-<project>.sock`. The socket's name still
/// shows a captain after `/clear` has changed its id.
pub fn captain_by_socket(
    report: &SessionReport,
    projects: &ProjectIndex<'_>,
) -> Option<Assignment> {
    let socket = report.address.as_ref()?;
    let file_name = socket.file_name()?.to_str()?;
    let name = file_name
        .strip_prefix("squadrant-captain-")?
        .strip_suffix(".sock")?;
    let project = match projects.find_similar(name) {
        Some(project) => Some(project.name.clone()),
        None => text::clean(name),
    };
    Some(Assignment {
        project,
        socket: Some(socket.clone()),
        ..Assignment::default()
    })
}
