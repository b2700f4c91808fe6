//! JSON and JSON Lines.

use std::io::{self, Write};

use serde::ser::{Serialize, Serializer};
use serde_json::ser::{CharEscape, CompactFormatter, Formatter};

use crate::base::{text, time};
use crate::session::column::{RowTable, Value};

/// An array with one object a line.
pub fn array(out: &mut dyn Write, table: &RowTable) -> io::Result<()> {
    if table.is_empty() {
        return out.write_all(b"[]\n");
    }
    objects(out, table, ["[\n", ",\n"], "")?;
    out.write_all(b"\n]\n")
}

pub fn lines(out: &mut dyn Write, table: &RowTable) -> io::Result<()> {
    objects(out, table, ["", ""], "\n")
}

fn objects(
    out: &mut dyn Write,
    table: &RowTable,
    [first, others]: [&str; 2],
    after: &str,
) -> io::Result<()> {
    // Escaping each column's name for each row would take a twentieth of a long listing.
    let keys: Vec<_> = table
        .headings
        .iter()
        .map(|heading| format!("\"{}\":", heading.name))
        .collect();
    let mut line = Vec::new();
    for (index, row) in table.rows().enumerate() {
        line.clear();
        line.extend_from_slice(if index == 0 { first } else { others }.as_bytes());
        for (column, (_, value)) in row.enumerate() {
            line.push(if column == 0 { b'{' } else { b',' });
            line.extend_from_slice(keys[column].as_bytes());
            Cell(value).serialize(&mut serde_json::Serializer::with_formatter(
                &mut line, Inert,
            ))?;
        }
        line.push(b'}');
        line.extend_from_slice(after.as_bytes());
        out.write_all(&line)?;
    }
    Ok(())
}

pub fn to_string(value: &impl Serialize) -> String {
    let mut bytes = Vec::new();
    // Neither a vector nor any of our values can fail.
    let _ = value.serialize(&mut serde_json::Serializer::with_formatter(
        &mut bytes, Inert,
    ));
    String::from_utf8_lossy(&bytes).into_owned()
}

/// A value as JSON has it.
pub struct Cell<'a>(pub Value<'a>);

impl Serialize for Cell<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match &self.0 {
            Value::Null => serializer.serialize_none(),
            Value::Bool(truth) => serializer.serialize_bool(*truth),
            Value::Int(number) | Value::Size(number) | Value::Duration(number) => {
                serializer.serialize_i64(*number)
            }
            Value::Float(number) => serializer.serialize_f64(*number),
            Value::Text(text) => serializer.serialize_str(text),
            Value::Time(millis) => serializer.serialize_str(&time::rfc3339(*millis)),
            Value::List(items) => serializer.collect_seq(items),
        }
    }
}

/// Named values, in their order.
pub struct Object<'a>(pub Vec<(&'static str, Value<'a>)>);

impl Serialize for Object<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_map(
            self.0
                .iter()
                .map(|(name, value)| (name, Cell(value.clone()))),
        )
    }
}

/// serde_json escapes only the C0 controls. This escapes every character that could affect a terminal.
struct Inert;

impl Formatter for Inert {
    fn write_string_fragment<W: ?Sized + Write>(
        &mut self,
        out: &mut W,
        fragment: &str,
    ) -> io::Result<()> {
        out.write_all(text::escape(fragment).as_bytes())
    }

    fn write_char_escape<W: ?Sized + Write>(
        &mut self,
        out: &mut W,
        escape: CharEscape,
    ) -> io::Result<()> {
        let control = match escape {
            CharEscape::Backspace => 0x08,
            CharEscape::Tab => b'\t',
            CharEscape::LineFeed => b'\n',
            CharEscape::FormFeed => 0x0c,
            CharEscape::CarriageReturn => b'\r',
            other => return CompactFormatter.write_char_escape(out, other),
        };
        CompactFormatter.write_char_escape(out, CharEscape::AsciiControl(control))
    }

    /// A whole number has no `.0`.
    fn write_f64<W: ?Sized + Write>(&mut self, out: &mut W, number: f64) -> io::Result<()> {
        write!(out, "{number}")
    }
}
