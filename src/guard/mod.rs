//! Judges a write or a command against the other sessions, on the command line and as an agent's hook.
//!
//! ```text
//! paths and a command ──► Plan ──► Intent (resolved) ──► check (looks up the peers) ──► judge ──► findings
//! ```

pub mod check;
mod footprint;
pub mod git_command;
mod git_effect;
pub mod hook;
pub mod intent;
pub mod judge;
