//! `ps` for coding agents: which sessions run, which one waits for you, and who else is in this repository.
//!
//! This library is what the `squadrant` command and its Nushell plugin share, and offers only what they
//! need. Scripts should read the command's JSON instead.

mod agent;
mod awareness;
mod cli;
mod column;
mod context;
mod error;
#[cfg(fuzzing)]
pub mod fuzz;
mod health;
mod input;
mod listing;
mod model;
mod os;
mod output;
mod parallel;
mod query;
mod shell;
mod supervisor;
mod text;
mod time;
mod vocabulary;
mod whoami;

pub use cli::main;
pub use column::{Type, Value};
pub use context::Context;
pub use error::Error;
pub use shell::complete::{Suggestion, suggest};
pub use shell::embed::{Outcome, Reply, Row, ask};
pub use shell::signature::{Flag, FlagValue, Signature, signatures};
