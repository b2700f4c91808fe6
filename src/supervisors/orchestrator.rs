//! The squadrant orchestrator, whose config names projects and whose state names captains and crews.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use jiff::Timestamp;

use crate::base::text;
use crate::discover::evidence::START_TOLERANCE;
use crate::discover::{Findings, Request, Scan, SessionReport};
use crate::input::file::{self, MIB};
use crate::input::json::{self, Object};
use crate::input::{Fault, registry};
use crate::os::Pid;
use crate::os::context::Context;
use crate::session::{Lookups, Role, Source, Supervision, Supervisor};

const NAME: &str = "squadrant";

#[derive(PartialEq)]
pub struct Project {
    pub name: String,
    pub path: PathBuf,
    pub captain: Option<String>,
}

/// A captain's or crew's job, and what identifies the session that does it.
#[derive(Default)]
struct Assignment {
    is_crew: bool,
    task_id: Option<String>,
    name: Option<String>,
    project: Option<String>,
    socket: Option<PathBuf>,
    session_id: Option<String>,
    pid: Option<Pid>,
    /// The port that an opencode crew was told to listen on.
    port: Option<i64>,
    is_open: bool,
    created: Option<Timestamp>,
}

/// Marks the captains and crews if the request needs them, and gives the configured projects.
pub fn read(scan: &Scan, request: &Request, findings: &mut Findings) -> Vec<Project> {
    if !request.lookups.contains(Lookups::CREWS) {
        return Vec::new();
    }
    let projects = projects(scan.context, findings);
    assign(scan, &projects, findings);
    projects
}

/// The configured projects. The file can hold a token, so no message quotes it.
fn projects(context: &Context, findings: &mut Findings) -> Vec<Project> {
    let path = context.location("SQUADRANT_CONFIG", ".config/squadrant/config.json");
    let mut projects = Vec::new();
    let outcome = path.as_deref().ok_or(Fault::Absent).and_then(|path| {
        let contents = file::read(path, MIB)?;
        let entries = json::object(&contents.text)?.get("projects").object();
        projects.extend(
            entries
                .fields()
                .filter_map(|(name, entry)| project(context, name, &entry.object())),
        );
        Ok(0)
    });
    findings.record(
        Source {
            note: Some("project names".to_owned()),
            ..Source::new(NAME, path.as_deref(), &[])
        },
        outcome,
    );
    projects
}

fn project(context: &Context, name: &str, entry: &Object<'_>) -> Option<Project> {
    Some(Project {
        name: text::clean(name)?,
        path: context.configured_path(&entry.get("path").exact()?)?,
        captain: entry.get("captainName").text(),
    })
}

/// Marks the sessions that are captains and crews.
fn assign(scan: &Scan, projects: &[Project], findings: &mut Findings) {
    let context = scan.context;
    let state = context.in_home(".config/squadrant/state");
    let found = state
        .as_deref()
        .ok_or(Fault::Absent)
        .and_then(|state| assignments(state, (context.clock)(), findings));
    let mut assignments = Vec::new();
    let outcome = found.map(|recorded| assignments.extend(recorded));
    let by_name: HashMap<_, _> = projects
        .iter()
        .map(|project| (project.name.as_str(), project))
        .collect();
    let by_slug = projects
        .iter()
        .rev()
        .map(|project| (slug(&project.name), project))
        .collect();
    assignments.extend(
        findings
            .reports
            .iter()
            .filter_map(|report| captain_by_socket(report, &by_name, &by_slug)),
    );
    // Later assignments replace earlier ones, so a session that is given a second task shows the present one.
    assignments.sort_by_key(|assignment| {
        (
            assignment.is_crew,
            assignment.socket.is_some(),
            assignment.is_open,
            assignment.created,
        )
    });
    for (assignment, index) in holders(scan, &assignments, &findings.reports) {
        let holder = &mut findings.reports[index];
        let wrapper = holder
            .supervision
            .as_ref()
            .and_then(|terminal| terminal.wrapper);
        holder.supervision = Some(Arc::new(Supervision {
            wrapper,
            ..supervision(assignment, &by_name)
        }));
    }
    let assigned = findings
        .reports
        .iter()
        .filter(|report| {
            report
                .supervision
                .as_ref()
                .is_some_and(|by| by.role.is_some())
        })
        .count();
    let source = Source {
        note: Some("captains and crews".to_owned()),
        ..Source::new(NAME, state.as_deref(), &[])
    };
    findings.record(source, outcome.map(|()| assigned));
}

fn assignments(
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
fn captain_by_socket(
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

fn slug(name: &str) -> String {
    name.split(|c: char| !c.is_ascii_alphanumeric())
        .filter(|word| !word.is_empty())
        .collect::<Vec<_>>()
        .join("-")
}

/// The index of the one session that each assignment names: by socket, else by id and pid, else by its process, and never by directory.
fn holders<'a>(
    scan: &Scan,
    assignments: &'a [Assignment],
    reports: &[SessionReport],
) -> Vec<(&'a Assignment, usize)> {
    let (mut by_socket, mut by_id) = (HashMap::<_, Vec<_>>::new(), HashMap::<_, Vec<_>>::new());
    for (index, report) in reports
        .iter()
        .enumerate()
        .filter(|_| !assignments.is_empty())
    {
        report
            .address
            .iter()
            .for_each(|socket| by_socket.entry(socket).or_default().push(index));
        report
            .id
            .iter()
            .for_each(|id| by_id.entry(id).or_default().push(index));
    }
    let (mut by_pid, mut by_port) = (HashMap::<_, Vec<_>>::new(), HashMap::<_, Vec<_>>::new());
    let has_ports = assignments
        .iter()
        .any(|assignment| assignment.is_open && assignment.port.is_some());
    for (index, pid) in reports
        .iter()
        .enumerate()
        .filter(|_| !assignments.is_empty())
        .filter_map(|(index, report)| Some((index, report.pid?)))
    {
        // A launcher, such as npm's, may stand between the orchestrator and the agent.
        [
            Some(pid),
            reports[index].found.and_then(|process| process.parent),
        ]
        .into_iter()
        .for_each(|pid| by_pid.entry(pid).or_default().push(index));
        let program = has_ports.then(|| scan.table.program(pid)).flatten();
        let port = program.and_then(|program| {
            program
                .words()
                .skip_while(|word| *word != "--port")
                .nth(1)?
                .parse::<i64>()
                .ok()
        });
        by_port.entry(port).or_default().push(index);
    }
    let is_running = |index: &usize| reports[*index].is_running();
    let holder = |assignment: &'a Assignment| {
        let mut named = assignment
            .socket
            .as_ref()
            .and_then(|socket| by_socket.get(socket))
            .cloned()
            .unwrap_or_default();
        if !named.iter().any(is_running) {
            let with_id = assignment
                .session_id
                .as_ref()
                .and_then(|id| by_id.get(id))
                .into_iter()
                .flatten();
            named.extend(with_id.filter(|index| {
                assignment
                    .pid
                    .is_none_or(|pid| reports[**index].pid == Some(pid))
            }));
        }
        if named.is_empty() && assignment.is_open && assignment.is_crew {
            let by_process = assignment
                .port
                .and_then(|port| by_port.get(&Some(port)))
                .or(assignment.pid.and_then(|pid| by_pid.get(&Some(pid))));
            let is_newer = |index: &&usize| {
                reports[**index]
                    .found
                    .zip(assignment.created)
                    .is_some_and(|(process, created)| {
                        created.duration_since(process.started) <= START_TOLERANCE
                    })
            };
            named.extend(by_process.into_iter().flatten().filter(is_newer));
        }
        if named.iter().any(is_running) {
            named.retain(is_running);
        }
        let first = *named.first()?;
        named
            .iter()
            .all(|index| *index == first)
            .then_some((assignment, first))
    };
    assignments.iter().filter_map(holder).collect()
}

fn supervision(assignment: &Assignment, projects: &HashMap<&str, &Project>) -> Supervision {
    let captain = || {
        projects
            .get(assignment.project.as_deref()?)?
            .captain
            .clone()
    };
    Supervision {
        role: Some(if assignment.is_crew {
            Role::Crew
        } else {
            Role::Captain
        }),
        id: assignment.task_id.clone(),
        name: if assignment.is_crew {
            assignment.name.clone()
        } else {
            captain()
        },
        project: assignment.project.clone(),
        supervisor: Some(Supervisor::Squadrant),
        ..Supervision::default()
    }
}
