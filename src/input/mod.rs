//! Reads other programs' files, which are untrusted: within limits, without blocking, leniently.

pub mod edit;
mod fault;
pub mod file;
pub mod git;
pub mod git_diff;
pub mod git_patch;
pub mod git_status;
pub mod json;
pub mod lines;
pub mod registry;
pub mod settings;
pub mod sqlite;
pub mod ssh_config;

pub use fault::Fault;
