//! Writes rows, with a file for each format.

pub mod changes;
pub mod conversation;
mod delimited;
pub mod event;
mod fill;
mod grid;
pub mod history;
pub mod json;
pub mod layout;
pub mod overview;
pub mod processes;
pub mod sentence;
mod style;
pub mod table;
pub mod template;
pub mod width;
pub mod worktrees;

pub use style::{OutputFormat, Style};

use std::io::{self, Write};

use crate::session::column::RowTable;

/// What a command has to print.
pub enum Printout {
    Rows(RowTable),
    /// Exactly one row: an object in JSON, and a field a line for people.
    Row(RowTable),
    Text(String),
}

pub fn write(out: &mut dyn Write, printout: &Printout, style: &Style) -> io::Result<()> {
    if let (Printout::Rows(table) | Printout::Row(table), Some(template)) =
        (printout, &style.template)
    {
        return table.rows().try_for_each(|row| {
            fill::write(
                template,
                out,
                &row.map(|(heading, value)| (heading.name, value))
                    .collect::<Vec<_>>(),
                style,
            )
        });
    }
    match (printout, style.format) {
        (Printout::Text(text), _) => out.write_all(text.as_bytes()),
        (Printout::Rows(rows), OutputFormat::Table) => {
            out.write_all(table::rows(rows, style).as_bytes())
        }
        (Printout::Row(row), OutputFormat::Table) => {
            out.write_all(table::fields(row, style).as_bytes())
        }
        (Printout::Rows(rows), OutputFormat::Json) => json::array(out, rows),
        (Printout::Rows(rows) | Printout::Row(rows), OutputFormat::Json | OutputFormat::Jsonl) => {
            json::lines(out, rows)
        }
        (Printout::Rows(rows) | Printout::Row(rows), OutputFormat::Csv | OutputFormat::Tsv) => {
            let header = style
                .header
                .then(|| rows.headings.iter().map(|heading| heading.name).collect());
            delimited::write(
                out,
                header,
                rows.rows().map(|row| row.map(|(_, value)| value)),
                style,
            )
        }
    }
}
