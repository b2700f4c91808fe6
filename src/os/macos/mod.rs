//! Processes on macOS, from libproc. Only the calls are here; `darwin` interprets the replies.

#![allow(unsafe_code)]

pub(super) mod descriptors;

pub use descriptors::{holds_lock, offset, open_files};

use std::ffi::{c_int, c_void};
use std::mem::{MaybeUninit, offset_of, size_of};
use std::path::PathBuf;
use std::ptr;

use nix::errno::Errno;
use nix::libc;

use super::{Lookup, Pid, Program, account, darwin, environ};

/// A listener whose backlog is full refuses connections, just as one that has gone does.
pub const BUSY_SOCKETS_REFUSE: bool = true;

/// A sandbox sees the same pids as everybody else, so what it is told of one is true.
pub const SANDBOXES_RENUMBER: bool = false;

/// Whether a sandbox keeps other processes from being listed or looked at. Outside one, launchd is open to all.
pub fn hides_processes() -> bool {
    executable(Pid::INIT).is_none() || !pids().contains(&Pid::INIT)
}

// The libc crate has neither this nor the struct below.
/// C: `PROC_PIDFDVNODEPATHINFO`
const PROC_PIDFDVNODEPATHINFO: c_int = 2;

#[repr(C)]
struct VnodeFdInfoWithPath {
    open_flags: u32,
    _status: u32,
    offset: i64,
    _type_and_guard: [u32; 2],
    vnode: libc::vnode_info_path,
}

/// The compiler holds each of these against our struct, and `.ci/check-layouts` against Apple's.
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

/// The process table, as one listing sees it.
#[derive(Default)]
pub struct Kernel {}

impl Kernel {
    pub fn process(&self, pid: Pid) -> Lookup {
        let mut entry = [0; darwin::ENTRY_SIZE];
        let filled = sysctl(
            &mut [
                libc::CTL_KERN,
                libc::KERN_PROC,
                libc::KERN_PROC_PID,
                pid.get(),
            ],
            Some(&mut entry),
        );
        match darwin::process(&entry).filter(|_| filled == Some(entry.len())) {
            Some(process) => Lookup::Found(process),
            None if super::pid::exists(pid) => Lookup::Hidden,
            None => Lookup::Gone,
        }
    }

    /// Whether pids in Claude's `domain` mean the same here.
    pub fn is_local_domain(&self, domain: &str) -> bool {
        domain == "darwin"
    }
}

/// Has `call` fill a C struct.
///
/// # Safety
/// Any bytes must be a valid `T`.
pub(super) unsafe fn fetch<T>(call: impl FnOnce(*mut c_void, c_int) -> c_int) -> Result<T, Errno> {
    let (mut value, size) = (MaybeUninit::<T>::zeroed(), size_of::<T>() as c_int);
    if call(value.as_mut_ptr().cast(), size) != size {
        return Err(Errno::last());
    }
    // SAFETY: the bytes are initialised, and the caller vouches for their meaning.
    Ok(unsafe { value.assume_init() })
}

/// How many bytes of `buffer` the reply has filled, or without one how many it needs.
fn sysctl(query: &mut [c_int], buffer: Option<&mut [u8]>) -> Option<usize> {
    let (start, mut size) = buffer.map_or((ptr::null_mut(), 0), |buffer| {
        (buffer.as_mut_ptr(), buffer.len())
    });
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
    (status == 0).then_some(size)
}

fn bsd_info(pid: Pid) -> Result<libc::proc_bsdinfo, Errno> {
    // SAFETY: the struct holds only integers, and the call is given its size.
    unsafe {
        fetch(|buffer, size| libc::proc_pidinfo(pid.get(), libc::PROC_PIDTBSDINFO, 0, buffer, size))
    }
}

fn path_of(vnode: &libc::vnode_info_path) -> PathBuf {
    darwin::c_text(vnode.vip_path.as_flattened().iter().map(|c| *c as u8)).into()
}

/// The command line of `pid`, if `is_wanted` accepts the name that it runs under.
pub fn program(pid: Pid, is_wanted: impl Fn(&str) -> bool) -> Option<Program> {
    let name = darwin::c_text(bsd_info(pid).ok()?.pbi_comm.map(|c| c as u8));
    if !is_wanted(name.to_str()?) {
        return None;
    }
    Some(Program {
        pid,
        arguments: darwin::arguments(&start_strings(pid)?),
    })
}

/// The values that a process of this user has for these variables. All others are dropped unparsed.
pub fn variables(pid: Pid, names: &[&'static str]) -> Vec<(&'static str, String)> {
    let reply = is_mine(pid)
        .then(|| start_strings(pid))
        .flatten()
        .unwrap_or_default();
    environ::pick_variables(darwin::environment(&reply), names)
}

/// The arguments and the environment that a process was started with.
fn start_strings(pid: Pid) -> Option<Vec<u8>> {
    let mut query = [libc::CTL_KERN, libc::KERN_PROCARGS2, pid.get()];
    let mut reply = vec![0; sysctl(&mut query, None)?];
    let size = sysctl(&mut query, Some(&mut reply))?;
    reply.truncate(size);
    Some(reply)
}

/// Here a pipe has no size to set.
pub fn widen_output_pipe() {}

pub fn is_mine(pid: Pid) -> bool {
    bsd_info(pid).is_ok_and(|info| info.pbi_uid == account::user_id())
}

pub fn pids() -> Vec<Pid> {
    // SAFETY: the call is given the buffer's size.
    list_pids(|buffer, size| unsafe { libc::proc_listallpids(buffer, size) })
}

pub use pids as program_pids;

/// Whether it has started threads, but no program yet.
pub fn is_loading(pid: Pid) -> bool {
    // SAFETY: the struct holds only integers, and the call is given its size.
    let task: Result<libc::proc_taskinfo, _> = unsafe {
        fetch(|buffer, size| libc::proc_pidinfo(pid.get(), libc::PROC_PIDTASKINFO, 0, buffer, size))
    };
    // SAFETY: the struct holds only integers, and is the one that this version of the call fills.
    let usage: Result<libc::rusage_info_v1, _> = unsafe {
        fetch(|buffer, size| {
            match libc::proc_pid_rusage(pid.get(), libc::RUSAGE_INFO_V1, buffer.cast()) {
                0 => size,
                _ => 0,
            }
        })
    };
    task.is_ok_and(|task| task.pti_threadnum > 1)
        && usage.is_ok_and(|usage| usage.ri_child_elapsed_abstime == 0)
}

pub fn children(pid: Pid) -> Option<Vec<Pid>> {
    // SAFETY: the call is given the buffer's size.
    Some(list_pids(|buffer, size| unsafe {
        libc::proc_listchildpids(pid.get(), buffer, size)
    }))
}

/// With no buffer, such a call only counts.
fn list_pids(call: impl Fn(*mut c_void, c_int) -> c_int) -> Vec<Pid> {
    let mut pids: Vec<c_int> = vec![0; call(ptr::null_mut(), 0).max(0) as usize + 64];
    let count = call(pids.as_mut_ptr().cast(), size_of_val(&pids[..]) as c_int);
    pids.truncate(count.max(0) as usize);
    pids.into_iter()
        .filter_map(|pid| Pid::new(pid.into()))
        .collect()
}

pub fn cwd(pid: Pid) -> Option<PathBuf> {
    // SAFETY: the struct holds only integers, and the call is given its size.
    let info: libc::proc_vnodepathinfo = unsafe {
        fetch(|buffer, size| {
            libc::proc_pidinfo(pid.get(), libc::PROC_PIDVNODEPATHINFO, 0, buffer, size)
        })
    }
    .ok()?;
    Some(path_of(&info.pvi_cdir))
}

pub fn executable(pid: Pid) -> Option<PathBuf> {
    let mut buffer = [0u8; libc::PROC_PIDPATHINFO_MAXSIZE as usize];
    // SAFETY: the call is given the buffer's size.
    let length =
        unsafe { libc::proc_pidpath(pid.get(), buffer.as_mut_ptr().cast(), buffer.len() as u32) };
    (length > 0).then(|| darwin::c_text(buffer).into())
}

/// A path without links, in the letter case and the Unicode form that the disk has it in.
pub fn as_on_disk(path: PathBuf) -> PathBuf {
    path.canonicalize().unwrap_or(path)
}
