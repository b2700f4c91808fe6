//! The variables by which agents and supervisors tell their children which session they are in.

use super::report::SessionReport;
use crate::os::Pid;
use crate::os::context::Context;

/// An environment variable that an agent or supervisor sets for its children.
pub struct SessionVariable {
    pub name: &'static str,
    pub kind: VariableKind,
    /// Tells whether a value of the variable names a session.
    pub names_session: fn(&str, &SessionReport) -> bool,
}

/// The kind of value that a [`SessionVariable`] has.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum VariableKind {
    /// The session's id.
    Id,
    /// The pid of the session's process.
    Pid,
    /// Something else that leads to the session, such as its supervisor's name for it.
    Other,
}

impl SessionVariable {
    /// A variable that holds the pid of the session's process.
    pub const fn pid(name: &'static str) -> Self {
        Self {
            name,
            kind: VariableKind::Pid,
            names_session: |pid, report| report.pid.is_some() && report.pid == Pid::parse(pid),
        }
    }

    /// A variable that holds the session's id.
    pub const fn id(name: &'static str) -> Self {
        Self {
            name,
            kind: VariableKind::Id,
            names_session: |id, report| report.has_id(id),
        }
    }
}

/// The variables of one agent or supervisor.
pub struct VariableSet {
    /// The name of the agent or supervisor.
    pub name: &'static str,
    pub variables: &'static [SessionVariable],
    /// A supervisor's variables can name a session of any agent, and an agent's only its own.
    pub is_supervisor: bool,
}

impl VariableSet {
    /// Whether the caller's value of `variable` names this session.
    pub fn names_session(
        &self,
        context: &Context,
        variable: &SessionVariable,
        report: &SessionReport,
    ) -> bool {
        if !self.is_supervisor && report.agent != self.name {
            return false;
        }
        context
            .text_var(variable.name)
            .is_some_and(|value| (variable.names_session)(value, report))
    }

    /// Whether the caller's value of any of these variables names this session.
    pub fn any_names_session(&self, context: &Context, report: &SessionReport) -> bool {
        self.variables
            .iter()
            .any(|variable| self.names_session(context, variable, report))
    }
}
