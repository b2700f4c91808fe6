//! How a command ends: exit codes, errors and warnings.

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

/// Why a command has no answer. Its `Display` is the message for the user.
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

    pub(crate) fn blame(self, argument: &str) -> Self {
        Self {
            argument: Some(argument.to_owned()),
            ..self
        }
    }

    /// The argument at fault, if one is: a flag's long name without dashes, or `selector`.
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

/// A file that could not be used. It costs that file's rows and nothing else.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Warning {
    pub path: PathBuf,
    /// Never quotes the file, which may hold secrets.
    pub cause: String,
    /// The rest of the file was read, so a session that it no longer has is really gone.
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

/// An I/O error in words, without Rust's "(os error 13)".
pub fn describe(error: &io::Error) -> String {
    let message = error.to_string();
    message
        .split(" (os error")
        .next()
        .unwrap_or_default()
        .to_lowercase()
}

/// A failed write to standard output. A reader that has left got all it wanted, so that is success.
pub fn from_output(error: io::Error) -> Error {
    let exit = if error.kind() == io::ErrorKind::BrokenPipe {
        Exit::Done
    } else {
        Exit::Failure
    };
    Error::new(
        exit,
        format!("can't write the output: {}", describe(&error)),
    )
}
