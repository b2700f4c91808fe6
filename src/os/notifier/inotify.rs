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

pub struct Watcher(Inotify);

/// A watch has to be made anew when this changes.
pub fn generation(directory: &Metadata) -> Option<SystemTime> {
    directory.created().ok()
}

impl Watcher {
    pub fn new() -> Option<Self> {
        Inotify::init(InitFlags::IN_CLOEXEC | InitFlags::IN_NONBLOCK)
            .ok()
            .map(Self)
    }

    pub fn watch(&self, directory: &Path, _watched: usize) -> Option<Watch> {
        self.0.add_watch(directory, CHANGES).ok()
    }

    pub fn unwatch(&self, watch: Watch) {
        let _ = self.0.rm_watch(watch);
    }

    /// Says whether something has changed.
    pub fn wait(&self, limit: Duration) -> bool {
        // Rounded up, so that the rest of a timeout is slept through.
        let timeout =
            PollTimeout::try_from(limit + Duration::from_micros(999)).unwrap_or(PollTimeout::MAX);
        poll(
            &mut [PollFd::new(self.0.as_fd(), PollFlags::POLLIN)],
            timeout,
        )
        .is_ok_and(|ready| ready > 0)
    }

    /// Forgets the changes so far. A writer that never rests must not keep it here.
    pub fn drain(&self) {
        for _ in 0..64 {
            if self.0.read_events().is_err() {
                break;
            }
        }
    }
}
