//! What is known of a process, as plain data that is the same on every system.

use std::ffi::OsString;
use std::fmt;
use std::path::PathBuf;

use jiff::Timestamp;

use super::Pid;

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
    pub(super) prefix: &'static str,
    pub(super) number: u32,
    pub(super) digits: u8,
}

impl fmt::Display for Terminal {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}{:02$}", self.prefix, self.number, self.digits.into())
    }
}

/// A process of this user, with the start of its command line. That is for recognising it, never for showing.
pub struct Program {
    pub pid: Pid,
    pub(super) arguments: Vec<OsString>,
}

/// A file that a process has open.
pub struct OpenFile {
    pub path: PathBuf,
    pub(super) descriptor: i32,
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
