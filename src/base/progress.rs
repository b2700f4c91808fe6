//! Shows on the terminal how far a long search has come.

use std::io::{self, IsTerminal, Write};
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};
use std::time::{Duration, Instant};

/// Progress is shown only once a search has taken this long.
const SHOW_AFTER: Duration = Duration::from_secs(1);
/// Returns to the start of the line, and erases it.
const CLEAR_LINE: &[u8] = b"\r\x1b[K";

/// A count of the searched sessions on standard error, which is erased when it is dropped.
pub struct SearchProgress {
    started: Instant,
    total: usize,
    done: AtomicUsize,
    is_shown: AtomicBool,
}

impl SearchProgress {
    pub fn new(total: usize) -> Self {
        Self {
            started: Instant::now(),
            total,
            done: AtomicUsize::new(0),
            is_shown: AtomicBool::new(false),
        }
    }

    /// Counts one more session as searched.
    pub fn advance(&self) {
        let done = self.done.fetch_add(1, Ordering::Relaxed) + 1;
        if self.started.elapsed() > SHOW_AFTER && io::stderr().is_terminal() {
            self.is_shown.store(true, Ordering::Relaxed);
            // A single write keeps the lines of several threads apart.
            let line = format!("\rsearched {done} of {} sessions", self.total);
            let _ = io::stderr().write_all(line.as_bytes());
        }
    }
}

impl Drop for SearchProgress {
    fn drop(&mut self) {
        if *self.is_shown.get_mut() {
            let _ = io::stderr().write_all(CLEAR_LINE);
        }
    }
}
