//! Repeatedly finds the few among thousands of items that pass a costly test, at a bounded cost.
//!
//! For example, the items are pids, and the test is whether a process is an agent.

use std::time::{Duration, Instant};

use super::parallel;

/// How many failed items are tested again each second, since nothing announces a change in one.
const RETRIES_PER_SECOND: f64 = 200.0;
/// How long a new item is tested in every run. A process, for one, runs its program only a moment
/// after it starts.
const SETTLING_TIME: Duration = Duration::from_secs(3);
const BATCH_SIZE: usize = 32;

/// Remembers which items passed the test, and decides which to test in the next run.
pub struct RescanSchedule<K> {
    /// Sorted by key.
    items: Vec<ScheduledItem<K>>,
    /// The index at which the next run's retries begin.
    next_retry: usize,
    last_run: Option<Instant>,
}

struct ScheduledItem<K> {
    key: K,
    last_result: TestResult,
    /// When the item appeared. `None` if it was there before the first run.
    added_at: Option<Instant>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum TestResult {
    Untested,
    Passed,
    Failed,
}

impl<K> ScheduledItem<K> {
    /// Whether the item must be tested even if it is not its turn for a retry.
    fn is_due(&self, now: Instant) -> bool {
        let is_settling = self.added_at.is_some_and(|at| now - at < SETTLING_TIME);
        self.last_result != TestResult::Failed || is_settling
    }
}

impl<K> Default for RescanSchedule<K> {
    fn default() -> Self {
        Self {
            items: Vec::new(),
            next_retry: 0,
            last_run: None,
        }
    }
}

impl<K: Ord + Sync> RescanSchedule<K> {
    /// Replaces the set of keys. A key that was there before keeps its last result.
    pub fn set_keys(&mut self, mut keys: Vec<K>) {
        keys.sort_unstable();
        let added_at = self.last_run.map(|_| Instant::now());
        let mut old_items = std::mem::take(&mut self.items).into_iter().peekable();
        for key in keys {
            // Both lists are sorted, so the old items with a smaller key are gone.
            while old_items.next_if(|item| item.key < key).is_some() {}
            let item = match old_items.next_if(|item| item.key == key) {
                Some(item) => item,
                None => ScheduledItem {
                    key,
                    last_result: TestResult::Untested,
                    added_at,
                },
            };
            self.items.push(item);
        }
    }

    /// Tests the items that passed last time, the new ones, and the next few of the rest. Returns
    /// what `test` gave for those that passed.
    pub fn run<R: Send>(&mut self, test: impl Fn(&K) -> Option<R> + Sync) -> Vec<R> {
        let now = Instant::now();
        let due = self.take_due_indices(now);
        let passed = parallel::filter_map(&due, BATCH_SIZE, |&index| {
            let result = test(&self.items[index].key)?;
            Some((index, result))
        });
        for index in due {
            self.items[index].last_result = TestResult::Failed;
        }
        let mut results = Vec::with_capacity(passed.len());
        for (index, result) in passed {
            self.items[index].last_result = TestResult::Passed;
            results.push(result);
        }
        self.last_run = Some(now);
        results
    }

    /// Chooses the items for this run, and moves the turn for retries on.
    fn take_due_indices(&mut self, now: Instant) -> Vec<usize> {
        let count = self.items.len();
        let first_retry = self.next_retry % count.max(1);
        let retries = first_retry..first_retry + self.retries_allowed(now).min(count);
        self.next_retry = retries.end;

        let mut due = Vec::new();
        for (index, item) in self.items.iter().enumerate() {
            // The retries wrap around from the last item to the first.
            let is_retried = retries.contains(&index) || retries.contains(&(index + count));
            if is_retried || item.is_due(now) {
                due.push(index);
            }
        }
        due
    }

    fn retries_allowed(&self, now: Instant) -> usize {
        let Some(last_run) = self.last_run else {
            return 0;
        };
        ((now - last_run).as_secs_f64() * RETRIES_PER_SECOND).ceil() as usize
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn what_passed_or_is_new_is_tested_at_once_and_the_rest_in_time() {
        let mut schedule = RescanSchedule::default();
        schedule.set_keys(vec![3, 1, 2]);
        assert_eq!(schedule.run(|key| (*key == 2).then_some(*key)), [2]);
        schedule.set_keys(vec![2, 3, 4]);
        assert_eq!(schedule.run(|key| (key % 2 == 0).then_some(*key)), [2, 4]);
        let mut found = Vec::new();
        for _ in 0..3 {
            std::thread::sleep(Duration::from_millis(1));
            found = schedule.run(|key| Some(*key));
        }
        assert_eq!(found, [2, 3, 4]);
    }
}
