//! Finds the terminal that shows a thread of Codex's shared daemon.

use super::lock;
use super::pairing::{self, DaemonThread, TerminalInterface};
use super::spec::{NAME, SPEC};
use crate::agents::agent::IN_A_SERVER;
use crate::discover::recognition::{self, AgentProcess, Purpose};
use crate::discover::{ReadRequest, Scan, SessionReport};
use crate::os::{self, Pid};
use crate::session::{Hosting, Inferred, Lookups, Session};

/// With one of these arguments, `codex` can run in a terminal for long without showing any of the
/// daemon's threads.
#[rustfmt::skip]
const NON_INTERFACE_ARGUMENTS: &[&str] = &[
    "exec", "e", "review", "login", "logout", "mcp", "sandbox", "debug", "apply", "cloud", "queue",
    "agents", "--remote", "--no-daemon",
];

/// The process of the interface that shows a session. This scans the process table.
pub fn find_process_showing(
    session: &Session,
    all: &[&Session],
    title_of: &mut dyn FnMut(Pid) -> Option<String>,
) -> Result<Pid, &'static str> {
    let roots: Vec<&Session> = all
        .iter()
        .copied()
        .filter(|other| is_in_shared_daemon(other) && root_thread(other, all).key == other.key)
        .collect();
    let root_key = root_thread(session, all).key;
    let Some(thread_index) = roots.iter().position(|root| root.key == root_key) else {
        return Err(IN_A_SERVER);
    };

    let mut interfaces = recognition::filter_map_processes(&SPEC, as_interface);
    for interface in &mut interfaces {
        interface.title = title_of(interface.pid);
    }
    let threads: Vec<_> = roots.into_iter().map(as_thread).collect();
    match pairing::pair_threads(&threads, &interfaces)[thread_index] {
        Some(interface) => Ok(interface.pid),
        None => Err("no single Codex interface fits it, by directory or by title"),
    }
}

/// Gives the daemon's threads the terminals of their interfaces, where directories settle that.
pub fn infer_terminals(scan: &Scan, request: &ReadRequest, reports: &mut [SessionReport]) {
    if !request.lookups.contains(Lookups::TTY) {
        return;
    }
    // A sub-agent has no interface of its own.
    let roots: Vec<_> = reports
        .iter_mut()
        .filter(|report| is_in_shared_daemon(report) && report.parent.is_none())
        .collect();
    if roots.is_empty() {
        return;
    }

    let processes = scan.processes(&SPEC, request);
    let interfaces: Vec<_> = processes.iter().filter_map(as_interface).collect();
    let threads: Vec<_> = roots.iter().map(|report| as_thread(report)).collect();
    let paired = pairing::pair_threads(&threads, &interfaces);
    for (report, interface) in roots.into_iter().zip(paired) {
        if let Some(interface) = interface {
            report.tty = Some(interface.tty.clone());
            report.inferred |= Inferred::TTY;
        }
    }
}

/// Only the shared daemon has an address. An editor's server has none.
pub fn is_in_shared_daemon(session: &Session) -> bool {
    session.agent == NAME && session.local.hosting == Hosting::Daemon && session.address.is_some()
}

/// The session's topmost ancestor in the same process. A sub-agent is shown where that thread is.
pub fn root_thread<'a>(session: &'a Session, all: &[&'a Session]) -> &'a Session {
    let mut current = session;
    // The bound ends a loop of parents.
    for _ in 1..all.len() {
        let parent = all
            .iter()
            .find(|other| current.parent_key() == Some(other.key) && other.pid == current.pid);
        match parent {
            Some(parent) => current = parent,
            None => break,
        }
    }
    current
}

fn as_thread(session: &Session) -> DaemonThread<'_> {
    DaemonThread {
        id: session.id.as_deref(),
        name: session.name.as_deref(),
        cwd: session.cwd.as_deref(),
    }
}

/// The process as an interface with no title yet, if it is a client of the daemon in a terminal.
pub fn as_interface(found: &AgentProcess<'_>) -> Option<TerminalInterface> {
    let tty = found.process.tty?.to_string();
    if found.purpose != Purpose::Session
        || found
            .arguments
            .has_option_or_subcommand(NON_INTERFACE_ARGUMENTS)
        || has_lock_open(found.pid)
    {
        return None;
    }
    // `--cd` moves the threads, and not the process.
    let chosen_directory = found
        .arguments
        .option_value(&["-C", "--cd"])
        .unwrap_or_default();
    let cwd = os::cwd(found.pid)?.join(chosen_directory);
    Some(TerminalInterface {
        pid: found.pid,
        tty,
        cwd: cwd.canonicalize().ok()?,
        title: None,
    })
}

/// A process that has a lock open runs its own thread.
fn has_lock_open(pid: Pid) -> bool {
    os::open_files(pid)
        .iter()
        .any(|file| lock::is_in_locks_folder(&file.path))
}
