//! The entries in the rows of a Claude transcript.

use std::borrow::Cow;

use super::spec::SPEC;
use crate::base::{text, time};
use crate::input::json::{self, Json, Object};
use crate::session::Fields;
use crate::transcript::Rewind;
use crate::transcript::{Call, Entry, Format, Line, Mark, after, has, texts};

/// What an assistant's row answers.
const OF_REPLIES: Fields = Fields::TURN
    .union(Fields::REPLY)
    .union(Fields::MODEL)
    .union(Fields::CONTEXT)
    .union(Fields::QUOTA);

pub const SESSION: Format = Format {
    gives: OF_REPLIES
        .union(Fields::PROMPT)
        .union(Fields::WRITES)
        .union(Fields::MODE)
        .union(Fields::SINCE),
    parse: |line, wanted| parse(line, wanted, false),
};

pub const SUBAGENT: Format = Format {
    gives: Fields::TURN.union(Fields::WRITES),
    parse: |line, wanted| parse(line, wanted, true),
};

/// Claude logs these as the user's messages, though nobody typed them.
const NOT_TYPED: &[&str] = &[
    "<command-",
    "<local-command-",
    "<bash-",
    "<task-notification",
    "<system-reminder",
    "<ide_",
    INTERRUPTED,
];
const INTERRUPTED: &str = "[Request interrupted";

fn parse(line: &[u8], wanted: Fields, is_subagent: bool) -> Line {
    let mut parsed = parse_row(line, wanted, is_subagent);
    if wanted.contains(Fields::REWINDS) {
        let id = |name: &[u8]| {
            Some(
                up_to_quote(&line[memchr::memmem::rfind(line, name)? + name.len()..])?.into_owned(),
            )
        };
        let begins_turn = parsed
            .entries
            .iter()
            .any(|entry| matches!(entry, Entry::Turn(Mark::Began, _)));
        parsed.entries.extend(
            begins_turn
                .then(|| id(br#""parentUuid":""#))
                .flatten()
                .map(|parent| Entry::Rewind(Rewind::After(parent))),
        );
        parsed.entries.extend(id(br#""uuid":""#).map(Entry::Id));
    }
    parsed
}

fn parse_row(line: &[u8], wanted: Fields, is_subagent: bool) -> Line {
    if line.starts_with(br#"{"type":"api-request"#) {
        return Line::default();
    }
    if let Some(result) = result(line, wanted) {
        return result;
    }
    let is_of_use = wanted.intersects(Fields::TURN | Fields::PROMPT | Fields::WRITES)
        && has!(line, r#""user""#)
        || wanted.intersects(OF_REPLIES) && has!(line, r#""assistant""#)
        || wanted.contains(Fields::WRITES)
            && (has!(line, r#""tool_use""#) || file_result(line).is_some())
        || wanted.contains(Fields::MODE) && has!(line, r#""permissionMode""#)
        || wanted.contains(Fields::ACCOUNT)
            && (has!(line, r#""usage""#)
                || has!(line, r#""cost-state""#)
                || has!(line, r#""pr-link""#))
        || wanted.contains(Fields::CALLS) && has!(line, r#""call-started""#)
        || wanted.contains(Fields::CONTEXT) && has!(line, r#""compact_boundary""#)
        || wanted.contains(Fields::PROMPT)
            && (has!(line, r#""queued_command""#)
                || has!(line, r#""lastPrompt""#)
                || has!(line, r#""enqueue""#))
        || wanted.contains(Fields::STATUS) && has!(line, r#""api_error""#);
    let read = |row: &Object<'_>| {
        let mut entries = Vec::from_iter(written(&row.get("toolUseResult").object()));
        if is_subagent || !row.get("isSidechain").is_true() {
            entries.extend(row_entries(row, wanted));
            entries.extend(row.get("permissionMode").text().map(Entry::Mode));
        }
        if wanted.contains(Fields::ACCOUNT) {
            entries.extend(account_entry(row));
        }
        Line {
            time: row.get("timestamp").time(),
            entries,
        }
    };
    if is_of_use {
        json::with_line(line, read).unwrap_or_default()
    } else {
        Line::default()
    }
}

/// A row's only result as Claude spells it, found without parsing the row: it can be megabytes, of which little matters.
/// In a string these quotes would be escaped.
fn result(line: &[u8], wanted: Fields) -> Option<Line> {
    if !has!(&line[..line.len().min(1024)], r#""role":"user""#) {
        return None;
    }
    let rest = after!(line, r#""type":"tool_result""#)?;
    if has!(rest, r#""type":"tool_result""#) {
        return None;
    }
    let id = after!(line, r#""tool_use_id":""#).and_then(up_to_quote);
    let result = id.map(|id| Entry::result(id.into_owned(), !has!(line, r#""is_error":true"#)));
    let mut found = Line {
        time: None,
        entries: result
            .into_iter()
            .chain([Entry::Turn(Mark::Working, None)])
            .collect(),
    };
    if wanted.contains(Fields::WRITES) {
        found.entries.extend(
            file_result(line)
                .and_then(|result| json::with_line(result, written))
                .flatten(),
        );
        let stamp = after!(line, r#""timestamp":""#).and_then(up_to_quote);
        found.time = stamp.and_then(|stamp| time::from_rfc3339(&stamp));
    }
    Some(found)
}

fn up_to_quote(rest: &[u8]) -> Option<Cow<'_, str>> {
    Some(text::lossy(&rest[..memchr::memchr(b'"', rest)?]))
}

/// The line from a tool's result on, if that names a file other than one that it only read.
fn file_result(line: &[u8]) -> Option<&[u8]> {
    after!(line, r#""toolUseResult":"#).filter(|result| {
        !result.starts_with(br#"{"type":"text","file":"#)
            && (has!(result, r#""filePath""#)
                || has!(result, r#""notebook_path""#)
                || has!(result, r#""changedFiles""#))
    })
}

/// A write that succeeded. The tool call itself may have been denied.
fn written(result: &Object<'_>) -> Option<Entry> {
    if let Some(changed) = result
        .get("bashEditDiff")
        .object()
        .get("changedFiles")
        .items()
    {
        return Some(Entry::Changed(
            changed.into_iter().filter_map(Json::path).collect(),
        ));
    }
    let path = result
        .get("filePath")
        .path()
        .or_else(|| result.get("notebook_path").path())?;
    // Code lookups and plans name a file too.
    (result.get("operation").is_null() && result.get("plan").is_null())
        .then_some(Entry::Wrote(path))
}

fn row_entries(row: &Object<'_>, wanted: Fields) -> Vec<Entry> {
    let step = match row.get("type").exact().as_deref() {
        Some("user") => return user_entries(row),
        Some("assistant") => return assistant_entries(row, wanted),
        Some("call-started") => row.get("toolUseId").text().map(Entry::Approved),
        Some("system") if row.get("subtype").is("compact_boundary") => {
            let tokens = row
                .get("compactMetadata")
                .object()
                .get("postTokens")
                .count();
            Some(Entry::Compacted(tokens))
        }
        Some("system") if row.get("subtype").is("api_error") => {
            return vec![
                Entry::Turn(failure(&row.get("error").object()), None),
                Entry::Retry,
            ];
        }
        // Old versions log such a prompt nowhere else. The queue also takes commands and reports of tasks.
        Some("queue-operation") if row.get("operation").is("enqueue") => {
            let content = texts(row.get("content"));
            prompt(
                content
                    .into_iter()
                    .filter(|text| !text.starts_with(['{', '<', '/']))
                    .collect(),
            )
            .map(Entry::queued)
        }
        // A prompt that was typed during a turn.
        Some("attachment") => {
            let queued = row.get("attachment").object();
            let is_typed =
                queued.get("type").is("queued_command") && queued.get("commandMode").is("prompt");
            (is_typed && is_human(&queued))
                .then(|| prompt(texts(queued.get("prompt"))))
                .flatten()
        }
        Some("last-prompt") => row.get("lastPrompt").text().map(Entry::PromptRepeated),
        _ => None,
    };
    Vec::from_iter(step)
}

fn account_entry(row: &Object<'_>) -> Option<Entry> {
    const COUNTS: &[&str] = &[
        "input_tokens",
        "cache_creation_input_tokens",
        "cache_read_input_tokens",
        "output_tokens",
    ];
    match &*row.get("type").exact()? {
        "cost-state" if !row.get("hasUnknownModelCost").is_true() => {
            row.get("totalCostUSD").number().map(Entry::Cost)
        }
        "pr-link" => row.get("prUrl").text().map(Entry::PullRequest),
        "assistant" => {
            let message = row.get("message").object();
            Entry::usage(
                message.get("id").string(),
                &message.get("usage").object(),
                COUNTS,
                None,
            )
        }
        _ => None,
    }
}

/// The API's own message is some levels down.
fn failure(error: &Object<'_>) -> Mark {
    let levels = std::iter::successors(Some(error.get("error")), |level| {
        Some(level.object().get("error"))
    })
    .take(3);
    let message = levels
        .filter_map(|level| level.object().get("message").text())
        .last();
    Mark::failed(
        message.or(error.get("message").text()),
        error.get("status").count(),
    )
}

fn is_human(row: &Object<'_>) -> bool {
    let origin = row.get("origin").object().get("kind");
    (origin.is_null() || origin.is("human")) && !row.get("isMeta").is_true()
}

fn user_entries(row: &Object<'_>) -> Vec<Entry> {
    let content = row.get("message").object().get("content");
    let mut entries = Vec::new();
    for part in content
        .objects()
        .filter(|part| part.get("type").is("tool_result"))
    {
        entries.extend(
            part.get("tool_use_id")
                .string()
                .map(|id| Entry::result(id, !part.get("is_error").is_true())),
        );
        entries.push(Entry::Turn(Mark::Working, None));
    }
    let parts = texts(content);
    if parts.iter().any(|text| text.starts_with(INTERRUPTED)) {
        entries.push(Entry::Turn(Mark::Ended, None));
    } else if is_human(row)
        && !row.get("isCompactSummary").is_true()
        && let Some(prompt) = prompt(parts)
    {
        entries.extend([Entry::Turn(Mark::Began, None), prompt]);
    }
    entries
}

fn prompt(mut parts: Vec<String>) -> Option<Entry> {
    // A skill or a custom command starts with its message. A built-in one, which is no prompt, with its name.
    if let Some(command) = parts
        .iter()
        .find(|part| part.starts_with("<command-message>"))
    {
        let tagged = |tag: &str| {
            Some(
                command
                    .split_once(&format!("<{tag}>"))?
                    .1
                    .split_once(&format!("</{tag}>"))?
                    .0,
            )
        };
        return Entry::prompt(&format!(
            "{} {}",
            tagged("command-name")?,
            tagged("command-args").unwrap_or_default()
        ));
    }
    parts.retain(|part| {
        !NOT_TYPED
            .iter()
            .any(|opening| part.trim_start().starts_with(opening))
    });
    Entry::prompt(&parts.join("\n"))
}

fn assistant_entries(row: &Object<'_>, wanted: Fields) -> Vec<Entry> {
    let message = row.get("message").object();
    let content = message.get("content");
    if row.get("isApiErrorMessage").is_true() {
        let words = text::clean(&texts(content).join("\n"));
        // Claude logs its quota only once that is used up.
        let resets = row
            .get("quotaLimits")
            .object()
            .get("resetsAt")
            .count()
            .and_then(time::from_seconds);
        let quota = Entry::Quota(Vec::from_iter(resets.map(|resets| (100.0, resets))));
        return vec![
            quota,
            Entry::Turn(Mark::failed(words, row.get("apiErrorStatus").count()), None),
        ];
    }
    // Claude's own remarks come from this model.
    if message.get("model").is("<synthetic>") {
        return Vec::new();
    }
    let mut entries = Vec::from_iter(message.get("model").text().map(Entry::Model));
    entries.extend(Entry::context(context(&message.get("usage").object())));
    entries.extend(
        wanted
            .contains(Fields::QUOTA)
            .then(|| Entry::Quota(Vec::new())),
    );
    if wanted.contains(Fields::REPLY) {
        entries.extend(Entry::reply(&texts(content).join("\n")));
    }
    for part in content
        .objects()
        .filter(|part| part.get("type").is("tool_use"))
    {
        let call = Call::new(
            part.get("id"),
            part.get("name"),
            part.get("input"),
            &SPEC.tools,
        );
        // Claude's shell stays where the last command left it.
        entries.push(
            Call {
                directory: row.get("cwd").path(),
                ..call
            }
            .into(),
        );
    }
    let mark = if message.get("stop_reason").is("end_turn") {
        Mark::Ended
    } else {
        Mark::Working
    };
    entries.push(Entry::Turn(mark, None));
    entries
}

/// A reply that took several requests sums their usage, and the last one's is the context.
fn context(usage: &Object<'_>) -> Option<i64> {
    let last = usage
        .get("iterations")
        .objects()
        .rfind(|request| request.get("type").is("message"));
    let usage = last.as_ref().unwrap_or(usage);
    let inputs = [
        "input_tokens",
        "cache_creation_input_tokens",
        "cache_read_input_tokens",
    ];
    inputs
        .iter()
        .filter_map(|input| usage.get(input).count())
        .reduce(i64::saturating_add)
}
