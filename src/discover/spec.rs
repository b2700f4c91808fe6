//! What is constant about an agent.

use std::path::PathBuf;

use super::recognition::ProcessRule;
use super::variable::{SessionVariable, VariableSet};
use crate::os::ProcessTable;
use crate::os::context::Context;
use crate::session::Status;
use crate::transcript::Tools;

pub struct AgentSpec {
    /// The value of the `agent` column.
    pub name: &'static str,
    /// The directory that shows that the agent is installed.
    pub home: fn(&Context) -> Option<PathBuf>,
    /// The statuses that the agent's reader can tell.
    pub statuses: &'static [Status],
    /// The variables by which the agent tells its children their session, the most exact first.
    pub variables: &'static [SessionVariable],
    pub process: ProcessRule,
    /// Whether the agent's records list all its sessions, so that no listing looks for it in the
    /// process table.
    pub has_registry: bool,
    /// Whether each sub-agent is a session of its own, which only its `parent` ties to another.
    pub has_subagent_sessions: bool,
    pub request_log: RequestLog,
    /// The flags with which the agent takes one turn and asks nobody.
    pub headless_flags: &'static [&'static str],
    /// The programs that the agent starts whether or not a pending call is approved.
    pub helpers: &'static [&'static str],
    /// Why no other process can be seen, if the caller is in this agent's sandbox.
    pub sandbox: fn(&Context, &ProcessTable) -> Option<&'static str>,
    /// Each row of the agent's logs has one of these texts. A log in which most have none is not
    /// understood.
    pub row_marks: &'static [&'static str],
    /// The tools that the agent's model can call.
    pub tools: Tools,
    /// The ignored files that the agent puts in its worktrees, which are nobody's work.
    pub worktree_marks: &'static [&'static str],
}

/// What a session's transcript tells of the requests to the model.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum RequestLog {
    None,
    /// It has the session's own requests.
    Own,
    /// It also has those of the sub-agents that are sessions, whose own transcripts add nothing.
    WithSubagentSessions,
}

impl AgentSpec {
    pub const DEFAULT: Self = Self {
        name: "",
        home: |_| None,
        statuses: &[Status::Idle, Status::Busy, Status::Waiting],
        variables: &[],
        process: ProcessRule::NONE,
        has_registry: false,
        has_subagent_sessions: false,
        request_log: RequestLog::None,
        headless_flags: &[],
        helpers: &[],
        sandbox: |_, _| None,
        row_marks: &[],
        tools: Tools::NONE,
        worktree_marks: &[],
    };

    pub fn variable_set(&self) -> VariableSet {
        VariableSet {
            name: self.name,
            variables: self.variables,
            is_supervisor: false,
        }
    }
}
