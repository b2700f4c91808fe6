//! How long one query may take.

use std::time::{Duration, Instant};

use nix::time::ClockId;

use crate::input::Fault;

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
            worked: worked(),
            started: Instant::now(),
        }
    }

    pub fn is_spent(self) -> bool {
        let elapsed = self.started.elapsed();
        elapsed > WAIT || elapsed > WORK && worked().saturating_sub(self.worked) > WORK
    }
}

fn worked() -> Duration {
    ClockId::CLOCK_THREAD_CPUTIME_ID
        .now()
        .map(Duration::from)
        .unwrap_or_default()
}
