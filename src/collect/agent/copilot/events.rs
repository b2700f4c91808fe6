//! The steps in a session's `events.jsonl`, in which its sub-agents write too.

use crate::collect::log::{Call, Format, Gate, Line, Mark, Step, has, typed};
use crate::input::json::{self, Object};
use crate::session::Needs;

pub const FORMAT: Format = Format {
    tells: Needs::ACTIVITY.union(Needs::SINCE).difference(Needs::TOTAL.union(Needs::RECORD)),
    steps,
};

fn steps(line: &[u8], open: Needs) -> Line {
    let is_of_use =
        !open.difference(Needs::SINCE | Needs::PROMPT).is_empty() || has!(line, r#""user.message""#);
    let read = |row: &Object<'_>| {
        let (kind, data) = (row.get("type").text().unwrap_or_default(), row.get("data").object());
        let is_own = row.get("agentId").is_null();
        let mut steps = call_steps(&kind, &data);
        if is_own {
            steps.extend(own_steps(&kind, &data));
        }
        Line { time: row.get("timestamp").time().filter(|_| !steps.is_empty()), steps }
    };
    if is_of_use { json::with_line(line, read).unwrap_or_default() } else { Line::default() }
}

/// A request for approval is a call of its own, since it may be logged before the call that it is about.
fn call_steps(kind: &str, data: &Object<'_>) -> Vec<Step> {
    let id = |field| data.get(field).exact().unwrap_or_default().into_owned();
    match kind {
        "tool.execution_start" => {
            let arguments = data.get("arguments").object();
            let mut call = Call::new(data.get("toolCallId"), data.get("toolName"), &arguments, Gate::Open);
            if call.is(&["ask_user"]) {
                call.gate = Gate::Question;
                call.subject = call.subject.or_else(|| arguments.get("message").text());
            }
            vec![call.into()]
        }
        "tool.execution_complete" => {
            let has_failed =
                data.get("shellExecution").object().get("exitCode").number().is_some_and(|code| code != 0.0);
            let result = Step::Result {
                id: id("toolCallId"),
                succeeded: data.get("success").is_true() && !has_failed,
            };
            let edited = data.get("fileEdits").objects().filter_map(|edit| edit.get("path").path());
            edited.map(Step::Wrote).chain([result]).collect()
        }
        "permission.requested" => {
            let request = data.get("permissionRequest").object();
            let mut call = Call::new(data.get("requestId"), request.get("kind"), &request, Gate::Approval);
            call.command = request.get("fullCommandText").exact().map(String::from);
            call.subject =
                request.get("fileName").text().or(call.subject).or_else(|| request.get("toolName").text());
            // A sub-agent in the background may ask after the turn has ended.
            vec![Step::Turn(Mark::Working, Some(kind.to_owned())), call.into()]
        }
        "permission.completed" => vec![Step::Result { id: id("requestId"), succeeded: false }],
        _ => Vec::new(),
    }
}

fn own_steps(kind: &str, data: &Object<'_>) -> Vec<Step> {
    let turn = |mark| Step::Turn(mark, Some(kind.to_owned()));
    match kind {
        "session.start" | "session.resume" => vec![turn(Mark::Opened)],
        "session.model_change" => Vec::from_iter(data.get("newModel").text().map(Step::Model)),
        "user.message" if data.get("source").is_null() && !data.get("isAutopilotContinuation").is_true() => {
            let mark = if data.get("delivery").is("steering") { Mark::Working } else { Mark::Began };
            typed(&data.get("content").exact().unwrap_or_default()).into_iter().chain([turn(mark)]).collect()
        }
        "assistant.turn_start" => vec![turn(Mark::Working)],
        // `assistant.turn_end` follows every step of a turn, and so says nothing.
        "assistant.message" => {
            let has_more =
                data.get("chunkIndex").count() < data.get("chunkCount").count().map(|count| count - 1);
            let goes_on = has_more || data.get("toolRequests").objects().next().is_some();
            let mark = if goes_on { Mark::Working } else { Mark::Ended };
            Step::reply(data.get("content")).into_iter().chain([turn(mark)]).collect()
        }
        "abort" | "session.task_complete" => vec![turn(Mark::Ended)],
        "session.error" => {
            vec![turn(Mark::failed(data.get("message").text(), data.get("statusCode").count()))]
        }
        "session.usage_record" => usage_steps(&data.get("usage").object()),
        "session.compaction_complete" if data.get("success").is_true() => {
            vec![Step::Context { tokens: data.get("postCompactionTokens").count(), message: None }]
        }
        _ => Vec::new(),
    }
}

fn usage_steps(usage: &Object<'_>) -> Vec<Step> {
    // Compaction and titles have requests of their own.
    if usage
        .get("interactionType")
        .exact()
        .is_some_and(|kind| !matches!(&*kind, "conversation-agent" | "conversation-user"))
    {
        return Vec::new();
    }
    let output = usage.get("outputTokens").count().unwrap_or(0);
    let context = Step::context(usage.get("inputTokens").count().map(|input| input.saturating_add(output)));
    let (model, window) = (usage.get("model").text(), usage.get("maxPromptTokens").count());
    [model.map(Step::Model), window.map(Step::Window), context].into_iter().flatten().collect()
}
