//! Parses a Grok session's `updates.jsonl`, whose rows follow the Agent Client Protocol.

use std::borrow::Cow;

use super::spec::{SHELL_TOOL, SPEC};
use crate::input::json::{self, Object};
use crate::session::Fields;
use crate::transcript::tasks::{Task, TaskChange};
use crate::transcript::{Call, Caller, Entry, Line, LogFormat, TurnMark, texts, with_exit_code};

pub const FILE_NAME: &str = "updates.jsonl";
const AFTER_ANSWERS: &str = ". You can now continue";

pub const FORMAT: LogFormat = LogFormat {
    gives: Fields::COMMON.union(Fields::MODEL).union(Fields::TASKS),
    parse,
};

fn parse(line: &[u8], wanted: Fields) -> Line {
    // The requests are in a file of their own.
    if wanted == Fields::ACCOUNT {
        return Line::default();
    }
    json::with_line(line, |row| parse_row(row, wanted)).unwrap_or_default()
}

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
        "tool_call_update" => push_result(&mut entries, &update, wanted),
        // A call of the tool for tasks may change just one, and this row then has them all.
        "plan" => {
            let tasks = Task::parse_list(update.get("entries"));
            entries.extend(tasks.map(TaskChange::Replace).map(Entry::Tasks));
        }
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
    let is_hidden = meta.get("hideFromScrollback").is_true();
    // The user's own command follows as a call.
    let content_meta = update.get("content").object().get("_meta").object();
    if !is_hidden && content_meta.get("bash_command").is_null() {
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
    let arguments = update.get("rawInput");
    if !update.get("_meta").object().get("bash_mode").is_true() {
        return Call::new(id, update.get("title"), arguments, &SPEC.tools, wanted);
    }
    let tool = Some(SHELL_TOOL.to_owned());
    Call {
        caller: Caller::User,
        ..Call::named(id, tool, arguments, &SPEC.tools, wanted)
    }
}

fn push_result(entries: &mut Vec<Entry>, update: &Object<'_>, wanted: Fields) {
    let raw = update.get("rawOutput").object();
    // A search that finds nothing has the exit code 1 too.
    let mut exit_code = None;
    if !raw.get("type").is("GrepSearch") {
        exit_code = raw.get("exit_code").integer();
    }
    let succeeded = match update.get("status").exact().as_deref() {
        Some("completed") => exit_code.is_none_or(|code| code == 0),
        Some("failed") => false,
        _ => return,
    };
    let Some(id) = update.get("toolCallId").string() else {
        return;
    };
    let read_output = || with_exit_code(exit_code, content_text(update));
    entries.push(Entry::result(id, succeeded).with_output(wanted, read_output));
    if let Some(message) = raw.get("UserAnswered").object().get("message").exact() {
        entries.extend(Entry::remark(&answers_in_sentence(&message)));
    }
}

fn content_text(update: &Object<'_>) -> String {
    let mut parts = Vec::new();
    for part in update.get("content").objects() {
        parts.extend(texts(part.get("content").object().get("text")));
    }
    parts.join("\n")
}

/// The answers in a sentence for the model, which has `"QUESTION"="ANSWER"` for each.
fn answers_in_sentence(sentence: &str) -> String {
    let pairs = sentence
        .rsplit_once(AFTER_ANSWERS)
        .map_or(sentence, |(pairs, _)| pairs);
    let mut answers = Vec::new();
    for rest in pairs.split("\"=\"").skip(1) {
        let answer = rest
            .rsplit_once("\", \"")
            .map_or(rest, |(answer, _)| answer);
        answers.push(answer.trim_end_matches('"'));
    }
    answers.join("\n")
}

fn turn_end_mark(update: &Object<'_>) -> TurnMark {
    if update.get("stop_reason").is("error") {
        TurnMark::failed(update.get("agent_result").text(), None)
    } else {
        TurnMark::Ended
    }
}
