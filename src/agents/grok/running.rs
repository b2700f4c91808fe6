//! Finds Grok's running sessions, by the files that its processes hold open.

use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use super::spec::{self, SPEC};
use super::transcript::GrokTranscript;
use super::{events, header, subagents};
use crate::base::text;
use crate::discover::recognition::{AgentProcess, Purpose};
use crate::discover::waiting::ApprovalUi;
use crate::discover::{Findings, ReadRequest, Scan, SessionReport, background, status};
use crate::input::file::{self, MIB};
use crate::input::json;
use crate::os::{self, Pid};
use crate::session::Status;

pub fn find(scan: &Scan, request: &ReadRequest, findings: &mut Findings) -> Vec<SessionReport> {
    let mut reports = Vec::new();
    for found in scan.processes(&SPEC, request) {
        reports.extend(sessions_in_process(scan, request, &found, findings));
    }
    reports
}

fn sessions_in_process(
    scan: &Scan,
    request: &ReadRequest,
    found: &AgentProcess<'_>,
    findings: &mut Findings,
) -> Vec<SessionReport> {
    let folders = open_session_folders(found.pid);
    let mut process_report = SessionReport::from_process(SPEC.name, found.pid, found.process);
    if found.purpose == Purpose::Server {
        findings.daemons.push((found.pid, SPEC.name));
        process_report = process_report.in_daemon();
    }
    let shown_id = if folders.len() > 1 {
        spec::home_of_session(&folders[0]).and_then(|home| last_opened_id(home, found.pid))
    } else {
        None
    };
    let parent_ids = LazyLock::new(|| subagents::parent_ids(&folders));

    let mut reports = Vec::new();
    for folder in &folders {
        let Some(id) = text::clean_file_name(folder) else {
            continue;
        };
        let header = header::read(folder, |id| parent_ids.get(id).cloned());
        let header = findings.or_warn(folder, header).unwrap_or_default();
        let mut report = process_report.clone();
        report.set_id_and_key(id);
        report.name = header.name;
        report.cwd = header.cwd.or(report.cwd.take());
        report.set_parent(header.parent.and_then(|parent| parent.id.clone()));
        set_status(scan, request, &mut report, folder, findings);
        if found.arguments.has_option(SPEC.headless_flags) {
            status::mark_unknown_before_turn(&mut report);
        }
        // A session that the terminal has left stays open, and is a row only while it is at work.
        let is_shown =
            report.parent.is_none() && shown_id.as_ref().is_none_or(|id| report.has_id(id));
        if is_shown || report.status != Status::Idle {
            reports.push(report);
        }
    }
    reports
}

fn open_session_folders(pid: Pid) -> Vec<PathBuf> {
    let mut folders: Vec<_> = os::open_files(pid)
        .iter()
        .filter(|file| file.path.ends_with(events::FILE_NAME))
        .filter_map(|file| file.path.parent().map(Path::to_owned))
        .collect();
    folders.sort();
    folders.dedup();
    folders
}

fn set_status(
    scan: &Scan,
    request: &ReadRequest,
    report: &mut SessionReport,
    folder: &Path,
    findings: &mut Findings,
) {
    let transcript = GrokTranscript::new(scan, folder);
    status::read_from_transcript(
        scan,
        request,
        report,
        transcript,
        ApprovalUi::NoTerminalSign,
        findings,
    );
    let records = subagents::record_paths(folder);
    let records = findings.or_warn(folder, records).unwrap_or_default();
    background::await_running_subagents(report, &records, scan.now, findings);
}

/// The id of the session that a terminal has opened last.
fn last_opened_id(home: &Path, pid: Pid) -> Option<String> {
    let contents = file::read(&home.join("active_sessions.json"), MIB).ok()?;
    let sessions = json::array(&contents.text).ok()?;
    let newest = sessions
        .into_iter()
        .map(|session| session.object())
        .filter(|session| session.get("pid").pid() == Some(pid))
        .max_by_key(|session| session.get("opened_at").time())?;
    newest.get("session_id").text()
}
