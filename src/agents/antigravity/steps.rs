//! Parses the rows of Antigravity's transcript.

use crate::input::json::{self, Object};
use crate::session::Fields;
use crate::transcript::{Entry, Format, Line, Mark};

pub const FORMAT: Format = Format {
    gives: Fields::TURN
        .union(Fields::SINCE)
        .union(Fields::PROMPT)
        .union(Fields::REPLY),
    parse: |line, _| json::with_line(line, step).unwrap_or_default(),
};

fn step(row: &Object<'_>) -> Line {
    let (kind, content) = (
        row.get("type").text(),
        row.get("content").exact().unwrap_or_default(),
    );
    let (said, mark) = match kind.as_deref() {
        Some("USER_INPUT") => (
            content
                .split("</USER_REQUEST>")
                .next()
                .and_then(|typed| Entry::prompt(typed.trim_start_matches("<USER_REQUEST>"))),
            Mark::Began,
        ),
        Some("PLANNER_RESPONSE") if row.get("tool_calls").objects().next().is_some() => {
            (Entry::reply(&content), Mark::Working)
        }
        Some("PLANNER_RESPONSE") => (Entry::reply(&content), Mark::Ended),
        _ => return Line::default(),
    };
    Line {
        time: row.get("created_at").time(),
        entries: said.into_iter().chain([Entry::Turn(mark, kind)]).collect(),
    }
}
