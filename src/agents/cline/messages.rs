//! Parses a Cline session's `<id>.messages.json` into entries.

use std::path::Path;

use super::spec::SPEC;
use crate::base::text;
use crate::input::json::{self, Object};
use crate::input::{Fault, file};
use crate::session::Fields;
use crate::transcript::{Call, Entry, Line, MAX_SUMMARY_BYTES, TurnMark, texts};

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
        entries.extend(parse_tool_part(&part, wanted));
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
    push_token_counts(entries, &message.get("metrics").object());
    entries.extend(Entry::reply(text));
    let mut mark = TurnMark::Ended;
    for part in message.get("content").objects() {
        if part.get("type").is("tool_use") {
            mark = TurnMark::Working;
        }
        entries.extend(parse_tool_part(&part, wanted));
    }
    entries.push(Entry::Turn(mark, None));
}

fn push_token_counts(entries: &mut Vec<Entry>, metrics: &Object<'_>) {
    let total = ["inputTokens", "outputTokens"]
        .iter()
        .filter_map(|name| metrics.get(name).count())
        .reduce(i64::saturating_add);
    entries.extend(Entry::context(total));
    if let Some(tokens) = total {
        entries.push(Entry::Usage {
            id: None,
            tokens,
            cost: metrics.get("cost").number(),
        });
    }
}

fn parse_tool_part(part: &Object<'_>, wanted: Fields) -> Option<Entry> {
    match &*part.get("type").exact()? {
        "tool_use" => Some(parse_call(part, wanted).into()),
        "tool_result" => parse_result(part),
        _ => None,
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
    Call {
        command,
        ..Call::new(part.get("id"), part.get("name"), input, &SPEC.tools, wanted)
    }
}

fn parse_result(part: &Object<'_>) -> Option<Entry> {
    let id = part.get("tool_use_id").string()?;
    if part.get("is_error").is_true() {
        return Some(Entry::result(id, false));
    }
    let output = part.get("content").exact().unwrap_or_default();
    Some(Entry::result(id, !output.contains(r#""success":false"#)))
}
