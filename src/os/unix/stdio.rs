//! Tells what the standard input and output of another process are connected to.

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
pub fn is_on_sockets(pid: Pid) -> bool {
    os::is_socket(pid, STDIN_FILENO) && os::is_socket(pid, STDOUT_FILENO)
}

#[cfg(test)]
mod tests {
    use std::os::fd::OwnedFd;
    use std::os::unix::net::UnixStream;
    use std::process::{Command, Stdio};

    use super::*;

    fn is_on_sockets_with(input: Stdio, output: Stdio) -> bool {
        let mut command = Command::new("/bin/cat");
        let mut child = command.stdin(input).stdout(output).spawn().unwrap();
        let answer = is_on_sockets(Pid::new(child.id().into()).unwrap());
        child.kill().unwrap();
        child.wait().unwrap();
        answer
    }

    #[test]
    fn sockets_are_told_from_pipes() {
        let (_ours, theirs) = UnixStream::pair().unwrap();
        let socket = || Stdio::from(OwnedFd::from(theirs.try_clone().unwrap()));
        assert!(is_on_sockets_with(socket(), socket()));
        assert!(!is_on_sockets_with(socket(), Stdio::piped()));
        assert!(!is_on_sockets_with(Stdio::piped(), socket()));
    }
}
