//! Parses the rows of a Claude transcript into entries.

use memchr::memmem;

use super::{messages, prompts, requests, results, tasks};
use crate::input::json::{self, Object};
use crate::session::Fields;
use crate::transcript::{Entry, Line, LogFormat, Rewind, TurnMark, has};

/// The fields that an assistant's row can give.
const ASSISTANT_FIELDS: Fields = Fields::TURN
    .union(Fields::REPLY)
    .union(Fields::MODEL)
    .union(Fields::CONTEXT)
    .union(Fields::QUOTA);
/// The fields that a user's row can give. The results of tools are such rows too.
const USER_FIELDS: Fields = Fields::TURN.union(Fields::PROMPT).union(Fields::WRITES);

/// A session's own log.
pub const SESSION: LogFormat = LogFormat {
    gives: ASSISTANT_FIELDS
        .union(USER_FIELDS)
        .union(Fields::MODE)
        .union(Fields::QUESTION)
        .union(Fields::TASKS)
        .union(Fields::SINCE),
    parse: |line, wanted| parse(line, wanted, LogOwner::Session),
};

/// The log of a sub-agent.
pub const SUBAGENT: LogFormat = LogFormat {
    gives: Fields::TURN.union(Fields::WRITES),
    parse: |line, wanted| parse(line, wanted, LogOwner::Subagent),
};

#[derive(Clone, Copy, PartialEq, Eq)]
enum LogOwner {
    Session,
    Subagent,
}

fn parse(line: &[u8], wanted: Fields, owner: LogOwner) -> Line {
    let mut parsed = parse_row(line, wanted, owner).unwrap_or_default();
    if wanted.contains(Fields::REWINDS) {
        add_ids(line, &mut parsed.entries);
    }
    parsed
}

fn parse_row(line: &[u8], wanted: Fields, owner: LogOwner) -> Option<Line> {
    // These rows are large copies of what was sent to the API, prompts included.
    if line.starts_with(br#"{"type":"api-request"#) {
        return None;
    }
    if wanted == Fields::ACCOUNT {
        return requests::parse(line);
    }
    // A log without tasks is searched to its start.
    if wanted == Fields::TASKS && !tasks::may_be_in(line) {
        return None;
    }
    if let Some(result) = results::scan_single_result(line, wanted) {
        return Some(result);
    }
    if !may_have(line, wanted) {
        return None;
    }
    json::with_line(line, |row| read_row(row, wanted, owner))
}

/// Whether a line has a word that a row with one of the `wanted` fields would have.
fn may_have(line: &[u8], wanted: Fields) -> bool {
    (wanted.intersects(USER_FIELDS) && has!(line, r#""user""#))
        || (wanted.intersects(ASSISTANT_FIELDS) && has!(line, r#""assistant""#))
        || (wanted.contains(Fields::WRITES) && may_have_write(line))
        || (wanted.contains(Fields::TASKS) && tasks::may_be_in(line))
        || (wanted.contains(Fields::MODE) && has!(line, r#""permissionMode""#))
        || (wanted.contains(Fields::CALLS) && has!(line, r#""call-started""#))
        || (wanted.contains(Fields::CONTEXT) && has!(line, r#""compact_boundary""#))
        || (wanted.contains(Fields::PROMPT) && may_have_copy_of_prompt(line))
        || (wanted.contains(Fields::STATUS) && has!(line, r#""api_error""#))
}

fn may_have_write(line: &[u8]) -> bool {
    has!(line, r#""tool_use""#) || results::may_name_file(results::find_tool_use_result(line))
}

fn may_have_copy_of_prompt(line: &[u8]) -> bool {
    has!(line, r#""queued_command""#)
        || has!(line, r#""lastPrompt""#)
        || has!(line, r#""queue-operation""#)
}

/// Adds the row's id. A prompt also names the row that it follows, which shows a rewind.
fn add_ids(line: &[u8], entries: &mut Vec<Entry>) {
    let begins_turn = entries
        .iter()
        .any(|entry| matches!(entry, Entry::Turn(TurnMark::Began, _)));
    if begins_turn && let Some(parent) = last_value(line, br#""parentUuid":""#) {
        entries.push(Entry::Rewind(Rewind::After(parent)));
    }
    if let Some(id) = last_value(line, br#""uuid":""#) {
        entries.push(Entry::Id(id));
    }
}

/// The string after the last `key` in a line. The row's own field follows those of nested rows.
fn last_value(line: &[u8], key: &[u8]) -> Option<String> {
    let start = memmem::rfind(line, key)? + key.len();
    Some(results::up_to_quote(&line[start..])?.into_owned())
}

fn read_row(row: &Object<'_>, wanted: Fields, owner: LogOwner) -> Line {
    let mut entries = Vec::new();
    let result = row.get("toolUseResult").object();
    results::add_written_file(&result, wanted, &mut entries);
    // Older versions put a sub-agent's rows in the session's log. Those are no part of its turn.
    if owner == LogOwner::Subagent || !row.get("isSidechain").is_true() {
        add_conversation(row, wanted, &mut entries);
        entries.extend(tasks::parse_result(&result).map(Entry::Tasks));
        entries.extend(row.get("permissionMode").text().map(Entry::Mode));
    } else if wanted.contains(Fields::DETAILS) {
        messages::add_sidechain_row(row, wanted, &mut entries);
    }
    Line {
        time: row.get("timestamp").time(),
        entries,
    }
}

fn add_conversation(row: &Object<'_>, wanted: Fields, entries: &mut Vec<Entry>) {
    match row.get("type").exact().as_deref() {
        Some("user") => prompts::add_user_row(row, wanted, entries),
        Some("assistant") => messages::add_assistant_row(row, wanted, entries),
        Some("system") => add_system_row(row, entries),
        Some("progress")
            if wanted.intersects(Fields::EDITS | Fields::DETAILS | Fields::COMMITS) =>
        {
            messages::add_progress_row(row, wanted, entries)
        }
        Some("call-started") => entries.extend(row.get("toolUseId").text().map(Entry::Approved)),
        Some("queue-operation") => entries.extend(prompts::queued_prompt(row)),
        Some("attachment") => entries.extend(prompts::attached_prompt(row)),
        Some("last-prompt") => {
            entries.extend(row.get("lastPrompt").text().map(Entry::PromptRepeated));
        }
        _ => {}
    }
}

fn add_system_row(row: &Object<'_>, entries: &mut Vec<Entry>) {
    match row.get("subtype").exact().as_deref() {
        Some("compact_boundary") => {
            let metadata = row.get("compactMetadata").object();
            entries.push(Entry::Compacted(metadata.get("postTokens").count()));
        }
        Some("api_error") => {
            entries.push(Entry::Turn(api_failure(&row.get("error").object()), None));
            entries.push(Entry::Retry);
        }
        _ => {}
    }
}

/// The API's own message is in the innermost of up to three nested `error` objects.
fn api_failure(error: &Object<'_>) -> TurnMark {
    let mut message = error.get("message").text();
    let mut nested = error.get("error").object();
    for _ in 0..3 {
        message = nested.get("message").text().or(message);
        nested = nested.get("error").object();
    }
    TurnMark::failed(message, error.get("status").count())
}
