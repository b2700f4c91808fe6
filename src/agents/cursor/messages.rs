//! Parses the rows of Cursor's transcript.

use crate::input::json::{self, Object};
use crate::session::Fields;
use crate::transcript::{Entry, Format, Line, texts};

/// Its rows have no times, and its calls no results.
pub const FORMAT: Format = Format {
    gives: Fields::PROMPT.union(Fields::REPLY),
    parse: |line, _| Line {
        time: None,
        entries: Vec::from_iter(json::with_line(line, said).flatten()),
    },
};

fn said(row: &Object<'_>) -> Option<Entry> {
    let said = texts(row.get("message").object().get("content")).join("\n");
    match said.split_once("<user_query>") {
        _ if row.get("role").is("assistant") => Entry::reply(&said),
        Some((_, typed)) => Entry::prompt(typed.split("</user_query>").next()?),
        None => Entry::prompt(&said).filter(|_| !said.starts_with('<')),
    }
}
