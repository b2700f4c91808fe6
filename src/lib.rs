//! `ps` for coding agents: which sessions run, which one waits for you, and who else is in this
//! repository.
//!
//! This library is what the `squadrant` command and its Nushell plugin share, and offers only what
//! they need. Scripts should read the command's JSON instead.

mod agents;
mod base;
mod cli;
mod collect;
mod copies;
mod discover;
mod doctor;
#[cfg(fuzzing)]
pub mod fuzz;
mod guard;
mod hook;
mod input;
mod os;
mod output;
mod recover;
mod session;
mod shell;
mod supervisors;
mod terminal;
mod top;
mod transcript;
mod usage;
mod work;

pub use base::error::Error;
pub use cli::shell::embed::{CommandOutcome, Reply, Row, ask, signatures};
pub use cli::shell::signature::{Flag, FlagValue, Signature};
pub use cli::shell::suggest::{Suggestion, suggest};
pub use cli::{Returns, main};
pub use os::context::Context;
pub use session::column::{Type, Value};
