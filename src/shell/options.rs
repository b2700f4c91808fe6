//! Sorts a program's arguments into options and operands, as `getopt` does.
//!
//! Options are named without dashes, in lists such as `["m", "message"]`. In a list of those that take a
//! value, `i?` takes one only if it is joined, as in `-i.bak`.

#[derive(Default)]
pub struct Options<'a> {
    given: Vec<(&'a str, &'a str)>,
    pub operands: Vec<&'a str>,
    /// How many of the operands stand before `--`, if that is there.
    pub dashes: Option<usize>,
}

impl<'a> Options<'a> {
    /// Options may follow operands.
    pub fn parse(mut words: &[&'a str], valued: &[&str]) -> Self {
        let mut options = Self::default();
        while let [first, rest @ ..] = words {
            words = rest;
            if *first == "--" {
                options.dashes = Some(options.operands.len());
                options.operands.extend(rest);
                break;
            } else if is_option(first) {
                options.read(first, &mut words, valued);
            } else {
                options.operands.push(first);
            }
        }
        options
    }

    /// The options before the first operand, and the words from there on.
    pub fn leading<'w>(mut words: &'w [&'a str], valued: &[&str]) -> (Self, &'w [&'a str]) {
        let mut options = Self::default();
        while let [first, rest @ ..] = words
            && is_option(first)
        {
            words = rest;
            if *first == "--" {
                break;
            }
            options.read(first, &mut words, valued);
        }
        (options, words)
    }

    fn read(&mut self, word: &'a str, following: &mut &[&'a str], valued: &[&str]) {
        let mut next = || following.split_off_first().copied().unwrap_or_default();
        if let Some(long) = word.strip_prefix("--") {
            self.given.push(match long.split_once('=') {
                Some(joined) => joined,
                None if valued.contains(&long) => (long, next()),
                None => (long, ""),
            });
            return;
        }
        // No program has more letters to join, so the rest is a value.
        for (index, letter) in word.char_indices().skip(1).take(52) {
            let (name, joined) = word[index..].split_at(letter.len_utf8());
            if valued.contains(&name) {
                return self
                    .given
                    .push((name, if joined.is_empty() { next() } else { joined }));
            } else if valued
                .iter()
                .any(|known| known.strip_suffix('?') == Some(name))
            {
                return self.given.push((name, joined));
            }
            self.given.push((name, ""));
        }
    }

    pub fn has(&self, names: &[&str]) -> bool {
        self.value(names).is_some()
    }

    /// The value of the last of these options.
    pub fn value(&self, names: &[&str]) -> Option<&'a str> {
        self.values(names).last()
    }

    pub fn values(&self, names: &[&str]) -> impl Iterator<Item = &'a str> {
        self.given
            .iter()
            .filter(move |(name, _)| names.contains(name))
            .map(|(_, value)| *value)
    }

    /// Whether the first operand is one of these words.
    pub fn action_is(&self, words: &[&str]) -> bool {
        self.operands
            .first()
            .is_some_and(|action| words.contains(action))
    }
}

fn is_option(word: &str) -> bool {
    word.len() > 1 && word.starts_with('-')
}
