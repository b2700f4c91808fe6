//! Uses sockets and the standard streams so that the other end can't keep this program waiting.

use std::io;
use std::os::fd::{AsFd, AsRawFd, OwnedFd};
use std::path::Path;
use std::process::Stdio;
use std::time::Duration;

use nix::poll::{PollFd, PollFlags, PollTimeout, poll};
use nix::sys::socket::{self, AddressFamily, SockFlag, SockType, UnixAddr};
use nix::unistd;

/// A connection to another process on this machine.
pub type LocalStream = std::os::unix::net::UnixStream;

/// Connects to a socket file. A plain connect would block while a hung server's backlog is full.
pub fn connect_without_waiting(path: &Path) -> io::Result<LocalStream> {
    let socket = socket::socket(
        AddressFamily::Unix,
        SockType::Stream,
        SockFlag::empty(),
        None,
    )?;
    let stream = LocalStream::from(socket);
    stream.set_nonblocking(true)?;
    socket::connect(stream.as_raw_fd(), &UnixAddr::new(path)?)?;
    stream.set_nonblocking(false)?;
    Ok(stream)
}

/// Makes our end and the child's end of a stream for a child's output. Unlike a pipe, our end can
/// be read with a timeout.
pub fn child_output() -> io::Result<(LocalStream, Stdio)> {
    let (ours, theirs) = LocalStream::pair()?;
    Ok((ours, OwnedFd::from(theirs).into()))
}

/// Reads from standard input. Gives 0 at its end, and when nothing has come within `timeout`.
pub fn read_stdin(buffer: &mut [u8], timeout: Duration) -> io::Result<usize> {
    let stdin = io::stdin();
    let timeout = timeout.try_into().unwrap_or(PollTimeout::MAX);
    let mut polled = [PollFd::new(stdin.as_fd(), PollFlags::POLLIN)];
    if poll(&mut polled, timeout)? == 0 {
        return Ok(0);
    }
    Ok(unistd::read(&stdin, buffer)?)
}

/// Whether the other end of standard output has closed. Nothing is written to find out.
pub fn is_reader_gone() -> bool {
    let stdout = io::stdout();
    // macOS reports a hang-up only along with an event that was asked for.
    let mut polled = [PollFd::new(stdout.as_fd(), PollFlags::POLLOUT)];
    if poll(&mut polled, PollTimeout::ZERO).is_err() {
        return false;
    }
    let closed = PollFlags::POLLERR | PollFlags::POLLHUP;
    polled[0]
        .revents()
        .is_some_and(|events| events.intersects(closed))
}
