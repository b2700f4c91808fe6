//! JSON and JSON Lines.
//!
//! serde_json escapes only the C0 controls. Here every character that could affect a terminal is escaped.

use std::fmt::Write as _;
use std::io::{self, Write};

use crate::base::{text, time};
use crate::session::column::{Table, Value};

/// An array with one object a line.
pub fn array(out: &mut dyn Write, table: &Table) -> io::Result<()> {
    if table.is_empty() {
        return out.write_all(b"[]\n");
    }
    objects(out, table, ["[\n", ",\n"], "")?;
    out.write_all(b"\n]\n")
}

pub fn lines(out: &mut dyn Write, table: &Table) -> io::Result<()> {
    objects(out, table, ["", ""], "\n")
}

fn objects(out: &mut dyn Write, table: &Table, [first, others]: [&str; 2], after: &str) -> io::Result<()> {
    let mut line = String::new();
    for (index, row) in table.rows().enumerate() {
        line.clear();
        line.push_str(if index == 0 { first } else { others });
        push_object(&mut line, row.map(|(heading, value)| (heading.name, value)));
        line.push_str(after);
        out.write_all(line.as_bytes())?;
    }
    Ok(())
}

pub fn push_object<'a>(out: &mut String, fields: impl IntoIterator<Item = (&'static str, Value<'a>)>) {
    out.push('{');
    for (index, (name, value)) in fields.into_iter().enumerate() {
        push_key(out, name, index == 0);
        push_value(out, &value);
    }
    out.push('}');
}

/// `name` is one of squadrant's own, which need no escapes.
pub fn push_key(out: &mut String, name: &'static str, is_first: bool) {
    out.push_str(if is_first { "\"" } else { ",\"" });
    out.push_str(name);
    out.push_str("\":");
}

pub fn push_value(out: &mut String, value: &Value<'_>) {
    match value {
        Value::Null => out.push_str("null"),
        Value::Bool(truth) => out.push_str(if *truth { "true" } else { "false" }),
        Value::Int(number) | Value::Duration(number) => _ = write!(out, "{number}"),
        Value::Float(number) => _ = write!(out, "{number}"),
        Value::Text(text) => push_string(out, text),
        Value::Time(millis) => {
            out.push('"');
            time::push_rfc3339(out, *millis);
            out.push('"');
        }
        Value::List(items) => {
            out.push('[');
            for (index, item) in items.iter().enumerate() {
                out.push_str(if index == 0 { "" } else { "," });
                push_string(out, item);
            }
            out.push(']');
        }
    }
}

fn push_string(out: &mut String, text: &str) {
    out.push('"');
    if text
        .bytes()
        .fold(true, |plain, byte| plain & (b' '..=b'~').contains(&byte) & (byte != b'"') & (byte != b'\\'))
    {
        out.push_str(text);
    } else {
        for c in text.chars() {
            match c {
                '"' | '\\' => out.extend(['\\', c]),
                c if text::is_unsafe(c) => text::push_unicode_escape(out, c),
                c => out.push(c),
            }
        }
    }
    out.push('"');
}
