//! `--template`: a line of the user's own for each row or event.

use std::io::{self, Write};

use super::{Style, delimited, json};
use crate::base::quote;
use crate::base::vocabulary::{Vocabulary, vocabulary};
use crate::session::column::Value;

vocabulary! {
    /// Who reads a value.
    enum Quoting {
        Sh = "sh", "one word of a POSIX shell";
        Tmux = "tmux", "text in a tmux format";
        Json = "json", "a JSON value";
    }
}

#[derive(Clone, Debug, PartialEq)]
enum Piece {
    Text(char),
    Field(String, Option<Quoting>),
}

#[derive(Clone, Debug, PartialEq)]
pub struct Template(Vec<Piece>);

impl Template {
    pub fn parse(source: &str) -> Result<Self, String> {
        let mut pieces = Vec::new();
        let mut rest = source;
        while let Some(first) = rest.chars().next() {
            if rest.starts_with("{{") || rest.starts_with("}}") {
                pieces.push(Piece::Text(first));
                rest = &rest[2..];
            } else if first == '{' {
                let (field, after) =
                    rest[1..].split_once('}').ok_or("a { is never closed; write {{ for a brace")?;
                pieces.push(match field.split_once(':') {
                    Some((name, quoting)) => {
                        let quoting = Quoting::parse(quoting)
                            .map_err(|valid| format!("unknown quoting after the colon; {valid}"))?;
                        Piece::Field(name.trim().to_ascii_lowercase(), Some(quoting))
                    }
                    None => Piece::Field(field.trim().to_ascii_lowercase(), None),
                });
                rest = after;
            } else {
                pieces.push(Piece::Text(first));
                rest = &rest[first.len_utf8()..];
            }
        }
        Ok(Self(pieces))
    }

    /// The fields that it names.
    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.0.iter().filter_map(|piece| match piece {
            Piece::Field(name, _) => Some(name.as_str()),
            Piece::Text(_) => None,
        })
    }

    pub fn write(&self, out: &mut dyn Write, fields: &[(&str, Value<'_>)], style: &Style) -> io::Result<()> {
        let mut line = String::new();
        for piece in &self.0 {
            let (name, quoting) = match piece {
                Piece::Text(c) => {
                    line.push(*c);
                    continue;
                }
                Piece::Field(name, quoting) => (name, quoting),
            };
            let value =
                fields.iter().find(|(field, _)| field == name).map_or(&Value::Null, |(_, value)| value);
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
}
