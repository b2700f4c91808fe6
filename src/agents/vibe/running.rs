//! Finds Vibe's running sessions.

use std::path::Path;

use super::spec::{NAME, SESSIONS, SPEC};
use super::store::Folder;
use super::{spec, store};
use crate::base::text;
use crate::discover::recognition::AgentProcess;
use crate::discover::waiting::Screen;
use crate::discover::{Findings, Request, Scan, SessionReport, status};
use crate::input::file::Stamp;
use crate::os;

/// The sessions whose locks `holder` has, as rows of the process `shown`.
pub fn held(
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
