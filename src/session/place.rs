//! The directory, working tree and project that a session is in.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use crate::input::git::Worktree;

/// A directory, with its working tree and its project. All paths have their links resolved.
#[derive(Debug)]
pub struct Place {
    pub directory: PathBuf,
    pub worktree: Option<Arc<Worktree>>,
    pub project: Option<String>,
    /// Tells two projects of one name apart.
    pub project_root: PathBuf,
}

impl Place {
    /// The root of the working tree, or outside git the directory itself. Peers share this path.
    pub fn tree(&self) -> &Path {
        match &self.worktree {
            Some(worktree) => &worktree.root,
            None => &self.directory,
        }
    }

    /// Makes a path that is below the root of the tree relative to it. Any other stays as it is.
    pub fn relative<'a>(&self, path: &'a Path) -> &'a Path {
        match path.strip_prefix(self.tree()) {
            Ok(inside) if !inside.as_os_str().is_empty() => inside,
            _ => path,
        }
    }

    /// The git directory that a repository's worktrees share, or outside git the directory itself.
    pub fn repository(&self) -> &Path {
        match &self.worktree {
            Some(worktree) => &worktree.common_dir,
            None => &self.directory,
        }
    }
}
