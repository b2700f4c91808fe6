//! Processes on macOS, from libproc. Only the calls are here; `darwin` interprets the replies.

#![allow(unsafe_code)]

use std::ffi::{c_int, c_void};
use std::mem::{MaybeUninit, size_of};
use std::path::PathBuf;
use std::ptr;

use nix::errno::Errno;
use nix::libc;

use super::darwin::{self, BsdInfo};
use super::{Lookup, OpenFile, Pid, Program, unix};

/// From `<sys/proc_info.h>`; the libc crate has neither this nor the struct below.
const PROC_PIDFDVNODEPATHINFO: c_int = 2;

#[repr(C)]
struct VnodeFdInfoWithPath {
    _flags_and_status: [u32; 2],
    offset: i64,
    _type_and_guard: [u32; 2],
    vnode: libc::vnode_info_path,
}

/// The process table, as one listing sees it.
#[derive(Default)]
pub struct Kernel;

impl Kernel {
    pub fn process(&self, pid: Pid) -> Lookup {
        match bsd_info(pid) {
            Ok(info) => darwin::process(&BsdInfo {
                status: info.pbi_status,
                flags: info.pbi_flags,
                parent: info.pbi_ppid,
                group: info.pbi_pgid,
                device: info.e_tdev,
                start_seconds: info.pbi_start_tvsec,
                start_micros: info.pbi_start_tvusec,
            })
            .map_or(Lookup::Hidden, Lookup::Found),
            Err(_) if !unix::exists(pid) => Lookup::Gone,
            // libproc does not find a zombie, though a signal does.
            Err(Errno::ESRCH) => Lookup::Defunct,
            Err(_) => Lookup::Hidden,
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

fn bsd_info(pid: Pid) -> Result<libc::proc_bsdinfo, Errno> {
    // SAFETY: the struct holds only integers, and the call is given its size.
    unsafe { fetch(|buffer, size| libc::proc_pidinfo(pid.get(), libc::PROC_PIDTBSDINFO, 0, buffer, size)) }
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
    let mut query = [libc::CTL_KERN, libc::KERN_PROCARGS2, pid.get()];
    let mut ask = |buffer: *mut c_void, size: &mut usize| {
        // SAFETY: `buffer` is null, or has room for `size` bytes.
        (unsafe { libc::sysctl(query.as_mut_ptr(), 3, buffer, size, ptr::null_mut(), 0) } == 0).then_some(())
    };
    let mut size = 0;
    ask(ptr::null_mut(), &mut size)?;
    let mut reply = vec![0; size];
    ask(reply.as_mut_ptr().cast(), &mut size)?;
    Some(Program { pid, arguments: darwin::arguments(reply.get(..size)?) })
}

pub fn is_mine(pid: Pid) -> bool {
    bsd_info(pid).is_ok_and(|info| info.pbi_uid == unix::user_id())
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
        fetch(|buffer, size| match libc::proc_pid_rusage(pid.get(), libc::RUSAGE_INFO_V1, buffer.cast()) {
            0 => size,
            _ => 0,
        })
    };
    task.is_ok_and(|task| task.pti_threadnum > 1)
        && usage.is_ok_and(|usage| usage.ri_child_elapsed_abstime == 0)
}

pub fn children(pid: Pid) -> Option<Vec<Pid>> {
    // SAFETY: the call is given the buffer's size.
    Some(list_pids(|buffer, size| unsafe { libc::proc_listchildpids(pid.get(), buffer, size) }))
}

/// With no buffer, such a call only counts.
fn list_pids(call: impl Fn(*mut c_void, c_int) -> c_int) -> Vec<Pid> {
    let mut pids: Vec<c_int> = vec![0; call(ptr::null_mut(), 0).max(0) as usize + 64];
    let count = call(pids.as_mut_ptr().cast(), size_of_val(&pids[..]) as c_int);
    pids.truncate(count.max(0) as usize);
    pids.into_iter().filter_map(|pid| Pid::new(pid.into())).collect()
}

pub fn cwd(pid: Pid) -> Option<PathBuf> {
    // SAFETY: the struct holds only integers, and the call is given its size.
    let info: libc::proc_vnodepathinfo = unsafe {
        fetch(|buffer, size| libc::proc_pidinfo(pid.get(), libc::PROC_PIDVNODEPATHINFO, 0, buffer, size))
    }
    .ok()?;
    Some(path_of(&info.pvi_cdir))
}

pub fn executable(pid: Pid) -> Option<PathBuf> {
    let mut buffer = [0u8; libc::PROC_PIDPATHINFO_MAXSIZE as usize];
    // SAFETY: the call is given the buffer's size.
    let length = unsafe { libc::proc_pidpath(pid.get(), buffer.as_mut_ptr().cast(), buffer.len() as u32) };
    (length > 0).then(|| darwin::c_text(buffer).into())
}

/// The open descriptors of one `PROX_FDTYPE`.
pub(super) fn descriptors(pid: Pid, kind: c_int) -> Vec<c_int> {
    let room = bsd_info(pid).map_or(0, |info| info.pbi_nfiles as usize);
    let mut entries = vec![libc::proc_fdinfo { proc_fd: 0, proc_fdtype: 0 }; room];
    let size = size_of_val(&entries[..]) as c_int;
    // SAFETY: the call is given the buffer's size.
    let filled =
        unsafe { libc::proc_pidinfo(pid.get(), libc::PROC_PIDLISTFDS, 0, entries.as_mut_ptr().cast(), size) };
    entries.truncate(filled.max(0) as usize / size_of::<libc::proc_fdinfo>());
    entries.iter().filter(|entry| entry.proc_fdtype == kind as u32).map(|entry| entry.proc_fd).collect()
}

pub fn open_files(pid: Pid) -> Vec<OpenFile> {
    let open_file =
        |descriptor| Some(OpenFile { path: path_of(&file_info(pid, descriptor)?.vnode), descriptor });
    descriptors(pid, libc::PROX_FDTYPE_VNODE).into_iter().filter_map(open_file).collect()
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

/// macOS shows a lock only to one who tries to take it, so an open lock file counts as held.
pub fn holds_lock(_: Pid, _: &OpenFile) -> bool {
    true
}
