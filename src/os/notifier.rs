//! Sleeps until a watched directory changes, or until it is time to look anyway.

use std::collections::HashMap;
use std::fs;
use std::os::unix::fs::MetadataExt;
use std::path::PathBuf;
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::thread;
use std::time::{Duration, SystemTime};

use notify::{Config, EventKindMask, RecommendedWatcher, RecursiveMode, Watcher};

/// Nothing announces a death, or a directory that did not exist. This bounds how late those are seen.
const TICK: Duration = Duration::from_millis(500);
/// The tick where the system has no notifications to give.
const BLIND_TICK: Duration = Duration::from_millis(250);
/// Lets a burst of writes settle into one look.
const SETTLE: Duration = Duration::from_millis(10);

/// Tells a directory from a later one at the same path, which may get the same inode.
type Identity = (u64, Option<SystemTime>);

pub struct Notifier {
    watcher: Option<RecommendedWatcher>,
    changes: Receiver<()>,
    watched: HashMap<PathBuf, Identity>,
}

impl Notifier {
    pub fn new() -> Self {
        // One pending wake-up stands for any number of changes, so nothing piles up.
        let (sender, changes) = mpsc::sync_channel(1);
        // Reads are left out, or each look would cause the next.
        let config = Config::default().with_event_kinds(EventKindMask::CORE);
        let watcher = RecommendedWatcher::new(move |_| _ = sender.try_send(()), config).ok();
        Self { watcher, changes, watched: HashMap::new() }
    }

    /// Waits for a change in `directories`, for at most `limit`.
    pub fn wait(&mut self, directories: &[PathBuf], limit: Duration) {
        // What happened in a directory before it was watched has to be looked for.
        if self.follow(directories) {
            return;
        }
        match self.changes.recv_timeout(TICK.min(limit)) {
            Ok(()) => {
                thread::sleep(SETTLE);
                let _ = self.changes.try_recv();
            }
            Err(RecvTimeoutError::Timeout) => {}
            Err(RecvTimeoutError::Disconnected) => thread::sleep(BLIND_TICK.min(limit)),
        }
    }

    /// Watches exactly those of `directories` that exist. Says whether one of them is new.
    fn follow(&mut self, directories: &[PathBuf]) -> bool {
        let Some(watcher) = &mut self.watcher else { return false };
        let identify = |path: &PathBuf| {
            fs::metadata(path).ok().map(|found| (path.clone(), (found.ino(), found.created().ok())))
        };
        let wanted: HashMap<_, _> = directories.iter().filter_map(identify).collect();
        for (path, _) in self.watched.extract_if(|path, identity| wanted.get(path) != Some(identity)) {
            let _ = watcher.unwatch(&path);
        }
        let known = self.watched.len();
        for (path, identity) in wanted {
            if !self.watched.contains_key(&path) && watcher.watch(&path, RecursiveMode::NonRecursive).is_ok()
            {
                self.watched.insert(path, identity);
            }
        }
        self.watched.len() > known
    }
}
