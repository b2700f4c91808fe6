//! The steps in a session's `wire.jsonl`.

use crate::collect::log::{Call, Format, Gate, Line, Mark, Step, has, texts, typed};
use crate::input::json::{self, Object};
use crate::session::Needs;

pub const FORMAT: Format = Format {
    tells: Needs::ACTIVITY
        .union(Needs::SINCE)
        .difference(Needs::TOTAL.union(Needs::WINDOW).union(Needs::RECORD)),
    steps,
};

fn steps(line: &[u8], open: Needs) -> Line {
    let is_of_use =
        !open.difference(Needs::SINCE | Needs::PROMPT).is_empty() || has!(line, r#""type":"turn."#);
    let read = |row: &Object<'_>| Line {
        time: row.get("time").time().or_else(|| row.get("created_at").time()),
        steps: row_steps(row),
    };
    if is_of_use { json::with_line(line, read).unwrap_or_default() } else { Line::default() }
}

fn row_steps(row: &Object<'_>) -> Vec<Step> {
    let kind = row.get("type").text();
    let turn = |mark| Step::Turn(mark, kind.clone());
    let prompt = || {
        typed(&texts(row.get("input")).join(" "))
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
            vec![Step::Result {
                id: row.get("id").exact().unwrap_or_default().into_owned(),
                succeeded: false,
            }]
        }
        "context.append_loop_event" => Vec::from_iter(loop_step(&row.get("event").object())),
        "usage.record" => Vec::from_iter(row.get("model").text().map(Step::Model)),
        "token_counting.measured" | "token_counting.rebased" => {
            Vec::from_iter(Step::context(row.get("tokens").count()))
        }
        _ => Vec::new(),
    }
}

/// A request is a call of its own. The call that it is about is logged only once that is approved.
fn request(row: &Object<'_>) -> Call {
    let request = row.get("request").object();
    if row.get("kind").is("question") {
        let call = Call::new(row.get("id"), request.get("toolName"), &request, Gate::Question);
        return Call { tool: Some("AskUserQuestion".to_owned()), ..call };
    }
    let mut call =
        Call::new(row.get("id"), request.get("toolName"), &request.get("display").object(), Gate::Approval);
    call.subject = call.subject.or_else(|| request.get("action").text());
    // A client's own tools are requested in the same way, and need no user.
    if !row.get("kind").is("approval") {
        call.gate = Gate::Open;
    }
    call
}

fn loop_step(event: &Object<'_>) -> Option<Step> {
    match &*event.get("type").exact()? {
        "content.part" => Step::reply(event.get("part").object().get("text")),
        "tool.call" => {
            let arguments = event.get("args").object();
            let mut call = Call::new(event.get("toolCallId"), event.get("name"), &arguments, Gate::Open);
            call.directory = arguments.get("cwd").path();
            if call.is(&["Write", "Edit"]) {
                call.writes.extend(arguments.get("path").path());
            }
            Some(call.into())
        }
        "tool.result" => Some(Step::Result {
            id: event.get("toolCallId").exact()?.into_owned(),
            succeeded: !event.get("result").object().get("isError").is_true(),
        }),
        _ => None,
    }
}
