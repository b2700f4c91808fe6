//! Runs a command inside another program, and returns its rows and warnings as data.

use std::ffi::OsString;
use std::io;

use clap::error::{ContextKind, ContextValue};

use super::signature::{self, Signature};
use crate::base::error::{self, Error};
use crate::cli::answer::CommandAnswer;
use crate::cli::grammar;
use crate::cli::invocation::Invocation;
use crate::cli::name::NAME;
use crate::os::context::Context;
use crate::output::{self, OutputFormat, Printout};
use crate::session::column::{RowTable, Type, Value};

/// A row: each column's name, type and value.
pub type Row = Vec<(&'static str, Type, Value<'static>)>;

/// A command's answer, as data.
pub enum Reply {
    /// Any number of rows.
    Rows(Vec<Row>),
    /// The row of a command that has exactly one.
    Row(Row),
    /// The text that the command prints, if a flag chose a format.
    Text(String),
}

/// How a command went.
pub struct CommandOutcome {
    /// The answer, or why there is none.
    pub reply: Result<Reply, Error>,
    /// The lines that the command would print on standard error, even beside an error.
    pub warnings: Vec<String>,
}

/// Runs a command line such as `["sessions", "--status=idle"]` for the caller in `context`.
///
/// Only the commands that answer at once with rows and have no side effect are run. Any other is
/// an error.
pub fn ask(context: &Context, arguments: &[String]) -> CommandOutcome {
    let mut warnings = Vec::new();
    let mut invocation = Invocation {
        context,
        program: NAME,
        build_grammar: grammar::build,
        width: None,
        default_format: OutputFormat::Json,
        on_message: &mut |message| warnings.push(message.to_owned()),
        out: &mut io::sink(),
        can_stream: false,
        lacks_a_host: false,
    };
    let reply = run(arguments, &mut invocation).and_then(into_reply);
    CommandOutcome { reply, warnings }
}

/// Every command, for a program called `program`.
pub fn signatures(program: &str) -> Vec<Signature> {
    signature::from_grammar(grammar::build(program))
}

fn run(arguments: &[String], invocation: &mut Invocation<'_>) -> Result<CommandAnswer, Error> {
    let mut line = vec![OsString::from(NAME)];
    line.extend(arguments.iter().map(OsString::from));
    let command = grammar::parse(NAME, &line).map_err(|usage| usage_error(&usage))?;
    if !command.can_be_embedded() {
        return Err(Error::failure(
            "only the commands that return rows at once can be asked; run the program for this one",
        ));
    }
    command.run(invocation)
}

fn into_reply(answer: CommandAnswer) -> Result<Reply, Error> {
    let wants_text = answer.style.is_chosen;
    match &answer.printout {
        Printout::Rows(table) if !wants_text => Ok(Reply::Rows(owned_rows(table))),
        Printout::Row(table) if !wants_text => {
            Ok(Reply::Row(owned_rows(table).pop().unwrap_or_default()))
        }
        printout => {
            let mut text = Vec::new();
            output::write(&mut text, printout, &answer.style).map_err(error::from_output)?;
            Ok(Reply::Text(String::from_utf8_lossy(&text).into_owned()))
        }
    }
}

fn owned_rows(table: &RowTable) -> Vec<Row> {
    let mut rows = Vec::new();
    for row in table.rows() {
        let cells = row.map(|(heading, value)| (heading.name, heading.kind, value.into_owned()));
        rows.push(cells.collect());
    }
    rows
}

/// Keeps clap's message without its usage line, and blames the flag that the message is about.
fn usage_error(usage: &clap::Error) -> Error {
    let rendered = usage.to_string();
    let message = rendered.trim_start_matches("error: ");
    let first_paragraph = message.split("\n\n").next().unwrap_or_default();
    let error = Error::failure(first_paragraph);
    let Some(ContextValue::String(flag)) = usage.get(ContextKind::InvalidArg) else {
        return error;
    };
    // clap writes the flag as `--status <LIST>`.
    let name = flag.trim_start_matches('-').split(' ').next();
    error.with_argument(name.unwrap_or_default())
}
