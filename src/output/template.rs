//! Parses `--template`, which is a line of the user's own for each row or event.

use crate::base::vocabulary::{Vocabulary, vocabulary};

vocabulary! {
    /// How a value is quoted, by the program that will read it.
    pub enum Quoting {
        Sh = "sh", "one word of a POSIX shell";
        Tmux = "tmux", "text in a tmux format";
        Json = "json", "a JSON value";
        Powershell = "powershell", "a string of PowerShell";
    }
}

#[derive(Clone, Debug, PartialEq)]
pub enum TemplatePiece {
    Literal(char),
    /// `{name}` or `{name:quoting}`.
    Field {
        name: String,
        quoting: Option<Quoting>,
    },
}

#[derive(Clone, Debug, PartialEq)]
pub struct Template {
    pub pieces: Vec<TemplatePiece>,
}

impl Template {
    pub fn parse(source: &str) -> Result<Self, String> {
        let mut pieces = Vec::new();
        let mut rest = source;
        while let Some(first) = rest.chars().next() {
            if rest.starts_with("{{") || rest.starts_with("}}") {
                pieces.push(TemplatePiece::Literal(first));
                rest = &rest[2..];
            } else if first == '{' {
                let (field, after) = rest[1..]
                    .split_once('}')
                    .ok_or("a { is never closed; write {{ for a brace")?;
                pieces.push(parse_field(field)?);
                rest = after;
            } else {
                pieces.push(TemplatePiece::Literal(first));
                rest = &rest[first.len_utf8()..];
            }
        }
        Ok(Self { pieces })
    }

    pub fn field_names(&self) -> impl Iterator<Item = &str> {
        self.pieces.iter().filter_map(|piece| match piece {
            TemplatePiece::Field { name, .. } => Some(name.as_str()),
            TemplatePiece::Literal(_) => None,
        })
    }
}

/// Parses the text between two braces.
fn parse_field(field: &str) -> Result<TemplatePiece, String> {
    let (name, quoting) = match field.split_once(':') {
        Some((name, word)) => match Quoting::parse(word) {
            Ok(quoting) => (name, Some(quoting)),
            Err(valid) => return Err(format!("unknown quoting after the colon; {valid}")),
        },
        None => (field, None),
    };
    Ok(TemplatePiece::Field {
        name: name.trim().to_ascii_lowercase(),
        quoting,
    })
}
