//! Sorts a program's arguments into options and operands, as `getopt` does.
//!
//! Options are named without dashes, in lists such as `"m message"`. In a list of those that take a
//! value, `i?` takes one only if it is joined, as in `-i.bak`.

use super::value::{Value, texts};

/// No program has more letters to join in one word, so the rest is a value.
const MAX_JOINED_LETTERS: usize = 52;

#[derive(Default)]
pub struct Options<'a> {
    given: Vec<(&'a str, Value)>,
    pub operands: Vec<&'a Value>,
    /// How many of the operands stand before `--`, if that is there.
    pub dashes: Option<usize>,
}

impl<'a> Options<'a> {
    /// Options may follow operands.
    pub fn parse(mut words: &'a [Value], valued: &str) -> Self {
        let mut options = Self::default();
        while let Some(word) = words.split_off_first() {
            if word.is("--") {
                options.dashes = Some(options.operands.len());
                options.operands.extend(words);
                break;
            } else if is_option(word) {
                options.read(word, &mut words, valued);
            } else {
                options.operands.push(word);
            }
        }
        options
    }

    /// The options before the first operand, and the words from there on.
    pub fn leading(mut words: &'a [Value], valued: &str) -> (Self, &'a [Value]) {
        let mut options = Self::default();
        while let [word, rest @ ..] = words
            && is_option(word)
        {
            words = rest;
            if word.is("--") {
                break;
            }
            options.read(word, &mut words, valued);
        }
        (options, words)
    }

    fn read(&mut self, word: &'a Value, following: &mut &[Value], valued: &str) {
        let mut next = || {
            following
                .split_off_first()
                .map_or(Value::EMPTY, Value::clone)
        };
        let text = word.text();
        if let Some(long) = text.strip_prefix("--") {
            return self.given.push(match long.split_once('=') {
                Some((name, joined)) => (name, word.with_text(joined)),
                None if is_among(long, valued) => (long, next()),
                None => (long, Value::EMPTY),
            });
        }
        for (index, letter) in text.char_indices().skip(1).take(MAX_JOINED_LETTERS) {
            let (name, joined) = text[index..].split_at(letter.len_utf8());
            if is_among(name, valued) && joined.is_empty() {
                return self.given.push((name, next()));
            }
            if valued
                .split(' ')
                .any(|known| known.trim_end_matches('?') == name)
            {
                return self.given.push((name, word.with_text(joined)));
            }
            self.given.push((name, Value::EMPTY));
        }
    }

    pub fn has(&self, names: &str) -> bool {
        self.value(names).is_some()
    }

    /// The value of the last of these options.
    pub fn value(&self, names: &str) -> Option<&Value> {
        let mut given = self.given.iter();
        let (_, value) = given.rfind(|(name, _)| is_among(name, names))?;
        Some(value)
    }

    pub fn values(&self, names: &str) -> Vec<&Value> {
        let given = self.given.iter().filter(|(name, _)| is_among(name, names));
        given.map(|(_, value)| value).collect()
    }

    /// The name of each option that was given.
    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.given.iter().map(|(name, _)| *name)
    }

    pub fn operand_texts(&self) -> Vec<&'a str> {
        texts(self.operands.iter().copied())
    }

    /// Whether the first operand is one of these words.
    pub fn action_is(&self, words: &str) -> bool {
        self.operands
            .first()
            .is_some_and(|action| is_among(action.text(), words))
    }
}

/// Whether a word is in a list that spaces part.
pub fn is_among(word: &str, list: &str) -> bool {
    list.split_ascii_whitespace().any(|listed| listed == word)
}

fn is_option(word: &Value) -> bool {
    word.text().len() > 1 && word.text().starts_with('-')
}
