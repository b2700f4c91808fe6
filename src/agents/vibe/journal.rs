//! Parses a Vibe session's journal, and the files that it is folded into, into entries.
//!
//! Each file other than the journal is a single line.

use jiff::Timestamp;

use super::spec::{QUESTION_TOOL, SPEC, short_tool_name};
use crate::input::json::{self, Json, Object};
use crate::session::Fields;
use crate::transcript::request::{Request, RequestCount, RunningTotal, Tokens};
use crate::transcript::{
    Call, Caller, Entry, Gate, Line, LogFormat, ToolKind, TurnMark, has, texts, typed,
    with_exit_code,
};

pub const JOURNAL_FORMAT: LogFormat = LogFormat {
    gives: Fields::COMMON.union(Fields::TASKS),
    parse: parse_journal_line,
};

pub const SNAPSHOT_FORMAT: LogFormat = LogFormat {
    gives: Fields::TURN.union(Fields::SINCE).union(Fields::CONTEXT),
    parse: |line, wanted| {
        json::with_line(line, |row| parse_snapshot(row, wanted)).unwrap_or_default()
    },
};

pub const CHUNK_FORMAT: LogFormat = LogFormat {
    gives: Fields::PROMPT
        .union(Fields::REPLY)
        .union(Fields::QUESTION)
        .union(Fields::WRITES)
        .union(Fields::TASKS),
    parse: parse_chunk,
};

pub const RUNTIME_FORMAT: LogFormat = LogFormat {
    gives: Fields::WINDOW,
    parse: |line, _| Line {
        time: None,
        entries: parse_context_window(line).into_iter().collect(),
    },
};

fn parse_journal_line(line: &[u8], wanted: Fields) -> Line {
    if !has!(line, r#""projection_delta""#) && !has!(line, r#""type":"callback_"#) {
        return Line::default();
    }
    json::with_line(line, |row| parse_journal_row(row, wanted)).unwrap_or_default()
}

/// A callback is a request to the user.
fn parse_journal_row(row: &Object<'_>, wanted: Fields) -> Line {
    let payload = row.get("payload").object();
    let mut line = Line::default();
    match row.get("type").exact().as_deref() {
        Some("projection_delta") => {
            for change in payload.get("delta").objects() {
                add_change(&mut line, &change, wanted);
            }
        }
        Some("callback_registered") => {
            let callback = payload.get("routing").object();
            line.time = callback.get("createdAt").time();
            line.entries
                .extend(parse_request(&callback).map(Entry::from));
        }
        // Any other row that names a callback ends it.
        _ => {
            if let Some(id) = payload.get("callback_id").exact() {
                line.entries.push(Entry::result(id.into_owned(), false));
            }
        }
    }
    line
}

fn parse_snapshot(row: &Object<'_>, wanted: Fields) -> Line {
    let mut line = Line::default();
    add_state(&mut line, &row.get("snapshot").object(), wanted);
    line
}

fn parse_chunk(chunk: &[u8], wanted: Fields) -> Line {
    let text = String::from_utf8_lossy(chunk);
    let mut line = Line::default();
    for item in json::array(&text).unwrap_or_default() {
        push_history_item(&mut line.entries, &item.object(), wanted);
    }
    line
}

/// Vibe's own screen gives the size at which it compacts as the size of the context.
fn parse_context_window(runtime_state: &[u8]) -> Option<Entry> {
    let text = String::from_utf8_lossy(runtime_state);
    let (_, after_key) = text.split_once(r#""token_threshold":"#)?;
    let number = after_key.split([',', '}']).next()?;
    number.parse().ok().map(Entry::Window)
}

/// A change may have one item of the history, several, or the session's state.
fn add_change(line: &mut Line, change: &Object<'_>, wanted: Fields) {
    push_history_item(&mut line.entries, &change.get("entry").object(), wanted);
    for item in change.get("entries").objects() {
        push_history_item(&mut line.entries, &item, wanted);
    }
    add_state(line, &change.get("state").object(), wanted);
}

/// Adds the session's status and its counts of tokens, and gives the line their time.
fn add_state(line: &mut Line, state: &Object<'_>, wanted: Fields) {
    let session = state.get("session").object();
    let Some(status) = session.get("status").object().get("type").text() else {
        return;
    };
    let turn = state.get("latestTurn").object();
    let mark = match status.as_str() {
        "running" | "blocked" => TurnMark::Working,
        "failed" => failure_mark(&turn.get("error").object()),
        "idle" if state.get("latestTurn").is_null() => TurnMark::Opened,
        "idle" => TurnMark::Ended,
        _ => TurnMark::Unrecognised,
    };
    line.entries.push(Entry::Turn(mark, Some(status)));

    let context = session.get("contextUsage").object();
    line.entries.push(Entry::Context {
        tokens: context
            .get("totalTokens")
            .count()
            .filter(|tokens| *tokens > 0),
        message: None,
    });
    if wanted == Fields::ACCOUNT {
        let total = parse_total(&session.get("tokenUsage").object());
        line.entries.push(Entry::Total(total));
    }

    let completed = turn.get("completedAt").time();
    if let Some(time) = completed.or_else(|| session.get("updatedAt").time()) {
        line.time = Some(time);
    }
}

/// One count runs through the whole session, and a fork has one of its own.
fn parse_total(usage: &Object<'_>) -> RunningTotal {
    let input = usage.get("inputTokens").count();
    let tokens = Tokens {
        input: input.unwrap_or_else(|| usage.count_or_zero("totalTokens")),
        cache_write: 0,
        cache_read: usage.count_or_zero("cachedInputTokens"),
        output: usage.count_or_zero("outputTokens"),
    };
    let sum = Request {
        tokens: tokens.without_cache_in_input(),
        count: RequestCount::Unknown,
        ..Request::default()
    };
    RunningTotal {
        began: Some(Timestamp::UNIX_EPOCH),
        sums: vec![sum],
    }
}

fn failure_mark(error: &Object<'_>) -> TurnMark {
    let http_status = error.get("details").object().get("httpStatus").count();
    TurnMark::failed(error.get("message").text(), http_status)
}

/// An item of the history is a message, or an "effect", which is a call of a tool.
fn push_history_item(entries: &mut Vec<Entry>, item: &Object<'_>, wanted: Fields) {
    match item.get("type").exact().as_deref() {
        Some("message") if item.get("role").is("user") => push_user_message(entries, item),
        Some("message") if item.get("role").is("assistant") => entries.extend(parse_reply(item)),
        Some("effect") => push_call(entries, item, wanted),
        _ => {}
    }
}

fn item_time(item: &Object<'_>) -> Option<Timestamp> {
    let created = item.get("createdAt").time();
    created.or_else(|| item.get("updatedAt").time())
}

fn push_user_message(entries: &mut Vec<Entry>, message: &Object<'_>) {
    match message.get("source").exact().as_deref() {
        Some("turn_start") => {
            entries.extend(parse_prompt(message));
            entries.push(Entry::Turn(TurnMark::Began, None));
        }
        Some("turn_steer") => entries.extend(parse_prompt(message)),
        _ => {}
    }
}

fn parse_prompt(message: &Object<'_>) -> Option<Entry> {
    let prompt = Entry::prompt(texts(message.get("content")).first()?)?;
    Some(prompt.at(item_time(message)))
}

fn parse_reply(message: &Object<'_>) -> Option<Entry> {
    let reply = Entry::reply(&texts(message.get("content")).join("\n"))?;
    Some(reply.at(item_time(message)))
}

/// Pushes a call, and its result once it has ended.
fn push_call(entries: &mut Vec<Entry>, item: &Object<'_>, wanted: Fields) {
    let detail = item.get("detail").object();
    let mut call = parse_call(item, &detail, wanted);
    // The model's commands belong to a turn.
    if detail.get("kind").is("shell") && item.get("turnId").is_null() {
        call.caller = Caller::User;
    }
    let mut ending = Vec::new();
    if item.get("generationStatus").is("completed") {
        ending = parse_ending(&call, &item.get("state").object(), wanted);
    }
    entries.push(Entry::from(call).at(item_time(item)));
    for entry in ending {
        entries.push(entry.at(item.get("updatedAt").time()));
    }
}

/// The result of a call that has ended, and the user's answers in it.
fn parse_ending(call: &Call, state: &Object<'_>, wanted: Fields) -> Vec<Entry> {
    let output = state.get("output").object();
    let fields = output.get("structured_content").object();
    let exit_code = fields.get("returncode").integer();
    let succeeded = state.get("status").is("completed") && exit_code.is_none_or(|code| code == 0);
    let read_output = || {
        let error = state.get("error").object().get("message");
        let texts = [
            error,
            state.get("reason"),
            fields.get("stdout"),
            fields.get("stderr"),
        ];
        let texts: Vec<_> = texts.into_iter().filter_map(Json::string).collect();
        with_exit_code(exit_code, texts.join("\n"))
    };
    let result = Entry::result(call.id.clone(), succeeded).with_output(wanted, read_output);
    let mut entries = vec![result];
    if call.kind == ToolKind::Question {
        let answers = typed::answers_in_output(&texts(output.get("content")).concat());
        entries.extend(Entry::remark(&answers));
    }
    entries
}

/// The call that `effect` describes, with the id of the item or callback that holds it.
fn parse_call(holder: &Object<'_>, effect: &Object<'_>, wanted: Fields) -> Call {
    let full_name = effect.get("toolName").text();
    let name = full_name.map(|name| short_tool_name(&name).to_owned());
    Call::named(
        holder.get("id"),
        name,
        effect.get("input"),
        &SPEC.tools,
        wanted,
    )
}

/// A request is a call of its own, beside the call that it is about.
fn parse_request(callback: &Object<'_>) -> Option<Call> {
    let detail = callback.get("detail").object();
    let kind = detail.get("kind");
    match &*kind.exact()? {
        "approval" => Some(Call {
            gate: Gate::Approval,
            kind: ToolKind::Other,
            ..parse_call(callback, &detail.get("effect").object(), Fields::empty())
        }),
        "user_input" => {
            let question = detail.get("request");
            let mut call = Call::request(callback.get("id"), kind, question, Gate::Question);
            call.tool = Some(QUESTION_TOOL.to_owned());
            Some(call)
        }
        _ => None,
    }
}
