//! Parses the events in a rollout, which are the payloads of its `event_msg` rows.

use std::path::{Path, PathBuf};

use jiff::Timestamp;

use crate::base::time;
use crate::input::edit::{self, Edit, TextChange};
use crate::input::json::{Json, Object};
use crate::os::files;
use crate::session::Fields;
use crate::transcript::{Call, Entry, Gate, Rewind, ToolKind, TurnMark, texts, with_exit_code};

/// An editor or the desktop app puts files and selections in front of one of these headings.
const REQUEST_HEADINGS: [&str; 2] = ["## My request for Codex:", "\n## My request:"];
/// The id of the rate limit that is the account's.
const ACCOUNT_LIMIT: &str = "codex";

pub fn push_event(event: &Object<'_>, wanted: Fields, entries: &mut Vec<Entry>) {
    let kind = event.get("type").text().unwrap_or_default();
    match kind.as_str() {
        "task_started" => {
            entries.extend(event.get("model_context_window").count().map(Entry::Window));
            entries.push(Entry::Turn(TurnMark::Began, Some(kind)));
        }
        "task_complete" => {
            let reply = texts(event.get("last_agent_message")).join("\n");
            entries.extend(Entry::reply(&reply));
            entries.push(Entry::Turn(completion_mark(event), Some(kind)));
        }
        "turn_aborted" => entries.push(Entry::Turn(TurnMark::Ended, Some(kind))),
        "token_count" => push_token_count(event, entries),
        "item_completed" => push_completed_item(event, wanted, entries),
        "thread_settings_applied" => push_settings(event, entries),
        "thread_rolled_back" => push_rollback(event, entries),

        // A thread that began before 0.147 has these four in place of completed items, even after a
        // newer version has resumed it.
        "user_message" => {
            let text = event.get("message").exact().unwrap_or_default();
            entries.extend(typed_prompt(&text));
        }
        "agent_message" => {
            let text = event.get("message").exact().unwrap_or_default();
            entries.extend(Entry::reply(&text));
        }
        "patch_apply_end" if event.get("success").is_true() => {
            push_changed_files(event, wanted, entries)
        }
        "exec_command_end" => {
            if let Some(id) = event.get("call_id").string() {
                let result = Entry::result(id, has_exit_code_zero(event));
                entries.push(result.with_output(wanted, || command_output(event)));
            }
        }
        "mcp_tool_call_end" => entries.extend(parse_mcp_failure(event, wanted)),

        // Any other event with such a name may begin or end a turn, except for `turn_diff`.
        "turn_diff" => {}
        _ if kind.starts_with("task_") || kind.starts_with("turn_") => {
            entries.push(Entry::Turn(TurnMark::Unrecognised, Some(kind)));
        }
        _ => {}
    }
}

/// The entry for a prompt, without what an editor has put in front of it.
pub fn typed_prompt(text: &str) -> Option<Entry> {
    for heading in REQUEST_HEADINGS {
        if text.trim_start().starts_with('#')
            && let Some((_, typed)) = text.rsplit_once(heading)
        {
            return Entry::prompt(typed);
        }
    }
    Entry::prompt(text)
}

/// Whether a call may await the user's approval under these settings.
pub fn parse_approvals(settings: &Object<'_>) -> Gate {
    let reviewer = settings.get("approvals_reviewer");
    let is_reviewed_automatically = !reviewer.is_null() && !reviewer.is("user");
    if settings.get("approval_policy").is("never") || is_reviewed_automatically {
        Gate::Open
    } else {
        Gate::Possible
    }
}

/// Whether a `task_complete` event ends its turn well, or with which error.
fn completion_mark(event: &Object<'_>) -> TurnMark {
    if event.get("error").is_null() {
        return TurnMark::Ended;
    }
    let error = event.get("error").object();
    let message = error.get("message");
    let causes = error.get("codex_error_info").object();
    let http_status = causes
        .fields()
        .find_map(|(_, cause)| cause.object().get("http_status_code").count());
    if http_status.is_some() {
        TurnMark::failed(message.text(), http_status)
    } else {
        TurnMark::from_api_error(&message.exact().unwrap_or_default())
    }
}

fn push_token_count(event: &Object<'_>, entries: &mut Vec<Entry>) {
    let info = event.get("info").object();
    let last_request = info.get("last_token_usage").object();
    entries.extend(Entry::context(last_request.get("total_tokens").count()));

    let limits = event.get("rate_limits").object();
    // Codex logs only the last limit that the server has named, which may be some model's own.
    let limit_id = limits.get("limit_id");
    if !limit_id.is_null() && !limit_id.is(ACCOUNT_LIMIT) {
        return;
    }
    let windows = ["primary", "secondary"]
        .into_iter()
        .filter_map(|name| parse_rate_limit(&limits.get(name).object()))
        .collect();
    entries.push(Entry::Quota(windows));
}

/// The percentage that is used of a rate limit's window, and when that resets.
fn parse_rate_limit(window: &Object<'_>) -> Option<(f64, Timestamp)> {
    let used_percent = window.get("used_percent").number()?;
    let resets_at = time::from_seconds(window.get("resets_at").count()?)?;
    Some((used_percent, resets_at))
}

fn push_settings(event: &Object<'_>, entries: &mut Vec<Entry>) {
    let settings = event.get("thread_settings").object();
    if let Some(cwd) = settings.get("cwd").path() {
        entries.push(Entry::Setting {
            directory: Some(cwd),
            approvals: parse_approvals(&settings),
        });
    }
}

fn push_rollback(event: &Object<'_>, entries: &mut Vec<Entry>) {
    if let Some(count) = event.get("num_turns").count()
        && let Ok(turns) = usize::try_from(count)
        && turns > 0
    {
        entries.push(Entry::Rewind(Rewind::Turns(turns)));
    }
}

fn push_completed_item(event: &Object<'_>, wanted: Fields, entries: &mut Vec<Entry>) {
    let item = event.get("item").object();
    match item.get("type").exact().as_deref() {
        Some("UserMessage") => {
            let text = texts(item.get("content")).join("\n");
            entries.extend(typed_prompt(&text));
        }
        Some("AgentMessage") => {
            let text = texts(item.get("content")).join("\n");
            entries.extend(Entry::reply(&text));
        }
        Some("Plan") => {
            let text = item.get("text").exact().unwrap_or_default();
            entries.extend(Entry::reply(&text));
        }
        Some("CommandExecution") => {
            let started_at = event.get("started_at_ms").time();
            let command = parse_finished_command(&item, started_at);
            entries.extend(command.map(|ran| ran.with_output(wanted, || command_output(&item))));
        }
        Some("McpToolCall") if item.get("status").is("failed") => {
            let error = item.get("error").object().get("message");
            entries.extend(mcp_failure(
                item.get("id"),
                error,
                item.get("result"),
                wanted,
            ));
        }
        Some("FileChange") if item.get("status").is("completed") => {
            push_changed_files(&item, wanted, entries);
        }
        _ => {}
    }
}

fn push_changed_files(patch: &Object<'_>, wanted: Fields, entries: &mut Vec<Entry>) {
    for (path, change) in patch.get("changes").object().fields() {
        let change = change.object();
        entries.push(Entry::Wrote(path.into()));
        entries.extend(change.get("move_path").path().map(Entry::Wrote));
        if wanted.contains(Fields::EDITS) {
            entries.push(Entry::Edited(parse_edits(Path::new(path), &change)));
        }
    }
}

/// The edits in one file's `change`. A patch that a script has put together is logged only so.
fn parse_edits(path: &Path, change: &Object<'_>) -> Vec<Edit> {
    if change.get("type").is("delete") {
        return vec![Edit::new(path, TextChange::Delete)];
    }
    if let Some(content) = change.get("content").exact() {
        return vec![Edit::new(path, TextChange::Overwrite(content.into_owned()))];
    }
    let diff = change.get("unified_diff").exact().unwrap_or_default();
    let Some(moved_to) = change.get("move_path").path() else {
        return edit::from_unified_diff(path, &diff);
    };
    let mut edits = Vec::from(Edit::moved(path, &moved_to));
    edits.extend(edit::from_unified_diff(&moved_to, &diff));
    edits
}

fn parse_finished_command(item: &Object<'_>, started_at: Option<Timestamp>) -> Option<Entry> {
    // The words are those of a shell, such as `bash -lc SCRIPT`.
    let words = item.get("command").items()?;
    let script = words.last()?.exact()?;
    let command = Call {
        kind: ToolKind::Shell,
        command: Some(script.into_owned()),
        directory: item.get("cwd").exact().map(|cwd| parse_path_or_url(&cwd)),
        time: started_at,
        ..Call::default()
    };
    Some(Entry::Ran {
        command: Box::new(command),
        succeeded: has_exit_code_zero(item),
        output: None,
    })
}

/// A command's output, after its exit code if it has failed.
fn command_output(command: &Object<'_>) -> String {
    let output = command
        .get("aggregated_output")
        .string()
        .unwrap_or_default();
    with_exit_code(command.get("exit_code").integer(), output)
}

fn parse_mcp_failure(event: &Object<'_>, wanted: Fields) -> Option<Entry> {
    let outcome = event.get("result").object();
    let error = outcome.get("Err");
    let answer = outcome.get("Ok");
    if error.is_null() && !answer.object().get("isError").is_true() {
        return None;
    }
    mcp_failure(event.get("call_id"), error, answer, wanted)
}

/// The output of an MCP tool looks the same whether or not that has failed.
fn mcp_failure(id: Json<'_>, error: Json<'_>, answer: Json<'_>, wanted: Fields) -> Option<Entry> {
    let read = || match error.string() {
        Some(error) => error,
        None => texts(answer.object().get("content")).join("\n"),
    };
    let result = Entry::result(id.string()?, false).with_output(wanted, read);
    Some(result.decisive())
}

fn has_exit_code_zero(command: &Object<'_>) -> bool {
    command.get("exit_code").count() == Some(0)
}

/// The path in a `file:` URL. Any other text is a path already.
fn parse_path_or_url(text: &str) -> PathBuf {
    let Some(encoded) = text.strip_prefix("file://") else {
        return text.into();
    };
    let bytes: Vec<u8> = percent_encoding::percent_decode_str(encoded).collect();
    files::path_from_bytes(&bytes)
}
