//! What a path may turn out to name, the same on every system.

use std::io;

/// Why a file was not opened.
#[derive(Debug)]
pub enum OpenError {
    /// The path ends in a symbolic link.
    Link,
    /// The path names a socket, a named pipe of Windows, or a device that is not there.
    Special,
    Other(io::Error),
}

/// What is at the address at which a process should listen.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SocketEntry {
    /// A Unix socket or a named pipe. Only Unix has permission bits.
    Socket {
        mode: Option<u32>,
    },
    Other,
}
