//! Parses a command line into one of the commands.

use std::ffi::OsString;

use clap::error::{ContextKind, ContextValue};
use clap::{CommandFactory, FromArgMatches, Parser, Subcommand};

use super::commands::{self, AnyCommand, sessions};
use super::help;
use super::name::NAME;
use super::spec::{Grammar, Specs};

/// ps for coding agents: who needs you, whose change this is, and what was said
///
/// It reads the agents' own files, changes none of them, and reports what it can't establish as unknown.
#[derive(Parser)]
#[command(name = NAME, version, args_conflicts_with_subcommands = true, max_term_width = 100)]
struct Cli {
    #[command(subcommand)]
    command: Option<AnyCommand>,
    #[command(flatten)]
    sessions: sessions::Args,
}

/// Builds the whole grammar, with its help, for a program called `program`.
pub fn build(program: &str) -> Grammar {
    let specs = Specs {
        program: &help::PROGRAM_SPEC,
        commands: commands::SPECS,
    };
    let root = Cli::command().name(program.to_owned()).bin_name(program);
    Grammar {
        root: help::add_to(root, specs),
        specs,
    }
}

/// Parses a command line, whose first word is the program's name.
pub fn parse(program: &str, arguments: &[OsString]) -> Result<AnyCommand, clap::Error> {
    let first_error = match parse_in_order(arguments) {
        Ok(command) => return Ok(command),
        Err(error) => error,
    };
    let arguments = move_command_first(arguments);
    if let Ok(command) = parse_in_order(&arguments) {
        return Ok(command);
    }
    // The whole grammar takes time to build, so only help and usage errors get it.
    match build(program).root.try_get_matches_from(arguments) {
        Err(error) => Err(suggest_by_meaning(error)),
        Ok(_) => Err(first_error),
    }
}

/// clap goes by spelling, and so would answer `list` with `history`.
fn suggest_by_meaning(mut error: clap::Error) -> clap::Error {
    let Some(ContextValue::String(typed)) = error.get(ContextKind::InvalidSubcommand) else {
        return error;
    };
    let meant = match typed.as_str() {
        "list" | "ls" | "ps" | "status" => "sessions",
        "resume" | "search" => "history",
        _ => return error,
    };
    error.insert(
        ContextKind::SuggestedSubcommand,
        ContextValue::String(meant.into()),
    );
    error
}

fn parse_in_order(arguments: &[OsString]) -> Result<AnyCommand, clap::Error> {
    // Most command lines start with a command, and then the program's own flags need not be built.
    let first_word = arguments.get(1).and_then(|word| word.to_str());
    if first_word.is_some_and(AnyCommand::has_subcommand) {
        let root = AnyCommand::augment_subcommands(clap::Command::new(NAME));
        return AnyCommand::from_arg_matches_mut(&mut root.try_get_matches_from(arguments)?);
    }
    let mut matches = Cli::command().try_get_matches_from(arguments)?;
    let cli = Cli::from_arg_matches_mut(&mut matches)?;
    Ok(cli.command.unwrap_or(AnyCommand::Sessions(cli.sessions)))
}

/// Turns `--json peers` into `peers --json`.
fn move_command_first(arguments: &[OsString]) -> Vec<OsString> {
    let root = Cli::command();
    let mut reordered = arguments.to_vec();
    for index in 2..arguments.len() {
        // A word is no command where the flag before it still lacks its value.
        if root.find_subcommand(&arguments[index]).is_some()
            && are_complete_flags(&arguments[..index])
        {
            reordered[1..=index].rotate_right(1);
            break;
        }
    }
    reordered
}

fn are_complete_flags(arguments: &[OsString]) -> bool {
    Cli::try_parse_from(arguments).is_ok_and(|cli| cli.command.is_none())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn another_tools_name_for_a_command_is_answered_with_ours() {
        for (typed, meant) in [("list", "sessions"), ("resume", "history")] {
            let error = parse(NAME, &[NAME.into(), typed.into()]).err().unwrap();
            let told = error.to_string();
            assert!(told.contains(&format!("exists: '{meant}'")), "{told}");
        }
    }
}
