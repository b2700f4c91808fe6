//! Parses a Grok session's `events.jsonl`, which has the state of its turn.

use crate::input::json::{self, Object};
use crate::session::Fields;
use crate::transcript::{Call, Entry, Gate, Line, LogFormat, TurnMark};

pub const FILE_NAME: &str = "events.jsonl";

/// The only calls in this log are the requests for approval.
pub const FORMAT: LogFormat = LogFormat {
    gives: Fields::TURN,
    parse: |line, _| json::with_line(line, parse_row).unwrap_or_default(),
};

fn parse_row(row: &Object<'_>) -> Line {
    Line {
        time: row.get("ts").time(),
        entries: parse_event(row).into_iter().collect(),
    }
}

fn parse_event(row: &Object<'_>) -> Option<Entry> {
    match &*row.get("type").exact()? {
        "turn_started" => Some(Entry::Turn(TurnMark::Began, None)),
        "turn_ended" => Some(Entry::Turn(TurnMark::Ended, row.get("outcome").text())),
        // The tool's name serves as the id that joins a request to its answer.
        "permission_requested" => {
            let tool = row.get("tool_name").text()?;
            Some(Entry::from(Call {
                id: tool.clone(),
                tool: Some(tool),
                gate: Gate::Approval,
                ..Call::default()
            }))
        }
        "permission_resolved" => Some(Entry::result(row.get("tool_name").text()?, false)),
        _ => None,
    }
}
