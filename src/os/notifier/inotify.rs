//! File notifications on Linux, where a directory's watch covers the files in it.

use std::fs::Metadata;
use std::os::fd::AsFd;
use std::path::Path;
use std::time::{Duration, SystemTime};

use nix::poll::{PollFd, PollFlags, PollTimeout, poll};
pub use nix::sys::inotify::WatchDescriptor as Watch;
use nix::sys::inotify::{AddWatchFlags as Flags, InitFlags, Inotify};

/// Reads are left out, or each listing would cause the next.
const CHANGES: Flags = Flags::IN_MODIFY
    .union(Flags::IN_ATTRIB)
    .union(Flags::IN_CREATE)
    .union(Flags::IN_DELETE)
    .union(Flags::IN_MOVE);

/// `drain` reads at most this often, so that a writer that never rests can't hold it up.
const MAX_DRAIN_READS: usize = 64;

pub struct Watcher(Inotify);

/// A value that changes when the directory needs a new watch: here, when it has been replaced.
pub fn generation(directory: &Metadata) -> Option<SystemTime> {
    directory.created().ok()
}

impl Watcher {
    pub fn new() -> Option<Self> {
        let inotify = Inotify::init(InitFlags::IN_CLOEXEC | InitFlags::IN_NONBLOCK).ok()?;
        Some(Self(inotify))
    }

    pub fn watch(&self, directory: &Path, _already_watched: usize) -> Option<Watch> {
        self.0.add_watch(directory, CHANGES).ok()
    }

    pub fn unwatch(&self, watch: Watch) {
        let _ = self.0.rm_watch(watch);
    }

    /// Waits for a change, and says whether one came in time.
    pub fn wait(&self, timeout: Duration) -> bool {
        // `poll` counts whole milliseconds. Rounding down would wake the caller too early.
        let rounded_up = timeout + Duration::from_micros(999);
        let timeout = PollTimeout::try_from(rounded_up).unwrap_or(PollTimeout::MAX);
        let mut polled = [PollFd::new(self.0.as_fd(), PollFlags::POLLIN)];
        poll(&mut polled, timeout).is_ok_and(|ready| ready > 0)
    }

    /// Discards the changes that have been reported so far.
    pub fn drain(&self) {
        for _ in 0..MAX_DRAIN_READS {
            if self.0.read_events().is_err() {
                break;
            }
        }
    }
}
