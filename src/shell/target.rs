//! A file that a call touches, and how.

use std::path::{Path, PathBuf};

/// In the order of the harm that each can do.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Action {
    Read,
    /// Changes a part that the model has seen, or appends.
    Edit,
    /// Changes parts that the model may not have seen, as `sed -i` does.
    Blind,
    /// Overwrites or removes the file.
    #[default]
    Replace,
}

/// For `cp a b`: what is written instead of `b`, if that is a directory.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub enum Inside {
    /// The path means itself, whatever it is.
    #[default]
    Never,
    Named(PathBuf),
    Unknown,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Target {
    /// Relative to the script's directory, absolute, or under `~`. In a log it may be a pattern.
    pub path: PathBuf,
    pub action: Action,
    /// Whether a directory at the path counts with all that is under it.
    pub is_recursive: bool,
    pub inside: Inside,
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

    /// Whether the file is gone afterwards.
    pub fn removes(&self) -> bool {
        self.source.is_none()
            && self.inside == Inside::Never
            && self.action != Action::Blind
            && (self.unlinks || self.is_recursive)
    }

    pub fn is_pattern(&self) -> bool {
        has_wildcard(&self.path)
            || matches!(&self.inside, Inside::Named(name) if has_wildcard(name))
    }
}

fn has_wildcard(path: &Path) -> bool {
    let bytes = path.as_os_str().as_encoded_bytes();
    bytes.contains(&b'*') || bytes.contains(&b'?')
}
