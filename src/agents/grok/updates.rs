//! The entries in a Grok session's `updates.jsonl`, whose rows are those of the Agent Client Protocol.

use super::spec::SPEC;
use crate::input::json::{self, Object};
use crate::session::Fields;
use crate::transcript::{Call, Entry, Format, Line, Mark};

pub const FORMAT: Format = Format {
    gives: Fields::COMMON.union(Fields::MODEL),
    parse: |line, _| json::with_line(line, read).unwrap_or_default(),
};

fn read(row: &Object<'_>) -> Line {
    let parameters = row.get("params").object();
    let (update, meta) = (
        parameters.get("update").object(),
        parameters.get("_meta").object(),
    );
    let kind = update.get("sessionUpdate").text();
    let (turn, said) = (
        |mark| Some(Entry::Turn(mark, kind.clone())),
        || {
            update
                .get("content")
                .object()
                .get("text")
                .exact()
                .unwrap_or_default()
        },
    );
    let entries = match kind.as_deref().unwrap_or_default() {
        "user_message_chunk" => {
            let details = update.get("_meta").object();
            // What wakes a session, such as a sub-agent's result, is hidden.
            let prompt =
                Entry::prompt(&said()).filter(|_| !details.get("hideFromScrollback").is_true());
            vec![
                turn(Mark::Began),
                prompt,
                details.get("modelId").text().map(Entry::Model),
            ]
        }
        "agent_message_chunk" => vec![
            Entry::context(meta.get("totalTokens").count()),
            Entry::reply(&said()),
        ],
        "tool_call" => vec![Some(
            Call::new(
                update.get("toolCallId"),
                update.get("title"),
                update.get("rawInput"),
                &SPEC.tools,
            )
            .into(),
        )],
        "tool_call_update"
            if update.get("status").is("completed") || update.get("status").is("failed") =>
        {
            let succeeded = update.get("status").is("completed")
                && update
                    .get("rawOutput")
                    .object()
                    .get("exit_code")
                    .number()
                    .is_none_or(|code| code == 0.0);
            vec![
                update
                    .get("toolCallId")
                    .string()
                    .map(|id| Entry::result(id, succeeded)),
            ]
        }
        "turn_completed" if update.get("stop_reason").is("error") => {
            vec![turn(Mark::failed(update.get("agent_result").text(), None))]
        }
        "turn_completed" => vec![turn(Mark::Ended)],
        other if other.contains("compact") && other.ends_with("completed") => {
            vec![Some(Entry::Compacted(None))]
        }
        _ => Vec::new(),
    };
    let entries: Vec<_> = entries.into_iter().flatten().collect();
    Line {
        time: meta
            .get("agentTimestampMs")
            .time()
            .filter(|_| !entries.is_empty()),
        entries,
    }
}
