//! Decides which session a process belongs to, from its ancestors and its variables. Does no I/O.

use std::collections::BTreeSet;

use jiff::Timestamp;

use super::tree::{ProcessInfo, ProcessTree};
use crate::discover::VariableKind;
use crate::os::Pid;

/// The session that has started a process.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum ProcessOwner {
    /// The running session with this index.
    Running(usize),
    /// The session has no row, but its agent may still be running it.
    Unsure {
        agent: &'static str,
        id: Option<String>,
    },
    /// No process is left that could be running the session.
    Ended {
        agent: &'static str,
        id: Option<String>,
    },
}

/// `None` for an agent's own process, and for a process that is no session's. `is_user_program`
/// says whether a process is a terminal, an editor or the like, and is asked only where that
/// decides the answer.
pub fn find_owner(
    tree: &ProcessTree<'_>,
    pid: Pid,
    mut is_user_program: impl FnMut(Pid) -> bool,
) -> Option<ProcessOwner> {
    if tree.is_agent(pid) {
        return None;
    }
    let by_variables = owner_by_variables(tree, pid);
    if let Some(agent_pid) = tree.lineage(pid).find(|&above| tree.is_agent(above)) {
        return owner_below_agent(tree, agent_pid, by_variables);
    }
    let by_variables = by_variables?;
    // A program in a terminal that a session has opened has the variables, but is the user's.
    if tree.lineage(pid).any(&mut is_user_program) {
        return None;
    }
    Some(by_variables)
}

/// Below an agent, the variables only choose among that agent's sessions.
fn owner_below_agent(
    tree: &ProcessTree<'_>,
    agent_pid: Pid,
    by_variables: Option<ProcessOwner>,
) -> Option<ProcessOwner> {
    let sessions = tree.sessions_in(agent_pid);
    if let [index] = *sessions {
        return Some(ProcessOwner::Running(index));
    }
    if let Some(ProcessOwner::Running(index)) = by_variables
        && sessions.contains(&index)
    {
        return by_variables;
    }
    let agent = tree.agents.get(&agent_pid)?;
    Some(ProcessOwner::Unsure { agent, id: None })
}

fn owner_by_variables(tree: &ProcessTree<'_>, pid: Pid) -> Option<ProcessOwner> {
    // A child that has cleared its variables belongs to the same session as its parent.
    let process = tree
        .lineage(pid)
        .take_while(|&above| !tree.is_agent(above))
        .find_map(|above| tree.with_variables(above))?;
    // An agent that was started by another hands on the variables of both.
    // They are taken in the order of their names, so that a tie always ends the same way.
    let variables = process.variables.iter();
    let agents: BTreeSet<_> = variables.map(|variable| variable.agent).collect();
    agents
        .into_iter()
        .map(|agent| owner_among_sessions_of(agent, tree, process))
        .max_by_key(|owner| precedence(tree, owner))
}

/// Orders the owners that several agents' variables name, and the greatest wins. `Ended` is the
/// least, so that in doubt a process is no orphan. Among running sessions the newest wins, since it
/// was started by the others.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum Precedence {
    Ended { agent: &'static str },
    Unsure { agent: &'static str },
    Running { started_at: Option<Timestamp> },
}

fn precedence(tree: &ProcessTree<'_>, owner: &ProcessOwner) -> Precedence {
    match *owner {
        ProcessOwner::Ended { agent, .. } => Precedence::Ended { agent },
        ProcessOwner::Unsure { agent, .. } => Precedence::Unsure { agent },
        ProcessOwner::Running(index) => Precedence::Running {
            started_at: tree.sessions[index].started_at,
        },
    }
}

/// The owner that one agent's variables name.
fn owner_among_sessions_of(
    agent: &'static str,
    tree: &ProcessTree<'_>,
    process: &ProcessInfo,
) -> ProcessOwner {
    let id = process.variable(agent, VariableKind::Id);
    if let Some(index) = id.and_then(|id| find_session(tree, agent, id)) {
        return ProcessOwner::Running(index);
    }

    let may_still_run = match process
        .variable(agent, VariableKind::Pid)
        .and_then(Pid::parse)
    {
        Some(agent_pid) if tree.was_running_at(agent_pid, process.started) => {
            // After `/clear`, the agent's process runs on with another id.
            if let [index] = *tree.sessions_in(agent_pid) {
                return ProcessOwner::Running(index);
            }
            true
        }
        // The agent has exited, though a newer process may have taken its pid.
        Some(_) => false,
        None => may_have_run_since(tree, agent, process.started),
    };
    let id = id.map(str::to_owned);
    if may_still_run {
        ProcessOwner::Unsure { agent, id }
    } else {
        ProcessOwner::Ended { agent, id }
    }
}

fn find_session(tree: &ProcessTree<'_>, agent: &str, id: &str) -> Option<usize> {
    let mut sessions = tree.sessions.iter();
    sessions.position(|session| session.agent == agent && session.has_id(id))
}

/// Whether any of an agent's present processes may have been running at `time` already.
fn may_have_run_since(tree: &ProcessTree<'_>, agent: &str, time: Timestamp) -> bool {
    for session in tree.sessions {
        if session.agent == agent && session.pid.is_none_or(|pid| tree.was_running_at(pid, time)) {
            return true;
        }
    }
    let oldest_unlisted = tree.oldest_unlisted.get(agent);
    oldest_unlisted.is_some_and(|started| *started <= time)
}

#[cfg(test)]
mod tests {
    use std::collections::HashMap;

    use super::*;
    use crate::collect::processes::tree::InheritedVariable;
    use crate::session::{ProcessState, Session};

    const INIT: i64 = 1;
    /// Runs the session `solo`.
    const AGENT: i64 = 10;
    /// Runs the sessions `first` and `second`.
    const DAEMON: i64 = 20;
    const TERMINAL: i64 = 30;
    /// The process whose owner is looked for.
    const CHILD: i64 = 40;
    const NEWER_THAN_CHILD: i64 = 50;
    /// Runs the session `twin`, of another agent.
    const OTHER_AGENT: i64 = 15;

    fn pid(number: i64) -> Pid {
        Pid::new(number).unwrap()
    }

    fn session(number: i64, id: &str) -> Session {
        Session {
            agent: "a".into(),
            id: Some(id.to_owned()),
            pid: Some(pid(number)),
            process: ProcessState::Alive,
            ..Session::default()
        }
    }

    /// The processes have started in the order of their pids.
    fn facts(number: i64, parent: i64) -> ProcessInfo {
        ProcessInfo {
            parent: Some(pid(parent)),
            started: Timestamp::from_second(number).unwrap(),
            variables: Vec::new(),
        }
    }

    /// Each variable is its agent, what it holds, and its value.
    fn owner(
        parent: i64,
        variables: &[(&'static str, VariableKind, &str)],
    ) -> Option<ProcessOwner> {
        let mut child = facts(CHILD, parent);
        for &(agent, holds, value) in variables {
            let value = value.to_owned();
            child.variables.push(InheritedVariable {
                agent,
                holds,
                value,
            });
        }
        let mut processes = HashMap::from([(pid(CHILD), child)]);
        for number in [AGENT, OTHER_AGENT, DAEMON, TERMINAL, NEWER_THAN_CHILD] {
            processes.insert(pid(number), facts(number, INIT));
        }
        let sessions = [
            session(AGENT, "solo"),
            session(DAEMON, "first"),
            session(DAEMON, "second"),
            Session {
                agent: "c".into(),
                ..session(OTHER_AGENT, "twin")
            },
        ];
        let mut tree = ProcessTree::new(processes, &sessions);
        tree.agents.insert(pid(DAEMON), "a");
        find_owner(&tree, pid(CHILD), |above| above == pid(TERMINAL))
    }

    #[test]
    fn an_agent_above_decides_and_else_the_variables_do() {
        let id = |value| ("a", VariableKind::Id, value);
        let agent_pid = |value| ("a", VariableKind::Pid, value);
        let other_agents_id = ("b", VariableKind::Id, "old");
        let twins_id = ("c", VariableKind::Id, "twin");
        let running = |index| Some(ProcessOwner::Running(index));
        let unsure = |id: Option<&str>| {
            let id = id.map(str::to_owned);
            Some(ProcessOwner::Unsure { agent: "a", id })
        };
        let ended = |agent| {
            let id = Some("old".to_owned());
            Some(ProcessOwner::Ended { agent, id })
        };
        let cases = [
            (AGENT, vec![], running(0)),
            (AGENT, vec![id("second")], running(0)),
            (DAEMON, vec![id("second")], running(2)),
            (DAEMON, vec![id("solo")], unsure(None)),
            (DAEMON, vec![], unsure(None)),
            (INIT, vec![], None),
            (INIT, vec![id("first")], running(1)),
            (INIT, vec![id("old")], unsure(Some("old"))),
            (INIT, vec![id("old"), agent_pid("10")], running(0)),
            (INIT, vec![id("old"), agent_pid("20")], unsure(Some("old"))),
            (INIT, vec![id("old"), agent_pid("50")], ended("a")),
            (INIT, vec![id("old"), agent_pid("99")], ended("a")),
            (INIT, vec![other_agents_id], ended("b")),
            (INIT, vec![other_agents_id, id("solo")], running(0)),
            (INIT, vec![id("solo"), twins_id], running(3)),
            (INIT, vec![twins_id, id("solo")], running(3)),
            (TERMINAL, vec![id("solo")], None),
        ];
        for (number, (parent, variables, expected)) in cases.into_iter().enumerate() {
            assert_eq!(owner(parent, &variables), expected, "case {number}");
        }
    }
}
