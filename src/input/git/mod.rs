//! Reads working trees, branches and commits from git's files, by git's own rules.

mod config;
mod discovery;
mod reflog;
mod refs;
mod small_file;
mod worktree;

pub use config::are_related;
pub use discovery::{Discovery, discover};
pub use reflog::last_move;
pub use refs::{branch, head};
pub use worktree::Worktree;
