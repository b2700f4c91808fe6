//! The steps in one of opencode's messages, with its parts.

use crate::base::text;
use crate::collect::log::{Call, Gate, Line, Mark, Step, typed};
use crate::input::json::Object;
use crate::session::Needs;

/// A call fails with one of these when the user declines it, and the turn ends there.
const REFUSALS: &[&str] =
    &["The user rejected permission to use this specific tool call.", "The user dismissed this question"];

pub fn needs_parts(message: &Object<'_>, open: Needs) -> bool {
    let wanted = if message.get("role").is("user") { Needs::PROMPT } else { Needs::REPLY | Needs::WRITES };
    open.intersects(wanted | Needs::TURN)
}

pub fn steps(message: &Object<'_>, parts: &[Object<'_>]) -> Line {
    let time = message.get("time").object();
    let steps = if message.get("role").is("user") {
        [Step::Turn(Mark::Began, None)].into_iter().chain(typed(&words(parts))).collect()
    } else {
        reply_steps(message, parts)
    };
    Line { time: time.get("completed").time().or(time.get("created").time()), steps }
}

/// The id of a call that runs a sub-agent, and that of the sub-agent's session.
pub fn running_task(part: &Object<'_>) -> Option<(String, String)> {
    let state = part.get("state").object();
    let session = state.get("metadata").object().get("sessionId").text();
    part.get("callID").text().zip(session).filter(|_| state.get("status").is("running"))
}

/// Synthetic text is a file or an output that opencode has pasted in.
fn words(parts: &[Object<'_>]) -> String {
    let spoken = parts.iter().filter(|part| part.get("type").is("text") && !part.get("synthetic").is_true());
    spoken.filter_map(|part| part.get("text").exact()).collect::<Vec<_>>().join(" ")
}

fn reply_steps(message: &Object<'_>, parts: &[Object<'_>]) -> Vec<Step> {
    let mut steps = Vec::new();
    if !message.get("summary").is_true() {
        steps.extend(message.get("modelID").text().map(Step::Model));
        steps.extend(Step::context(tokens(&message.get("tokens").object())));
        steps.extend(text::clean_end(&words(parts)).map(Step::Reply));
    } else if !message.get("finish").is_null() {
        // The next reply is the first to count the compacted context.
        steps.push(Step::Context { tokens: None, message: None });
    }
    steps.extend(parts.iter().filter_map(successful_command));
    steps.extend(parts.iter().filter_map(running_call).map(Step::from));
    steps.push(Step::Turn(mark(message, parts), None));
    steps
}

fn tokens(usage: &Object<'_>) -> Option<i64> {
    let cache = usage.get("cache").object();
    let counts = [
        usage.get("input"),
        usage.get("output"),
        usage.get("reasoning"),
        cache.get("read"),
        cache.get("write"),
    ];
    counts.into_iter().filter_map(|count| count.count()).reduce(i64::saturating_add)
}

/// A call is `running` while it awaits approval too, but a command has no `metadata` until it starts.
fn running_call(part: &Object<'_>) -> Option<Call> {
    let state = part.get("state").object();
    if !state.get("status").is("running") {
        return None;
    }
    let gate = if part.get("tool").is("question") { Gate::Question } else { Gate::Open };
    let mut call = Call::new(part.get("callID"), part.get("tool"), &state.get("input").object(), gate);
    let metadata = state.get("metadata");
    // Kilo notes there each rule that lets a call pass, and may still ask under the next.
    let is_only_noted = metadata.object().fields().map(|(key, _)| key).eq(["approval"]);
    call.is_approved = !metadata.is_null() && !is_only_noted;
    call.time = state.get("time").object().get("start").time();
    Some(call)
}

fn successful_command(part: &Object<'_>) -> Option<Step> {
    let state = part.get("tool").is("bash").then(|| part.get("state").object())?;
    let input = state.get("input").object();
    let command = input.get("command").exact()?;
    let has_succeeded = state.get("metadata").object().get("exit").count() == Some(0);
    has_succeeded.then(|| Step::succeeded(&command, input.get("workdir").path().as_deref()))
}

fn mark(message: &Object<'_>, parts: &[Object<'_>]) -> Mark {
    let error = message.get("error").object();
    let is_refused =
        |part: &Object<'_>| REFUSALS.iter().any(|words| part.get("state").object().get("error").is(words));
    if error.get("name").is("MessageAbortedError") {
        Mark::Ended
    } else if !message.get("error").is_null() {
        let data = error.get("data").object();
        Mark::failed(data.get("message").text().or(error.get("name").text()), data.get("statusCode").count())
    } else if message.get("time").object().get("completed").is_null()
        || message.get("finish").is("tool-calls") && !parts.iter().any(is_refused)
    {
        Mark::Working
    } else {
        Mark::Ended
    }
}
