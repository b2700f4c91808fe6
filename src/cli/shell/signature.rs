//! The commands as Nushell sees them. The plugin and the module are both built from this.

use clap::{Arg, ArgAction};

use crate::cli::help;
use crate::cli::spec::{CommandSpec, Grammar, Returns};
use crate::session::column::Type;

/// A command, as it is declared to Nushell.
pub struct Signature {
    /// The command's name, without the program's.
    pub name: String,
    /// What the command does.
    pub about: String,
    /// The positional argument, if there is one.
    pub operand: Option<Flag>,
    /// The flags, without `--help`.
    pub flags: Vec<Flag>,
    /// Every column that the command can return.
    pub columns: Vec<(&'static str, Type)>,
    /// Whether the command returns rows, one row, events or none of those.
    pub returns: Returns,
    /// Whether the Nushell plugin offers the command. The module has every command.
    pub is_in_plugin: bool,
    /// What each example does, and its command line.
    pub examples: Vec<(&'static str, String)>,
}

/// A flag or a positional argument.
pub struct Flag {
    /// The long name, without dashes.
    pub name: String,
    /// The letter of the short form.
    pub short: Option<char>,
    /// What the flag does.
    pub about: String,
    /// What the flag takes.
    pub value: FlagValue,
}

/// What a flag takes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FlagValue {
    /// Nothing.
    Switch,
    /// A piece of text.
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

pub fn from_grammar(Grammar { root, specs }: Grammar) -> Vec<Signature> {
    let mut root = root.disable_help_subcommand(true);
    root.build();
    root.get_subcommands()
        .map(|command| to_signature(command, specs.get(command.get_name()), root.get_name()))
        .collect()
}

fn to_signature(command: &clap::Command, spec: &CommandSpec, program: &str) -> Signature {
    let flags = command
        .get_arguments()
        .filter(|argument| argument.get_long().is_some_and(|long| long != "help"))
        .filter(|argument| !argument.is_hide_set())
        .map(to_flag)
        .collect();
    let columns = (spec.columns)()
        .iter()
        .map(|column| (column.name, column.kind))
        .collect();
    let examples = spec
        .examples
        .iter()
        .map(|example| (example.purpose, example.command_line(program)))
        .collect();
    Signature {
        name: command.get_name().to_owned(),
        about: help::summary(command),
        operand: command.get_positionals().next().map(to_flag),
        flags,
        columns,
        returns: spec.returns,
        is_in_plugin: spec.is_in_plugin,
        examples,
    }
}

fn to_flag(argument: &Arg) -> Flag {
    let placeholder = argument
        .get_value_names()
        .and_then(|names| names.first())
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
