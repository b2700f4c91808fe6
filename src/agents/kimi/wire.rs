//! Parses a Kimi agent's `wire.jsonl` into entries.

use super::spec::{QUESTION_TOOL, SPEC};
use crate::input::json::{self, Object};
use crate::session::Fields;
use crate::transcript::request::{Request, Tokens};
use crate::transcript::typed::{self, Element};
use crate::transcript::{Call, Entry, Gate, Line, LogFormat, TurnMark, has, texts};

pub const FILE_NAME: &str = "wire.jsonl";

pub const FORMAT: LogFormat = LogFormat {
    gives: Fields::COMMON.union(Fields::MODEL).union(Fields::TASKS),
    parse: parse_line,
};

/// The fields that only the rows of a `turn.` type have.
const TURN_ROW_FIELDS: Fields = Fields::SINCE.union(Fields::PROMPT);

fn parse_line(line: &[u8], wanted: Fields) -> Line {
    if TURN_ROW_FIELDS.contains(wanted) && !has!(line, r#""type":"turn."#) {
        return Line::default();
    }
    if wanted == Fields::ACCOUNT && !has!(line, r#""usage.record""#) {
        return Line::default();
    }
    json::with_line(line, |row| parse_row(row, wanted)).unwrap_or_default()
}

fn parse_row(row: &Object<'_>, wanted: Fields) -> Line {
    let kind = row.get("type").text();
    let mut entries = Vec::new();
    match kind.as_deref().unwrap_or_default() {
        "metadata" => entries.push(Entry::Turn(TurnMark::Opened, kind)),
        "turn.prompt" => {
            entries.extend(parse_prompt(row));
            entries.push(Entry::Turn(TurnMark::Began, kind));
        }
        "turn.steer" => entries.extend(parse_prompt(row)),
        "turn.ended" => entries.push(Entry::Turn(turn_end_mark(row), kind)),
        "interaction.request" => entries.push(parse_request(row).into()),
        "interaction.resolved" => {
            let request_id = row.get("id").string().unwrap_or_default();
            entries.push(Entry::result(request_id, false));
            entries.extend(parse_remark(&row.get("response").object()));
        }
        "context.append_message" => entries.extend(parse_own_command(&row.get("message").object())),
        "context.append_loop_event" => {
            entries.extend(parse_loop_event(&row.get("event").object(), wanted))
        }
        "usage.record" => {
            entries.extend(row.get("model").text().map(Entry::Model));
            if wanted == Fields::ACCOUNT {
                entries.push(parse_usage(&row.get("usage").object()).into());
            }
        }
        "token_counting.measured" | "token_counting.rebased" => {
            entries.extend(Entry::context(row.get("tokens").count()));
        }
        _ => {}
    }
    let time = row.get("time").time();
    Line {
        time: time.or_else(|| row.get("created_at").time()),
        entries,
    }
}

fn parse_usage(usage: &Object<'_>) -> Request {
    let tokens = Tokens {
        input: usage.count_or_zero("inputOther"),
        cache_write: usage.count_or_zero("inputCacheCreation"),
        cache_read: usage.count_or_zero("inputCacheRead"),
        output: usage.count_or_zero("output"),
    };
    Request {
        tokens,
        ..Request::default()
    }
}

fn parse_prompt(row: &Object<'_>) -> Option<Entry> {
    let origin = row.get("origin").object();
    let text = texts(row.get("input")).join("\n");
    // A sub-agent's log opens with its task.
    if origin.get("name").is("subagent") {
        return Entry::prompt(typed::after_injected(&text));
    }
    if !origin.get("kind").is("user") {
        return None;
    }
    Entry::prompt(&text)
}

/// The words with a refusal, or the answers to a question.
fn parse_remark(response: &Object<'_>) -> Option<Entry> {
    match response.get("feedback").exact() {
        Some(feedback) => Entry::remark(&feedback),
        None => Entry::remark(&typed::answers(response.get("answers"))),
    }
}

fn parse_own_command(message: &Object<'_>) -> Option<Entry> {
    let origin = message.get("origin").object();
    if !origin.get("kind").is("shell_command") || !origin.get("phase").is("input") {
        return None;
    }
    let parts = texts(message.get("content"));
    Entry::own_command(Element::at_start(parts.first()?)?.content)
}

fn turn_end_mark(row: &Object<'_>) -> TurnMark {
    if !row.get("reason").is("failed") {
        return TurnMark::Ended;
    }
    let error = row.get("error").object();
    let http_status = error.get("details").object().get("statusCode").count();
    TurnMark::failed(error.get("message").text(), http_status)
}

/// A request is a call of its own. The call that it is about is logged only once that is approved.
fn parse_request(row: &Object<'_>) -> Call {
    let id = row.get("id");
    let kind = row.get("kind");
    let request = row.get("request").object();
    let tool = request.get("toolName");
    if kind.is("question") {
        let mut call = Call::request(id, tool, row.get("request"), Gate::Question);
        call.tool = Some(QUESTION_TOOL.to_owned());
        return call;
    }
    // A client's own tools are requested in the same way, and need no user.
    let gate = if kind.is("approval") {
        Gate::Approval
    } else {
        Gate::Open
    };
    let mut call = Call::request(id, tool, request.get("display"), gate);
    if call.subject.is_none() {
        call.subject = request.get("action").text();
    }
    call
}

fn parse_loop_event(event: &Object<'_>, wanted: Fields) -> Option<Entry> {
    match &*event.get("type").exact()? {
        "content.part" => {
            let text = event.get("part").object().get("text");
            Entry::reply(&texts(text).join("\n"))
        }
        "tool.call" => {
            let id = event.get("toolCallId");
            let call = Call::new(
                id,
                event.get("name"),
                event.get("args"),
                &SPEC.tools,
                wanted,
            );
            Some(call.into())
        }
        "tool.result" => {
            let id = event.get("toolCallId").exact()?.into_owned();
            let result = event.get("result").object();
            let entry = Entry::result(id, !result.get("isError").is_true());
            Some(entry.with_output(wanted, || texts(result.get("output")).join("\n")))
        }
        _ => None,
    }
}
