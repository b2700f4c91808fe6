//! Tells which agent a process is, by its executable and its arguments.
//!
//! The name that the kernel keeps is of no use: Node 24 calls every process `MainThread`.
//!
//! There are two steps. [`recognise`] is cheap enough for every process on the machine, and gives
//! an [`AgentCandidate`]. [`confirm_all`] checks the few candidates, and gives each
//! [`AgentProcess`].

mod arguments;
mod candidate;
mod executable;
mod launchers;
mod rule;

use super::spec::AgentSpec;
use crate::os::{self, ProcessSearch, ProcessTable, System};

pub use arguments::AgentArguments;
pub use candidate::{AgentCandidate, AgentProcess, recognise};
pub(super) use launchers::KnownLaunchers;
pub use rule::{ProcessRule, Proof, Purpose};

/// Searches the process table afresh for this user's processes of one agent, and collects what
/// `visit` makes of each. A reader that has a `Scan` asks that instead.
pub fn filter_map_processes<T>(
    spec: &'static AgentSpec,
    visit: impl FnMut(&AgentProcess<'_>) -> Option<T>,
) -> Vec<T> {
    let candidates = ProcessSearch::default().find(|pid| recognise(&[spec], pid, os::executable));
    let mut launchers = KnownLaunchers::default();
    let processes = confirm_all(spec, &candidates, &ProcessTable::default(), &mut launchers);
    processes.iter().filter_map(visit).collect()
}

/// The confirmed processes of one agent among the `candidates`, without its launchers.
pub(super) fn confirm_all<'a>(
    spec: &AgentSpec,
    candidates: &'a [AgentCandidate],
    table: &ProcessTable,
    launchers: &mut KnownLaunchers,
) -> Vec<AgentProcess<'a>> {
    let mut running: Vec<_> = candidates
        .iter()
        .filter(|candidate| candidate.agent() == spec.name)
        .filter_map(|candidate| candidate.confirm(table))
        .collect();
    if System::CURRENT == System::Windows {
        launchers::remove_shims(&mut running);
    }
    if spec.process.relaunches {
        launchers.remove_from(spec.name, &mut running);
    }
    running
}
