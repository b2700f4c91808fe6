//! Parses a Cline session's `<id>.messages.json` into entries.

use std::path::Path;

use super::spec::SPEC;
use crate::base::text;
use crate::input::json::{self, Json, Object};
use crate::input::{Fault, file};
use crate::session::Fields;
use crate::transcript::request::{Request, Tokens};
use crate::transcript::{Call, Entry, Line, MAX_SUMMARY_BYTES, ToolKind, TurnMark, texts};

pub fn parse_file(path: &Path, wanted: Fields) -> Result<Vec<Line>, Fault> {
    let contents = file::read(path, MAX_SUMMARY_BYTES)?;
    let messages = json::object(&contents.text)?.get("messages").objects();
    Ok(messages
        .map(|message| parse_message(&message, wanted))
        .collect())
}

fn parse_message(message: &Object<'_>, wanted: Fields) -> Line {
    let text = texts(message.get("content")).join("\n");
    let metadata = message.get("metadata").object();
    let mut entries = Vec::new();
    if metadata.get("displayRole").is("error") {
        entries.push(Entry::Turn(
            TurnMark::failed(text::clean(&text), None),
            None,
        ));
    } else if message.get("role").is("user") {
        push_user_message(&mut entries, message, &text, wanted);
    } else {
        push_reply(&mut entries, message, &text, wanted);
    }
    Line {
        time: message.get("ts").time(),
        entries,
    }
}

/// The results of tools come in messages of the user too.
fn push_user_message(entries: &mut Vec<Entry>, message: &Object<'_>, text: &str, wanted: Fields) {
    let mut mark = TurnMark::Working;
    if let Some(prompt) = parse_prompt(text) {
        entries.push(prompt);
        mark = TurnMark::Began;
    }
    for part in message.get("content").objects() {
        if part.get("type").is("tool_result") {
            push_result(entries, &part, wanted);
        }
    }
    entries.push(Entry::Turn(mark, None));
}

/// Cline wraps a prompt in a `<user_input>` element, which may have attributes.
fn parse_prompt(text: &str) -> Option<Entry> {
    let (_attributes, rest) = text.strip_prefix("<user_input")?.split_once('>')?;
    let (typed, _) = rest.rsplit_once("</user_input>")?;
    Entry::prompt(typed)
}

fn push_reply(entries: &mut Vec<Entry>, message: &Object<'_>, text: &str, wanted: Fields) {
    let model = message.get("modelInfo").object().get("id").text();
    entries.extend(model.map(Entry::Model));
    let request = parse_request(message);
    entries.extend(Entry::context(Some(request.tokens.total())));
    if wanted == Fields::ACCOUNT {
        return entries.push(request.into());
    }
    entries.extend(Entry::reply(text));
    let mut mark = TurnMark::Ended;
    for part in message.get("content").objects() {
        if part.get("type").is("tool_use") {
            entries.push(parse_call(&part, wanted).into());
            mark = TurnMark::Working;
        }
    }
    entries.push(Entry::Turn(mark, None));
}

fn parse_request(message: &Object<'_>) -> Request {
    let metrics = message.get("metrics").object();
    let tokens = Tokens {
        input: metrics.count_or_zero("inputTokens"),
        cache_write: metrics.count_or_zero("cacheWriteTokens"),
        cache_read: metrics.count_or_zero("cacheReadTokens"),
        output: metrics.count_or_zero("outputTokens"),
    };
    Request {
        tokens: tokens.without_cache_in_input(),
        cost: metrics.get("cost").number(),
        ..Request::default()
    }
}

/// A call of the shell tool has a list of commands, which are joined into one script.
fn parse_call(part: &Object<'_>, wanted: Fields) -> Call {
    let input = part.get("input");
    let mut command = None;
    if let Some(items) = input.object().get("commands").items() {
        let commands: Vec<_> = items.into_iter().filter_map(|item| item.exact()).collect();
        command = Some(commands.join("\n"));
    }
    let mut call = Call::new(part.get("id"), part.get("name"), input, &SPEC.tools, wanted);
    if command.is_some() {
        call.arguments = None;
    }
    Call { command, ..call }
}

/// A result has an outcome for each of its call's commands or files: as JSON, or as a string of it.
fn push_result(entries: &mut Vec<Entry>, part: &Object<'_>, wanted: Fields) {
    let Some(id) = part.get("tool_use_id").string() else {
        return;
    };
    let content = part.get("content");
    let text = content.exact().unwrap_or(content.source().into());
    let outcomes = match json::array(&text) {
        Ok(items) => items.into_iter().map(Json::object).collect(),
        Err(_) => Vec::from_iter(json::object(&text).ok()),
    };
    let failure = outcomes
        .iter()
        .find(|outcome| outcome.get("success").is_false());
    let succeeded = failure.is_none() && !part.get("is_error").is_true();
    let read_output = || match failure {
        Some(failure) => outcome_text(failure),
        None if outcomes.is_empty() => text.to_string(),
        None => Vec::from_iter(outcomes.iter().map(outcome_text)).join("\n"),
    };
    entries.push(Entry::result(id, succeeded).with_output(wanted, read_output));

    let tool = part.get("name").exact().unwrap_or_default();
    if succeeded && SPEC.tools.kind(&tool) == ToolKind::Question {
        entries.extend(Entry::remark(&texts(content).join("\n")));
    }
}

fn outcome_text(outcome: &Object<'_>) -> String {
    let mut fields = ["result", "error", "text"].into_iter();
    let text = fields.find_map(|field| outcome.get(field).string());
    text.unwrap_or_default()
}
