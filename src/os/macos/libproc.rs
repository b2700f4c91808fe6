//! Safe wrappers for the calls of libproc and `sysctl`, each of which returns the raw reply.

#![allow(unsafe_code)]

use std::ffi::{OsString, c_char, c_int, c_void};
use std::mem::{MaybeUninit, offset_of};
use std::ptr;

use nix::libc;

use crate::os::darwin_socket::SocketInfo;
use crate::os::{Pid, darwin};

// The libc crate lacks these two constants, and the struct below.
/// C: `PROC_PIDFDVNODEPATHINFO`
const PROC_PIDFDVNODEPATHINFO: c_int = 2;
/// C: `PROC_PIDFDSOCKETINFO`
const PROC_PIDFDSOCKETINFO: c_int = 3;

/// Room for the processes that start between counting the pids and listing them.
const SPARE_PIDS: usize = 64;

/// A `vnode_fdinfowithpath` of `<sys/proc_info.h>`.
#[repr(C)]
pub struct VnodeFdInfoWithPath {
    pub open_flags: u32,
    _status: u32,
    pub offset: i64,
    _type_and_guard: [u32; 2],
    pub vnode: libc::vnode_info_path,
}

/// The compiler checks these sizes and offsets against the Rust structs, and `.ci/check-layouts`
/// checks them against Apple's headers.
const _: () = {
    /// C: `sizeof(struct vnode_fdinfowithpath)`
    const FILE: usize = 1200;
    /// C: `offsetof(struct vnode_fdinfowithpath, pfi.fi_openflags)`
    const OPEN_FLAGS: usize = 0;
    /// C: `offsetof(struct vnode_fdinfowithpath, pfi.fi_offset)`
    const OFFSET: usize = 8;
    /// C: `offsetof(struct vnode_fdinfowithpath, pvip.vip_path)`
    const PATH: usize = 176;
    /// C: `sizeof(struct proc_bsdinfo)`
    const BSD_INFO: usize = 136;
    /// C: `sizeof(struct proc_bsdshortinfo)`
    const SHORT_INFO: usize = 64;
    /// C: `sizeof(struct proc_taskinfo)`
    const TASK: usize = 96;
    /// C: `sizeof(struct proc_vnodepathinfo)`
    const DIRECTORIES: usize = 2352;
    /// C: `sizeof(struct proc_fdinfo)`
    const DESCRIPTOR: usize = 8;
    /// C: `sizeof(struct rusage_info_v1)`
    const USAGE_1: usize = 144;
    /// C: `sizeof(struct rusage_info_v2)`
    const USAGE_2: usize = 160;
    assert!(size_of::<VnodeFdInfoWithPath>() == FILE);
    assert!(offset_of!(VnodeFdInfoWithPath, open_flags) == OPEN_FLAGS);
    assert!(offset_of!(VnodeFdInfoWithPath, offset) == OFFSET);
    assert!(offset_of!(VnodeFdInfoWithPath, vnode.vip_path) == PATH);
    assert!(size_of::<libc::proc_bsdinfo>() == BSD_INFO);
    assert!(size_of::<libc::proc_bsdshortinfo>() == SHORT_INFO);
    assert!(size_of::<libc::proc_taskinfo>() == TASK);
    assert!(size_of::<libc::proc_vnodepathinfo>() == DIRECTORIES);
    assert!(size_of::<libc::proc_fdinfo>() == DESCRIPTOR);
    assert!(size_of::<libc::rusage_info_v1>() == USAGE_1);
    assert!(size_of::<libc::rusage_info_v2>() == USAGE_2);
};

/// Has `call` fill a C struct. `call` gets a buffer and its size, and returns the bytes filled.
///
/// # Safety
/// Any bytes must be a valid `T`.
unsafe fn fill_struct<T>(call: impl FnOnce(*mut c_void, c_int) -> c_int) -> Option<T> {
    let mut value = MaybeUninit::<T>::zeroed();
    let size = size_of::<T>() as c_int;
    if call(value.as_mut_ptr().cast(), size) != size {
        return None;
    }
    // SAFETY: the bytes are initialised, and the caller vouches for their meaning.
    Some(unsafe { value.assume_init() })
}

/// # Safety
/// Any bytes must be a valid `T`.
unsafe fn process_info<T>(pid: Pid, flavor: c_int) -> Option<T> {
    // SAFETY: the call is given the buffer's size, and the caller vouches for `T`.
    unsafe { fill_struct(|buffer, size| libc::proc_pidinfo(pid.get(), flavor, 0, buffer, size)) }
}

/// # Safety
/// Any bytes must be a valid `T`.
unsafe fn descriptor_info<T>(pid: Pid, descriptor: c_int, flavor: c_int) -> Option<T> {
    // SAFETY: the call is given the buffer's size, and the caller vouches for `T`.
    unsafe {
        fill_struct(|buffer, size| {
            libc::proc_pidfdinfo(pid.get(), descriptor, flavor, buffer, size)
        })
    }
}

/// # Safety
/// Any bytes must be a valid `T`. The call is given no size, so `T` must also be the struct that
/// this `version` of it fills.
unsafe fn resource_usage<T>(pid: Pid, version: c_int) -> Option<T> {
    // SAFETY: the caller vouches for `T`, and for its size.
    unsafe {
        fill_struct(|buffer, size| {
            let status = libc::proc_pid_rusage(pid.get(), version, buffer.cast());
            if status == 0 { size } else { 0 }
        })
    }
}

pub fn bsd_info(pid: Pid) -> Option<libc::proc_bsdinfo> {
    // SAFETY: the struct holds only integers.
    unsafe { process_info(pid, libc::PROC_PIDTBSDINFO) }
}

/// The short form is the only one that macOS gives for another user's process.
pub fn short_bsd_info(pid: Pid) -> Option<libc::proc_bsdshortinfo> {
    // SAFETY: the struct holds only integers.
    unsafe { process_info(pid, libc::PROC_PIDT_SHORTBSDINFO) }
}

pub fn task_info(pid: Pid) -> Option<libc::proc_taskinfo> {
    // SAFETY: the struct holds only integers.
    unsafe { process_info(pid, libc::PROC_PIDTASKINFO) }
}

/// The working directory and the root directory.
pub fn directories(pid: Pid) -> Option<libc::proc_vnodepathinfo> {
    // SAFETY: the struct holds only integers.
    unsafe { process_info(pid, libc::PROC_PIDVNODEPATHINFO) }
}

pub fn resource_usage_v1(pid: Pid) -> Option<libc::rusage_info_v1> {
    // SAFETY: the struct holds only integers, and is the one that this version of the call fills.
    unsafe { resource_usage(pid, libc::RUSAGE_INFO_V1) }
}

pub fn resource_usage_v2(pid: Pid) -> Option<libc::rusage_info_v2> {
    // SAFETY: the struct holds only integers, and is the one that this version of the call fills.
    unsafe { resource_usage(pid, libc::RUSAGE_INFO_V2) }
}

pub fn file_info(pid: Pid, descriptor: c_int) -> Option<VnodeFdInfoWithPath> {
    // SAFETY: the struct holds only integers.
    unsafe { descriptor_info(pid, descriptor, PROC_PIDFDVNODEPATHINFO) }
}

pub fn socket_info(pid: Pid, descriptor: c_int) -> Option<SocketInfo> {
    // SAFETY: the type is an array of bytes.
    unsafe { descriptor_info(pid, descriptor, PROC_PIDFDSOCKETINFO) }
}

pub fn open_descriptors(pid: Pid) -> Vec<libc::proc_fdinfo> {
    let capacity = match bsd_info(pid) {
        Some(info) => info.pbi_nfiles as usize,
        None => 0,
    };
    let blank = libc::proc_fdinfo {
        proc_fd: 0,
        proc_fdtype: 0,
    };
    let mut entries = vec![blank; capacity];
    let size = size_of_val(&entries[..]) as c_int;
    let buffer = entries.as_mut_ptr().cast();
    // SAFETY: the call is given the buffer's size.
    let filled = unsafe { libc::proc_pidinfo(pid.get(), libc::PROC_PIDLISTFDS, 0, buffer, size) };
    entries.truncate(filled.max(0) as usize / size_of::<libc::proc_fdinfo>());
    entries
}

pub fn executable_path(pid: Pid) -> Option<OsString> {
    let mut buffer = [0u8; libc::PROC_PIDPATHINFO_MAXSIZE as usize];
    // SAFETY: the call is given the buffer's size.
    let length =
        unsafe { libc::proc_pidpath(pid.get(), buffer.as_mut_ptr().cast(), buffer.len() as u32) };
    if length <= 0 {
        return None;
    }
    Some(darwin::c_text(buffer))
}

pub fn all_pids() -> Vec<Pid> {
    // SAFETY: the call is given the buffer's size.
    list_pids(|buffer, size| unsafe { libc::proc_listallpids(buffer, size) })
}

pub fn child_pids(parent: Pid) -> Vec<Pid> {
    // SAFETY: the call is given the buffer's size.
    list_pids(|buffer, size| unsafe { libc::proc_listchildpids(parent.get(), buffer, size) })
}

/// Has `call` fill a buffer with pids. Without a buffer, such a call only counts them.
fn list_pids(call: impl Fn(*mut c_void, c_int) -> c_int) -> Vec<Pid> {
    let expected = call(ptr::null_mut(), 0).max(0) as usize;
    let mut pids: Vec<c_int> = vec![0; expected + SPARE_PIDS];
    let size = size_of_val(&pids[..]) as c_int;
    let count = call(pids.as_mut_ptr().cast(), size);
    pids.truncate(count.max(0) as usize);
    pids.into_iter()
        .filter_map(|pid| Pid::new(pid.into()))
        .collect()
}

/// The `kinfo_proc` of a process, which [`darwin::process`] parses.
pub fn process_entry(pid: Pid) -> Option<[u8; darwin::ENTRY_SIZE]> {
    let mut query = [
        libc::CTL_KERN,
        libc::KERN_PROC,
        libc::KERN_PROC_PID,
        pid.get(),
    ];
    let mut entry = [0; darwin::ENTRY_SIZE];
    let filled = sysctl(&mut query, Some(&mut entry))?;
    if filled != entry.len() {
        return None;
    }
    Some(entry)
}

/// The arguments and the environment that a process was started with, as `KERN_PROCARGS2` has them.
pub fn arguments_and_environment(pid: Pid) -> Option<Vec<u8>> {
    let mut query = [libc::CTL_KERN, libc::KERN_PROCARGS2, pid.get()];
    let needed = sysctl(&mut query, None)?;
    let mut reply = vec![0; needed];
    let filled = sysctl(&mut query, Some(&mut reply))?;
    reply.truncate(filled);
    Some(reply)
}

/// Returns how many bytes of `buffer` the reply has filled. Without a buffer, returns how many
/// bytes the reply needs.
fn sysctl(query: &mut [c_int], buffer: Option<&mut [u8]>) -> Option<usize> {
    let (start, mut size) = match buffer {
        Some(buffer) => (buffer.as_mut_ptr(), buffer.len()),
        None => (ptr::null_mut(), 0),
    };
    // SAFETY: `start` is null, or has room for `size` bytes.
    let status = unsafe {
        libc::sysctl(
            query.as_mut_ptr(),
            query.len() as u32,
            start.cast(),
            &mut size,
            ptr::null_mut(),
            0,
        )
    };
    if status == 0 { Some(size) } else { None }
}

/// The text in a `char` array of one of these structs.
pub fn c_string(characters: &[c_char]) -> OsString {
    darwin::c_text(characters.iter().map(|character| *character as u8))
}

pub fn vnode_path(vnode: &libc::vnode_info_path) -> OsString {
    c_string(vnode.vip_path.as_flattened())
}
