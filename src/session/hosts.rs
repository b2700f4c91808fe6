//! The machines that a query goes to.

use std::time::Duration;

/// The name of this machine among the hosts.
pub const LOCAL: &str = "local";

#[derive(Clone)]
pub struct Hosts {
    /// The hosts as they were typed, without repeats.
    pub names: Vec<String>,
    /// The program that reaches the hosts, and its first arguments.
    pub ssh: (String, Vec<String>),
    /// The command that runs squadrant on the hosts.
    pub program: String,
    /// How long each host may take to answer.
    pub timeout: Duration,
}

impl Hosts {
    pub fn has_local(&self) -> bool {
        self.names.iter().any(|name| name == LOCAL)
    }

    /// The hosts apart from this machine.
    pub fn remote_names(&self) -> impl Iterator<Item = &String> {
        self.names.iter().filter(|name| *name != LOCAL)
    }
}

/// Marks a session of another machine, whose paths and pids mean nothing here.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Remote {
    /// Whether the session passes the filter's paths, which only its host can resolve.
    pub passes_path_filters: bool,
    /// Whether the session was in its host's first answer, so nobody saw it start.
    pub is_initial: bool,
}
