//! Stops a call that would lose or take another session's uncommitted work, on the command line and as a hook.
//!
//! ```text
//! Plan ──► effects (in the real surroundings) ──► steps ──► harm to each file ──► rule ──► findings
//! ```

pub mod check;
pub mod drift;
pub mod finding;
pub mod git_command;
mod git_effect;
mod harm;
pub mod hook;
mod neighbours;
mod notice;
pub mod plan;
mod rule;
mod steps;
mod surroundings;
mod workspace;
