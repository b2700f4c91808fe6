//! Process ids.

use std::fmt;

use nix::errno::Errno;
use nix::sys::signal;
use nix::unistd;

/// A process id in 1..2^31. Other numbers mean groups of processes to the kernel.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Pid(i32);

impl Pid {
    pub const INIT: Self = Self(1);

    pub fn new(number: i64) -> Option<Self> {
        i32::try_from(number)
            .ok()
            .filter(|number| *number > 0)
            .map(Self)
    }

    pub fn parse(digits: &str) -> Option<Self> {
        Self::new(digits.parse().ok().filter(|_| !digits.starts_with('+'))?)
    }

    pub fn get(self) -> i32 {
        self.0
    }
}

impl fmt::Display for Pid {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

/// Signal 0 sends nothing. It finds processes that can't be read, too.
pub(super) fn exists(pid: Pid) -> bool {
    signal::kill(unistd::Pid::from_raw(pid.get()), None) != Err(Errno::ESRCH)
}
