//! Settles what became of a request for approval.
//!
//! The log has the request, but only the database has the answer.

use jiff::{SignedDuration, Timestamp};

use super::run::OpencodeRun;
use super::spec::TOOLS;
use crate::discover::waiting::ApprovalUi;
use crate::session::{Status, WrittenFile};
use crate::transcript::{Call, Gate, LogSummary};

/// A call may reach the database this long after its request was logged.
const STORE_DELAY: SignedDuration = SignedDuration::from_millis(500);

/// The summary of a run's turn. `stored` is the summary by the database, if that was read.
pub fn settle(run: &OpencodeRun, stored: Option<LogSummary>, now: Timestamp) -> LogSummary {
    let mut summary = run.summary();
    if let Some(asked_at) = run.asked_at
        && let Some(stored) = stored
    {
        if stored.status == Status::Busy {
            summary.pending = stored.pending;
            let writes = summary.writes.as_deref().unwrap_or_default();
            for call in &mut summary.pending {
                call.is_approved |= has_written_since(call, writes, asked_at);
                set_gate(call, asked_at);
            }
            return summary;
        }
        if let Some(ended) = stored.ended
            && ended >= asked_at
        {
            return end_turn(summary, ended);
        }
    }
    match run.refused_at(now) {
        Some(refused_at) => end_turn(summary, refused_at),
        None => summary,
    }
}

fn end_turn(summary: LogSummary, time: Timestamp) -> LogSummary {
    LogSummary {
        status: Status::Idle,
        word: None,
        since: Some(time),
        ended: Some(time),
        pending: Vec::new(),
        ..summary
    }
}

/// An edit stays pending until the language server has seen it, so only its write shows that it
/// was approved. The `writes` are newest first.
fn has_written_since(call: &Call, writes: &[WrittenFile], since: Timestamp) -> bool {
    let Some(file) = &call.subject else {
        return false;
    };
    writes
        .iter()
        .take_while(|write| write.time.is_some_and(|time| time >= since))
        .any(|write| write.path.ends_with(file))
}

/// Marks a call from the database as one that the logged request is about, or may be about.
fn set_gate(call: &mut Call, asked_at: Timestamp) {
    if call.gate != Gate::Open {
        return;
    }
    let is_asked_about = call
        .time
        .is_some_and(|time| time.duration_since(asked_at) < STORE_DELAY);
    call.gate = if is_asked_about && call.command.is_some() {
        Gate::Approval
    } else {
        Gate::Possible
    };
    if call.time.is_none_or(|time| time < asked_at) {
        call.time = Some(asked_at);
    }
}

/// Whether the terminal is needed to tell if the pending calls wait for approval.
pub fn choose_ui(summary: &LogSummary) -> ApprovalUi {
    let needs_terminal = summary
        .pending
        .iter()
        .any(|call| call.may_be_held() && can_run_long_without_process(call));
    if needs_terminal {
        ApprovalUi::Spinner
    } else {
        ApprovalUi::NoTerminalSign
    }
}

fn can_run_long_without_process(call: &Call) -> bool {
    call.command.is_none() && call.tool.as_ref().is_none_or(|tool| !TOOLS.is_brief(tool))
}
