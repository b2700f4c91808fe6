//! Finds when a process started, allowing for jumps of the clock.

use std::fs;

use jiff::Timestamp;

use super::{Pid, Process};

/// When a process started, by the clock as it was then.
///
/// Linux counts from boot, so [`Process::started`] moves along when the clock jumps ahead, as it
/// does after WSL has slept. The date of the process's folder in `/proc` does not move.
pub fn start_time(pid: Pid, process: &Process) -> Timestamp {
    let is_counted_from_boot = cfg!(target_os = "linux");
    if is_counted_from_boot && let Some(folder_date) = proc_folder_date(pid) {
        let has_clock_jumped = process.started.duration_since(folder_date).as_secs() > 0;
        if has_clock_jumped {
            return folder_date;
        }
    }
    process.started
}

/// Linux dates the folder when it is first looked at, which a program does as it starts.
fn proc_folder_date(pid: Pid) -> Option<Timestamp> {
    let folder = fs::metadata(format!("/proc/{pid}")).ok()?;
    Timestamp::try_from(folder.modified().ok()?).ok()
}
