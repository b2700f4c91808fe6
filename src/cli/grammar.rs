//! The commands, and how a command line is parsed into one.

use std::ffi::OsString;

use clap::{CommandFactory, FromArgMatches, Parser, Subcommand};

use super::commands::{
    changes, columns, completions, doctor, guard, history, jump, log, man, peers, processes,
    sessions, show, sources, summary, top, wait, watch, whoami, worktrees,
};
use super::help;
use super::name::NAME;
use super::run::{Answer, Run};
use crate::base::error::Error;

/// ps for coding agents: who needs you, whose change this is, and what was said
///
/// It reads the agents' own files, changes nothing, and reports what it can't establish as unknown.
#[derive(Parser)]
#[command(name = NAME, version, args_conflicts_with_subcommands = true, max_term_width = 100)]
struct Cli {
    #[command(subcommand)]
    command: Option<Command>,
    #[command(flatten)]
    sessions: sessions::Args,
}

// A command's flags are built only when it is the one that runs.
#[derive(Subcommand)]
#[command(defer = true)]
pub enum Command {
    /// List the sessions, dead leftovers included
    Sessions(sessions::Args),
    /// Count the running sessions by status
    Summary(summary::Args),
    /// Show the sessions live, those that need you first
    Top(top::Args),
    /// Bring a session's pane to the front
    Jump(jump::Args),
    /// Print the session that this command runs inside
    Whoami(whoami::Args),
    /// Print every column of one session
    Show(show::Args),
    /// List the other sessions in this working tree
    Peers(peers::Args),
    /// List the uncommitted files, and whose each one is
    Changes(changes::Args),
    /// List this repository's working trees, and the work in each
    Worktrees(worktrees::Args),
    /// List the processes that sessions have started, and left behind
    Processes(processes::Args),
    /// List the sessions that have ended, and how to resume them
    History(history::Args),
    /// Print what was said: prompts, replies and calls
    Log(log::Args),
    /// Print an event whenever a session starts, changes or ends
    Watch(watch::Args),
    /// Block until sessions reach a status or end, then print them
    Wait(wait::Args),
    /// Stop a write or a command that would lose another session's work
    Guard(guard::Args),
    /// Check this machine, its agents and the guard
    Doctor(doctor::Args),
    /// List the places that are read, and their state
    Sources(sources::Args),
    /// List the columns of a session
    Columns(columns::Args),
    /// Print a shell's completion script, or the Nushell module
    Completions(completions::Args),
    /// Print the manual page, or write them all
    Man(man::Args),
}

/// The whole grammar, with its examples, for a program called `program`.
pub fn whole(program: &str) -> clap::Command {
    let root = Cli::command().name(program.to_owned()).bin_name(program);
    let (short, long) = (help::commands(&root, true), help::commands(&root, false));
    let root = root
        .help_template("{about}\n\n{usage-heading} {name} [COMMAND] [OPTIONS]{after-help}")
        .after_help(short)
        .after_long_help(format!("{long}\n\n{}", help::after_help(NAME, program)));
    root.mut_subcommands(|command| {
        let examples = help::after_help(command.get_name(), program);
        command.after_help(examples)
    })
}

/// Parses a command line, whose first word is the program's name.
pub fn parse(program: &str, arguments: &[OsString]) -> Result<Command, clap::Error> {
    parse_in_order(arguments).or_else(|error| {
        let arguments = with_command_first(arguments).unwrap_or_else(|| arguments.to_vec());
        // Help and usage errors are worth the time that the examples and the real name take.
        parse_in_order(&arguments).map_err(|_| {
            whole(program)
                .try_get_matches_from(arguments)
                .err()
                .unwrap_or(error)
        })
    })
}

fn parse_in_order(arguments: &[OsString]) -> Result<Command, clap::Error> {
    let cli = Cli::from_arg_matches_mut(&mut Cli::command().try_get_matches_from(arguments)?)?;
    Ok(cli.command.unwrap_or(Command::Sessions(cli.sessions)))
}

/// `--json peers` as `peers --json`. A word is no command where the flag before it still lacks its value.
fn with_command_first(arguments: &[OsString]) -> Option<Vec<OsString>> {
    let root = Cli::command();
    let is_command = |index: &usize| {
        root.find_subcommand(&arguments[*index]).is_some()
            && Cli::try_parse_from(&arguments[..*index]).is_ok_and(|cli| cli.command.is_none())
    };
    let index = (2..arguments.len()).find(is_command)?;
    let mut reordered = arguments.to_vec();
    reordered[1..=index].rotate_right(1);
    Some(reordered)
}

impl Command {
    /// Whether it answers at once with rows, and does nothing else.
    pub fn is_question(&self) -> bool {
        match self {
            Self::Sessions(_) | Self::Whoami(_) | Self::Show(_) | Self::Peers(_) => true,
            Self::Summary(_) | Self::History(_) | Self::Sources(_) | Self::Columns(_) => true,
            Self::Changes(_) | Self::Worktrees(_) | Self::Processes(_) | Self::Doctor(_) => true,
            Self::Log(args) => args.is_question(),
            Self::Guard(args) => args.is_question(),
            _ => false,
        }
    }

    pub fn run(self, run: &mut Run<'_>) -> Result<Answer, Error> {
        match self {
            Self::Sessions(args) => sessions::run(&args, run),
            Self::Summary(args) => summary::run(&args, run),
            Self::Top(args) => top::run(&args, run),
            Self::Jump(args) => jump::run(&args, run),
            Self::Whoami(args) => whoami::run(&args, run),
            Self::Show(args) => show::run(&args, run),
            Self::Peers(args) => peers::run(&args, run),
            Self::Changes(args) => changes::run(&args, run),
            Self::Worktrees(args) => worktrees::run(&args, run),
            Self::History(args) => history::run(&args, run),
            Self::Watch(args) => watch::run(&args, run),
            Self::Wait(args) => wait::run(&args, run),
            Self::Guard(args) => guard::run(&args, run),
            Self::Log(args) => log::run(&args, run),
            Self::Processes(args) => processes::run(&args, run),
            Self::Doctor(args) => doctor::run(&args, run),
            Self::Sources(args) => sources::run(&args, run),
            Self::Columns(args) => columns::run(&args, run),
            Self::Completions(args) => Ok(completions::run(&args, whole(run.program))),
            Self::Man(args) => man::run(&args, whole(run.program), run),
        }
    }
}
