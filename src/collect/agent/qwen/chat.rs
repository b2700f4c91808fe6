//! The steps in one of Qwen's chats.

use crate::collect::log::{Call, Format, Gate, Line, Mark, Step, has, texts, typed};
use crate::input::json::{self, Object};
use crate::session::Needs;

pub const FORMAT: Format = Format {
    tells: Needs::ACTIVITY
        .union(Needs::SINCE)
        .union(Needs::TITLE)
        .difference(Needs::TOTAL.union(Needs::RECORD)),
    steps,
};

/// These never ask. A sub-agent's calls may, but its spinner turns meanwhile.
const READERS: &[&str] = &["read_file", "list_directory", "glob", "grep_search", "todo_write", "tool_search"];

fn steps(line: &[u8], open: Needs) -> Line {
    let is_of_use = !open.difference(Needs::TITLE | Needs::SINCE | Needs::PROMPT).is_empty()
        || open.contains(Needs::TITLE) && has!(line, r#""custom_title""#)
        || open.intersects(Needs::SINCE | Needs::PROMPT) && has!(line, r#""type":"user""#);
    let read = |row: &Object<'_>| {
        let steps = row_steps(row);
        // It goes on writing notes of its own after a turn has ended.
        let is_activity = steps.iter().any(|step| matches!(step, Step::Turn(..)));
        Line { time: row.get("timestamp").time().filter(|_| is_activity), steps }
    };
    if is_of_use { json::with_line(line, read).unwrap_or_default() } else { Line::default() }
}

fn row_steps(row: &Object<'_>) -> Vec<Step> {
    let kind = row.get("type").text();
    let turn = |mark| Step::Turn(mark, kind.clone());
    let parts = row.get("message").object().get("parts");
    match kind.as_deref() {
        Some("user") => {
            let is_typed = row.get("provenance").exact().is_none_or(|origin| origin == "real_user");
            // What follows the first part is files that it has pasted in.
            let prompt = texts(parts).first().filter(|_| is_typed).and_then(|prompt| typed(prompt));
            let mark =
                if row.get("subtype").is("mid_turn_user_message") { Mark::Working } else { Mark::Began };
            prompt.into_iter().chain([turn(mark)]).collect()
        }
        Some("assistant") => {
            let calls: Vec<_> =
                parts.objects().filter_map(|part| call(&part.get("functionCall").object())).collect();
            let mark = if calls.is_empty() { Mark::Ended } else { Mark::Working };
            let details = [
                row.get("model").text().map(Step::Model),
                row.get("contextWindowSize").count().map(Step::Window),
                Step::context(row.get("usageMetadata").object().get("totalTokenCount").count()),
                Step::reply(parts),
            ];
            details
                .into_iter()
                .flatten()
                .chain(calls.into_iter().map(Step::from))
                .chain([turn(mark)])
                .collect()
        }
        Some("tool_result") => {
            let result = row.get("toolCallResult").object();
            let id = result.get("callId").exact().unwrap_or_default().into_owned();
            let mark = if result.get("status").is("cancelled") { Mark::Ended } else { Mark::Working };
            vec![Step::Result { id, succeeded: result.get("status").is("success") }, turn(mark)]
        }
        Some("system") => note_steps(row),
        _ => Vec::new(),
    }
}

fn call(logged: &Object<'_>) -> Option<Call> {
    let arguments = logged.get("args").object();
    let mut call = Call::new(logged.get("id"), logged.get("name"), &arguments, Gate::Possible);
    match call.tool.as_deref()? {
        "ask_user_question" => call.gate = Gate::Question,
        "write_file" | "edit" => call.writes.extend(arguments.get("file_path").path()),
        "notebook_edit" => call.writes.extend(arguments.get("notebook_path").path()),
        tool if READERS.contains(&tool) => call.gate = Gate::Open,
        _ => {}
    }
    Some(call)
}

fn note_steps(row: &Object<'_>) -> Vec<Step> {
    let note = row.get("systemPayload").object();
    match row.get("subtype").exact().as_deref() {
        Some("custom_title") => vec![Step::Title(note.get("customTitle").text())],
        Some("chat_compression") => {
            vec![Step::Context {
                tokens: note.get("info").object().get("newTokenCount").count(),
                message: None,
            }]
        }
        Some("ui_telemetry") => failure_steps(&note.get("uiEvent").object()),
        _ => Vec::new(),
    }
}

/// Each attempt that fails is logged, and nothing shows which was the last.
fn failure_steps(event: &Object<'_>) -> Vec<Step> {
    // Requests for titles, memories and sub-agents have ids of another form.
    let is_of_turn = event.get("prompt_id").exact().is_some_and(|id| id.contains("########"));
    if !event.get("event.name").is("qwen-code.api_error")
        || !is_of_turn
        || !event.get("subagent_name").is_null()
    {
        return Vec::new();
    }
    let status = event.get("status_code").count();
    let failed =
        Step::Turn(Mark::failed(event.get("error_message").text(), status), Some("api_error".to_owned()));
    let is_final = status.is_some_and(|status| (400..500).contains(&status) && status != 429);
    if is_final { vec![failed] } else { vec![failed, Step::Retry] }
}
