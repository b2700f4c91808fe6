//! When a process started, allowing for jumps of the clock.

use jiff::Timestamp;

use super::{Pid, Process};

/// When a process started, by the clock as it was then.
///
/// Linux counts from boot, so a start moves along when the clock jumps ahead, as it does after WSL has slept.
/// The process's folder is dated when it is first looked at, which a program does as it starts, and stays so.
pub fn started(pid: Pid, process: &Process) -> Timestamp {
    let dated = || {
        Timestamp::try_from(
            std::fs::metadata(format!("/proc/{pid}"))
                .ok()?
                .modified()
                .ok()?,
        )
        .ok()
    };
    let has_jumped = |dated: &Timestamp| process.started.duration_since(*dated).as_secs() > 0;
    process
        .start_ticks
        .and_then(|_| dated())
        .filter(has_jumped)
        .unwrap_or(process.started)
}
