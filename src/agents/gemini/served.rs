//! Finds the sessions in the Gemini servers that editors start.
//!
//! Nothing links a chat to a server. A chat counts as served if it has a prompt, has been active
//! since a server started, and was never in a terminal.

use std::path::Path;

use jiff::Timestamp;

use super::inputs::InputCache;
use super::projects::{self, CHATS_FOLDER, INPUTS_FILE};
use super::spec::SPEC;
use super::transcript;
use crate::base::time;
use crate::discover::clients::SERVED_SESSION_TIMEOUT;
use crate::discover::pairing::LogCandidate;
use crate::discover::recognition::Purpose;
use crate::discover::waiting::ApprovalUi;
use crate::discover::{Findings, ReadRequest, Scan, SessionReport};
use crate::session::{Fields, Inferred, Status};

/// `in_terminals` are the sessions that have a process of their own.
pub fn read(
    scan: &Scan,
    request: &ReadRequest,
    input_cache: &InputCache,
    in_terminals: &[SessionReport],
    findings: &mut Findings,
) -> Vec<SessionReport> {
    if findings.daemons.is_empty() {
        return Vec::new();
    }
    let servers = find_servers(scan, request);
    let first_start = servers.iter().filter_map(|server| server.started_at).min();
    let since = first_start.unwrap_or(scan.now);

    let mut reports = Vec::new();
    let stores = projects::read_stores(scan.context, findings);
    for (cwd, folder) in stores.iter().flat_map(|store| store.projects()) {
        for chat in read_untyped_chats(scan, request, input_cache, &folder, since, findings) {
            if in_terminals.iter().any(|other| other.has_id(&chat.id)) {
                continue;
            }
            if let Some(server) = likeliest_server(&servers, &chat, cwd)
                && is_in_use(&chat, scan.now)
            {
                reports.push(served_report(scan, server, chat, cwd));
            }
        }
    }
    reports
}

fn find_servers(scan: &Scan, request: &ReadRequest) -> Vec<SessionReport> {
    scan.processes(&SPEC, request)
        .into_iter()
        .filter(|found| found.purpose == Purpose::Server)
        .map(|found| SessionReport::from_process(SPEC.name, found.pid, found.process))
        .collect()
}

/// A project's chats that were written at or after `since`, except for those that were typed into.
fn read_untyped_chats(
    scan: &Scan,
    request: &ReadRequest,
    input_cache: &InputCache,
    project_folder: &Path,
    since: Timestamp,
    findings: &mut Findings,
) -> Vec<LogCandidate> {
    let chats_folder = project_folder.join(CHATS_FOLDER);
    let listed = scan.caches.log_folders.logs_since(&chats_folder, since);
    let paths = findings.or_warn(&chats_folder, listed).unwrap_or_default();
    if paths.is_empty() {
        return Vec::new();
    }
    let inputs = input_cache
        .read_since(&project_folder.join(INPUTS_FILE), since)
        .unwrap_or_default();
    let mut chats = Vec::new();
    for path in &paths {
        let candidate = transcript::read_candidate(scan, request, path, &[]);
        if let Some(chat) = findings.or_warn(path, candidate).flatten()
            && inputs.iter().all(|input| input.first_session_id != chat.id)
        {
            chats.push(chat);
        }
    }
    chats
}

/// The newest server that ran when the chat was last active. A server in `cwd` goes before others.
fn likeliest_server<'a>(
    servers: &'a [SessionReport],
    chat: &LogCandidate,
    cwd: &Path,
) -> Option<&'a SessionReport> {
    let last_active = chat.summary.last_active?;
    servers
        .iter()
        .filter(|server| server.started_at.is_none_or(|start| start <= last_active))
        .max_by_key(|server| (server.cwd.as_deref() == Some(cwd), server.started_at))
}

fn is_in_use(chat: &LogCandidate, now: Timestamp) -> bool {
    let cutoff = time::before(now, SERVED_SESSION_TIMEOUT);
    let is_recent = chat.summary.last_active.is_some_and(|time| time > cutoff);
    (chat.summary.status == Status::Busy || is_recent) && has_prompt(chat)
}

fn has_prompt(chat: &LogCandidate) -> bool {
    let summary = chat.transcript.summary(Fields::PROMPT);
    summary.is_ok_and(|summary| summary.prompt.is_some())
}

fn served_report(
    scan: &Scan,
    server: &SessionReport,
    chat: LogCandidate,
    cwd: &Path,
) -> SessionReport {
    let mut report = server.clone().in_daemon();
    report.set_id_and_key(chat.id.clone());
    report.cwd = Some(cwd.to_owned());
    report.started_at = Some(chat.began);
    report.inferred = Inferred::ID;
    chat.assign_to(scan, &mut report, ApprovalUi::Editor);
    report
}
