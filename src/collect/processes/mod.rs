//! Makes the rows of `processes`: the processes that sessions have started or left running.

mod in_use;
mod orphan;
mod owner;
mod read;
mod row;
mod sessions;
mod tree;
mod user_program;

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use jiff::Timestamp;

pub use self::row::{PROCESS_COLUMNS, ProcessRow, from_json};

use self::in_use::Leftover;
use self::owner::ProcessOwner;
use self::sessions::{KnownSessions, OwningSession};
use self::tree::{ProcessInfo, ProcessTree};
use self::user_program::UserPrograms;
use crate::os::connections::{Connections, SocketConnection, SocketRole};
use crate::os::context::Context;
use crate::os::usage::{self, Ports};
use crate::os::{self, Kernel, Pid};
use crate::session::{Query, Session};

struct OwnedProcess {
    pid: Pid,
    owner: ProcessOwner,
}

/// `running` must be all running sessions, with the columns that `query` needs. With `only`, just
/// those processes get a row, and no unrelated process's variables are read.
pub fn find(
    context: &Context,
    query: &Query,
    running: &[Session],
    only: Option<&[Pid]>,
) -> Vec<ProcessRow> {
    let kernel = Kernel::default();
    let tree = read::read_tree(&kernel, running, only);

    let mut user_programs = UserPrograms::new(&kernel);
    let mut owned = Vec::new();
    for pid in candidates(&tree, context.pid, only) {
        if let Some(owner) = owner::find_owner(&tree, pid, |pid| user_programs.includes(pid)) {
            owned.push(OwnedProcess { pid, owner });
        }
    }
    drop_launchers(&mut owned, &tree, context.pid);

    let ended = match oldest_start_without_row(&owned, &tree) {
        Some(start) => sessions::list_ended(context, query, start),
        None => Vec::new(),
    };
    let mut rows = make_rows(owned, &tree, &KnownSessions { running, ended });

    let above_user_programs = user_programs.found().flat_map(|pid| tree.lineage(pid));
    spare_orphans_in_use(&mut rows, &above_user_programs.collect());
    rows
}

/// The wanted processes that may have an owner, in the order of their pids.
fn candidates(tree: &ProcessTree<'_>, caller: Option<Pid>, only: Option<&[Pid]>) -> Vec<Pid> {
    let mut pids = Vec::new();
    for &pid in tree.processes.keys() {
        let is_wanted = match only {
            Some(only) => only.contains(&pid),
            None => Some(pid) != caller,
        };
        if is_wanted && descends_from_a_session(tree, pid) {
            pids.push(pid);
        }
    }
    pids.sort();
    pids
}

fn descends_from_a_session(tree: &ProcessTree<'_>, pid: Pid) -> bool {
    tree.lineage(pid)
        .any(|above| !tree.sessions_in(above).is_empty() || tree.with_variables(above).is_some())
}

/// Drops the processes above an agent or above the caller, unless a running session owns them. A
/// launcher is a part of its agent, and the caller's own shell has not been left behind.
fn drop_launchers(owned: &mut Vec<OwnedProcess>, tree: &ProcessTree<'_>, caller: Option<Pid>) {
    let agents = tree.agents.keys().chain(tree.sessions_by_pid.keys());
    let launchers: HashSet<Pid> = agents
        .chain(&caller)
        .flat_map(|&pid| tree.lineage(pid))
        .collect();
    owned.retain(|process| {
        matches!(process.owner, ProcessOwner::Running(_)) || !launchers.contains(&process.pid)
    });
}

/// When the oldest process started whose owner has to be looked for among the ended sessions.
fn oldest_start_without_row(owned: &[OwnedProcess], tree: &ProcessTree<'_>) -> Option<Timestamp> {
    owned
        .iter()
        .filter(|process| match &process.owner {
            ProcessOwner::Running(_) => false,
            ProcessOwner::Unsure { id, .. } => id.is_some(),
            ProcessOwner::Ended { .. } => true,
        })
        .map(|process| tree.processes[&process.pid].started)
        .min()
}

/// In these rows, every process of an ended session is an orphan.
fn make_rows(
    owned: Vec<OwnedProcess>,
    tree: &ProcessTree<'_>,
    known_sessions: &KnownSessions<'_>,
) -> Vec<ProcessRow> {
    let mut ports = Ports::default();
    if !owned.is_empty() {
        ports.refresh();
    }
    let mut sessions_by_owner = HashMap::new();
    let mut rows = Vec::new();
    for OwnedProcess { pid, owner } in owned {
        let session = sessions_by_owner
            .entry(owner)
            .or_insert_with_key(|owner| known_sessions.look_up(owner));
        if let Some(row) = read_row(pid, &tree.processes[&pid], session, &mut ports) {
            rows.push(row);
        }
    }
    rows
}

/// `None` if the process has exited meanwhile.
fn read_row(
    pid: Pid,
    facts: &ProcessInfo,
    owner: &OwningSession,
    ports: &mut Ports,
) -> Option<ProcessRow> {
    let sample = usage::sample(pid)?;
    Some(ProcessRow {
        pid,
        parent: facts.parent,
        program: os::executable_name(pid),
        session: Arc::clone(&owner.session),
        is_orphaned: owner.has_ended,
        ports: ports.for_process(pid).map(sorted_and_distinct),
        memory: sample.resident_bytes.try_into().ok(),
        cpu_seconds: sample.cpu.as_secs().try_into().ok(),
        started_at: Some(facts.started),
        cwd: os::cwd(pid),
        host: None,
        note: None,
    })
}

fn sorted_and_distinct(mut ports: Vec<u16>) -> Vec<u16> {
    ports.sort_unstable();
    ports.dedup();
    ports
}

/// A process that is still in use is no orphan, and gets a note that says why.
fn spare_orphans_in_use(rows: &mut [ProcessRow], above_user_programs: &HashSet<Pid>) {
    let connections = Connections::default();
    let mut leftovers = Vec::new();
    for row in rows.iter().filter(|row| row.is_orphaned) {
        leftovers.push(Leftover {
            pid: row.pid,
            parent: row.parent,
            connections: read_connections(&connections, row.pid),
            is_above_user_program: above_user_programs.contains(&row.pid),
        });
    }

    let reasons = in_use::find_reasons(&leftovers);
    for row in rows {
        if let Some(reason) = reasons.get(&row.pid) {
            row.is_orphaned = false;
            row.note = Some(reason.note().to_owned());
        }
    }
}

fn read_connections(all: &Connections, pid: Pid) -> Option<Vec<SocketConnection>> {
    let mut connections = all.for_process(pid)?;
    // A headless browser has no window, but may connect to the display for its graphics card.
    connections.retain(|connection| {
        connection.role != SocketRole::DisplayClient || !user_program::is_headless_browser(pid)
    });
    Some(connections)
}
