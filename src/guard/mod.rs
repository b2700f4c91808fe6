//! The guard: a call that would destroy or take a running session's work is stopped, and every
//! other call goes through, after a copy.
//!
//! ```text
//! plan ──► effects ──► steps ──► harm to each file ──► copy ──► owners ──► rule ──► findings
//! ```

mod backup;
pub mod check;
mod claims;
pub mod deadline;
pub mod drift;
pub mod finding;
mod git_state;
mod git_steps;
mod globbing;
mod harm;
pub mod hook;
mod inventory;
mod listings;
mod losses;
mod machine;
mod notice;
mod phrases;
pub mod plan;
mod reached;
mod rule;
mod signals;
mod stakes;
mod stashes;
mod steps;
mod workspace;
mod worth;
