//! A map that forgets unused entries, so that a command which runs for weeks stays small.

use std::collections::HashMap;
use std::hash::Hash;
use std::sync::Mutex;
use std::time::{Duration, Instant};

use super::parallel::lock;

/// An entry that is not used is forgotten after one to two generations.
const GENERATION_LENGTH: Duration = Duration::from_secs(5);

pub struct Cache<K, V>(Mutex<Generations<K, V>>);

struct Generations<K, V> {
    current: HashMap<K, V>,
    previous: HashMap<K, V>,
    /// When the current generation started.
    started_at: Instant,
}

impl<K, V> Default for Cache<K, V> {
    fn default() -> Self {
        Self(Mutex::new(Generations {
            current: HashMap::new(),
            previous: HashMap::new(),
            started_at: Instant::now(),
        }))
    }
}

impl<K: Eq + Hash, V> Cache<K, V> {
    /// Calls `work` with the entry for `key`, which `create` makes if there is none.
    ///
    /// The entry is out of the map meanwhile, so that other threads need not wait for the lock.
    pub fn with_entry<R>(
        &self,
        key: K,
        create: impl FnOnce() -> V,
        work: impl FnOnce(&mut V) -> R,
    ) -> R {
        let cached = lock(&self.0).take(&key, Instant::now());
        let mut value = cached.unwrap_or_else(create);
        let result = work(&mut value);
        lock(&self.0).current.insert(key, value);
        result
    }
}

impl<K: Eq + Hash, V> Generations<K, V> {
    /// Removes an entry, after starting a new generation if one is due.
    fn take(&mut self, key: &K, now: Instant) -> Option<V> {
        if now - self.started_at > GENERATION_LENGTH {
            self.previous = std::mem::take(&mut self.current);
            self.started_at = now;
        }
        self.current
            .remove(key)
            .or_else(|| self.previous.remove(key))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_what_is_used_outlasts_two_generations() {
        let started_at = Instant::now();
        let mut cache = Generations {
            current: HashMap::from([("used", 1), ("unused", 2)]),
            previous: HashMap::new(),
            started_at,
        };
        for generation in 1..=2 {
            let value = cache
                .take(&"used", started_at + 2 * generation * GENERATION_LENGTH)
                .unwrap();
            cache.current.insert("used", value);
        }
        assert_eq!((cache.current.len(), cache.previous.len()), (1, 0));
    }
}
