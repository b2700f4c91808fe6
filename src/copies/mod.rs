//! The hook's copies of uncommitted files: the only files that squadrant writes.
//!
//! `docs/recover.md` describes their format. Any number of hooks may write at once, and each may be
//! killed at any moment, so a file gets its name only once it is whole.

pub mod contents;
pub mod copy;
pub mod history;
pub mod journal;
pub mod notices;
pub mod reasons;
pub mod record;
mod space;
mod store;
#[cfg(test)]
mod tests;

pub use store::{KEEP_VARIABLE, Store};
