//! Uncommitted or committed work, and whose it is.
//!
//! ```text
//! git ──► files, commit ──► contents ─┐
//!                                     ├─► ownership ──► attribution ──► changes, patch, worktrees
//! transcripts ──► calls ──► writes ───┘
//! ```

pub mod activity;
pub mod attribution;
pub mod blobs;
pub mod build_output;
mod calls;
pub mod changes;
pub mod commit;
mod contents;
pub mod files;
mod footprint;
pub mod git;
pub mod listing;
mod made_commits;
pub mod ownership;
pub mod patch;
mod wanted;
pub mod worktrees;
pub mod write_log;
mod writes;
