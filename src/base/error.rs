//! The exit codes, errors and warnings that a command can end with.

use std::fmt;
use std::io;
use std::path::{Path, PathBuf};

use crate::base::text;

/// The exit codes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Exit {
    Done = 0,
    NotFound = 1,
    Failure = 2,
    Ambiguous = 3,
    Ended = 4,
    Conflict = 5,
    TurnFailed = 6,
    HostFailed = 7,
    Timeout = 124,
}

/// The reason why a command failed. `Display` gives the message for the user.
#[derive(Debug)]
pub struct Error {
    pub(crate) exit: Exit,
    message: String,
    argument: Option<String>,
}

impl Error {
    pub(crate) fn new(exit: Exit, message: impl Into<String>) -> Self {
        Self {
            exit,
            message: message.into(),
            argument: None,
        }
    }

    pub(crate) fn failure(message: impl Into<String>) -> Self {
        Self::new(Exit::Failure, message)
    }

    /// Names the argument at fault, so that a shell can point at it.
    pub(crate) fn with_argument(self, argument: &str) -> Self {
        Self {
            argument: Some(argument.to_owned()),
            ..self
        }
    }

    /// The argument at fault, if there is one: a flag's long name without dashes, or `selector`.
    pub fn argument(&self) -> Option<&str> {
        self.argument.as_deref()
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.message)
    }
}

impl std::error::Error for Error {}

/// A file that could not be used. Only the rows from that file are lost.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Warning {
    pub path: PathBuf,
    /// The cause never quotes the file, which may hold secrets.
    pub cause: String,
    /// Whether the rest of the file was read, so that a session missing from it is really gone.
    pub is_partial: bool,
}

impl Warning {
    pub fn new(path: &Path, cause: impl fmt::Display) -> Self {
        Self {
            path: path.to_owned(),
            cause: cause.to_string(),
            is_partial: false,
        }
    }
}

impl fmt::Display for Warning {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}: {}", text::show_path(&self.path), self.cause)
    }
}

/// Returns an I/O error in lowercase words, without Rust's "(os error 13)".
pub fn describe(error: &io::Error) -> String {
    // Windows calls this an invalid name.
    if error.kind() == io::ErrorKind::NotADirectory {
        return error.kind().to_string();
    }
    let message = error.to_string();
    match message.split_once(" (os error") {
        Some((words, _code)) => words.trim_end_matches('.').to_lowercase(),
        None => message.to_lowercase(),
    }
}

/// Converts a failed write to standard output. A broken pipe counts as success, because the reader
/// has all that it wanted.
pub fn from_output(error: io::Error) -> Error {
    let exit = if error.kind() == io::ErrorKind::BrokenPipe {
        Exit::Done
    } else {
        Exit::Failure
    };
    let message = format!("can't write the output: {}", describe(&error));
    Error::new(exit, message)
}
