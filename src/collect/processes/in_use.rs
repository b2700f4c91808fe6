//! Decides which of the processes that ended sessions have left are still in use. Does no I/O.
//!
//! Ending a process may end those below it, and break the one above it. So a family, which is a
//! leftover with all leftovers below it, is in use as a whole. The topmost process stands for the
//! family.

use std::collections::{HashMap, HashSet};
use std::iter;

use crate::os::Pid;
use crate::os::connections::{Endpoint, SocketConnection, SocketRole};

/// A process whose session has ended.
pub struct Leftover {
    pub pid: Pid,
    pub parent: Option<Pid>,
    /// `None` if the process's connections can't be seen.
    pub connections: Option<Vec<SocketConnection>>,
    pub is_above_user_program: bool,
}

/// Why a leftover is no orphan.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum UseReason {
    Client,
    Window,
    UserProgram,
    Unknown,
}

impl UseReason {
    pub fn note(self) -> &'static str {
        match self {
            Self::Client => "a program is connected to it",
            Self::Window => "it has a window",
            Self::UserProgram => "a program of yours runs below it",
            Self::Unknown => "its connections can't be seen",
        }
    }
}

/// The reason for each leftover that is in use. The other leftovers are orphans.
pub fn find_reasons(leftovers: &[Leftover]) -> HashMap<Pid, UseReason> {
    let family_of = find_families(leftovers);
    let holders = families_by_socket(leftovers, &family_of);
    let mut graph = UseGraph::default();
    for leftover in leftovers {
        graph.add(leftover, family_of[&leftover.pid], &holders);
    }
    let family_reasons = graph.into_used_families();

    let mut reasons = HashMap::new();
    for (pid, family) in family_of {
        if let Some(&reason) = family_reasons.get(&family) {
            reasons.insert(pid, reason);
        }
    }
    reasons
}

/// Maps each leftover to the topmost leftover above it, which may be itself.
fn find_families(leftovers: &[Leftover]) -> HashMap<Pid, Pid> {
    let pids: HashSet<Pid> = leftovers.iter().map(|leftover| leftover.pid).collect();
    let mut parents = HashMap::new();
    for leftover in leftovers {
        if let Some(parent) = leftover.parent
            && pids.contains(&parent)
        {
            parents.insert(leftover.pid, parent);
        }
    }

    let mut family_of = HashMap::new();
    for &pid in &pids {
        let lineage = iter::successors(Some(pid), |pid| parents.get(pid).copied());
        // The limit ends a loop, which reused pids could form.
        let topmost = lineage.take(pids.len()).last().unwrap_or(pid);
        family_of.insert(pid, topmost);
    }
    family_of
}

/// The families that hold each end of a connection.
fn families_by_socket(
    leftovers: &[Leftover],
    family_of: &HashMap<Pid, Pid>,
) -> HashMap<Endpoint, Vec<Pid>> {
    let mut holders: HashMap<Endpoint, Vec<Pid>> = HashMap::new();
    for leftover in leftovers {
        let family = family_of[&leftover.pid];
        for connection in leftover.connections.iter().flatten() {
            holders.entry(connection.local).or_default().push(family);
        }
    }
    holders
}

/// Records who uses each family.
#[derive(Default)]
struct UseGraph {
    /// The families that something other than a leftover uses.
    used_from_outside: Vec<(Pid, UseReason)>,
    /// For each family, the families that it uses.
    used_by_family: HashMap<Pid, Vec<(Pid, UseReason)>>,
}

impl UseGraph {
    fn add(&mut self, leftover: &Leftover, family: Pid, holders: &HashMap<Endpoint, Vec<Pid>>) {
        if leftover.is_above_user_program {
            self.used_from_outside
                .push((family, UseReason::UserProgram));
        }
        let Some(connections) = &leftover.connections else {
            self.used_from_outside.push((family, UseReason::Unknown));
            return;
        };
        for connection in connections {
            let reason = match connection.role {
                SocketRole::Server => UseReason::Client,
                SocketRole::DisplayClient => UseReason::Window,
                SocketRole::Client => continue,
            };
            let Some(users) = connection.peer.and_then(|end| holders.get(&end)) else {
                self.used_from_outside.push((family, reason));
                continue;
            };
            for &user in users {
                let used = self.used_by_family.entry(user).or_default();
                used.push((family, reason));
            }
        }
    }

    /// A family is in use if it is used from outside, or by another family that is in use.
    fn into_used_families(mut self) -> HashMap<Pid, UseReason> {
        let mut reasons = HashMap::new();
        let mut pending = self.used_from_outside;
        while let Some((family, reason)) = pending.pop() {
            reasons.entry(family).or_insert(reason);
            if let Some(used) = self.used_by_family.remove(&family) {
                pending.extend(used);
            }
        }
        reasons
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn connection(own: u64, other: u64, role: SocketRole) -> SocketConnection {
        SocketConnection {
            local: Endpoint::Unix(own),
            peer: Some(Endpoint::Unix(other)),
            role,
        }
    }

    fn leftover(pid: i64, parent: i64, connections: &[SocketConnection]) -> Leftover {
        Leftover {
            pid: Pid::new(pid).unwrap(),
            parent: Pid::new(parent),
            connections: Some(connections.to_vec()),
            is_above_user_program: false,
        }
    }

    fn reasons(leftovers: &[Leftover]) -> Vec<(i32, UseReason)> {
        let mut reasons: Vec<_> = find_reasons(leftovers)
            .into_iter()
            .map(|(pid, reason)| (pid.get(), reason))
            .collect();
        reasons.sort_by_key(|(pid, _)| *pid);
        reasons
    }

    #[test]
    fn a_client_keeps_the_whole_family_and_the_servers_that_it_needs() {
        let from_outside = connection(1, 99, SocketRole::Server);
        let to_database = connection(2, 3, SocketRole::Client);
        let shell = leftover(10, 1, &[]);
        let server = leftover(11, 10, &[from_outside, to_database]);
        let database = leftover(20, 1, &[connection(3, 2, SocketRole::Server)]);
        let crawler = leftover(30, 1, &[connection(4, 98, SocketRole::Client)]);
        assert_eq!(
            reasons(&[shell, server, database, crawler]),
            [10, 11, 20].map(|pid| (pid, UseReason::Client))
        );
    }

    #[test]
    fn leftovers_that_use_only_each_other_are_orphans() {
        let display = leftover(10, 1, &[connection(1, 2, SocketRole::Server)]);
        let window = || leftover(20, 1, &[connection(2, 1, SocketRole::DisplayClient)]);
        assert_eq!(reasons(&[display, window()]), []);
        assert_eq!(reasons(&[window()]), [(20, UseReason::Window)]);
    }

    #[test]
    fn a_process_that_cannot_be_inspected_is_no_orphan() {
        let hidden = Leftover {
            pid: Pid::INIT,
            parent: None,
            connections: None,
            is_above_user_program: false,
        };
        assert_eq!(reasons(&[hidden]), [(1, UseReason::Unknown)]);
    }
}
