//! The entries in a Cline session's `<id>.messages.json`.

use std::path::Path;

use super::spec::SPEC;
use crate::base::text;
use crate::input::json::{self, Object};
use crate::input::{Fault, file};
use crate::session::Fields;
use crate::transcript::{Call, Entry, LIMIT, Line, Mark, texts};

pub fn parse(path: &Path, _: Fields) -> Result<Vec<Line>, Fault> {
    let contents = file::read(path, LIMIT)?;
    let line = |message: Object<'_>| Line {
        time: message.get("ts").time(),
        entries: entries(&message),
    };
    Ok(json::object(&contents.text)?
        .get("messages")
        .objects()
        .map(line)
        .collect())
}

fn entries(message: &Object<'_>) -> Vec<Entry> {
    let (content, mut entries) = (message.get("content"), Vec::new());
    let said = texts(content).join("\n");
    if message
        .get("metadata")
        .object()
        .get("displayRole")
        .is("error")
    {
        return vec![Entry::Turn(Mark::failed(text::clean(&said), None), None)];
    }
    let mut mark = Mark::Working;
    if message.get("role").is("user") {
        let typed = said
            .strip_prefix("<user_input")
            .and_then(|rest| rest.split_once('>')?.1.rsplit_once("</user_input>"));
        entries.extend(typed.and_then(|(typed, _)| Entry::prompt(typed)));
        mark = if entries.is_empty() {
            mark
        } else {
            Mark::Began
        };
    } else {
        let metrics = message.get("metrics").object();
        let tokens = ["inputTokens", "outputTokens"]
            .iter()
            .filter_map(|name| metrics.get(name).count())
            .reduce(i64::saturating_add);
        entries.extend(
            [
                message
                    .get("modelInfo")
                    .object()
                    .get("id")
                    .text()
                    .map(Entry::Model),
                Entry::context(tokens),
                tokens.map(|tokens| Entry::Usage {
                    id: None,
                    tokens,
                    cost: metrics.get("cost").number(),
                }),
                Entry::reply(&said),
            ]
            .into_iter()
            .flatten(),
        );
        mark = if content
            .objects()
            .any(|part| part.get("type").is("tool_use"))
        {
            mark
        } else {
            Mark::Ended
        };
    }
    entries.extend(content.objects().filter_map(|part| tool_entry(&part)));
    entries.push(Entry::Turn(mark, None));
    entries
}

fn tool_entry(part: &Object<'_>) -> Option<Entry> {
    if part.get("type").is("tool_result") {
        let has_failed = part.get("is_error").is_true()
            || part
                .get("content")
                .exact()
                .is_some_and(|result| result.contains(r#""success":false"#));
        return Some(Entry::result(
            part.get("tool_use_id").string()?,
            !has_failed,
        ));
    }
    let input = part
        .get("type")
        .is("tool_use")
        .then(|| part.get("input").object())?;
    let commands = input.get("commands").items().map(|commands| {
        commands
            .into_iter()
            .filter_map(|command| command.exact())
            .collect::<Vec<_>>()
            .join("\n")
    });
    Some(
        Call {
            command: commands,
            ..Call::new(
                part.get("id"),
                part.get("name"),
                part.get("input"),
                &SPEC.tools,
            )
        }
        .into(),
    )
}
