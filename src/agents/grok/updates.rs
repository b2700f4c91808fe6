//! Parses a Grok session's `updates.jsonl`, whose rows follow the Agent Client Protocol.

use std::borrow::Cow;

use super::spec::SPEC;
use crate::input::json::{self, Object};
use crate::session::Fields;
use crate::transcript::{Call, Entry, Line, LogFormat, TurnMark};

pub const FILE_NAME: &str = "updates.jsonl";

pub const FORMAT: LogFormat = LogFormat {
    gives: Fields::COMMON.union(Fields::MODEL),
    parse: |line, wanted| json::with_line(line, |row| parse_row(row, wanted)).unwrap_or_default(),
};

fn parse_row(row: &Object<'_>, wanted: Fields) -> Line {
    let parameters = row.get("params").object();
    let update = parameters.get("update").object();
    let meta = parameters.get("_meta").object();
    let Some(kind) = update.get("sessionUpdate").text() else {
        return Line::default();
    };
    let mut entries = Vec::new();
    match kind.as_str() {
        "user_message_chunk" => {
            entries.push(Entry::Turn(TurnMark::Began, Some(kind)));
            push_user_message(&mut entries, &update);
        }
        "agent_message_chunk" => {
            entries.extend(Entry::context(meta.get("totalTokens").count()));
            entries.extend(Entry::reply(&message_text(&update)));
        }
        "tool_call" => entries.push(parse_call(&update, wanted).into()),
        "tool_call_update" => entries.extend(parse_result(&update)),
        "turn_completed" => entries.push(Entry::Turn(turn_end_mark(&update), Some(kind))),
        other if other.contains("compact") && other.ends_with("completed") => {
            entries.push(Entry::Compacted(None));
        }
        _ => {}
    }
    // A row without entries doesn't count as activity, so its time is left out.
    if entries.is_empty() {
        return Line::default();
    }
    Line {
        time: meta.get("agentTimestampMs").time(),
        entries,
    }
}

fn push_user_message(entries: &mut Vec<Entry>, update: &Object<'_>) {
    let meta = update.get("_meta").object();
    // A message that only wakes the session, such as a sub-agent's result, is hidden.
    if !meta.get("hideFromScrollback").is_true() {
        entries.extend(Entry::prompt(&message_text(update)));
    }
    entries.extend(meta.get("modelId").text().map(Entry::Model));
}

fn message_text<'a>(update: &Object<'a>) -> Cow<'a, str> {
    let content = update.get("content").object();
    content.get("text").exact().unwrap_or_default()
}

fn parse_call(update: &Object<'_>, wanted: Fields) -> Call {
    let id = update.get("toolCallId");
    Call::new(
        id,
        update.get("title"),
        update.get("rawInput"),
        &SPEC.tools,
        wanted,
    )
}

fn parse_result(update: &Object<'_>) -> Option<Entry> {
    let succeeded = match &*update.get("status").exact()? {
        "completed" => {
            let exit_code = update.get("rawOutput").object().get("exit_code").number();
            exit_code.is_none_or(|code| code == 0.0)
        }
        "failed" => false,
        _ => return None,
    };
    Some(Entry::result(update.get("toolCallId").string()?, succeeded))
}

fn turn_end_mark(update: &Object<'_>) -> TurnMark {
    if update.get("stop_reason").is("error") {
        TurnMark::failed(update.get("agent_result").text(), None)
    } else {
        TurnMark::Ended
    }
}
