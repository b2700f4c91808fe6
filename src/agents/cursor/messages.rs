//! Parses Cursor's transcript into entries. The rows have no times, and the calls no results.

use crate::input::json::{self, Object};
use crate::session::Fields;
use crate::transcript::{Entry, Line, LogFormat, texts};

pub const FORMAT: LogFormat = LogFormat {
    gives: Fields::PROMPT.union(Fields::REPLY).union(Fields::QUESTION),
    parse: |line, _| json::with_line(line, parse_row).unwrap_or_default(),
};

fn parse_row(row: &Object<'_>) -> Line {
    let text = texts(row.get("message").object().get("content")).join("\n");
    let entry = if row.get("role").is("assistant") {
        Entry::reply(&text)
    } else {
        parse_prompt(&text)
    };
    Line {
        time: None,
        entries: entry.into_iter().collect(),
    }
}

/// A prompt is in a `<user_query>` element, or is bare. Text in other elements is Cursor's own.
fn parse_prompt(text: &str) -> Option<Entry> {
    match text.split_once("<user_query>") {
        Some((_, query)) => Entry::prompt(query.split("</user_query>").next()?),
        None if text.starts_with('<') => None,
        None => Entry::prompt(text),
    }
}
