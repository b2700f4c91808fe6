//! Splits shell text into simple commands and their words, expanding nothing.
//!
//! A word splitter is not enough: it takes operators, subshells, substitutions and here-documents to
//! tell a command that runs from one that is only mentioned.

use std::iter::Peekable;
use std::str::Chars;

#[derive(Debug, PartialEq, Eq)]
pub enum Step {
    Command(Vec<String>),
    /// A subshell or a substitution begins.
    Enter,
    Leave,
    /// The next command runs only if the last one failed.
    Otherwise,
    /// A here-document of the line that has just ended.
    Document(String),
}

/// The steps of a script, in the order in which they run. Unfinished text is taken as far as it goes.
pub fn steps(script: &str) -> Vec<Step> {
    let mut lexer = Lexer::run(script);
    while !lexer.outer.is_empty() {
        lexer.leave();
    }
    lexer.end_command();
    lexer.steps
}

/// The words of the command that a line ends in, the last one unfinished, and the quote that is open.
pub fn unfinished(line: &str) -> (Vec<String>, Option<char>) {
    let Frame { mut words, word, quote, .. } = Lexer::run(line).frame;
    words.push(word.unwrap_or_default());
    (words, quote)
}

/// Whether a word such as `-am` sets this flag.
pub fn has_short_flag(word: &str, flag: char) -> bool {
    word.strip_prefix('-')
        .is_some_and(|flags| flags.contains(flag) && flags.chars().all(|c| c.is_ascii_alphabetic()))
}

/// What the next word is, if not an argument.
#[derive(Clone, Copy)]
enum Redirect {
    Target,
    HereDocument,
}

/// The command being read at one depth.
#[derive(Default)]
struct Frame {
    words: Vec<String>,
    word: Option<String>,
    quote: Option<char>,
    redirect: Option<Redirect>,
    closer: Option<char>,
    is_arithmetic: bool,
}

struct Lexer<'a> {
    chars: Peekable<Chars<'a>>,
    frame: Frame,
    outer: Vec<Frame>,
    /// The closing lines of the here-documents that begin after this line.
    documents: Vec<String>,
    steps: Vec<Step>,
}

/// Bounds the memory that a line of nothing but `(` can take.
const MAX_DEPTH: usize = 256;

impl<'a> Lexer<'a> {
    fn run(text: &'a str) -> Self {
        let mut lexer = Self {
            chars: text.chars().peekable(),
            frame: Frame::default(),
            outer: Vec::new(),
            documents: Vec::new(),
            steps: Vec::new(),
        };
        while let Some(c) = lexer.chars.next() {
            lexer.take(c);
        }
        lexer
    }

    fn take(&mut self, c: char) {
        match (self.frame.quote, c) {
            (Some(quote), c) if c == quote => self.frame.quote = None,
            (Some('\''), c) => self.push(c),
            (_, '\\') => self.escape(),
            (_, '$') if self.accept('(') => self.substitute(')'),
            (_, '`') if self.frame.closer == Some('`') => self.leave(),
            (_, '`') => self.substitute('`'),
            (Some(_), c) => self.push(c),
            (None, c) => self.take_unquoted(c),
        }
    }

    fn take_unquoted(&mut self, c: char) {
        match c {
            '\'' | '"' => {
                self.frame.word.get_or_insert_default();
                self.frame.quote = Some(c);
            }
            '$' if self.accept('\'') => self.escaped_string(),
            ' ' | '\t' | '\r' => self.end_word(),
            '\n' => {
                self.end_command();
                self.read_documents();
            }
            // The `()` of a function's definition.
            '(' if self.accept(')') => self.frame = Frame { closer: self.frame.closer, ..Frame::default() },
            '(' => self.enter(')'),
            ')' if self.frame.closer == Some(')') => self.leave(),
            _ if self.frame.is_arithmetic => {}
            '#' if self.frame.word.is_none() => while self.chars.next_if(|c| *c != '\n').is_some() {},
            '&' if self.chars.peek() == Some(&'>') => self.end_word(),
            '&' if self.accept('&') => self.end_command(),
            '|' if self.accept('|') => {
                self.end_command();
                self.steps.push(Step::Otherwise);
            }
            // A command in a pipeline or in the background has a subshell of its own.
            '&' | '|' => {
                self.steps.push(Step::Enter);
                self.end_command();
                self.steps.push(Step::Leave);
            }
            ';' | ')' => self.end_command(),
            '<' | '>' => self.redirect(c),
            c => self.push(c),
        }
    }

    fn accept(&mut self, expected: char) -> bool {
        self.chars.next_if_eq(&expected).is_some()
    }

    fn push(&mut self, c: char) {
        self.frame.word.get_or_insert_default().push(c);
    }

    fn escape(&mut self) {
        match self.chars.next() {
            None | Some('\n') => {}
            Some(c) if self.frame.quote.is_some() && !"$`\"\\".contains(c) => {
                "\\".chars().chain([c]).for_each(|c| self.push(c))
            }
            Some(c) => self.push(c),
        }
    }

    /// `$'..'`, in which a backslash escapes even the quote.
    fn escaped_string(&mut self) {
        while let Some(c) = self.chars.next().filter(|c| *c != '\'') {
            let escaped = if c == '\\' { self.chars.next() } else { None };
            self.push(escaped.unwrap_or(c));
        }
    }

    fn redirect(&mut self, direction: char) {
        // The 2 of `2>` is no argument.
        self.frame.word.take_if(|word| word.bytes().all(|byte| byte.is_ascii_digit()));
        self.end_word();
        let is_document = direction == '<' && self.accept('<') && !self.accept('<');
        while self.chars.next_if(|c| if is_document { *c == '-' } else { ">&|".contains(*c) }).is_some() {}
        if self.chars.peek() != Some(&'(') {
            self.frame.redirect = Some(if is_document { Redirect::HereDocument } else { Redirect::Target });
        }
    }

    fn read_documents(&mut self) {
        for closing in std::mem::take(&mut self.documents) {
            let mut body = String::new();
            while self.chars.peek().is_some() {
                let line: String = self.chars.by_ref().take_while(|c| *c != '\n').collect();
                if line.trim() == closing {
                    break;
                }
                body.extend([&line, "\n"]);
            }
            self.steps.push(Step::Document(body));
        }
    }

    /// The word that holds a substitution keeps a `$`, as the sign that its value is not known.
    fn substitute(&mut self, closer: char) {
        self.push('$');
        self.enter(closer);
    }

    fn enter(&mut self, closer: char) {
        if self.outer.len() < MAX_DEPTH {
            let is_arithmetic =
                closer == ')' && (self.frame.is_arithmetic || self.chars.peek() == Some(&'('));
            self.outer.push(std::mem::replace(
                &mut self.frame,
                Frame { closer: Some(closer), is_arithmetic, ..Frame::default() },
            ));
            self.steps.push(Step::Enter);
        }
    }

    fn leave(&mut self) {
        self.end_command();
        self.frame = self.outer.pop().unwrap_or_default();
        self.steps.push(Step::Leave);
    }

    fn end_word(&mut self) {
        let Some(word) = self.frame.word.take() else { return };
        match self.frame.redirect.take() {
            None => self.frame.words.push(word),
            Some(Redirect::HereDocument) => self.documents.push(word),
            Some(Redirect::Target) => {}
        }
    }

    fn end_command(&mut self) {
        self.end_word();
        self.frame.redirect = None;
        if !self.frame.words.is_empty() {
            self.steps.push(Step::Command(std::mem::take(&mut self.frame.words)));
        }
    }
}
