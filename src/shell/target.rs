//! A file that a call touches, and how.

use std::path::{Path, PathBuf};

use super::word;

/// In the order of the harm that each can do.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Action {
    Read,
    /// Changes a part that the model has seen, or appends.
    Edit,
    /// Changes it unseen, as `sed -i` does.
    Blind,
    /// Overwrites or removes it.
    #[default]
    Replace,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Target {
    /// Relative to the script's directory, absolute, or under `~`. It may be a pattern, or partly unknown.
    pub path: PathBuf,
    pub action: Action,
    /// Whether a directory at the path counts with all that is under it.
    pub is_recursive: bool,
    /// For `cp a b`: if `b` is a directory, the name in it that is written instead.
    pub entry: Option<PathBuf>,
    /// What is copied there. Under a directory, only the files that this has too are overwritten.
    pub source: Option<PathBuf>,
    /// If the path is a link, the link goes, and what it leads to is left alone.
    pub unlinks: bool,
}

impl Target {
    pub fn new(path: impl Into<PathBuf>, action: Action) -> Self {
        Self {
            path: path.into(),
            action,
            ..Self::default()
        }
    }

    pub fn removed(path: &str, is_recursive: bool) -> Self {
        Self {
            unlinks: !path.ends_with('/'),
            is_recursive,
            ..Self::new(path, Action::Replace)
        }
    }

    pub fn is_pattern(&self) -> bool {
        let has_wildcard = |path: &Path| {
            path.as_os_str()
                .as_encoded_bytes()
                .iter()
                .any(|byte| b"*?".contains(byte))
        };
        has_wildcard(&self.path) || self.entry.as_deref().is_some_and(has_wildcard)
    }

    pub fn is_known(&self) -> bool {
        word::is_known(&self.path)
    }
}
