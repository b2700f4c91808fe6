//! Leaves out launchers: the processes of an agent that only start it again, with other options.

use std::collections::{HashMap, HashSet};
use std::time::Duration;

use jiff::Timestamp;

use super::candidate::AgentProcess;
use crate::os::{self, Pid};

/// Node has started its threads by this age.
const NODE_STARTUP: Duration = Duration::from_millis(100);
/// A launcher has started the agent by this age, even under load.
const MAX_LAUNCH_TIME: Duration = Duration::from_secs(30);

/// The launchers that have been seen, by agent. A launcher outlives its child by a moment, and is
/// then known only from an earlier listing.
#[derive(Default)]
pub struct KnownLaunchers(HashMap<&'static str, HashSet<Pid>>);

/// The process group of each of an agent's processes.
type ProcessGroups = HashMap<Pid, Option<Pid>>;

impl KnownLaunchers {
    /// Removes the launchers from the `running` processes of an agent, and remembers them.
    pub(super) fn remove_from(&mut self, agent: &'static str, running: &mut Vec<AgentProcess<'_>>) {
        let groups: ProcessGroups = running
            .iter()
            .map(|found| (found.pid, found.process.group))
            .collect();
        let known = self.0.entry(agent).or_default();
        known.retain(|pid| groups.contains_key(pid));
        known.extend(
            running
                .iter()
                .filter_map(|found| launcher_of(found, &groups)),
        );

        running.retain(|found| !known.contains(&found.pid));
        running.retain(|found| launcher_of(found, &groups).is_some() || !may_yet_launch(found));
    }
}

/// Removes each process whose child is a program of the same name, with the same arguments.
/// Windows has no `exec`, so the shims of Scoop, Volta and Python stay while the agent runs.
pub(super) fn remove_shims(running: &mut Vec<AgentProcess<'_>>) {
    let mut shims = HashSet::new();
    for child in running.iter() {
        let is_its_shim = |other: &&AgentProcess<'_>| {
            child.process.parent == Some(other.pid)
                && other.arguments == child.arguments
                && os::executable_name(other.pid) == os::executable_name(child.pid)
        };
        shims.extend(running.iter().find(is_its_shim).map(|shim| shim.pid));
    }
    running.retain(|found| !shims.contains(&found.pid));
}

/// The parent of `child`, if that is the same agent in the same process group. An agent that was
/// started by a tool's shell is in another group.
fn launcher_of(child: &AgentProcess<'_>, groups: &ProcessGroups) -> Option<Pid> {
    let parent = child.process.parent?;
    let parents_group = *groups.get(&parent)?;
    (parents_group == child.process.group).then_some(parent)
}

/// Whether a process may be a launcher that has yet to start its child. A launcher loads for
/// seconds before that, whereas a session soon starts some program, such as git.
///
/// This waits for a process that is too young to tell.
fn may_yet_launch(found: &AgentProcess<'_>) -> bool {
    let age = Timestamp::now()
        .duration_since(found.process.started)
        .unsigned_abs();
    std::thread::sleep(NODE_STARTUP.saturating_sub(age));
    age < MAX_LAUNCH_TIME && os::is_loading(found.pid)
}
