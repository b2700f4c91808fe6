//! Tells a tool call that waits for the user from one that runs, for agents that log both alike.
//!
//! This file gathers the signs, and `rule.rs` judges them. In doubt, a session is busy.

mod children;
mod rule;

use std::path::Path;
use std::sync::Arc;

use jiff::{SignedDuration, Timestamp};

use self::rule::{CallSigns, CallState};
use super::report::SessionReport;
use super::scan::Scan;
use crate::input::file::Stamp;
use crate::os;
use crate::os::RunState;
use crate::session::{Inferred, Status, WaitingFor};
use crate::transcript::{Call, Gate, LogSummary};

pub use self::rule::{ApprovalUi, TERMINAL_SILENCE};

/// Gives a report its summary and the status in that, or `waiting` if a pending call waits.
///
/// In a process with several sessions, `process_calls` has the pending calls of them all.
pub fn apply_summary(
    scan: &Scan,
    report: &mut SessionReport,
    summary: Arc<LogSummary>,
    approval_ui: ApprovalUi,
    process_calls: &[&Call],
) {
    report.status = summary.status;
    report.reported_status.clone_from(&summary.word);
    report.status_updated_at = summary.since;
    report.updated_at = summary.last_active;
    report.local.last_turn = summary.ended;
    if !summary.subagents.is_empty() {
        report.stay_busy_for_subagents();
    }
    if summary.status == Status::Busy
        && let Some(call) = summary.current_call()
    {
        let signs = CallSigns {
            log_still_for: log_still_for(scan, report, &summary, call),
            approval_ui: effective_approval_ui(report, approval_ui, &summary),
            command: || children::command_state(scan, report, &summary.pending, process_calls),
            terminal_still_for: || {
                last_terminal_output(report).map(|time| scan.now.duration_since(time))
            },
        };
        let state = rule::judge(&summary.pending, signs);
        show_call_state(report, state, call, &summary.pending);
    }
    report.summary = Some(summary);
}

/// When a session last wrote to its terminal.
pub fn last_terminal_output(report: &SessionReport) -> Option<Timestamp> {
    let terminal = report.terminal_path()?;
    Stamp::at(Path::new(&terminal)).ok()?.modified
}

/// The time since the call or any later line was logged. `None` for a process that is stopped or
/// out of sight, whose log stands still whether or not the call waits.
fn log_still_for(
    scan: &Scan,
    report: &SessionReport,
    summary: &LogSummary,
    call: &Call,
) -> Option<SignedDuration> {
    if report.found_process()?.state != RunState::Running {
        return None;
    }
    let called = call.time?;
    let last_active = summary.last_active.unwrap_or(called);
    Some(scan.now.duration_since(called.max(last_active)))
}

/// The agent's usual `approval_ui`, unless this session approves everything or has nobody to ask.
fn effective_approval_ui(
    report: &SessionReport,
    approval_ui: ApprovalUi,
    summary: &LogSummary,
) -> ApprovalUi {
    let approves_everything = summary.approvals == Some(Gate::Open);
    let has_terminal = || match (report.pid, report.found_process()) {
        (Some(pid), Some(process)) => os::has_terminal(pid, &process),
        _ => false,
    };
    if approves_everything || (approval_ui == ApprovalUi::Spinner && !has_terminal()) {
        ApprovalUi::NeverAsks
    } else {
        approval_ui
    }
}

/// Puts the state of the `pending` calls in the report. `call` is the one that would be waiting.
fn show_call_state(report: &mut SessionReport, state: CallState, call: &Call, pending: &[Call]) {
    match state {
        CallState::Runs => {}
        CallState::MayWait => {
            report.add_note("a tool call is pending, so it may be waiting for approval");
        }
        CallState::SeemsToWait => {
            mark_waiting(report, call);
            report.inferred |= Inferred::STATUS;
            if pending.iter().filter(|call| call.may_be_held()).count() > 1 {
                report
                    .add_note("several calls are pending, and it may be asking about a later one");
            }
        }
        CallState::Waits => mark_waiting(report, call),
    }
}

fn mark_waiting(report: &mut SessionReport, call: &Call) {
    report.status = Status::Waiting;
    report.status_updated_at = call.time;
    report.waiting_for = match call.gate {
        Gate::Question => Some(WaitingFor::Input),
        _ => Some(WaitingFor::Permission),
    };
}
