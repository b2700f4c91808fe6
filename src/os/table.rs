//! The process table at one moment, each part of it read only when it is first asked for.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, OnceLock};

use super::{Kernel, Lookup, Pid, Process, Program};
use crate::base::parallel::{self, lock};

/// Deeper than any real process tree. Pids that are reused during a walk could form a loop.
const MAX_ANCESTORS: usize = 1024;

#[derive(Default)]
pub struct Table {
    kernel: Kernel,
    parents: Mutex<HashMap<Pid, Option<Pid>>>,
    programs: Mutex<HashMap<Pid, Option<Arc<Program>>>>,
    /// Only where the system can't name one process's children.
    families: OnceLock<HashMap<Pid, Vec<Pid>>>,
}

impl Table {
    pub fn process(&self, pid: Pid) -> Lookup {
        self.kernel.process(pid)
    }

    /// Whether pids in Claude's `domain` mean the same here.
    pub fn is_local_domain(&self, domain: &str) -> bool {
        self.kernel.is_local_domain(domain)
    }

    pub fn program(&self, pid: Pid) -> Option<Arc<Program>> {
        lock(&self.programs)
            .entry(pid)
            .or_insert_with(|| super::program(pid, |_| true).map(Arc::new))
            .clone()
    }

    /// Whether a process's standard input is a terminal.
    pub fn reads_terminal(&self, pid: Pid) -> bool {
        let input = super::open_files(pid)
            .into_iter()
            .find(|file| file.descriptor == 0);
        let device = input
            .as_ref()
            .and_then(|file| file.path.to_str()?.strip_prefix("/dev/"));
        device.is_some_and(|name| name.starts_with("pts/") || name.starts_with("tty"))
    }

    /// `first` and the processes above it, nearest first, each looked up only when reached.
    pub fn lineage(&self, first: Option<Pid>) -> impl Iterator<Item = Pid> {
        let mut last = None;
        std::iter::from_fn(move || {
            last = last.map_or(first, |pid| self.parent(pid));
            last
        })
        .take(MAX_ANCESTORS)
    }

    fn parent(&self, pid: Pid) -> Option<Pid> {
        if pid == Pid::INIT {
            return None;
        }
        if let Some(known) = lock(&self.parents).get(&pid) {
            return *known;
        }
        let parent = self.process(pid).found().and_then(|process| process.parent);
        lock(&self.parents).insert(pid, parent);
        parent
    }

    pub fn children(&self, pid: Pid) -> Vec<(Pid, Process)> {
        let pids = super::children(pid)
            .or_else(|| self.families().get(&pid).cloned())
            .unwrap_or_default();
        pids.into_iter()
            .filter_map(|child| Some((child, self.process(child).found()?)))
            .collect()
    }

    fn families(&self) -> &HashMap<Pid, Vec<Pid>> {
        self.families.get_or_init(|| {
            let mut families: HashMap<_, Vec<_>> = HashMap::new();
            let link = |pid: &Pid| Some((self.process(*pid).found()?.parent?, *pid));
            for (parent, child) in parallel::filter_map(&super::pids(), 32, link) {
                families.entry(parent).or_default().push(child);
            }
            families
        })
    }
}
