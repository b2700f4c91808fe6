//! The command line. `commands/` has a file for each command, and `main` runs one of them.

mod answer;
mod changed_files;
mod command;
mod commands;
mod flags;
mod grammar;
mod help;
mod hook_failure;
mod invocation;
mod name;
mod namesake;
mod plan;
mod selectors;
mod session_plan;
pub mod shell;
mod spec;

pub use spec::Returns;

use std::ffi::{OsStr, OsString};
use std::io::{self, BufWriter, IsTerminal, Write};
use std::mem::ManuallyDrop;
use std::process::ExitCode;

use clap::Subcommand;

use self::answer::CommandAnswer;
use self::commands::AnyCommand;
use self::invocation::Invocation;
use self::name::program_name;
use self::shell::complete;
use crate::base::error::{self, Error, Exit};
use crate::hook::settings;
use crate::os::child_guard;
use crate::os::context::Context;
use crate::output::OutputFormat;

const OUTPUT_BUFFER_BYTES: usize = 32 * 1024;
/// The width of a terminal that can't be measured.
const DEFAULT_WIDTH: usize = 80;

/// Runs the command line of this process, on its standard streams.
pub fn main() -> ExitCode {
    let mut arguments: Vec<OsString> = std::env::args_os().collect();
    settings::drop_ending_left_by_cmd(&mut arguments);
    let context = Context::current();
    let program = program_name(&arguments);
    let mut print_message = |message: &str| {
        let _ = io::stderr().write_all(format!("{program}: {message}\n").as_bytes());
    };
    let mut out = BufWriter::with_capacity(OUTPUT_BUFFER_BYTES, io::stdout().lock());
    let mut invocation = Invocation {
        context: &context,
        program,
        build_grammar: grammar::build,
        width: terminal_width(&context),
        default_format: OutputFormat::Table,
        on_message: &mut print_message,
        out: &mut out,
        can_stream: true,
        lacks_a_host: false,
    };

    let exit = match execute(&arguments, &mut invocation) {
        Ok(exit) => exit,
        // The reader has closed the pipe, which needs no message.
        Err(error) if error.exit == Exit::Done => Exit::Done,
        Err(error) => {
            invocation.tell(&error.to_string());
            error.exit
        }
    };
    child_guard::end_all();
    ExitCode::from(match exit {
        // A session that is missing, or seems to have ended, may well be on the host that failed.
        Exit::Done | Exit::NotFound | Exit::Ended if invocation.lacks_a_host => {
            Exit::HostFailed as u8
        }
        Exit::Failure => hook_failure::exit_code(&arguments).unwrap_or(exit as u8),
        _ => exit as u8,
    })
}

fn execute(arguments: &[OsString], invocation: &mut Invocation<'_>) -> Result<Exit, Error> {
    if let Some(reply) = complete::reply(arguments, invocation.context) {
        return invocation.print(&CommandAnswer::text(reply));
    }
    if arguments
        .get(1)
        .is_some_and(|word| is_foreign_command(word))
    {
        namesake::hand_over(invocation.context, invocation.program, &arguments[1..])?;
    }
    match grammar::parse(invocation.program, arguments) {
        Ok(command) => {
            // The process is about to end, which frees the rows much sooner than dropping them.
            let answer = ManuallyDrop::new(command.run(invocation)?);
            invocation.print(&answer)
        }
        Err(usage) if usage.use_stderr() => {
            let _ = usage.print();
            Ok(Exit::Failure)
        }
        // clap returns `--help` and `--version` as errors too.
        Err(help) => {
            help.print().map_err(error::from_output)?;
            Ok(Exit::Done)
        }
    }
}

fn is_foreign_command(first_argument: &OsStr) -> bool {
    let word = first_argument.to_string_lossy();
    !word.starts_with('-') && word != "help" && !AnyCommand::has_subcommand(&word)
}

/// Returns `None` if standard output is no terminal.
fn terminal_width(context: &Context) -> Option<usize> {
    let stdout = io::stdout();
    if !stdout.is_terminal() {
        return None;
    }
    if let Some((width, _)) = terminal_size::terminal_size_of(&stdout) {
        return Some(width.0.into());
    }
    match context.text_var("COLUMNS").map(str::parse) {
        Some(Ok(width)) if width > 0 => Some(width),
        _ => Some(DEFAULT_WIDTH),
    }
}
