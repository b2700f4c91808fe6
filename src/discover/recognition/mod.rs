//! Tells which agent a process is, by its executable and its arguments. The name that the kernel keeps is
//! of no use: Node 24 calls every process `MainThread`.

mod arguments;
mod candidate;
mod launchers;
mod rule;

use self::launchers::remove_launchers;
use super::spec::AgentSpec;
use crate::os::{self, Scanner, Table};

pub use arguments::Arguments;
pub use candidate::{AgentProcess, Candidate, recognise};
pub use launchers::Launchers;
pub use rule::{Proof, Purpose, Rule};

/// This user's processes of one agent, by a scan of their own.
pub fn each_process<T>(
    spec: &'static AgentSpec,
    visit: impl FnMut(&AgentProcess<'_>) -> Option<T>,
) -> Vec<T> {
    let candidates = Scanner::default().find(|pid| recognise(&[spec], pid, os::executable));
    confirm(spec, &candidates, &Table::default(), &mut Launchers::new())
        .iter()
        .filter_map(visit)
        .collect()
}

/// The processes of one agent among the candidates.
pub fn confirm<'a>(
    spec: &AgentSpec,
    candidates: &'a [Candidate],
    table: &Table,
    launchers: &mut Launchers,
) -> Vec<AgentProcess<'a>> {
    let own: Vec<_> = candidates
        .iter()
        .filter(|candidate| candidate.agent() == spec.name)
        .collect();
    let mut running: Vec<_> = own
        .iter()
        .filter_map(|candidate| candidate.confirm(table))
        .collect();
    if spec.process.relaunches {
        remove_launchers(&mut running, launchers.entry(spec.name).or_default());
    }
    running
}
