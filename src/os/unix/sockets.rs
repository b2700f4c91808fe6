//! Finds the Unix sockets on which other processes listen, without connecting to one.

use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::{FileTypeExt, MetadataExt};
use std::path::{Path, PathBuf};
use std::{fs, io};

use crate::os::{self, Pid, SocketEntry};

/// What is at the address of a socket.
pub fn look_up(address: &Path) -> io::Result<SocketEntry> {
    let metadata = fs::metadata(address)?;
    if !metadata.file_type().is_socket() {
        return Ok(SocketEntry::Other);
    }
    Ok(SocketEntry::Socket {
        mode: Some(metadata.mode() & 0o777),
    })
}

/// The absolute paths of the sockets on which `pid` listens. The name of an abstract socket starts
/// with `@` instead.
pub fn listening_paths(pid: Pid) -> Vec<PathBuf> {
    let mut paths = Vec::new();
    for path in bound_paths(pid) {
        if path.is_absolute() || is_abstract(&path) {
            paths.push(path);
        } else if let Some(cwd) = os::cwd(pid) {
            paths.push(cwd.join(path));
        }
    }
    paths
}

fn is_abstract(path: &Path) -> bool {
    path.as_os_str().as_bytes().starts_with(b"@")
}

/// The paths as the process gave them to `bind`, so they may be relative.
#[cfg(target_os = "linux")]
fn bound_paths(pid: Pid) -> Vec<PathBuf> {
    let inodes = os::linux::descriptors::socket_inodes(pid).unwrap_or_default();
    let table = fs::read(format!("/proc/{pid}/net/unix")).unwrap_or_default();
    parse_sockets(&table)
        .filter(|socket| socket.is_listening && inodes.contains(&socket.inode))
        .filter_map(|socket| socket.path)
        .collect()
}

/// The paths as the process gave them to `bind`, so they may be relative.
#[cfg(target_os = "macos")]
fn bound_paths(pid: Pid) -> Vec<PathBuf> {
    let mut paths = Vec::new();
    for socket in os::macos::descriptors::sockets(pid) {
        if let os::darwin_socket::Socket::UnixListener(path) = socket {
            paths.push(path);
        }
    }
    paths
}

/// A line of `/proc/net/unix`.
#[cfg(target_os = "linux")]
pub struct UnixSocket {
    pub inode: u64,
    pub is_listening: bool,
    pub is_connected: bool,
    pub path: Option<PathBuf>,
}

/// Parses the whole of `/proc/net/unix`.
#[cfg(target_os = "linux")]
pub(in crate::os) fn parse_sockets(table: &[u8]) -> impl Iterator<Item = UnixSocket> {
    table.split(|byte| *byte == b'\n').filter_map(parse_socket)
}

/// Parses a line of `/proc/net/unix`. The path, which comes last, may have spaces.
#[cfg(target_os = "linux")]
pub fn parse_socket(line: &[u8]) -> Option<UnixSocket> {
    const LISTENING_FLAGS: &str = "00010000";
    /// The state of a connection that has not been accepted yet.
    const CONNECTING: &str = "02";
    const CONNECTED: &str = "03";

    let mut rest = line;
    let mut fields = [""; 7];
    for field in &mut fields {
        rest = rest.trim_ascii_start();
        let end = memchr::memchr(b' ', rest).unwrap_or(rest.len());
        *field = str::from_utf8(&rest[..end]).ok()?;
        rest = rest.get(end + 1..).unwrap_or_default();
    }
    let [_slot, _references, _protocol, flags, _type, state, inode] = fields;
    let path = match rest {
        [] => None,
        bytes => Some(super::files::path_from_bytes(bytes)),
    };
    Some(UnixSocket {
        inode: inode.parse().ok()?,
        is_listening: flags == LISTENING_FLAGS,
        is_connected: matches!(state, CONNECTING | CONNECTED),
        path,
    })
}

#[cfg(test)]
mod tests {
    use std::os::unix::net::{UnixListener, UnixStream};

    use super::*;

    #[test]
    fn a_listener_is_found_once_with_the_spaces_in_its_path() {
        let directory = tempfile::tempdir_in("/tmp").unwrap();
        let path = directory.path().join("my  socket ");
        let listener = UnixListener::bind(&path).unwrap();
        let _client = UnixStream::connect(&path).unwrap();
        let _accepted = listener.accept().unwrap();
        let found = listening_paths(Pid::new(std::process::id().into()).unwrap());
        assert_eq!(found.iter().filter(|found| **found == path).count(), 1);
    }
}
