//! How long one query may take.

use std::time::{Duration, Instant};

use crate::input::Fault;
use crate::os;

/// Counted in the thread's own processor time, so that a loaded machine loses no values.
const WORK: Duration = Duration::from_millis(250);
/// A slow disk costs no processor time.
const WAIT: Duration = Duration::from_secs(2);

pub const SPENT: Fault = Fault::Shape("reading it takes longer than the limit of 250 ms");

#[derive(Clone, Copy)]
pub struct Budget {
    worked: Duration,
    started: Instant,
}

impl Budget {
    pub fn start() -> Self {
        Self {
            worked: os::thread_cpu_time(),
            started: Instant::now(),
        }
    }

    pub fn is_spent(self) -> bool {
        let elapsed = self.started.elapsed();
        elapsed > WAIT || elapsed > WORK && os::thread_cpu_time().saturating_sub(self.worked) > WORK
    }
}
