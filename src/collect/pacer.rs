//! Decides when to list again: at once after a change, but not for every line of a busy log.

use std::path::PathBuf;
use std::thread;
use std::time::{Duration, Instant};

use super::listing::Listing;
use crate::os::notifier::Notifier;
use crate::session::{Key, Status};

/// Once this many listings in a row have followed a write and seen no status change, the writes
/// are taken for noise.
const MAX_UNCHANGED_LISTINGS: u32 = 2;
/// The time between two listings while the writes are noise.
const NOISY_INTERVAL: Duration = Duration::from_millis(700);

/// No write announces a death or a new directory, so a listing is also due after an interval.
/// The interval grows with the answer, since a listing then costs more.
const POLL_INTERVAL_PER_SESSION: Duration = Duration::from_millis(8);
const MIN_POLL_INTERVAL: Duration = Duration::from_millis(500);
const MAX_POLL_INTERVAL: Duration = Duration::from_millis(800);

pub struct Pacer {
    notifier: Notifier,
    /// The directories in which a write may change a session.
    directories: Vec<PathBuf>,
    last_statuses: Vec<(Key, Status)>,
    unchanged_listings: u32,
}

impl Pacer {
    pub fn new() -> Self {
        Self {
            notifier: Notifier::new(),
            directories: Vec::new(),
            last_statuses: Vec::new(),
            unchanged_listings: 0,
        }
    }

    pub fn record(&mut self, listing: &Listing) {
        self.directories.clone_from(&listing.directories);
        let statuses: Vec<_> = listing
            .sessions
            .iter()
            .map(|session| (session.key, session.status))
            .collect();
        if statuses == self.last_statuses {
            self.unchanged_listings = self.unchanged_listings.saturating_add(1);
        } else {
            self.unchanged_listings = 0;
        }
        self.last_statuses = statuses;
    }

    /// Sleeps until the next listing is due, for at most `limit`.
    pub fn wait(&mut self, limit: Duration) {
        let started = Instant::now();
        let timeout = self.poll_interval().min(limit);
        let saw_write = self.notifier.wait(&self.directories, timeout);
        if !saw_write {
            self.unchanged_listings = 0;
        } else if self.unchanged_listings >= MAX_UNCHANGED_LISTINGS {
            let interval = NOISY_INTERVAL.min(limit);
            thread::sleep(interval.saturating_sub(started.elapsed()));
        }
    }

    fn poll_interval(&self) -> Duration {
        let interval = POLL_INTERVAL_PER_SESSION * self.last_statuses.len() as u32;
        interval.clamp(MIN_POLL_INTERVAL, MAX_POLL_INTERVAL)
    }
}
