//! Describes a command, for its help, completions, man page and Nushell.

use crate::base::error::Exit;
use crate::session::column::Heading;

/// All that is constant about a command, apart from its flags.
pub struct CommandSpec {
    /// The section of `squadrant --help` that lists the command.
    pub section: HelpSection,
    /// The command's place in that section, the lowest first.
    pub rank: u8,
    /// The man page's DESCRIPTION, with an empty line between paragraphs.
    pub description: &'static str,
    pub examples: &'static [Example],
    /// Every column that the command can print.
    pub columns: fn() -> Vec<Heading>,
    pub returns: Returns,
    /// Whether the Nushell plugin offers the command. Such a command must answer at once, and
    /// change nothing.
    pub is_in_plugin: bool,
    /// Whether a selector may mean a session that has ended.
    pub selects_ended: bool,
    /// The command's exit codes, beyond 0, 2 and those that come with `--quiet` and `--host`.
    pub exits: &'static [ExitMeaning],
    /// Whether the command reads agents' files, so that its man page lists their variables.
    pub reads_agents: bool,
}

impl CommandSpec {
    /// The defaults for a command that prints rows.
    pub const ROWS: Self = Self {
        section: HelpSection::ForScripts,
        rank: u8::MAX,
        description: "",
        examples: &[],
        columns: Vec::new,
        returns: Returns::Rows,
        is_in_plugin: true,
        selects_ended: false,
        exits: &[],
        reads_agents: true,
    };

    /// The defaults for a command that prints no rows.
    pub const NO_ROWS: Self = Self {
        returns: Returns::NoRows,
        is_in_plugin: false,
        ..Self::ROWS
    };
}

/// The form of a command's result.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Returns {
    /// Any number of rows.
    Rows,
    /// Exactly one row.
    OneRow,
    /// Events, until the command is interrupted.
    Events,
    /// Text, or nothing at all.
    NoRows,
}

/// The job that a command does for the user.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum HelpSection {
    WhoNeedsMe,
    WhoseWork,
    WhatWasSaid,
    ForScripts,
    ForSettingUp,
}

pub struct Example {
    pub purpose: &'static str,
    /// The command line after the program's name.
    arguments: &'static str,
}

impl Example {
    pub const fn new(purpose: &'static str, arguments: &'static str) -> Self {
        Self { purpose, arguments }
    }

    pub fn command_line(&self, program: &str) -> String {
        let line = format!("{program} {}", self.arguments);
        line.trim_end().to_owned()
    }
}

/// An entry under EXIT STATUS in a man page.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct ExitMeaning {
    pub exit: Exit,
    pub meaning: &'static str,
}

impl ExitMeaning {
    pub const DONE: Self = Self::new(
        Exit::Done,
        "Done. An empty list and a closed pipe count as done.",
    );
    pub const NOT_FOUND: Self =
        Self::new(Exit::NotFound, "No such session, or with --quiet no row.");
    pub const FAILURE: Self = Self::new(Exit::Failure, "A usage error or a failure.");
    pub const AMBIGUOUS: Self = Self::new(
        Exit::Ambiguous,
        "The selector matches more than one session.",
    );
    pub const ENDED: Self = Self::new(Exit::Ended, "The session has ended.");
    pub const HOST_FAILED: Self = Self::new(
        Exit::HostFailed,
        "A host failed. The other hosts' rows were printed.",
    );

    pub const fn new(exit: Exit, meaning: &'static str) -> Self {
        Self { exit, meaning }
    }
}

/// The whole command line: the flags as clap has them, and each command's spec.
pub struct Grammar {
    pub root: clap::Command,
    pub specs: Specs,
}

/// The specs of the program and of its commands.
#[derive(Clone, Copy)]
pub struct Specs {
    /// Describes the program when it is run without a command.
    pub program: &'static CommandSpec,
    /// Each command's name and spec.
    pub commands: &'static [(&'static str, &'static CommandSpec)],
}

impl Specs {
    /// The spec of the command with this name. Any other name stands for the program itself.
    pub fn get(self, name: &str) -> &'static CommandSpec {
        match self.commands.iter().find(|(known, _)| *known == name) {
            Some((_, spec)) => spec,
            None => self.program,
        }
    }
}
