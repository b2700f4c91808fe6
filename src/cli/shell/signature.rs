//! The commands as Nushell sees them. The plugin and the module are both built from this.

use clap::{Arg, ArgAction};

use crate::cli::help;
use crate::session::column::Type;

/// Asking for one of these gets the command's text instead of typed rows.
pub(super) const TEXT_FLAGS: &[&str] = &[
    "format",
    "json",
    "csv",
    "tsv",
    "excel",
    "delimiter",
    "template",
    "hook",
];

/// One command.
pub struct Signature {
    /// Its name, without the program's.
    pub name: String,
    /// What it does.
    pub about: String,
    /// Its positional argument, if it has one.
    pub operand: Option<Flag>,
    /// Its flags.
    pub flags: Vec<Flag>,
    /// Every column that it can return.
    pub columns: Vec<(&'static str, Type)>,
    /// What each example does, and its command line.
    pub examples: Vec<(&'static str, String)>,
}

/// One flag or positional argument.
pub struct Flag {
    /// Its long name, without dashes.
    pub name: String,
    /// Its letter.
    pub short: Option<char>,
    /// What it does.
    pub about: String,
    /// What it takes.
    pub value: FlagValue,
}

/// What a flag takes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FlagValue {
    /// Nothing.
    Switch,
    /// One piece of text.
    Text,
    /// A whole number.
    Number,
    /// One value or several.
    List,
    /// One path or several.
    Paths,
    /// A length of time, or a point in it.
    Duration,
}

/// Every command of the grammar.
pub fn of(grammar: clap::Command) -> Vec<Signature> {
    let program = &grammar.get_name().to_owned();
    let mut grammar = grammar.disable_help_subcommand(true);
    grammar.build();
    let signature = |command: &clap::Command| Signature {
        name: command.get_name().to_owned(),
        about: command
            .get_about()
            .map(ToString::to_string)
            .unwrap_or_default(),
        operand: command.get_positionals().next().map(flag),
        flags: command
            .get_arguments()
            .filter(|argument| argument.get_long().is_some_and(|long| long != "help"))
            .map(flag)
            .collect(),
        columns: help::columns(command.get_name())
            .iter()
            .map(|column| (column.name, column.kind))
            .collect(),
        examples: help::examples(command.get_name(), program),
    };
    grammar.get_subcommands().map(signature).collect()
}

fn flag(argument: &Arg) -> Flag {
    let placeholder = argument
        .get_value_names()
        .and_then(<[_]>::first)
        .map(|name| name.as_str());
    let value = match (argument.get_action(), placeholder) {
        (ArgAction::Append, Some("PATH")) if argument.is_positional() => FlagValue::Paths,
        (ArgAction::Append, _) => FlagValue::List,
        (ArgAction::Set, Some("DURATION" | "TIME")) => FlagValue::Duration,
        (ArgAction::Set, Some("N")) => FlagValue::Number,
        (ArgAction::Set, _) => FlagValue::Text,
        _ => FlagValue::Switch,
    };
    Flag {
        name: argument
            .get_long()
            .unwrap_or(argument.get_id().as_str())
            .to_owned(),
        short: argument.get_short(),
        about: argument
            .get_help()
            .map(ToString::to_string)
            .unwrap_or_default(),
        value,
    }
}
