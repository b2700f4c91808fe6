//! The variables by which agents and supervisors tell their children which session they are in.

use super::report::SessionReport;
use crate::os::Pid;
use crate::os::context::Context;

/// A variable that an agent or supervisor sets for its children.
pub struct Variable {
    pub name: &'static str,
    pub holds: Holds,
    /// Whether this value names this session.
    pub names: fn(&str, &SessionReport) -> bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Holds {
    Id,
    Pid,
    Other,
}

impl Variable {
    pub const fn pid(name: &'static str) -> Self {
        Self {
            name,
            holds: Holds::Pid,
            names: |pid, report| report.pid.is_some() && report.pid == Pid::parse(pid),
        }
    }

    pub const fn id(name: &'static str) -> Self {
        Self {
            name,
            holds: Holds::Id,
            names: |id, report| report.has_id(id),
        }
    }
}

/// The variables of one agent or supervisor.
pub struct VariableSet {
    pub name: &'static str,
    pub variables: &'static [Variable],
    pub is_supervisor: bool,
}

impl VariableSet {
    /// Whether `variable`, as the caller has it, names this session.
    pub fn names(&self, context: &Context, variable: &Variable, report: &SessionReport) -> bool {
        (self.is_supervisor || report.agent == self.name)
            && context
                .text_var(variable.name)
                .is_some_and(|value| (variable.names)(value, report))
    }

    pub fn may_name(&self, context: &Context, report: &SessionReport) -> bool {
        self.variables
            .iter()
            .any(|variable| self.names(context, variable, report))
    }
}
