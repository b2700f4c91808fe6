//! Finds the session that each assignment was given to.

use std::collections::HashMap;

use super::assignment::Assignment;
use crate::discover::evidence::START_TOLERANCE;
use crate::discover::{Scan, SessionReport};

/// The index of the one session that each assignment names: by socket, else by id and pid, else by its process, and never by directory.
pub fn holders<'a>(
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
