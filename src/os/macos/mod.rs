//! Processes on macOS. The `linux` module offers the same public items.
//!
//! `libproc` makes the calls, and `darwin` parses those replies that are plain bytes.

pub(super) mod descriptors;
pub(super) mod libproc;

use std::path::PathBuf;

pub use self::descriptors::{holds_lock, is_socket, offset, open_files};
use super::{CommandLine, Pid, ProcessLookup, account, darwin, environ};

/// Whether a listener with a full backlog refuses a connection. On macOS it does, just like one
/// that has gone.
pub const BUSY_SOCKETS_REFUSE: bool = true;

/// Whether a sandbox has pids of its own. On macOS it sees the same pids as everybody else.
pub const SANDBOXES_RENUMBER: bool = false;

/// The process table, as one listing sees it.
#[derive(Default)]
pub struct Kernel {}

impl Kernel {
    pub fn process(&self, pid: Pid) -> ProcessLookup {
        if let Some(entry) = libproc::process_entry(pid)
            && let Some(process) = darwin::parse_process(&entry)
        {
            return ProcessLookup::Found(process);
        }
        super::hidden_or_gone(pid)
    }

    /// Whether the pids in a Claude `pidDomain` name the same processes as they do here.
    pub fn is_local_domain(&self, domain: &str) -> bool {
        domain == "darwin"
    }
}

/// The command line of `pid`, if `is_wanted` accepts the name that it runs under.
///
/// The kernel's short name can't spare the reading, since that is the executable's after all links.
pub fn program(pid: Pid, is_wanted: impl Fn(&str) -> bool) -> Option<CommandLine> {
    let reply = libproc::arguments_and_environment(pid)?;
    let program = CommandLine {
        pid,
        arguments: darwin::arguments(&reply),
    };
    if program.arguments.is_empty() || !is_wanted(program.name()) {
        return None;
    }
    Some(program)
}

/// The whole command line of a process, with spaces between its words, as `pkill -f` matches it.
pub fn whole_command_line(pid: Pid) -> Option<String> {
    Some(Vec::from_iter(program(pid, |_| true)?.words()).join(" "))
}

/// The values that a process of this user has for these variables. No other variable is parsed.
pub fn variables(pid: Pid, names: &[&'static str]) -> Vec<(&'static str, String)> {
    if !is_mine(pid) {
        return Vec::new();
    }
    let reply = libproc::arguments_and_environment(pid).unwrap_or_default();
    environ::pick_variables(darwin::environment(&reply), names)
}

/// Whether a process belongs to this user.
pub fn is_mine(pid: Pid) -> bool {
    libproc::bsd_info(pid).is_some_and(|info| info.pbi_uid == account::effective_uid())
}

/// Whether a process has started threads, but has not yet run a child to its end.
pub fn is_loading(pid: Pid) -> bool {
    let has_threads = libproc::task_info(pid).is_some_and(|task| task.pti_threadnum > 1);
    let has_run_no_child =
        libproc::resource_usage_v1(pid).is_some_and(|usage| usage.ri_child_elapsed_abstime == 0);
    has_threads && has_run_no_child
}

pub fn cwd(pid: Pid) -> Option<PathBuf> {
    let directories = libproc::directories(pid)?;
    Some(libproc::vnode_path(&directories.pvi_cdir).into())
}

pub fn executable(pid: Pid) -> Option<PathBuf> {
    libproc::executable_path(pid).map(PathBuf::from)
}

/// The pids of all processes.
pub fn pids() -> Vec<Pid> {
    libproc::all_pids()
}

/// The same as [`pids`], since the kernel's threads have no pids on macOS.
pub fn program_pids() -> Vec<Pid> {
    pids()
}

/// The children of a process. macOS can always list them.
pub fn children(pid: Pid) -> Option<Vec<Pid>> {
    Some(libproc::child_pids(pid))
}

/// Whether a sandbox keeps other processes from being listed or inspected. Outside a sandbox,
/// every user can do both with launchd.
pub fn hides_processes() -> bool {
    executable(Pid::INIT).is_none() || !pids().contains(&Pid::INIT)
}

/// Does nothing, since the size of a pipe can't be set on macOS.
pub fn widen_output_pipe() {}

/// A path without links, in the letter case that the disk has it in.
pub fn as_on_disk(path: PathBuf) -> PathBuf {
    path.canonicalize().unwrap_or(path)
}
