//! The squadrant orchestrator, with projects in its config, and captains and crews in its state.
//!
//! A captain is the session that leads a project, and a crew is a session that does one task.

mod assignee;
mod assignment;
mod config;

pub use config::Project;

use std::sync::Arc;

use self::assignee::SessionIndex;
use self::assignment::Assignment;
use self::config::{NAME, ProjectIndex};
use crate::discover::{Findings, ReadRequest, Scan, SessionReport};
use crate::input::Fault;
use crate::session::{CrewRole, Lookups, Source, Supervision, Supervisor};

/// Marks the captains and crews among the reports in `findings`, and returns the configured
/// projects. Nothing is read unless the request needs it.
pub fn read(scan: &Scan, request: &ReadRequest, findings: &mut Findings) -> Vec<Project> {
    if !request.lookups.contains(Lookups::CREWS) {
        return Vec::new();
    }
    let projects = config::read_projects(scan.context, findings);
    mark_captains_and_crews(scan, &ProjectIndex::new(&projects), findings);
    projects
}

fn mark_captains_and_crews(scan: &Scan, projects: &ProjectIndex<'_>, findings: &mut Findings) {
    let state_directory = scan.context.in_home(".config/squadrant/state");
    let recorded = match &state_directory {
        Some(directory) => assignment::read_state(directory, (scan.context.clock)(), findings),
        None => Err(Fault::Absent),
    };
    let fault = recorded.as_ref().err().cloned();

    // A captain is known by its socket even if the state can't be read.
    let mut assignments = recorded.unwrap_or_default();
    for report in &findings.reports {
        assignments.extend(assignment::captain_by_socket(report, projects));
    }
    apply_assignments(scan, assignments, projects, &mut findings.reports);

    let source = Source {
        note: Some("captains and crews".to_owned()),
        ..Source::new(NAME, state_directory.as_deref(), &[])
    };
    let outcome = match fault {
        Some(fault) => Err(fault),
        None => Ok(count_with_role(&findings.reports)),
    };
    findings.add_source(source, outcome);
}

fn apply_assignments(
    scan: &Scan,
    mut assignments: Vec<Assignment>,
    projects: &ProjectIndex<'_>,
    reports: &mut [SessionReport],
) {
    if assignments.is_empty() {
        return;
    }
    // A later assignment replaces an earlier one, so a session that was given a second task shows
    // the present one.
    assignments.sort_by_key(|assignment| {
        (
            assignment.is_crew,
            assignment.socket.is_some(),
            assignment.is_open,
            assignment.created,
        )
    });
    let sessions = SessionIndex::new(&scan.table, reports, &assignments);
    let assignees: Vec<_> = assignments
        .iter()
        .map(|assignment| sessions.find_assignee(assignment))
        .collect();
    for (assignment, assignee) in assignments.iter().zip(assignees) {
        if let Some(index) = assignee {
            assign(&mut reports[index], assignment, projects);
        }
    }
}

/// Makes the orchestrator a session's supervisor.
fn assign(report: &mut SessionReport, assignment: &Assignment, projects: &ProjectIndex<'_>) {
    let mut supervision = Supervision {
        supervisor: Some(Supervisor::Squadrant),
        id: assignment.task_id.clone(),
        project: assignment.project.clone(),
        // The session may run in one of Wolfpack's terminals as well.
        wrapper: report.supervision.as_ref().and_then(|old| old.wrapper),
        ..Supervision::default()
    };
    if assignment.is_crew {
        supervision.role = Some(CrewRole::Crew);
        supervision.name.clone_from(&assignment.name);
    } else {
        supervision.role = Some(CrewRole::Captain);
        let project = assignment.project.as_deref();
        supervision.name = project.and_then(|name| projects.captain_name(name));
    }
    report.supervision = Some(Arc::new(supervision));
}

fn count_with_role(reports: &[SessionReport]) -> usize {
    reports
        .iter()
        .filter_map(|report| report.supervision.as_ref())
        .filter(|supervision| supervision.role.is_some())
        .count()
}
