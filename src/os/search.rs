//! Searches the whole process table for some programs, again and again at little cost.

use std::time::{Duration, Instant};

use super::Pid;
use crate::base::rescan::RescanSchedule;

/// Listings in quick succession share a list of the processes.
const LIST_LIFETIME: Duration = Duration::from_millis(400);
/// A long list lasts longer, so that listing takes about half a percent of a core however many there are.
const LIFETIME_PER_PROCESS: Duration = Duration::from_micros(300);

/// Searches all processes for some programs. A later search reads few that an earlier one has ruled out.
#[derive(Default)]
pub struct Scanner {
    schedule: RescanSchedule<Pid>,
    list_expires: Option<Instant>,
}

impl Scanner {
    /// What `recognise`, which must be the same each time, makes of the processes that it knows.
    pub fn find<T: Send>(&mut self, recognise: impl Fn(Pid) -> Option<T> + Sync) -> Vec<T> {
        if self
            .list_expires
            .is_none_or(|expiry| Instant::now() > expiry)
        {
            let pids = super::program_pids();
            let lifetime = LIST_LIFETIME.max(LIFETIME_PER_PROCESS * pids.len() as u32);
            self.list_expires = Some(Instant::now() + lifetime);
            self.schedule.fill(pids);
        }
        self.schedule.run(|pid| recognise(*pid))
    }
}
