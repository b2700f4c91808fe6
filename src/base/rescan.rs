//! Finds the few among thousands of things that pass a costly test, again and again, at a bounded cost.

use std::time::{Duration, Instant};

use super::parallel;

/// How many that have failed are tried again each second. Nothing announces that one has changed.
const RETRIES_PER_SECOND: f64 = 200.0;
/// A newcomer is often not yet what it will be: a process runs its program a moment after it starts.
const SETTLING: Duration = Duration::from_secs(3);

pub struct RescanSchedule<K> {
    /// Sorted by key.
    entries: Vec<Entry<K>>,
    /// Where the next round of retries begins.
    next: usize,
    last_run: Option<Instant>,
}

struct Entry<K> {
    key: K,
    has_passed: bool,
    arrived: Option<Instant>,
}

impl<K> Default for RescanSchedule<K> {
    fn default() -> Self {
        Self {
            entries: Vec::new(),
            next: 0,
            last_run: None,
        }
    }
}

impl<K: Ord + Sync> RescanSchedule<K> {
    /// Sets what there is now.
    pub fn fill(&mut self, mut keys: Vec<K>) {
        keys.sort_unstable();
        let arrived = self.last_run.map(|_| Instant::now());
        let mut known = std::mem::take(&mut self.entries).into_iter().peekable();
        for key in keys {
            while known.next_if(|entry| entry.key < key).is_some() {}
            let entry = known.next_if(|entry| entry.key == key);
            // A newcomer is tested at least once, however long it is until the next run.
            self.entries.push(entry.unwrap_or(Entry {
                key,
                has_passed: true,
                arrived,
            }));
        }
    }

    /// Tests those that passed last time, the newcomers, and the next few of the rest.
    pub fn run<R: Send>(&mut self, test: impl Fn(&K) -> Option<R> + Sync) -> Vec<R> {
        let now = Instant::now();
        let count = self.entries.len();
        let seconds = self
            .last_run
            .map_or(0.0, |last_run| (now - last_run).as_secs_f64());
        let retries = ((seconds * RETRIES_PER_SECOND).ceil() as usize).min(count);
        self.next %= count.max(1);
        let is_due = |index: &usize| {
            let entry = &self.entries[*index];
            entry.has_passed
                || entry
                    .arrived
                    .is_some_and(|arrived| now - arrived < SETTLING)
                || (self.next..self.next + retries).contains(index)
                || index + count < self.next + retries
        };
        let due: Vec<usize> = (0..count).filter(is_due).collect();
        let passed = parallel::filter_map(&due, 32, |&index| {
            Some((index, test(&self.entries[index].key)?))
        });
        for index in due {
            self.entries[index].has_passed = false;
        }
        for (index, _) in &passed {
            self.entries[*index].has_passed = true;
        }
        self.next += retries;
        self.last_run = Some(now);
        passed.into_iter().map(|(_, result)| result).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn what_passed_or_is_new_is_tested_at_once_and_the_rest_in_time() {
        let mut schedule = RescanSchedule::default();
        schedule.fill(vec![3, 1, 2]);
        assert_eq!(schedule.run(|key| (*key == 2).then_some(*key)), [2]);
        schedule.fill(vec![2, 3, 4]);
        assert_eq!(schedule.run(|key| (key % 2 == 0).then_some(*key)), [2, 4]);
        let mut found = Vec::new();
        for _ in 0..3 {
            std::thread::sleep(Duration::from_millis(1));
            found = schedule.run(|key| Some(*key));
        }
        assert_eq!(found, [2, 3, 4]);
    }
}
