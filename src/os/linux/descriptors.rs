//! The files and sockets that a process has open, from `/proc`.

use std::fs;
use std::path::Path;

use super::read_entry;
use crate::os::container::Container;
use crate::os::{OpenFile, Pid};

/// The paths are those by which the files are reached from here.
pub fn open_files(pid: Pid) -> Vec<OpenFile> {
    let container = Container::of(pid);
    let entries = fs::read_dir(format!("/proc/{pid}/fd"))
        .into_iter()
        .flatten()
        .flatten();
    let open_file = |entry: fs::DirEntry| {
        let descriptor = entry.file_name().to_str()?.parse().ok()?;
        let path = fs::read_link(entry.path()).ok()?;
        let inside = container
            .as_ref()
            .filter(|_| path.is_absolute() && !path.starts_with("/dev"));
        Some(OpenFile {
            path: inside
                .map(|container| container.on_host(&path))
                .unwrap_or(path),
            descriptor,
        })
    };
    entries.filter_map(open_file).collect()
}

/// The inodes of a process's sockets. `None` if this user may not know.
pub fn socket_inodes(pid: Pid) -> Option<Vec<u64>> {
    let inode = |entry: fs::DirEntry| {
        let target = fs::read_link(entry.path()).ok()?;
        target
            .to_str()?
            .strip_prefix("socket:[")?
            .strip_suffix(']')?
            .parse()
            .ok()
    };
    Some(
        fs::read_dir(format!("/proc/{pid}/fd"))
            .ok()?
            .flatten()
            .filter_map(inode)
            .collect(),
    )
}

/// Whether `pid` holds an exclusive lock on the file. `/proc/locks` would stall every locker to say so.
pub fn holds_lock(pid: Pid, file: &OpenFile) -> bool {
    let info = descriptor_info(pid, file);
    // gVisor shows neither locks nor inodes, so there an open lock file counts as held.
    let shows_locks = || info.contains("\nino:") || Path::new("/proc/locks").exists();
    info.lines()
        .any(|line| line.starts_with("lock:") && line.contains("WRITE"))
        || !info.is_empty() && !shows_locks()
}

/// Where `pid` is in the file. In one that it appends to, that is the end of what it last wrote.
pub fn offset(pid: Pid, file: &OpenFile) -> Option<u64> {
    descriptor_info(pid, file)
        .lines()
        .find_map(|line| line.strip_prefix("pos:"))?
        .trim()
        .parse()
        .ok()
}

fn descriptor_info(pid: Pid, file: &OpenFile) -> String {
    let mut buffer = [0; 1024];
    let info =
        read_entry(pid, &format!("fdinfo/{}", file.descriptor), &mut buffer).unwrap_or_default();
    String::from_utf8_lossy(info).into_owned()
}
