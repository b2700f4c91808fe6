//! Writes rows. There is a file for each format, and one for each command's layout for people.

pub mod changes;
pub mod conversation;
mod delimited;
pub mod diff;
pub mod document;
pub mod event;
mod fill;
mod grid;
pub mod history;
pub mod json;
pub mod layout;
mod markdown;
pub mod overview;
mod paint;
pub mod processes;
pub mod recap;
pub mod recover;
pub mod sentence;
mod style;
pub mod table;
pub mod template;
pub mod usage;
pub mod width;
pub mod worktrees;

pub use style::{OutputFormat, Style};

use std::io::{self, Write};

use crate::session::column::RowTable;

/// The rows or the text that a command has to print.
pub enum Printout {
    Rows(RowTable),
    /// Exactly one row: an object in JSON, and a line for each field for people.
    Row(RowTable),
    Text(String),
    /// The user's own files, which need not be UTF-8.
    Bytes(Vec<u8>),
}

pub fn write(out: &mut dyn Write, printout: &Printout, style: &Style) -> io::Result<()> {
    let (rows, is_single) = match printout {
        Printout::Text(text) => return out.write_all(text.as_bytes()),
        Printout::Bytes(bytes) => return out.write_all(bytes),
        Printout::Rows(rows) => (rows, false),
        Printout::Row(row) => (row, true),
    };
    if let Some(template) = &style.template {
        return fill::write_rows(out, template, rows, style);
    }
    match style.format {
        OutputFormat::Table if is_single => {
            out.write_all(table::render_one(rows, style).as_bytes())
        }
        OutputFormat::Table => out.write_all(table::render(rows, style).as_bytes()),
        OutputFormat::Json if !is_single => json::write_array(out, rows),
        OutputFormat::Json | OutputFormat::Jsonl => json::write_lines(out, rows),
        OutputFormat::Csv | OutputFormat::Tsv => delimited::write_table(out, rows, style),
        OutputFormat::Markdown => out.write_all(markdown::table(rows, style).as_bytes()),
    }
}
