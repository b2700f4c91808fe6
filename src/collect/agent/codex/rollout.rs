//! The steps in a Codex rollout.

use std::ffi::OsString;
use std::os::unix::ffi::OsStringExt;
use std::path::PathBuf;

use super::call;
use crate::collect::log::{Format, Gate, Line, Mark, Step, has, texts, typed};
use crate::input::json::{self, Object};
use crate::session::Needs;

pub const FORMAT: Format = Format {
    tells: Needs::ACTIVITY.union(Needs::SINCE).union(Needs::SETTING).difference(Needs::RECORD),
    steps,
};

/// An editor puts its open files and selection in front of this.
const IDE_REQUEST: &str = "## My request for Codex:";

fn steps(line: &[u8], open: Needs) -> Line {
    let is_of_use = open.contains(Needs::CALLS)
        || open.contains(Needs::STATUS) && has!(line, r#""event_msg""#)
        || open.intersects(Needs::SINCE | Needs::WINDOW | Needs::WRITES) && has!(line, r#""task_started""#)
        || open.intersects(Needs::SETTING | Needs::MODEL) && has!(line, r#""turn_context""#)
        || open.intersects(Needs::CONTEXT | Needs::TOTAL) && has!(line, r#""token_count""#)
        || open.contains(Needs::CONTEXT) && has!(line, r#""compacted""#)
        || open.contains(Needs::PROMPT) && has!(line, r#""UserMessage""#)
        || open.contains(Needs::REPLY)
            && (has!(line, r#""AgentMessage""#) || has!(line, r#""last_agent_message""#))
        || open.contains(Needs::WRITES)
            && (has!(line, r#""FileChange""#) || has!(line, r#""CommandExecution""#));
    let read = |row: &Object<'_>| Line { time: row.get("timestamp").time(), steps: row_steps(row) };
    if is_of_use { json::with_line(line, read).unwrap_or_default() } else { Line::default() }
}

fn row_steps(row: &Object<'_>) -> Vec<Step> {
    let payload = row.get("payload").object();
    let kind = payload.get("type").text().unwrap_or_default();
    match row.get("type").exact().as_deref() {
        Some("turn_context") => {
            let setting =
                Step::Setting { directory: payload.get("cwd").path(), approvals: approvals(&payload) };
            payload.get("model").text().map(Step::Model).into_iter().chain([setting]).collect()
        }
        Some("response_item") if kind.ends_with("_call") => {
            call::parse(&payload).into_iter().map(Step::from).collect()
        }
        Some("response_item") if kind.ends_with("_call_output") => vec![call::outcome(&payload)],
        Some("compacted") => vec![Step::Context { tokens: None, message: None }],
        Some("event_msg") => event_steps(&payload, kind),
        _ => Vec::new(),
    }
}

fn approvals(context: &Object<'_>) -> Gate {
    let reviewer = context.get("approvals_reviewer");
    let is_automatic = !reviewer.is_null() && !reviewer.is("user");
    if context.get("approval_policy").is("never") || is_automatic { Gate::Open } else { Gate::Possible }
}

fn event_steps(event: &Object<'_>, kind: String) -> Vec<Step> {
    let mut steps = Vec::new();
    match kind.as_str() {
        "task_started" => {
            steps.extend(event.get("model_context_window").count().map(Step::Window));
            steps.push(Step::Turn(Mark::Began, Some(kind)));
        }
        "task_complete" => {
            steps.extend(Step::reply(event.get("last_agent_message")));
            steps.push(Step::Turn(ending(event), Some(kind)));
        }
        "turn_aborted" => steps.push(Step::Turn(Mark::Ended, Some(kind))),
        "token_count" => {
            let info = event.get("info").object();
            let tokens = |usage: &str| info.get(usage).object().get("total_tokens").count();
            steps.extend(tokens("total_token_usage").map(Step::Total));
            steps.extend(Step::context(tokens("last_token_usage")));
        }
        "item_completed" => steps = item_steps(&event.get("item").object()),
        "turn_diff" => {}
        _ if kind.starts_with("task_") || kind.starts_with("turn_") => {
            steps.push(Step::Turn(Mark::Unrecognised, Some(kind)));
        }
        _ => {}
    }
    steps
}

fn ending(event: &Object<'_>) -> Mark {
    if event.get("error").is_null() {
        return Mark::Ended;
    }
    let error = event.get("error").object();
    let causes = error.get("codex_error_info").object();
    let status = causes.fields().find_map(|(_, cause)| cause.object().get("http_status_code").count());
    match status {
        Some(_) => Mark::failed(error.get("message").text(), status),
        None => Mark::refused(&error.get("message").exact().unwrap_or_default()),
    }
}

fn item_steps(item: &Object<'_>) -> Vec<Step> {
    match item.get("type").exact().as_deref() {
        Some("UserMessage") => {
            let said = texts(item.get("content")).join(" ");
            Vec::from_iter(typed(said.rsplit(IDE_REQUEST).next().unwrap_or_default()))
        }
        Some("AgentMessage") => Vec::from_iter(Step::reply(item.get("content"))),
        Some("CommandExecution") => command_steps(item),
        Some("FileChange") if item.get("status").is("completed") => {
            let mut steps = Vec::new();
            for (path, change) in item.get("changes").object().fields() {
                steps.push(Step::Wrote(path.into()));
                steps.extend(change.object().get("move_path").path().map(Step::Wrote));
            }
            steps
        }
        _ => Vec::new(),
    }
}

fn command_steps(item: &Object<'_>) -> Vec<Step> {
    let Some(script) = item.get("command").items().and_then(|words| words.last()?.exact()) else {
        return Vec::new();
    };
    let mut steps = vec![Step::Ran(script.to_string())];
    if item.get("exit_code").count() == Some(0) {
        let directory = item.get("cwd").exact().map(|url| path_of(&url));
        steps.push(Step::succeeded(&script, directory.as_deref()));
    }
    steps
}

/// The path in a `file:` URL. Anything else is a path already.
fn path_of(url: &str) -> PathBuf {
    let Some(encoded) = url.strip_prefix("file://") else { return url.into() };
    OsString::from_vec(percent_encoding::percent_decode_str(encoded).collect()).into()
}
