//! The list of all processes, which takes milliseconds to make and needs no permission.

use std::collections::HashMap;
use std::sync::Mutex;
use std::time::{Duration, Instant};

use windows_sys::Wdk::System::SystemInformation::SystemProcessInformation;

use super::kernel;
use crate::base::parallel::lock;
use crate::os::Pid;
use crate::os::nt::{self, ProcessEntry};

/// The questions of one listing come within this time, and share a snapshot.
const LIFETIME: Duration = Duration::from_millis(50);

static LATEST: Mutex<Option<Snapshot>> = Mutex::new(None);

struct Snapshot {
    entries: HashMap<Pid, ProcessEntry>,
    taken: Instant,
}

impl Snapshot {
    fn take() -> Self {
        let entries = match kernel::system_information(SystemProcessInformation) {
            Some(reply) => nt::parse_processes(reply.bytes(), reply.address()),
            None => Vec::new(),
        };
        Self {
            entries: entries
                .into_iter()
                .map(|entry| (entry.pid, entry))
                .collect(),
            taken: Instant::now(),
        }
    }
}

/// The processes that run now, and that `is_wanted` accepts.
pub fn pids(is_wanted: impl Fn(&ProcessEntry) -> bool) -> Vec<Pid> {
    let mut pids = Vec::new();
    for entry in lock(&LATEST).insert(Snapshot::take()).entries.values() {
        if is_wanted(entry) {
            pids.push(entry.pid);
        }
    }
    pids.sort();
    pids
}

/// A recent entry for a process. `None` if the process doesn't run now.
pub fn entry(pid: Pid) -> Option<ProcessEntry> {
    let mut latest = lock(&LATEST);
    if let Some(snapshot) = &*latest
        && snapshot.taken.elapsed() < LIFETIME
        && let Some(entry) = snapshot.entries.get(&pid)
    {
        return Some(entry.clone());
    }
    latest.insert(Snapshot::take()).entries.get(&pid).cloned()
}
