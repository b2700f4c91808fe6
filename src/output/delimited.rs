//! CSV and TSV.

use std::io::{self, Write};

use super::Style;
use super::style::OutputFormat;
use crate::base::{text, time};
use crate::session::column::Value;

/// A spreadsheet takes a cell that starts with one of these for a formula.
const FORMULA_STARTS: &[char] = &['=', '+', '-', '@', '＝', '＋', '－', '＠', '\t', '\r'];

pub fn write<'a>(
    out: &mut dyn Write,
    header: Option<Vec<&str>>,
    rows: impl Iterator<Item = impl IntoIterator<Item = Value<'a>>>,
    style: &Style,
) -> io::Result<()> {
    if style.excel.is_some() && header.is_some() {
        out.write_all("\u{feff}".as_bytes())?;
    }
    let header = header.map(|names| names.into_iter().map(String::from).collect::<Vec<_>>());
    let mut records = header
        .into_iter()
        .chain(rows.map(|row| row.into_iter().map(|value| cell(&value, style)).collect()));
    if style.format == OutputFormat::Tsv {
        return records.try_for_each(|record| writeln!(out, "{}", record.join("\t")));
    }
    let terminator = if style.excel.is_some() {
        csv::Terminator::CRLF
    } else {
        csv::Terminator::Any(b'\n')
    };
    let mut writer = csv::WriterBuilder::new()
        .delimiter(style.delimiter)
        .terminator(terminator)
        .from_writer(out);
    // The caller has to see a closed pipe as what it is.
    records
        .try_for_each(|record| writer.write_record(record))
        .map_err(|error| match error.into_kind() {
            csv::ErrorKind::Io(error) => error,
            other => io::Error::other(format!("{other:?}")),
        })?;
    writer.flush()
}

fn cell(value: &Value<'_>, style: &Style) -> String {
    let exact = exact(value, style);
    if !matches!(value, Value::Text(_) | Value::List(_)) {
        return exact;
    }
    let escaped = if style.format == OutputFormat::Tsv {
        escape_for_tsv(&exact)
    } else {
        text::escape(&exact).into_owned()
    };
    if exact.starts_with(FORMULA_STARTS) {
        format!("'{escaped}")
    } else {
        escaped
    }
}

pub fn escape_for_tsv(raw: &str) -> String {
    text::escape(&raw.replace('\\', r"\\")).into_owned()
}

/// A value as text, with nothing escaped.
pub fn exact(value: &Value<'_>, style: &Style) -> String {
    match (value, &style.excel) {
        (Value::Null, _) => style.null.clone(),
        (Value::Text(raw), _) => raw.to_string(),
        (Value::List(items), _) => items.join("; "),
        (Value::Int(number) | Value::Size(number) | Value::Duration(number), _) => {
            number.to_string()
        }
        (Value::Float(number), _) => number.to_string(),
        (Value::Bool(truth), _) => truth.to_string(),
        (Value::Time(millis), Some(zone)) => time::local(*millis, zone),
        (Value::Time(millis), None) => time::rfc3339(*millis),
    }
}
