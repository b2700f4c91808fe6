//! Text and places in a script, as far as they can be known without running it.

use std::path::{Path, PathBuf};

use crate::base::path;

/// No path is longer, and a script that doubles a variable again and again must not build one.
pub const MAX_PATH: usize = 4096;

/// An argument, the value of a variable, or what a command prints.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Value {
    Known(String),
    /// Only running the script would tell. The text is as typed, such as `--out=${name}`.
    Unknown(String),
    /// A path that `mktemp` has made, or one under it. Nobody has work there.
    Temporary,
}

impl Value {
    pub const EMPTY: Self = Self::Known(String::new());
    pub const UNKNOWN: Self = Self::Unknown(String::new());

    pub fn known(&self) -> Option<&str> {
        match self {
            Self::Known(text) => Some(text),
            Self::Unknown(_) | Self::Temporary => None,
        }
    }

    /// The text, with its unknown parts as they were typed.
    pub fn text(&self) -> &str {
        match self {
            Self::Known(text) | Self::Unknown(text) => text,
            Self::Temporary => "",
        }
    }

    pub fn is(&self, text: &str) -> bool {
        self.known() == Some(text)
    }

    /// A value with other text, which is known just if this one is.
    pub fn with_text(&self, text: &str) -> Self {
        match self {
            Self::Known(_) => Self::from(text),
            Self::Unknown(_) => Self::Unknown(text.to_owned()),
            Self::Temporary => Self::Temporary,
        }
    }

    pub fn append(&mut self, other: &Self) {
        match (&mut *self, other) {
            (Self::Temporary, _) => {}
            (Self::Known(text), _) if text.is_empty() => *self = other.clone(),
            (Self::Known(text), Self::Known(more)) | (Self::Unknown(text), Self::Known(more)) => {
                text.push_str(more);
            }
            (Self::Known(text) | Self::Unknown(text), _) => {
                *self = Self::Unknown(std::mem::take(text) + other.text());
            }
        }
    }
}

impl From<&str> for Value {
    fn from(text: &str) -> Self {
        Self::Known(text.to_owned())
    }
}

/// The texts of some values, to match against.
pub fn texts<'a>(values: impl IntoIterator<Item = &'a Value>) -> Vec<&'a str> {
    values.into_iter().map(Value::text).collect()
}

/// A file or a directory that a script names.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Location {
    /// Relative to the directory in which the script starts, absolute, or under `~`.
    Known(PathBuf),
    /// Each submodule of the working tree around this directory.
    Submodules(PathBuf),
    Temporary,
    Unknown,
}

impl Location {
    pub fn known(&self) -> Option<&Path> {
        match self {
            Self::Known(path) => Some(path),
            _ => None,
        }
    }

    /// What a program in this directory means by `path`.
    pub fn join(&self, path: &Value) -> Self {
        match (self, path) {
            (_, Value::Temporary) => Self::Temporary,
            (_, Value::Unknown(_)) => Self::Unknown,
            (_, Value::Known(path)) if path.is_empty() => self.clone(),
            (_, Value::Known(path)) if path.len() > MAX_PATH => Self::Unknown,
            (_, Value::Known(path)) if is_anchored(Path::new(path)) => Self::Known(path.into()),
            (Self::Known(directory), Value::Known(path))
                if directory.as_os_str().len() <= MAX_PATH =>
            {
                Self::Known(path::join(directory, Path::new(path)))
            }
            (Self::Temporary, _) => Self::Temporary,
            _ => Self::Unknown,
        }
    }

    /// The directory as `$PWD` has it. Where a logged command started may not be known.
    pub fn to_value(&self) -> Value {
        match self {
            Self::Known(path) if is_anchored(path) || path::is_of_windows(path) => {
                Value::from(&*path.to_string_lossy())
            }
            Self::Temporary => Value::Temporary,
            _ => Value::UNKNOWN,
        }
    }
}

fn is_anchored(path: &Path) -> bool {
    path.has_root() || path.starts_with("~")
}
