//! What processes hold: memory, CPU time and listening ports.

#[cfg(any(target_os = "macos", test))]
mod darwin;
#[cfg(target_os = "linux")]
mod linux;
#[cfg(target_os = "macos")]
mod macos;
#[cfg(target_os = "linux")]
pub mod procfs;

use std::collections::HashMap;
use std::time::Duration;

#[cfg(target_os = "linux")]
pub use linux::{Ports, sample};
#[cfg(target_os = "macos")]
pub use macos::{Ports, sample};

use super::Pid;
use crate::base::parallel;

/// One process at one moment.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Sample {
    pub parent: Option<Pid>,
    pub resident_bytes: u64,
    /// Its own, and that of the children that it has waited for.
    pub cpu: Duration,
}

/// Who is whose child.
///
/// For one measurement it is cheapest to ask each thread for its children. For many, a list of all processes is
/// kept, and only newcomers are looked up, since no process moves into a tree that it was not born in.
#[derive(Default)]
pub struct Census {
    has_been_used: bool,
    parents: HashMap<Pid, Option<Pid>>,
    children: HashMap<Pid, Vec<Pid>>,
}

impl Census {
    /// To be called before each round of measurements.
    pub fn refresh(&mut self) {
        if self.has_been_used || super::children(Pid::INIT).is_none() {
            self.list();
        }
        self.has_been_used = true;
    }

    fn children(&self, pid: Pid) -> Vec<Pid> {
        let children = if self.parents.is_empty() {
            super::children(pid)
        } else {
            self.children.get(&pid).cloned()
        };
        children.unwrap_or_default()
    }

    fn list(&mut self) {
        let pids = super::pids();
        let newcomers: Vec<_> = pids
            .iter()
            .copied()
            .filter(|pid| !self.parents.contains_key(pid))
            .collect();
        if newcomers.is_empty() && pids.len() == self.parents.len() {
            return;
        }
        let known = std::mem::take(&mut self.parents);
        self.parents = pids
            .iter()
            .filter_map(|pid| Some((*pid, *known.get(pid)?)))
            .collect();
        // An orphan has been adopted, perhaps within its tree.
        let is_orphan = |pid: &&Pid| {
            self.parents
                .get(pid)
                .copied()
                .flatten()
                .is_some_and(|parent| !self.parents.contains_key(&parent))
        };
        let unknown: Vec<_> = pids
            .iter()
            .filter(is_orphan)
            .copied()
            .chain(newcomers)
            .collect();
        let parent_of = |pid: &Pid| Some((*pid, sample(*pid).and_then(|sample| sample.parent)));
        self.parents
            .extend(parallel::filter_map(&unknown, 32, parent_of));

        self.children.clear();
        for (pid, parent) in &self.parents {
            if let Some(parent) = parent {
                self.children.entry(*parent).or_default().push(*pid);
            }
        }
    }

    /// `root` and the processes below it, less the branches that start where `is_apart` says.
    pub fn tree(&self, root: Pid, is_apart: impl Fn(Pid) -> bool) -> Vec<(Pid, Sample)> {
        let mut tree = Vec::from_iter(sample(root).map(|sample| (root, sample)));
        let mut next = 0;
        while let Some(&(parent, _)) = tree.get(next) {
            for child in self.children(parent) {
                if child != root
                    && !is_apart(child)
                    && let Some(sample) =
                        sample(child).filter(|sample| sample.parent == Some(parent))
                {
                    tree.push((child, sample));
                }
            }
            next += 1;
        }
        tree
    }
}
