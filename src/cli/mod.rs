//! The command line: a file for each command, and `main`, which runs one.

mod commands;
mod flags;
mod grammar;
pub mod help;
mod hook_failure;
mod name;
mod namesake;
mod presentation;
mod run;
mod selectors;
pub mod shell;

use std::ffi::OsString;
use std::io::{self, BufWriter, IsTerminal, Write};
use std::process::ExitCode;

use clap::Subcommand;

use self::grammar::Command;
use self::name::program_name;
use crate::base::error::{self, Error, Exit};
use crate::os::child_guard;
use crate::os::context::Context;
use crate::output::Format;

pub use run::{Answer, Run};

/// Runs the command line of this process, on its standard streams.
pub fn main() -> ExitCode {
    let arguments: Vec<OsString> = std::env::args_os().collect();
    let context = Context::current();
    let program = program_name(&arguments);
    let mut tell =
        |message: &str| _ = io::stderr().write_all(format!("{program}: {message}\n").as_bytes());
    let mut out = BufWriter::with_capacity(32 << 10, io::stdout().lock());
    let mut run = Run {
        context: &context,
        program,
        width: terminal_width(&context),
        default_format: Format::Table,
        tell: &mut tell,
        out: &mut out,
        can_stream: true,
        lacks_a_host: false,
    };

    let exit = execute(&arguments, &mut run).unwrap_or_else(|error| {
        if error.exit != Exit::Done {
            (run.tell)(&error.to_string());
        }
        error.exit
    });
    child_guard::end_all();
    ExitCode::from(match exit {
        // What is missing, or seems to have ended, may well be on that host.
        Exit::Done | Exit::NotFound | Exit::Ended if run.lacks_a_host => Exit::HostFailed as u8,
        Exit::Failure => hook_failure::code(&arguments).unwrap_or(exit as u8),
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
    match grammar::parse(run.program, arguments) {
        Ok(command) => {
            let answer = command.run(run)?;
            run.print(&answer)
        }
        Err(usage) if usage.use_stderr() => {
            let _ = usage.print();
            Ok(Exit::Failure)
        }
        Err(help) => help
            .print()
            .map(|()| Exit::Done)
            .map_err(error::from_output),
    }
}

fn terminal_width(context: &Context) -> Option<usize> {
    let stdout = io::stdout();
    let measured = || terminal_size::terminal_size_of(&stdout).map(|(width, _)| width.0.into());
    let declared = || {
        context
            .text_var("COLUMNS")?
            .parse()
            .ok()
            .filter(|width| *width > 0)
    };
    stdout
        .is_terminal()
        .then(|| measured().or_else(declared).unwrap_or(80))
}
