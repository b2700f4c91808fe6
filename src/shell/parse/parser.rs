//! The parser's place in the text, and its limits.

use std::cell::OnceCell;
use std::rc::Rc;

use crate::shell::syntax::HereDocument;

/// No real script nests deeper.
const MAX_DEPTH: usize = 48;
/// No real script has more words and commands.
const MAX_NODES: usize = 100_000;
/// These end a word, unless they are quoted.
pub const METACHARACTERS: [char; 11] = [' ', '\t', '\r', '\n', ';', '&', '|', '(', ')', '<', '>'];

/// A here-document whose text begins on the next line.
pub struct AwaitedDocument {
    pub slot: Rc<OnceCell<HereDocument>>,
    pub closing_line: String,
    /// After `<<-`, tabs may stand before each line.
    pub skips_tabs: bool,
    /// The closing line was given without quotes.
    pub is_expanded: bool,
}

#[derive(Default)]
pub struct Parser<'a> {
    pub rest: &'a str,
    pub awaited: Vec<AwaitedDocument>,
    /// A limit was reached, and the rest of the text was not read.
    pub is_cut: bool,
    /// If set, this takes the words of the innermost command that the text ends in.
    pub last_words: Option<Vec<String>>,
    /// The innermost quote that the text ends in.
    pub open_quote: Option<char>,
    depth: usize,
    nodes: usize,
}

impl<'a> Parser<'a> {
    pub fn new(text: &'a str) -> Self {
        Self {
            rest: text,
            ..Self::default()
        }
    }

    pub fn peek(&self) -> Option<char> {
        self.rest.chars().next()
    }

    /// Takes the next character, or nothing at the end.
    pub fn take_one(&mut self) -> &'a str {
        self.take(self.peek().map_or(0, char::len_utf8))
    }

    pub fn take(&mut self, length: usize) -> &'a str {
        let (taken, rest) = self.rest.split_at(length);
        self.rest = rest;
        taken
    }

    pub fn take_until(&mut self, is_end: impl Fn(char) -> bool) -> &'a str {
        self.take(self.rest.find(is_end).unwrap_or(self.rest.len()))
    }

    pub fn accept(&mut self, expected: &str) -> bool {
        let is_there = self.rest.starts_with(expected);
        if is_there {
            self.take(expected.len());
        }
        is_there
    }

    pub fn is_at_keyword(&self, keyword: &str) -> bool {
        self.rest
            .strip_prefix(keyword)
            .is_some_and(|after| after.is_empty() || after.starts_with(METACHARACTERS))
    }

    pub fn accept_keyword(&mut self, keyword: &str) -> bool {
        self.skip_blanks();
        self.is_at_keyword(keyword) && self.accept(keyword)
    }

    /// Skips spaces, continued lines and a comment.
    pub fn skip_blanks(&mut self) {
        loop {
            self.take_until(|c| !matches!(c, ' ' | '\t' | '\r'));
            if !self.accept("\\\n") && !self.accept("\\\r\n") {
                break;
            }
        }
        if self.rest.starts_with('#') {
            self.take_until(|c| c == '\n');
        }
    }

    /// Counts a word, a part or a command against the limit.
    pub fn count_node(&mut self) {
        self.nodes += 1;
        if self.nodes > MAX_NODES {
            self.give_up();
        }
    }

    /// Parses something that may hold more of its own kind.
    pub fn nested<T>(&mut self, parse: impl FnOnce(&mut Self) -> T) -> T {
        if self.depth >= MAX_DEPTH {
            self.give_up();
        }
        self.depth += 1;
        let parsed = parse(self);
        self.depth -= 1;
        parsed
    }

    /// Parses a text of its own, such as a here-document, within the same limits.
    pub fn within<T>(&mut self, text: &str, parse: impl FnOnce(&mut Parser<'_>) -> T) -> T {
        let mut inner = Parser {
            depth: self.depth,
            nodes: self.nodes,
            ..Parser::new(text)
        };
        let parsed = inner.nested(parse);
        self.nodes = inner.nodes;
        self.is_cut |= inner.is_cut;
        parsed
    }

    fn give_up(&mut self) {
        self.is_cut = true;
        self.rest = "";
    }
}
