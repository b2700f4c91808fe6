//! The entries in a session's `events.jsonl`, in which its sub-agents write too.

use super::spec::SPEC;
use crate::base::text;
use crate::input::json::{self, Object};
use crate::session::Fields;
use crate::transcript::{Call, Entry, Format, Gate, Line, Mark, ToolKind, has, texts};

/// The input includes what came from the cache.
const TOKENS: &[&str] = &["inputTokens", "outputTokens"];

pub const FORMAT: Format = Format {
    gives: Fields::COMMON
        .union(Fields::MODEL)
        .union(Fields::WINDOW)
        .union(Fields::SUBAGENTS),
    parse,
};

fn parse(line: &[u8], wanted: Fields) -> Line {
    let is_of_use = !wanted.difference(Fields::SINCE | Fields::PROMPT).is_empty()
        || has!(line, r#""user.message""#);
    let read = |row: &Object<'_>| {
        let (kind, data) = (
            row.get("type").text().unwrap_or_default(),
            row.get("data").object(),
        );
        let is_own = row.get("agentId").is_null();
        let mut entries = call_entries(&kind, &data);
        if is_own {
            entries.extend(own_entries(&kind, &data));
        }
        Line {
            time: row.get("timestamp").time().filter(|_| !entries.is_empty()),
            entries,
        }
    };
    if is_of_use {
        json::with_line(line, read).unwrap_or_default()
    } else {
        Line::default()
    }
}

/// A request for approval is a call of its own, since it may be logged before the call that it is about.
fn call_entries(kind: &str, data: &Object<'_>) -> Vec<Entry> {
    let id = |field| data.get(field).string().unwrap_or_default();
    match kind {
        "tool.execution_start" => {
            let mut call = Call::new(
                data.get("toolCallId"),
                data.get("toolName"),
                data.get("arguments"),
                &SPEC.tools,
            );
            if call.kind == ToolKind::Question {
                let arguments = data.get("arguments").object();
                call.subject = call.subject.or_else(|| arguments.get("message").text());
            }
            vec![call.into()]
        }
        "tool.execution_complete" => {
            let has_failed = data
                .get("shellExecution")
                .object()
                .get("exitCode")
                .number()
                .is_some_and(|code| code != 0.0);
            let result = Entry::result(
                id("toolCallId"),
                data.get("success").is_true() && !has_failed,
            );
            let edited = data
                .get("fileEdits")
                .objects()
                .filter_map(|edit| edit.get("path").path());
            edited.map(Entry::Wrote).chain([result]).collect()
        }
        "permission.requested" => {
            let request = data.get("permissionRequest").object();
            let mut call = Call::request(
                data.get("requestId"),
                request.get("kind"),
                data.get("permissionRequest"),
                Gate::Approval,
            );
            call.command = request.get("fullCommandText").string();
            call.subject = request
                .get("fileName")
                .text()
                .or(call.subject)
                .or_else(|| request.get("toolName").text());
            // A sub-agent in the background may ask after the turn has ended.
            vec![
                Entry::Turn(Mark::Working, Some(kind.to_owned())),
                call.into(),
            ]
        }
        "subagent.started" => {
            let task = ["agentDescription", "agentDisplayName", "agentName"]
                .into_iter()
                .find_map(|field| data.get(field).string());
            vec![Entry::Spawned {
                id: id("toolCallId"),
                task: task.unwrap_or_else(|| "a sub-agent".to_owned()),
            }]
        }
        "subagent.completed" | "subagent.failed" => vec![Entry::Joined(id("toolCallId"))],
        "session.usage_record" => Vec::from_iter(Entry::usage(
            None,
            &data.get("usage").object(),
            TOKENS,
            None,
        )),
        // An old version counts only as it exits.
        "session.shutdown" => {
            let models = data.get("modelMetrics").object();
            let counts = models.fields().flat_map(|(_, model)| {
                TOKENS
                    .iter()
                    .filter_map(move |name| model.object().get("usage").object().get(name).count())
            });
            Vec::from_iter(counts.reduce(i64::saturating_add).map(Entry::Total))
        }
        "permission.completed" => vec![Entry::result(id("requestId"), false)],
        _ => Vec::new(),
    }
}

fn own_entries(kind: &str, data: &Object<'_>) -> Vec<Entry> {
    let turn = |mark| Entry::Turn(mark, Some(kind.to_owned()));
    match kind {
        "session.start" | "session.resume" => vec![turn(Mark::Opened)],
        "session.model_change" => Vec::from_iter(
            data.get("newModel")
                .text()
                .filter(|model| model != "auto")
                .map(Entry::Model),
        ),
        "session.auto_mode_resolved" => {
            Vec::from_iter(data.get("chosenModel").text().map(Entry::Model))
        }
        "user.message"
            if data.get("source").is_null() && !data.get("isAutopilotContinuation").is_true() =>
        {
            let mark = if data.get("delivery").is("steering") {
                Mark::Working
            } else {
                Mark::Began
            };
            Entry::prompt(&data.get("content").exact().unwrap_or_default())
                .into_iter()
                .chain([turn(mark)])
                .collect()
        }
        "assistant.turn_start" => vec![turn(Mark::Working)],
        // `assistant.turn_end` follows every step of a turn, and so says nothing.
        "assistant.message" => {
            let has_more = data.get("chunkIndex").count()
                < data.get("chunkCount").count().map(|count| count - 1);
            let goes_on = has_more || data.get("toolRequests").objects().next().is_some();
            let mark = if goes_on { Mark::Working } else { Mark::Ended };
            [
                data.get("model").text().map(Entry::Model),
                Entry::reply(&texts(data.get("content")).join("\n")),
                Some(turn(mark)),
            ]
            .into_iter()
            .flatten()
            .collect()
        }
        "abort" | "session.task_complete" => vec![turn(Mark::Ended)],
        "session.error" => {
            vec![turn(Mark::failed(
                data.get("message").text(),
                data.get("statusCode").count(),
            ))]
        }
        "session.usage_record" => usage_entries(&data.get("usage").object()),
        "session.compaction_complete" if data.get("success").is_true() => {
            vec![Entry::Compacted(data.get("postCompactionTokens").count())]
        }
        _ => Vec::new(),
    }
}

fn usage_entries(usage: &Object<'_>) -> Vec<Entry> {
    // Compaction and titles have requests of their own.
    if usage
        .get("interactionType")
        .exact()
        .is_some_and(|kind| !matches!(&*kind, "conversation-agent" | "conversation-user"))
    {
        return Vec::new();
    }
    let output = usage.get("outputTokens").count().unwrap_or(0);
    let context = Entry::context(
        usage
            .get("inputTokens")
            .count()
            .map(|input| input.saturating_add(output)),
    );
    let (model, window) = (
        usage.get("model").text(),
        usage.get("maxPromptTokens").count(),
    );
    [model.map(Entry::Model), window.map(Entry::Window), context]
        .into_iter()
        .flatten()
        .collect()
}

/// The process's own log, whose title is the id of the session on its screen.
pub const PROCESS_LOG: Format = Format {
    gives: Fields::TITLE,
    parse: |line, _| {
        let line = String::from_utf8_lossy(line);
        let shown = line
            .split_once("] Registering foreground session: ")
            .map(|(_, id)| text::clean(id));
        Line {
            time: None,
            entries: Vec::from_iter(shown.map(Entry::Title)),
        }
    },
};
