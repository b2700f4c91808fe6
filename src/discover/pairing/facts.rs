//! The plain data about processes and sessions from which they are paired.

use jiff::Timestamp;

/// What is known of a running process.
#[derive(Default)]
pub struct ProcessFacts {
    pub started: Timestamp,
    /// When the process last wrote to its terminal. `None` if it is not used from one.
    pub last_output: Option<Timestamp>,
    pub mode: StartMode,
}

/// What a process was told to do on its command line.
#[derive(Default, PartialEq, Eq)]
pub enum StartMode {
    /// The process begins a new session.
    #[default]
    Fresh,
    /// The process resumes a session, whose id is given here if it is known.
    Resuming(Option<String>),
    /// The process exits after one turn.
    OneShot,
}

/// What is known of a logged session.
///
/// Some agents leave a mark in their logs that is the same for all that one process does. Two
/// sessions with the same mark were in the same process, though the mark doesn't say in which.
#[derive(Default)]
pub struct SessionFacts {
    pub id: String,
    pub began: Timestamp,
    /// Since when the session has been idle. `None` while a turn is open.
    pub idle_since: Option<Timestamp>,
    pub last_active: Timestamp,
    pub order: OrderInProcess,
    /// Whether the log shows that the session's process has exited.
    pub has_process_exited: bool,
    /// The mark of the process that began the session.
    pub creator_mark: Option<String>,
    /// The mark of the process that used the session last.
    pub latest_mark: Option<String>,
}

/// Whether a session was the first in the process that began it.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum OrderInProcess {
    #[default]
    Unknown,
    /// The session began as its process started.
    First,
    /// The process had had another session before.
    Later,
}
