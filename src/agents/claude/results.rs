//! The results of Claude's tools, and the files that those name.

use std::borrow::Cow;
use std::path::Path;

use crate::base::{text, time};
use crate::input::edit::{self, Edit, TextChange};
use crate::input::json::{self, Json, Object};
use crate::session::Fields;
use crate::transcript::typed::{self, Element};
use crate::transcript::{Entry, Line, TurnMark, after, has, may_report_commit, texts};

/// A message's role stands within this many bytes of the start of its line.
const ROLE_DISTANCE: usize = 1024;

/// The openings of the result of a call that the user has refused.
const REFUSALS: [&str; 2] = [
    "The user doesn't want to proceed",
    "Permission for this tool use was denied",
];
/// In a refusal, the user's words stand between these two texts.
const BEFORE_FEEDBACK: &str = " user said:\n";
const AFTER_FEEDBACK: &str = "\n\nNote: The user's next message";
/// Claude writes this in the user's name when they would rather talk about its questions.
const MADE_UP_FEEDBACK: &str = "The user wants to clarify these questions.";

/// Reads a row that holds just one result by searching its bytes, and gives `None` for any other.
///
/// Such rows are most of a log, and have only a few fields that matter: parsing them as JSON
/// doubles the hook's time beside long turns. No word that is searched for can be inside a string,
/// since its quotes would be escaped there.
pub fn scan_single_result(line: &[u8], wanted: Fields) -> Option<Line> {
    if !has!(&line[..line.len().min(ROLE_DISTANCE)], r#""role":"user""#) {
        return None;
    }
    // The `toolUseResult` follows the message and is as large, so the searches leave it out.
    let tool_use_result = find_tool_use_result(line);
    let message = &line[..line.len() - tool_use_result.len()];
    let rest = after!(message, r#""type":"tool_result""#)?;
    if has!(rest, r#""type":"tool_result""#) {
        return None;
    }
    if wanted.contains(Fields::TASKS) && tool_use_result.starts_with(br#"{"task"#) {
        return None;
    }
    if wanted.contains(Fields::COMMITS) && may_report_commit(message) {
        return None;
    }
    let succeeded = !has!(message, r#""is_error":true"#);
    if wanted.contains(Fields::DETAILS) && (!succeeded || may_have_remark(message, tool_use_result))
    {
        return None;
    }
    let mut parsed = Line::default();
    if let Some(id) = after!(message, r#""tool_use_id":""#).and_then(up_to_quote) {
        parsed
            .entries
            .push(Entry::result(id.into_owned(), succeeded));
    }
    parsed.entries.push(Entry::Turn(TurnMark::Working, None));
    if wanted.contains(Fields::WRITES) && may_name_file(tool_use_result) {
        json::with_line(tool_use_result, |result| {
            add_written_file(result, wanted, &mut parsed.entries)
        });
    }
    if wanted.intersects(Fields::WRITES | Fields::STATUS) {
        let timestamp = after!(line, r#""timestamp":""#).and_then(up_to_quote);
        parsed.time = timestamp.and_then(|text| time::from_rfc3339(&text));
    }
    Some(parsed)
}

fn may_have_remark(message: &[u8], tool_use_result: &[u8]) -> bool {
    has!(message, r#""type":"text""#) || has!(tool_use_result, r#""answers":"#)
}

/// Adds the result in one `part` of a row's message, and what the user has said in it.
pub fn add_result(part: &Object<'_>, row: &Object<'_>, wanted: Fields, entries: &mut Vec<Entry>) {
    let Some(id) = part.get("tool_use_id").string() else {
        return;
    };
    let succeeded = !part.get("is_error").is_true();
    entries.push(Entry::result(id, succeeded).with_output(wanted, || output(part)));
    if !wanted.contains(Fields::DETAILS) {
        return;
    }
    if succeeded {
        entries.extend(Entry::remark(&answers(&row.get("toolUseResult").object())));
    } else {
        entries.extend(feedback(&output(part)).and_then(Entry::remark));
    }
}

fn output(part: &Object<'_>) -> String {
    let text = texts(part.get("content")).join("\n");
    match Element::at_start(&text) {
        Some(element) if element.name == "tool_use_error" => element.content.to_owned(),
        _ => text,
    }
}

/// The words that the user has typed with a refusal.
fn feedback(output: &str) -> Option<&str> {
    if !REFUSALS.iter().any(|refusal| output.starts_with(refusal)) {
        return None;
    }
    let (_, words) = output.split_once(BEFORE_FEEDBACK)?;
    if words.starts_with(MADE_UP_FEEDBACK) {
        return None;
    }
    words.split(AFTER_FEEDBACK).next()
}

/// The answers in a `toolUseResult`, and the notes that the user has added to them.
fn answers(result: &Object<'_>) -> String {
    if result.get("questions").is_null() {
        return String::new();
    }
    let mut answers = typed::answers(result.get("answers"));
    for (_question, annotation) in result.get("annotations").object().fields() {
        if let Some(notes) = annotation.object().get("notes").string()
            && !answers.contains(&notes)
        {
            answers = format!("{answers}\n{notes}");
        }
    }
    answers
}

/// The text before the first quote.
pub fn up_to_quote(bytes: &[u8]) -> Option<Cow<'_, str>> {
    let end = memchr::memchr(b'"', bytes)?;
    Some(text::lossy(&bytes[..end]))
}

/// The line from the value of its `toolUseResult` on, which is empty if it has none.
pub fn find_tool_use_result(line: &[u8]) -> &[u8] {
    after!(line, r#""toolUseResult":"#).unwrap_or_default()
}

/// Whether a `toolUseResult` may name a file that the tool has written.
pub fn may_name_file(tool_use_result: &[u8]) -> bool {
    let is_of_read = tool_use_result.starts_with(br#"{"type":"text","file":"#);
    let is_of_command = tool_use_result.starts_with(br#"{"stdout":"#);
    if is_of_read || is_of_command {
        return false;
    }
    has!(tool_use_result, r#""filePath""#) || has!(tool_use_result, r#""notebook_path""#)
}

/// Adds the file that a `toolUseResult` says was written, if any.
pub fn add_written_file(result: &Object<'_>, wanted: Fields, entries: &mut Vec<Entry>) {
    // The results of code lookups and of plans name a file too. An empty plan is null.
    let has_field = |name| result.fields().any(|(field, _)| field == name);
    if has_field("operation") || has_field("plan") {
        return;
    }
    let path = result.get("filePath").path();
    let Some(path) = path.or_else(|| result.get("notebook_path").path()) else {
        return;
    };
    if wanted.contains(Fields::EDITS) {
        entries.push(Entry::Edited(parse_edits(&path, result)));
    }
    entries.push(Entry::Wrote(path));
}

fn parse_edits(path: &Path, result: &Object<'_>) -> Vec<Edit> {
    let mut edits = Vec::new();
    if result.get("type").is("create")
        && let Some(content) = result.get("content").exact()
    {
        edits.push(Edit::new(path, TextChange::add(content.into_owned())));
    }
    for hunk in result.get("structuredPatch").objects() {
        let lines = hunk.get("lines").items().unwrap_or_default();
        let lines: Vec<_> = lines.into_iter().filter_map(Json::exact).collect();
        edits.extend(edit::from_hunks(path, lines.iter().map(AsRef::as_ref)));
    }
    edits
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_message_says_whether_a_call_failed() {
        for (flag, tool_use_result, succeeded) in [
            ("true", r#""Error: no such file""#, false),
            ("false", r#"{"checks":[{"is_error":true}]}"#, true),
        ] {
            let result = format!(r#"{{"tool_use_id":"a","type":"tool_result","is_error":{flag}}}"#);
            let row = format!(
                r#"{{"message":{{"role":"user","content":[{result}]}},"toolUseResult":{tool_use_result}}}"#
            );
            let line = scan_single_result(row.as_bytes(), Fields::WRITES).unwrap();
            assert!(
                matches!(&line.entries[0], Entry::Result(result) if result.succeeded == succeeded)
            );
        }
    }
}
