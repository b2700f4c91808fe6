//! The steps in a session's journal, and in the files that it is folded into, each of which is one line.

use jiff::Timestamp;

use crate::collect::log::{Call, Format, Gate, Line, Mark, Step, has, texts, typed};
use crate::input::json::{self, Object};
use crate::session::Needs;

pub const FORMAT: Format = Format {
    tells: Needs::ACTIVITY
        .union(Needs::SINCE)
        .difference(Needs::MODEL.union(Needs::WINDOW).union(Needs::RECORD)),
    steps: |line, _| {
        let is_of_use = has!(line, r#""projection_delta""#) || has!(line, r#""type":"callback_"#);
        if is_of_use { json::with_line(line, record).unwrap_or_default() } else { Line::default() }
    },
};

pub const SNAPSHOT: Format = Format {
    tells: Needs::TURN.union(Needs::SINCE).union(Needs::CONTEXT).union(Needs::TOTAL),
    steps: |line, _| json::with_line(line, |row| envelope(&row.get("snapshot").object())).unwrap_or_default(),
};

pub const CHUNK: Format = Format {
    tells: Needs::PROMPT.union(Needs::REPLY).union(Needs::WRITES),
    steps: |line, _| {
        let text = String::from_utf8_lossy(line);
        let entries = json::array(&text).unwrap_or_default();
        Line {
            time: None,
            steps: entries.into_iter().flat_map(|entry| entry_steps(&entry.object())).collect(),
        }
    },
};

/// Its screen gives the size at which it compacts as that of the context.
pub const LIMITS: Format = Format {
    tells: Needs::WINDOW,
    steps: |line, _| {
        let text = String::from_utf8_lossy(line);
        let after = text.split_once(r#""token_threshold":"#).map(|(_, after)| after);
        let tokens = after.and_then(|after| after.split([',', '}']).next()?.parse().ok());
        Line { time: None, steps: Vec::from_iter(tokens.map(Step::Window)) }
    },
};

fn record(row: &Object<'_>) -> Line {
    let payload = row.get("payload").object();
    let mut line = Line::default();
    match row.get("type").exact().as_deref().unwrap_or_default() {
        "projection_delta" => {
            for change in payload.get("delta").objects() {
                line.steps.extend(entry_steps(&change.get("entry").object()));
                line.steps.extend(change.get("entries").objects().flat_map(|entry| entry_steps(&entry)));
                let Line { time, steps } = envelope(&change.get("state").object());
                line.time = time.or(line.time);
                line.steps.extend(steps);
            }
        }
        "callback_registered" => {
            let callback = payload.get("routing").object();
            line.time = callback.get("createdAt").time();
            line.steps.extend(request(&callback));
        }
        _ => line.steps.extend(
            payload
                .get("callback_id")
                .exact()
                .map(|id| Step::Result { id: id.into_owned(), succeeded: false }),
        ),
    }
    line
}

/// The session's state, without its history.
fn envelope(state: &Object<'_>) -> Line {
    let (session, turn) = (state.get("session").object(), state.get("latestTurn").object());
    let word = session.get("status").object().get("type").text();
    let error = turn.get("error").object();
    let mark = match word.as_deref() {
        None => return Line::default(),
        Some("running" | "blocked") => Mark::Working,
        Some("failed") => {
            Mark::failed(error.get("message").text(), error.get("details").object().get("httpStatus").count())
        }
        Some("idle") if state.get("latestTurn").is_null() => Mark::Opened,
        Some("idle") => Mark::Ended,
        Some(_) => Mark::Unrecognised,
    };
    let tokens = |usage| session.get(usage).object().get("totalTokens").count();
    let context =
        Step::Context { tokens: tokens("contextUsage").filter(|tokens| *tokens > 0), message: None };
    let steps = [Step::Turn(mark, word), context].into_iter().chain(tokens("tokenUsage").map(Step::Total));
    Line {
        time: turn.get("completedAt").time().or_else(|| session.get("updatedAt").time()),
        steps: steps.collect(),
    }
}

fn entry_steps(entry: &Object<'_>) -> Vec<Step> {
    let content = entry.get("content");
    match (entry.get("type").exact().as_deref(), entry.get("role").exact().as_deref()) {
        (Some("message"), Some("user")) => {
            let prompt = texts(content).first().and_then(|prompt| typed(prompt));
            match entry.get("source").exact().as_deref() {
                Some("turn_start") => prompt.into_iter().chain([Step::Turn(Mark::Began, None)]).collect(),
                Some("turn_steer") => Vec::from_iter(prompt),
                _ => Vec::new(),
            }
        }
        (Some("message"), Some("assistant")) => Vec::from_iter(Step::reply(content)),
        (Some("effect"), _) => {
            let call = call(entry, &entry.get("detail").object(), Gate::Open, entry.get("updatedAt").time());
            let succeeded = entry.get("state").object().get("status").is("completed");
            let result = entry
                .get("generationStatus")
                .is("completed")
                .then(|| Step::Result { id: call.id.clone(), succeeded });
            [Step::from(call)].into_iter().chain(result).collect()
        }
        _ => Vec::new(),
    }
}

fn call(entry: &Object<'_>, effect: &Object<'_>, gate: Gate, time: Option<Timestamp>) -> Call {
    let input = effect.get("input").object();
    let mut call = Call { time, ..Call::new(entry.get("id"), effect.get("toolName"), &input, gate) };
    // The model knows `file_system.bash` as `bash`.
    call.tool = call.tool.map(|tool| tool.trim_start_matches("file_system.").to_owned());
    if call.is(&["write_file", "edit", "search_replace"]) {
        call.writes.extend(input.get("path").path().or_else(|| input.get("file_path").path()));
    }
    call
}

/// A request is a call of its own, beside the one that it is about.
fn request(callback: &Object<'_>) -> Option<Step> {
    let detail = callback.get("detail").object();
    let call = match &*detail.get("kind").exact()? {
        "approval" => call(callback, &detail.get("effect").object(), Gate::Approval, None),
        "user_input" => Call {
            tool: Some("ask_user_question".to_owned()),
            ..Call::new(
                callback.get("id"),
                detail.get("kind"),
                &detail.get("request").object(),
                Gate::Question,
            )
        },
        _ => return None,
    };
    Some(call.into())
}
