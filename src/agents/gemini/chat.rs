//! The entries in a Gemini CLI chat. A message is logged again whenever one of its calls moves on.

use std::path::Path;

use super::spec::SPEC;
use crate::input::json::{self, Json, Object};
use crate::input::{Fault, file};
use crate::session::Fields;
use crate::transcript::LIMIT;
use crate::transcript::Rewind;
use crate::transcript::{
    Call, Entry, Format, Line, LogFile, Mark, Transcript, has, texts, with_subagents,
};

pub const FORMAT: Format = Format {
    gives: Fields::COMMON.union(Fields::MODEL).union(Fields::TITLE),
    parse,
};

/// The word for a chat that was opened or resumed, and has had no turn since.
pub const OPENED: &str = "started";
/// The id of the message with which Gemini opens every chat. Nobody typed it.
const CONTEXT_MESSAGE: &str = "d04923d38bb0f6017037e74183378ef4";
/// These are logged as the user's messages, and start no turn.
const NOT_PROMPTS: &[&str] = &["I ran the following shell command:", "<state_snapshot>"];
/// The parts of a prompt from this one on are files that it named.
const PASTED: &str = "--- Content from referenced files ---";

fn parse(line: &[u8], wanted: Fields) -> Line {
    let is_of_use = !wanted
        .difference(Fields::TITLE | Fields::SINCE | Fields::PROMPT)
        .is_empty()
        || wanted.contains(Fields::TITLE) && has!(line, r#""summary""#)
        || wanted.intersects(Fields::SINCE | Fields::PROMPT) && has!(line, r#""user""#);
    if is_of_use {
        json::with_line(line, read).unwrap_or_default()
    } else {
        Line::default()
    }
}

fn read(row: &Object<'_>) -> Line {
    let set = row.get("$set").object();
    let mut entries = Vec::new();
    if let Some(summary) = set.get("summary").text() {
        entries.push(Entry::Title(Some(summary)));
    }
    if let Some(ids) = row.get("$patch").object().get("removeIds").items() {
        entries.push(Entry::Forgot(
            ids.into_iter().filter_map(Json::text).collect(),
        ));
    }
    if let Some(id) = row.get("$rewindTo").string() {
        entries.extend([
            Entry::Context {
                tokens: None,
                message: None,
            },
            Entry::Rewind(Rewind::From(id)),
        ]);
    }
    entries.extend(
        row.get("id")
            .string()
            .filter(|_| row.get("type").is("user"))
            .map(Entry::Id),
    );
    // The header, or the mark of a resume.
    if !row.get("sessionId").is_null() || !set.get("sessionId").is_null() {
        entries.push(Entry::Turn(Mark::Opened, Some(OPENED.to_owned())));
    } else if !row.fields().all(|(name, _)| name.starts_with('$')) {
        let kind = row.get("type").text();
        if let Some(mark) = message(row, kind.as_deref(), &mut entries) {
            entries.push(Entry::Turn(mark, kind));
        }
    }
    let time = set
        .get("lastUpdated")
        .time()
        .or(row.get("timestamp").time())
        .or(row.get("startTime").time());
    Line { time, entries }
}

/// Adds a message's steps, and says what it means for the turn, if anything.
fn message(row: &Object<'_>, kind: Option<&str>, entries: &mut Vec<Entry>) -> Option<Mark> {
    match kind {
        Some("user") => users(row, entries),
        Some("gemini") => Some(models(row, entries)),
        Some("error") => Some(Mark::from_api_error(&texts(row.get("content")).join("\n"))),
        Some("info") if row.get("content").is("Request cancelled.") => Some(Mark::Ended),
        Some("info" | "warning") => None,
        _ => Some(Mark::Unrecognised),
    }
}

fn users(row: &Object<'_>, entries: &mut Vec<Entry>) -> Option<Mark> {
    let responses: Vec<_> = row
        .get("content")
        .objects()
        .map(|part| part.get("functionResponse"))
        .filter(|part| !part.is_null())
        .collect();
    if !responses.is_empty() {
        let is_cancelled = |part: &Json<'_>| {
            let error = part.object().get("response").object().get("error").exact();
            error.is_some_and(|error| error.starts_with("[Operation Cancelled]"))
        };
        return Some(if responses.iter().all(is_cancelled) {
            Mark::Ended
        } else {
            Mark::Working
        });
    }
    let shown = row.get("displayContent");
    let mut parts = texts(if shown.is_null() {
        row.get("content")
    } else {
        shown
    });
    parts.truncate(
        parts
            .iter()
            .position(|part| part.trim() == PASTED)
            .unwrap_or(parts.len()),
    );
    let said = parts.join("\n");
    // What a hook tells the model stands before the prompt, or alone.
    let said = match said
        .trim_start()
        .strip_prefix("<hook_context>")
        .and_then(|rest| rest.split_once("</hook_context>"))
    {
        Some((_, typed)) if typed.trim().is_empty() => return None,
        Some((_, typed)) => typed.to_owned(),
        None => said,
    };
    if row.get("id").is(CONTEXT_MESSAGE) || said.starts_with("<session_context>") {
        return Some(Mark::Opened);
    }
    if NOT_PROMPTS
        .iter()
        .any(|opening| said.trim_start().starts_with(opening))
    {
        entries.extend(
            said.trim_start()
                .starts_with("<state_snapshot>")
                .then_some(Entry::Compacted(None)),
        );
        return None;
    }
    entries.extend(Entry::prompt(&said));
    Some(Mark::Began)
}

fn models(row: &Object<'_>, entries: &mut Vec<Entry>) -> Mark {
    entries.extend(row.get("model").text().map(Entry::Model));
    if let Some(tokens) = row.get("tokens").object().get("input").count() {
        entries.push(Entry::Context {
            tokens: Some(tokens),
            message: row.get("id").text(),
        });
    }
    entries.extend(Entry::usage(
        row.get("id").string(),
        &row.get("tokens").object(),
        &["total"],
        None,
    ));
    let reply = Entry::reply(&texts(row.get("content")).join("\n"));
    let has_reply = reply.is_some();
    // Gemini makes up a reply for a turn that was interrupted.
    entries.extend(reply.filter(
        |reply| !matches!(reply, Entry::Reply(message) if message.text.starts_with("[The previous response")),
    ));
    let calls: Vec<_> = row.get("toolCalls").objects().collect();
    for logged in &calls {
        let call = call(logged);
        if ["success", "error", "cancelled"]
            .iter()
            .any(|state| logged.get("status").is(state))
        {
            // A call that has ended has the time of its end, and its message still that of its start.
            let result = Entry::result(call.id.clone(), has_succeeded(logged)).at(call.time);
            entries.extend([Entry::from(call).at(None), result]);
        } else {
            entries.push(call.into());
        }
    }
    let is_over = if calls.is_empty() {
        has_reply
    } else {
        calls.iter().all(|call| call.get("status").is("cancelled"))
    };
    if is_over { Mark::Ended } else { Mark::Working }
}

/// A command's call is a success whatever its exit code, which is mentioned only if it isn't 0.
fn has_succeeded(logged: &Object<'_>) -> bool {
    let names_exit_code = |part: Object<'_>| {
        let response = part
            .get("functionResponse")
            .object()
            .get("response")
            .object();
        response
            .get("output")
            .exact()
            .is_some_and(|output| output.contains("\nExit Code: "))
    };
    let has_failed = || {
        logged.get("name").is("run_shell_command")
            && logged.get("result").objects().any(names_exit_code)
    };
    logged.get("status").is("success") && !has_failed()
}

fn call(logged: &Object<'_>) -> Call {
    let mut call = Call::new(
        logged.get("id"),
        logged.get("name"),
        logged.get("args"),
        &SPEC.tools,
    );
    call.time = logged.get("timestamp").time();
    // The path that the model gave may be one that Gemini has corrected.
    if let Some(path) = logged.get("resultDisplay").object().get("filePath").path() {
        call.paths = vec![path];
    }
    call
}

/// A session's chat. Those of its sub-agents are in a folder beside it, which is named for its id.
pub fn transcript(log: LogFile, id: String) -> impl Transcript {
    with_subagents(log, move |own, since| {
        let is_chat = |name: &str| file::is_file_name(&id) && name.ends_with(".jsonl");
        Ok(own.siblings_since(
            file::children(&own.path().with_file_name(&id), is_chat)?,
            &FORMAT,
            since,
        ))
    })
}

/// The lines of a chat that an old version kept as one JSON document.
pub fn document(path: &Path, _: Fields) -> Result<Vec<Line>, Fault> {
    let contents = file::read(path, LIMIT)?;
    let chat = json::object(&contents.text)?;
    let title = Line {
        time: None,
        entries: vec![Entry::Title(chat.get("summary").text())],
    };
    Ok(chat
        .get("messages")
        .objects()
        .map(|message| read(&message))
        .chain([title])
        .collect())
}
