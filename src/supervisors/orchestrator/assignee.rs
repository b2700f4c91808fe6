//! Finds the session that an assignment was given to.

use std::collections::HashMap;
use std::hash::Hash;
use std::path::Path;

use super::assignment::Assignment;
use crate::discover::SessionReport;
use crate::discover::evidence::START_TOLERANCE;
use crate::os::{Pid, ProcessTable};

/// The indices of the reports, by each thing that an assignment may name.
pub struct SessionIndex<'a> {
    reports: &'a [SessionReport],
    by_socket: Indices<&'a Path>,
    by_id: Indices<&'a str>,
    by_pid: Indices<Pid>,
    by_port: Indices<i64>,
}

impl<'a> SessionIndex<'a> {
    /// Finding a session's port takes its command line, so that is read only if one of the
    /// `assignments` needs it.
    pub fn new(
        table: &ProcessTable,
        reports: &'a [SessionReport],
        assignments: &[Assignment],
    ) -> Self {
        let needs_ports = assignments
            .iter()
            .any(|assignment| assignment.is_open && assignment.port.is_some());
        let mut sessions = Self {
            reports,
            by_socket: Indices::new(),
            by_id: Indices::new(),
            by_pid: Indices::new(),
            by_port: Indices::new(),
        };
        for (index, report) in reports.iter().enumerate() {
            sessions.by_socket.add(report.address.as_deref(), index);
            sessions.by_id.add(report.id.as_deref(), index);
            let Some(pid) = report.pid else {
                continue;
            };
            sessions.by_pid.add(Some(pid), index);
            // A script that starts the agent, such as npm's, may stand between the orchestrator and
            // the agent.
            let parent = report.verified_process.and_then(|process| process.parent);
            sessions.by_pid.add(parent, index);
            if needs_ports {
                sessions.by_port.add(port_argument(table, pid), index);
            }
        }
        sessions
    }

    /// The index of the one session that an assignment names: by its socket, else by its id, else
    /// by its port or process, and never by its directory. A running session beats an ended one.
    pub fn find_assignee(&self, assignment: &Assignment) -> Option<usize> {
        let mut matches = self.by_socket.get(assignment.socket.as_deref()).to_vec();
        if !self.is_any_running(&matches) {
            matches.extend(self.matches_by_id(assignment));
        }
        if matches.is_empty() && assignment.is_open && assignment.is_crew {
            matches = self.matches_by_process(assignment);
        }
        if self.is_any_running(&matches) {
            matches.retain(|&index| self.reports[index].is_running());
        }
        // The same session can match in several ways.
        matches.dedup();
        match matches[..] {
            [only] => Some(only),
            _ => None,
        }
    }

    fn is_any_running(&self, indices: &[usize]) -> bool {
        indices
            .iter()
            .any(|&index| self.reports[index].is_running())
    }

    /// The sessions with the assignment's session id, and with its pid too if it has one.
    fn matches_by_id(&self, assignment: &Assignment) -> Vec<usize> {
        let mut matches = self.by_id.get(assignment.session_id.as_deref()).to_vec();
        if assignment.pid.is_some() {
            matches.retain(|&index| self.reports[index].pid == assignment.pid);
        }
        matches
    }

    /// The sessions on the assignment's port, or else in its process. Ports and pids are reused, so
    /// a process that is older than the assignment does not count.
    fn matches_by_process(&self, assignment: &Assignment) -> Vec<usize> {
        let Some(created) = assignment.created else {
            return Vec::new();
        };
        let mut matches = self.by_port.get(assignment.port).to_vec();
        if matches.is_empty() {
            matches = self.by_pid.get(assignment.pid).to_vec();
        }
        matches.retain(|&index| match self.reports[index].verified_process {
            Some(process) => created.duration_since(process.started) <= START_TOLERANCE,
            None => false,
        });
        matches
    }
}

/// The number after `--port` in a process's command line.
fn port_argument(table: &ProcessTable, pid: Pid) -> Option<i64> {
    let program = table.program(pid)?;
    let value = program
        .words()
        .skip_while(|word| *word != "--port")
        .nth(1)?;
    value.parse().ok()
}

/// The indices that have each key. An unknown key, `None`, is never stored and matches nothing.
struct Indices<K>(HashMap<K, Vec<usize>>);

impl<K: Eq + Hash> Indices<K> {
    fn new() -> Self {
        Self(HashMap::new())
    }

    fn add(&mut self, key: Option<K>, index: usize) {
        if let Some(key) = key {
            self.0.entry(key).or_default().push(index);
        }
    }

    fn get(&self, key: Option<K>) -> &[usize] {
        match key.and_then(|key| self.0.get(&key)) {
            Some(indices) => indices,
            None => &[],
        }
    }
}
