//! Tells a process that has ended from one that this user may not inspect.

use nix::errno::Errno;
use nix::sys::signal;
use nix::unistd;

use crate::os::{Pid, ProcessLookup};

/// The result for a pid whose entry could not be read.
pub fn hidden_or_gone(pid: Pid) -> ProcessLookup {
    // Without a signal, `kill` sends nothing and only checks the pid.
    match signal::kill(unistd::Pid::from_raw(pid.get()), None) {
        Err(Errno::ESRCH) => ProcessLookup::Gone,
        _ => ProcessLookup::Hidden,
    }
}
