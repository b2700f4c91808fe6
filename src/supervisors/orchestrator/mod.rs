//! The squadrant orchestrator, whose config names projects and whose state names captains and crews.

mod assignee;
mod assignment;
mod config;

pub use config::Project;

use std::collections::HashMap;
use std::sync::Arc;

use self::assignee::holders;
use self::assignment::{Assignment, assignments, captain_by_socket, slug};
use self::config::{NAME, projects};
use crate::discover::{Findings, Request, Scan};
use crate::input::Fault;
use crate::session::{Lookups, Role, Source, Supervision, Supervisor};

/// Marks the captains and crews if the request needs them, and gives the configured projects.
pub fn read(scan: &Scan, request: &Request, findings: &mut Findings) -> Vec<Project> {
    if !request.lookups.contains(Lookups::CREWS) {
        return Vec::new();
    }
    let projects = projects(scan.context, findings);
    assign(scan, &projects, findings);
    projects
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
