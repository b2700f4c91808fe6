//! The syntax tree of a shell script.

use std::cell::OnceCell;
use std::rc::Rc;

pub type Script = Vec<Statement>;

/// Pipelines that `&&` and `||` join.
pub struct Statement {
    pub first: Pipeline,
    pub rest: Vec<(Connector, Pipeline)>,
    pub is_background: bool,
}

#[derive(Clone, Copy)]
pub enum Connector {
    And,
    Or,
}

pub struct Pipeline {
    pub is_negated: bool,
    pub commands: Vec<Command>,
}

pub struct Command {
    pub kind: CommandKind,
    pub redirects: Vec<Redirect>,
}

pub enum CommandKind {
    Simple(SimpleCommand),
    Group(Script),
    Subshell(Script),
    If {
        /// Each condition, with the script that follows its `then`.
        branches: Vec<(Script, Script)>,
        otherwise: Script,
    },
    /// A `while` or an `until`.
    While {
        condition: Script,
        body: Script,
    },
    For {
        name: String,
        values: Vec<Word>,
        body: Script,
    },
    Case {
        subject: Word,
        /// Each list of patterns, with its script.
        arms: Vec<(Vec<Word>, Script)>,
    },
    Function {
        name: String,
        body: Rc<Command>,
    },
    Arithmetic,
}

#[derive(Default)]
pub struct SimpleCommand {
    pub assignments: Vec<Assignment>,
    pub words: Vec<Word>,
}

pub struct Assignment {
    pub name: String,
    /// One word, or the items of `name=(a b)`.
    pub words: Vec<Word>,
    pub is_list: bool,
    /// The assignment is written with `+=`.
    pub appends: bool,
}

pub enum Redirect {
    Input(Word),
    Output {
        file: Word,
        appends: bool,
        /// Whether the standard output goes there, and not just another descriptor.
        is_standard: bool,
    },
    HereString(Word),
    /// The text follows the command's line, so the parser fills it in later.
    HereDocument(Rc<OnceCell<HereDocument>>),
}

pub struct HereDocument {
    /// As typed, with no variable expanded.
    pub text: Rc<str>,
    /// The text as a word, if the shell runs commands in it.
    pub expanded: Word,
}

#[derive(Default)]
pub struct Word(pub Vec<Part>);

pub enum Part {
    Bare(String),
    Quoted(String),
    /// What stands between `${` and `}`, such as `name` or `name%.rs`.
    Parameter {
        spelled: String,
        is_quoted: bool,
    },
    /// `$(..)`, or the same in backticks.
    Substitution {
        script: Script,
        is_quoted: bool,
    },
    /// `<(..)` or `>(..)`.
    Process(Script),
    Arithmetic,
}

impl Word {
    /// A word that is just this variable, in quotes.
    pub fn variable(name: &str) -> Self {
        Self(vec![Part::Parameter {
            spelled: name.to_owned(),
            is_quoted: true,
        }])
    }

    pub fn push(&mut self, text: &str, is_quoted: bool) {
        match (self.0.last_mut(), is_quoted) {
            (Some(Part::Quoted(last)), true) | (Some(Part::Bare(last)), false) => {
                last.push_str(text);
            }
            (_, true) => self.0.push(Part::Quoted(text.to_owned())),
            (_, false) => self.0.push(Part::Bare(text.to_owned())),
        }
    }

    /// The word's text, if it has no quotes and no expansions.
    pub fn bare(&self) -> Option<&str> {
        match self.0.as_slice() {
            [Part::Bare(text)] => Some(text),
            _ => None,
        }
    }

    pub fn has_expansions(&self) -> bool {
        let is_text = |part: &Part| matches!(part, Part::Bare(_) | Part::Quoted(_));
        !self.0.iter().all(is_text)
    }

    /// The word without its quotes, and with nothing expanded.
    pub fn as_typed(&self) -> String {
        let mut typed = String::new();
        for part in &self.0 {
            typed += &part.as_typed();
        }
        typed
    }
}

impl Part {
    /// A command or a sum is shown as `$_`, which no script can know either.
    pub fn as_typed(&self) -> String {
        match self {
            Self::Bare(text) | Self::Quoted(text) => text.clone(),
            Self::Parameter { spelled, .. } => format!("${{{spelled}}}"),
            Self::Substitution { .. } | Self::Process(_) | Self::Arithmetic => "${_}".to_owned(),
        }
    }
}

/// Whether a text may be a variable's name.
pub fn is_name(text: &str) -> bool {
    !text.is_empty() && text.chars().all(is_name_character)
}

pub fn is_name_character(c: char) -> bool {
    c.is_ascii_alphanumeric() || c == '_'
}
