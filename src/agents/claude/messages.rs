//! The rows of a Claude transcript in which the model speaks.

use super::spec::SPEC;
use super::{requests, results, tasks};
use crate::base::{text, time};
use crate::input::json::Object;
use crate::session::Fields;
use crate::transcript::{Call, Caller, Entry, TurnMark, texts};

/// An assistant's row holds a reply, calls of tools, or the error that ended the turn.
pub fn add_assistant_row(row: &Object<'_>, wanted: Fields, entries: &mut Vec<Entry>) {
    let message = row.get("message").object();
    if row.get("isApiErrorMessage").is_true() {
        return add_error(row, &message, entries);
    }
    // Claude Code's own remarks are logged as coming from this model.
    if message.get("model").is("<synthetic>") {
        return;
    }
    entries.extend(message.get("model").text().map(Entry::Model));
    let context = context_tokens(&message.get("usage").object());
    entries.extend(Entry::context(Some(context)));
    if wanted.contains(Fields::QUOTA) {
        // A request that succeeded shows that no limit is used up any more.
        entries.push(Entry::Quota(Vec::new()));
    }
    let content = message.get("content");
    if wanted.contains(Fields::REPLY) {
        entries.extend(Entry::reply(&texts(content).join("\n")));
    }
    for part in content.objects() {
        if part.get("type").is("tool_use") {
            entries.push(read_call(&part, row, wanted).into());
        }
    }
    let mark = if message.get("stop_reason").is("end_turn") {
        TurnMark::Ended
    } else {
        TurnMark::Working
    };
    entries.push(Entry::Turn(mark, None));
}

fn add_error(row: &Object<'_>, message: &Object<'_>, entries: &mut Vec<Entry>) {
    // Claude logs a quota only once it is used up.
    let resets_at = row.get("quotaLimits").object().get("resetsAt").count();
    let quota = match resets_at.and_then(time::from_seconds) {
        Some(resets_at) => vec![(100.0, resets_at)],
        None => Vec::new(),
    };
    entries.push(Entry::Quota(quota));
    let cause = text::clean(&texts(message.get("content")).join("\n"));
    let mark = TurnMark::failed(cause, row.get("apiErrorStatus").count());
    entries.push(Entry::Turn(mark, None));
}

/// Some versions repeat a sub-agent's messages in its parent's log, which may be all that is left.
pub fn add_progress_row(row: &Object<'_>, wanted: Fields, entries: &mut Vec<Entry>) {
    let repeated = row.get("data").object().get("message").object();
    let started_by = row.get("parentToolUseID").string();
    for entry in subagent_entries(&repeated, row, started_by, wanted) {
        entries.push(entry.at(repeated.get("timestamp").time()));
    }
}

/// The oldest versions put a sub-agent's own rows in the session's log.
pub fn add_sidechain_row(row: &Object<'_>, wanted: Fields, entries: &mut Vec<Entry>) {
    entries.extend(subagent_entries(row, row, None, wanted));
}

/// The calls and results in a sub-agent's row, which the `outer` row of its parent's log holds.
fn subagent_entries(
    row: &Object<'_>,
    outer: &Object<'_>,
    started_by: Option<String>,
    wanted: Fields,
) -> Vec<Entry> {
    let mut entries = Vec::new();
    for part in row.get("message").object().get("content").objects() {
        if part.get("type").is("tool_use") {
            let call = Call {
                caller: Caller::Subagent(started_by.clone()),
                ..read_call(&part, outer, wanted)
            };
            entries.push(call.into());
        } else if part.get("type").is("tool_result") {
            results::add_result(&part, row, wanted, &mut entries);
        }
    }
    entries
}

fn read_call(part: &Object<'_>, row: &Object<'_>, wanted: Fields) -> Call {
    let mut call = Call::new(
        part.get("id"),
        part.get("name"),
        part.get("input"),
        &SPEC.tools,
        wanted,
    );
    // Claude's shell stays where the last command left it, and each row has that directory.
    call.directory = row.get("cwd").path();
    if call.is_named("TaskUpdate") {
        call.tasks = tasks::parse_update(&part.get("input").object());
    }
    call
}

/// The size of the context. For a reply that took several requests, that is the last one's input.
fn context_tokens(usage: &Object<'_>) -> i64 {
    let mut steps = usage.get("iterations").objects();
    let last_request = steps.rfind(|step| step.get("type").is("message"));
    let usage = last_request.as_ref().unwrap_or(usage);
    requests::parse_tokens(usage).prompt()
}
