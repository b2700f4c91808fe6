//! What the standard input and output of another process are connected to.

use super::Pid;

/// Whether both the standard input and the standard output of `pid` are a terminal.
pub fn is_on_terminal(pid: Pid) -> bool {
    let is_terminal = |path: &str| path.starts_with("/dev/pts/") || path.starts_with("/dev/tty");
    let streams = super::open_files(pid)
        .into_iter()
        .filter(|file| file.descriptor <= 1);
    streams
        .filter(|file| file.path.to_str().is_some_and(is_terminal))
        .count()
        == 2
}

/// Whether a process's standard input and output are sockets, as those of Node's children are. Linux only.
pub fn is_on_sockets(pid: Pid) -> bool {
    let is_socket = |descriptor| {
        std::fs::read_link(format!("/proc/{pid}/fd/{descriptor}"))
            .is_ok_and(|target| target.to_string_lossy().starts_with("socket:"))
    };
    is_socket(0) && is_socket(1)
}
