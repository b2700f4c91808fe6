//! The steps in a pi session file.

use crate::collect::log::{Call, Format, Gate, Line, Mark, Step, has, texts, typed};
use crate::input::json::{self, Object};
use crate::session::Needs;

pub const FORMAT: Format = Format {
    tells: Needs::ACTIVITY
        .union(Needs::SINCE)
        .union(Needs::TITLE)
        .difference(Needs::TOTAL.union(Needs::WINDOW).union(Needs::RECORD)),
    steps,
};

fn steps(line: &[u8], open: Needs) -> Line {
    let is_of_use = !open.difference(Needs::TITLE | Needs::SINCE | Needs::PROMPT).is_empty()
        || open.contains(Needs::TITLE) && has!(line, r#""session_info""#)
        || open.intersects(Needs::SINCE | Needs::PROMPT) && has!(line, r#""user""#);
    let read = |row: &Object<'_>| Line { time: row.get("timestamp").time(), steps: row_steps(row) };
    if is_of_use { json::with_line(line, read).unwrap_or_default() } else { Line::default() }
}

fn row_steps(row: &Object<'_>) -> Vec<Step> {
    match row.get("type").exact().as_deref() {
        Some("message") => message_steps(&row.get("message").object()),
        Some("session_info") => vec![Step::Title(row.get("name").text())],
        Some("context_edit") => vec![Step::Retry],
        // The next reply is the first to count the smaller context.
        Some("compaction" | "branch_summary") => vec![Step::Context { tokens: None, message: None }],
        _ => Vec::new(),
    }
}

fn message_steps(message: &Object<'_>) -> Vec<Step> {
    let role = message.get("role").text();
    let mut steps = Vec::new();
    match role.as_deref() {
        None | Some("system" | "bashExecution" | "custom") => {}
        Some("user") => {
            steps.push(Step::Turn(Mark::Began, role));
            steps.extend(typed(&as_typed(&texts(message.get("content")).join(" "))));
        }
        Some("toolResult") => {
            let id = message.get("toolCallId").exact().unwrap_or_default().into_owned();
            steps.push(Step::Result { id, succeeded: message.get("isError").is_false() });
            steps.push(Step::Turn(Mark::Working, role));
        }
        Some(_) => {
            steps.extend(message.get("model").text().map(Step::Model));
            steps.extend(Step::context(message.get("usage").object().get("totalTokens").count()));
            steps.extend(Step::reply(message.get("content")));
            let calls = message.get("content").objects().filter(|part| part.get("type").is("toolCall"));
            steps.extend(calls.map(|part| Step::from(call(&part))));
            let reason = message.get("stopReason").text();
            let mark = match reason.as_deref() {
                Some("toolUse") => Mark::Working,
                Some("stop" | "aborted" | "length") => Mark::Ended,
                Some("error") => Mark::refused(&message.get("errorMessage").exact().unwrap_or_default()),
                _ => Mark::Unrecognised,
            };
            steps.push(Step::Turn(mark, reason.or(role)));
        }
    }
    steps
}

fn call(part: &Object<'_>) -> Call {
    let arguments = part.get("arguments").object();
    let mut call = Call::new(part.get("id"), part.get("name"), &arguments, Gate::Open);
    if call.is(&["write", "edit"]) {
        call.writes.extend(arguments.get("path").path());
    }
    call
}

/// pi puts the text of each `@file`, or of a skill, in front of what was typed.
fn as_typed(message: &str) -> String {
    if let Some((name, rest)) = message.strip_prefix("<skill name=\"").and_then(|rest| rest.split_once('"')) {
        return format!(
            "/skill:{name} {}",
            rest.rsplit_once("</skill>").map_or("", |(_, typed)| typed.trim())
        );
    }
    match message.rsplit_once("</file>") {
        Some((_, typed)) if message.starts_with("<file name=") => typed.to_owned(),
        _ => message.to_owned(),
    }
}
