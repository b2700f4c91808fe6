//! Shows on the terminal how far a long job is.

use std::io::{self, IsTerminal, Write};
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};
use std::time::{Duration, Instant};

/// A shorter job is over before anybody wonders.
const PATIENCE: Duration = Duration::from_secs(1);

pub struct Progress {
    started: Instant,
    total: usize,
    done: AtomicUsize,
    is_shown: AtomicBool,
}

impl Progress {
    pub fn of(total: usize) -> Self {
        Self {
            started: Instant::now(),
            total,
            done: AtomicUsize::new(0),
            is_shown: AtomicBool::new(false),
        }
    }

    pub fn step(&self) {
        let done = self.done.fetch_add(1, Ordering::Relaxed) + 1;
        if self.started.elapsed() > PATIENCE && io::stderr().is_terminal() {
            self.is_shown.store(true, Ordering::Relaxed);
            let _ = io::stderr()
                .write_all(format!("\rsearched {done} of {} sessions", self.total).as_bytes());
        }
    }
}

impl Drop for Progress {
    fn drop(&mut self) {
        if *self.is_shown.get_mut() {
            let _ = io::stderr().write_all(b"\r\x1b[K");
        }
    }
}
