//! pi, which writes a session file from the first prompt on, and records no pid.

mod history;
mod hook;
mod installation;
mod opening;
mod session;
mod spec;
mod transcript;

use std::path::{Path, PathBuf};
use std::sync::Arc;

use jiff::{SignedDuration, Timestamp};

use self::spec::{ID_VARIABLE, SPEC};
use self::transcript::SessionFile;
use super::Agent;
use crate::base::text;
use crate::discover::pairing::{self, LogCandidate};
use crate::discover::waiting::Screen;
use crate::discover::{AgentSpec, Findings, Request, Scan, SessionReport, processes};
use crate::hook::HookProtocol;
use crate::input::Fault;
use crate::session::Status;
use crate::transcript::Format;
use crate::transcript::first_row;

/// How long after its process a session may begin.
const STARTUP: SignedDuration = SignedDuration::from_secs(15);

/// A failure is logged a moment before the retry that follows it.
const RETRY_DELAY: SignedDuration = SignedDuration::from_millis(700);

pub struct Pi;

impl Agent for Pi {
    fn spec(&self) -> &'static AgentSpec {
        &SPEC
    }

    fn hook(&self) -> Option<&'static dyn HookProtocol> {
        Some(&hook::PiHook)
    }

    fn formats(&self) -> &'static [&'static Format] {
        const FORMATS: &[&Format] = &[&session::FORMAT];
        FORMATS
    }

    fn running(&self, scan: &Scan, request: &Request) -> Findings {
        processes::if_installed(&SPEC, scan, |home, findings| {
            reports(scan, request, home, findings)
        })
        .resumed_by(spec::resume(scan.context))
    }

    fn ended(&self, scan: &Scan, request: &Request, since: Timestamp) -> Findings {
        history::read(scan, request, since)
    }
}

fn reports(
    scan: &Scan,
    request: &Request,
    home: &Path,
    findings: &mut Findings,
) -> Vec<SessionReport> {
    let flat = spec::flat_directory(scan.context);
    let sessions = processes::sessions(&SPEC, scan, request, findings).into_iter();
    let mut reports: Vec<_> = sessions.map(|(report, _)| report).collect();
    let own = identify_caller(scan, request, &mut reports);
    for (cwd, mut group) in
        processes::by_directory(reports.iter_mut().filter(|report| report.id.is_none()))
    {
        let directory = flat
            .clone()
            .unwrap_or_else(|| home.join("sessions").join(slug(&cwd)));
        let read = |path: &Path| read_log(scan, request, path, Some(&cwd));
        let mut logs = pairing::recent_logs(scan, &directory, &group, findings, read);
        logs.retain(|log| Some(&log.id) != own.as_ref());
        let facts: Vec<_> = group
            .iter()
            .map(|report| pairing::process_facts(report))
            .collect();
        let pairings = pairing::follow(&facts, &opening::session_facts(&logs, &facts), STARTUP);
        for (report, pairing) in group.iter_mut().zip(pairings) {
            pairing::adopt(scan, report, pairing, &logs, Screen::Unhelpful);
            pairing::doubt_switch(report);
        }
    }
    reports
}

fn slug(cwd: &Path) -> PathBuf {
    format!(
        "--{}--",
        cwd.to_string_lossy()
            .trim_start_matches('/')
            .replace(['/', '\\', ':'], "-")
    )
    .into()
}

/// pi tells its shell which session it is in, so nothing has to be inferred for the pi above the caller.
fn identify_caller(
    scan: &Scan,
    request: &Request,
    reports: &mut [SessionReport],
) -> Option<String> {
    let id = text::clean(scan.context.text_var(ID_VARIABLE)?)?;
    let position = |pid| reports.iter().position(|report| report.pid == Some(pid));
    let nearest = scan.caller_lineage().find_map(position)?;
    let file = scan.context.path_var("PI_SESSION_FILE").filter(|path| {
        path.extension()
            .is_some_and(|extension| extension == "jsonl")
    });
    match file
        .and_then(|path| read_log(scan, request, &path, None).ok()?)
        .filter(|log| log.id == id)
    {
        Some(log) => log.give_to(scan, &mut reports[nearest], Screen::Unhelpful),
        None => reports[nearest].id = Some(id.clone()),
    }
    Some(id)
}

/// `None` if the file is no session, or is one of another directory than `cwd`.
fn read_log(
    scan: &Scan,
    request: &Request,
    path: &Path,
    cwd: Option<&Path>,
) -> Result<Option<LogCandidate>, Fault> {
    let header = first_row(path, |row| {
        let is_here = row.get("type").is("session")
            && cwd.is_none_or(|cwd| row.get("cwd").path().as_deref() == Some(cwd));
        row.get("id")
            .text()
            .zip(row.get("timestamp").time())
            .filter(|_| is_here)
    })?;
    let Some((id, began)) = header else {
        return Ok(None);
    };
    let mut log = LogCandidate::read(request, SessionFile::new(scan, path), id, began)?;
    let has_just_ended = log
        .summary
        .ended
        .is_some_and(|time| scan.now.duration_since(time).abs() < RETRY_DELAY);
    if log.summary.error.is_some() && has_just_ended {
        let summary = Arc::make_mut(&mut log.summary);
        summary.status = Status::Busy;
        summary.error = None;
        summary.ended = None;
    }
    Ok(Some(log))
}
