//! The entries in a session's `wire.jsonl`.

use super::spec::SPEC;
use crate::input::json::{self, Object};
use crate::session::Fields;
use crate::transcript::{Call, Entry, Format, Gate, Line, Mark, has, texts};

pub const FORMAT: Format = Format {
    gives: Fields::COMMON.union(Fields::MODEL),
    parse,
};

fn parse(line: &[u8], wanted: Fields) -> Line {
    let is_of_use = !wanted.difference(Fields::SINCE | Fields::PROMPT).is_empty()
        || has!(line, r#""type":"turn."#);
    let read = |row: &Object<'_>| Line {
        time: row
            .get("time")
            .time()
            .or_else(|| row.get("created_at").time()),
        entries: row_entries(row),
    };
    if is_of_use {
        json::with_line(line, read).unwrap_or_default()
    } else {
        Line::default()
    }
}

fn row_entries(row: &Object<'_>) -> Vec<Entry> {
    let kind = row.get("type").text();
    let turn = |mark| Entry::Turn(mark, kind.clone());
    let prompt = || {
        Entry::prompt(&texts(row.get("input")).join("\n"))
            .filter(|_| row.get("origin").object().get("kind").is("user"))
    };
    match kind.as_deref().unwrap_or_default() {
        "metadata" => vec![turn(Mark::Opened)],
        "turn.prompt" => prompt().into_iter().chain([turn(Mark::Began)]).collect(),
        "turn.steer" => Vec::from_iter(prompt()),
        "turn.ended" if row.get("reason").is("failed") => {
            let error = row.get("error").object();
            vec![turn(Mark::failed(
                error.get("message").text(),
                error.get("details").object().get("statusCode").count(),
            ))]
        }
        "turn.ended" => vec![turn(Mark::Ended)],
        "interaction.request" => vec![request(row).into()],
        "interaction.resolved" => {
            vec![Entry::result(
                row.get("id").string().unwrap_or_default(),
                false,
            )]
        }
        "context.append_loop_event" => Vec::from_iter(loop_entry(&row.get("event").object())),
        "usage.record" => {
            let usage = Entry::usage(
                None,
                &row.get("usage").object(),
                &[
                    "inputOther",
                    "inputCacheRead",
                    "inputCacheCreation",
                    "output",
                ],
                None,
            );
            row.get("model")
                .text()
                .map(Entry::Model)
                .into_iter()
                .chain(usage)
                .collect()
        }
        "token_counting.measured" | "token_counting.rebased" => {
            Vec::from_iter(Entry::context(row.get("tokens").count()))
        }
        _ => Vec::new(),
    }
}

/// A request is a call of its own. The call that it is about is logged only once that is approved.
fn request(row: &Object<'_>) -> Call {
    let request = row.get("request").object();
    if row.get("kind").is("question") {
        let call = Call::request(
            row.get("id"),
            request.get("toolName"),
            row.get("request"),
            Gate::Question,
        );
        return Call {
            tool: Some("AskUserQuestion".to_owned()),
            ..call
        };
    }
    let mut call = Call::request(
        row.get("id"),
        request.get("toolName"),
        request.get("display"),
        Gate::Approval,
    );
    call.subject = call.subject.or_else(|| request.get("action").text());
    // A client's own tools are requested in the same way, and need no user.
    if !row.get("kind").is("approval") {
        call.gate = Gate::Open;
    }
    call
}

fn loop_entry(event: &Object<'_>) -> Option<Entry> {
    match &*event.get("type").exact()? {
        "content.part" => Entry::reply(&texts(event.get("part").object().get("text")).join("\n")),
        "tool.call" => Some(
            Call::new(
                event.get("toolCallId"),
                event.get("name"),
                event.get("args"),
                &SPEC.tools,
            )
            .into(),
        ),
        "tool.result" => Some(Entry::result(
            event.get("toolCallId").exact()?.into_owned(),
            !event.get("result").object().get("isError").is_true(),
        )),
        _ => None,
    }
}
