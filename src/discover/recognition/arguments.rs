//! What an agent was told on its command line. That is for recognising it, never for showing.

pub type List = &'static [&'static str];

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
        self.words.iter().any(|word| {
            word.starts_with('-') && options.contains(&word.split('=').next().unwrap_or(word))
        })
    }

    /// The value of the first of these options that is given.
    pub fn value(&self, options: List) -> Option<&'a str> {
        self.words
            .iter()
            .enumerate()
            .find_map(|(index, word)| match word.split_once('=') {
                Some((option, value)) => options.contains(&option).then_some(value),
                None => self
                    .words
                    .get(index + 1)
                    .copied()
                    .filter(|_| options.contains(word)),
            })
    }

    /// The words that are neither options nor their values, each with its position.
    pub fn operands(&self) -> impl Iterator<Item = (usize, &'a str)> {
        let is_value = |index: usize| index > 0 && self.valued.contains(&self.words[index - 1]);
        self.words
            .iter()
            .copied()
            .enumerate()
            .filter(move |(index, word)| !word.starts_with('-') && !is_value(*index))
    }

    pub fn subcommand(&self) -> Option<&'a str> {
        Some(self.operands().next()?.1)
    }

    /// Whether the subcommand, or one of the options, is in the list.
    pub fn has_any(&self, list: List) -> bool {
        self.has(list)
            || self
                .subcommand()
                .is_some_and(|command| list.contains(&command))
    }
}
