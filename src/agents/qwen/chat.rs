//! Parses the rows of a Qwen chat into entries.

use super::requests;
use super::spec::SPEC;
use crate::agents::gemini::response::ToolResponse;
use crate::input::edit;
use crate::input::json::{self, Json, Object};
use crate::session::Fields;
use crate::transcript::{
    Call, Entry, Line, LogFormat, ToolKind, TurnMark, has, is_worth_parsing, texts, typed,
};

pub const FORMAT: LogFormat = LogFormat {
    gives: Fields::COMMON
        .union(Fields::MODEL)
        .union(Fields::WINDOW)
        .union(Fields::TITLE)
        .union(Fields::TASKS),
    parse,
};

/// The `prompt_id` of a turn's request has this in it. Requests for titles, memories and sub-agents
/// have ids of another form.
const TURN_ID_SEPARATOR: &str = "########";
const TOO_MANY_REQUESTS: i64 = 429;
const ANSWERS_OPENING: &str = "User has provided the following answers:";

fn parse(line: &[u8], wanted: Fields) -> Line {
    if wanted == Fields::ACCOUNT {
        return requests::parse(line).unwrap_or_default();
    }
    let may_be_title = || has!(line, r#""custom_title""#);
    let may_be_prompt = || has!(line, r#""type":"user""#);
    if !is_worth_parsing(line, wanted, may_be_title, may_be_prompt) {
        return Line::default();
    }
    json::with_line(line, |row| parse_row(row, wanted)).unwrap_or_default()
}

fn parse_row(row: &Object<'_>, wanted: Fields) -> Line {
    let kind = row.get("type").text();
    let mut entries = Vec::new();
    match kind.as_deref() {
        Some("user") => {
            entries.extend(typed_prompt(row));
            entries.push(Entry::Turn(user_mark(row), kind));
        }
        Some("assistant") => {
            let mark = push_model_message(row, wanted, &mut entries);
            entries.push(Entry::Turn(mark, kind));
        }
        Some("tool_result") => {
            let mark = push_tool_result(row, wanted, &mut entries);
            entries.push(Entry::Turn(mark, kind));
        }
        Some("system") => push_system_note(row, &mut entries),
        _ => {}
    }

    // Qwen goes on writing notes of its own after a turn has ended. Such notes are no activity.
    let is_activity = entries.iter().any(|entry| matches!(entry, Entry::Turn(..)));
    let time = if is_activity {
        row.get("timestamp").time()
    } else {
        None
    };
    Line { time, entries }
}

fn message_parts<'a>(row: &Object<'a>) -> Json<'a> {
    row.get("message").object().get("parts")
}

/// The prompt in a message in the user's name, unless Qwen itself wrote the message.
fn typed_prompt(row: &Object<'_>) -> Option<Entry> {
    let provenance = row.get("provenance").exact();
    if provenance.is_some_and(|origin| origin != "real_user") {
        return None;
    }
    // The parts after the first are files that Qwen has pasted in.
    Entry::prompt(texts(message_parts(row)).first()?)
}

fn user_mark(row: &Object<'_>) -> TurnMark {
    if row.get("subtype").is("mid_turn_user_message") {
        TurnMark::Working
    } else {
        TurnMark::Began
    }
}

/// Adds the entries of one of the model's messages, and returns where that leaves the turn.
fn push_model_message(row: &Object<'_>, wanted: Fields, entries: &mut Vec<Entry>) -> TurnMark {
    entries.extend(row.get("model").text().map(Entry::Model));
    entries.extend(row.get("contextWindowSize").count().map(Entry::Window));
    let usage = row.get("usageMetadata").object();
    entries.extend(Entry::context(usage.get("totalTokenCount").count()));

    let parts = message_parts(row);
    entries.extend(Entry::reply(&texts(parts).join("\n")));
    let mut mark = TurnMark::Ended;
    for part in parts.objects() {
        if let Some(call) = parse_call(&part, row, wanted) {
            entries.push(call.into());
            mark = TurnMark::Working;
        }
    }
    mark
}

/// The call in one part of the message in `row`, if that part is a call.
fn parse_call(part: &Object<'_>, row: &Object<'_>, wanted: Fields) -> Option<Call> {
    let logged = part.get("functionCall").object();
    let tool = logged.get("name").text()?;
    let mut call = Call::named(
        logged.get("id"),
        Some(tool),
        logged.get("args"),
        &SPEC.tools,
        wanted,
    );
    // A sub-agent may have a worktree of its own.
    call.directory = call.directory.or_else(|| row.get("cwd").path());
    Some(call)
}

/// Adds a call's result, and returns where that leaves the turn.
fn push_tool_result(row: &Object<'_>, wanted: Fields, entries: &mut Vec<Entry>) -> TurnMark {
    let result = row.get("toolCallResult").object();
    let id = result.get("callId").string().unwrap_or_default();
    let status = result.get("status");
    let response = ToolResponse::among(message_parts(row));
    // A sub-agent's result has no status.
    let has_run = status.is("success") || (status.is_null() && !response.has_error());
    let succeeded = has_run && !(is_of_command(row) && response.has_bad_exit_code());
    entries.push(Entry::result(id, succeeded).with_output(wanted, || response.output()));
    if wanted.contains(Fields::DETAILS) {
        entries.extend(Entry::remark(&answers(&result, &response)));
    }
    if succeeded && wanted.contains(Fields::EDITS) {
        entries.extend(reported_edits(&result.get("resultDisplay").object()));
    }
    if status.is("cancelled") {
        TurnMark::Ended
    } else {
        TurnMark::Working
    }
}

fn reported_edits(display: &Object<'_>) -> Option<Entry> {
    let path = display.get("filePath").path()?;
    let diff = display.get("fileDiff").exact()?;
    Some(Entry::Edited(edit::from_unified_diff(&path, &diff)))
}

fn is_of_command(result_row: &Object<'_>) -> bool {
    message_parts(result_row).objects().any(|part| {
        let tool = part.get("functionResponse").object().get("name").exact();
        SPEC.tools.kind(&tool.unwrap_or_default()) == ToolKind::Shell
    })
}

/// The user's answers to a question. Old versions have them only in the text for the model.
fn answers(result: &Object<'_>, response: &ToolResponse<'_>) -> String {
    let listed = result.get("resultDisplay").object().get("answers");
    if !listed.is_null() {
        return typed::answers(listed);
    }
    let text = response.text();
    text.strip_prefix(ANSWERS_OPENING)
        .unwrap_or_default()
        .into()
}

fn push_system_note(row: &Object<'_>, entries: &mut Vec<Entry>) {
    let note = row.get("systemPayload").object();
    match row.get("subtype").exact().as_deref() {
        Some("custom_title") => entries.push(Entry::Title(note.get("customTitle").text())),
        Some("chat_compression") => {
            let tokens = note.get("info").object().get("newTokenCount").count();
            entries.push(Entry::Compacted(tokens));
        }
        Some("ui_telemetry") => {
            let event = note.get("uiEvent").object();
            if is_failure_of_turn(&event) {
                push_failure(&event, entries);
            }
        }
        _ => {}
    }
}

fn is_failure_of_turn(event: &Object<'_>) -> bool {
    let prompt_id = event.get("prompt_id").exact().unwrap_or_default();
    event.get("event.name").is("qwen-code.api_error")
        && prompt_id.contains(TURN_ID_SEPARATOR)
        && event.get("subagent_name").is_null()
}

/// Each attempt that fails is logged, and nothing shows which was the last. So a failure counts as
/// being retried, unless its HTTP status rules that out.
fn push_failure(event: &Object<'_>, entries: &mut Vec<Entry>) {
    let status = event.get("status_code").count();
    let mark = TurnMark::failed(event.get("error_message").text(), status);
    entries.push(Entry::Turn(mark, Some("api_error".to_owned())));
    if !status.is_some_and(is_never_retried) {
        entries.push(Entry::Retry);
    }
}

fn is_never_retried(http_status: i64) -> bool {
    let is_client_error = (400..500).contains(&http_status);
    is_client_error && http_status != TOO_MANY_REQUESTS
}
