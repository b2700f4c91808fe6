//! Parses a message of OpenCode 2 into entries.

use crate::agents::opencode::spec::TOOLS;
use crate::agents::opencode::{remark, requests};
use crate::input::json::Object;
use crate::session::Fields;
use crate::transcript::{Call, Entry, Line, TurnMark, texts};

/// `kind` is the `type` column of the message's row.
pub fn parse(kind: &str, message: &Object<'_>, wanted: Fields) -> Line {
    if wanted == Fields::ACCOUNT {
        return parse_request(message);
    }
    let turn = |mark| Entry::Turn(mark, Some(kind.to_owned()));
    let mut entries = Vec::new();
    match kind {
        "user" => {
            let text = message.get("text").exact().unwrap_or_default();
            entries.push(turn(TurnMark::Began));
            entries.extend(Entry::prompt(&text));
        }
        "assistant" => {
            let parts: Vec<_> = message.get("content").objects().collect();
            push_reply(&mut entries, message, &parts, wanted);
            entries.push(turn(reply_mark(message, &parts)));
        }
        "shell" => {
            let command = message.get("command").exact().unwrap_or_default();
            entries.extend(Entry::own_command(&command));
        }
        "idle" => entries.push(turn(idle_mark(message))),
        "compaction" => entries.push(Entry::Compacted(None)),
        _ => {}
    }
    let time = message.get("time").object();
    Line {
        time: time.get("completed").time().or(time.get("created").time()),
        entries,
    }
}

/// A compaction's message has tokens too.
fn parse_request(message: &Object<'_>) -> Line {
    let model = message.get("model").object().get("id").text();
    Line {
        time: message.get("time").object().get("created").time(),
        entries: vec![requests::parse(message).with_model(model).into()],
    }
}

fn push_reply(
    entries: &mut Vec<Entry>,
    message: &Object<'_>,
    parts: &[Object<'_>],
    wanted: Fields,
) {
    let model = message.get("model").object().get("id").text();
    entries.extend(model.map(Entry::Model));
    entries.extend(requests::context(message));
    entries.extend(Entry::reply(&join_text(parts)));
    for part in parts {
        push_call(entries, part, wanted);
    }
}

fn join_text(parts: &[Object<'_>]) -> String {
    let texts: Vec<_> = parts
        .iter()
        .filter(|part| part.get("type").is("text"))
        .filter_map(|part| part.get("text").exact())
        .collect();
    texts.join("\n")
}

/// Pushes the call in this part, if there is one, and its result once it has ended.
fn push_call(entries: &mut Vec<Entry>, part: &Object<'_>, wanted: Fields) {
    let state = part.get("state").object();
    let succeeded = match state.get("status").exact().as_deref() {
        // A call is `running` while it awaits approval too.
        Some("running") => None,
        Some("completed") => {
            let exit_code = state.get("metadata").object().get("exit").count();
            Some(exit_code.is_none_or(|code| code == 0))
        }
        Some("error") => Some(false),
        _ => return,
    };
    let time = part.get("time").object();
    let call = Call::new(
        part.get("id"),
        part.get("name"),
        state.get("input"),
        &TOOLS,
        wanted,
    );
    let result = succeeded.map(|succeeded| Entry::result(call.id.clone(), succeeded));
    entries.push(Entry::from(call).at(time.get("created").time()));
    let Some(result) = result else { return };
    let ended = time.get("completed").time();
    let error = state.get("error").object().get("message").string();
    let read_output = || match &error {
        Some(error) => error.clone(),
        None => texts(state.get("content")).join("\n"),
    };
    entries.push(result.with_output(wanted, read_output).at(ended));
    entries.extend(remark::in_call(&state, error.as_deref()).map(|remark| remark.at(ended)));
}

/// A refusal ends the turn with no `idle` message.
fn reply_mark(message: &Object<'_>, parts: &[Object<'_>]) -> TurnMark {
    if message.get("finish").is("error") && parts.iter().any(is_refused_call) {
        TurnMark::Ended
    } else {
        TurnMark::Working
    }
}

fn is_refused_call(part: &Object<'_>) -> bool {
    let error = part.get("state").object().get("error").object();
    error.get("type").is("aborted")
}

fn idle_mark(message: &Object<'_>) -> TurnMark {
    if !message.get("outcome").is("failed") {
        return TurnMark::Ended;
    }
    let error = message.get("error").object();
    TurnMark::failed(error.get("message").text(), error.get("status").count())
}

#[cfg(test)]
mod tests {
    use std::path::Path;

    use super::*;
    use crate::input::json;
    use crate::transcript::Fold;

    #[test]
    fn the_files_in_a_patch_count_as_written() {
        let message = r#"{"content": [{"id": "a", "name": "patch", "state": {
            "status": "completed",
            "input": {"patchText": "*** Begin Patch\n*** Update File: cart.rs\n*** End Patch"}
        }}]}"#;
        let mut fold = Fold::new(Fields::WRITES);
        let _ = fold.take(&parse(
            "assistant",
            &json::object(message).unwrap(),
            Fields::WRITES,
        ));
        let writes = fold.finish(true, 0).writes.unwrap();
        assert_eq!(writes.len(), 1);
        assert_eq!(writes[0].path, Path::new("cart.rs"));
    }
}
