//! Asks libproc for memory, CPU time and ports.

#![allow(unsafe_code)]

use std::ffi::c_int;

use super::darwin::{self, Timebase};
use super::{Pid, UsageSample};
use crate::os::darwin_socket::Socket;
use crate::os::macos::{descriptors, libproc};
use crate::os::{Kernel, is_mine};

unsafe extern "C" {
    /// Declared here because the libc crate has deprecated its own declaration.
    fn mach_timebase_info(timebase: *mut Timebase) -> c_int;
}

pub fn sample(pid: Pid) -> Option<UsageSample> {
    let usage = libproc::resource_usage_v2(pid)?;
    let times = [
        usage.ri_user_time,
        usage.ri_system_time,
        usage.ri_child_user_time,
        usage.ri_child_system_time,
    ];
    Some(UsageSample {
        parent: Kernel::default().process(pid).found()?.parent,
        resident_bytes: usage.ri_resident_size,
        cpu: darwin::total_cpu_time(times, read_timebase())?,
    })
}

fn read_timebase() -> Timebase {
    let mut timebase = Timebase::default();
    // SAFETY: the call fills a struct of two `u32`, which `Timebase` is.
    unsafe { mach_timebase_info(&raw mut timebase) };
    timebase
}

/// The TCP ports that are listened on. macOS tells them socket by socket, so nothing is cached.
#[derive(Default)]
pub struct Ports {}

impl Ports {
    pub fn refresh(&mut self) {}

    /// The ports on which `pid` listens. `None` if this user may not inspect the process.
    pub fn for_process(&mut self, pid: Pid) -> Option<Vec<u16>> {
        if !is_mine(pid) {
            return None;
        }
        let mut ports = Vec::new();
        for socket in descriptors::sockets(pid) {
            if let Socket::TcpListener(port) = socket {
                ports.push(port);
            }
        }
        Some(ports)
    }
}
