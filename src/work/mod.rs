//! Uncommitted work, and whose it is.
//!
//! ```text
//! git ──► files (uncommitted, with their times) ─┐
//!                                                ├─► owners ──► attribution ──► changes, worktrees
//! transcripts ──► activity (of each session) ────┘
//! ```

pub mod activity;
pub mod attribution;
pub mod changes;
pub mod files;
pub mod git;
pub mod owners;
pub mod ownership;
pub mod worktrees;
