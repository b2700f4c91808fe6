//! Plain data about a process, the same on every system.

use std::ffi::OsString;
use std::fmt;
use std::path::{PathBuf, is_separator};

use jiff::Timestamp;

use super::Pid;
use super::usage::UsageSample;
use crate::base::text;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(
    windows,
    allow(dead_code, reason = "no process is stopped or a zombie")
)]
pub enum RunState {
    Running,
    Stopped,
    /// The process has exited or is exiting, and its parent has not yet waited for it.
    Zombie,
}

/// An entry of the process table.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Process {
    pub state: RunState,
    pub parent: Option<Pid>,
    pub group: Option<Pid>,
    /// The start as the kernel counts it, which no change of the clock moves: clock ticks since
    /// boot on Linux, and a `FILETIME` on Windows. macOS has none.
    pub start_ticks: Option<u64>,
    pub started: Timestamp,
    pub tty: Option<Tty>,
    /// The process has not called `exec` yet, so it still looks like its parent.
    pub is_fork: bool,
    /// Only Linux tells this with the rest.
    pub usage: Option<UsageSample>,
}

/// The result of looking a pid up in the process table.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ProcessLookup {
    Found(Process),
    /// The process exists, but this user may not look at it.
    Hidden,
    Gone,
}

impl ProcessLookup {
    pub fn found(self) -> Option<Process> {
        match self {
            Self::Found(process) => Some(process),
            Self::Hidden | Self::Gone => None,
        }
    }

    pub fn has_exited(self) -> bool {
        match self {
            Self::Found(process) => process.state == RunState::Zombie,
            Self::Hidden => false,
            Self::Gone => true,
        }
    }
}

/// A controlling terminal. Displays as the path of its device, such as `/dev/pts/3`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Tty {
    pub(super) prefix: &'static str,
    pub(super) number: u32,
    /// The number is padded with zeros to this many digits.
    pub(super) min_digits: u8,
}

impl fmt::Display for Tty {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let width = usize::from(self.min_digits);
        write!(f, "{}{:0width$}", self.prefix, self.number)
    }
}

/// A process with the start of its command line.
///
/// The arguments may hold secrets. They are for recognising the process, never for showing.
pub struct CommandLine {
    pub pid: Pid,
    pub(super) arguments: Vec<OsString>,
}

impl CommandLine {
    /// The last part of the path that the program was started under, on Windows without `.exe`.
    pub fn name(&self) -> &str {
        let path = self.words().next().unwrap_or_default();
        without_exe(path.rsplit(is_separator).next().unwrap_or_default())
    }

    /// The words of the command line. A word that is not UTF-8 is empty.
    pub fn words(&self) -> impl Iterator<Item = &str> + Clone {
        self.arguments
            .iter()
            .map(|word| word.to_str().unwrap_or_default())
    }
}

/// The file name of a process's executable, safe to show, and on Windows without `.exe`.
pub fn executable_name(pid: Pid) -> Option<String> {
    let file_name = text::clean_file_name(&super::executable(pid)?)?;
    Some(without_exe(&file_name).to_owned())
}

pub(super) fn without_exe(name: &str) -> &str {
    match name.rsplit_once('.') {
        Some((stem, suffix)) if cfg!(windows) && suffix.eq_ignore_ascii_case("exe") => stem,
        _ => name,
    }
}

/// A file that a process has open.
pub struct OpenFile {
    pub path: PathBuf,
    pub(super) descriptor: i32,
}
