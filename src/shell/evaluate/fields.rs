//! Joins the pieces of a word, spells out its braces, and splits it into arguments.

use crate::shell::value::{MAX_PATH, Value};

/// The most bytes, and the most words, that braces may make of one word.
const MAX_SIZE: usize = 1 << 20;
const MAX_ALTERNATIVES: usize = 1024;

/// A part of a word, with its variable looked up or its command run.
#[derive(Clone)]
pub struct Piece {
    /// A list has several values.
    values: Vec<Value>,
    pub is_quoted: bool,
    /// The text stands in the script, and so may have braces.
    is_typed: bool,
}

impl Piece {
    pub fn typed(text: &str, is_quoted: bool) -> Self {
        Self {
            is_typed: true,
            ..Self::expanded(vec![text.into()], is_quoted)
        }
    }

    pub fn expanded(values: Vec<Value>, is_quoted: bool) -> Self {
        Self {
            values,
            is_quoted,
            is_typed: false,
        }
    }

    pub fn size(&self) -> usize {
        self.values.iter().map(|value| value.text().len() + 8).sum()
    }
}

/// An argument, before its pattern is matched.
pub struct Field {
    pub value: Value,
    /// The text with its quoted parts escaped, if it has a wildcard outside quotes.
    pub pattern: Option<String>,
}

impl Field {
    pub fn unknown() -> Self {
        Self {
            value: Value::UNKNOWN,
            pattern: None,
        }
    }

    pub fn size(&self) -> usize {
        self.value.text().len() + 8
    }

    fn append(&mut self, value: &Value, is_quoted: bool) {
        let text = value.text();
        if !is_quoted && self.pattern.is_none() && text.contains(['*', '?', '[']) {
            self.pattern = Some(glob::Pattern::escape(self.value.text()));
        }
        match &mut self.pattern {
            Some(pattern) if is_quoted => *pattern += &glob::Pattern::escape(text),
            Some(pattern) => *pattern += &text.replace("[^", "[!"),
            None => {}
        }
        self.value.append(value);
    }
}

/// The fields of a word. `None` if they are too many to follow.
pub fn of(pieces: Vec<Piece>) -> Option<Vec<Field>> {
    let mut fields = Vec::new();
    for variant in spell_out_braces(pieces)? {
        fields.extend(split(&variant));
    }
    for field in &mut fields {
        if field.value.known().is_none() {
            field.pattern = None;
        }
    }
    Some(fields)
}

fn split(pieces: &[Piece]) -> Vec<Field> {
    let mut fields = Vec::new();
    let mut open: Option<Field> = None;
    for piece in pieces {
        for (index, value) in separate_values(piece).iter().enumerate() {
            if index > 0 {
                fields.extend(open.take());
            }
            if piece.is_quoted || !value.is("") {
                let field = open.get_or_insert(Field {
                    value: Value::EMPTY,
                    pattern: None,
                });
                field.append(value, piece.is_quoted);
            }
        }
    }
    fields.extend(open);
    fields
}

/// Outside quotes, whitespace in a variable or an output parts arguments.
fn separate_values(piece: &Piece) -> Vec<Value> {
    let mut values = Vec::new();
    for value in &piece.values {
        match value.known() {
            Some(text) if !piece.is_quoted && !piece.is_typed => {
                values.extend(text.split(char::is_whitespace).map(Value::from));
            }
            _ => values.push(value.clone()),
        }
    }
    values
}

/// The words that `{a,b}` and `{1..3}` make of one.
fn spell_out_braces(pieces: Vec<Piece>) -> Option<Vec<Vec<Piece>>> {
    let size: usize = pieces.iter().map(Piece::size).sum();
    let mut variants = vec![Vec::new()];
    for piece in pieces {
        let choices = match &piece.values[..] {
            [Value::Known(text)] if piece.is_typed && !piece.is_quoted && text.contains('{') => {
                let texts = alternatives(text)?;
                texts.iter().map(|text| Piece::typed(text, false)).collect()
            }
            _ => vec![piece],
        };
        let count = variants.len() * choices.len();
        if count > MAX_ALTERNATIVES || count > 1 && count * size > MAX_SIZE {
            return None;
        }
        if choices.len() > 1 {
            let repeat = |variant| vec![variant; choices.len()];
            variants = variants.into_iter().flat_map(repeat).collect();
        }
        for (variant, choice) in variants.iter_mut().zip(choices.iter().cycle()) {
            variant.push(choice.clone());
        }
    }
    Some(variants)
}

/// Spells out each list in braces. `None` if that makes too many texts.
fn alternatives(text: &str) -> Option<Vec<String>> {
    let mut done = Vec::new();
    let mut open = vec![text.to_owned()];
    while let Some(text) = open.pop() {
        match first_braces(&text) {
            Some((before, items, after)) => {
                open.extend(
                    items
                        .iter()
                        .rev()
                        .map(|item| format!("{before}{item}{after}")),
                );
            }
            None => done.push(text),
        }
        if done.len() + open.len() > MAX_ALTERNATIVES {
            return None;
        }
    }
    Some(done)
}

/// The text before the first innermost list in braces, its items, and the text after it.
fn first_braces(text: &str) -> Option<(&str, Vec<String>, &str)> {
    if text.len() > MAX_PATH {
        return None;
    }
    let mut opening = None;
    for (index, brace) in text.match_indices(['{', '}']) {
        if brace == "{" {
            opening = Some(index);
        } else if let Some(start) = opening.take()
            && let Some(items) = items(&text[start + 1..index])
        {
            return Some((&text[..start], items, &text[index + 1..]));
        }
    }
    None
}

fn items(list: &str) -> Option<Vec<String>> {
    if list.contains(',') {
        return Some(list.split(',').map(String::from).collect());
    }
    let (from, to) = list.split_once("..")?;
    let (from, to): (u32, u32) = (from.parse().ok()?, to.parse().ok()?);
    let numbers = (from.min(to)..=from.max(to)).take(MAX_ALTERNATIVES + 1);
    Some(numbers.map(|number| number.to_string()).collect())
}
