//! The processes of the other sessions, and which of them a signal would reach.

use std::collections::HashSet;

use regex_lite::Regex;

use crate::os::usage::{Ports, ProcessTrees};
use crate::os::{self, Kernel, Pid, ancestors};
use crate::session::Session;
use crate::shell::signal::Victims;

/// The kernel keeps this much of a program's name.
const SHORT_NAME: usize = 15;

pub struct Neighbour {
    /// Its session's place in the listing.
    pub session: usize,
    pub pid: Pid,
    group: Option<Pid>,
    pub name: String,
    /// For matching, never for showing.
    pub command_line: String,
}

/// Each session's process and those below it. What the caller has started is the caller's to end.
pub fn find(sessions: &[Session], caller: Option<&Session>) -> Vec<Neighbour> {
    let roots: HashSet<_> = sessions
        .iter()
        .filter(|session| session.is_verified())
        .filter_map(|session| session.pid)
        .collect();
    let is_own = |session: &Session| {
        caller.is_some_and(|caller| {
            session.pid == caller.pid || session.parent_key() == Some(caller.key)
        })
    };
    let (mut census, kernel, mut found) = (ProcessTrees::default(), Kernel::default(), Vec::new());
    census.refresh();
    for (session, root) in sessions
        .iter()
        .enumerate()
        .filter(|(_, session)| session.is_verified() && !is_own(session))
    {
        let tree = root
            .pid
            .map(|root| census.tree(root, |pid| roots.contains(&pid)))
            .unwrap_or_default();
        found.extend(tree.into_iter().map(|(pid, _)| {
            Neighbour {
                session,
                pid,
                group: kernel
                    .process(pid)
                    .found()
                    .and_then(|process| process.group),
                name: ancestors::short_name(&kernel, pid).unwrap_or_default(),
                command_line: os::program(pid, |_| true)
                    .map(|program| program.words().collect::<Vec<_>>().join(" "))
                    .unwrap_or_default(),
            }
        }));
    }
    found
}

pub fn among<'a>(neighbours: &'a [Neighbour], victims: &Victims) -> Vec<&'a Neighbour> {
    let all = neighbours.iter();
    match victims {
        Victims::Number(number) => match number.strip_prefix('-') {
            Some("1") => all.collect(),
            Some(group) => all
                .filter(|other| other.group.is_some() && other.group == Pid::parse(group))
                .collect(),
            None => all
                .filter(|other| Some(other.pid) == Pid::parse(number))
                .collect(),
        },
        Victims::Matching {
            pattern,
            in_command_line,
        } => {
            let Ok(pattern) = Regex::new(pattern) else {
                return Vec::new();
            };
            all.filter(|other| {
                pattern.is_match(if *in_command_line {
                    &other.command_line
                } else {
                    &other.name
                })
            })
            .collect()
        }
        Victims::Named(name) => all
            .filter(|other| {
                *name == other.name
                    || other.name.len() >= SHORT_NAME && name.starts_with(&other.name)
            })
            .collect(),
        Victims::ListeningOn(port) => {
            let mut ports = Ports::default();
            ports.refresh();
            all.filter(|other| {
                ports
                    .for_process(other.pid)
                    .is_some_and(|held| held.contains(port))
            })
            .collect()
        }
    }
}
