//! Asks the operating system about processes. All `cfg` and `unsafe` are in this folder.

pub mod ancestors;
pub mod child_guard;
pub mod connections;
pub mod container;
pub mod context;
#[cfg(any(target_os = "macos", test, fuzzing))]
pub mod darwin;
#[cfg(any(target_os = "macos", test, fuzzing))]
pub mod darwin_socket;
pub mod files;
#[cfg(target_os = "linux")]
mod linux;
pub mod listeners;
#[cfg(target_os = "macos")]
mod macos;
pub mod notifier;
#[cfg(target_os = "linux")]
pub mod procfs;
pub mod signals;
pub mod streams;
mod table;
mod unix;
pub mod usage;
pub mod vfs;

use std::ffi::OsString;
use std::fmt;
use std::path::PathBuf;

use jiff::Timestamp;

#[cfg(target_os = "linux")]
pub use linux::*;
#[cfg(target_os = "macos")]
pub use macos::*;
pub use table::{Scanner, Table};
pub use unix::*;

/// A process id in 1..2^31. Other numbers mean groups of processes to the kernel.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Pid(i32);

impl Pid {
    pub const INIT: Self = Self(1);

    pub fn new(number: i64) -> Option<Self> {
        i32::try_from(number)
            .ok()
            .filter(|number| *number > 0)
            .map(Self)
    }

    pub fn parse(digits: &str) -> Option<Self> {
        Self::new(digits.parse().ok().filter(|_| !digits.starts_with('+'))?)
    }

    pub fn get(self) -> i32 {
        self.0
    }
}

impl fmt::Display for Pid {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum RunState {
    Running,
    Stopped,
    Zombie,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Process {
    pub state: RunState,
    pub parent: Option<Pid>,
    pub group: Option<Pid>,
    /// The start in clock ticks since boot, which no change of the clock moves. Linux only.
    pub start_ticks: Option<u64>,
    pub started: Timestamp,
    pub terminal: Option<Terminal>,
    /// The process has run no program of its own yet, so it still looks like its parent.
    pub is_fork: bool,
}

/// What the kernel says about a pid.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Lookup {
    Found(Process),
    /// The process exists, but this user may not look at it.
    Hidden,
    Gone,
}

impl Lookup {
    pub fn found(self) -> Option<Process> {
        match self {
            Self::Found(process) => Some(process),
            _ => None,
        }
    }
}

/// A controlling terminal, as a device name's prefix and number.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Terminal {
    prefix: &'static str,
    number: u32,
    digits: u8,
}

impl fmt::Display for Terminal {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}{:02$}", self.prefix, self.number, self.digits.into())
    }
}

/// A process of this user, with the start of its command line. That is for recognising it, never for showing.
pub struct Program {
    pub pid: Pid,
    arguments: Vec<OsString>,
}

/// A file that a process has open.
pub struct OpenFile {
    pub path: PathBuf,
    descriptor: i32,
}

impl Program {
    /// The last part of the name that it was started under.
    pub fn name(&self) -> &str {
        self.words()
            .next()
            .and_then(|path| path.rsplit('/').next())
            .unwrap_or_default()
    }

    /// Its command line. A word that is not UTF-8 is empty.
    pub fn words(&self) -> impl Iterator<Item = &str> + Clone {
        self.arguments
            .iter()
            .map(|word| word.to_str().unwrap_or_default())
    }
}
