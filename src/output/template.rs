//! `--template`: a line of the user's own for each row or event.

use crate::base::vocabulary::{Vocabulary, vocabulary};

vocabulary! {
    /// Who reads a value.
    pub enum Quoting {
        Sh = "sh", "one word of a POSIX shell";
        Tmux = "tmux", "text in a tmux format";
        Json = "json", "a JSON value";
    }
}

#[derive(Clone, Debug, PartialEq)]
pub enum Piece {
    Text(char),
    Field(String, Option<Quoting>),
}

#[derive(Clone, Debug, PartialEq)]
pub struct Template(pub Vec<Piece>);

impl Template {
    pub fn parse(source: &str) -> Result<Self, String> {
        let mut pieces = Vec::new();
        let mut rest = source;
        while let Some(first) = rest.chars().next() {
            if rest.starts_with("{{") || rest.starts_with("}}") {
                pieces.push(Piece::Text(first));
                rest = &rest[2..];
            } else if first == '{' {
                let (field, after) = rest[1..]
                    .split_once('}')
                    .ok_or("a { is never closed; write {{ for a brace")?;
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
    pub fn field_names(&self) -> impl Iterator<Item = &str> {
        self.0.iter().filter_map(|piece| match piece {
            Piece::Field(name, _) => Some(name.as_str()),
            Piece::Text(_) => None,
        })
    }
}
