//! Sleeps until a watched directory changes.

#[cfg(target_os = "linux")]
#[path = "inotify.rs"]
mod system;
#[cfg(target_os = "macos")]
#[path = "kqueue.rs"]
mod system;

use std::collections::HashMap;
use std::fs;
use std::os::unix::fs::MetadataExt;
use std::path::PathBuf;
use std::thread;
use std::time::{Duration, SystemTime};

use system::{Watch, Watcher};

/// How long it sleeps where the system has no notifications to give.
const BLIND_TICK: Duration = Duration::from_millis(250);
/// Lets a burst of writes settle into one listing.
const SETTLE: Duration = Duration::from_millis(10);

/// Tells a directory from a later one at the same path, which may get the same inode.
type Identity = (u64, Option<SystemTime>);

pub struct Notifier {
    watcher: Option<Watcher>,
    watched: HashMap<PathBuf, (Identity, Watch)>,
}

impl Notifier {
    pub fn new() -> Self {
        Self {
            watcher: Watcher::new(),
            watched: HashMap::new(),
        }
    }

    /// Waits for a change in `directories`, for at most `limit`. Says whether it was told of one.
    pub fn wait(&mut self, directories: &[PathBuf], limit: Duration) -> bool {
        // What happened in a directory before it was watched has to be looked for.
        if self.follow(directories) {
            return false;
        }
        let Some(watcher) = &self.watcher else {
            thread::sleep(BLIND_TICK.min(limit));
            return false;
        };
        let has_changed = watcher.wait(limit);
        if has_changed {
            thread::sleep(SETTLE);
            watcher.drain();
        }
        has_changed
    }

    /// Watches exactly those of `directories` that exist. Says whether one of them is new.
    fn follow(&mut self, directories: &[PathBuf]) -> bool {
        let Some(watcher) = &self.watcher else {
            return false;
        };
        let identify = |path: &PathBuf| {
            fs::metadata(path)
                .ok()
                .map(|found| (path.clone(), (found.ino(), system::generation(&found))))
        };
        let wanted: HashMap<_, _> = directories.iter().filter_map(identify).collect();
        for (_, (_, watch)) in self
            .watched
            .extract_if(|path, (known, _)| wanted.get(path) != Some(known))
        {
            watcher.unwatch(watch);
        }
        let known = self.watched.len();
        for (path, identity) in wanted {
            if !self.watched.contains_key(&path)
                && let Some(watch) = watcher.watch(&path, self.watched.len())
            {
                self.watched.insert(path, (identity, watch));
            }
        }
        self.watched.len() > known
    }
}
