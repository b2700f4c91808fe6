//! Where a working tree and its git directories are.

use std::path::PathBuf;

/// One git working tree, or a bare repository.
#[derive(Debug)]
pub struct Worktree {
    /// The top of its files, or a bare repository's own directory.
    pub root: PathBuf,
    pub is_bare: bool,
    /// The main working tree, or git's own directory where that doesn't tell of one.
    pub repository: PathBuf,
    /// Holds this tree's `HEAD`.
    pub git_dir: PathBuf,
    /// Holds the refs that all trees share, so it is the same for all of them and for no other.
    pub common_dir: PathBuf,
}
