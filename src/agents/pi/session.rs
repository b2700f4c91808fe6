//! Parses the rows of a pi session file into entries.

use super::spec::SPEC;
use crate::input::json::{self, Object};
use crate::session::Fields;
use crate::transcript::request::{Request, RequestId, Tokens};
use crate::transcript::{
    Call, Entry, Line, LogFormat, Rewind, TurnMark, has, is_worth_parsing, texts,
};

pub const FORMAT: LogFormat = LogFormat {
    gives: Fields::COMMON.union(Fields::MODEL).union(Fields::TITLE),
    parse,
};

fn parse(line: &[u8], wanted: Fields) -> Line {
    if wanted == Fields::ACCOUNT {
        return parse_request(line).unwrap_or_default();
    }
    let may_be_title = || has!(line, r#""session_info""#);
    let may_be_prompt = || has!(line, r#""user""#);
    if !is_worth_parsing(line, wanted, may_be_title, may_be_prompt) {
        return Line::default();
    }
    json::with_line(line, |row| parse_row(row, wanted)).unwrap_or_default()
}

/// A summary, a tool and the warming of the cache have requests too.
fn parse_request(line: &[u8]) -> Option<Line> {
    if !has!(line, r#""usage""#) {
        return None;
    }
    json::with_line(line, |row| {
        let message = row.get("message").object();
        let owner = if row.get("usage").is_null() {
            &message
        } else {
            row
        };
        let usage = owner.get("usage").object();
        let time = row.get("timestamp").time();
        let request = Request {
            // An id is unique only within its file. A fork's copy has the same time too.
            id: row.get("id").exact().map(|id| RequestId::of((id, time))),
            tokens: parse_tokens(&usage),
            cost: usage.get("cost").object().get("total").number(),
            ..Request::default()
        };
        Line {
            time,
            entries: vec![request.with_model(owner.get("model").text()).into()],
        }
    })
}

fn parse_tokens(usage: &Object<'_>) -> Tokens {
    Tokens {
        input: usage.count_or_zero("input"),
        cache_write: usage.count_or_zero("cacheWrite"),
        cache_read: usage.count_or_zero("cacheRead"),
        output: usage.count_or_zero("output"),
    }
}

fn parse_row(row: &Object<'_>, wanted: Fields) -> Line {
    let mut entries = Vec::new();
    match row.get("type").exact().as_deref() {
        Some("message") => push_message(&row.get("message").object(), wanted, &mut entries),
        Some("session_info") => entries.push(Entry::Title(row.get("name").text())),
        Some("context_edit") => entries.push(Entry::Retry),
        // The next reply is the first to count the smaller context.
        Some("compaction" | "branch_summary") => entries.push(Entry::Compacted(None)),
        _ => {}
    }
    // The rows form a tree, in which each names the one that it follows.
    if wanted.contains(Fields::REWINDS) {
        entries.extend(row.get("id").string().map(Entry::Id));
        if let Some(parent) = row.get("parentId").string() {
            entries.push(Entry::Rewind(Rewind::After(parent)));
        }
    }
    Line {
        time: row.get("timestamp").time(),
        entries,
    }
}

fn push_message(message: &Object<'_>, wanted: Fields, entries: &mut Vec<Entry>) {
    let Some(role) = message.get("role").text() else {
        return;
    };
    match role.as_str() {
        "system" | "custom" => {}
        "bashExecution" => {
            let command = message.get("command").exact().unwrap_or_default();
            entries.extend(Entry::own_command(&command));
        }
        "user" => {
            entries.push(Entry::Turn(TurnMark::Began, Some(role)));
            entries.extend(typed_prompt(&texts(message.get("content")).join("\n")));
        }
        "toolResult" => {
            let id = message.get("toolCallId").string().unwrap_or_default();
            let result = Entry::result(id, message.get("isError").is_false());
            entries.push(result.with_output(wanted, || texts(message.get("content")).join("\n")));
            entries.push(Entry::Turn(TurnMark::Working, Some(role)));
        }
        _ => push_model_message(message, role, wanted, entries),
    }
}

/// The entry for what was typed. pi puts the text of a skill, or of each `@file`, in front of that.
fn typed_prompt(message: &str) -> Option<Entry> {
    if let Some(command) = skill_command(message) {
        return Entry::prompt(&command);
    }
    if message.starts_with("<file name=")
        && let Some((_, typed)) = message.rsplit_once("</file>")
    {
        return Entry::prompt(typed);
    }
    Entry::prompt(message)
}

/// Turns `<skill name="NAME" ..>..</skill> TEXT` back into `/skill:NAME TEXT`.
fn skill_command(message: &str) -> Option<String> {
    let (name, rest) = message.strip_prefix("<skill name=\"")?.split_once('"')?;
    let (_, typed) = rest.rsplit_once("</skill>").unwrap_or_default();
    Some(format!("/skill:{name} {}", typed.trim()))
}

fn push_model_message(
    message: &Object<'_>,
    role: String,
    wanted: Fields,
    entries: &mut Vec<Entry>,
) {
    entries.extend(message.get("model").text().map(Entry::Model));
    let usage = message.get("usage").object();
    // The first versions give no total.
    let total = usage.get("totalTokens").count();
    let total = total.unwrap_or_else(|| parse_tokens(&usage).total());
    entries.extend(Entry::context(Some(total)));

    let content = message.get("content");
    entries.extend(Entry::reply(&texts(content).join("\n")));
    for part in content.objects() {
        if part.get("type").is("toolCall") {
            entries.push(parse_call(&part, wanted).into());
        }
    }

    let stop_reason = message.get("stopReason").text();
    let mark = match stop_reason.as_deref() {
        Some("toolUse") => TurnMark::Working,
        Some("stop" | "aborted" | "length") => TurnMark::Ended,
        Some("error") => {
            let error = message.get("errorMessage").exact().unwrap_or_default();
            TurnMark::from_api_error(&error)
        }
        _ => TurnMark::Unrecognised,
    };
    entries.push(Entry::Turn(mark, stop_reason.or(Some(role))));
}

fn parse_call(part: &Object<'_>, wanted: Fields) -> Call {
    Call::new(
        part.get("id"),
        part.get("name"),
        part.get("arguments"),
        &SPEC.tools,
        wanted,
    )
}
