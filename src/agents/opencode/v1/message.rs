//! Parses a message of opencode 1, with its parts, into entries.

use crate::agents::opencode::spec::{BASH_TOOL, TOOLS};
use crate::agents::opencode::{remark, requests};
use crate::input::json::{Json, Object};
use crate::session::Fields;
use crate::transcript::{Call, Caller, Entry, Gate, Line, TurnMark, with_exit_code};

/// A call fails with one of these errors when the user declines it, and the turn ends there.
const REFUSALS: &[&str] = &[
    "The user rejected permission to use this specific tool call.",
    "The user dismissed this question",
];
const ULID_LENGTH: usize = 26;

/// A call that runs a sub-agent.
pub struct RunningTask {
    pub call_id: String,
    /// The sub-agent's session.
    pub session_id: String,
}

/// Whether the parts of this message may have one of the `wanted` fields.
pub fn needs_parts(message: &Object<'_>, wanted: Fields) -> bool {
    let in_parts = if message.get("role").is("user") {
        Fields::PROMPT
    } else {
        Fields::REPLY | Fields::WRITES
    };
    wanted.intersects(in_parts | Fields::TURN)
}

pub fn parse(message: &Object<'_>, parts: &[Object<'_>], wanted: Fields) -> Line {
    let mut entries = Vec::new();
    if message.get("role").is("user") {
        entries.push(Entry::Turn(TurnMark::Began, None));
        entries.extend(Entry::prompt(&join_text(parts)));
    } else {
        push_reply(&mut entries, message, parts, wanted);
    }
    let time = message.get("time").object();
    Line {
        time: time.get("completed").time().or(time.get("created").time()),
        entries,
    }
}

pub fn running_task(part: &Object<'_>) -> Option<RunningTask> {
    let state = part.get("state").object();
    if !state.get("status").is("running") {
        return None;
    }
    Some(RunningTask {
        call_id: part.get("callID").text()?,
        session_id: state.get("metadata").object().get("sessionId").text()?,
    })
}

/// Leaves out synthetic text, which is a file or an output that opencode has pasted in.
fn join_text(parts: &[Object<'_>]) -> String {
    let texts: Vec<_> = parts
        .iter()
        .filter(|part| part.get("type").is("text") && !part.get("synthetic").is_true())
        .filter_map(|part| part.get("text").exact())
        .collect();
    texts.join("\n")
}

fn push_reply(
    entries: &mut Vec<Entry>,
    message: &Object<'_>,
    parts: &[Object<'_>],
    wanted: Fields,
) {
    let is_compaction = message.get("summary").is_true();
    if !is_compaction {
        entries.extend(message.get("modelID").text().map(Entry::Model));
        entries.extend(requests::context(message));
        entries.extend(Entry::reply(&join_text(parts)));
    } else if !message.get("finish").is_null() {
        // The next reply is the first to count the compacted context.
        entries.push(Entry::Compacted(None));
    }
    for part in parts {
        push_call(entries, part, wanted);
    }
    entries.push(Entry::Turn(turn_mark(message, parts), None));
}

/// Pushes the call in this part, if there is one, and its result once it has ended.
fn push_call(entries: &mut Vec<Entry>, part: &Object<'_>, wanted: Fields) {
    let state = part.get("state").object();
    let status = state.get("status");
    if status.is_null() || status.is("pending") {
        return;
    }
    let metadata = state.get("metadata");
    let time = state.get("time").object();
    let id = part.get("callID");
    let mut call = Call::new(id, part.get("tool"), state.get("input"), &TOOLS, wanted);
    call.is_approved = has_started(metadata);
    // Whether this call awaits approval is in opencode's log, and not in its database.
    if call.gate != Gate::Question {
        call.gate = Gate::Open;
    }

    if call.is_named(BASH_TOOL) && is_made_by_opencode(&call.id) {
        call.caller = Caller::User;
    }

    let mut ending = Vec::new();
    if !status.is("running") {
        ending = parse_ending(&call, &state, wanted);
    }
    entries.push(Entry::from(call).at(time.get("start").time()));
    for entry in ending {
        entries.push(entry.at(time.get("end").time()));
    }
}

/// The model's provider makes a call's id. For the user's own command, opencode makes a ULID.
fn is_made_by_opencode(call_id: &str) -> bool {
    let is_in_ulid = |byte: u8| byte.is_ascii_digit() || byte.is_ascii_uppercase();
    call_id.len() == ULID_LENGTH && call_id.bytes().all(is_in_ulid)
}

/// The result of a call that has ended, and what the user has said in it.
fn parse_ending(call: &Call, state: &Object<'_>, wanted: Fields) -> Vec<Entry> {
    let exit_code = state.get("metadata").object().get("exit").count();
    let succeeded = if call.is_named(BASH_TOOL) {
        exit_code == Some(0)
    } else {
        state.get("status").is("completed")
    };
    let error = state.get("error").string();
    let read_output = || {
        let output = error.clone().or_else(|| state.get("output").string());
        with_exit_code(exit_code, output.unwrap_or_default())
    };
    let result = Entry::result(call.id.clone(), succeeded).with_output(wanted, read_output);
    let mut entries = vec![result];
    entries.extend(remark::in_call(state, error.as_deref()));
    entries
}

/// A call is `running` while it awaits approval too, but has no `metadata` until it starts.
fn has_started(metadata: Json<'_>) -> bool {
    // Kilo notes in `approval` each rule that lets a call pass, and may still ask under the next.
    let fields = metadata.object();
    let has_only_approval = fields.fields().map(|(key, _)| key).eq(["approval"]);
    !metadata.is_null() && !has_only_approval
}

fn turn_mark(message: &Object<'_>, parts: &[Object<'_>]) -> TurnMark {
    let error = message.get("error");
    if !error.is_null() {
        return error_mark(&error.object());
    }
    if message.get("time").object().get("completed").is_null() {
        return TurnMark::Working;
    }
    if message.get("finish").is("tool-calls") && !parts.iter().any(is_refused_call) {
        return TurnMark::Working;
    }
    TurnMark::Ended
}

fn error_mark(error: &Object<'_>) -> TurnMark {
    if error.get("name").is("MessageAbortedError") {
        return TurnMark::Ended;
    }
    let data = error.get("data").object();
    let message = data.get("message").text().or(error.get("name").text());
    TurnMark::failed(message, data.get("statusCode").count())
}

fn is_refused_call(part: &Object<'_>) -> bool {
    let error = part.get("state").object().get("error");
    REFUSALS.iter().any(|refusal| error.is(refusal))
}
