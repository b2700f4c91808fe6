//! The facts about a session that no column holds.

use std::sync::Arc;

use jiff::Timestamp;

use super::Place;
use crate::os::Pid;
use crate::os::container::Container;

/// No column holds these facts, so as a rule only the session's own machine knows them.
#[derive(Clone, Debug, Default)]
pub struct LocalFacts {
    pub hosting: Hosting,
    pub place: Option<Arc<Place>>,
    /// The container that the session runs in. The paths in its log are the container's.
    pub container: Option<Arc<Container>>,
    /// The process whose terminal shows a session that a daemon hosts.
    pub client: Option<Pid>,
    /// The branch that the session's log names.
    pub branch: Option<String>,
    /// The pids among the selectors of `wait` that have started the session.
    pub launchers: Vec<Pid>,
    /// Whether the session has a heartbeat that is overdue.
    pub is_heartbeat_overdue: bool,
    /// The session's terminal has gone on to a new session, and the agent has yet to unload this one.
    pub is_replaced: bool,
    /// The session is a sub-agent: its parent's model has started it, and reads its replies.
    pub is_subagent: bool,
    /// Whether the row stands for a log, and says nothing of whether its session runs.
    pub is_log: bool,
    /// Why the guard has the user asked, for `top`.
    pub guard_reason: Option<String>,
    /// When the last turn ended. This reveals a turn that began and ended between two listings.
    pub last_turn: Option<Timestamp>,
}

/// How a session relates to its process.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Hosting {
    /// The process is the session's own.
    #[default]
    OwnProcess,
    /// A daemon hosts the session, so the process's ancestors and terminal say nothing about it.
    Daemon,
    /// The session is a supervisor's terminal, which has a row only while no agent is found in it.
    Terminal,
    /// Only the caller's variables tell of the session. `whoami` prints it, but no listing does.
    Unlisted,
}
