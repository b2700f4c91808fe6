//! A Claude session whose turn has left sub-agents or commands running in the background.

use std::ops::ControlFlow;
use std::path::Path;

use jiff::Timestamp;

use super::rows;
use crate::base::text;
use crate::discover::background::HANDOVER;
use crate::input::file::MIB;
use crate::input::{json, lines};
use crate::session::{Fields, Session, Status};
use crate::transcript::{Call, Entry, after, has};

/// Keeps a session busy through the [`HANDOVER`], so that its work finishes once.
pub fn bridge_handover(session: &mut Session, log: &Path, now: Timestamp) {
    let has_just_stopped = session.status == Status::Idle
        && session
            .status_updated_at
            .is_some_and(|since| now.duration_since(since).abs() < HANDOVER);
    if has_just_stopped && awaits_subagents(log) {
        session.await_subagents();
    }
}

/// Whether the last turn to end left a sub-agent running.
fn awaits_subagents(log: &Path) -> bool {
    let mut pending = None;
    // A log that can't be read leaves the record's word standing.
    let _ = lines::backwards(log, MIB, |line| {
        if !has!(line, r#""subtype":"turn_duration""#) {
            return ControlFlow::Continue(());
        }
        pending =
            json::with_line(line, |row| row.get("pendingBackgroundAgentCount").count()).flatten();
        ControlFlow::Break(())
    });
    pending > Some(0)
}

/// The newest command that was sent to the background, and has not reported its end.
pub fn command(log: &Path) -> Option<Call> {
    let (mut reports, mut found) = (String::new(), None);
    let read = lines::backwards(log, 8 * MIB, |line| {
        if let Some(report) = after!(line, "<tool-use-id>") {
            reports += &text::lossy(&report[..report.len().min(64)]);
        } else if has!(line, r#""run_in_background":true"#) {
            let mut entries = (rows::OWN.parse)(line, Fields::CALLS).entries.into_iter();
            found = entries.find_map(|entry| match entry {
                Entry::Call(call) if call.command.is_some() && !reports.contains(&call.id) => {
                    Some(*call)
                }
                _ => None,
            });
        }
        if found.is_some() {
            ControlFlow::Break(())
        } else {
            ControlFlow::Continue(())
        }
    });
    read.ok().and(found)
}
