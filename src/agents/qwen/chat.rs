//! The entries in one of Qwen's chats.

use std::path::{Path, PathBuf};

use jiff::Timestamp;

use super::spec::SPEC;
use crate::input::Fault;
use crate::input::json::{self, Object};
use crate::session::Fields;
use crate::transcript::{Call, Entry, Format, Line, Mark, first_row, has, texts};

pub const FORMAT: Format = Format {
    gives: Fields::COMMON
        .union(Fields::MODEL)
        .union(Fields::WINDOW)
        .union(Fields::TITLE),
    parse,
};

fn parse(line: &[u8], wanted: Fields) -> Line {
    let is_of_use = !wanted
        .difference(Fields::TITLE | Fields::SINCE | Fields::PROMPT)
        .is_empty()
        || wanted.contains(Fields::TITLE) && has!(line, r#""custom_title""#)
        || wanted.intersects(Fields::SINCE | Fields::PROMPT) && has!(line, r#""type":"user""#);
    let read = |row: &Object<'_>| {
        let entries = row_entries(row);
        // Qwen goes on writing notes of its own after a turn has ended.
        let is_activity = entries.iter().any(|step| matches!(step, Entry::Turn(..)));
        Line {
            time: row.get("timestamp").time().filter(|_| is_activity),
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
    let kind = row.get("type").text();
    let turn = |mark| Entry::Turn(mark, kind.clone());
    let parts = row.get("message").object().get("parts");
    match kind.as_deref() {
        Some("user") => {
            let is_typed = row
                .get("provenance")
                .exact()
                .is_none_or(|origin| origin == "real_user");
            // What follows the first part is files that it has pasted in.
            let prompt = texts(parts)
                .first()
                .filter(|_| is_typed)
                .and_then(|prompt| Entry::prompt(prompt));
            let mark = if row.get("subtype").is("mid_turn_user_message") {
                Mark::Working
            } else {
                Mark::Began
            };
            prompt.into_iter().chain([turn(mark)]).collect()
        }
        Some("assistant") => {
            let calls: Vec<_> = parts
                .objects()
                .filter_map(|part| call(&part.get("functionCall").object(), row))
                .collect();
            let mark = if calls.is_empty() {
                Mark::Ended
            } else {
                Mark::Working
            };
            let details = [
                row.get("model").text().map(Entry::Model),
                row.get("contextWindowSize").count().map(Entry::Window),
                Entry::context(
                    row.get("usageMetadata")
                        .object()
                        .get("totalTokenCount")
                        .count(),
                ),
                Entry::usage(
                    None,
                    &row.get("usageMetadata").object(),
                    &["totalTokenCount"],
                    None,
                ),
                Entry::reply(&texts(parts).join("\n")),
            ];
            details
                .into_iter()
                .flatten()
                .chain(calls.into_iter().map(Entry::from))
                .chain([turn(mark)])
                .collect()
        }
        Some("tool_result") => {
            let result = row.get("toolCallResult").object();
            let id = result.get("callId").string().unwrap_or_default();
            let mark = if result.get("status").is("cancelled") {
                Mark::Ended
            } else {
                Mark::Working
            };
            // A sub-agent's result has no status.
            let has_no_error = |part: Object<'_>| {
                part.get("functionResponse")
                    .object()
                    .get("response")
                    .object()
                    .get("error")
                    .is_null()
            };
            let status = result.get("status");
            let succeeded =
                status.is("success") || status.is_null() && parts.objects().all(has_no_error);
            vec![Entry::result(id, succeeded), turn(mark)]
        }
        Some("system") => note_entries(row),
        _ => Vec::new(),
    }
}

fn call(logged: &Object<'_>, row: &Object<'_>) -> Option<Call> {
    let mut call = Call::new(
        logged.get("id"),
        logged.get("name"),
        logged.get("args"),
        &SPEC.tools,
    );
    // A sub-agent may have a worktree of its own.
    call.directory = call.directory.or_else(|| row.get("cwd").path());
    call.tool.is_some().then_some(call)
}

fn note_entries(row: &Object<'_>) -> Vec<Entry> {
    let note = row.get("systemPayload").object();
    match row.get("subtype").exact().as_deref() {
        Some("custom_title") => vec![Entry::Title(note.get("customTitle").text())],
        Some("chat_compression") => {
            vec![Entry::Compacted(
                note.get("info").object().get("newTokenCount").count(),
            )]
        }
        Some("ui_telemetry") => failure_entries(&note.get("uiEvent").object()),
        _ => Vec::new(),
    }
}

/// Each attempt that fails is logged, and nothing shows which was the last.
fn failure_entries(event: &Object<'_>) -> Vec<Entry> {
    // Requests for titles, memories and sub-agents have ids of another form.
    let is_of_turn = event
        .get("prompt_id")
        .exact()
        .is_some_and(|id| id.contains("########"));
    if !event.get("event.name").is("qwen-code.api_error")
        || !is_of_turn
        || !event.get("subagent_name").is_null()
    {
        return Vec::new();
    }
    let status = event.get("status_code").count();
    let failed = Entry::Turn(
        Mark::failed(event.get("error_message").text(), status),
        Some("api_error".to_owned()),
    );
    let is_final = status.is_some_and(|status| (400..500).contains(&status) && status != 429);
    if is_final {
        vec![failed]
    } else {
        vec![failed, Entry::Retry]
    }
}

pub struct Header {
    pub id: String,
    pub began: Timestamp,
    pub cwd: Option<PathBuf>,
}

pub fn header(log: &Path) -> Result<Option<Header>, Fault> {
    first_row(log, |row| {
        Some(Header {
            id: row.get("sessionId").text()?,
            began: row.get("timestamp").time()?,
            cwd: row.get("cwd").path(),
        })
    })
}
