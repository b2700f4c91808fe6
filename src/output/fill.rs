//! Fills a template in.

use std::io::{self, Write};

use super::json::{self, JsonValue};
use super::template::{Quoting, Template, TemplatePiece};
use super::{Style, delimited};
use crate::base::quote;
use crate::session::column::{RowTable, Value};

pub fn write_rows(
    out: &mut dyn Write,
    template: &Template,
    table: &RowTable,
    style: &Style,
) -> io::Result<()> {
    for row in table.rows() {
        let fields: Vec<_> = row.map(|(heading, value)| (heading.name, value)).collect();
        write_line(out, template, &fields, style)?;
    }
    Ok(())
}

/// Writes the template once, with these named values.
pub fn write_line(
    out: &mut dyn Write,
    template: &Template,
    fields: &[(&str, Value<'_>)],
    style: &Style,
) -> io::Result<()> {
    let mut line = String::new();
    for piece in &template.pieces {
        match piece {
            TemplatePiece::Literal(c) => line.push(*c),
            TemplatePiece::Field { name, quoting } => {
                let value = match fields.iter().find(|(field, _)| field == name) {
                    Some((_, value)) => value,
                    None => &Value::Null,
                };
                line.push_str(&quote_value(value, *quoting, style));
            }
        }
    }
    writeln!(out, "{line}")
}

fn quote_value(value: &Value<'_>, quoting: Option<Quoting>, style: &Style) -> String {
    let text = delimited::unescaped_text(value, style);
    match quoting {
        None => delimited::escape_for_tsv(&text),
        Some(Quoting::Tmux) => delimited::escape_for_tsv(&text).replace('#', "##"),
        Some(Quoting::Sh) => quote::word(&text),
        Some(Quoting::Powershell) => quote::powershell_string(&text),
        Some(Quoting::Json) => json::to_string(&JsonValue(value)),
    }
}
