//! Uncommitted work, and whose it is.
//!
//! ```text
//! git ──► files (uncommitted, with their times) ─┐
//!                                                ├─► owners ──► survey ──► changes, worktrees
//! transcripts ──► deeds (of each session) ───────┘
//! ```

pub mod changes;
pub mod deeds;
pub mod files;
pub mod git;
pub mod owners;
pub mod survey;
pub mod worktrees;
