//! Leaves out the processes of an agent that only start it again.

use std::collections::{HashMap, HashSet};
use std::time::Duration;

use super::candidate::AgentProcess;
use crate::os::{self, Pid};

/// Node has started its threads by this age.
const BOOT: Duration = Duration::from_millis(100);
/// A launcher has started the agent by this age, even under load.
const LOADING: Duration = Duration::from_secs(30);

/// The processes of each agent that only start it again, with other options. One outlives its child by a
/// moment, and is known then only by having been seen before.
pub type Launchers = HashMap<&'static str, HashSet<Pid>>;

pub fn remove_launchers(running: &mut Vec<AgentProcess<'_>>, known: &mut HashSet<Pid>) {
    let groups: HashMap<_, _> = running
        .iter()
        .map(|found| (found.pid, found.process.group))
        .collect();
    // A tool's shell has a process group of its own.
    let launcher = |child: &AgentProcess<'_>| {
        child
            .process
            .parent
            .filter(|pid| groups.get(pid) == Some(&child.process.group))
    };
    known.retain(|pid| groups.contains_key(pid));
    known.extend(running.iter().filter_map(launcher));
    running.retain(|found| {
        !known.contains(&found.pid) && (launcher(found).is_some() || !may_yet_launch(found))
    });
}

/// A launcher loads for seconds before it starts its child. A session soon starts some program, such as git.
fn may_yet_launch(found: &AgentProcess<'_>) -> bool {
    let age = jiff::Timestamp::now()
        .duration_since(found.process.started)
        .unsigned_abs();
    std::thread::sleep(BOOT.saturating_sub(age));
    age < LOADING && os::is_loading(found.pid)
}
