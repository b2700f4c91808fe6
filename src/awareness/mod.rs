//! Sessions in relation to one another and over time: peers, events and guards.

pub mod event;
pub mod git_command;
mod git_state;
pub mod guard;
pub mod hook;
pub mod monitor;
mod notifier;
pub mod peers;
pub mod until;
