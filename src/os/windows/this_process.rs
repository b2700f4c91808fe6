//! Calls that concern the running program itself.

#![allow(unsafe_code)]

use std::io;
use std::process::{self, Command};
use std::time::Duration;

use windows_sys::Win32::Foundation::FILETIME;
use windows_sys::Win32::System::Threading::{GetCurrentThread, GetThreadTimes};

use super::{kernel, signals, snapshot};
use crate::os::{Pid, nt};

/// The pid of this program's parent, if that still runs.
pub fn parent_pid() -> Option<Pid> {
    let us = snapshot::entry(Pid::new(process::id().into())?)?;
    let creator = snapshot::entry(us.creator?)?;
    (creator.created <= us.created).then_some(creator.pid)
}

/// The processor time that the calling thread has used.
pub fn thread_cpu_time() -> Duration {
    let [mut created, mut ended, mut system, mut user] = [FILETIME::default(); 4];
    // SAFETY: the call fills the four times.
    unsafe {
        let thread = GetCurrentThread();
        GetThreadTimes(thread, &mut created, &mut ended, &mut system, &mut user);
    }
    nt::duration(kernel::ticks(system) + kernel::ticks(user))
}

/// Runs another program, and exits with its code, since Windows can't replace a program. Returns
/// only if the program can't be started.
pub fn exec(command: &mut Command) -> io::Error {
    signals::leave_interrupts_to_child();
    match command.status() {
        Ok(status) => process::exit(status.code().unwrap_or(1)),
        Err(error) => error,
    }
}
