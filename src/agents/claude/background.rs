//! The sub-agents and commands that a turn has left running in the background.

use std::path::Path;

use jiff::Timestamp;

use super::rows;
use crate::base::text;
use crate::discover::background::SUBAGENT_HANDOVER;
use crate::input::file::MIB;
use crate::input::json;
use crate::session::{Fields, Session, Status};
use crate::transcript::{Call, Entry, after, find_last, has};

/// The id of a call is no longer than this.
const MAX_ID_LENGTH: usize = 64;

/// Keeps a session busy through the [`SUBAGENT_HANDOVER`], so that its work is seen to finish only
/// once.
pub fn bridge_handover(session: &mut Session, log: &Path, now: Timestamp) {
    let has_just_stopped = session.status == Status::Idle
        && session
            .status_updated_at
            .is_some_and(|since| now.duration_since(since).abs() < SUBAGENT_HANDOVER);
    if has_just_stopped && awaits_subagents(log) {
        session.stay_busy_for_subagents();
    }
}

/// Whether the last turn that ended left a sub-agent running. If the log can't be read, the
/// record's status stands.
fn awaits_subagents(log: &Path) -> bool {
    let last_turn = find_last(log, MIB, |line| {
        if has!(line, r#""subtype":"turn_duration""#) {
            Some(pending_subagents(line))
        } else {
            None
        }
    });
    matches!(last_turn, Ok(Some(count)) if count > 0)
}

fn pending_subagents(line: &[u8]) -> i64 {
    let count = json::with_line(line, |row| row.get("pendingBackgroundAgentCount").count());
    count.flatten().unwrap_or(0)
}

/// The newest command that was sent to the background, and whose end has not been reported.
pub fn running_command(log: &Path) -> Option<Call> {
    // The text after this tag in each report of an end, which begins with the call's id.
    let mut ended_ids = String::new();
    let found = find_last(log, 8 * MIB, |line| {
        if let Some(rest) = after!(line, "<tool-use-id>") {
            ended_ids += &text::lossy(&rest[..rest.len().min(MAX_ID_LENGTH)]);
            None
        } else if has!(line, r#""run_in_background":true"#) {
            first_command_not_in(line, &ended_ids)
        } else {
            None
        }
    });
    found.ok().flatten()
}

fn first_command_not_in(line: &[u8], ended_ids: &str) -> Option<Call> {
    for entry in (rows::SESSION.parse)(line, Fields::CALLS).entries {
        if let Entry::Call(call) = entry
            && call.command.is_some()
            && !ended_ids.contains(&call.id)
        {
            return Some(*call);
        }
    }
    None
}
