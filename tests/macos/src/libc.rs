//! Apple's items of the libc crate. A struct names only the fields that are read.

#![allow(non_camel_case_types)]

pub use nix::libc::*;

/// Like Apple's flag, this one gives a descriptor that can't be read from.
pub const O_EVTONLY: c_int = O_PATH;

pub const KERN_PROC: c_int = 14;
pub const KERN_PROC_PID: c_int = 1;
pub const KERN_PROCARGS2: c_int = 49;
pub const PROC_PIDLISTFDS: c_int = 1;
pub const PROC_PIDTBSDINFO: c_int = 3;
pub const PROC_PIDTASKINFO: c_int = 4;
pub const PROC_PIDVNODEPATHINFO: c_int = 9;
pub const PROC_PIDT_SHORTBSDINFO: c_int = 13;
pub const PROC_PIDPATHINFO_MAXSIZE: c_int = 4096;
pub const PROX_FDTYPE_VNODE: c_int = 1;
pub const PROX_FDTYPE_SOCKET: c_int = 2;
pub const RUSAGE_INFO_V1: c_int = 1;
pub const RUSAGE_INFO_V2: c_int = 2;

#[repr(C)]
pub struct proc_bsdinfo {
    _flags_to_parent: [u32; 5],
    pub pbi_uid: uid_t,
    _other_ids: [u32; 6],
    _names: [c_char; 48],
    pub pbi_nfiles: u32,
    _group_to_nice: [u32; 5],
    pub pbi_start_tvsec: u64,
    pub pbi_start_tvusec: u64,
}

#[repr(C)]
pub struct proc_bsdshortinfo {
    _pid: u32,
    pub pbsi_ppid: u32,
    _group_and_status: [u32; 2],
    pub pbsi_comm: [c_char; 16],
    _flags_and_ids: [u32; 8],
}

#[repr(C)]
pub struct proc_taskinfo {
    _sizes_and_times: [u64; 6],
    _policy_and_counts: [i32; 9],
    pub pti_threadnum: i32,
    _running_and_priority: [i32; 2],
}

#[repr(C)]
pub struct vnode_info_path {
    _vnode_info: [u64; 19],
    pub vip_path: [[c_char; 32]; 32],
}

#[repr(C)]
pub struct proc_vnodepathinfo {
    pub pvi_cdir: vnode_info_path,
    _root: vnode_info_path,
}

#[derive(Clone, Copy)]
#[repr(C)]
pub struct proc_fdinfo {
    pub proc_fd: i32,
    pub proc_fdtype: u32,
}

#[repr(C)]
pub struct rusage_info_v1 {
    _uuid: [u8; 16],
    _times_and_counts: [u64; 15],
    pub ri_child_elapsed_abstime: u64,
}

#[repr(C)]
pub struct rusage_info_v2 {
    _uuid: [u8; 16],
    pub ri_user_time: u64,
    pub ri_system_time: u64,
    _wakeups_to_wired_size: [u64; 4],
    pub ri_resident_size: u64,
    _footprint_to_exit: [u64; 3],
    pub ri_child_user_time: u64,
    pub ri_child_system_time: u64,
    _child_wakeups_to_disk: [u64; 6],
}

// `kernel/apple.c` defines these.
unsafe extern "C" {
    pub fn proc_listallpids(buffer: *mut c_void, size: c_int) -> c_int;
    pub fn proc_listchildpids(parent: pid_t, buffer: *mut c_void, size: c_int) -> c_int;
    pub fn proc_pidpath(pid: c_int, buffer: *mut c_void, size: u32) -> c_int;
    pub fn proc_pid_rusage(pid: c_int, flavor: c_int, buffer: *mut *mut c_void) -> c_int;
    pub fn proc_pidinfo(
        pid: c_int,
        flavor: c_int,
        argument: u64,
        buffer: *mut c_void,
        size: c_int,
    ) -> c_int;
    pub fn proc_pidfdinfo(
        pid: c_int,
        descriptor: c_int,
        flavor: c_int,
        buffer: *mut c_void,
        size: c_int,
    ) -> c_int;
    pub fn sysctl(
        name: *mut c_int,
        length: c_uint,
        buffer: *mut c_void,
        size: *mut size_t,
        new_value: *mut c_void,
        new_size: size_t,
    ) -> c_int;
}
