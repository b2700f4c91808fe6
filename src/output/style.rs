//! The settings that say how rows are written.

use std::path::PathBuf;

use jiff::tz::TimeZone;

use super::template::Template;
use crate::base::vocabulary::vocabulary;

vocabulary! {
    #[derive(Default)]
    pub enum OutputFormat {
        #[default]
        Table = "table", "for people; its layout may change";
        Json = "json", "an array, or one object for one session";
        Jsonl = "jsonl", "one JSON object a line";
        Csv = "csv", "RFC 4180, with a header";
        Tsv = "tsv", "one line a row, never quoted";
        Markdown = "markdown", "a table; for log, the conversation as a document";
    }
}

#[derive(Clone, Default)]
pub struct Style {
    pub format: OutputFormat,
    /// Whether a flag chose the format.
    pub is_chosen: bool,
    /// A template takes the place of the format.
    pub template: Option<Template>,
    /// Whether the names of the columns are written.
    pub header: bool,
    /// The text that stands for null in CSV and TSV.
    pub null: String,
    pub delimiter: u8,
    /// For a spreadsheet: a byte order mark, CRLF, and times in this zone.
    pub excel: Option<TimeZone>,
    pub color: bool,
    /// The terminal's width. A pipe has none, and nothing in it is cut.
    pub width: Option<usize>,
    /// The directory that a table shows as `~`.
    pub home: Option<PathBuf>,
}
