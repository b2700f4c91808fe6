//! CSV and TSV.

use std::io::{self, Write};

use super::style::{OutputFormat, Style};
use crate::base::{text, time};
use crate::session::column::{RowTable, Value};

/// A spreadsheet takes a cell that starts with one of these for a formula.
const FORMULA_STARTS: &[char] = &['=', '+', '-', '@', '＝', '＋', '－', '＠', '\t', '\r'];
const BYTE_ORDER_MARK: &str = "\u{feff}";

pub fn write_table(out: &mut dyn Write, table: &RowTable, style: &Style) -> io::Result<()> {
    let mut header = None;
    if style.header {
        write_byte_order_mark(out, style)?;
        header = Some(
            table
                .headings
                .iter()
                .map(|heading| heading.name.to_owned())
                .collect(),
        );
    }
    let rows = table
        .rows()
        .map(|row| to_record(row.map(|(_, value)| value), style));
    write_records(out, header.into_iter().chain(rows), style)
}

/// Writes the header alone, for rows that [`write_row`] adds later.
pub fn write_header(out: &mut dyn Write, names: &[&str], style: &Style) -> io::Result<()> {
    write_byte_order_mark(out, style)?;
    let header = names.iter().map(ToString::to_string).collect();
    write_records(out, [header], style)
}

fn write_byte_order_mark(out: &mut dyn Write, style: &Style) -> io::Result<()> {
    if style.excel.is_some() {
        out.write_all(BYTE_ORDER_MARK.as_bytes())?;
    }
    Ok(())
}

pub fn write_row<'a>(
    out: &mut dyn Write,
    values: impl Iterator<Item = Value<'a>>,
    style: &Style,
) -> io::Result<()> {
    write_records(out, [to_record(values, style)], style)
}

fn write_records(
    out: &mut dyn Write,
    records: impl IntoIterator<Item = Vec<String>>,
    style: &Style,
) -> io::Result<()> {
    if style.format == OutputFormat::Tsv {
        for record in records {
            writeln!(out, "{}", record.join("\t"))?;
        }
        return Ok(());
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
    for record in records {
        writer.write_record(record).map_err(into_io_error)?;
    }
    writer.flush()
}

/// Unwraps an I/O error, so that the caller can recognise a closed pipe.
fn into_io_error(error: csv::Error) -> io::Error {
    match error.into_kind() {
        csv::ErrorKind::Io(error) => error,
        other => io::Error::other(format!("{other:?}")),
    }
}

fn to_record<'a>(values: impl Iterator<Item = Value<'a>>, style: &Style) -> Vec<String> {
    values.map(|value| escaped_text(&value, style)).collect()
}

fn escaped_text(value: &Value<'_>, style: &Style) -> String {
    let raw = unescaped_text(value, style);
    if !matches!(value, Value::Text(_) | Value::List(_)) {
        return raw;
    }
    let escaped = if style.format == OutputFormat::Tsv {
        escape_for_tsv(&raw)
    } else {
        text::escape(&raw).into_owned()
    };
    if raw.starts_with(FORMULA_STARTS) {
        format!("'{escaped}")
    } else {
        escaped
    }
}

pub fn escape_for_tsv(raw: &str) -> String {
    text::escape(&raw.replace('\\', r"\\")).into_owned()
}

pub fn unescaped_text(value: &Value<'_>, style: &Style) -> String {
    match value {
        Value::Null => style.null.clone(),
        Value::Text(raw) => raw.to_string(),
        Value::List(items) => items.join("; "),
        Value::Int(number) | Value::Size(number) | Value::Duration(number) => number.to_string(),
        Value::Float(number) => number.to_string(),
        Value::Bool(truth) => truth.to_string(),
        Value::Time(millis) => match &style.excel {
            Some(zone) => time::format_local(*millis, zone),
            None => time::format_rfc3339(*millis),
        },
    }
}
