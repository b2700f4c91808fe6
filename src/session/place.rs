//! Where a session is.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use crate::input::git::Worktree;

/// Where a directory is, with its links resolved.
#[derive(Debug)]
pub struct Place {
    pub directory: PathBuf,
    pub worktree: Option<Arc<Worktree>>,
    pub project: Option<String>,
    /// Tells two projects of one name apart.
    pub project_root: PathBuf,
}

impl Place {
    /// The working tree, or outside git the directory itself. Peers share it.
    pub fn tree(&self) -> &Path {
        self.worktree
            .as_ref()
            .map_or(&self.directory, |worktree| &worktree.root)
    }

    /// A path as seen from the top of the tree, if it is inside.
    pub fn relative<'a>(&self, path: &'a Path) -> &'a Path {
        path.strip_prefix(self.tree())
            .ok()
            .filter(|inside| !inside.as_os_str().is_empty())
            .unwrap_or(path)
    }

    /// What all worktrees of a repository have in common, or outside git the directory itself.
    pub fn repository(&self) -> &Path {
        self.worktree
            .as_ref()
            .map_or(&self.directory, |worktree| &worktree.common_dir)
    }
}
