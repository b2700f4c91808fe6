//! Processes on Windows. The public items are those of `unix` together with `linux` or `macos`.
//!
//! `kernel` and `process_handle` make the calls, and `nt` parses the replies that are plain bytes.

mod account;
pub mod child_guard;
pub mod files;
mod handles;
pub(super) mod kernel;
mod parameters;
mod process_handle;
pub mod signals;
pub(super) mod snapshot;
pub mod sockets;
mod stdio;
pub mod streams;
pub(super) mod tcp;
mod this_process;

use std::ffi::OsString;
use std::path::PathBuf;

pub use self::account::{HOME_VARIABLE, account_home, host_name, user_id};
pub use self::handles::{holds_lock, offset, open_files};
use self::parameters::Parameters;
use self::process_handle::{Access, Birth, ProcessError, ProcessHandle};
pub use self::stdio::{has_terminal, is_on_sockets, is_on_terminal, reads_terminal};
pub use self::this_process::{exec, parent_pid, thread_cpu_time};
use super::{CommandLine, Pid, Process, ProcessLookup, RunState, environ, nt, nt_command_line};
use crate::base::path;

/// Whether a listener with a full backlog refuses a connection. Nothing connects on Windows.
pub const BUSY_SOCKETS_REFUSE: bool = false;

/// Whether a sandbox has pids of its own. On Windows it sees the same pids as everybody else.
pub const SANDBOXES_RENUMBER: bool = false;

/// The process table, as one listing sees it.
#[derive(Default)]
pub struct Kernel {}

impl Kernel {
    pub fn process(&self, pid: Pid) -> ProcessLookup {
        let Some(birth) = read_birth(pid) else {
            return ProcessLookup::Gone;
        };
        let Some(started) = nt::timestamp(birth.time) else {
            return ProcessLookup::Hidden;
        };
        ProcessLookup::Found(Process {
            state: RunState::Running,
            parent: running_parent(birth),
            group: None,
            start_ticks: Some(birth.time),
            started,
            tty: None,
            is_fork: false,
            usage: None,
        })
    }

    /// Whether the pids in a Claude `pidDomain` name the same processes as they do here.
    pub fn is_local_domain(&self, domain: &str) -> bool {
        match domain.split_once(':') {
            Some(("win32", host)) => {
                host_name().is_some_and(|ours| ours.to_lowercase() == host.to_lowercase())
            }
            _ => domain == "win32",
        }
    }
}

/// When and by whom a process was started. `None` if it doesn't run.
fn read_birth(pid: Pid) -> Option<Birth> {
    match ProcessHandle::open(pid, Access::Query) {
        Ok(process) => process.birth(),
        Err(ProcessError::Gone) => None,
        // Listing all processes takes far longer, but needs no permission.
        Err(ProcessError::Denied) => snapshot::entry(pid).map(|entry| Birth {
            time: entry.created,
            creator: entry.creator,
        }),
    }
}

/// No process adopts an orphan on Windows, and its creator's pid may go to a later process.
fn running_parent(birth: Birth) -> Option<Pid> {
    let creator = birth.creator?;
    if read_birth(creator)?.time <= birth.time {
        Some(creator)
    } else {
        None
    }
}

/// The command line of `pid`, if `is_wanted` accepts the name that it runs under.
pub fn program(pid: Pid, is_wanted: impl Fn(&str) -> bool) -> Option<CommandLine> {
    let words = nt_command_line::split(&whole_command_line(pid)?);
    let command_line = CommandLine {
        pid,
        arguments: words.into_iter().map(OsString::from).collect(),
    };
    if is_wanted(command_line.name()) {
        Some(command_line)
    } else {
        None
    }
}

/// The whole command line of a process, as it was given.
pub fn whole_command_line(pid: Pid) -> Option<String> {
    let process = ProcessHandle::open(pid, Access::Query).ok()?;
    // The kernel tells without our reading the process's memory, but Wine doesn't.
    process
        .command_line()
        .or_else(|| Parameters::read(pid)?.command_line())
}

/// The values that a process of this user has for these variables. No other variable is kept.
pub fn variables(pid: Pid, names: &[&'static str]) -> Vec<(&'static str, String)> {
    if !is_mine(pid) {
        return Vec::new();
    }
    let block = Parameters::read(pid).and_then(|parameters| parameters.environment());
    let block = block.unwrap_or_default();
    // An empty entry ends the block. What follows it is left over from earlier values.
    let entries = block.split('\0').take_while(|entry| !entry.is_empty());
    environ::pick_variables(entries.map(str::as_bytes), names)
}

/// Whether a process belongs to this user.
pub fn is_mine(pid: Pid) -> bool {
    ProcessHandle::open(pid, Access::Query).is_ok_and(|process| account::owns(&process))
}

/// Always false, since Windows doesn't tell whether a process has run a child to its end.
pub fn is_loading(_pid: Pid) -> bool {
    false
}

pub fn cwd(pid: Pid) -> Option<PathBuf> {
    let directory = Parameters::read(pid)?.directory()?;
    Some(path::respell(directory.into()))
}

pub fn executable(pid: Pid) -> Option<PathBuf> {
    ProcessHandle::open(pid, Access::Query).ok()?.executable()
}

/// The pids of all processes.
pub fn pids() -> Vec<Pid> {
    snapshot::pids(|_| true)
}

/// All pids but those of the consoles, of which Windows starts one below many a program.
pub fn program_pids() -> Vec<Pid> {
    snapshot::pids(|entry| !entry.name.eq_ignore_ascii_case("conhost.exe"))
}

/// Always `None`, since Windows can't list the children of a single process.
pub fn children(_pid: Pid) -> Option<Vec<Pid>> {
    None
}

/// Always false, since no sandbox keeps the processes from being listed.
pub fn hides_processes() -> bool {
    false
}

/// Does nothing, since only the maker of a pipe can set its size on Windows.
pub fn widen_output_pipe() {}

/// A path without links or short names, in the letter case that the disk has it in. Its last
/// parts need not exist.
pub fn as_on_disk(path: PathBuf) -> PathBuf {
    /// Each missing part costs a call, and a path from a log may have any number.
    const MAX_MISSING_PARTS: usize = 64;

    if path.is_absolute() {
        for existing in path.ancestors().take(MAX_MISSING_PARTS) {
            if let Ok(on_disk) = existing.canonicalize()
                && let Ok(missing) = path.strip_prefix(existing)
            {
                return path::respell(path::respell(on_disk).join(missing));
            }
        }
    }
    path::respell(path)
}
