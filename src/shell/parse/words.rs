//! Parses words: their quotes, variables and substitutions.

use super::parser::{METACHARACTERS, Parser};
use crate::shell::syntax::{Part, Word, is_name_character};

/// How far the `))` of arithmetic is looked for.
const MAX_ARITHMETIC: usize = 256;

impl Parser<'_> {
    /// Parses the next word on this line, if there is one.
    pub fn word(&mut self) -> Option<Word> {
        self.skip_blanks();
        let word = self.word_here();
        if word.0.is_empty() { None } else { Some(word) }
    }

    /// Parses a word that may be empty, as after `name=`.
    pub fn word_here(&mut self) -> Word {
        let mut word = Word::default();
        while self.unquoted_part(&mut word) {
            self.count_node();
        }
        word
    }

    /// Adds a part to the word. Returns false at the word's end.
    fn unquoted_part(&mut self, word: &mut Word) -> bool {
        if self.is_at_process_substitution() {
            self.take(2);
            word.0.push(Part::Process(self.parenthesized()));
        } else if self.accept("'") {
            word.push(self.take_until(|c| c == '\''), true);
            self.close_quote("'");
        } else if self.accept("$'") {
            self.escaped_string(word);
        } else if self.accept("\"") || self.accept("$\"") {
            self.quoted_text(word, Some('"'));
            self.close_quote("\"");
        } else if self.accept("\\") {
            if !self.accept("\n") {
                word.push(self.take_one(), true);
            }
        } else if self.rest.starts_with(['$', '`']) {
            self.expansion(word, false);
        } else {
            let text = self.take_until(|c| METACHARACTERS.contains(&c) || "'\"\\$`".contains(c));
            if text.is_empty() {
                return false;
            }
            word.push(text, false);
        }
        true
    }

    pub fn is_at_process_substitution(&self) -> bool {
        self.rest.starts_with("<(") || self.rest.starts_with(">(")
    }

    fn close_quote(&mut self, quote: &str) {
        if !self.accept(quote) && self.open_quote.is_none() {
            self.open_quote = quote.chars().next();
        }
    }

    /// Parses text in which only `$`, backticks and backslashes are special, up to `closing`.
    pub fn quoted_text(&mut self, word: &mut Word, closing: Option<char>) {
        // Even empty quotes make a word.
        word.push("", true);
        loop {
            let text = self.take_until(|c| "\\$`".contains(c) || Some(c) == closing);
            word.push(text, true);
            if self.accept("\\") {
                match self.peek() {
                    Some('\n') => _ = self.take_one(),
                    Some('$' | '`' | '"' | '\\') => word.push(self.take_one(), true),
                    _ => word.push("\\", true),
                }
            } else if self.rest.starts_with(['$', '`']) {
                self.expansion(word, true);
                self.count_node();
            } else {
                return;
            }
        }
    }

    /// Parses the rest of `$'..'`, in which a backslash escapes even the quote.
    fn escaped_string(&mut self, word: &mut Word) {
        loop {
            word.push(self.take_until(|c| c == '\'' || c == '\\'), true);
            if !self.accept("\\") {
                return self.close_quote("'");
            }
            let escaped = match self.take_one() {
                "n" => "\n",
                "t" => "\t",
                other => other,
            };
            word.push(escaped, true);
        }
    }

    /// Parses what begins with `$` or a backtick.
    fn expansion(&mut self, word: &mut Word, is_quoted: bool) {
        if self.accept("`") {
            let text = self.backticked_text();
            let script = self.within(&text, |parser| parser.whole_script());
            return word.0.push(Part::Substitution { script, is_quoted });
        }
        self.accept("$");
        if self.skip_arithmetic() {
            word.0.push(Part::Arithmetic);
        } else if self.accept("(") {
            let script = self.parenthesized();
            word.0.push(Part::Substitution { script, is_quoted });
        } else if let Some(spelled) = self.parameter() {
            word.0.push(Part::Parameter { spelled, is_quoted });
        } else {
            word.push("$", true);
        }
    }

    fn backticked_text(&mut self) -> String {
        let mut text = String::new();
        loop {
            text += self.take_until(|c| c == '`' || c == '\\');
            if self.take_one() != "\\" {
                return text;
            }
            if !self.rest.starts_with(['`', '$', '\\']) {
                text.push('\\');
            }
            text += self.take_one();
        }
    }

    fn parameter(&mut self) -> Option<String> {
        if self.accept("{") {
            return Some(self.braced_text());
        }
        let name = match self.peek()? {
            '0'..='9' | '@' | '*' | '#' | '?' | '$' | '!' => self.take_one(),
            c if is_name_character(c) => self.take_until(|c| !is_name_character(c)),
            _ => return None,
        };
        Some(name.to_owned())
    }

    /// The text up to the `}` that closes a `${`.
    fn braced_text(&mut self) -> String {
        let mut text = String::new();
        let mut depth = 0;
        loop {
            text += self.take_until(|c| c == '{' || c == '}');
            let brace = self.take_one();
            match brace {
                "{" => depth += 1,
                "}" if depth > 0 => depth -= 1,
                _ => return text,
            }
            text += brace;
        }
    }

    /// Skips `((..))`. With anything between the last two parentheses, these are subshells.
    pub fn skip_arithmetic(&mut self) -> bool {
        let Some(inner) = self.rest.strip_prefix("((") else {
            return false;
        };
        let mut depth = 0;
        for (index, byte) in inner.bytes().enumerate().take(MAX_ARITHMETIC) {
            match byte {
                b'(' => depth += 1,
                b')' if depth > 0 => depth -= 1,
                b')' if inner[index..].starts_with("))") => {
                    self.rest = &inner[index + 2..];
                    return true;
                }
                b')' => break,
                _ => {}
            }
        }
        false
    }
}
