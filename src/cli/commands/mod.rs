//! A file for each command.

pub mod changes;
pub mod columns;
pub mod completions;
pub mod doctor;
pub mod guard;
pub mod history;
pub mod jump;
pub mod log;
pub mod man;
pub mod peers;
pub mod processes;
pub mod sessions;
pub mod show;
pub mod sources;
pub mod summary;
pub mod top;
pub mod wait;
pub mod watch;
pub mod whoami;
pub mod worktrees;
