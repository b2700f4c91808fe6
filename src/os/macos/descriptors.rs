//! The files and sockets that a process has open, from libproc.

use std::ffi::c_int;

use nix::libc;

use super::libproc;
use crate::os::darwin_socket::{self, Socket};
use crate::os::{OpenFile, Pid, darwin};

pub fn open_files(pid: Pid) -> Vec<OpenFile> {
    let mut files = Vec::new();
    for descriptor in descriptors_of_type(pid, libc::PROX_FDTYPE_VNODE) {
        if let Some(info) = libproc::file_info(pid, descriptor) {
            files.push(OpenFile {
                path: libproc::vnode_path(&info.vnode).into(),
                descriptor,
            });
        }
    }
    files
}

/// The sockets of a process that listen or are connected.
pub fn sockets(pid: Pid) -> Vec<Socket> {
    descriptors_of_type(pid, libc::PROX_FDTYPE_SOCKET)
        .filter_map(|descriptor| libproc::socket_info(pid, descriptor))
        .filter_map(|info| darwin_socket::parse(&info))
        .collect()
}

pub fn is_socket(pid: Pid, descriptor: i32) -> bool {
    libproc::socket_info(pid, descriptor).is_some()
}

fn descriptors_of_type(pid: Pid, fd_type: c_int) -> impl Iterator<Item = c_int> {
    libproc::open_descriptors(pid)
        .into_iter()
        .filter(move |entry| entry.proc_fdtype == fd_type as u32)
        .map(|entry| entry.proc_fd)
}

/// Whether `pid` has locked the file. macOS doesn't show whether it has unlocked it since.
pub fn holds_lock(pid: Pid, file: &OpenFile) -> bool {
    libproc::file_info(pid, file.descriptor).is_some_and(|info| darwin::was_locked(info.open_flags))
}

/// The position of `pid` in the file. If it appends, that is the end of what it last wrote.
pub fn offset(pid: Pid, file: &OpenFile) -> Option<u64> {
    let info = libproc::file_info(pid, file.descriptor)?;
    info.offset.try_into().ok()
}
