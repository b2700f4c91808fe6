//! Reads an agent's command line, in order to recognise it. The words are never shown.

/// A constant list of options, subcommands or file names.
pub type NameList = &'static [&'static str];

/// The words of a command line after the program's name.
#[derive(PartialEq, Eq)]
pub struct AgentArguments<'a> {
    words: Vec<&'a str>,
    /// The options that take the next word as their value.
    options_with_value: NameList,
}

impl<'a> AgentArguments<'a> {
    pub fn new(words: Vec<&'a str>, options_with_value: NameList) -> Self {
        Self {
            words,
            options_with_value,
        }
    }

    /// Whether one of these options is given, with or without a value.
    pub fn has_option(&self, options: NameList) -> bool {
        self.words.iter().any(|word| {
            let name = word.split('=').next().unwrap_or(word);
            word.starts_with('-') && options.contains(&name)
        })
    }

    /// The value of the first of these options that is given, as `--name=value` or `--name value`.
    pub fn option_value(&self, options: NameList) -> Option<&'a str> {
        for (index, word) in self.words.iter().enumerate() {
            match word.split_once('=') {
                Some((name, value)) if options.contains(&name) => return Some(value),
                None if options.contains(word) => return self.words.get(index + 1).copied(),
                _ => {}
            }
        }
        None
    }

    /// The words that are neither options nor their values, each with its position.
    pub fn operands(&self) -> impl Iterator<Item = (usize, &'a str)> {
        let words = self.words.iter().copied().enumerate();
        words.filter(|(index, word)| !word.starts_with('-') && !self.is_value_at(*index))
    }

    fn is_value_at(&self, index: usize) -> bool {
        index > 0 && self.options_with_value.contains(&self.words[index - 1])
    }

    /// The first operand.
    pub fn subcommand(&self) -> Option<&'a str> {
        let (_, word) = self.operands().next()?;
        Some(word)
    }

    /// Whether one of the options, or the subcommand, is among these `names`.
    pub fn has_option_or_subcommand(&self, names: NameList) -> bool {
        self.has_option(names) || self.subcommand().is_some_and(|word| names.contains(&word))
    }
}
