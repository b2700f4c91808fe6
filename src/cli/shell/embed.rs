//! Runs a command for a host program, and returns its rows and warnings as data.

use std::borrow::Cow;
use std::ffi::OsString;

use clap::error::{ContextKind, ContextValue};

use super::signature::{self, Signature};
use crate::base::error::{self, Error};
use crate::cli::name::NAME;
use crate::cli::{Run, grammar};
use crate::os::context::Context;
use crate::output::{self, Format, Printout};
use crate::session::column::{Table, Type, Value};

/// One row: each column's name, type and value.
pub type Row = Vec<(&'static str, Type, Value<'static>)>;

/// What a command answered.
pub enum Reply {
    /// Any number of rows.
    Rows(Vec<Row>),
    /// One session.
    Row(Row),
    /// The text that the command prints, if a flag chose a format.
    Text(String),
}

/// How a command went.
pub struct Outcome {
    /// The answer, or why there is none.
    pub reply: Result<Reply, Error>,
    /// What the command would print on standard error. There can be warnings beside an error.
    pub warnings: Vec<String>,
}

/// Runs a command line such as `["sessions", "--status=idle"]` for the caller in `context`.
///
/// Only the commands that answer at once with rows and have no side effect are run. Any other is an error.
pub fn ask(context: &Context, arguments: &[String]) -> Outcome {
    let mut warnings = Vec::new();
    let mut tell = |message: &str| warnings.push(message.to_owned());
    let mut run = Run {
        context,
        program: NAME,
        width: None,
        default_format: Format::Json,
        tell: &mut tell,
        out: &mut std::io::sink(),
        can_stream: false,
        lacks_a_host: false,
    };
    let line: Vec<OsString> = [NAME]
        .into_iter()
        .chain(arguments.iter().map(String::as_str))
        .map(Into::into)
        .collect();
    let answer = match grammar::parse(NAME, &line) {
        Ok(cli) if cli.is_question() => cli.run(&mut run),
        Ok(_) => Err(Error::failure(
            "only the commands that return rows at once can be asked; run the program for this one",
        )),
        Err(usage) => Err(usage_error(&usage)),
    };
    let reply = answer.and_then(|answer| match &answer.printout {
        Printout::Rows(table) if !answer.style.is_chosen => Ok(Reply::Rows(rows(table))),
        Printout::Row(table) if !answer.style.is_chosen => {
            Ok(Reply::Row(rows(table).pop().unwrap_or_default()))
        }
        printout => {
            let mut text = Vec::new();
            output::write(&mut text, printout, &answer.style).map_err(error::from_output)?;
            Ok(Reply::Text(String::from_utf8_lossy(&text).into_owned()))
        }
    });
    Outcome { reply, warnings }
}

/// Every command, for a program called `program`.
pub fn signatures(program: &str) -> Vec<Signature> {
    signature::of(grammar::whole(program))
}

fn rows(table: &Table) -> Vec<Row> {
    table
        .rows()
        .map(|row| {
            row.map(|(heading, value)| (heading.name, heading.kind, owned(value)))
                .collect()
        })
        .collect()
}

fn owned(value: Value<'_>) -> Value<'static> {
    let own = |text: Cow<'_, str>| Cow::Owned(text.into_owned());
    match value {
        Value::Null => Value::Null,
        Value::Text(text) => Value::Text(own(text)),
        Value::List(items) => Value::List(items.into_iter().map(own).collect()),
        Value::Int(number) => Value::Int(number),
        Value::Size(bytes) => Value::Size(bytes),
        Value::Float(number) => Value::Float(number),
        Value::Bool(truth) => Value::Bool(truth),
        Value::Time(millis) => Value::Time(millis),
        Value::Duration(seconds) => Value::Duration(seconds),
    }
}

/// clap's message without its usage line, and the flag that it is about.
fn usage_error(usage: &clap::Error) -> Error {
    let rendered = usage.to_string();
    let error = Error::failure(
        rendered
            .trim_start_matches("error: ")
            .split("\n\n")
            .next()
            .unwrap_or_default(),
    );
    match usage.get(ContextKind::InvalidArg) {
        Some(ContextValue::String(flag)) => error.blame(
            flag.trim_start_matches('-')
                .split(' ')
                .next()
                .unwrap_or_default(),
        ),
        _ => error,
    }
}
