//! Finds the nearest agent above a process, and tells which of its sessions started that process.

use crate::discover::{SessionReport, VariableKind, VariableSet};
use crate::os::Pid;
use crate::session::{Hosting, Status};

/// A process that hosts sessions: an agent, a daemon, or a supervisor's terminal.
pub struct NearestAgent<'a> {
    pub pid: Pid,
    /// The variables that this process sets. Any others may be inherited from further up.
    pub variable_set: Option<&'a VariableSet>,
    /// The sessions in this process, as indexes of their reports.
    pub sessions: Vec<usize>,
}

impl<'a> NearestAgent<'a> {
    /// `None` if this process hosts no session, and is no daemon.
    pub fn at(
        pid: Pid,
        reports: &[SessionReport],
        daemons: &[(Pid, &str)],
        variable_sets: &'a [VariableSet],
    ) -> Option<Self> {
        let sessions: Vec<usize> = (0..reports.len())
            .filter(|&index| is_hosted_by(&reports[index], pid))
            .collect();
        let variable_set = match sessions.first().map(|&index| &reports[index]) {
            Some(report) if is_supervisors_process(report, pid) => {
                variable_sets.iter().find(|set| set.is_supervisor)
            }
            Some(report) => variable_sets.iter().find(|set| set.name == report.agent),
            None => {
                let (_, agent) = daemons.iter().find(|(daemon, _)| *daemon == pid)?;
                variable_sets.iter().find(|set| set.name == *agent)
            }
        };
        Some(Self {
            pid,
            variable_set,
            sessions,
        })
    }

    /// The only one of the agent's sessions that can have started a process below it.
    pub fn only_candidate(&self, reports: &[SessionReport]) -> Option<usize> {
        let mut candidates = self.sessions.clone();
        candidates.retain(|&index| !self.is_subagent(&reports[index], reports));
        // If a daemon never names the session to its children, only a busy one can be the answer.
        if candidates.len() > 1 && !self.has_id_variable() {
            candidates.retain(|&index| is_busy_in_daemon(&reports[index]));
        }
        match candidates[..] {
            [index] => Some(index),
            _ => None,
        }
    }

    fn is_subagent(&self, report: &SessionReport, reports: &[SessionReport]) -> bool {
        let Some(parent) = report.parent_key() else {
            return false;
        };
        let mut sessions = self.sessions.iter();
        sessions.any(|&index| reports[index].key == parent)
    }

    fn has_id_variable(&self) -> bool {
        let Some(set) = self.variable_set else {
            return false;
        };
        let mut variables = set.variables.iter();
        variables.any(|variable| variable.kind == VariableKind::Id)
    }
}

fn is_hosted_by(report: &SessionReport, pid: Pid) -> bool {
    let supervision = report.supervision.as_ref();
    let wrapper = supervision.and_then(|supervision| supervision.wrapper);
    report.is_verified() && (report.pid == Some(pid) || wrapper == Some(pid))
}

/// Whether the process that hosts this session is a supervisor's terminal or its wrapper.
fn is_supervisors_process(report: &SessionReport, pid: Pid) -> bool {
    report.local.hosting == Hosting::Terminal || report.pid != Some(pid)
}

fn is_busy_in_daemon(report: &SessionReport) -> bool {
    report.local.hosting == Hosting::Daemon && report.status == Status::Busy
}
