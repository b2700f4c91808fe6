//! GitHub Copilot CLI, whose process holds `session-state/<id>/inuse.<pid>.hold` open for each of its sessions.

mod events;
mod history;
mod hook;
mod installation;
mod spec;
mod workspace;

use std::path::{Path, PathBuf};

use jiff::Timestamp;

use self::events::PROCESS_LOG;
use self::spec::{EVENTS, NAME, SESSIONS, SPEC};
use super::Agent;
use crate::base::{text, time};
use crate::discover::recognition::{AgentProcess, Purpose};
use crate::discover::waiting::Screen;
use crate::discover::{AgentSpec, Findings, Request, Scan, SessionReport, processes, status};
use crate::hook::HookProtocol;
use crate::input::file;
use crate::os;
use crate::session::{Fields, Hosting};
use crate::transcript::Format;
use crate::transcript::Transcript;

pub struct Copilot;

impl Agent for Copilot {
    fn spec(&self) -> &'static AgentSpec {
        &SPEC
    }

    fn hook(&self) -> Option<&'static dyn HookProtocol> {
        Some(&hook::CopilotHook)
    }

    fn formats(&self) -> &'static [&'static Format] {
        const FORMATS: &[&Format] = &[&events::FORMAT, &events::PROCESS_LOG];
        FORMATS
    }

    fn running(&self, scan: &Scan, request: &Request) -> Findings {
        processes::if_installed(&SPEC, scan, |_, findings| {
            scan.processes(&SPEC, request)
                .iter()
                .flat_map(|found| sessions(scan, request, found, findings))
                .collect()
        })
    }

    fn ended(&self, scan: &Scan, request: &Request, since: Timestamp) -> Findings {
        history::read(scan, request, since)
    }
}

/// Another program of this name holds none of these files, and so has no session.
fn sessions(
    scan: &Scan,
    request: &Request,
    found: &AgentProcess<'_>,
    findings: &mut Findings,
) -> Vec<SessionReport> {
    let open: Vec<_> = os::open_files(found.pid)
        .into_iter()
        .map(|file| file.path)
        .collect();
    let hold = format!("inuse.{}.hold", found.pid);
    let held = open
        .iter()
        .filter(|path| path.ends_with(&hold))
        .filter_map(|path| path.parent());
    // Copilot holds the folder that it was unpacked to in the same way.
    let (folders, packages): (Vec<_>, Vec<_>) = held.partition(|folder| {
        folder
            .parent()
            .is_some_and(|parent| parent.ends_with(SESSIONS))
    });
    let mut folders: Vec<_> = folders.into_iter().map(Path::to_owned).collect();
    let log = open.iter().find_map(|path| Some((path, log_began(path)?)));

    let mut base = SessionReport::of_process(NAME, found.pid, found.process);
    base.version = packages
        .first()
        .and_then(|package| text::last_part(package));
    base.started_at = log.map(|(_, began)| began).or(base.started_at);
    if found.purpose == Purpose::Server {
        base.local.hosting = Hosting::Daemon;
        findings.daemons.push((found.pid, NAME));
    }
    // A resumed session is held only from its first prompt.
    let shown = log
        .filter(|_| found.purpose == Purpose::Session)
        .and_then(|(log, _)| shown(scan, log, findings));
    folders.extend(shown.clone().filter(|shown| !folders.contains(shown)));
    let reports = folders.iter().filter_map(|folder| {
        let mut report = session(scan, request, folder, base.clone(), findings)?;
        if shown.as_ref().is_some_and(|shown| shown != folder) {
            report.summary.as_ref()?;
            report.add_note("its terminal shows another session");
        }
        if found.arguments.has(SPEC.headless_flags) {
            status::expect_turn(&mut report);
        }
        Some(report)
    });
    reports.collect()
}

/// The time in the name of a process's log, `process-<milliseconds>-<pid>.log`.
fn log_began(path: &Path) -> Option<Timestamp> {
    let name = path
        .file_name()?
        .to_str()?
        .strip_prefix("process-")?
        .strip_suffix(".log")?;
    time::from_millis(name.split_once('-')?.0.parse().ok()?)
}

/// The folder of the session on the screen.
fn shown(scan: &Scan, log: &Path, findings: &mut Findings) -> Option<PathBuf> {
    let summary = findings.or_warn(log, scan.log(log, &PROCESS_LOG).summary(Fields::TITLE))?;
    let id = summary.title.as_ref().filter(|id| file::is_file_name(id))?;
    Some(log.ancestors().nth(2)?.join(SESSIONS).join(id)).filter(|folder| {
        !folder
            .metadata()
            .is_err_and(|error| file::is_missing(&error))
    })
}

fn session(
    scan: &Scan,
    request: &Request,
    folder: &Path,
    mut report: SessionReport,
    findings: &mut Findings,
) -> Option<SessionReport> {
    report.identify(text::last_part(folder)?);
    let record = folder.join(workspace::FILE);
    let workspace = findings
        .or_warn(&record, workspace::read(&record))
        .unwrap_or_default();
    report.name = workspace.name;
    report.cwd = workspace.cwd.or(report.cwd.take());
    report.started_at = report.started_at.max(workspace.created);
    report.record = Some(record);
    report.resume = spec::resume(scan.context, folder);
    let transcript = scan.log(&folder.join(EVENTS), &events::FORMAT);
    status::follow(
        scan,
        request,
        &mut report,
        transcript,
        Screen::Unhelpful,
        findings,
    );
    Some(report)
}
