//! Parses the rows of a Codex rollout into entries.

use std::ops::ControlFlow;
use std::path::Path;

use super::requests::RequestParser;
use super::{call, event, output};
use crate::input::file::MIB;
use crate::input::json::{self, Object};
use crate::input::{Fault, lines};
use crate::session::Fields;
use crate::transcript::typed::Element;
use crate::transcript::{Entry, Line, LogFormat, has, texts};

pub const FORMAT: LogFormat = LogFormat {
    gives: Fields::COMMON
        .union(Fields::MODEL)
        .union(Fields::WINDOW)
        .union(Fields::SETTING)
        .union(Fields::QUOTA)
        .union(Fields::MODE)
        .union(Fields::TASKS),
    parse,
};

/// The plan that a turn ended with is among this many of the last lines.
const PLAN_SEARCH_LINES: usize = 8;

/// A parser for the lines of one thread. Its requests can only be read from the oldest on.
pub fn parser_for(wanted: Fields) -> impl FnMut(&[u8]) -> Line {
    let mut requests = RequestParser::default();
    move |line| {
        if wanted == Fields::ACCOUNT {
            requests.parse(line)
        } else {
            parse(line, wanted)
        }
    }
}

fn parse(line: &[u8], wanted: Fields) -> Line {
    if !may_have(line, wanted) {
        return Line::default();
    }
    json::with_line(line, |row| parse_row(row, wanted)).unwrap_or_default()
}

/// Whether a line may have one of the `wanted` fields, judged without parsing it.
fn may_have(line: &[u8], wanted: Fields) -> bool {
    if wanted.contains(Fields::CALLS) {
        return true;
    }
    if wanted.contains(Fields::STATUS) && has!(line, r#""event_msg""#) {
        return true;
    }
    if wanted.intersects(Fields::SINCE | Fields::WINDOW | Fields::WRITES) && may_start_turn(line) {
        return true;
    }
    if wanted.intersects(Fields::SETTING | Fields::MODEL | Fields::MODE)
        && (has!(line, r#""turn_context""#) || has!(line, r#""thread_settings""#))
    {
        return true;
    }
    if wanted.intersects(Fields::CONTEXT | Fields::QUOTA) && has!(line, r#""token_count""#) {
        return true;
    }
    if wanted.contains(Fields::CONTEXT) && has!(line, r#""compacted""#) {
        return true;
    }
    if wanted.contains(Fields::PROMPT) && may_have_prompt(line) {
        return true;
    }
    if wanted.contains(Fields::REPLY) && may_have_reply(line) {
        return true;
    }
    if wanted.intersects(Fields::PROMPT | Fields::REPLY) && has!(line, r#""thread_rolled_back""#) {
        return true;
    }
    if wanted.contains(Fields::WRITES) && may_have_write(line) {
        return true;
    }
    if wanted.contains(Fields::TASKS) && may_have_plan(line) {
        return true;
    }
    // The first versions wrote prompts and replies in this form.
    line.starts_with(br#"{"type":"message""#)
}

fn may_start_turn(line: &[u8]) -> bool {
    has!(line, r#""task_started""#)
}

fn may_have_prompt(line: &[u8]) -> bool {
    has!(line, r#""UserMessage""#) || has!(line, r#""user_message""#)
}

fn may_have_reply(line: &[u8]) -> bool {
    // The second word is also the end of `last_agent_message`.
    has!(line, r#""AgentMessage""#) || has!(line, r#"agent_message""#)
}

/// A call of the tool for tasks, or an output by which one has failed.
fn may_have_plan(line: &[u8]) -> bool {
    has!(line, "update_plan") || has!(line, r#""output":"failed to parse"#)
}

fn may_have_write(line: &[u8]) -> bool {
    has!(line, r#""FileChange""#)
        || has!(line, r#""CommandExecution""#)
        // These two are parts of types such as `patch_apply_end` and `function_call_output`.
        || has!(line, r#"_end""#)
        || has!(line, "_call")
}

fn parse_row(row: &Object<'_>, wanted: Fields) -> Line {
    let payload = row.get("payload");
    let mut entries = Vec::new();
    match row.get("type").exact().as_deref() {
        Some("turn_context") => push_turn_context(&payload.object(), &mut entries),
        Some("response_item") => push_response_item(&payload.object(), wanted, &mut entries),
        Some("event_msg") => event::push_event(&payload.object(), wanted, &mut entries),
        Some("compacted") => entries.push(Entry::Compacted(None)),
        // The first versions wrote the model's items as rows, and had no events.
        Some("message") => push_bare_message(row, &mut entries),
        Some("function_call") => call::push_calls(row, wanted, &mut entries),
        Some("function_call_output") => output::push_output(row, wanted, &mut entries),
        _ => {}
    }
    Line {
        time: row.get("timestamp").time(),
        entries,
    }
}

fn push_turn_context(context: &Object<'_>, entries: &mut Vec<Entry>) {
    entries.extend(context.get("model").text().map(Entry::Model));
    entries.extend(context.get("approval_policy").text().map(Entry::Mode));
    entries.push(Entry::Setting {
        directory: context.get("cwd").path(),
        approvals: event::parse_approvals(context),
    });
}

fn push_response_item(item: &Object<'_>, wanted: Fields, entries: &mut Vec<Entry>) {
    let kind = item.get("type").text().unwrap_or_default();
    if kind.ends_with("_call") {
        call::push_calls(item, wanted, entries);
    } else if kind.ends_with("_call_output") {
        output::push_output(item, wanted, entries);
    } else if kind == "message" && wanted.contains(Fields::DETAILS) && item.get("role").is("user") {
        entries.extend(own_command(item));
    }
}

/// Only the message that tells the model of the user's own shell command is there in all versions.
fn own_command(message: &Object<'_>) -> Option<Entry> {
    let parts = texts(message.get("content"));
    let report = Element::at_start(parts.first()?)?;
    if report.name != "user_shell_command" {
        return None;
    }
    Entry::own_command(Element::at_start(report.content)?.content)
}

fn push_bare_message(message: &Object<'_>, entries: &mut Vec<Entry>) {
    let text = texts(message.get("content")).join("\n");
    if !message.get("role").is("user") {
        entries.extend(Entry::reply(&text));
        return;
    }
    // Codex sends its own context as the user, in tags such as `<environment_context>`.
    if !text.starts_with('<') {
        entries.extend(event::typed_prompt(&text));
    }
}

/// Parses a whole rollout that Codex has compressed.
pub fn parse_compressed(path: &Path, wanted: Fields) -> Result<Vec<Line>, Fault> {
    let mut parsed = Vec::new();
    let mut parse = parser_for(wanted);
    lines::compressed(path, |bytes| {
        let line = parse(bytes);
        if !line.entries.is_empty() {
            parsed.push(line);
        }
        ControlFlow::Continue(())
    })?;
    Ok(parsed)
}

/// The plan that the last turn ended with, if any.
pub fn find_proposed_plan(path: &Path) -> Option<String> {
    let mut plan = None;
    let mut lines_read = 0;
    let outcome = lines::backwards(path, MIB, |line| {
        if has!(line, r#""type":"Plan""#) {
            plan = json::with_line(line, plan_text).flatten();
        }
        lines_read += 1;
        if plan.is_some() || lines_read == PLAN_SEARCH_LINES || may_start_turn(line) {
            ControlFlow::Break(())
        } else {
            ControlFlow::Continue(())
        }
    });
    if outcome.is_ok() { plan } else { None }
}

fn plan_text(row: &Object<'_>) -> Option<String> {
    let item = row.get("payload").object().get("item").object();
    item.get("text").string()
}
