//! The entries in a Codex rollout.

use std::ops::ControlFlow;
use std::path::{Path, PathBuf};

use jiff::Timestamp;

use super::call;
use crate::base::time;
use crate::input::file::MIB;
use crate::input::json::{self, Object};
use crate::input::{Fault, lines};
use crate::os::files;
use crate::session::Fields;
use crate::transcript::Rewind;
use crate::transcript::{Call, Entry, Format, Gate, Line, Mark, ToolKind, has, texts};

pub const FORMAT: Format = Format {
    gives: Fields::COMMON
        .union(Fields::MODEL)
        .union(Fields::TOTAL)
        .union(Fields::WINDOW)
        .union(Fields::SETTING)
        .union(Fields::QUOTA)
        .union(Fields::MODE),
    parse,
};

/// An editor puts its open files and selection in front of this.
const IDE_REQUEST: &str = "## My request for Codex:";

fn parse(line: &[u8], wanted: Fields) -> Line {
    let is_of_use = wanted.contains(Fields::CALLS)
        || wanted.contains(Fields::STATUS) && has!(line, r#""event_msg""#)
        || wanted.intersects(Fields::SINCE | Fields::WINDOW | Fields::WRITES)
            && has!(line, r#""task_started""#)
        || wanted.intersects(Fields::SETTING | Fields::MODEL | Fields::MODE)
            && (has!(line, r#""turn_context""#) || has!(line, r#""thread_settings""#))
        || wanted.intersects(Fields::CONTEXT | Fields::TOTAL | Fields::QUOTA)
            && has!(line, r#""token_count""#)
        || wanted.contains(Fields::CONTEXT) && has!(line, r#""compacted""#)
        || wanted.contains(Fields::PROMPT)
            && (has!(line, r#""UserMessage""#) || has!(line, r#""user_message""#))
        || wanted.contains(Fields::REPLY)
            && (has!(line, r#""AgentMessage""#) || has!(line, r#"agent_message""#))
        || wanted.contains(Fields::WRITES)
            && (has!(line, r#""FileChange""#)
                || has!(line, r#""CommandExecution""#)
                || has!(line, r#"_end""#)
                || has!(line, r#"_call"#))
        || line.starts_with(br#"{"type":"message""#);
    let read = |row: &Object<'_>| Line {
        time: row.get("timestamp").time(),
        entries: row_entries(row),
    };
    if is_of_use {
        json::with_line(line, read).unwrap_or_default()
    } else {
        Line::default()
    }
}

fn row_entries(row: &Object<'_>) -> Vec<Entry> {
    let payload = row.get("payload").object();
    let kind = payload.get("type").text().unwrap_or_default();
    match row.get("type").exact().as_deref() {
        Some("turn_context") => {
            let setting = Entry::Setting {
                directory: payload.get("cwd").path(),
                approvals: approvals(&payload),
            };
            [
                payload.get("model").text().map(Entry::Model),
                payload.get("approval_policy").text().map(Entry::Mode),
                Some(setting),
            ]
            .into_iter()
            .flatten()
            .collect()
        }
        Some("response_item") if kind.ends_with("_call") => {
            call::parse(&payload).into_iter().map(Entry::from).collect()
        }
        Some("response_item") if kind.ends_with("_call_output") => vec![call::outcome(&payload)],
        Some("compacted") => vec![Entry::Compacted(None)],
        Some("event_msg") => event_entries(&payload, kind),
        // The first versions wrote the model's items bare, with no events.
        Some("message") => {
            let said = texts(row.get("content")).join("\n");
            Vec::from_iter(if row.get("role").is("user") {
                prompt(&said).filter(|_| !said.starts_with('<'))
            } else {
                Entry::reply(&said)
            })
        }
        Some("function_call") => call::parse(row).into_iter().map(Entry::from).collect(),
        Some("function_call_output") => vec![call::outcome(row)],
        _ => Vec::new(),
    }
}

fn approvals(context: &Object<'_>) -> Gate {
    let reviewer = context.get("approvals_reviewer");
    let is_automatic = !reviewer.is_null() && !reviewer.is("user");
    if context.get("approval_policy").is("never") || is_automatic {
        Gate::Open
    } else {
        Gate::Possible
    }
}

fn event_entries(event: &Object<'_>, kind: String) -> Vec<Entry> {
    let mut entries = Vec::new();
    match kind.as_str() {
        "task_started" => {
            entries.extend(event.get("model_context_window").count().map(Entry::Window));
            entries.push(Entry::Turn(Mark::Began, Some(kind)));
        }
        "task_complete" => {
            entries.extend(Entry::reply(
                &texts(event.get("last_agent_message")).join("\n"),
            ));
            entries.push(Entry::Turn(ending(event), Some(kind)));
        }
        "turn_aborted" => entries.push(Entry::Turn(Mark::Ended, Some(kind))),
        "token_count" => {
            let info = event.get("info").object();
            let tokens = |usage: &str| info.get(usage).object().get("total_tokens").count();
            entries.extend(tokens("total_token_usage").map(Entry::Total));
            entries.extend(Entry::context(tokens("last_token_usage")));
            let limits = event.get("rate_limits").object();
            let window = |name| {
                let window = limits.get(name).object();
                window
                    .get("used_percent")
                    .number()
                    .zip(window.get("resets_at").count().and_then(time::from_seconds))
            };
            entries.push(Entry::Quota(
                ["primary", "secondary"]
                    .into_iter()
                    .filter_map(window)
                    .collect(),
            ));
        }
        "item_completed" => {
            entries = item_entries(
                &event.get("item").object(),
                event.get("started_at_ms").time(),
            )
        }
        // A thread that began before 0.147 has these in place of items, also once a newer version resumes it.
        "user_message" => entries.extend(prompt(&event.get("message").exact().unwrap_or_default())),
        "agent_message" => entries.extend(Entry::reply(
            &event.get("message").exact().unwrap_or_default(),
        )),
        "patch_apply_end" if event.get("success").is_true() => entries = change_entries(event),
        "exec_command_end" => entries.extend(
            event
                .get("call_id")
                .string()
                .map(|id| Entry::result(id, event.get("exit_code").count() == Some(0))),
        ),
        "thread_settings_applied" => {
            let settings = event.get("thread_settings").object();
            entries.extend(settings.get("cwd").path().map(|cwd| Entry::Setting {
                directory: Some(cwd),
                approvals: approvals(&settings),
            }));
        }
        "thread_rolled_back" => {
            let turns = event
                .get("num_turns")
                .count()
                .and_then(|count| count.try_into().ok())
                .filter(|count| *count > 0);
            entries.extend(turns.map(|count| Entry::Rewind(Rewind::Turns(count))));
        }
        "turn_diff" => {}
        _ if kind.starts_with("task_") || kind.starts_with("turn_") => {
            entries.push(Entry::Turn(Mark::Unrecognised, Some(kind)));
        }
        _ => {}
    }
    entries
}

fn ending(event: &Object<'_>) -> Mark {
    if event.get("error").is_null() {
        return Mark::Ended;
    }
    let error = event.get("error").object();
    let causes = error.get("codex_error_info").object();
    let status = causes
        .fields()
        .find_map(|(_, cause)| cause.object().get("http_status_code").count());
    match status {
        Some(_) => Mark::failed(error.get("message").text(), status),
        None => Mark::from_api_error(&error.get("message").exact().unwrap_or_default()),
    }
}

fn item_entries(item: &Object<'_>, began: Option<Timestamp>) -> Vec<Entry> {
    match item.get("type").exact().as_deref() {
        Some("UserMessage") => Vec::from_iter(prompt(&texts(item.get("content")).join("\n"))),
        Some("AgentMessage") => {
            Vec::from_iter(Entry::reply(&texts(item.get("content")).join("\n")))
        }
        Some("CommandExecution") => command_entries(item, began),
        Some("FileChange") if item.get("status").is("completed") => change_entries(item),
        Some("Plan") => Vec::from_iter(Entry::reply(&item.get("text").exact().unwrap_or_default())),
        _ => Vec::new(),
    }
}

fn prompt(said: &str) -> Option<Entry> {
    Entry::prompt(said.rsplit(IDE_REQUEST).next()?)
}

fn change_entries(patch: &Object<'_>) -> Vec<Entry> {
    let changes = patch.get("changes").object();
    let paths = changes
        .fields()
        .flat_map(|(path, change)| [Some(path.into()), change.object().get("move_path").path()]);
    paths.flatten().map(Entry::Wrote).collect()
}

/// The plan that the last turn ended with. Codex then asks whether to carry it out.
pub fn proposed_plan(path: &Path) -> Option<String> {
    let (mut plan, mut lines_left) = (None, 8);
    let read = lines::backwards(path, MIB, |line| {
        if has!(line, r#""type":"Plan""#) {
            plan = json::with_line(line, |row| {
                row.get("payload")
                    .object()
                    .get("item")
                    .object()
                    .get("text")
                    .string()
            })
            .flatten();
        }
        lines_left -= 1;
        if plan.is_some() || lines_left == 0 || has!(line, r#""task_started""#) {
            ControlFlow::Break(())
        } else {
            ControlFlow::Continue(())
        }
    });
    read.ok().and(plan)
}

/// The lines of a rollout that Codex has compressed.
pub fn compressed(path: &Path, fields: Fields) -> Result<Vec<Line>, Fault> {
    let mut parsed = Vec::new();
    lines::compressed(path, |line| {
        parsed.extend(Some(parse(line, fields)).filter(|line| !line.entries.is_empty()));
        ControlFlow::Continue(())
    })?;
    Ok(parsed)
}

fn command_entries(item: &Object<'_>, began: Option<Timestamp>) -> Vec<Entry> {
    let Some(script) = item
        .get("command")
        .items()
        .and_then(|words| words.last()?.exact())
    else {
        return Vec::new();
    };
    let directory = item.get("cwd").exact().map(|url| path_of(&url));
    let command = Call {
        kind: ToolKind::Shell,
        command: Some(script.into_owned()),
        directory,
        time: began,
        ..Call::default()
    };
    vec![Entry::Ran {
        command: Box::new(command),
        succeeded: item.get("exit_code").count() == Some(0),
    }]
}

/// The path in a `file:` URL. Anything else is a path already.
fn path_of(url: &str) -> PathBuf {
    let Some(encoded) = url.strip_prefix("file://") else {
        return url.into();
    };
    let bytes: Vec<u8> = percent_encoding::percent_decode_str(encoded).collect();
    files::path_from_bytes(&bytes)
}
