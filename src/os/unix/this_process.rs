//! Calls that concern the running program itself.

use std::io;
use std::os::unix::process::{CommandExt, parent_id};
use std::process::Command;
use std::time::Duration;

use nix::time::ClockId;

use crate::os::Pid;

/// The pid of this program's parent.
pub fn parent_pid() -> Option<Pid> {
    Pid::new(parent_id().into())
}

/// The processor time that the calling thread has used.
pub fn thread_cpu_time() -> Duration {
    match ClockId::CLOCK_THREAD_CPUTIME_ID.now() {
        Ok(time) => time.into(),
        Err(_) => Duration::ZERO,
    }
}

/// Replaces this program with another. Returns only if that fails.
pub fn exec(command: &mut Command) -> io::Error {
    command.exec()
}
