//! Takes the status from a transcript, for agents that say exactly which session a process has.

use std::sync::Arc;

use jiff::Timestamp;

use super::findings::Findings;
use super::report::SessionReport;
use super::request::ReadRequest;
use super::scan::Scan;
use super::waiting::{self, ApprovalUi};
use crate::input::Fault;
use crate::session::{Inferred, Status};
use crate::transcript::{Call, LogSummary, Transcript};

/// Gives a report its transcript, and the title and status that are read from that.
pub fn read_from_transcript(
    scan: &Scan,
    request: &ReadRequest,
    report: &mut SessionReport,
    transcript: impl Transcript + 'static,
    approval_ui: ApprovalUi,
    findings: &mut Findings,
) {
    read_in_shared_process(
        scan,
        request,
        report,
        transcript,
        approval_ui,
        &[],
        findings,
    );
}

/// Like [`read_from_transcript`], for a session that shares its process with others. The
/// `process_calls` are the pending calls of all the sessions in that process.
pub fn read_in_shared_process(
    scan: &Scan,
    request: &ReadRequest,
    report: &mut SessionReport,
    transcript: impl Transcript + 'static,
    approval_ui: ApprovalUi,
    process_calls: &[&Call],
    findings: &mut Findings,
) {
    if let Some(directory) = transcript.path().parent() {
        findings.watched_directories.push(directory.to_owned());
    }
    let mut summary = match transcript.summary(request.status_fields()) {
        Ok(summary) => summary,
        // A session has no transcript before its first prompt.
        Err(Fault::Absent) => {
            report.status = Status::Idle;
            report.status_updated_at = report.started_at;
            return;
        }
        Err(fault) => {
            findings.warnings.extend(fault.warning(transcript.path()));
            return;
        }
    };
    if let Some(started) = report.started_at
        && has_turn_from_before(&summary, started)
    {
        close_turn(Arc::make_mut(&mut summary), started);
    }
    if let Some(title) = &summary.title {
        report.name = Some(title.clone());
    }
    report.transcript = Some(Arc::new(transcript));
    waiting::apply_summary(scan, report, summary, approval_ui, process_calls);
}

/// Whether the log ends in a turn that is older than the process. Such a turn was open when an
/// earlier process was killed, and stays open in the log.
fn has_turn_from_before(summary: &LogSummary, process_start: Timestamp) -> bool {
    let is_open = summary.status == Status::Busy || !summary.subagents.is_empty();
    is_open && summary.last_active.is_some_and(|time| time < process_start)
}

fn close_turn(summary: &mut LogSummary, idle_since: Timestamp) {
    summary.status = Status::Idle;
    summary.since = Some(idle_since);
    summary.pending.clear();
    summary.subagents.clear();
    summary.error = None;
}

/// Turns `idle` into `unknown` for a headless run that has not yet logged its turn. Such a run is
/// started with a prompt, so it is never idle before that turn.
pub fn mark_unknown_before_turn(report: &mut SessionReport) {
    let Some(started) = report.started_at else {
        return;
    };
    let has_had_turn = report.local.last_turn.is_some_and(|ended| ended >= started);
    if report.status == Status::Idle && !has_had_turn {
        report.status = Status::Unknown;
        report.inferred.remove(Inferred::STATUS);
    }
}
