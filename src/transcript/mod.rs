//! Conversations, in words that fit every agent.
//!
//! A [`Format`] parses a line of a log into entries, and a [`Transcript`] gives the entries of one
//! session in either direction. [`CallJoiner`] joins each call to its result. From those, [`Fold`]
//! makes a [`LogSummary`], and [`conversation`] the rows of `log`.

pub mod access;
pub mod account;
mod call;
pub mod conversation;
mod document;
mod entry;
mod fold;
mod format;
pub mod grep;
mod handle;
mod join;
mod log_file;
pub mod masked;
mod period;
pub mod prefilter;
mod recent_writes;
mod rewind;
mod search;
mod subagents;
mod summary;
mod tail;
pub mod tools;

pub use call::Call;
pub use document::Document;
pub use entry::{Entry, Line, Mark, Rewind, texts};
pub use fold::Fold;
pub use format::{Format, find_last, first_row, last_text};
pub use handle::{Direction, Subagents, Transcript, Visit};
pub use join::{CallJoiner, JoinedCall};
pub use log_file::{LIMIT, LogFile, TailCache, read_chain};
pub use period::Period;
pub use recent_writes::MAX_WRITES;
pub(crate) use search::{after, has};
pub use subagents::with_subagents;
pub use summary::{LogSummary, ShellWrite};
pub use tools::{Gate, ToolKind, Tools};
