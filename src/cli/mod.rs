//! The command line: its grammar, and a file for each command.

mod columns;
mod completions;
mod filters;
mod guard;
pub mod help;
mod history;
mod hosts;
mod jump;
mod man;
mod namesake;
mod output;
mod peers;
mod presentation;
mod run;
mod sessions;
pub mod shell;
mod show;
mod sources;
mod summary;
mod tally;
mod top;
mod wait;
mod watch;
mod whoami;

use std::ffi::OsString;
use std::io::{self, BufWriter, IsTerminal, Write};
use std::path::Path;
use std::process::ExitCode;

use clap::{CommandFactory, FromArgMatches, Parser, Subcommand};

pub use run::{Answer, Run};

use crate::base::error::{self, Error, Exit};
use crate::os::context::Context;
use crate::os::tether;
use crate::output::Format;

pub const NAME: &str = "squadrant";

/// ps for coding agents: which sessions run, which one waits for you, and who else is in this repository
///
/// With no command, it lists the sessions. It only reads: it writes no file, starts no process unasked, and
/// reports what it can't establish as unknown.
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
    /// List the sessions that have ended, and how to resume them
    History(history::Args),
    /// Print an event whenever a session starts, changes or ends
    Watch(watch::Args),
    /// Block until sessions reach a status or end, then print them
    Wait(wait::Args),
    /// Check a write or a command against the other sessions here
    Guard(guard::Args),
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
pub fn grammar(program: &str) -> clap::Command {
    let root =
        Cli::command().name(program.to_owned()).bin_name(program).after_help(help::after_help(NAME, program));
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
        parse_in_order(&arguments)
            .map_err(|_| grammar(program).try_get_matches_from(arguments).err().unwrap_or(error))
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
            Self::History(args) => history::run(&args, run),
            Self::Watch(args) => watch::run(&args, run),
            Self::Wait(args) => wait::run(&args, run),
            Self::Guard(args) => guard::run(&args, run),
            Self::Sources(args) => sources::run(&args, run),
            Self::Columns(args) => columns::run(&args, run),
            Self::Completions(args) => Ok(completions::run(&args, run)),
            Self::Man(args) => man::run(&args, run),
        }
    }
}

/// Runs the command line of this process, on its standard streams.
pub fn main() -> ExitCode {
    let arguments: Vec<OsString> = std::env::args_os().collect();
    let context = Context::current();
    let program = program_name(&arguments);
    let mut tell = |message: &str| _ = io::stderr().write_all(format!("{program}: {message}\n").as_bytes());
    let mut out = BufWriter::with_capacity(32 << 10, io::stdout().lock());
    let mut run = Run {
        context: &context,
        program,
        width: terminal_width(&context),
        default_format: Format::Table,
        tell: &mut tell,
        out: &mut out,
        lacks_a_host: false,
    };

    let exit = execute(&arguments, &mut run).unwrap_or_else(|error| {
        if error.exit != Exit::Done {
            (run.tell)(&error.to_string());
        }
        error.exit
    });
    tether::end_all();
    ExitCode::from(match exit {
        // What is missing, or seems to have ended, may well be on that host.
        Exit::Done | Exit::NotFound | Exit::Ended if run.lacks_a_host => Exit::HostFailed as u8,
        Exit::Failure => guard::hook_failure_code(&arguments).unwrap_or(exit as u8),
        _ => exit as u8,
    })
}

fn execute(arguments: &[OsString], run: &mut Run<'_>) -> Result<Exit, Error> {
    if let Some(reply) = crate::cli::shell::complete::reply(arguments, run.context) {
        return run.print(&Answer::text(reply));
    }
    if let Some(first) = arguments.get(1).map(|word| word.to_string_lossy())
        && !(first.starts_with('-') || first == "help" || Command::has_subcommand(&first))
        && let Some(error) = namesake::hand_over(run.context, run.program, &arguments[1..])
    {
        return Err(error);
    }
    match parse(run.program, arguments) {
        Ok(command) => {
            let answer = command.run(run)?;
            run.print(&answer)
        }
        Err(usage) if usage.use_stderr() => {
            let _ = usage.print();
            Ok(Exit::Failure)
        }
        Err(help) => help.print().map(|()| Exit::Done).map_err(error::from_output),
    }
}

/// The name that the program runs under. It goes into shell scripts, so an odd one is not used.
fn program_name(arguments: &[OsString]) -> &str {
    let name = arguments.first().and_then(|path| Path::new(path).file_name()?.to_str());
    let is_plain = |name: &&str| {
        name.starts_with(|c: char| c.is_ascii_alphanumeric())
            && name.chars().all(|c| c.is_ascii_alphanumeric() || "-_.".contains(c))
    };
    name.filter(is_plain).unwrap_or(NAME)
}

fn terminal_width(context: &Context) -> Option<usize> {
    let stdout = io::stdout();
    let measured = || terminal_size::terminal_size_of(&stdout).map(|(width, _)| width.0.into());
    let declared = || context.text_var("COLUMNS")?.parse().ok().filter(|width| *width > 0);
    stdout.is_terminal().then(|| measured().or_else(declared).unwrap_or(80))
}
