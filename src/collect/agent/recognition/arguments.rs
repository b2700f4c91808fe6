//! What an agent was told on its command line. That is for recognising it, never for showing.

/// Lists of options are written as one string, with spaces between them.
pub type List = &'static str;

pub fn is_in(list: List, word: &str) -> bool {
    list.split(' ').any(|item| item == word) && !word.is_empty()
}

pub struct Arguments<'a> {
    words: Vec<&'a str>,
    /// The options that take the next word as their value.
    valued: List,
}

impl<'a> Arguments<'a> {
    pub fn new(words: Vec<&'a str>, valued: List) -> Self {
        Self { words, valued }
    }

    /// Whether one of these options is given, with or without a value.
    pub fn has(&self, options: List) -> bool {
        self.words
            .iter()
            .any(|word| word.starts_with('-') && is_in(options, word.split('=').next().unwrap_or(word)))
    }

    /// Where the first word is that is neither an option nor the value of one.
    pub fn operand_position(&self) -> Option<usize> {
        let is_value = |index: usize| index > 0 && is_in(self.valued, self.words[index - 1]);
        (0..self.words.len()).find(|&index| !self.words[index].starts_with('-') && !is_value(index))
    }

    pub fn subcommand(&self) -> Option<&'a str> {
        Some(self.words[self.operand_position()?])
    }

    /// Whether the subcommand, or one of the options, is in the list.
    pub fn has_any(&self, list: List) -> bool {
        self.has(list) || self.subcommand().is_some_and(|command| is_in(list, command))
    }
}
