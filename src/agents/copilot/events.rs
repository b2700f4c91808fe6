//! Parses the events in a session's `events.jsonl` into entries. The session's sub-agents write
//! there too.

use super::requests;
use super::spec::SPEC;
use crate::input::json::{self, Json, Object};
use crate::session::Fields;
use crate::transcript::{Call, Caller, Entry, Gate, Line, LogFormat, TurnMark, has, texts};

pub const FORMAT: LogFormat = LogFormat {
    gives: Fields::COMMON
        .union(Fields::MODEL)
        .union(Fields::WINDOW)
        .union(Fields::SUBAGENTS),
    parse,
};

/// The result of a question to the user opens with one of these.
const ANSWER_OPENINGS: [&str; 2] = ["User responded:", "User selected:"];

fn parse(line: &[u8], wanted: Fields) -> Line {
    if wanted == Fields::ACCOUNT {
        return requests::parse(line).unwrap_or_default();
    }
    if !may_have(line, wanted) {
        return Line::default();
    }
    json::with_line(line, |row| parse_row(row, wanted)).unwrap_or_default()
}

/// Whether a line may have one of the `wanted` fields, judged without parsing it.
fn may_have(line: &[u8], wanted: Fields) -> bool {
    let searchable = Fields::SINCE | Fields::PROMPT;
    !searchable.contains(wanted) || has!(line, r#""user.message""#)
}

fn parse_row(row: &Object<'_>, wanted: Fields) -> Line {
    let kind = row.get("type").text().unwrap_or_default();
    let data = row.get("data").object();
    let mut entries = Vec::new();
    push_event_of_any_agent(&kind, &data, wanted, &mut entries);
    // Old versions mark a sub-agent's events only by the call that started it.
    if row.get("agentId").is_null() && data.get("parentToolCallId").is_null() {
        push_event_of_main_agent(&kind, &data, &mut entries);
    }
    if entries.is_empty() {
        // The time is left out, since such an event is no activity.
        return Line::default();
    }
    Line {
        time: row.get("timestamp").time(),
        entries,
    }
}

/// Adds the entries that count for the session even if a sub-agent has logged them.
fn push_event_of_any_agent(
    kind: &str,
    data: &Object<'_>,
    wanted: Fields,
    entries: &mut Vec<Entry>,
) {
    match kind {
        "tool.execution_start" => entries.push(parse_call(data, wanted).into()),
        "tool.execution_complete" => push_tool_result(data, wanted, entries),
        "tool.user_requested" => {
            let command = data.get("arguments").object().get("command").exact();
            entries.extend(command.and_then(|command| Entry::own_command(&command)));
        }
        "permission.requested" => {
            // A sub-agent in the background may ask after the turn has ended.
            entries.push(turn(TurnMark::Working, kind));
            entries.push(parse_permission_request(data).into());
        }
        "permission.completed" => {
            let id = data.get("requestId").string().unwrap_or_default();
            entries.push(Entry::result(id, false));
            let feedback = data.get("result").object().get("feedback").exact();
            entries.extend(Entry::remark(&feedback.unwrap_or_default()));
        }
        "subagent.started" => entries.push(Entry::Spawned {
            id: tool_call_id(data),
            task: subagent_task(data),
        }),
        "subagent.completed" | "subagent.failed" => entries.push(Entry::Joined(tool_call_id(data))),
        _ => {}
    }
}

/// Adds the entries that count only if the main agent has logged them.
fn push_event_of_main_agent(kind: &str, data: &Object<'_>, entries: &mut Vec<Entry>) {
    match kind {
        "session.start" | "session.resume" => entries.push(turn(TurnMark::Opened, kind)),
        "session.model_change" => {
            let model = data.get("newModel").text().filter(|model| model != "auto");
            entries.extend(model.map(Entry::Model));
        }
        "session.auto_mode_resolved" => {
            entries.extend(data.get("chosenModel").text().map(Entry::Model));
        }
        "user.message" if is_typed_by_user(data) => {
            let text = data.get("content").exact().unwrap_or_default();
            entries.extend(Entry::prompt(&text));
            entries.push(turn(prompt_mark(data), kind));
        }
        // `assistant.turn_end` follows every step of a turn, and so says nothing.
        "assistant.turn_start" => entries.push(turn(TurnMark::Working, kind)),
        "assistant.message" => {
            entries.extend(data.get("model").text().map(Entry::Model));
            entries.extend(Entry::reply(&texts(data.get("content")).join("\n")));
            entries.push(turn(reply_mark(data), kind));
        }
        "abort" | "session.task_complete" => entries.push(turn(TurnMark::Ended, kind)),
        "session.error" => {
            let mark = TurnMark::failed(data.get("message").text(), data.get("statusCode").count());
            entries.push(turn(mark, kind));
        }
        "session.usage_record" => push_model_and_context(&data.get("usage").object(), entries),
        "session.shutdown" => entries.extend(Entry::context(data.get("currentTokens").count())),
        "session.compaction_complete" if data.get("success").is_true() => {
            entries.push(Entry::Compacted(data.get("postCompactionTokens").count()));
        }
        _ => {}
    }
}

fn turn(mark: TurnMark, kind: &str) -> Entry {
    Entry::Turn(mark, Some(kind.to_owned()))
}

fn tool_call_id(data: &Object<'_>) -> String {
    data.get("toolCallId").string().unwrap_or_default()
}

fn parse_call(data: &Object<'_>, wanted: Fields) -> Call {
    let mut call = Call::new(
        data.get("toolCallId"),
        data.get("toolName"),
        data.get("arguments"),
        &SPEC.tools,
        wanted,
    );
    if let Some(started_by) = data.get("parentToolCallId").string() {
        call.caller = Caller::Subagent(Some(started_by));
    }
    call
}

fn push_tool_result(data: &Object<'_>, wanted: Fields, entries: &mut Vec<Entry>) {
    for edit in data.get("fileEdits").objects() {
        entries.extend(edit.get("path").path().map(Entry::Wrote));
    }
    let content = data.get("result").object().get("content");
    let succeeded =
        data.get("success").is_true() && exit_code(data, content).is_none_or(|code| code == 0.0);
    let read_output = || {
        let error = data.get("error").object().get("message");
        error.string().or(content.string()).unwrap_or_default()
    };
    entries.push(Entry::result(tool_call_id(data), succeeded).with_output(wanted, read_output));
    if wanted.contains(Fields::DETAILS) {
        entries.extend(parse_answer(content));
    }
}

/// Old versions give a command's exit code only in their telemetry, or at the end of its output.
fn exit_code(data: &Object<'_>, content: Json<'_>) -> Option<f64> {
    let metrics = data.get("toolTelemetry").object().get("metrics").object();
    let stated = data.get("shellExecution").object().get("exitCode").number();
    stated.or(metrics.get("exit_code").number()).or_else(|| {
        let output = content.source().strip_suffix(">\"")?;
        output.rsplit_once(" with exit code ")?.1.parse().ok()
    })
}

fn parse_answer(content: Json<'_>) -> Option<Entry> {
    let text = content.exact()?;
    let mut openings = ANSWER_OPENINGS.iter();
    Entry::remark(openings.find_map(|opening| text.strip_prefix(opening))?)
}

/// A request for approval is a call of its own, since it may be logged before the call that it is
/// about.
fn parse_permission_request(data: &Object<'_>) -> Call {
    let arguments = data.get("permissionRequest");
    let request = arguments.object();
    let id = data.get("requestId");
    let mut call = Call::request(id, request.get("kind"), arguments, Gate::Approval);
    call.command = request.get("fullCommandText").string();
    call.subject = request
        .get("fileName")
        .text()
        .or(call.subject)
        .or_else(|| request.get("toolName").text());
    call
}

fn subagent_task(data: &Object<'_>) -> String {
    ["agentDescription", "agentDisplayName", "agentName"]
        .into_iter()
        .find_map(|field| data.get(field).string())
        .unwrap_or_else(|| "a sub-agent".to_owned())
}

fn is_typed_by_user(message: &Object<'_>) -> bool {
    message.get("source").is_null() && !message.get("isAutopilotContinuation").is_true()
}

/// A prompt that steers an open turn begins no new one.
fn prompt_mark(message: &Object<'_>) -> TurnMark {
    if message.get("delivery").is("steering") {
        TurnMark::Working
    } else {
        TurnMark::Began
    }
}

fn reply_mark(message: &Object<'_>) -> TurnMark {
    if has_further_chunks(message) || requests_tools(message) {
        TurnMark::Working
    } else {
        TurnMark::Ended
    }
}

fn has_further_chunks(message: &Object<'_>) -> bool {
    let Some(count) = message.get("chunkCount").count() else {
        return false;
    };
    let last_index = count - 1;
    let index = message.get("chunkIndex").count();
    index.is_none_or(|index| index < last_index)
}

fn requests_tools(message: &Object<'_>) -> bool {
    let requests = message.get("toolRequests").items();
    requests.is_some_and(|requests| !requests.is_empty())
}

fn push_model_and_context(usage: &Object<'_>, entries: &mut Vec<Entry>) {
    // Compaction and titles have requests of their own, which say nothing of the conversation.
    let is_of_conversation = matches!(
        usage.get("interactionType").exact().as_deref(),
        None | Some("conversation-agent" | "conversation-user")
    );
    if !is_of_conversation {
        return;
    }
    entries.extend(usage.get("model").text().map(Entry::Model));
    entries.extend(usage.get("maxPromptTokens").count().map(Entry::Window));
    if let Some(input) = usage.get("inputTokens").count() {
        let output = usage.get("outputTokens").count().unwrap_or(0);
        entries.extend(Entry::context(Some(input.saturating_add(output))));
    }
}
