//! Finds the threads whose terminal has gone on to a new one, by `/new` or by a restart.
//!
//! Codex keeps such a thread loaded for a minute, and records nothing of the switch.

use std::collections::{HashMap, HashSet};
use std::path::Path;

use jiff::{SignedDuration, Timestamp};

use super::client;
use super::spec::SPEC;
use crate::base::time;
use crate::discover::{ReadRequest, Scan, SessionReport};
use crate::input::file::Stamp;
use crate::os::Pid;
use crate::session::{Hosting, Session, Status};

/// Codex's minute, with some slack. A thread that outstays this is still in use somewhere.
const LINGER: SignedDuration = SignedDuration::from_secs(70);

pub fn mark(scan: &Scan, request: &ReadRequest, reports: &mut [SessionReport]) {
    let sessions: Vec<&Session> = reports.iter().map(|report| &**report).collect();
    let mut replaced = HashSet::new();
    for threads in group_neighbours(&sessions) {
        let loads = recent_loads(&threads, scan.now);
        if loads.is_empty() {
            continue;
        }
        let terminals = count_terminals(scan, request, threads[0]);
        for thread in threads {
            let is_idle = thread.status == Status::Idle;
            if is_idle && is_replaced(thread.local.last_turn, &loads, terminals) {
                replaced.insert(thread.key);
            }
        }
    }
    if replaced.is_empty() {
        return;
    }
    let roots = sessions
        .iter()
        .map(|session| client::root_thread(session, &sessions));
    let marks: Vec<bool> = roots.map(|root| replaced.contains(&root.key)).collect();
    for (report, mark) in reports.iter_mut().zip(marks) {
        report.local.is_replaced = mark;
    }
}

/// The threads that share their process and directory with another. Sub-agents don't count.
fn group_neighbours<'a>(sessions: &[&'a Session]) -> Vec<Vec<&'a Session>> {
    let mut groups: HashMap<(Pid, &Path), Vec<&Session>> = HashMap::new();
    for session in sessions {
        if let (Some(pid), Some(cwd), None) = (session.pid, &session.cwd, &session.parent) {
            groups.entry((pid, cwd)).or_default().push(session);
        }
    }
    let groups = groups.into_values();
    groups.filter(|threads| threads.len() > 1).collect()
}

/// When the latest threads were loaded, which is when their locks were made.
fn recent_loads(threads: &[&Session], now: Timestamp) -> Vec<Timestamp> {
    let load_time = |thread: &&Session| Stamp::at(thread.record.as_ref()?).ok()?.modified;
    let loads = threads.iter().filter_map(load_time);
    loads
        .filter(|loaded| *loaded >= time::before(now, LINGER))
        .collect()
}

/// How many terminals may show this thread or its neighbours.
fn count_terminals(scan: &Scan, request: &ReadRequest, thread: &Session) -> usize {
    if thread.local.hosting == Hosting::OwnProcess {
        return 1;
    }
    if !client::is_in_shared_daemon(thread) {
        return 0;
    }
    let processes = scan.processes(&SPEC, request);
    let interfaces = processes.iter().filter_map(client::as_interface);
    interfaces
        .filter(|interface| Some(&interface.cwd) == thread.cwd.as_ref())
        .count()
}

/// Whether each terminal has loaded another thread since this one's last turn. With no terminal,
/// the threads are shown by something else, such as an editor, which may show them all.
fn is_replaced(last_turn: Option<Timestamp>, loads: &[Timestamp], terminals: usize) -> bool {
    let Some(last_turn) = last_turn else {
        return false;
    };
    let successors = loads.iter().filter(|loaded| **loaded > last_turn).count();
    terminals > 0 && successors >= terminals
}
