//! The entries in a pi session file.

use super::spec::SPEC;
use crate::input::json::{self, Object};
use crate::session::Fields;
use crate::transcript::Rewind;
use crate::transcript::{Call, Entry, Format, Line, Mark, has, texts};

pub const FORMAT: Format = Format {
    gives: Fields::COMMON.union(Fields::MODEL).union(Fields::TITLE),
    parse,
};

fn parse(line: &[u8], wanted: Fields) -> Line {
    let is_of_use = !wanted
        .difference(Fields::TITLE | Fields::SINCE | Fields::PROMPT)
        .is_empty()
        || wanted.contains(Fields::TITLE) && has!(line, r#""session_info""#)
        || wanted.intersects(Fields::SINCE | Fields::PROMPT) && has!(line, r#""user""#);
    let read = |row: &Object<'_>| {
        let mut entries = row_entries(row);
        if wanted.contains(Fields::REWINDS) {
            entries.extend(row.get("id").string().map(Entry::Id));
            entries.extend(
                row.get("parentId")
                    .string()
                    .map(|parent| Entry::Rewind(Rewind::After(parent))),
            );
        }
        Line {
            time: row.get("timestamp").time(),
            entries,
        }
    };
    if is_of_use {
        json::with_line(line, read).unwrap_or_default()
    } else {
        Line::default()
    }
}

fn row_entries(row: &Object<'_>) -> Vec<Entry> {
    match row.get("type").exact().as_deref() {
        Some("message") => message_entries(&row.get("message").object()),
        Some("session_info") => vec![Entry::Title(row.get("name").text())],
        Some("context_edit") => vec![Entry::Retry],
        // The next reply is the first to count the smaller context.
        Some("compaction" | "branch_summary") => vec![Entry::Compacted(None)],
        _ => Vec::new(),
    }
}

fn message_entries(message: &Object<'_>) -> Vec<Entry> {
    let role = message.get("role").text();
    let mut entries = Vec::new();
    match role.as_deref() {
        None | Some("system" | "bashExecution" | "custom") => {}
        Some("user") => {
            entries.push(Entry::Turn(Mark::Began, role));
            entries.extend(Entry::prompt(&as_typed(
                &texts(message.get("content")).join("\n"),
            )));
        }
        Some("toolResult") => {
            let id = message.get("toolCallId").string().unwrap_or_default();
            entries.push(Entry::result(id, message.get("isError").is_false()));
            entries.push(Entry::Turn(Mark::Working, role));
        }
        Some(_) => {
            entries.extend(message.get("model").text().map(Entry::Model));
            entries.extend(Entry::context(
                message.get("usage").object().get("totalTokens").count(),
            ));
            let usage = message.get("usage").object();
            entries.extend(Entry::usage(
                None,
                &usage,
                &["input", "output", "cacheRead", "cacheWrite"],
                usage.get("cost").object().get("total").number(),
            ));
            entries.extend(Entry::reply(&texts(message.get("content")).join("\n")));
            let calls = message
                .get("content")
                .objects()
                .filter(|part| part.get("type").is("toolCall"));
            entries.extend(calls.map(|part| Entry::from(call(&part))));
            let reason = message.get("stopReason").text();
            let mark = match reason.as_deref() {
                Some("toolUse") => Mark::Working,
                Some("stop" | "aborted" | "length") => Mark::Ended,
                Some("error") => {
                    Mark::from_api_error(&message.get("errorMessage").exact().unwrap_or_default())
                }
                _ => Mark::Unrecognised,
            };
            entries.push(Entry::Turn(mark, reason.or(role)));
        }
    }
    entries
}

fn call(part: &Object<'_>) -> Call {
    Call::new(
        part.get("id"),
        part.get("name"),
        part.get("arguments"),
        &SPEC.tools,
    )
}

/// pi puts the text of each `@file`, or of a skill, in front of what was typed.
fn as_typed(message: &str) -> String {
    if let Some((name, rest)) = message
        .strip_prefix("<skill name=\"")
        .and_then(|rest| rest.split_once('"'))
    {
        return format!(
            "/skill:{name} {}",
            rest.rsplit_once("</skill>")
                .map_or("", |(_, typed)| typed.trim())
        );
    }
    match message.rsplit_once("</file>") {
        Some((_, typed)) if message.starts_with("<file name=") => typed.to_owned(),
        _ => message.to_owned(),
    }
}
