//! The Unix sockets on which a process listens.

use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;
use std::path::PathBuf;

use super::Pid;

/// Their paths. An abstract socket's starts with `@`.
pub fn of(pid: Pid) -> Vec<PathBuf> {
    let anchor = |path: PathBuf| {
        let is_whole = path.is_absolute() || path.as_os_str().as_bytes().starts_with(b"@");
        if is_whole { Some(path) } else { Some(super::cwd(pid)?.join(path)) }
    };
    as_bound(pid).into_iter().filter_map(anchor).collect()
}

#[cfg(target_os = "linux")]
fn as_bound(pid: Pid) -> Vec<PathBuf> {
    let files = super::open_files(pid);
    let table = std::fs::read(format!("/proc/{pid}/net/unix")).unwrap_or_default();
    let is_held =
        |inode: u64| files.iter().any(|file| file.path.as_os_str() == &*format!("socket:[{inode}]"));
    let listeners = table.split(|byte| *byte == b'\n').filter_map(parse_listener);
    listeners.filter(|(inode, _)| is_held(*inode)).map(|(_, path)| path).collect()
}

/// The inode and path in a line of `/proc/net/unix`, if that socket listens.
#[cfg(target_os = "linux")]
pub fn parse_listener(mut line: &[u8]) -> Option<(u64, PathBuf)> {
    let mut fields = [""; 7];
    for field in &mut fields {
        line = line.trim_ascii_start();
        let end = memchr::memchr(b' ', line)?;
        *field = std::str::from_utf8(&line[..end]).ok()?;
        line = &line[end + 1..];
    }
    let [_, _, _, "00010000", _, _, inode] = fields else { return None };
    Some((inode.parse().ok()?, OsStr::from_bytes(line).into()))
}

#[cfg(target_os = "macos")]
#[allow(unsafe_code)]
fn as_bound(pid: Pid) -> Vec<PathBuf> {
    use nix::libc;

    /// C: `PROC_PIDFDSOCKETINFO`
    const PROC_PIDFDSOCKETINFO: libc::c_int = 3;
    /// C: `sizeof(struct socket_fdinfo)`
    const SIZE: usize = 792;
    /// C: `offsetof(struct socket_fdinfo, psi.soi_family)`
    const FAMILY: usize = 184;
    /// C: `offsetof(struct socket_fdinfo, psi.soi_options)`
    const OPTIONS: usize = 188;
    /// C: `offsetof(struct socket_fdinfo, psi.soi_proto.pri_un.unsi_addr.ua_sun.sun_path)`
    const PATH: usize = 282;

    let listener = |descriptor| {
        // SAFETY: any bytes are valid, and the call is given their number.
        let info: [u8; SIZE] = unsafe {
            super::macos::fetch(|buffer, size| {
                libc::proc_pidfdinfo(pid.get(), descriptor, PROC_PIDFDSOCKETINFO, buffer, size)
            })
        }
        .ok()?;
        let family = i32::from_ne_bytes(*info[FAMILY..].first_chunk()?);
        let options = i16::from_ne_bytes(*info[OPTIONS..].first_chunk()?);
        let listens = family == libc::AF_UNIX && i32::from(options) & libc::SO_ACCEPTCONN != 0;
        let path = info[PATH..].split(|byte| *byte == 0).next()?;
        listens.then(|| OsStr::from_bytes(path).into())
    };
    super::macos::descriptors(pid, libc::PROX_FDTYPE_SOCKET).into_iter().filter_map(listener).collect()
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
        let _ends = (UnixStream::connect(&path).unwrap(), listener.accept().unwrap());
        let found = of(Pid::new(std::process::id().into()).unwrap());
        assert_eq!(found.iter().filter(|found| **found == path).count(), 1);
    }
}
