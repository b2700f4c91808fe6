//! The files and sockets that a process has open, from `/proc`.

use std::fs::{self, DirEntry};
use std::path::Path;

use super::read_entry;
use crate::os::container::Container;
use crate::os::{OpenFile, Pid};

const FDINFO_SIZE: usize = 1024;

/// The open files of a process. If it is in a container, their paths are translated for the host.
pub fn open_files(pid: Pid) -> Vec<OpenFile> {
    let container = Container::for_process(pid);
    let Ok(entries) = fs::read_dir(format!("/proc/{pid}/fd")) else {
        return Vec::new();
    };
    entries
        .flatten()
        .filter_map(|entry| read_open_file(&entry, container.as_ref()))
        .collect()
}

fn read_open_file(entry: &DirEntry, container: Option<&Container>) -> Option<OpenFile> {
    let descriptor = entry.file_name().to_str()?.parse().ok()?;
    let mut path = fs::read_link(entry.path()).ok()?;
    // The link of a pipe or a socket is no path, and a device is recognised by its usual name.
    if let Some(container) = container
        && path.is_absolute()
        && !path.starts_with("/dev")
    {
        path = container.to_host_path(&path);
    }
    Some(OpenFile { path, descriptor })
}

pub fn is_socket(pid: Pid, descriptor: i32) -> bool {
    fs::read_link(format!("/proc/{pid}/fd/{descriptor}"))
        .is_ok_and(|target| target.to_string_lossy().starts_with("socket:"))
}

/// The inodes of a process's sockets. `None` if this user may not inspect the process.
pub fn socket_inodes(pid: Pid) -> Option<Vec<u64>> {
    let entries = fs::read_dir(format!("/proc/{pid}/fd")).ok()?;
    let inodes = entries
        .flatten()
        .filter_map(|entry| read_socket_inode(&entry));
    Some(inodes.collect())
}

/// The link of a socket reads `socket:[INODE]`.
fn read_socket_inode(entry: &DirEntry) -> Option<u64> {
    let target = fs::read_link(entry.path()).ok()?;
    let inode = target
        .to_str()?
        .strip_prefix("socket:[")?
        .strip_suffix(']')?;
    inode.parse().ok()
}

/// Whether `pid` holds an exclusive lock on the file.
///
/// This reads `fdinfo`, because reading `/proc/locks` would stall every process that takes a lock.
pub fn holds_lock(pid: Pid, file: &OpenFile) -> bool {
    let info = read_fdinfo(pid, file);
    if info.is_empty() {
        return false;
    }
    let has_write_lock = info
        .lines()
        .any(|line| line.starts_with("lock:") && line.contains("WRITE"));
    // Where the kernel shows no locks, a lock file that is open counts as held.
    has_write_lock || !kernel_shows_locks(&info)
}

/// gVisor shows neither locks nor inodes.
fn kernel_shows_locks(fdinfo: &str) -> bool {
    fdinfo.contains("\nino:") || Path::new("/proc/locks").exists()
}

/// The position of `pid` in the file. If it appends, that is the end of what it last wrote.
pub fn offset(pid: Pid, file: &OpenFile) -> Option<u64> {
    let info = read_fdinfo(pid, file);
    let position = info.lines().find_map(|line| line.strip_prefix("pos:"))?;
    position.trim().parse().ok()
}

/// The text is empty if it can't be read.
fn read_fdinfo(pid: Pid, file: &OpenFile) -> String {
    let mut buffer = [0; FDINFO_SIZE];
    let entry = format!("fdinfo/{}", file.descriptor);
    let info = read_entry(pid, &entry, &mut buffer).unwrap_or_default();
    String::from_utf8_lossy(info).into_owned()
}
