//! Finds Codex's running threads, by the locks that its processes hold.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::lock::{LOCKS_FOLDER, ThreadLock};
use super::spec::{NAME, SPEC};
use super::{paths, thread};
use crate::discover::recognition::{AgentProcess, Purpose};
use crate::discover::waiting::{self, ApprovalUi};
use crate::discover::{Evidence, Findings, ReadRequest, Scan, SessionReport};
use crate::input::file;
use crate::os::{self, OpenFile, System};
use crate::session::{Hosting, Session};
use crate::transcript::Call;

/// The shared daemon's socket, within Codex's home.
const DAEMON_SOCKET: &str = "app-server-control/app-server-control.sock";

#[derive(Clone, Copy, PartialEq, Eq)]
enum ProcessRole {
    /// The daemon that all terminals share, which has a socket.
    SharedDaemon,
    EditorServer,
    /// `codex exec`, which is a session even if it holds no lock.
    Exec,
    /// A utility, or a terminal, which runs its own thread only with `--no-daemon` or `-c`.
    Other,
}

pub fn find(
    scan: &Scan,
    request: &ReadRequest,
    home: &Path,
    findings: &mut Findings,
) -> Vec<SessionReport> {
    let locks_folder = home.join(LOCKS_FOLDER);
    findings.watched_directories.push(locks_folder.clone());
    let mut reports = if scan.sandbox().is_some() {
        threads_by_lock_files(scan, request, &locks_folder, findings)
    } else {
        threads_by_processes(scan, request, &locks_folder, findings)
    };
    link_subagents(&mut reports);
    apply_summaries(scan, &mut reports);
    reports
}

/// In a sandbox no lock's holder can be seen, so any lock file may be a running thread.
fn threads_by_lock_files(
    scan: &Scan,
    request: &ReadRequest,
    locks_folder: &Path,
    findings: &mut Findings,
) -> Vec<SessionReport> {
    let listed = file::children(locks_folder, |_| true);
    let lock_files = findings.or_warn(locks_folder, listed).unwrap_or_default();
    let mut reports = Vec::new();
    for lock in lock_files.iter().filter_map(|path| ThreadLock::parse(path)) {
        let session = Session {
            agent: NAME.into(),
            ..Session::default()
        };
        let mut report = SessionReport::new(session, Evidence::default());
        thread::fill(scan, request, &lock, None, &mut report, findings);
        reports.push(report);
    }
    reports
}

fn threads_by_processes(
    scan: &Scan,
    request: &ReadRequest,
    locks_folder: &Path,
    findings: &mut Findings,
) -> Vec<SessionReport> {
    let processes = scan.processes(&SPEC, request);
    let mut reports = Vec::new();
    let mut terminal_directories = HashSet::new();
    for found in &processes {
        let open_files = os::open_files(found.pid);
        let threads = threads_in_process(scan, request, found, &open_files, findings);
        if !threads.is_empty() {
            reports.extend(threads);
            continue;
        }
        match role(found) {
            // Windows shows no files of a process with more rights than ours.
            _ if System::CURRENT == System::Windows && open_files.is_empty() => {
                let mut report = SessionReport::from_process(NAME, found.pid, found.process);
                report.add_note(
                    "no id: its open files can't be listed, as if it ran as administrator",
                );
                reports.push(report);
            }
            ProcessRole::Exec => {
                let mut report = SessionReport::from_process(NAME, found.pid, found.process);
                report.add_note("no id: it holds no thread lock, as with --ephemeral");
                reports.push(report);
            }
            ProcessRole::Other if os::has_terminal(found.pid, &found.process) => {
                terminal_directories.insert(os::cwd(found.pid));
            }
            _ => {}
        }
    }

    // Codex removes a lock as it releases it. So the holder of any other lock has been killed, or
    // runs under another executable, such as an emulator's.
    if may_have_other_locks(locks_folder, &reports) {
        for found in scan.processes_by_name(&SPEC, request) {
            if processes.iter().all(|known| known.pid != found.pid) {
                let open_files = os::open_files(found.pid);
                reports.extend(threads_in_process(
                    scan,
                    request,
                    &found,
                    &open_files,
                    findings,
                ));
            }
        }
    }
    note_detached_threads(&mut reports, &terminal_directories);
    reports
}

fn role(found: &AgentProcess<'_>) -> ProcessRole {
    match found.purpose {
        Purpose::Server if found.arguments.has_option(&["--managed-daemon"]) => {
            ProcessRole::SharedDaemon
        }
        Purpose::Server => ProcessRole::EditorServer,
        Purpose::Session
            if found
                .arguments
                .has_option_or_subcommand(SPEC.headless_flags) =>
        {
            ProcessRole::Exec
        }
        Purpose::Session => ProcessRole::Other,
    }
}

/// Whether the folder has a lock that belongs to none of the `reports`, or can't be listed.
fn may_have_other_locks(locks_folder: &Path, reports: &[SessionReport]) -> bool {
    let Ok(lock_files) = file::children(locks_folder, |_| true) else {
        return true;
    };
    let known_ids: HashSet<&String> = reports
        .iter()
        .filter_map(|report| report.id.as_ref())
        .collect();
    lock_files
        .iter()
        .filter_map(|path| ThreadLock::parse(path))
        .any(|lock| !known_ids.contains(&lock.id))
}

/// A report for each thread whose lock the process holds.
fn threads_in_process(
    scan: &Scan,
    request: &ReadRequest,
    found: &AgentProcess<'_>,
    open_files: &[OpenFile],
    findings: &mut Findings,
) -> Vec<SessionReport> {
    let role = role(found);
    let mut template = SessionReport::from_process(NAME, found.pid, found.process);
    if matches!(role, ProcessRole::SharedDaemon | ProcessRole::EditorServer) {
        // A server's directory is that of whichever terminal started it.
        template.cwd = None;
        template.local.hosting = Hosting::Daemon;
        findings.daemons.push((found.pid, NAME));
    }

    let open_rollouts = newest_rollouts(open_files);
    let mut reports = Vec::new();
    for open_file in open_files {
        let Some(lock) = ThreadLock::parse(&open_file.path) else {
            continue;
        };
        if !os::holds_lock(found.pid, open_file) {
            continue;
        }
        let mut report = template.clone();
        if role == ProcessRole::SharedDaemon {
            report.address = Some(lock.home.join(DAEMON_SOCKET));
        }
        let open_rollout = open_rollouts.get(lock.id.as_str()).copied();
        thread::fill(scan, request, &lock, open_rollout, &mut report, findings);
        reports.push(report);
    }
    reports
}

/// Each thread's newest rollout among the open files, by the thread's id.
fn newest_rollouts(open_files: &[OpenFile]) -> HashMap<&str, &Path> {
    let mut oldest_first: Vec<&Path> = open_files.iter().map(|file| &*file.path).collect();
    oldest_first.sort();
    let mut newest = HashMap::new();
    for path in oldest_first {
        for id in paths::ids_in_name(path) {
            newest.insert(id, path);
        }
    }
    newest
}

/// Notes the threads that live on in the shared daemon after their terminal has closed.
fn note_detached_threads(
    reports: &mut [SessionReport],
    terminal_directories: &HashSet<Option<PathBuf>>,
) {
    // A terminal that has no thread in its own directory may be showing any thread.
    let thread_directories: HashSet<_> = reports.iter().map(|report| &report.cwd).collect();
    if terminal_directories
        .iter()
        .any(|directory| !thread_directories.contains(directory))
    {
        return;
    }
    for report in reports {
        let needs_terminal = report.address.is_some() && report.parent.is_none();
        let lacks_terminal = match report.cwd {
            Some(_) => !terminal_directories.contains(&report.cwd),
            None => terminal_directories.is_empty(),
        };
        if needs_terminal && lacks_terminal {
            report.add_note("no terminal is attached");
        }
    }
}

/// Gives each sub-agent the key of its parent's row.
fn link_subagents(reports: &mut [SessionReport]) {
    let keys_by_id: HashMap<_, _> = reports
        .iter()
        .filter_map(|report| Some((report.id.clone()?, report.key)))
        .collect();
    for report in reports {
        if let Some(parent) = &mut report.parent {
            let key = parent.id.as_ref().and_then(|id| keys_by_id.get(id));
            Arc::make_mut(parent).key = key.copied();
        }
    }
}

/// Gives each thread its status. Threads share a process, so all their pending calls are needed to
/// tell whose command a child process runs.
fn apply_summaries(scan: &Scan, reports: &mut [SessionReport]) {
    let summaries: Vec<_> = reports
        .iter()
        .filter_map(|report| report.summary.clone())
        .collect();
    let pending_calls: Vec<&Call> = summaries
        .iter()
        .flat_map(|summary| &summary.pending)
        .collect();
    for report in reports {
        if let Some(summary) = report.summary.take() {
            waiting::apply_summary(
                scan,
                report,
                summary,
                ApprovalUi::NoTerminalSign,
                &pending_calls,
            );
        }
    }
}
