//! File notifications on macOS, where each file takes a descriptor and a directory's tells only of its entries.

use std::fs::{self, Metadata};
use std::os::fd::{AsRawFd, OwnedFd};
use std::path::Path;
use std::time::{Duration, SystemTime};

use nix::fcntl::{self, OFlag};
use nix::libc;
use nix::sys::event::{EvFlags, EventFilter, FilterFlag, KEvent, Kqueue};
use nix::sys::stat::Mode;

/// A process starts with room for 256 descriptors. The tick sees to what these leave out.
const MAX_DIRECTORIES: usize = 8;
const FILES_IN_EACH: usize = 16;

/// A directory and its most recently written files. Closing them ends the watch.
pub type Watch = Vec<OwnedFd>;

pub struct Watcher(Kqueue);

/// A watch has to be made anew when this changes: a new file needs a descriptor of its own.
pub fn generation(directory: &Metadata) -> Option<SystemTime> {
    directory.modified().ok()
}

impl Watcher {
    pub fn new() -> Option<Self> {
        Kqueue::new().ok().map(Self)
    }

    /// `watched` is how many other directories are.
    pub fn watch(&self, directory: &Path, watched: usize) -> Option<Watch> {
        if watched >= MAX_DIRECTORIES {
            return None;
        }
        let mut watch = vec![self.open(directory)?];
        let mut files = Vec::new();
        for entry in fs::read_dir(directory).ok()?.flatten() {
            // Beside Claude's records lie its sockets' keys, which are never opened.
            let is_log = entry.path().extension().is_some_and(|ending| {
                ["json", "jsonl", "log"]
                    .iter()
                    .any(|known| ending == *known)
            });
            if is_log && let Some(found) = entry.metadata().ok().filter(Metadata::is_file) {
                files.push((found.modified().ok(), entry.path()));
            }
        }
        files.sort();
        watch.extend(
            files
                .iter()
                .rev()
                .take(FILES_IN_EACH)
                .filter_map(|(_, path)| self.open(path)),
        );
        Some(watch)
    }

    fn open(&self, path: &Path) -> Option<OwnedFd> {
        // Such a descriptor can't be read through, and keeps no volume from being ejected.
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
        self.0.kevent(&[event], &mut [], None).ok().map(|_| file)
    }

    pub fn unwatch(&self, watch: Watch) {
        drop(watch);
    }

    /// Says whether something has changed.
    pub fn wait(&self, limit: Duration) -> bool {
        let timeout = libc::timespec {
            tv_sec: limit.as_secs() as i64,
            tv_nsec: limit.subsec_nanos().into(),
        };
        let blank = KEvent::new(
            0,
            EventFilter::EVFILT_VNODE,
            EvFlags::empty(),
            FilterFlag::empty(),
            0,
            0,
        );
        let mut events = [blank; MAX_DIRECTORIES * (FILES_IN_EACH + 1)];
        self.0
            .kevent(&[], &mut events, Some(timeout))
            .is_ok_and(|count| count > 0)
    }

    /// Forgets the changes so far.
    pub fn drain(&self) {
        self.wait(Duration::ZERO);
    }
}
