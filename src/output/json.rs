//! JSON and JSON Lines.

use std::io::{self, Write};

use serde::ser::{Serialize, Serializer};
use serde_json::ser::{CharEscape, CompactFormatter, Formatter};

use crate::base::byte_set::ByteSet;
use crate::base::{text, time};
use crate::session::column::{Heading, RowTable, Value};

/// Writes an array with one object a line.
pub fn write_array(out: &mut dyn Write, table: &RowTable) -> io::Result<()> {
    if table.is_empty() {
        return out.write_all(b"[]\n");
    }
    let mut encoder = RowEncoder::new(table);
    for (index, row) in table.rows().enumerate() {
        out.write_all(if index == 0 { b"[\n" } else { b",\n" })?;
        out.write_all(encoder.encode(row)?)?;
    }
    out.write_all(b"\n]\n")
}

pub fn write_lines(out: &mut dyn Write, table: &RowTable) -> io::Result<()> {
    let mut encoder = RowEncoder::new(table);
    for row in table.rows() {
        let line = encoder.encode(row)?;
        // A line is written in one piece, so that a reader of the pipe never waits for its end.
        line.push(b'\n');
        out.write_all(line)?;
    }
    Ok(())
}

/// Turns the rows of one table into objects.
struct RowEncoder {
    /// Each column's `"name":`. Escaping those for each row would take 5% of a long listing.
    keys: Vec<String>,
    buffer: Vec<u8>,
}

impl RowEncoder {
    fn new(table: &RowTable) -> Self {
        let names = table.headings.iter().map(|heading| heading.name);
        Self {
            keys: names.map(|name| format!("\"{name}\":")).collect(),
            buffer: Vec::new(),
        }
    }

    fn encode<'a>(
        &mut self,
        row: impl Iterator<Item = (&'a Heading, Value<'a>)>,
    ) -> io::Result<&mut Vec<u8>> {
        self.buffer.clear();
        for (column, (_, value)) in row.enumerate() {
            self.buffer.push(if column == 0 { b'{' } else { b',' });
            self.buffer.extend_from_slice(self.keys[column].as_bytes());
            append_value(&mut self.buffer, &value)?;
        }
        self.buffer.push(b'}');
        Ok(&mut self.buffer)
    }
}

/// Most texts need no escape, which is much quicker to see than to go through the serializer.
fn append_value(buffer: &mut Vec<u8>, value: &Value<'_>) -> serde_json::Result<()> {
    /// Printable ASCII, but for the quote and the backslash.
    const UNESCAPED: ByteSet = ByteSet(&[b' '..=b'!', b'#'..=b'[', b']'..=b'~']);
    match value {
        Value::Text(text) if UNESCAPED.covers(text.as_bytes()) => {
            append_quoted(buffer, text);
        }
        Value::Time(millis) => append_quoted(buffer, &time::format_rfc3339(*millis)),
        other => append(buffer, &JsonValue(other))?,
    }
    Ok(())
}

fn append_quoted(buffer: &mut Vec<u8>, text: &str) {
    buffer.push(b'"');
    buffer.extend_from_slice(text.as_bytes());
    buffer.push(b'"');
}

fn append(buffer: &mut Vec<u8>, value: &impl Serialize) -> serde_json::Result<()> {
    value.serialize(&mut serde_json::Serializer::with_formatter(
        buffer,
        TerminalSafe,
    ))
}

pub fn to_string(value: &impl Serialize) -> String {
    let mut bytes = Vec::new();
    // Writing to a vector can't fail, and neither can any of our values.
    let _ = append(&mut bytes, value);
    String::from_utf8_lossy(&bytes).into_owned()
}

/// A column's value as JSON has it.
pub struct JsonValue<'a>(pub &'a Value<'a>);

impl Serialize for JsonValue<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self.0 {
            Value::Null => serializer.serialize_none(),
            Value::Bool(truth) => serializer.serialize_bool(*truth),
            Value::Int(number) | Value::Size(number) | Value::Duration(number) => {
                serializer.serialize_i64(*number)
            }
            Value::Float(number) => serializer.serialize_f64(*number),
            Value::Text(text) => serializer.serialize_str(text),
            Value::Time(millis) => serializer.serialize_str(&time::format_rfc3339(*millis)),
            Value::List(items) => serializer.collect_seq(items),
        }
    }
}

/// Escapes every character that could affect a terminal. serde_json escapes only the C0 controls.
struct TerminalSafe;

impl Formatter for TerminalSafe {
    fn write_string_fragment<W: ?Sized + Write>(
        &mut self,
        out: &mut W,
        fragment: &str,
    ) -> io::Result<()> {
        out.write_all(text::escape(fragment).as_bytes())
    }

    /// Writes every control in the same form: `\u000a`, and not `\n`.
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

    /// Writes a whole number without `.0`.
    fn write_f64<W: ?Sized + Write>(&mut self, out: &mut W, number: f64) -> io::Result<()> {
        write!(out, "{number}")
    }
}
