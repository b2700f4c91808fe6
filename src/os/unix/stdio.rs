//! Tells what the standard input and output of another process are connected to.

use std::fs;

use nix::libc::{STDIN_FILENO, STDOUT_FILENO};

use crate::os::{self, OpenFile, Pid, Process};

/// Whether a process has a controlling terminal.
pub fn has_terminal(_pid: Pid, process: &Process) -> bool {
    process.tty.is_some()
}

/// Whether the standard input of `pid` is a terminal.
pub fn reads_terminal(pid: Pid) -> bool {
    is_terminal(&os::open_files(pid), STDIN_FILENO)
}

/// Whether both the standard input and the standard output of `pid` are a terminal.
pub fn is_on_terminal(pid: Pid) -> bool {
    let files = os::open_files(pid);
    is_terminal(&files, STDIN_FILENO) && is_terminal(&files, STDOUT_FILENO)
}

fn is_terminal(files: &[OpenFile], descriptor: i32) -> bool {
    let file = files.iter().find(|file| file.descriptor == descriptor);
    let Some(path) = file.and_then(|file| file.path.to_str()) else {
        return false;
    };
    path.starts_with("/dev/pts/") || path.starts_with("/dev/tty")
}

/// Whether the standard input and output of `pid` are sockets, as those of Node's children are.
/// Always false on macOS.
pub fn is_on_sockets(pid: Pid) -> bool {
    is_socket(pid, STDIN_FILENO) && is_socket(pid, STDOUT_FILENO)
}

fn is_socket(pid: Pid, descriptor: i32) -> bool {
    fs::read_link(format!("/proc/{pid}/fd/{descriptor}"))
        .is_ok_and(|target| target.to_string_lossy().starts_with("socket:"))
}
