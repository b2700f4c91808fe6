//! Asks libproc for memory, CPU time and ports. Only the calls are here; `darwin` interprets the replies.

#![allow(unsafe_code)]

use std::ffi::c_int;

use nix::libc;

use super::{Pid, Sample, darwin};
use crate::os::darwin_socket::Socket;
use crate::os::macos::descriptors::sockets;
use crate::os::macos::fetch;
use crate::os::{Kernel, is_mine};

unsafe extern "C" {
    /// The libc crate has deprecated its own declaration.
    fn mach_timebase_info(fraction: *mut [u32; 2]) -> c_int;
}

pub fn sample(pid: Pid) -> Option<Sample> {
    // SAFETY: the struct holds only integers, and is the one that this flavour fills.
    let usage: libc::rusage_info_v2 = unsafe {
        fetch(|buffer, size| {
            match libc::proc_pid_rusage(pid.get(), libc::RUSAGE_INFO_V2, buffer.cast()) {
                0 => size,
                _ => 0,
            }
        })
    }
    .ok()?;
    let mut timebase = [0; 2];
    // SAFETY: the call fills a struct of two `u32`.
    unsafe { mach_timebase_info(&raw mut timebase) };
    let times = [
        usage.ri_user_time,
        usage.ri_system_time,
        usage.ri_child_user_time,
        usage.ri_child_system_time,
    ];
    Some(Sample {
        parent: Kernel::default().process(pid).found()?.parent,
        resident_bytes: usage.ri_resident_size,
        cpu: darwin::cpu_time(times, timebase)?,
    })
}

/// The TCP ports that are listened on. macOS tells them socket by socket, so there is nothing to remember.
#[derive(Default)]
pub struct Ports {}

impl Ports {
    pub fn refresh(&mut self) {}

    /// `None` if this user may not know.
    pub fn of(&mut self, pid: Pid) -> Option<Vec<u16>> {
        let port = |socket| {
            if let Socket::TcpListener(port) = socket {
                Some(port)
            } else {
                None
            }
        };
        is_mine(pid).then(|| sockets(pid).into_iter().filter_map(port).collect())
    }
}
