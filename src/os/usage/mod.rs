//! Measures the memory, CPU time and listening ports of processes.

#[cfg(any(target_os = "macos", test))]
mod darwin;
#[cfg(target_os = "linux")]
mod linux;
#[cfg(target_os = "macos")]
mod macos;
#[cfg(target_os = "linux")]
pub mod procfs;
#[cfg(windows)]
mod windows;

use std::collections::HashMap;
use std::time::Duration;

#[cfg(target_os = "linux")]
pub use linux::{Ports, sample};
#[cfg(target_os = "macos")]
pub use macos::{Ports, sample};
#[cfg(windows)]
pub use windows::{Ports, sample};

use super::Pid;
use crate::base::parallel;

/// How many processes a thread looks up at a time.
const LOOKUP_BATCH: usize = 32;

/// The usage of one process at one moment.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct UsageSample {
    pub parent: Option<Pid>,
    pub resident_bytes: u64,
    /// The CPU time of the process, and of the children that it has waited for.
    pub cpu: Duration,
}

/// Knows the children of each process, so that whole trees can be measured.
///
/// For one round of measurements it is cheapest to ask the kernel for the children of each process.
/// From the second round on, an index of all processes is kept. Only new processes are looked up
/// then, since no process moves into a tree that it was not born in.
#[derive(Default)]
pub struct ProcessTrees {
    is_after_first_round: bool,
    /// Empty for as long as no index is kept.
    parents: HashMap<Pid, Option<Pid>>,
    children: HashMap<Pid, Vec<Pid>>,
}

impl ProcessTrees {
    /// Must be called before each round of measurements.
    pub fn refresh(&mut self) {
        if self.is_after_first_round || !kernel_lists_children() {
            self.update_index();
        }
        self.is_after_first_round = true;
    }

    /// Samples `root`, if there is no `root_sample` yet, and the processes below it. A process
    /// that `is_apart` accepts is left out, with all its descendants.
    pub fn tree(
        &self,
        root: Pid,
        root_sample: Option<UsageSample>,
        is_apart: impl Fn(Pid) -> bool,
    ) -> Vec<(Pid, UsageSample)> {
        let Some(root_sample) = root_sample.or_else(|| sample(root)) else {
            return Vec::new();
        };
        let mut tree = vec![(root, root_sample)];
        let mut next = 0;
        while let Some(&(parent, _)) = tree.get(next) {
            for child in self.children(parent) {
                if child == root || is_apart(child) {
                    continue;
                }
                // The pid may have gone to another process since the children were listed.
                if let Some(sample) = sample(child)
                    && sample.parent == Some(parent)
                {
                    tree.push((child, sample));
                }
            }
            next += 1;
        }
        tree
    }

    fn children(&self, pid: Pid) -> Vec<Pid> {
        if self.parents.is_empty() {
            return super::children(pid).unwrap_or_default();
        }
        self.children.get(&pid).cloned().unwrap_or_default()
    }

    fn update_index(&mut self) {
        let pids = super::pids();
        let new_pids: Vec<Pid> = pids
            .iter()
            .copied()
            .filter(|pid| !self.parents.contains_key(pid))
            .collect();
        if new_pids.is_empty() && pids.len() == self.parents.len() {
            return;
        }
        self.forget_all_but(&pids);

        // An orphan has been adopted, perhaps within its tree, so it is looked up again.
        let mut to_look_up = pids;
        to_look_up.retain(|pid| self.is_orphan(*pid));
        to_look_up.extend(new_pids);
        let found = parallel::filter_map(&to_look_up, LOOKUP_BATCH, |&pid| {
            Some((pid, read_parent(pid)))
        });
        self.parents.extend(found);
        self.index_children();
    }

    fn forget_all_but(&mut self, running: &[Pid]) {
        let known = std::mem::take(&mut self.parents);
        for pid in running {
            if let Some(parent) = known.get(pid) {
                self.parents.insert(*pid, *parent);
            }
        }
    }

    /// Whether the index has a parent for `pid` that has ended.
    fn is_orphan(&self, pid: Pid) -> bool {
        match self.parents.get(&pid) {
            Some(Some(parent)) => !self.parents.contains_key(parent),
            _ => false,
        }
    }

    fn index_children(&mut self) {
        self.children.clear();
        for (pid, parent) in &self.parents {
            if let Some(parent) = parent {
                self.children.entry(*parent).or_default().push(*pid);
            }
        }
    }
}

fn kernel_lists_children() -> bool {
    super::children(Pid::INIT).is_some()
}

fn read_parent(pid: Pid) -> Option<Pid> {
    sample(pid)?.parent
}
