//! Sleeps until a watched directory changes.

#[cfg(target_os = "linux")]
#[path = "inotify.rs"]
mod system;
#[cfg(target_os = "macos")]
#[path = "kqueue.rs"]
mod system;
#[cfg(windows)]
#[path = "windows.rs"]
mod system;

use std::collections::HashMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::thread;
use std::time::{Duration, SystemTime};

use self::system::{Watch, Watcher};
use super::files;

/// How long to sleep between two looks where the system gives no notifications.
const POLL_INTERVAL: Duration = Duration::from_millis(250);
/// A pause after a change, so that a burst of writes causes only one listing.
const SETTLE_TIME: Duration = Duration::from_millis(10);

pub struct Notifier {
    /// `None` if the system gives no notifications.
    watcher: Option<Watcher>,
    watched: HashMap<PathBuf, WatchedDirectory>,
}

struct WatchedDirectory {
    version: DirectoryVersion,
    watch: Watch,
}

/// Tells a directory from a later one at the same path, which may get the same inode.
#[derive(PartialEq, Eq)]
struct DirectoryVersion {
    inode: u64,
    generation: Option<SystemTime>,
}

impl DirectoryVersion {
    fn read(directory: &Path) -> Option<Self> {
        let metadata = fs::metadata(directory).ok()?;
        Some(Self {
            inode: files::inode(&metadata),
            generation: system::generation(&metadata),
        })
    }
}

impl Notifier {
    pub fn new() -> Self {
        Self {
            watcher: Watcher::new(),
            watched: HashMap::new(),
        }
    }

    /// Waits for a change in `directories`. Returns true if the system reported one in time.
    pub fn wait(&mut self, directories: &[PathBuf], timeout: Duration) -> bool {
        // A directory may have changed before its watch began, so the caller must look at once.
        let added_watches = self.update_watches(directories);
        if added_watches > 0 {
            return false;
        }
        let Some(watcher) = &self.watcher else {
            thread::sleep(POLL_INTERVAL.min(timeout));
            return false;
        };
        let has_changed = watcher.wait(timeout);
        if has_changed {
            thread::sleep(SETTLE_TIME);
            watcher.drain();
        }
        has_changed
    }

    /// Watches exactly those of `directories` that exist. Returns the number of new watches.
    fn update_watches(&mut self, directories: &[PathBuf]) -> usize {
        let Some(watcher) = &self.watcher else {
            return 0;
        };
        let mut wanted = HashMap::new();
        for path in directories {
            if let Some(version) = DirectoryVersion::read(path) {
                wanted.insert(path.clone(), version);
            }
        }

        let outdated = self
            .watched
            .extract_if(|path, directory| wanted.get(path) != Some(&directory.version));
        for (_path, directory) in outdated {
            watcher.unwatch(directory.watch);
        }

        let mut added = 0;
        for (path, version) in wanted {
            if !self.watched.contains_key(&path)
                && let Some(watch) = watcher.watch(&path, self.watched.len())
            {
                self.watched
                    .insert(path, WatchedDirectory { version, watch });
                added += 1;
            }
        }
        added
    }
}
