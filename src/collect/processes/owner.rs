//! Whose a process is, by its ancestors and by the variables that it has inherited.

use std::collections::{HashMap, HashSet};

use jiff::Timestamp;

use crate::discover::Holds;
use crate::os::Pid;
use crate::session::Session;

/// Deeper than any real process tree.
const MAX_DEPTH: usize = 1024;

pub struct Facts {
    pub parent: Option<Pid>,
    pub started: Timestamp,
    pub marks: Vec<Mark>,
}

/// A variable by which an agent names a session.
pub struct Mark {
    pub agent: &'static str,
    pub holds: Holds,
    pub value: String,
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub enum Owner {
    /// Its place among the running sessions.
    Running(usize),
    /// The session is no row, though its agent may well run on.
    Unsure {
        agent: &'static str,
        id: Option<String>,
    },
    Ended {
        agent: &'static str,
        id: Option<String>,
    },
}

pub struct Table<'a> {
    pub processes: &'a HashMap<Pid, Facts>,
    pub sessions: &'a [Session],
    /// The agents' own processes, with their launchers and daemons.
    pub agents: HashMap<Pid, &'static str>,
    /// When the oldest process of each agent started that is a session, but has no row.
    pub unlisted_since: HashMap<&'static str, Timestamp>,
    /// The sessions in each process that has any.
    pub hosts: HashMap<Pid, Vec<usize>>,
}

impl Table<'_> {
    /// `pid` and the processes above it.
    pub fn lineage(&self, pid: Pid) -> impl Iterator<Item = Pid> {
        std::iter::successors(Some(pid), |pid| self.processes.get(pid)?.parent).take(MAX_DEPTH)
    }

    /// `is_user_program` says whether a process is a terminal, an editor or the like.
    pub fn owner(&self, pid: Pid, is_user_program: &mut impl FnMut(Pid) -> bool) -> Option<Owner> {
        let is_agent = |pid: &Pid| self.hosts.contains_key(pid) || self.agents.contains_key(pid);
        let line: Vec<_> = self.lineage(pid).take_while(|pid| !is_agent(pid)).collect();
        let agent = self.lineage(pid).find(is_agent);
        let hosted = agent
            .and_then(|agent| self.hosts.get(&agent))
            .map_or(&[][..], Vec::as_slice);
        // A child that has cleared its variables is its parent's.
        let marked = line
            .iter()
            .filter_map(|pid| self.processes.get(pid))
            .find(|facts| !facts.marks.is_empty());
        let named = marked.and_then(|facts| self.named_by(facts));
        match (hosted, named) {
            _ if line.is_empty() => None,
            ([only], _) => Some(Owner::Running(*only)),
            (_, Some(Owner::Running(index))) if hosted.contains(&index) => {
                Some(Owner::Running(index))
            }
            _ if let Some(agent) = agent => Some(Owner::Unsure {
                agent: self.agents.get(&agent).copied()?,
                id: None,
            }),
            // What runs in a terminal that a session has started is the user's, and has only inherited the variables.
            (_, named) => named.filter(|_| !line.iter().any(|pid| is_user_program(*pid))),
        }
    }

    fn named_by(&self, facts: &Facts) -> Option<Owner> {
        let is_older = |pid: &Pid| {
            self.processes
                .get(pid)
                .is_some_and(|agent| agent.started <= facts.started)
        };
        let agents: HashSet<_> = facts.marks.iter().map(|mark| mark.agent).collect();
        let owner = |agent: &'static str| {
            let value = |holds| {
                facts
                    .marks
                    .iter()
                    .find(|mark| mark.agent == agent && mark.holds == holds)
                    .map(|mark| mark.value.clone())
            };
            let (id, pid) = (
                value(Holds::Id),
                value(Holds::Pid).and_then(|pid| Pid::parse(&pid)),
            );
            let mut own = self
                .sessions
                .iter()
                .enumerate()
                .filter(|(_, session)| session.agent == agent);
            // After `/clear` the agent's process has another session. A newer process has only taken its pid.
            let by_pid = pid
                .filter(is_older)
                .and_then(|pid| self.hosts.get(&pid))
                .and_then(|hosted| hosted.first().filter(|_| hosted.len() == 1));
            let may_run = match pid {
                Some(pid) => is_older(&pid),
                None => {
                    own.clone()
                        .any(|(_, session)| session.pid.is_none_or(|pid| is_older(&pid)))
                        || self
                            .unlisted_since
                            .get(agent)
                            .is_some_and(|since| *since <= facts.started)
                }
            };
            match own
                .find(|(_, session)| id.is_some() && session.id == id)
                .map(|(index, _)| index)
                .or(by_pid.copied())
            {
                Some(index) => Owner::Running(index),
                None if may_run => Owner::Unsure { agent, id },
                None => Owner::Ended { agent, id },
            }
        };
        // An agent that was started by another hands on the variables of both. In doubt it is no orphan.
        agents
            .into_iter()
            .map(owner)
            .max_by_key(|owner| match owner {
                Owner::Running(index) => (2, self.sessions[*index].started_at, ""),
                Owner::Unsure { agent, .. } => (1, None, *agent),
                Owner::Ended { agent, .. } => (0, None, *agent),
            })
    }
}
