//! Splits shell text into simple commands and their words, expanding nothing.
//!
//! A word splitter is not enough: it takes operators, subshells, substitutions and here-documents to
//! tell a command that runs from one that is only mentioned.

use std::mem::take;

use super::word::{Part, UNKNOWN, Word};

/// Bounds the memory that a line of nothing but `(` can take.
const MAX_DEPTH: usize = 256;
/// More words than any real script has. The rest is not read.
const MAX_WORDS: usize = 100_000;
/// How far the `))` of arithmetic is looked for.
const MAX_ARITHMETIC: usize = 256;

#[derive(Debug, PartialEq, Eq)]
pub enum ScriptStep {
    Command(Command),
    /// A subshell begins, or the substitution with this number.
    Enter(Option<usize>),
    Leave,
}

#[derive(Debug, Default, PartialEq, Eq)]
pub struct Command {
    pub words: Vec<Word>,
    /// The files that its output replaces.
    pub outputs: Vec<Word>,
    /// The files that its output is appended to.
    pub appends: Vec<Word>,
    /// Its here-document or here-string.
    pub input: Option<String>,
    pub ending: Ending,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Ending {
    #[default]
    Plain,
    Or,
    Pipe,
    Background,
}

/// The steps of a script, in the order in which they run, and whether they are all of them.
/// Unfinished text is taken as far as it goes.
pub fn steps(script: &str) -> (Vec<ScriptStep>, bool) {
    let mut lexer = Lexer::run(script);
    while !lexer.outer.is_empty() {
        lexer.leave();
    }
    lexer.end_command(Ending::Plain);
    (lexer.steps, lexer.rest.is_empty() && !lexer.is_too_deep)
}

/// The words of the command that a line ends in, the last one unfinished, and the quote that is open.
pub fn unfinished(line: &str) -> (Vec<String>, Option<char>) {
    let Frame {
        command,
        word,
        quote,
        ..
    } = Lexer::run(line).frame;
    (
        command
            .words
            .iter()
            .chain([&word.unwrap_or_default()])
            .map(Word::literal)
            .collect(),
        quote,
    )
}

/// What the next word is, if not an argument.
#[derive(Clone, Copy)]
enum Redirect {
    Input,
    Output,
    Append,
    /// After `>&`: a descriptor, or else a file.
    Duplicate,
    /// After `<<-`, tabs may stand before the closing line.
    HereDocument {
        skips_tabs: bool,
    },
    HereString,
}

/// The command being read at one depth.
#[derive(Default)]
struct Frame {
    command: Command,
    word: Option<Word>,
    quote: Option<char>,
    redirect: Option<Redirect>,
    /// The closing lines of the command's here-documents.
    documents: Vec<(String, bool)>,
    closer: Option<char>,
    /// For a substitution, its number.
    substitution: Option<usize>,
    /// Between `[[` and `]]`, `>` compares.
    is_test: bool,
}

#[derive(Default)]
struct Lexer<'a> {
    rest: &'a str,
    frame: Frame,
    outer: Vec<Frame>,
    /// The here-documents that begin after this line: the index of the command, and the closing line.
    documents: Vec<(usize, (String, bool))>,
    steps: Vec<ScriptStep>,
    word_count: usize,
    is_too_deep: bool,
}

impl<'a> Lexer<'a> {
    fn run(text: &'a str) -> Self {
        let mut lexer = Self {
            rest: text,
            ..Self::default()
        };
        while lexer.word_count + lexer.steps.len() < MAX_WORDS
            && let Some(c) = lexer.next()
        {
            lexer.read(c);
        }
        lexer
    }

    fn read(&mut self, c: char) {
        match (self.frame.quote, c) {
            (Some(quote), c) if c == quote => self.frame.quote = None,
            (Some('\''), c) => self.word().push(c, true),
            (_, '\\') => self.escape(),
            (_, '$') => self.dollar(),
            (_, '`') if self.frame.closer == Some('`') => self.leave(),
            (_, '`') => self.substitute('`'),
            (Some(_), c) => self.word().push(c, true),
            (None, c) => self.read_unquoted(c),
        }
    }

    fn read_unquoted(&mut self, c: char) {
        match c {
            '\'' | '"' => {
                self.add(Part::Quoted(String::new()));
                self.frame.quote = Some(c);
            }
            ' ' | '\t' | '\r' => self.end_word(),
            '\n' => {
                self.end_command(Ending::Plain);
                self.read_documents();
            }
            '#' if self.frame.word.is_none() => _ = self.take_while(|c| c != '\n'),
            '<' | '>' | '&' | '|' | '(' | ')' if self.is_in_test() => self.end_word(),
            // The `()` of a function's definition.
            '(' if self.accept(")") => {
                self.frame.word = None;
                self.frame.command.words.clear();
            }
            '(' if self.skip_arithmetic() => {}
            // The list of `name=(a b)`.
            '(' if self
                .frame
                .word
                .as_ref()
                .and_then(Word::bare)
                .is_some_and(|word| word.ends_with('=')) =>
            {
                let list = self.take_while(|c| c != ')');
                self.accept(")");
                self.add(Part::Quoted(if list.contains('$') {
                    UNKNOWN.into()
                } else {
                    list.replace(['"', '\''], "")
                }));
            }
            '(' => self.enter(')', None),
            ')' if self.frame.closer == Some(')') => self.leave(),
            '&' if self.rest.starts_with('>') => self.end_word(),
            '&' if self.accept("&") => self.end_command(Ending::Plain),
            '&' => self.end_command(Ending::Background),
            '|' if self.accept("|") => self.end_command(Ending::Or),
            '|' => self.end_command(Ending::Pipe),
            ';' | ')' => self.end_command(Ending::Plain),
            '<' | '>' if self.accept("(") => self.substitute(')'),
            '<' | '>' => self.redirect(c),
            c => self.word().push(c, false),
        }
    }

    fn next(&mut self) -> Option<char> {
        let mut chars = self.rest.chars();
        let c = chars.next();
        self.rest = chars.as_str();
        c
    }

    fn accept(&mut self, expected: &str) -> bool {
        let rest = self.rest.strip_prefix(expected);
        self.rest = rest.unwrap_or(self.rest);
        rest.is_some()
    }

    fn take_while(&mut self, keep: impl Fn(char) -> bool) -> &'a str {
        let (taken, rest) = self
            .rest
            .split_at(self.rest.find(|c| !keep(c)).unwrap_or(self.rest.len()));
        self.rest = rest;
        taken
    }

    fn word(&mut self) -> &mut Word {
        self.frame.word.get_or_insert_default()
    }

    fn add(&mut self, part: Part) {
        self.word_count += 1;
        self.word().0.push(part);
    }

    fn add_variable(&mut self, name: &str) {
        // Even in quotes, a list is several words.
        let is_quoted = self.frame.quote.is_some() && !name.ends_with("[@]") && name != "@";
        self.add(Part::Variable {
            name: name.to_owned(),
            is_quoted,
        });
    }

    fn is_in_test(&self) -> bool {
        self.frame.is_test && self.frame.word.as_ref().and_then(Word::bare) != Some("]]")
    }

    fn escape(&mut self) {
        let Some(c) = self.next().filter(|c| *c != '\n') else {
            return;
        };
        if self.frame.quote.is_some() && !"$`\"\\".contains(c) {
            self.word().push('\\', true);
        }
        self.word_count += usize::from(self.frame.quote.is_none());
        self.word().push(c, true);
    }

    fn dollar(&mut self) {
        if self.accept("(") {
            if self.skip_arithmetic() {
                self.add(Part::Output {
                    number: None,
                    is_quoted: true,
                })
            } else {
                self.substitute(')')
            }
        } else if self.accept("{") {
            let name = self.take_while(|c| c != '}');
            self.accept("}");
            self.add_variable(name);
        } else if self.frame.quote.is_none() && self.accept("'") {
            self.escaped_string();
        } else {
            match self.take_while(|c| c.is_ascii_alphanumeric() || "_@".contains(c)) {
                "" if self.rest.starts_with(['$', '*', '?', '!', '#']) => {
                    let name = String::from_iter(self.next());
                    self.add_variable(&name);
                }
                "" => self.word().push('$', true),
                name => self.add_variable(name),
            }
        }
    }

    /// `$'..'`, in which a backslash escapes even the quote.
    fn escaped_string(&mut self) {
        while let Some(c) = self.next().filter(|c| *c != '\'') {
            let escaped = if c == '\\' { self.next() } else { None };
            self.word()
                .push(escaped.map_or(c, |c| if c == 'n' { '\n' } else { c }), true);
        }
    }

    /// After a `(`, skips `(..))`. With anything between the last two, these are subshells.
    fn skip_arithmetic(&mut self) -> bool {
        let Some(inner) = self
            .rest
            .strip_prefix('(')
            .filter(|_| self.outer.len() < MAX_DEPTH)
        else {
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

    fn redirect(&mut self, direction: char) {
        // The 2 of `2>` is no argument.
        self.frame
            .word
            .take_if(|word| word.bare().is_some_and(is_descriptor));
        self.end_word();
        self.frame.redirect = Some(match direction {
            '<' if self.accept("<<") => Redirect::HereString,
            '<' if self.accept("<") => Redirect::HereDocument {
                skips_tabs: self.accept("-"),
            },
            '>' if self.accept(">") => Redirect::Append,
            '>' if self.accept("&") => Redirect::Duplicate,
            '<' => Redirect::Input,
            _ => Redirect::Output,
        });
        // `>|`, and zsh's `>!`, overwrite even where the shell is told not to.
        self.take_while(|c| ">&|!".contains(c));
    }

    fn read_documents(&mut self) {
        for (index, (closing, skips_tabs)) in take(&mut self.documents) {
            let (text, mut length) = (self.rest, 0);
            for line in text.split_inclusive('\n') {
                self.rest = &text[length + line.len()..];
                let text = if skips_tabs {
                    line.trim_start_matches('\t')
                } else {
                    line
                };
                if text.trim_end_matches(['\r', '\n']) == closing {
                    break;
                }
                length += line.len();
            }
            if let Some(ScriptStep::Command(command)) = self.steps.get_mut(index) {
                command.input = Some(text[..length].to_owned());
            }
        }
    }

    fn substitute(&mut self, closer: char) {
        self.enter(closer, Some(self.steps.len()));
    }

    fn enter(&mut self, closer: char, substitution: Option<usize>) {
        if self.outer.len() < MAX_DEPTH {
            self.outer.push(take(&mut self.frame));
            self.frame = Frame {
                closer: Some(closer),
                substitution,
                ..Frame::default()
            };
            self.steps.push(ScriptStep::Enter(substitution));
        } else {
            self.is_too_deep = true;
        }
    }

    fn leave(&mut self) {
        self.end_command(Ending::Plain);
        let substitution = self.frame.substitution;
        self.frame = self.outer.pop().unwrap_or_default();
        if substitution.is_some() {
            self.add(Part::Output {
                number: substitution,
                is_quoted: self.frame.quote.is_some(),
            });
        }
        self.steps.push(ScriptStep::Leave);
    }

    fn end_word(&mut self) {
        let Some(word) = self.frame.word.take() else {
            return;
        };
        self.word_count += 1;
        let frame = &mut self.frame;
        match frame.redirect.take() {
            Some(Redirect::Input) => {}
            Some(Redirect::Duplicate) if word.bare().is_some_and(is_descriptor) => {}
            Some(Redirect::Output | Redirect::Duplicate) => frame.command.outputs.push(word),
            Some(Redirect::Append) => frame.command.appends.push(word),
            Some(Redirect::HereDocument { skips_tabs }) => {
                frame.documents.push((word.literal(), skips_tabs))
            }
            Some(Redirect::HereString) => frame.command.input = Some(word.literal()),
            None => {
                match word.bare() {
                    Some("[[") => frame.is_test = true,
                    Some("]]") => frame.is_test = false,
                    _ => {}
                }
                frame.command.words.push(word);
            }
        }
    }

    fn end_command(&mut self, ending: Ending) {
        self.end_word();
        self.frame.redirect = None;
        self.frame.is_test = false;
        let command = Command {
            ending,
            ..take(&mut self.frame.command)
        };
        if [&command.words, &command.outputs, &command.appends]
            .iter()
            .all(|words| words.is_empty())
            && self.frame.documents.is_empty()
        {
            return;
        }
        for closing in take(&mut self.frame.documents) {
            self.documents.push((self.steps.len(), closing));
        }
        self.steps.push(ScriptStep::Command(command));
    }
}

fn is_descriptor(word: &str) -> bool {
    word == "-" || word.bytes().all(|byte| byte.is_ascii_digit())
}
