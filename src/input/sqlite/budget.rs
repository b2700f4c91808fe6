//! Limits the time that one query may take.

use std::time::{Duration, Instant};

use crate::input::Fault;
use crate::os;

/// The main limit is on the thread's CPU time, so that a loaded machine loses no values.
const CPU_LIMIT: Duration = Duration::from_millis(250);
/// A second limit is on the time that passes, since a slow disk costs no CPU time.
const ELAPSED_LIMIT: Duration = Duration::from_secs(2);

pub const TIMED_OUT: Fault =
    Fault::Shape("reading it takes longer than the limit of 250 ms of work, or 2 s in all");

#[derive(Clone, Copy)]
pub struct TimeBudget {
    cpu_time_at_start: Duration,
    started: Instant,
}

impl TimeBudget {
    pub fn start() -> Self {
        Self {
            cpu_time_at_start: os::thread_cpu_time(),
            started: Instant::now(),
        }
    }

    pub fn is_spent(self) -> bool {
        let elapsed = self.started.elapsed();
        // Asking for the CPU time is a system call, and it can't exceed the time that has passed.
        if elapsed <= CPU_LIMIT {
            return false;
        }
        elapsed > ELAPSED_LIMIT || self.cpu_time_used() > CPU_LIMIT
    }

    fn cpu_time_used(self) -> Duration {
        os::thread_cpu_time().saturating_sub(self.cpu_time_at_start)
    }
}
