//! Checks whether an agent would run the guard, by reading its settings as that agent does.
//!
//! A hook counts only when it is found in a form that is known to work. The end-to-end suite holds
//! these rules against the real agents.

mod command;
pub mod files;
pub mod handler;
mod inspection;
pub mod matcher;
pub mod plugin;
pub mod script;

pub use inspection::{Inspection, Problem, ReadHookArguments};
