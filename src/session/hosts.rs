//! The machines that a query goes to.

use std::time::Duration;

/// The name of this machine among the hosts.
pub const LOCAL: &str = "local";

#[derive(Clone)]
pub struct Hosts {
    /// As they were typed, each once.
    pub names: Vec<String>,
    /// The program that reaches them, and its first arguments.
    pub ssh: (String, Vec<String>),
    /// What squadrant is called there.
    pub program: String,
    /// How long each has for an answer.
    pub timeout: Duration,
}

impl Hosts {
    pub fn has_local(&self) -> bool {
        self.names.iter().any(|name| name == LOCAL)
    }

    pub fn others(&self) -> impl Iterator<Item = &String> {
        self.names.iter().filter(|name| *name != LOCAL)
    }
}

/// Marks a session of another machine. Its paths and pids mean nothing here.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Remote {
    /// Whether it passes the filter's projects and directories, which only its host can resolve.
    pub is_in_place: bool,
    /// The session was in its host's first answer, so nobody saw it start.
    pub is_initial: bool,
}
