//! The entries in one of opencode's messages, with its parts.

use super::spec::{BASH_TOOL, TOOLS};
use crate::input::json::{Json, Object};
use crate::session::Fields;
use crate::transcript::{Call, Entry, Gate, Line, Mark};

/// A call fails with one of these when the user declines it, and the turn ends there.
const REFUSALS: &[&str] = &[
    "The user rejected permission to use this specific tool call.",
    "The user dismissed this question",
];

pub fn needs_parts(message: &Object<'_>, wanted: Fields) -> bool {
    let in_parts = if message.get("role").is("user") {
        Fields::PROMPT
    } else {
        Fields::REPLY | Fields::WRITES
    };
    wanted.intersects(in_parts | Fields::TURN)
}

pub fn line(message: &Object<'_>, parts: &[Object<'_>]) -> Line {
    let time = message.get("time").object();
    let entries = if message.get("role").is("user") {
        [Entry::Turn(Mark::Began, None)]
            .into_iter()
            .chain(Entry::prompt(&words(parts)))
            .collect()
    } else {
        reply_entries(message, parts)
    };
    Line {
        time: time.get("completed").time().or(time.get("created").time()),
        entries,
    }
}

/// The id of a call that runs a sub-agent, and that of the sub-agent's session.
pub fn running_task(part: &Object<'_>) -> Option<(String, String)> {
    let state = part.get("state").object();
    let session = state.get("metadata").object().get("sessionId").text();
    part.get("callID")
        .text()
        .zip(session)
        .filter(|_| state.get("status").is("running"))
}

/// Synthetic text is a file or an output that opencode has pasted in.
fn words(parts: &[Object<'_>]) -> String {
    let spoken = parts
        .iter()
        .filter(|part| part.get("type").is("text") && !part.get("synthetic").is_true());
    spoken
        .filter_map(|part| part.get("text").exact())
        .collect::<Vec<_>>()
        .join("\n")
}

fn reply_entries(message: &Object<'_>, parts: &[Object<'_>]) -> Vec<Entry> {
    let mut entries = Vec::from_iter(usage(message));
    if !message.get("summary").is_true() {
        entries.extend(message.get("modelID").text().map(Entry::Model));
        entries.extend(Entry::context(tokens(&message.get("tokens").object())));
        entries.extend(Entry::reply(&words(parts)));
    } else if !message.get("finish").is_null() {
        // The next reply is the first to count the compacted context.
        entries.push(Entry::Compacted(None));
    }
    entries.extend(parts.iter().flat_map(call_entries));
    entries.extend(parts.iter().filter_map(changed));
    entries.push(Entry::Turn(mark(message, parts), None));
    entries
}

pub fn tokens(usage: &Object<'_>) -> Option<i64> {
    let cache = usage.get("cache").object();
    let counts = [
        usage.get("input"),
        usage.get("output"),
        usage.get("reasoning"),
        cache.get("read"),
        cache.get("write"),
    ];
    counts
        .into_iter()
        .filter_map(|count| count.count())
        .reduce(i64::saturating_add)
}

/// A call is `running` while it awaits approval too, but a command has no `metadata` until it starts.
fn call_entries(part: &Object<'_>) -> Vec<Entry> {
    let state = part.get("state").object();
    let (status, metadata, time) = (
        state.get("status"),
        state.get("metadata"),
        state.get("time").object(),
    );
    if status.is_null() || status.is("pending") {
        return Vec::new();
    }
    let mut call = Call::new(
        part.get("callID"),
        part.get("tool"),
        state.get("input"),
        &TOOLS,
    );
    // Kilo notes there each rule that lets a call pass, and may still ask under the next.
    let is_only_noted = metadata
        .object()
        .fields()
        .map(|(key, _)| key)
        .eq(["approval"]);
    call.is_approved = !metadata.is_null() && !is_only_noted;
    // Whether this call awaits approval is in opencode's log, and not in its database.
    if call.gate != Gate::Question {
        call.gate = Gate::Open;
    }
    let succeeded = if call.is_named(BASH_TOOL) {
        metadata.object().get("exit").count() == Some(0)
    } else {
        status.is("completed")
    };
    let result = (!status.is("running"))
        .then(|| Entry::result(call.id.clone(), succeeded).at(time.get("end").time()));
    [Entry::from(call).at(time.get("start").time())]
        .into_iter()
        .chain(result)
        .collect()
}

fn mark(message: &Object<'_>, parts: &[Object<'_>]) -> Mark {
    let error = message.get("error").object();
    let is_refused = |part: &Object<'_>| {
        REFUSALS
            .iter()
            .any(|words| part.get("state").object().get("error").is(words))
    };
    if error.get("name").is("MessageAbortedError") {
        Mark::Ended
    } else if !message.get("error").is_null() {
        let data = error.get("data").object();
        Mark::failed(
            data.get("message").text().or(error.get("name").text()),
            data.get("statusCode").count(),
        )
    } else if message.get("time").object().get("completed").is_null()
        || message.get("finish").is("tool-calls") && !parts.iter().any(is_refused)
    {
        Mark::Working
    } else {
        Mark::Ended
    }
}

/// opencode compares snapshots of the tree around each step.
fn changed(part: &Object<'_>) -> Option<Entry> {
    let files = part
        .get("files")
        .items()
        .filter(|_| part.get("type").is("patch"))?;
    Some(Entry::Changed(
        files.into_iter().filter_map(Json::path).collect(),
    ))
}

pub fn usage(message: &Object<'_>) -> Option<Entry> {
    Some(Entry::Usage {
        id: None,
        tokens: tokens(&message.get("tokens").object())?,
        cost: message.get("cost").number(),
    })
}
