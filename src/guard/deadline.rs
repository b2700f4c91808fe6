//! The hook's one deadline, and the earlier ones within it that leave time for a copy.

use std::sync::mpsc::{self, RecvTimeoutError};
use std::thread;
use std::time::{Duration, Instant};

/// An agent waits for its hook, and some give up after 5 s.
pub const HOOK_TIMEOUT: Duration = Duration::from_secs(2);
/// As much as a main thread has, since a script may nest deeply.
const STACK_SIZE: usize = 8 << 20;

#[derive(Clone, Copy)]
pub struct Deadlines {
    /// For asking git and the file system what a call would reach.
    pub looking: Instant,
    /// For copying files.
    pub copying: Instant,
    pub end: Instant,
}

impl Deadlines {
    pub fn for_hook(start: Instant) -> Self {
        Self {
            looking: start + Duration::from_millis(1300),
            copying: start + Duration::from_millis(1850),
            end: start + HOOK_TIMEOUT,
        }
    }

    /// On the command line nothing is copied, and nobody's turn waits.
    pub fn for_command_line(start: Instant) -> Self {
        let end = start + Duration::from_secs(600);
        Self {
            looking: start + HOOK_TIMEOUT,
            copying: end,
            end,
        }
    }
}

/// Runs `work`, which hands over one answer after another, each better than the last. Returns the
/// last one by the deadline, whatever `work` is then stuck in.
pub fn last_answer_by<T: Send + 'static>(
    deadline: Instant,
    work: impl FnOnce(&mut dyn FnMut(T)) + Send + 'static,
) -> Option<T> {
    let (sender, receiver) = mpsc::channel();
    let run = move || work(&mut |answer| _ = sender.send(answer));
    thread::Builder::new()
        .stack_size(STACK_SIZE)
        .spawn(run)
        .ok()?;
    let mut last = None;
    loop {
        match receiver.recv_timeout(deadline.saturating_duration_since(Instant::now())) {
            Ok(answer) => last = Some(answer),
            Err(RecvTimeoutError::Timeout | RecvTimeoutError::Disconnected) => return last,
        }
    }
}
