//! Tells a tool call that waits for the user from one that runs, for agents that log both alike.
//!
//! When in doubt it says busy.

mod children;
mod rule;

use std::path::Path;
use std::sync::Arc;

use jiff::Timestamp;

use self::rule::{Signs, Verdict};
use super::report::SessionReport;
use super::scan::Scan;
use crate::input::file::Stamp;
use crate::os::RunState;
use crate::session::{Inferred, Status, WaitingFor};
use crate::transcript::{Call, Gate, LogSummary};

pub use self::rule::{SILENCE, Screen};
/// Gives a report the status that its summary and the signs add up to.
/// `others` are the pending calls of all sessions in its process.
pub fn apply(
    scan: &Scan,
    report: &mut SessionReport,
    summary: Arc<LogSummary>,
    screen: Screen,
    others: &[&Call],
) {
    report.status = summary.status;
    report.reported_status.clone_from(&summary.word);
    report.status_updated_at = summary.since;
    report.updated_at = summary.last_active;
    report.local.last_turn = summary.ended;
    if !summary.subagents.is_empty() {
        report.await_subagents();
    }
    if let Some(call) = summary
        .current_call()
        .filter(|_| summary.status == Status::Busy)
    {
        // A process that is stopped or out of sight shows no signs.
        let process = report
            .seen()
            .filter(|process| process.state == RunState::Running);
        let last_progress = call
            .time
            .map(|time| time.max(summary.last_active.unwrap_or(time)));
        let signs = Signs {
            standstill: process
                .and(last_progress)
                .map(|time| scan.now.duration_since(time)),
            screen: screen_of(report, screen, &summary),
            command: || children::command_of(scan, report, &summary.pending, others),
            silence: || Some(scan.now.duration_since(last_output(report)?)),
        };
        match rule::judge(&summary.pending, signs) {
            Verdict::Runs => {}
            Verdict::Doubtful => {
                report.add_note("a tool call is pending, so it may be waiting for approval")
            }
            Verdict::Held => hold(report, call),
            Verdict::SeemsHeld => {
                hold(report, call);
                report.inferred |= Inferred::STATUS;
                if summary
                    .pending
                    .iter()
                    .filter(|call| call.may_be_held())
                    .count()
                    > 1
                {
                    report.add_note(
                        "several calls are pending, and it may be asking about a later one",
                    );
                }
            }
        }
    }
    report.summary = Some(summary);
}

fn hold(report: &mut SessionReport, call: &Call) {
    report.status = Status::Waiting;
    report.status_updated_at = call.time;
    report.waiting_for = Some(if call.gate == Gate::Question {
        WaitingFor::Input
    } else {
        WaitingFor::Permission
    });
}

fn screen_of(report: &SessionReport, screen: Screen, summary: &LogSummary) -> Screen {
    let has_terminal = report
        .seen()
        .is_some_and(|process| process.terminal.is_some());
    let never_asks =
        summary.approvals == Some(Gate::Open) || screen == Screen::Animated && !has_terminal;
    if never_asks { Screen::Headless } else { screen }
}

/// When a session last wrote to its terminal.
pub fn last_output(report: &SessionReport) -> Option<Timestamp> {
    Stamp::at(Path::new(&report.seen()?.terminal?.to_string()))
        .ok()?
        .modified
}
