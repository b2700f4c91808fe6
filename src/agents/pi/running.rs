//! Finds pi's processes, and pairs each with its session file.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use jiff::{SignedDuration, Timestamp};

use super::opening;
use super::spec::{self, FILE_VARIABLE, ID_VARIABLE, SESSIONS_FOLDER, SPEC};
use super::transcript::{self, PiTranscript};
use crate::base::text;
use crate::discover::pairing::{self, LogCandidate};
use crate::discover::waiting::ApprovalUi;
use crate::discover::{Findings, ReadRequest, Scan, SessionReport, processes};
use crate::input::Fault;
use crate::session::Status;

/// How long after its process a session may begin.
const STARTUP_WINDOW: SignedDuration = SignedDuration::from_secs(15);
/// A failure is logged up to this long before the retry that follows it.
const RETRY_DELAY: SignedDuration = SignedDuration::from_millis(700);

pub fn find(
    scan: &Scan,
    request: &ReadRequest,
    home: &Path,
    findings: &mut Findings,
) -> Vec<SessionReport> {
    let flat_directory = spec::flat_directory(scan.context);
    let mut reports: Vec<_> = processes::find_sessions(&SPEC, scan, request, findings)
        .into_iter()
        .map(|(report, _arguments)| report)
        .collect();
    let caller_id = identify_caller(scan, request, &mut reports);

    let unidentified = reports.iter_mut().filter(|report| report.id.is_none());
    for (cwd, group) in processes::group_by_directory(unidentified) {
        let directory = match &flat_directory {
            Some(directory) => directory.clone(),
            None => project_folder(home, &cwd),
        };
        let read = |path: &Path| read_candidate(scan, request, path, Some(&cwd));
        let mut logs = pairing::read_recent_logs(scan, &directory, &group, findings, read);
        if let Some(caller_id) = &caller_id {
            logs.retain(|log| log.id != *caller_id);
        }
        pair_with_logs(scan, group, &logs);
    }
    reports
}

/// The folder with the sessions that run in `cwd`, such as `sessions/--home-ann-shop--`.
fn project_folder(home: &Path, cwd: &Path) -> PathBuf {
    let cwd = cwd.to_string_lossy();
    let dashed = cwd.trim_start_matches('/').replace(['/', '\\', ':'], "-");
    home.join(SESSIONS_FOLDER).join(format!("--{dashed}--"))
}

/// Gives each process in one directory the log that it has written, if that can be told.
fn pair_with_logs(scan: &Scan, group: Vec<&mut SessionReport>, logs: &[LogCandidate]) {
    let process_facts: Vec<_> = group
        .iter()
        .map(|report| pairing::process_facts(report))
        .collect();
    let session_facts = opening::session_facts(logs, &process_facts);
    let pairings = pairing::pair_with_switches(&process_facts, &session_facts, STARTUP_WINDOW);
    for (report, pairing) in group.into_iter().zip(pairings) {
        pairing::apply_pairing(scan, report, pairing, logs, ApprovalUi::NoTerminalSign);
        pairing::note_possible_switch(report);
    }
}

/// Gives the nearest pi above the caller its session, and returns that session's id. pi tells its
/// shell which session it is in, so nothing has to be inferred.
fn identify_caller(
    scan: &Scan,
    request: &ReadRequest,
    reports: &mut [SessionReport],
) -> Option<String> {
    let id = text::clean(scan.context.text_var(ID_VARIABLE)?)?;
    let index_of = |pid| reports.iter().position(|report| report.pid == Some(pid));
    let nearest = scan.caller_lineage().find_map(index_of)?;
    let report = &mut reports[nearest];
    match read_callers_log(scan, request) {
        Some(log) if log.id == id => log.assign_to(scan, report, ApprovalUi::NoTerminalSign),
        _ => report.id = Some(id.clone()),
    }
    Some(id)
}

fn read_callers_log(scan: &Scan, request: &ReadRequest) -> Option<LogCandidate> {
    let path = scan.context.path_var(FILE_VARIABLE)?;
    if path.extension()? != "jsonl" {
        return None;
    }
    read_candidate(scan, request, &path, None).ok()?
}

/// The session in a file. If `required_cwd` is given, a session of another directory is left out.
fn read_candidate(
    scan: &Scan,
    request: &ReadRequest,
    path: &Path,
    required_cwd: Option<&Path>,
) -> Result<Option<LogCandidate>, Fault> {
    let Some(header) = transcript::read_header(path)? else {
        return Ok(None);
    };
    let Some(began) = header.began else {
        return Ok(None);
    };
    if required_cwd.is_some() && header.cwd.as_deref() != required_cwd {
        return Ok(None);
    }
    let mut log = LogCandidate::read(request, PiTranscript::new(scan, path), header.id, began)?;
    await_possible_retry(&mut log, scan.now);
    Ok(Some(log))
}

/// Keeps a turn open that has failed so recently that a retry may yet be logged.
fn await_possible_retry(log: &mut LogCandidate, now: Timestamp) {
    if log.summary.error.is_some()
        && let Some(ended) = log.summary.ended
        && now.duration_since(ended).abs() < RETRY_DELAY
    {
        let summary = Arc::make_mut(&mut log.summary);
        summary.status = Status::Busy;
        summary.error = None;
        summary.ended = None;
    }
}
