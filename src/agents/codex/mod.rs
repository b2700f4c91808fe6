//! Codex, whose processes hold a lock on `thread-writer-locks/<id>.lock` for each thread that they host.
//!
//! The host is usually one daemon that all terminals share. The terminals themselves hold nothing.

mod call;
mod client;
mod event;
mod history;
mod hook;
mod installation;
mod lock;
mod pairing;
mod rollout;
mod spec;
mod thread;
mod titles;

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use jiff::Timestamp;

use self::lock::{LOCKS, Lock};
use self::spec::{NAME, SPEC, THREAD_VARIABLE};
use self::thread::Rollouts;
use self::titles::TitleCache;
use super::Agent;
use crate::discover::recognition::{AgentProcess, Purpose};
use crate::discover::waiting::{self, Screen};
use crate::discover::{AgentSpec, Evidence, Findings, Request, Scan, SessionReport, processes};
use crate::hook::HookProtocol;
use crate::input::file;
use crate::os::{self, Pid};
use crate::session::{Fields, Hosting, Session, Status};
use crate::transcript::Call;
use crate::transcript::Format;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Host {
    /// The shared daemon, which has a socket.
    Daemon,
    /// An editor's server.
    Server,
    /// `codex exec`, which is a session even if it holds no lock.
    Exec,
    /// A terminal, which hosts its own thread only with `--no-daemon` or `-c`, or a utility.
    Other,
}

#[derive(Default)]
pub struct Codex {
    titles: TitleCache,
}

impl Agent for Codex {
    fn spec(&self) -> &'static AgentSpec {
        &SPEC
    }

    fn hook(&self) -> Option<&'static dyn HookProtocol> {
        Some(&hook::CodexHook)
    }

    fn formats(&self) -> &'static [&'static Format] {
        const FORMATS: &[&Format] = &[&rollout::FORMAT];
        FORMATS
    }

    fn running(&self, scan: &Scan, request: &Request) -> Findings {
        let mut findings = processes::if_installed(&SPEC, scan, |home, findings| {
            findings.directories.push(home.join(LOCKS));
            let mut reports = match scan.sandbox() {
                Some(_) => unseen_threads(scan, request, home, findings),
                None => hosted_threads(scan, request, home, findings),
            };
            relate(&mut reports);
            judge(scan, &mut reports);
            if request.fields.contains(Fields::TITLE) {
                self.titles.fill(&mut reports, findings);
            }
            client::infer_terminals(scan, request, &mut reports);
            reports
        });
        if scan.context.var(THREAD_VARIABLE).is_some() && scan.sandbox().is_some() {
            findings.daemons.push((Pid::INIT, NAME));
        }
        findings
    }

    fn ended(&self, scan: &Scan, request: &Request, since: Timestamp) -> Findings {
        let mut findings = history::read(scan, request, since);
        if request.fields.contains(Fields::TITLE) {
            let mut reports = std::mem::take(&mut findings.reports);
            self.titles.fill(&mut reports, &mut findings);
            findings.reports = reports;
        }
        findings
    }

    fn client_of(
        &self,
        session: &Session,
        everyone: &[&Session],
        title_of: &mut dyn FnMut(Pid) -> Option<String>,
    ) -> Result<Pid, &'static str> {
        client::find_process_showing(session, everyone, title_of)
    }
}

fn hosted_threads(
    scan: &Scan,
    request: &Request,
    home: &Path,
    findings: &mut Findings,
) -> Vec<SessionReport> {
    let running = scan.processes(&SPEC, request);
    let mut reports = Vec::new();
    let mut terminals = Vec::new();
    for found in &running {
        let host = host_of(found);
        let threads = held_threads(scan, request, found, findings);
        let base = || SessionReport::of_process(NAME, found.pid, found.process);
        if threads.is_empty() && host == Host::Exec {
            let mut report = base();
            report.add_note("no id: it holds no thread lock, as with --ephemeral");
            reports.push(report);
        } else if threads.is_empty() && host == Host::Other && found.process.terminal.is_some() {
            terminals.push(base().session.cwd);
        }
        reports.extend(threads);
    }
    // Codex removes a lock as it lets go, so one that is left has been killed or has a holder in disguise.
    let held: HashSet<_> = reports
        .iter()
        .filter_map(|report| report.id.clone())
        .collect();
    let is_left = |path: &PathBuf| Lock::at(path).is_some_and(|lock| !held.contains(&lock.id));
    if file::children(&home.join(LOCKS), |_| true).map_or(true, |paths| paths.iter().any(is_left)) {
        for found in scan.processes_by_name(&SPEC, request) {
            if running.iter().all(|known| known.pid != found.pid) {
                reports.extend(held_threads(scan, request, &found, findings));
            }
        }
    }
    note_detached(&mut reports, &terminals);
    reports
}

fn held_threads(
    scan: &Scan,
    request: &Request,
    found: &AgentProcess<'_>,
    findings: &mut Findings,
) -> Vec<SessionReport> {
    let (pid, host) = (found.pid, host_of(found));
    let mut base = SessionReport::of_process(NAME, pid, found.process);
    if matches!(host, Host::Daemon | Host::Server) {
        // Its directory is that of whichever terminal started it.
        base.cwd = None;
        base.local.hosting = Hosting::Daemon;
        findings.daemons.push((pid, NAME));
    }
    let files = os::open_files(pid);
    let locks = files
        .iter()
        .filter_map(|open| Lock::at(&open.path).filter(|_| os::holds_lock(pid, open)));
    let mut rollouts: Vec<_> = files.iter().map(|open| &open.path).collect();
    rollouts.sort();
    let newest: HashMap<_, _> = rollouts
        .into_iter()
        .flat_map(|path| thread::ids_in_name(path).map(move |id| (id, path)))
        .collect();
    let mut reports = Vec::new();
    for lock in locks {
        let open_rollout = newest.get(&*lock.id).copied().cloned();
        base.address = (host == Host::Daemon)
            .then(|| lock.home.join("app-server-control/app-server-control.sock"));
        reports.push(locked_thread(
            scan,
            request,
            &lock,
            open_rollout,
            base.clone(),
            findings,
        ));
    }
    reports
}

fn host_of(found: &AgentProcess<'_>) -> Host {
    match found.purpose {
        Purpose::Server if found.arguments.has(&["--managed-daemon"]) => Host::Daemon,
        Purpose::Server => Host::Server,
        Purpose::Session if found.arguments.has_any(SPEC.headless_flags) => Host::Exec,
        Purpose::Session => Host::Other,
    }
}

/// In the sandbox no lock's holder can be seen, so any lock file may be a running thread.
fn unseen_threads(
    scan: &Scan,
    request: &Request,
    home: &Path,
    findings: &mut Findings,
) -> Vec<SessionReport> {
    let locks = home.join(LOCKS);
    let paths = findings
        .or_warn(&locks, file::children(&locks, |_| true))
        .unwrap_or_default();
    let base = SessionReport::new(
        Session {
            agent: NAME.into(),
            ..Session::default()
        },
        Evidence::default(),
    );
    paths
        .iter()
        .filter_map(|path| {
            Some(locked_thread(
                scan,
                request,
                &Lock::at(path)?,
                None,
                base.clone(),
                findings,
            ))
        })
        .collect()
}

fn locked_thread(
    scan: &Scan,
    request: &Request,
    lock: &Lock<'_>,
    open_rollout: Option<PathBuf>,
    mut report: SessionReport,
    findings: &mut Findings,
) -> SessionReport {
    report.identify(lock.id.clone());
    report.started_at = thread::created(&lock.id);
    report.record = Some(lock.path.to_owned());
    let rollouts =
        open_rollout.map_or_else(|| thread::find(lock.home, &lock.id), |path| Ok(vec![path]));
    let Some(mut rollouts) = findings.or_warn(&lock.home.join("sessions"), rollouts) else {
        return report;
    };
    match rollouts.pop() {
        Some(path) => {
            let read = thread::fill(scan, request, &path, &mut report);
            findings.or_warn(&path, read);
            findings
                .directories
                .extend(path.parent().map(PathBuf::from));
            report.resume = thread::resume(scan.context, &report, &path);
            report.transcript = Some(Arc::new(Rollouts(scan.log(&path, &rollout::FORMAT))));
        }
        None => {
            report.status = if report.pid.is_some() {
                Status::Idle
            } else {
                Status::Unknown
            };
            report.add_note("no rollout yet: Codex writes one at the first prompt");
        }
    }
    report
}

/// A thread lives on in the daemon when its terminal closes. `terminals` has the directory of each that is open.
fn note_detached(reports: &mut [SessionReport], terminals: &[Option<PathBuf>]) {
    // One that has no thread in its own directory may show any.
    let occupied: HashSet<_> = reports.iter().map(|report| &report.cwd).collect();
    let terminals: HashSet<_> = terminals.iter().collect();
    if !terminals.is_subset(&occupied) {
        return;
    }
    for report in reports
        .iter_mut()
        .filter(|report| report.address.is_some() && report.parent.is_none())
    {
        if terminals.is_empty() || report.cwd.is_some() && !terminals.contains(&report.cwd) {
            report.add_note("no terminal is attached");
        }
    }
}

/// Links sub-agents to their parents' rows.
fn relate(reports: &mut [SessionReport]) {
    let keys: HashMap<_, _> = reports
        .iter()
        .filter_map(|report| Some((report.id.clone()?, report.key)))
        .collect();
    for parent in reports
        .iter_mut()
        .filter_map(|report| report.parent.as_mut().map(Arc::make_mut))
    {
        parent.key = parent.id.as_ref().and_then(|id| keys.get(id).copied());
    }
}

/// Gives each thread its status. Threads share a process, so one's command must not be taken for another's.
fn judge(scan: &Scan, reports: &mut [SessionReport]) {
    let summaries = reports.iter().filter_map(|report| report.summary.clone());
    let summaries: Vec<_> = summaries.collect();
    let calls: Vec<&Call> = summaries
        .iter()
        .flat_map(|summary| &summary.pending)
        .collect();
    for report in reports {
        let Some(summary) = report.summary.take() else {
            continue;
        };
        waiting::apply(scan, report, summary, Screen::Unhelpful, &calls);
    }
}
