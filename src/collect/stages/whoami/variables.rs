//! Finds the sessions that a process's environment variables name.

use crate::base::text;
use crate::discover::{SessionReport, SessionVariable, VariableSet};
use crate::os::context::Context;
use crate::session::Hosting;

/// The length to which a session's name is cut in a message.
const MAX_NAME_LENGTH: usize = 40;

/// A variable that is set, and the running sessions that it names.
pub struct VariableMatch {
    pub variable: &'static str,
    /// Indexes of reports.
    pub sessions: Vec<usize>,
}

impl VariableMatch {
    /// Says what the variable names, for a message on why it is not the answer.
    pub fn describe(&self, reports: &[SessionReport]) -> String {
        let variable = self.variable;
        match self.sessions[..] {
            [] => format!("{variable} names no running session"),
            [index] => {
                let report = &reports[index];
                let name = report.best_name().unwrap_or_else(|| report.key.to_string());
                let name = text::clamp(&name, MAX_NAME_LENGTH);
                format!("{variable} names another session ({name})")
            }
            _ => format!("{variable} names {} sessions", self.sessions.len()),
        }
    }
}

/// The variables of one agent or supervisor that are set, the most exact first.
pub struct SetMatches<'a> {
    pub set: &'a VariableSet,
    pub matches: Vec<VariableMatch>,
}

impl<'a> SetMatches<'a> {
    /// If a variable names any of the `preferred` sessions, it is taken to name only those.
    pub fn find(
        set: &'a VariableSet,
        context: &Context,
        reports: &[SessionReport],
        preferred: &[usize],
    ) -> Self {
        let mut matches = Vec::new();
        // A set lists a variable several times in a row if there are several ways to read it.
        for readings in set.variables.chunk_by(|a, b| a.name == b.name) {
            let variable = readings[0].name;
            if context.var(variable).is_none() {
                continue;
            }
            let mut sessions = named_sessions(set, readings, context, reports);
            sessions.retain(|&index| reports[index].is_running());
            if sessions.iter().any(|index| preferred.contains(index)) {
                sessions.retain(|index| preferred.contains(index));
            }
            matches.push(VariableMatch { variable, sessions });
        }
        Self { set, matches }
    }

    /// The first variable that names exactly one session.
    pub fn first_unambiguous(&self) -> Option<&VariableMatch> {
        self.matches.iter().find(|found| found.sessions.len() == 1)
    }
}

/// A looser reading of a variable applies only if the exact one names no session, not even a dead
/// one.
fn named_sessions(
    set: &VariableSet,
    readings: &[SessionVariable],
    context: &Context,
    reports: &[SessionReport],
) -> Vec<usize> {
    let mut named = Vec::new();
    for reading in readings {
        for (index, report) in reports.iter().enumerate() {
            if report.local.hosting != Hosting::Unlisted
                && set.names_session(context, reading, report)
            {
                named.push(index);
            }
        }
        if !named.is_empty() {
            break;
        }
    }
    named
}
