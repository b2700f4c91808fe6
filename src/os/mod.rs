//! Asks the operating system about processes. All `cfg` and `unsafe` are in this folder.
//!
//! `linux` and `macos`, each together with `unix`, offer the same items as `windows`, and this
//! system's are re-exported here. The parsers in `procfs`, `darwin*` and `nt*` make no system
//! calls.

pub mod ancestors;
pub mod connections;
pub mod container;
pub mod context;
#[cfg(any(target_os = "macos", all(unix, test), fuzzing))]
pub mod darwin;
#[cfg(any(target_os = "macos", all(unix, test), fuzzing))]
pub mod darwin_socket;
pub mod drives;
mod entries;
mod environ;
#[cfg(target_os = "linux")]
mod linux;
#[cfg(target_os = "macos")]
mod macos;
pub mod notifier;
#[cfg(any(windows, test, fuzzing))]
#[cfg_attr(not(windows), allow(dead_code))]
pub mod nt;
#[cfg(any(windows, test, fuzzing))]
pub mod nt_command_line;
mod pid;
mod process;
#[cfg(target_os = "linux")]
pub mod procfs;
mod search;
mod signal_action;
mod start_time;
mod system;
mod table;
mod unicode;
#[cfg(unix)]
mod unix;
pub mod usage;
pub mod vfs;
#[cfg(windows)]
mod windows;

pub use entries::{OpenError, SocketEntry};
#[cfg(target_os = "linux")]
pub use linux::*;
#[cfg(target_os = "macos")]
pub use macos::*;
pub use pid::Pid;
pub use process::{CommandLine, OpenFile, Process, ProcessLookup, RunState, executable_name};
pub use search::ProcessSearch;
pub use signal_action::SignalAction;
pub use signals::succeed_on_interrupt;
pub use start_time::start_time;
pub use streams::is_reader_gone;
pub use system::System;
pub use table::ProcessTable;
pub use unicode::normal_form;
#[cfg(unix)]
pub use unix::*;
#[cfg(windows)]
pub use windows::*;
