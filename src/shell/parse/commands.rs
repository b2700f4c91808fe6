//! Parses lists, pipelines and commands.

use std::rc::Rc;

use super::parser::{METACHARACTERS, Parser};
use crate::shell::syntax::{
    Assignment, Command, CommandKind, Connector, Pipeline, Redirect, Script, SimpleCommand,
    Statement, Word, is_name_character,
};

/// Each of these ends the list before it.
const CLOSING_KEYWORDS: &[&str] = &["then", "elif", "else", "fi", "do", "done", "esac", "}"];
/// These end an arm of a `case`.
const ARM_ENDINGS: [&str; 3] = [";;&", ";;", ";&"];

impl Parser<'_> {
    /// Parses all of the text, and skips whatever closes nothing.
    pub fn whole_script(&mut self) -> Script {
        let mut script = self.list();
        while !self.rest.is_empty() {
            if self.take_until(|c| METACHARACTERS.contains(&c)).is_empty() {
                self.take_one();
            }
            script.extend(self.list());
        }
        script
    }

    /// Parses the list after a `(`, and its `)`.
    pub fn parenthesized(&mut self) -> Script {
        let script = self.list();
        self.accept(")");
        script
    }

    /// Parses statements up to whatever closes them.
    fn list(&mut self) -> Script {
        self.nested(|parser| {
            let mut script = Vec::new();
            loop {
                parser.skip_line_breaks();
                if parser.is_at_end_of_list() {
                    return script;
                }
                script.push(parser.statement());
            }
        })
    }

    fn list_until(&mut self, keyword: &str) -> Script {
        let script = self.list();
        self.accept_keyword(keyword);
        script
    }

    fn is_at_end_of_list(&self) -> bool {
        matches!(self.peek(), None | Some(')'))
            || self.is_at_end_of_arm()
            || CLOSING_KEYWORDS.iter().any(|word| self.is_at_keyword(word))
    }

    fn is_at_end_of_arm(&self) -> bool {
        ARM_ENDINGS.iter().any(|end| self.rest.starts_with(end))
    }

    fn skip_line_breaks(&mut self) {
        self.skip_blanks();
        while self.accept("\n") {
            self.read_awaited_documents();
            self.skip_blanks();
        }
    }

    fn statement(&mut self) -> Statement {
        let first = self.pipeline();
        let mut rest = Vec::new();
        loop {
            let connector = if self.accept("&&") {
                Connector::And
            } else if self.accept("||") {
                Connector::Or
            } else {
                break;
            };
            self.skip_line_breaks();
            rest.push((connector, self.pipeline()));
        }
        let is_background = self.accept("&");
        if !self.is_at_end_of_arm() {
            self.accept(";");
        }
        Statement {
            first,
            rest,
            is_background,
        }
    }

    fn pipeline(&mut self) -> Pipeline {
        if self.accept_keyword("time") {
            self.accept_keyword("-p");
        }
        let is_negated = self.accept_keyword("!");
        let mut commands = vec![self.command()];
        while !self.rest.starts_with("||") && (self.accept("|&") || self.accept("|")) {
            self.skip_line_breaks();
            commands.push(self.command());
        }
        Pipeline {
            is_negated,
            commands,
        }
    }

    fn command(&mut self) -> Command {
        self.count_node();
        let mut redirects = Vec::new();
        let kind = match self.compound_command() {
            Some(kind) => kind,
            None => self.simple_command(&mut redirects),
        };
        while self.redirect(&mut redirects) {}
        Command { kind, redirects }
    }

    fn compound_command(&mut self) -> Option<CommandKind> {
        self.skip_blanks();
        Some(if self.skip_arithmetic() {
            CommandKind::Arithmetic
        } else if self.accept("(") {
            CommandKind::Subshell(self.parenthesized())
        } else if self.accept_keyword("{") {
            CommandKind::Group(self.list_until("}"))
        } else if self.accept_keyword("if") {
            self.if_command()
        } else if self.accept_keyword("while") || self.accept_keyword("until") {
            CommandKind::While {
                condition: self.list_until("do"),
                body: self.list_until("done"),
            }
        } else if self.accept_keyword("for") || self.accept_keyword("select") {
            self.for_command()
        } else if self.accept_keyword("case") {
            self.case_command()
        } else if self.accept_keyword("function") {
            let name = self.word().unwrap_or_default().as_typed();
            self.accept_empty_parentheses();
            self.function(name)
        } else if self.accept_keyword("[[") {
            self.test_command()
        } else {
            return None;
        })
    }

    fn if_command(&mut self) -> CommandKind {
        let mut branches = vec![(self.list_until("then"), self.list())];
        while self.accept_keyword("elif") {
            self.count_node();
            branches.push((self.list_until("then"), self.list()));
        }
        self.accept_keyword("else");
        CommandKind::If {
            branches,
            otherwise: self.list_until("fi"),
        }
    }

    fn for_command(&mut self) -> CommandKind {
        self.skip_blanks();
        let is_counted = self.skip_arithmetic();
        let mut name = String::new();
        let mut values = vec![Word::variable("_")];
        if !is_counted {
            name = self.word().unwrap_or_default().as_typed();
            self.skip_line_breaks();
            values = if self.accept_keyword("in") {
                self.words()
            } else {
                vec![Word::variable("@")]
            };
        }
        self.skip_blanks();
        self.accept(";");
        self.skip_line_breaks();
        self.accept_keyword("do");
        CommandKind::For {
            name,
            values,
            body: self.list_until("done"),
        }
    }

    fn case_command(&mut self) -> CommandKind {
        let subject = self.word().unwrap_or_default();
        self.skip_line_breaks();
        self.accept_keyword("in");
        let mut arms = Vec::new();
        loop {
            self.skip_line_breaks();
            if self.accept_keyword("esac") {
                break;
            }
            self.accept("(");
            let mut patterns = self.words();
            while self.accept("|") {
                patterns.extend(self.words());
            }
            if patterns.is_empty() || !self.accept(")") {
                break;
            }
            arms.push((patterns, self.list()));
            ARM_ENDINGS.iter().any(|ending| self.accept(ending));
        }
        CommandKind::Case { subject, arms }
    }

    fn function(&mut self, name: String) -> CommandKind {
        self.skip_line_breaks();
        let body = Rc::new(self.nested(Self::command));
        CommandKind::Function { name, body }
    }

    fn accept_empty_parentheses(&mut self) -> bool {
        self.skip_blanks();
        self.accept("()") || self.accept("( )")
    }

    /// Between `[[` and `]]`, the shell's operators are ordinary words.
    fn test_command(&mut self) -> CommandKind {
        let mut command = SimpleCommand::default();
        command.words.push(bare_word("test"));
        while !self.accept_keyword("]]") && !matches!(self.peek(), None | Some(';')) {
            self.count_node();
            let word = self.word().unwrap_or_else(|| bare_word(self.take_one()));
            command.words.push(word);
        }
        CommandKind::Simple(command)
    }

    fn simple_command(&mut self, redirects: &mut Vec<Redirect>) -> CommandKind {
        let mut command = SimpleCommand::default();
        loop {
            if self.redirect(redirects) {
                continue;
            }
            if let Some(assignment) = self.assignment_to(&command) {
                command.assignments.push(assignment);
            } else if let Some(word) = self.word() {
                command.words.push(word);
            } else {
                break;
            }
        }
        if let [name] = &command.words[..]
            && self.accept_empty_parentheses()
        {
            return self.function(name.as_typed());
        }
        if self.rest.is_empty()
            && let Some(words) = &mut self.last_words
            && words.is_empty()
        {
            words.extend(command.words.iter().map(Word::as_typed));
        }
        CommandKind::Simple(command)
    }

    /// Parses an assignment, where one may stand: before a program, or after `export` and the like.
    fn assignment_to(&mut self, command: &SimpleCommand) -> Option<Assignment> {
        if let Some(first) = command.words.first()
            && !first.bare().is_some_and(is_declaration)
        {
            return None;
        }
        let start = self.rest;
        let name = self.take_until(|c| !is_name_character(c));
        let appends = self.accept("+");
        if name.is_empty() || !self.accept("=") {
            self.rest = start;
            return None;
        }
        self.count_node();
        let is_list = self.accept("(");
        let mut words = Vec::new();
        if is_list {
            while let Some(word) = self.word_on_any_line() {
                words.push(word);
            }
            self.accept(")");
        } else {
            words.push(self.word_here());
        }
        Some(Assignment {
            name: name.to_owned(),
            words,
            is_list,
            appends,
        })
    }

    fn word_on_any_line(&mut self) -> Option<Word> {
        self.skip_line_breaks();
        self.word()
    }

    fn words(&mut self) -> Vec<Word> {
        std::iter::from_fn(|| self.word()).collect()
    }
}

fn is_declaration(program: &str) -> bool {
    matches!(
        program,
        "export" | "local" | "declare" | "typeset" | "readonly"
    )
}

fn bare_word(text: &str) -> Word {
    let mut word = Word::default();
    word.push(text, false);
    word
}
