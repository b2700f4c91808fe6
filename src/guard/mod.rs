//! Judges a write or a command against the other sessions, on the command line and as an agent's hook.

pub mod git_command;
mod git_state;
pub mod hook;
pub mod judge;
