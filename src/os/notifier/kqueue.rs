//! File notifications on macOS.
//!
//! The watch of a directory reports only changes of its list of entries, so each file in it takes a
//! descriptor of its own.

use std::fs::{self, Metadata};
use std::os::fd::{AsRawFd, OwnedFd};
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use nix::fcntl::{self, OFlag};
use nix::libc;
use nix::sys::event::{EvFlags, EventFilter, FilterFlag, KEvent, Kqueue};
use nix::sys::stat::Mode;

// A process starts with room for 256 descriptors. Changes beyond these limits are found when the
// caller's wait times out.
const MAX_DIRECTORIES: usize = 8;
const MAX_FILES_PER_DIRECTORY: usize = 16;

/// The descriptors of a directory and of its newest logs. Closing them ends the watch.
pub type Watch = Vec<OwnedFd>;

pub struct Watcher(Kqueue);

/// A value that changes when the directory needs a new watch: here, when its entries change, since
/// a new file needs a descriptor of its own.
pub fn generation(directory: &Metadata) -> Option<SystemTime> {
    directory.modified().ok()
}

impl Watcher {
    pub fn new() -> Option<Self> {
        Kqueue::new().ok().map(Self)
    }

    /// `already_watched` is the number of other directories that have a watch.
    pub fn watch(&self, directory: &Path, already_watched: usize) -> Option<Watch> {
        if already_watched >= MAX_DIRECTORIES {
            return None;
        }
        let mut watch = vec![self.open_and_register(directory)?];
        for log in newest_logs(directory)? {
            if let Some(descriptor) = self.open_and_register(&log) {
                watch.push(descriptor);
            }
        }
        Some(watch)
    }

    fn open_and_register(&self, path: &Path) -> Option<OwnedFd> {
        // An `O_EVTONLY` descriptor can't be read from, and keeps no volume from being ejected.
        let flags = OFlag::from_bits_retain(libc::O_EVTONLY) | OFlag::O_NONBLOCK | OFlag::O_CLOEXEC;
        let file = fcntl::open(path, flags, Mode::empty()).ok()?;
        let changes = FilterFlag::NOTE_WRITE
            | FilterFlag::NOTE_EXTEND
            | FilterFlag::NOTE_DELETE
            | FilterFlag::NOTE_RENAME;
        let event = KEvent::new(
            file.as_raw_fd() as usize,
            EventFilter::EVFILT_VNODE,
            EvFlags::EV_ADD | EvFlags::EV_CLEAR,
            changes,
            0,
            0,
        );
        self.0.kevent(&[event], &mut [], None).ok()?;
        Some(file)
    }

    pub fn unwatch(&self, watch: Watch) {
        drop(watch);
    }

    /// Waits for a change, and says whether one came in time.
    pub fn wait(&self, timeout: Duration) -> bool {
        let timeout = libc::timespec {
            tv_sec: timeout.as_secs() as i64,
            tv_nsec: timeout.subsec_nanos().into(),
        };
        let blank = KEvent::new(
            0,
            EventFilter::EVFILT_VNODE,
            EvFlags::empty(),
            FilterFlag::empty(),
            0,
            0,
        );
        let mut events = [blank; MAX_DIRECTORIES * (MAX_FILES_PER_DIRECTORY + 1)];
        self.0
            .kevent(&[], &mut events, Some(timeout))
            .is_ok_and(|count| count > 0)
    }

    /// Discards the changes that have been reported so far.
    pub fn drain(&self) {
        self.wait(Duration::ZERO);
    }
}

/// The most recently written logs and records in a directory, newest first.
fn newest_logs(directory: &Path) -> Option<Vec<PathBuf>> {
    let mut logs = Vec::new();
    for entry in fs::read_dir(directory).ok()?.flatten() {
        let path = entry.path();
        if has_log_extension(&path)
            && let Ok(metadata) = entry.metadata()
            && metadata.is_file()
        {
            logs.push((metadata.modified().ok(), path));
        }
    }
    logs.sort();
    let newest = logs.into_iter().rev().take(MAX_FILES_PER_DIRECTORY);
    Some(newest.map(|(_modified, path)| path).collect())
}

/// Claude keeps the keys of its sockets beside its records, and those must never be opened.
fn has_log_extension(path: &Path) -> bool {
    let extension = path.extension().and_then(|extension| extension.to_str());
    matches!(extension, Some("json" | "jsonl" | "log"))
}
