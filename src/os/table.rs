//! The process table at one moment, each part of it read only when it is first asked for.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, OnceLock};

use super::{CommandLine, Kernel, Pid, Process, ProcessLookup, ancestors};
use crate::base::parallel::{self, lock};

/// How many processes a thread looks up at a time.
const LOOKUP_BATCH: usize = 32;

/// The kernel's process table, with caches that last for one listing.
#[derive(Default)]
pub struct ProcessTable {
    kernel: Kernel,
    parents: Mutex<HashMap<Pid, Option<Pid>>>,
    programs: Mutex<HashMap<Pid, Option<Arc<CommandLine>>>>,
    /// Filled only on a system that can't list the children of a single process.
    children_by_parent: OnceLock<HashMap<Pid, Vec<Pid>>>,
}

impl ProcessTable {
    pub fn process(&self, pid: Pid) -> ProcessLookup {
        self.kernel.process(pid)
    }

    /// Whether the pids in a Claude `pidDomain` name the same processes as they do here.
    pub fn is_local_domain(&self, domain: &str) -> bool {
        self.kernel.is_local_domain(domain)
    }

    pub fn program(&self, pid: Pid) -> Option<Arc<CommandLine>> {
        lock(&self.programs)
            .entry(pid)
            .or_insert_with(|| super::program(pid, |_| true).map(Arc::new))
            .clone()
    }

    /// Whether a process's standard input is a terminal.
    pub fn reads_terminal(&self, pid: Pid) -> bool {
        super::reads_terminal(pid)
    }

    /// `first` and the processes above it, nearest first, each looked up only when reached.
    pub fn ancestry(&self, first: Option<Pid>) -> impl Iterator<Item = Pid> {
        // `iter::successors` would look up each parent one step before it is asked for.
        let mut current = None;
        let pids = std::iter::from_fn(move || {
            current = match current {
                None => first,
                Some(pid) => self.parent(pid),
            };
            current
        });
        pids.take(ancestors::MAX_DEPTH)
    }

    fn parent(&self, pid: Pid) -> Option<Pid> {
        if pid == Pid::INIT {
            return None;
        }
        if let Some(cached) = lock(&self.parents).get(&pid) {
            return *cached;
        }
        let parent = self.read_parent(pid);
        lock(&self.parents).insert(pid, parent);
        parent
    }

    fn read_parent(&self, pid: Pid) -> Option<Pid> {
        self.process(pid).found()?.parent
    }

    pub fn children(&self, pid: Pid) -> Vec<(Pid, Process)> {
        let mut children = Vec::new();
        for child in self.child_pids(pid) {
            if let ProcessLookup::Found(process) = self.process(child) {
                children.push((child, process));
            }
        }
        children
    }

    fn child_pids(&self, pid: Pid) -> Vec<Pid> {
        if let Some(pids) = super::children(pid) {
            return pids;
        }
        let by_parent = self
            .children_by_parent
            .get_or_init(|| self.group_by_parent());
        by_parent.get(&pid).cloned().unwrap_or_default()
    }

    fn group_by_parent(&self) -> HashMap<Pid, Vec<Pid>> {
        let pairs = parallel::filter_map(&super::pids(), LOOKUP_BATCH, |&child| {
            let parent = self.read_parent(child)?;
            Some((parent, child))
        });
        let mut by_parent: HashMap<Pid, Vec<Pid>> = HashMap::new();
        for (parent, child) in pairs {
            by_parent.entry(parent).or_default().push(child);
        }
        by_parent
    }
}
