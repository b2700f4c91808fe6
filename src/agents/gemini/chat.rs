//! Parses the rows of a Gemini CLI chat into entries.
//!
//! A row is the header, a message, or an update whose keys start with `$`. A message is logged
//! again whenever one of its calls moves on.

use std::path::Path;

use super::response::ToolResponse;
use super::spec::{SHELL_TOOL, SPEC};
use super::tokens;
use crate::input::edit::{self, Edit};
use crate::input::json::{self, Json, Object};
use crate::input::{Fault, file};
use crate::session::Fields;
use crate::transcript::request::{Request, RequestId};
use crate::transcript::{
    Call, Entry, Line, LogFormat, MAX_SUMMARY_BYTES, Rewind, ToolKind, TurnMark, has,
    is_worth_parsing, texts, typed,
};

pub const FORMAT: LogFormat = LogFormat {
    gives: Fields::COMMON
        .union(Fields::MODEL)
        .union(Fields::TITLE)
        .union(Fields::TASKS),
    parse,
};

/// The reported status of a chat that was opened or resumed, and has had no turn since.
pub const OPENED_WORD: &str = "started";

/// The id of the message with which Gemini opens every chat. Nobody typed it.
const CONTEXT_MESSAGE_ID: &str = "d04923d38bb0f6017037e74183378ef4";
/// The parts of a prompt from this one on are the files that it named.
const PASTED_FILES_HEADING: &str = "--- Content from referenced files ---";
/// The start of the reply that Gemini makes up for a turn that was interrupted.
const MADE_UP_REPLY: &str = "[The previous response";
/// Gemini sends this in the user's name when a reply has broken off.
const MADE_UP_PROMPT: &str = "System: Please continue.";
const OWN_COMMAND_OPENING: &str = "I ran the following shell command:";

fn parse(line: &[u8], wanted: Fields) -> Line {
    if wanted == Fields::ACCOUNT && !has!(line, r#""tokens""#) {
        return Line::default();
    }
    let may_be_title = || has!(line, r#""summary""#);
    let may_be_prompt = || has!(line, r#""user""#) || has!(line, "$rewindTo");
    if !is_worth_parsing(line, wanted, may_be_title, may_be_prompt) {
        return Line::default();
    }
    json::with_line(line, |row| parse_row(row, wanted)).unwrap_or_default()
}

/// Parses a chat that an old version kept as one JSON document.
pub fn parse_document(path: &Path, wanted: Fields) -> Result<Vec<Line>, Fault> {
    let contents = file::read(path, MAX_SUMMARY_BYTES)?;
    let chat = json::object(&contents.text)?;
    let messages = chat.get("messages").objects();
    let mut lines: Vec<_> = messages
        .map(|message| parse_row(&message, wanted))
        .collect();
    lines.push(Line {
        time: None,
        entries: vec![Entry::Title(chat.get("summary").text())],
    });
    Ok(lines)
}

fn parse_row(row: &Object<'_>, wanted: Fields) -> Line {
    if wanted == Fields::ACCOUNT {
        return Line {
            time: row.get("timestamp").time(),
            entries: vec![parse_request(row).into()],
        };
    }
    let set = row.get("$set").object();
    let mut entries = Vec::new();
    push_updates(row, &set, &mut entries);
    // A rewind names the user's message from which the chat is cut.
    if row.get("type").is("user") {
        entries.extend(row.get("id").string().map(Entry::Id));
    }

    let is_header = !row.get("sessionId").is_null();
    let is_resume = !set.get("sessionId").is_null();
    if is_header || is_resume {
        entries.push(Entry::Turn(TurnMark::Opened, Some(OPENED_WORD.to_owned())));
    } else if row.fields().any(|(name, _)| !name.starts_with('$')) {
        push_message(row, wanted, &mut entries);
    }

    let time = set
        .get("lastUpdated")
        .time()
        .or_else(|| row.get("timestamp").time())
        .or_else(|| row.get("startTime").time());
    Line { time, entries }
}

/// Adds what the keys that start with `$` say. `set` is the row's `$set`.
fn push_updates(row: &Object<'_>, set: &Object<'_>, entries: &mut Vec<Entry>) {
    if let Some(title) = set.get("summary").text() {
        entries.push(Entry::Title(Some(title)));
    }
    if let Some(removed) = row.get("$patch").object().get("removeIds").items() {
        let ids = removed.into_iter().filter_map(Json::text).collect();
        entries.push(Entry::Forgot(ids));
    }
    if let Some(id) = row.get("$rewindTo").string() {
        // The size of the context is unknown after a rewind.
        entries.push(Entry::Context {
            tokens: None,
            message: None,
        });
        entries.push(Entry::Rewind(Rewind::From(id)));
    }
}

fn push_message(message: &Object<'_>, wanted: Fields, entries: &mut Vec<Entry>) {
    let kind = message.get("type").text();
    let content = message.get("content");
    let mark = match kind.as_deref() {
        Some("user") => push_user_message(message, entries),
        Some("gemini") => Some(push_model_message(message, wanted, entries)),
        Some("error") => Some(TurnMark::from_api_error(&texts(content).join("\n"))),
        Some("info") if content.is("Request cancelled.") => Some(TurnMark::Ended),
        Some("info" | "warning") => None,
        _ => Some(TurnMark::Unrecognised),
    };
    if let Some(mark) = mark {
        entries.push(Entry::Turn(mark, kind));
    }
}

/// Adds the entries of a message in the user's name. Returns where that leaves the turn, unless the
/// message changes nothing.
fn push_user_message(message: &Object<'_>, entries: &mut Vec<Entry>) -> Option<TurnMark> {
    if let Some(mark) = tool_responses_mark(message) {
        return Some(mark);
    }
    let whole_text = text_before_pasted_files(message);
    // What a hook tells the model stands before the prompt, or alone.
    let text = match strip_hook_context(&whole_text) {
        Some(rest) if rest.trim().is_empty() => return None,
        Some(rest) => rest,
        None => &whole_text,
    };
    if message.get("id").is(CONTEXT_MESSAGE_ID) || text.starts_with("<session_context>") {
        return Some(TurnMark::Opened);
    }

    // Neither a compaction nor the user's own shell command starts a turn.
    let text = text.trim_start();
    if text.starts_with("<state_snapshot>") {
        entries.push(Entry::Compacted(None));
        return None;
    }
    if let Some(report) = text.strip_prefix(OWN_COMMAND_OPENING) {
        entries.extend(own_command(report));
        return None;
    }
    if text == MADE_UP_PROMPT {
        return Some(TurnMark::Working);
    }
    entries.extend(Entry::prompt(text));
    Some(TurnMark::Began)
}

fn own_command(report: &str) -> Option<Entry> {
    let (_, in_block) = report.split_once("```sh\n")?;
    Entry::own_command(in_block.split("\n```").next()?)
}

/// Where the turn stands, if the message hands the responses of tools to the model.
fn tool_responses_mark(message: &Object<'_>) -> Option<TurnMark> {
    let mut mark = None;
    for part in message.get("content").objects() {
        let response = part.get("functionResponse");
        if response.is_null() {
            continue;
        }
        if !was_cancelled(response) {
            return Some(TurnMark::Working);
        }
        mark = Some(TurnMark::Ended);
    }
    mark
}

fn was_cancelled(function_response: Json<'_>) -> bool {
    let response = function_response.object().get("response").object();
    let error = response.get("error").exact();
    error.is_some_and(|error| error.starts_with("[Operation Cancelled]"))
}

fn text_before_pasted_files(message: &Object<'_>) -> String {
    let mut content = message.get("displayContent");
    if content.is_null() {
        content = message.get("content");
    }
    let mut parts = texts(content);
    let heading = parts
        .iter()
        .position(|part| part.trim() == PASTED_FILES_HEADING);
    if let Some(heading) = heading {
        parts.truncate(heading);
    }
    parts.join("\n")
}

/// The text after a leading `<hook_context>` element, if there is one.
fn strip_hook_context(text: &str) -> Option<&str> {
    let inside = text.trim_start().strip_prefix("<hook_context>")?;
    let (_, rest) = inside.split_once("</hook_context>")?;
    Some(rest)
}

/// Adds the entries of one of the model's messages, and returns where that leaves the turn.
fn push_model_message(message: &Object<'_>, wanted: Fields, entries: &mut Vec<Entry>) -> TurnMark {
    entries.extend(message.get("model").text().map(Entry::Model));
    push_tokens(message, entries);

    let text = texts(message.get("content")).join("\n");
    let reply = text.trim();
    if !reply.starts_with(MADE_UP_REPLY) {
        entries.extend(Entry::reply(reply));
    }

    let mut has_calls = false;
    let mut all_cancelled = true;
    for logged_call in message.get("toolCalls").objects() {
        push_call(&logged_call, wanted, entries);
        has_calls = true;
        all_cancelled &= logged_call.get("status").is("cancelled");
    }
    let is_over = if has_calls {
        all_cancelled
    } else {
        !reply.is_empty()
    };
    if is_over {
        TurnMark::Ended
    } else {
        TurnMark::Working
    }
}

fn push_tokens(message: &Object<'_>, entries: &mut Vec<Entry>) {
    let id = message.get("id");
    let tokens = message.get("tokens").object();
    if let Some(input) = tokens.get("input").count() {
        entries.push(Entry::Context {
            tokens: Some(input),
            message: id.text(),
        });
    }
}

fn parse_request(message: &Object<'_>) -> Request {
    let counts = message.get("tokens").object();
    let input = counts.get("input").count();
    // The results of the server's own tools are input too.
    let prompt = input.map(|input| input.saturating_add(counts.count_or_zero("tool")));
    let total = counts.count_or_zero("total");
    let request = Request {
        id: message.get("id").exact().map(RequestId::of),
        tokens: tokens::split(prompt, counts.count_or_zero("cached"), total),
        ..Request::default()
    };
    request.with_model(message.get("model").text())
}

/// Adds a call, and its result if it has ended.
fn push_call(logged: &Object<'_>, wanted: Fields, entries: &mut Vec<Entry>) {
    let mut call = Call::new(
        logged.get("id"),
        logged.get("name"),
        logged.get("args"),
        &SPEC.tools,
        wanted,
    );
    // Gemini may have corrected the path that the model gave.
    let display = logged.get("resultDisplay").object();
    if let Some(path) = display.get("filePath").path() {
        correct_edits(&mut call.edits, &path, &display);
        call.paths = vec![path];
    }

    let time = logged.get("timestamp").time();
    let response = ToolResponse::among(logged.get("result"));
    let succeeded = match logged.get("status").exact().as_deref() {
        Some("success") => !(call.is_named(SHELL_TOOL) && response.has_bad_exit_code()),
        Some("error" | "cancelled") => false,
        _ => {
            entries.push(Entry::from(call).at(time));
            return;
        }
    };
    // A call that has ended has the time of its end. The call's message still has the time of its
    // start.
    let result = Entry::result(call.id.clone(), succeeded).at(time);
    let is_question = call.kind == ToolKind::Question;
    entries.push(call.into());
    entries.push(result.with_output(wanted, || response.output()));
    if is_question {
        let answers = Entry::remark(&typed::answers_in_output(&response.text()));
        entries.extend(answers.map(|answers| answers.at(time)));
    }
}

/// Puts what Gemini has really changed in place of what the model asked for. Gemini mends an edit
/// that doesn't fit, and the user may alter one.
fn correct_edits(edits: &mut Vec<Edit>, path: &Path, display: &Object<'_>) {
    for edit in edits.iter_mut() {
        edit.path = path.to_owned();
    }
    if !edits.is_empty()
        && let Some(diff) = display.get("fileDiff").exact()
        && diff.contains("\n@@")
    {
        *edits = edit::from_unified_diff(path, &diff);
    }
}
