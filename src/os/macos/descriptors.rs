//! The files and sockets that a process has open, from libproc.

use std::ffi::c_int;

use nix::libc;

use super::{PROC_PIDFDVNODEPATHINFO, VnodeFdInfoWithPath, bsd_info, fetch, path_of};
use crate::os::darwin_socket::{self, Socket, SocketInfo};
use crate::os::{OpenFile, Pid, darwin};

/// The open descriptors of one `PROX_FDTYPE`.
fn descriptors(pid: Pid, kind: c_int) -> Vec<c_int> {
    let room = bsd_info(pid).map_or(0, |info| info.pbi_nfiles as usize);
    let mut entries = vec![
        libc::proc_fdinfo {
            proc_fd: 0,
            proc_fdtype: 0
        };
        room
    ];
    let size = size_of_val(&entries[..]) as c_int;
    // SAFETY: the call is given the buffer's size.
    let filled = unsafe {
        libc::proc_pidinfo(
            pid.get(),
            libc::PROC_PIDLISTFDS,
            0,
            entries.as_mut_ptr().cast(),
            size,
        )
    };
    entries.truncate(filled.max(0) as usize / size_of::<libc::proc_fdinfo>());
    entries
        .iter()
        .filter(|entry| entry.proc_fdtype == kind as u32)
        .map(|entry| entry.proc_fd)
        .collect()
}

/// The process's sockets that listen or are connected.
pub fn sockets(pid: Pid) -> Vec<Socket> {
    /// C: `PROC_PIDFDSOCKETINFO`
    const PROC_PIDFDSOCKETINFO: c_int = 3;
    let socket = |descriptor| {
        // SAFETY: any bytes are valid, and the call is given their number.
        let info: SocketInfo = unsafe {
            fetch(|buffer, size| {
                libc::proc_pidfdinfo(pid.get(), descriptor, PROC_PIDFDSOCKETINFO, buffer, size)
            })
        }
        .ok()?;
        darwin_socket::parse(&info)
    };
    descriptors(pid, libc::PROX_FDTYPE_SOCKET)
        .into_iter()
        .filter_map(socket)
        .collect()
}

pub fn open_files(pid: Pid) -> Vec<OpenFile> {
    let open_file = |descriptor| {
        Some(OpenFile {
            path: path_of(&file_info(pid, descriptor)?.vnode),
            descriptor,
        })
    };
    descriptors(pid, libc::PROX_FDTYPE_VNODE)
        .into_iter()
        .filter_map(open_file)
        .collect()
}

fn file_info(pid: Pid, descriptor: c_int) -> Option<VnodeFdInfoWithPath> {
    // SAFETY: the struct holds only integers, and the call is given its size.
    unsafe {
        fetch(|buffer, size| {
            libc::proc_pidfdinfo(pid.get(), descriptor, PROC_PIDFDVNODEPATHINFO, buffer, size)
        })
    }
    .ok()
}

/// Where `pid` is in the file. In one that it appends to, that is the end of what it last wrote.
pub fn offset(pid: Pid, file: &OpenFile) -> Option<u64> {
    file_info(pid, file.descriptor)?.offset.try_into().ok()
}

pub fn holds_lock(pid: Pid, file: &OpenFile) -> bool {
    file_info(pid, file.descriptor).is_some_and(|info| darwin::was_locked(info.open_flags))
}
