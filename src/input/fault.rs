//! The reasons why a file can't be used.

use std::path::Path;
use std::{fmt, io};

use super::json;
use crate::base::error::Warning;
use crate::os::OpenError;

/// The reason why a file can't be used. No variant quotes the file, which may hold secrets.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Fault {
    Absent,
    NotRegular,
    LinksToSecret,
    TooLarge {
        limit: u64,
    },
    Empty,
    /// The JSON ends in the middle of a value.
    Truncated,
    /// The JSON is invalid at this place. Both numbers count from 1.
    Syntax {
        line: usize,
        column: usize,
    },
    /// The JSON is nested deeper than [`json::MAX_DEPTH`].
    TooDeep,
    /// An array or an object has more than [`json::MAX_MEMBERS`] members.
    TooManyMembers,
    /// The file states a version of its format that is not supported.
    NewerVersion,
    /// A database whose tables are not the expected ones.
    Unrecognised,
    /// The contents can't be used for some other reason, which the text gives.
    Shape(&'static str),
    /// The system's description of an error in reading.
    Io(String),
}

impl Fault {
    /// The warning to show for this fault. `None` for a file that is simply not there.
    pub fn warning(&self, path: &Path) -> Option<Warning> {
        match self {
            Self::Absent => None,
            _ => Some(Warning::new(path, self)),
        }
    }

    /// Whether a write in progress could explain the fault.
    pub fn may_be_torn(&self) -> bool {
        matches!(
            self,
            Self::Empty | Self::Truncated | Self::Syntax { .. } | Self::Shape(_)
        )
    }
}

impl From<io::Error> for Fault {
    fn from(error: io::Error) -> Self {
        match error.kind() {
            io::ErrorKind::NotFound => Self::Absent,
            _ => Self::Io(crate::base::error::describe(&error)),
        }
    }
}

impl From<OpenError> for Fault {
    fn from(error: OpenError) -> Self {
        match error {
            OpenError::Link | OpenError::Special => Self::NotRegular,
            OpenError::Other(error) => error.into(),
        }
    }
}

impl fmt::Display for Fault {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Absent => write!(f, "no such file"),
            Self::NotRegular => write!(f, "not a regular file"),
            Self::LinksToSecret => write!(f, "a link to a file that may hold secrets"),
            Self::TooLarge { limit } => write!(f, "larger than the limit of {} MiB", limit >> 20),
            Self::Empty => write!(f, "the file is empty"),
            Self::Truncated => write!(f, "the JSON is cut short"),
            Self::Syntax { line, column } => {
                write!(f, "invalid JSON at line {line}, column {column}")
            }
            Self::TooDeep => write!(
                f,
                "JSON nested deeper than the limit of {}",
                json::MAX_DEPTH
            ),
            Self::TooManyMembers => write!(
                f,
                "a JSON list longer than the limit of {}",
                json::MAX_MEMBERS
            ),
            Self::NewerVersion => write!(f, "its schema version is unsupported"),
            Self::Unrecognised => write!(f, "its tables are not the expected ones"),
            Self::Shape(cause) => f.write_str(cause),
            Self::Io(cause) => f.write_str(cause),
        }
    }
}
