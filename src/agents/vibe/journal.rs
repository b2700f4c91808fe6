//! The entries in a session's journal, and in the files that it is folded into, each of which is one line.

use super::spec::{SPEC, short_tool_name};
use crate::input::json::{self, Object};
use crate::session::Fields;
use crate::transcript::{Call, Entry, Format, Gate, Line, Mark, ToolKind, has, texts};

pub const FORMAT: Format = Format {
    gives: Fields::COMMON.union(Fields::TOTAL),
    parse: |line, _| {
        let is_of_use = has!(line, r#""projection_delta""#) || has!(line, r#""type":"callback_"#);
        if is_of_use {
            json::with_line(line, record).unwrap_or_default()
        } else {
            Line::default()
        }
    },
};

pub const SNAPSHOT: Format = Format {
    gives: Fields::TURN
        .union(Fields::SINCE)
        .union(Fields::CONTEXT)
        .union(Fields::TOTAL),
    parse: |line, _| {
        json::with_line(line, |row| envelope(&row.get("snapshot").object())).unwrap_or_default()
    },
};

pub const CHUNK: Format = Format {
    gives: Fields::PROMPT.union(Fields::REPLY).union(Fields::WRITES),
    parse: |line, _| {
        let text = String::from_utf8_lossy(line);
        let entries = json::array(&text).unwrap_or_default();
        Line {
            time: None,
            entries: entries
                .into_iter()
                .flat_map(|entry| entry_entries(&entry.object()))
                .collect(),
        }
    },
};

/// Its screen gives the size at which it compacts as that of the context.
pub const LIMITS: Format = Format {
    gives: Fields::WINDOW,
    parse: |line, _| {
        let text = String::from_utf8_lossy(line);
        let after = text
            .split_once(r#""token_threshold":"#)
            .map(|(_, after)| after);
        let tokens = after.and_then(|after| after.split([',', '}']).next()?.parse().ok());
        Line {
            time: None,
            entries: Vec::from_iter(tokens.map(Entry::Window)),
        }
    },
};

fn record(row: &Object<'_>) -> Line {
    let payload = row.get("payload").object();
    let mut line = Line::default();
    match row.get("type").exact().as_deref().unwrap_or_default() {
        "projection_delta" => {
            for change in payload.get("delta").objects() {
                line.entries
                    .extend(entry_entries(&change.get("entry").object()));
                line.entries.extend(
                    change
                        .get("entries")
                        .objects()
                        .flat_map(|entry| entry_entries(&entry)),
                );
                let Line { time, entries } = envelope(&change.get("state").object());
                line.time = time.or(line.time);
                line.entries.extend(entries);
            }
        }
        "callback_registered" => {
            let callback = payload.get("routing").object();
            line.time = callback.get("createdAt").time();
            line.entries.extend(request(&callback));
        }
        _ => line.entries.extend(
            payload
                .get("callback_id")
                .exact()
                .map(|id| Entry::result(id.into_owned(), false)),
        ),
    }
    line
}

/// The session's state, without its history.
fn envelope(state: &Object<'_>) -> Line {
    let (session, turn) = (
        state.get("session").object(),
        state.get("latestTurn").object(),
    );
    let word = session.get("status").object().get("type").text();
    let error = turn.get("error").object();
    let mark = match word.as_deref() {
        None => return Line::default(),
        Some("running" | "blocked") => Mark::Working,
        Some("failed") => Mark::failed(
            error.get("message").text(),
            error.get("details").object().get("httpStatus").count(),
        ),
        Some("idle") if state.get("latestTurn").is_null() => Mark::Opened,
        Some("idle") => Mark::Ended,
        Some(_) => Mark::Unrecognised,
    };
    let tokens = |usage| session.get(usage).object().get("totalTokens").count();
    let context = Entry::Context {
        tokens: tokens("contextUsage").filter(|tokens| *tokens > 0),
        message: None,
    };
    let entries = [Entry::Turn(mark, word), context]
        .into_iter()
        .chain(tokens("tokenUsage").map(Entry::Total));
    Line {
        time: turn
            .get("completedAt")
            .time()
            .or_else(|| session.get("updatedAt").time()),
        entries: entries.collect(),
    }
}

fn entry_entries(entry: &Object<'_>) -> Vec<Entry> {
    let (content, created) = (
        entry.get("content"),
        entry
            .get("createdAt")
            .time()
            .or(entry.get("updatedAt").time()),
    );
    match (
        entry.get("type").exact().as_deref(),
        entry.get("role").exact().as_deref(),
    ) {
        (Some("message"), Some("user")) => {
            let prompt = texts(content)
                .first()
                .and_then(|prompt| Entry::prompt(prompt))
                .map(|prompt| prompt.at(created));
            match entry.get("source").exact().as_deref() {
                Some("turn_start") => prompt
                    .into_iter()
                    .chain([Entry::Turn(Mark::Began, None)])
                    .collect(),
                Some("turn_steer") => Vec::from_iter(prompt),
                _ => Vec::new(),
            }
        }
        (Some("message"), Some("assistant")) => {
            Vec::from_iter(Entry::reply(&texts(content).join("\n")).map(|reply| reply.at(created)))
        }
        (Some("effect"), _) => {
            let call = call(entry, &entry.get("detail").object());
            let succeeded = entry.get("state").object().get("status").is("completed");
            let result = entry.get("generationStatus").is("completed").then(|| {
                Entry::result(call.id.clone(), succeeded).at(entry.get("updatedAt").time())
            });
            [Entry::from(call).at(created)]
                .into_iter()
                .chain(result)
                .collect()
        }
        _ => Vec::new(),
    }
}

fn call(entry: &Object<'_>, effect: &Object<'_>) -> Call {
    let name = effect.get("toolName").text();
    let name = name.map(|name| short_tool_name(&name).to_owned());
    Call::named(entry.get("id"), name, effect.get("input"), &SPEC.tools)
}

/// A request is a call of its own, beside the one that it is about.
fn request(callback: &Object<'_>) -> Option<Entry> {
    let detail = callback.get("detail").object();
    let call = match &*detail.get("kind").exact()? {
        "approval" => Call {
            gate: Gate::Approval,
            kind: ToolKind::Other,
            ..call(callback, &detail.get("effect").object())
        },
        "user_input" => Call {
            tool: Some("ask_user_question".to_owned()),
            ..Call::request(
                callback.get("id"),
                detail.get("kind"),
                detail.get("request"),
                Gate::Question,
            )
        },
        _ => return None,
    };
    Some(call.into())
}
