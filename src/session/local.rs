//! The facts about a session that no column holds.

use std::sync::Arc;

use jiff::Timestamp;

use super::Place;
use crate::os::Pid;
use crate::os::container::Container;

/// What no column holds, and so only the session's own machine knows.
#[derive(Clone, Debug, Default)]
pub struct Local {
    pub hosting: Hosting,
    pub place: Option<Arc<Place>>,
    /// The container that it runs in, whose paths its log has.
    pub container: Option<Arc<Container>>,
    /// The process whose terminal shows a session that a daemon hosts.
    pub client: Option<Pid>,
    /// The branch that its log names.
    pub branch: Option<String>,
    /// The pids among a wait's selectors that have started it.
    pub launchers: Vec<Pid>,
    /// The session has a heartbeat, and has missed it.
    pub has_lapsed: bool,
    /// Moves on whenever a turn ends, even one that began after the last listing.
    pub last_turn: Option<Timestamp>,
}

/// How a session relates to its process.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Hosting {
    #[default]
    Own,
    /// A daemon hosts it, so the process's ancestors and terminal say nothing about it.
    Daemon,
    /// A supervisor's terminal. It is a row only while no agent is found inside.
    Terminal,
    /// Known only from the caller's own variables: an answer for `whoami`, but no row.
    Unlisted,
}
