//! The facts about this machine's processes from which their owners are told.

use std::collections::HashMap;
use std::iter;

use jiff::Timestamp;

use crate::discover::VariableKind;
use crate::os::Pid;
use crate::session::Session;

/// Deeper than any real process tree. Pids that are reused meanwhile could form a loop.
const MAX_DEPTH: usize = 1024;

pub struct ProcessInfo {
    pub parent: Option<Pid>,
    pub started: Timestamp,
    pub variables: Vec<InheritedVariable>,
}

impl ProcessInfo {
    /// The value of the agent's first variable that holds an id, or a pid.
    pub fn variable(&self, agent: &str, holds: VariableKind) -> Option<&str> {
        self.variables
            .iter()
            .find(|variable| variable.agent == agent && variable.holds == holds)
            .map(|variable| variable.value.as_str())
    }
}

/// A variable by which an agent has told a process its session.
pub struct InheritedVariable {
    pub agent: &'static str,
    pub holds: VariableKind,
    pub value: String,
}

pub struct ProcessTree<'a> {
    pub processes: HashMap<Pid, ProcessInfo>,
    /// All running sessions.
    pub sessions: &'a [Session],
    /// The sessions in each process that has any, as indexes into `sessions`.
    pub sessions_by_pid: HashMap<Pid, Vec<usize>>,
    /// The agent of each process that is an agent, its launcher or its daemon.
    pub agents: HashMap<Pid, &'static str>,
    /// For each agent, the start of its oldest process that is a session but has no row.
    pub oldest_unlisted: HashMap<&'static str, Timestamp>,
}

impl<'a> ProcessTree<'a> {
    /// A tree whose `agents` and `oldest_unlisted` have yet to be filled.
    pub fn new(processes: HashMap<Pid, ProcessInfo>, sessions: &'a [Session]) -> Self {
        let mut sessions_by_pid: HashMap<Pid, Vec<usize>> = HashMap::new();
        for (index, session) in sessions.iter().enumerate() {
            if let Some(pid) = session.verified_pid() {
                sessions_by_pid.entry(pid).or_default().push(index);
            }
        }
        Self {
            processes,
            sessions,
            sessions_by_pid,
            agents: HashMap::new(),
            oldest_unlisted: HashMap::new(),
        }
    }

    /// `pid` and the processes above it, nearest first.
    pub fn lineage(&self, pid: Pid) -> impl Iterator<Item = Pid> {
        iter::successors(Some(pid), |pid| self.processes.get(pid)?.parent).take(MAX_DEPTH)
    }

    pub fn sessions_in(&self, pid: Pid) -> &[usize] {
        match self.sessions_by_pid.get(&pid) {
            Some(indexes) => indexes,
            None => &[],
        }
    }

    pub fn is_agent(&self, pid: Pid) -> bool {
        self.sessions_by_pid.contains_key(&pid) || self.agents.contains_key(&pid)
    }

    /// The facts about a process, if it has inherited any agent's variables.
    pub fn with_variables(&self, pid: Pid) -> Option<&ProcessInfo> {
        let facts = self.processes.get(&pid);
        facts.filter(|facts| !facts.variables.is_empty())
    }

    /// Whether the process that has this pid now was already running at `time`.
    pub fn was_running_at(&self, pid: Pid, time: Timestamp) -> bool {
        let facts = self.processes.get(&pid);
        facts.is_some_and(|facts| facts.started <= time)
    }
}
