//! The locations of a working tree and of its git directories.

use std::path::PathBuf;

/// One git working tree, or a bare repository.
#[derive(Debug)]
pub struct Worktree {
    /// The top directory of the tree, or a bare repository's own directory.
    pub root: PathBuf,
    pub is_bare: bool,
    /// The repository's main working tree, or its git directory if no such tree is known.
    pub repository: PathBuf,
    /// The directory that holds this tree's `HEAD`.
    pub git_dir: PathBuf,
    /// The directory that holds the refs. All trees of a repository share it, so it identifies the
    /// repository.
    pub common_dir: PathBuf,
}
