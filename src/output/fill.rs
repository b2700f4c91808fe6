//! Fills a template in.

use std::io;

use super::style::Style;
use super::template::{Piece, Quoting, Template};
use super::{delimited, json};
use crate::base::quote;
use crate::session::column::Value;
use std::io::Write;

pub fn write(
    template: &Template,
    out: &mut dyn Write,
    fields: &[(&str, Value<'_>)],
    style: &Style,
) -> io::Result<()> {
    let mut line = String::new();
    for piece in &template.0 {
        let (name, quoting) = match piece {
            Piece::Text(c) => {
                line.push(*c);
                continue;
            }
            Piece::Field(name, quoting) => (name, quoting),
        };
        let value = fields
            .iter()
            .find(|(field, _)| field == name)
            .map_or(&Value::Null, |(_, value)| value);
        let exact = delimited::exact(value, style);
        line.push_str(&match quoting {
            None => delimited::escape_for_tsv(&exact),
            Some(Quoting::Tmux) => delimited::escape_for_tsv(&exact).replace('#', "##"),
            Some(Quoting::Sh) => quote::word(&exact),
            Some(Quoting::Json) => json::to_string(&json::Cell(value.clone())),
        });
    }
    writeln!(out, "{line}")
}
