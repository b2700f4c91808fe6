//! Parses Antigravity's transcript, which has a row for each step, into entries.

use crate::input::json::{self, Object};
use crate::session::Fields;
use crate::transcript::{Entry, Line, LogFormat, TurnMark};

pub const FORMAT: LogFormat = LogFormat {
    gives: Fields::TURN
        .union(Fields::SINCE)
        .union(Fields::PROMPT)
        .union(Fields::REPLY)
        .union(Fields::QUESTION),
    parse: |line, _| json::with_line(line, parse_step).unwrap_or_default(),
};

fn parse_step(row: &Object<'_>) -> Line {
    let kind = row.get("type").text();
    let content = row.get("content").exact().unwrap_or_default();
    let mut entries = Vec::new();
    match kind.as_deref() {
        Some("USER_INPUT") => {
            entries.extend(parse_prompt(&content));
            entries.push(Entry::Turn(TurnMark::Began, kind));
        }
        Some("PLANNER_RESPONSE") => {
            entries.extend(Entry::reply(&content));
            entries.push(Entry::Turn(reply_mark(row), kind));
        }
        _ => return Line::default(),
    }
    Line {
        time: row.get("created_at").time(),
        entries,
    }
}

/// The prompt may be wrapped in a `<USER_REQUEST>` element, and followed by other text.
fn parse_prompt(content: &str) -> Option<Entry> {
    let request = content.split("</USER_REQUEST>").next()?;
    Entry::prompt(request.trim_start_matches("<USER_REQUEST>"))
}

fn reply_mark(row: &Object<'_>) -> TurnMark {
    let calls = row.get("tool_calls").items().unwrap_or_default();
    if calls.is_empty() {
        TurnMark::Ended
    } else {
        TurnMark::Working
    }
}
