//! Finds the sessions in an opencode server, which works on several at once.

use std::collections::BTreeSet;
use std::path::Path;
use std::sync::Arc;

use jiff::Timestamp;

use super::describe::SessionDescriber;
use super::log::Runs;
use super::process::LogWriter;
use super::v2::{self, V2Transcript};
use crate::base::time;
use crate::discover::clients::{DaemonClient, SERVED_SESSION_TIMEOUT};
use crate::discover::waiting::ApprovalUi;
use crate::discover::{Findings, SessionReport, status};
use crate::session::{Fields, Session};
use crate::transcript::Transcript;

/// The sessions that a server is at work on, or was a short while ago.
pub fn sessions(
    describer: &SessionDescriber<'_>,
    server: &LogWriter,
    runs: &Runs,
    clients: &[DaemonClient],
    findings: &mut Findings,
) -> Vec<SessionReport> {
    let cutoff = time::before(describer.scan.now, SERVED_SESSION_TIMEOUT);
    let logged = sessions_in_log(describer, server, runs, cutoff, findings);
    if !logged.is_empty() {
        return logged;
    }

    // OpenCode 2 logs no turns, so its sessions are only in the database.
    let Some(path) = &server.database else {
        return Vec::new();
    };
    let mut since = server.report.started_at.unwrap_or_default();
    if !server.is_service {
        since = since.max(cutoff);
    }
    let resumed_ids: Vec<_> = clients
        .iter()
        .filter_map(|client| client.resumed_id.as_deref())
        .collect();
    let database = describer.databases.get(path);
    match findings.or_warn(path, v2::read_headers(&database, since, &resumed_ids)) {
        Some(Some(headers)) => describe_v2_sessions(describer, server, path, headers, findings),
        _ => Vec::new(),
    }
}

/// The sessions that are at work, or whose last turn ended at or after `cutoff`.
fn sessions_in_log(
    describer: &SessionDescriber<'_>,
    server: &LogWriter,
    runs: &Runs,
    cutoff: Timestamp,
    findings: &mut Findings,
) -> Vec<SessionReport> {
    let run_ids: BTreeSet<_> = server.run_ids.iter().collect();
    let mut reports = Vec::new();
    for server_run in run_ids.into_iter().filter_map(|id| runs.by_id.get(id)) {
        for (session_id, run) in &server_run.by_session {
            if run.is_at_work() || run.summary().ended.is_some_and(|ended| ended >= cutoff) {
                let mut writer = server.clone();
                writer.report.set_id_and_key(session_id.clone());
                describer.describe(&mut writer, run, findings);
                reports.push(writer.report);
            }
        }
    }
    reports
}

fn describe_v2_sessions(
    describer: &SessionDescriber<'_>,
    server: &LogWriter,
    database_path: &Path,
    headers: Vec<Session>,
    findings: &mut Findings,
) -> Vec<SessionReport> {
    let database = describer.databases.get(database_path);
    let transcripts: Vec<_> = headers
        .iter()
        .map(|header| V2Transcript::new(Arc::clone(&database), header, describer.context_windows()))
        .collect();
    // The sessions share a process, so one's command must not be taken for another's.
    let turns: Vec<_> = transcripts
        .iter()
        .filter_map(|transcript| transcript.summary(Fields::TURN).ok())
        .collect();
    let all_calls: Vec<_> = turns.iter().flat_map(|turn| &turn.pending).collect();

    let scan = describer.scan;
    let mut reports = Vec::new();
    for (header, transcript) in headers.into_iter().zip(transcripts) {
        let mut report = server.report.clone();
        report.resume = describer.flavor.resume(scan.context, database_path);
        report.set_id_and_key(header.id.unwrap_or_default());
        status::read_in_shared_process(
            scan,
            describer.request,
            &mut report,
            transcript,
            ApprovalUi::NoTerminalSign,
            &all_calls,
            findings,
        );
        report.cwd = header.cwd;
        report.version = header.version;
        report.started_at = header.started_at;
        reports.push(report);
    }
    reports
}
