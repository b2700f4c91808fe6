//! The rows of a Claude transcript in which the user or the model speaks.

use super::spec::SPEC;
use crate::base::{text, time};
use crate::input::json::Object;
use crate::session::Fields;
use crate::transcript::{Call, Entry, TurnMark, texts};

const INTERRUPTED: &str = "[Request interrupted";
/// Claude logs texts with these openings as the user's, though nobody typed them.
const NOT_TYPED: &[&str] = &[
    "<command-",
    "<local-command-",
    "<bash-",
    "<task-notification",
    "<system-reminder",
    "<ide_",
    INTERRUPTED,
];

/// The counts in a request's `usage`.
const INPUT_TOKENS: [&str; 3] = [
    "input_tokens",
    "cache_creation_input_tokens",
    "cache_read_input_tokens",
];
const ALL_TOKENS: [&str; 4] = [
    INPUT_TOKENS[0],
    INPUT_TOKENS[1],
    INPUT_TOKENS[2],
    "output_tokens",
];

/// A user's row holds a prompt, an interruption, or the results of tools.
pub fn add_user_row(row: &Object<'_>, entries: &mut Vec<Entry>) {
    let content = row.get("message").object().get("content");
    for part in content.objects() {
        if !part.get("type").is("tool_result") {
            continue;
        }
        if let Some(id) = part.get("tool_use_id").string() {
            entries.push(Entry::result(id, !part.get("is_error").is_true()));
        }
        entries.push(Entry::Turn(TurnMark::Working, None));
    }
    let parts = texts(content);
    if parts.iter().any(|text| text.starts_with(INTERRUPTED)) {
        entries.push(Entry::Turn(TurnMark::Ended, None));
    } else if is_from_person(row)
        && !row.get("isCompactSummary").is_true()
        && let Some(prompt) = typed_prompt(parts)
    {
        entries.push(Entry::Turn(TurnMark::Began, None));
        entries.push(prompt);
    }
}

/// A prompt that was typed during a turn, as it enters the queue. Old versions log it nowhere else.
pub fn enqueued_prompt(row: &Object<'_>) -> Option<Entry> {
    if !row.get("operation").is("enqueue") {
        return None;
    }
    let mut parts = texts(row.get("content"));
    // The queue also takes slash commands and the reports of background tasks.
    parts.retain(|text| !text.starts_with(['{', '<', '/']));
    typed_prompt(parts).map(Entry::queued)
}

/// A prompt that was typed during a turn, as it is given to the model.
pub fn attached_prompt(row: &Object<'_>) -> Option<Entry> {
    let attachment = row.get("attachment").object();
    let is_prompt =
        attachment.get("type").is("queued_command") && attachment.get("commandMode").is("prompt");
    if !is_prompt || !is_from_person(&attachment) {
        return None;
    }
    typed_prompt(texts(attachment.get("prompt")))
}

fn is_from_person(row: &Object<'_>) -> bool {
    let origin = row.get("origin").object().get("kind");
    (origin.is_null() || origin.is("human")) && !row.get("isMeta").is_true()
}

/// The entry for what the user typed, among the parts of a message.
fn typed_prompt(mut parts: Vec<String>) -> Option<Entry> {
    // A skill or a custom command opens with this tag. A built-in one, which is no prompt, doesn't.
    if let Some(command) = parts
        .iter()
        .find(|part| part.starts_with("<command-message>"))
    {
        let name = text_in_tag(command, "command-name")?;
        let arguments = text_in_tag(command, "command-args").unwrap_or_default();
        return Entry::prompt(&format!("{name} {arguments}"));
    }
    parts.retain(|part| is_typed(part));
    Entry::prompt(&parts.join("\n"))
}

fn is_typed(text: &str) -> bool {
    let text = text.trim_start();
    !NOT_TYPED.iter().any(|opening| text.starts_with(opening))
}

fn text_in_tag<'a>(text: &'a str, tag: &str) -> Option<&'a str> {
    let (_, rest) = text.split_once(&format!("<{tag}>"))?;
    let (inner, _) = rest.split_once(&format!("</{tag}>"))?;
    Some(inner)
}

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
    entries.extend(Entry::context(context_tokens(
        &message.get("usage").object(),
    )));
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
pub fn add_subagent_calls(row: &Object<'_>, wanted: Fields, entries: &mut Vec<Entry>) {
    let repeated = row.get("data").object().get("message").object();
    for part in repeated.get("message").object().get("content").objects() {
        if part.get("type").is("tool_use") {
            entries.push(read_call(&part, row, wanted).into());
        }
    }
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
    call
}

/// The entry for the tokens that an assistant's `message` has used.
pub fn request_usage(message: &Object<'_>) -> Option<Entry> {
    let usage = message.get("usage").object();
    Entry::usage(message.get("id").string(), &usage, &ALL_TOKENS, None)
}

/// The size of the context. For a reply that took several requests, that is the last one's input.
fn context_tokens(usage: &Object<'_>) -> Option<i64> {
    let mut requests = usage.get("iterations").objects();
    let last_request = requests.rfind(|request| request.get("type").is("message"));
    let usage = last_request.as_ref().unwrap_or(usage);
    INPUT_TOKENS
        .iter()
        .filter_map(|field| usage.get(field).count())
        .reduce(i64::saturating_add)
}
