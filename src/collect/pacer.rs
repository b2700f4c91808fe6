//! Decides when to look again: at once after a change, but not for every line of a busy log.

use std::ops::RangeInclusive;
use std::path::PathBuf;
use std::thread;
use std::time::{Duration, Instant};

use super::listing::Listing;
use crate::os::notifier::Notifier;
use crate::session::{Key, Status};

/// After this many listings in a row that a write caused and that saw no status change, writes are taken for noise.
const PATIENCE: u32 = 2;
/// How far apart listings then are.
const REST: Duration = Duration::from_millis(700);
/// Nothing announces a death, or a directory that did not exist, so a listing is due after this long anyway.
const TICK: RangeInclusive<Duration> = Duration::from_millis(500)..=Duration::from_millis(800);
/// Within those bounds, the tick grows with the answer, since a listing then costs more.
const TICK_PER_SESSION: Duration = Duration::from_millis(8);

pub struct Pacer {
    notifier: Notifier,
    directories: Vec<PathBuf>,
    statuses: Vec<(Key, Status)>,
    fruitless: u32,
}

impl Pacer {
    pub fn new() -> Self {
        Self {
            notifier: Notifier::new(),
            directories: Vec::new(),
            statuses: Vec::new(),
            fruitless: 0,
        }
    }

    pub fn saw(&mut self, listing: &Listing) {
        self.directories.clone_from(&listing.directories);
        let statuses: Vec<_> = listing
            .sessions
            .iter()
            .map(|session| (session.key, session.status))
            .collect();
        self.fruitless = if statuses == self.statuses {
            self.fruitless.saturating_add(1)
        } else {
            0
        };
        self.statuses = statuses;
    }

    pub fn wait(&mut self, limit: Duration) {
        let started = Instant::now();
        let tick =
            (TICK_PER_SESSION * self.statuses.len() as u32).clamp(*TICK.start(), *TICK.end());
        if !self.notifier.wait(&self.directories, tick.min(limit)) {
            self.fruitless = 0;
        } else if self.fruitless >= PATIENCE {
            thread::sleep(REST.min(limit).saturating_sub(started.elapsed()));
        }
    }
}
