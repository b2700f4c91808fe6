//! Asks the operating system about processes. All `cfg` and `unsafe` are in this folder.
//!
//! `linux` and `macos` offer the same items, and one of them is re-exported here. The parsers in
//! `procfs`, `darwin` and `darwin_socket` make no system calls.

pub mod ancestors;
pub mod connections;
pub mod container;
pub mod context;
#[cfg(any(target_os = "macos", test, fuzzing))]
pub mod darwin;
#[cfg(any(target_os = "macos", test, fuzzing))]
pub mod darwin_socket;
mod environ;
#[cfg(target_os = "linux")]
mod linux;
#[cfg(target_os = "macos")]
mod macos;
pub mod notifier;
mod pid;
mod process;
#[cfg(target_os = "linux")]
pub mod procfs;
mod search;
mod start_time;
mod system;
mod table;
mod unix;
pub mod usage;
pub mod vfs;

#[cfg(target_os = "linux")]
pub use linux::*;
#[cfg(target_os = "macos")]
pub use macos::*;
pub use pid::Pid;
pub use process::{CommandLine, OpenFile, Process, ProcessLookup, RunState, Tty};
pub use search::ProcessSearch;
pub use signals::succeed_on_interrupt;
pub use start_time::start_time;
pub use streams::is_reader_gone;
pub use system::System;
pub use table::ProcessTable;
pub use unix::*;
