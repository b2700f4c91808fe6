//! Reads the process table, with the agents' variables that each process has inherited.

use std::collections::{HashMap, HashSet};

use super::tree::{InheritedVariable, ProcessInfo, ProcessTree};
use crate::agents;
use crate::base::{parallel, text};
use crate::discover::recognition::{self, Purpose};
use crate::discover::{SessionVariable, VariableKind};
use crate::os::{self, Kernel, Pid, RunState, ancestors};
use crate::session::Session;

/// With `only`, variables are read just for those processes and their ancestors.
pub fn read_tree<'a>(
    kernel: &Kernel,
    sessions: &'a [Session],
    only: Option<&[Pid]>,
) -> ProcessTree<'a> {
    let mut tree = ProcessTree::new(read_processes(kernel, only), sessions);
    recognise_agents(&mut tree);
    tree
}

fn read_processes(kernel: &Kernel, only: Option<&[Pid]>) -> HashMap<Pid, ProcessInfo> {
    let reader = VariableReader::new();
    let wanted = only.map(with_ancestors);
    let processes = parallel::filter_map(&os::program_pids(), 16, |&pid| {
        let process = kernel.process(pid).found()?;
        if process.state == RunState::Zombie {
            return None;
        }
        let variables = match &wanted {
            Some(wanted) if !wanted.contains(&pid) => Vec::new(),
            _ => reader.read(pid),
        };
        let facts = ProcessInfo {
            parent: process.parent,
            started: process.started,
            variables,
        };
        Some((pid, facts))
    });
    processes.into_iter().collect()
}

fn with_ancestors(pids: &[Pid]) -> HashSet<Pid> {
    pids.iter()
        .flat_map(|&pid| ancestors::list(pid))
        .map(|ancestor| ancestor.pid)
        .collect()
}

/// Reads the variables that hold a session's id or pid from the environment of processes.
struct VariableReader {
    /// Each variable, with the agent that sets it.
    variables: Vec<(&'static str, &'static SessionVariable)>,
    names: Vec<&'static str>,
}

impl VariableReader {
    fn new() -> Self {
        let mut variables = Vec::new();
        let mut names = Vec::new();
        for spec in agents::specs().iter() {
            for variable in spec.variables {
                if variable.kind != VariableKind::Other {
                    variables.push((spec.name, variable));
                    names.push(variable.name);
                }
            }
        }
        Self { variables, names }
    }

    fn read(&self, pid: Pid) -> Vec<InheritedVariable> {
        os::variables(pid, &self.names)
            .into_iter()
            .filter_map(|(name, value)| self.interpret(name, &value))
            .collect()
    }

    fn interpret(&self, name: &str, value: &str) -> Option<InheritedVariable> {
        let (agent, variable) = self
            .variables
            .iter()
            .find(|(_, variable)| variable.name == name)?;
        Some(InheritedVariable {
            agent,
            holds: variable.kind,
            value: text::clean(value)?,
        })
    }
}

fn recognise_agents(tree: &mut ProcessTree<'_>) {
    let specs = agents::specs();
    let pids: Vec<Pid> = tree.processes.keys().copied().collect();
    let recognised = parallel::filter_map(&pids, 64, |&pid| {
        recognition::recognise(&specs, pid, os::executable)
    });
    for process in recognised {
        let pid = process.pid();
        let agent = process.agent();
        tree.agents.insert(pid, agent);
        if process.purpose == Purpose::Session && tree.sessions_in(pid).is_empty() {
            let started = tree.processes[&pid].started;
            let oldest = tree.oldest_unlisted.entry(agent).or_insert(started);
            *oldest = started.min(*oldest);
        }
    }
}
