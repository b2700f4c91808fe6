//! Writes rows, with a file for each format.

mod delimited;
pub mod event;
mod grid;
pub mod history;
pub mod json;
pub mod layout;
pub mod overview;
pub mod sentence;
pub mod table;
pub mod template;
pub mod width;

use std::io::{self, Write};
use std::path::PathBuf;

use jiff::tz::TimeZone;

use self::template::Template;
use crate::base::vocabulary::vocabulary;
use crate::session::column::Table;

vocabulary! {
    #[derive(Default)]
    pub enum Format {
        #[default]
        Table = "table", "for people; its layout may change";
        Json = "json", "an array, or one object for one session";
        Jsonl = "jsonl", "one JSON object a line";
        Csv = "csv", "RFC 4180, with a header";
        Tsv = "tsv", "one line a row, never quoted";
    }
}

/// How to write.
#[derive(Clone, Default)]
pub struct Style {
    pub format: Format,
    /// Whether a flag chose the format.
    pub is_chosen: bool,
    /// It takes the place of the format.
    pub template: Option<Template>,
    pub header: bool,
    /// What stands for null in CSV and TSV.
    pub null: String,
    pub delimiter: u8,
    /// For a spreadsheet: a byte order mark, CRLF, and times in this zone.
    pub excel: Option<TimeZone>,
    pub color: bool,
    /// The terminal's width. A pipe has none, and nothing in it is cut.
    pub width: Option<usize>,
    /// Shown as `~` in a table.
    pub home: Option<PathBuf>,
}

/// What a command has to print.
pub enum Printout {
    Rows(Table),
    /// Exactly one row: an object in JSON, and a field a line for people.
    Row(Table),
    Text(String),
}

pub fn write(out: &mut dyn Write, printout: &Printout, style: &Style) -> io::Result<()> {
    if let (Printout::Rows(table) | Printout::Row(table), Some(template)) = (printout, &style.template) {
        return table.rows().try_for_each(|row| {
            template.write(out, &row.map(|(heading, value)| (heading.name, value)).collect::<Vec<_>>(), style)
        });
    }
    match (printout, style.format) {
        (Printout::Text(text), _) => out.write_all(text.as_bytes()),
        (Printout::Rows(rows), Format::Table) => out.write_all(table::rows(rows, style).as_bytes()),
        (Printout::Row(row), Format::Table) => out.write_all(table::fields(row, style).as_bytes()),
        (Printout::Rows(rows), Format::Json) => json::array(out, rows),
        (Printout::Rows(rows) | Printout::Row(rows), Format::Json | Format::Jsonl) => json::lines(out, rows),
        (Printout::Rows(rows) | Printout::Row(rows), Format::Csv | Format::Tsv) => {
            let header = style.header.then(|| rows.headings.iter().map(|heading| heading.name).collect());
            delimited::write(out, header, rows.rows().map(|row| row.map(|(_, value)| value)), style)
        }
    }
}
