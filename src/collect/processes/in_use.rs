//! Which of the processes that ended sessions have left are still being used. The others are orphans.
//!
//! Ending a process may end those below it, and break the one above it. So a family is in use as a whole.

use std::collections::{HashMap, HashSet};

use crate::os::Pid;
use crate::os::connections::{Connection, End, Role};

/// A process whose session has ended.
pub struct Leftover {
    pub pid: Pid,
    pub parent: Option<Pid>,
    /// `None` if they can't be seen.
    pub connections: Option<Vec<Connection>>,
    pub is_above_user_program: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Use {
    Client,
    Window,
    UserProgram,
    Unknown,
}

impl Use {
    pub fn note(self) -> &'static str {
        match self {
            Self::Client => "a program is connected to it",
            Self::Window => "it has a window",
            Self::UserProgram => "a program of yours runs below it",
            Self::Unknown => "its connections can't be seen",
        }
    }
}

/// The use of each process that has one.
pub fn find(leftovers: &[Leftover]) -> HashMap<Pid, Use> {
    let families = families(leftovers);
    let mut holders: HashMap<End, Vec<Pid>> = HashMap::new();
    for leftover in leftovers {
        for connection in leftover.connections.iter().flatten() {
            holders
                .entry(connection.own)
                .or_default()
                .push(families[&leftover.pid]);
        }
    }

    // The families that something else uses, and for each family those that it uses.
    let mut used: Vec<(Pid, Use)> = Vec::new();
    let mut needs: HashMap<Pid, Vec<(Pid, Use)>> = HashMap::new();
    for leftover in leftovers {
        let family = families[&leftover.pid];
        if leftover.is_above_user_program {
            used.push((family, Use::UserProgram));
        }
        let Some(connections) = &leftover.connections else {
            used.push((family, Use::Unknown));
            continue;
        };
        for connection in connections {
            let how = match connection.role {
                Role::Server => Use::Client,
                Role::Window => Use::Window,
                Role::Client => continue,
            };
            match connection.other.and_then(|other| holders.get(&other)) {
                None => used.push((family, how)),
                Some(users) => {
                    for user in users {
                        needs.entry(*user).or_default().push((family, how));
                    }
                }
            }
        }
    }

    let mut uses = HashMap::new();
    while let Some((family, how)) = used.pop() {
        uses.entry(family).or_insert(how);
        used.extend(needs.remove(&family).unwrap_or_default());
    }
    families
        .into_iter()
        .filter_map(|(pid, family)| Some((pid, *uses.get(&family)?)))
        .collect()
}

/// The topmost leftover above each one, which may be itself.
fn families(leftovers: &[Leftover]) -> HashMap<Pid, Pid> {
    let pids: HashSet<_> = leftovers.iter().map(|leftover| leftover.pid).collect();
    let parents: HashMap<_, _> = leftovers
        .iter()
        .filter_map(|leftover| {
            Some((
                leftover.pid,
                leftover.parent.filter(|parent| pids.contains(parent))?,
            ))
        })
        .collect();
    let top = |pid| {
        std::iter::successors(Some(pid), |pid| parents.get(pid).copied())
            .take(pids.len())
            .last()
    };
    pids.iter()
        .map(|pid| (*pid, top(*pid).unwrap_or(*pid)))
        .collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Each process is its pid, its parent's, and its sockets as their own number, their peer's and their role.
    type Case<'a> = &'a [(i64, i64, &'a [(u64, u64, Role)])];

    fn used(case: Case<'_>) -> Vec<(i32, Use)> {
        let connection = |(own, other, role): &(u64, u64, Role)| Connection {
            own: End::Unix(*own),
            other: Some(End::Unix(*other)),
            role: *role,
        };
        let leftovers = case.iter().map(|(pid, parent, sockets)| Leftover {
            pid: Pid::new(*pid).unwrap(),
            parent: Pid::new(*parent),
            connections: Some(sockets.iter().map(connection).collect()),
            is_above_user_program: false,
        });
        let mut uses = Vec::from_iter(
            find(&Vec::from_iter(leftovers))
                .into_iter()
                .map(|(pid, how)| (pid.get(), how)),
        );
        uses.sort_by_key(|(pid, _)| *pid);
        uses
    }

    #[test]
    fn a_client_keeps_the_whole_family_and_the_servers_that_it_needs() {
        let shell = (10, 1, &[][..]);
        let server = (11, 10, &[(1, 99, Role::Server), (2, 3, Role::Client)][..]);
        let database = (20, 1, &[(3, 2, Role::Server)][..]);
        let crawler = (30, 1, &[(4, 98, Role::Client)][..]);
        assert_eq!(
            used(&[shell, server, database, crawler]),
            [10, 11, 20].map(|pid| (pid, Use::Client))
        );
    }

    #[test]
    fn leftovers_that_use_only_each_other_are_orphans() {
        let display = (10, 1, &[(1, 2, Role::Server)][..]);
        let window = (20, 1, &[(2, 1, Role::Window)][..]);
        assert_eq!(used(&[display, window]), []);
        assert_eq!(used(&[window]), [(20, Use::Window)]);
    }

    #[test]
    fn a_process_that_cannot_be_inspected_is_no_orphan() {
        let hidden = Leftover {
            pid: Pid::INIT,
            parent: None,
            connections: None,
            is_above_user_program: false,
        };
        assert_eq!(find(&[hidden])[&Pid::INIT], Use::Unknown);
    }
}
