//! Tells the status of a Qwen session that has a record.
//!
//! A model may take seconds to approve a call, and Escape during a reply is not logged. So only a
//! terminal that stands still shows that the session waits, or has stopped.

use std::path::Path;
use std::sync::Arc;

use jiff::Timestamp;

use super::spec::HEADLESS_KIND;
use super::transcript;
use crate::discover::waiting::{self, ApprovalUi, TERMINAL_SILENCE};
use crate::discover::{Findings, ReadRequest, Scan, SessionReport};
use crate::os::RunState;
use crate::session::{Inferred, Status, TurnError};

pub fn read_status(
    scan: &Scan,
    request: &ReadRequest,
    projects: &Path,
    report: &mut SessionReport,
    findings: &mut Findings,
) {
    let silent_since = terminal_silent_since(report, scan.now);
    let approval_ui = if serves_editor(scan, report) {
        ApprovalUi::Editor
    } else if silent_since.is_some() {
        ApprovalUi::Spinner
    } else {
        // No call counts as waiting while the terminal is still drawn on.
        ApprovalUi::NeverAsks
    };
    transcript::attach(scan, request, projects, report, approval_ui, findings);
    if let Some(silent_since) = silent_since {
        end_stopped_turn(report, silent_since, scan.now);
    }
}

/// When a running process last wrote to its terminal, if it has been silent for a while since.
fn terminal_silent_since(report: &SessionReport, now: Timestamp) -> Option<Timestamp> {
    let last_output = waiting::last_terminal_output(report)?;
    let is_running = report.found_process()?.state == RunState::Running;
    if is_running && now.duration_since(last_output) >= TERMINAL_SILENCE {
        Some(last_output)
    } else {
        None
    }
}

fn serves_editor(scan: &Scan, report: &SessionReport) -> bool {
    if report.kind.as_deref() != Some(HEADLESS_KIND) {
        return false;
    }
    let Some(program) = report.pid.and_then(|pid| scan.table.program(pid)) else {
        return false;
    };
    program.words().any(|word| word.ends_with("-acp"))
}

/// Ends an open turn in which nothing is pending, once the chat is as silent as the terminal.
fn end_stopped_turn(report: &mut SessionReport, silent_since: Timestamp, now: Timestamp) {
    if report.status != Status::Busy {
        return;
    }
    let Some(summary) = &mut report.summary else {
        return;
    };
    if !summary.pending.is_empty() || !summary.subagents.is_empty() {
        return;
    }
    let stopped_at = match summary.last_active {
        Some(last_active) => last_active.max(silent_since),
        None => silent_since,
    };
    if now.duration_since(stopped_at) < TERMINAL_SILENCE {
        return;
    }

    let summary = Arc::make_mut(summary);
    summary.status = Status::Idle;
    // A request that has failed is not being tried again.
    if let Some(error) = summary.error.take() {
        summary.error = Some(TurnError::fatal(error.message));
    }
    report.status = Status::Idle;
    report.status_updated_at = Some(stopped_at);
    report.local.last_turn = Some(stopped_at);
    report.inferred |= Inferred::STATUS;
}
