//! Conversations, in words that fit every agent.
//!
//! A [`LogFormat`] parses a line of a log into entries, and a [`Transcript`] gives the entries of
//! one session in either direction. [`CallJoiner`] joins each call to its result. From the entries
//! and the calls, [`Fold`] makes a [`LogSummary`], and [`conversation`] the rows of `log`. The
//! [`ledger`] gathers the requests to the model.

pub mod access;
pub mod account;
mod arguments;
mod call;
pub mod conversation;
mod delegation;
mod document;
mod entry;
mod fold;
mod format;
pub mod grep;
mod handle;
mod join;
pub mod ledger;
mod log_file;
pub mod masked;
mod message;
mod output;
pub mod patch;
mod period;
pub mod prefilter;
pub mod question;
mod recent_writes;
pub mod request;
mod rewind;
mod search;
mod strand;
mod subagents;
mod summary;
mod tail;
pub mod tasks;
pub mod tools;
pub mod typed;

pub use call::{Call, Caller};
pub use document::Document;
pub use entry::{Entry, Line, Rewind, TurnMark, texts};
pub use fold::Fold;
pub use format::{LogFormat, find_last, first_row, last_text};
pub use handle::{Direction, LineVisitor, Subagents, Transcript};
pub use join::{CallJoiner, JoinedCall};
pub use log_file::{LogFile, MAX_SUMMARY_BYTES, TailCache, read_chain, read_chain_lines};
pub use message::{Message, MessageKind};
pub use output::{may_report_commit, with_exit_code};
pub use period::Period;
pub use recent_writes::MAX_WRITES;
pub use search::is_worth_parsing;
pub(crate) use search::{after, has};
pub use strand::{Role, Strand};
pub use subagents::{SubagentLog, with_subagents};
pub use summary::{LogSummary, ShellWrite};
pub use tools::{Gate, ToolKind, Tools};
