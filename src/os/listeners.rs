//! The Unix sockets on which a process listens.

use std::os::unix::ffi::OsStrExt;
use std::path::PathBuf;

use super::Pid;

/// Their paths. An abstract socket's starts with `@`.
pub fn of(pid: Pid) -> Vec<PathBuf> {
    let anchor = |path: PathBuf| {
        let is_whole = path.is_absolute() || path.as_os_str().as_bytes().starts_with(b"@");
        if is_whole {
            Some(path)
        } else {
            Some(super::cwd(pid)?.join(path))
        }
    };
    as_bound(pid).into_iter().filter_map(anchor).collect()
}

#[cfg(target_os = "linux")]
fn as_bound(pid: Pid) -> Vec<PathBuf> {
    let held = super::linux::descriptors::socket_inodes(pid).unwrap_or_default();
    let table = std::fs::read(format!("/proc/{pid}/net/unix")).unwrap_or_default();
    let sockets = table.split(|byte| *byte == b'\n').filter_map(parse_socket);
    let own = sockets.filter(|socket| socket.is_listening && held.contains(&socket.inode));
    own.filter_map(|socket| socket.path).collect()
}

#[cfg(target_os = "linux")]
pub struct UnixSocket {
    pub inode: u64,
    pub is_listening: bool,
    pub is_connected: bool,
    pub path: Option<PathBuf>,
}

/// Parses a line of `/proc/net/unix`. The path, which comes last, may have spaces.
#[cfg(target_os = "linux")]
pub fn parse_socket(mut line: &[u8]) -> Option<UnixSocket> {
    let mut fields = [""; 7];
    for field in &mut fields {
        line = line.trim_ascii_start();
        let end = memchr::memchr(b' ', line).unwrap_or(line.len());
        *field = std::str::from_utf8(&line[..end]).ok()?;
        line = line.get(end + 1..).unwrap_or_default();
    }
    let [_, _, _, flags, _, state, inode] = fields;
    Some(UnixSocket {
        inode: inode.parse().ok()?,
        is_listening: flags == "00010000",
        // The first is the state of a connection that has not been accepted yet.
        is_connected: matches!(state, "02" | "03"),
        path: (!line.is_empty()).then(|| std::ffi::OsStr::from_bytes(line).into()),
    })
}

#[cfg(target_os = "macos")]
fn as_bound(pid: Pid) -> Vec<PathBuf> {
    let path = |socket| match socket {
        super::darwin_socket::Socket::UnixListener(path) => Some(path),
        _ => None,
    };
    super::macos::descriptors::sockets(pid)
        .into_iter()
        .filter_map(path)
        .collect()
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
        let _ends = (
            UnixStream::connect(&path).unwrap(),
            listener.accept().unwrap(),
        );
        let found = of(Pid::new(std::process::id().into()).unwrap());
        assert_eq!(found.iter().filter(|found| **found == path).count(), 1);
    }
}
