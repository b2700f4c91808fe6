//! Mistral Vibe, whose server holds a lock on `active/<id>.lock` for each session. A terminal starts a server of its own.

mod history;
mod hook;
mod installation;
mod journal;
mod spec;
mod store;

use std::path::Path;

use jiff::Timestamp;

use self::spec::{NAME, SESSIONS, SPEC};
use self::store::Folder;
use super::Agent;
use crate::base::text;
use crate::discover::recognition::AgentProcess;
use crate::discover::waiting::Screen;
use crate::discover::{AgentSpec, Findings, Request, Scan, SessionReport, processes, status};
use crate::hook::HookProtocol;
use crate::input::file::Stamp;
use crate::os;
use crate::transcript::Format;

pub struct Vibe;

impl Agent for Vibe {
    fn spec(&self) -> &'static AgentSpec {
        &SPEC
    }

    fn hook(&self) -> Option<&'static dyn HookProtocol> {
        Some(&hook::VibeHook)
    }

    fn formats(&self) -> &'static [&'static Format] {
        const FORMATS: &[&Format] = &[
            &journal::FORMAT,
            &journal::SNAPSHOT,
            &journal::CHUNK,
            &journal::LIMITS,
        ];
        FORMATS
    }

    fn running(&self, scan: &Scan, request: &Request) -> Findings {
        processes::if_installed(&SPEC, scan, |_, findings| {
            let running = scan.processes(&SPEC, request);
            let mut reports = Vec::new();
            for holder in &running {
                let terminal = running
                    .iter()
                    .find(|found| Some(found.pid) == holder.process.parent);
                reports.extend(held(
                    scan,
                    request,
                    holder,
                    terminal.unwrap_or(holder),
                    findings,
                ));
            }
            reports
        })
    }

    fn ended(&self, scan: &Scan, request: &Request, since: Timestamp) -> Findings {
        history::read(scan, request, since)
    }
}

/// The sessions whose locks `holder` has, as rows of the process `shown`.
fn held(
    scan: &Scan,
    request: &Request,
    holder: &AgentProcess<'_>,
    shown: &AgentProcess<'_>,
    findings: &mut Findings,
) -> Vec<SessionReport> {
    let mut locks = os::open_files(holder.pid);
    locks.retain(|file| is_lock(&file.path) && os::holds_lock(holder.pid, file));
    let mut reports: Vec<_> = locks
        .iter()
        .filter_map(|lock| session(scan, request, shown, &lock.path, findings))
        .collect();
    for report in reports.iter_mut().filter(|_| locks.len() > 1) {
        report.set_parent(
            report
                .transcript
                .as_ref()
                .and_then(|folder| store::parent(folder.path())),
        );
    }
    reports
}

fn is_lock(path: &Path) -> bool {
    path.extension()
        .is_some_and(|extension| extension == "lock")
        && path
            .parent()
            .is_some_and(|folder| folder.ends_with("active"))
}

fn session(
    scan: &Scan,
    request: &Request,
    found: &AgentProcess<'_>,
    lock: &Path,
    findings: &mut Findings,
) -> Option<SessionReport> {
    let folder = lock
        .ancestors()
        .nth(2)?
        .join(SESSIONS)
        .join(lock.file_stem()?);
    let id = text::last_part(&folder)?;
    let record = folder.join(store::META);
    let meta = findings
        .or_warn(&record, store::meta(&record))
        .unwrap_or_default();
    let mut report = SessionReport::of_process(NAME, found.pid, found.process);
    let taken = Stamp::at(&lock.with_extension("lock.json"))
        .ok()
        .and_then(|stamp| stamp.modified);
    report.identify(id);
    report.name = meta.title;
    report.cwd = meta.cwd.or(report.cwd.take());
    report.started_at = taken.or(report.started_at);
    report.record = Some(lock.to_owned());
    report.resume = spec::resume(scan.context, &folder);
    findings
        .directories
        .extend([lock.parent()?.to_owned(), folder.join("journal")]);
    status::follow(
        scan,
        request,
        &mut report,
        Folder::new(scan, &folder),
        Screen::Unhelpful,
        findings,
    );
    if found.arguments.has(SPEC.headless_flags) {
        status::expect_turn(&mut report);
    }
    Some(report)
}
