//! Tells the sessions that have ended from those that still run.

use std::cmp::Reverse;
use std::collections::{HashMap, HashSet};

use jiff::Timestamp;

use super::windows_paths;
use crate::agents::Agent;
use crate::base::time;
use crate::discover::{Findings, ReadRequest, Scan, SessionReport};
use crate::session::{Key, Lookups, Query, Scope};

/// The sessions that were active within the query's period, whether or not they still run. `None`
/// if the query is not about ended sessions.
pub fn read_logs(
    scan: &Scan,
    agents: &[Box<dyn Agent>],
    query: &Query,
    request: &ReadRequest,
) -> Option<Findings> {
    let (Scope::Ended(period) | Scope::WithEnded(period)) = query.scope else {
        return None;
    };
    let since = time::before(scan.now, period);
    let mut logged = Findings::default();
    for agent in agents {
        if query.admits_agent(agent.spec().name) {
            logged.append(agent.ended(scan, request, since));
        }
    }
    // A log's last request may be later than its last turn.
    if !request.lookups.contains(Lookups::EVERY_LOG) {
        logged
            .reports
            .retain(|report| was_active_since(report, since));
    }
    windows_paths::respell_all(&mut logged.reports);
    Some(logged)
}

fn was_active_since(report: &SessionReport, since: Timestamp) -> bool {
    report.updated_at.is_some_and(|time| time >= since)
}

/// A listing of ended sessions needs only the ids of the running ones, and the configured projects.
pub fn request_for_running(request: &ReadRequest) -> ReadRequest {
    ReadRequest {
        lookups: request.lookups & (Lookups::CREWS | Lookups::STRAYS),
        ..ReadRequest::default()
    }
}

/// Replaces the reports in `findings` with those of the `logged` sessions that have ended.
pub fn replace_running(findings: &mut Findings, logged: Findings) {
    findings.reports.retain(|report| report.is_running());
    add_ended(findings, logged);
    findings.reports.retain(|report| !report.is_running());
}

/// Adds the reports of those `logged` sessions that `findings` lacks, which have ended.
pub fn add_ended(findings: &mut Findings, mut logged: Findings) {
    drop_running_and_repeated(&mut logged.reports, &findings.reports);
    drop_possibly_running(&mut logged.reports, &findings.reports);
    append(findings, logged);
}

/// Adds the reports of all `logged` sessions, each under a key of its own.
pub fn add_every_log(findings: &mut Findings, mut logged: Findings) {
    for (index, report) in logged.reports.iter_mut().enumerate() {
        report.key = Key::new("log", None, &[Some(&index.to_string())]);
        report.local.is_log = true;
    }
    append(findings, logged);
}

fn append(findings: &mut Findings, mut logged: Findings) {
    findings.reports.append(&mut logged.reports);
    findings.warnings.append(&mut logged.warnings);
    findings.unrecognised.append(&mut logged.unrecognised);
}

/// Keeps the newest log of each session that does not run. A session has several logs after a
/// rewind, or in a profile that was copied.
fn drop_running_and_repeated(logged: &mut Vec<SessionReport>, running: &[SessionReport]) {
    let identity = |report: &SessionReport| (report.agent.clone(), report.id.clone());
    logged.sort_by_cached_key(|report| Reverse((report.updated_at, report.record.clone())));
    let mut seen: HashSet<_> = running.iter().map(identity).collect();
    logged.retain(|report| seen.insert(identity(report)));
}

/// A running process whose id is unknown may have any session of its agent in its directory. The
/// sessions that were active since it started are dropped, and the older ones get a note.
fn drop_possibly_running(logged: &mut Vec<SessionReport>, running: &[SessionReport]) {
    let location = |report: &SessionReport| (report.agent.clone(), report.cwd.clone());
    let lacks_id = |run: &&SessionReport| run.id.is_none() && run.is_running();
    let mut without_id: Vec<_> = running.iter().filter(lacks_id).collect();
    // The oldest process in a directory is inserted last, and so replaces the others.
    without_id.sort_by_key(|process| Reverse(process.started_at));
    let oldest_process: HashMap<_, _> = without_id
        .into_iter()
        .map(|process| (location(process), process))
        .collect();

    logged.retain_mut(|report| {
        let Some(process) = oldest_process.get(&location(report)) else {
            return true;
        };
        let Some(started) = process.started_at else {
            return false;
        };
        if was_active_since(report, started) {
            return false;
        }
        if let Some(pid) = process.pid {
            report.add_note(format!("pid {pid} has no id yet, and may have resumed it"));
        }
        true
    });
}
