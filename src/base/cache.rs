//! A map that forgets what nobody asks for, so that a command which runs for weeks stays small.

use std::collections::HashMap;
use std::hash::Hash;
use std::sync::Mutex;
use std::time::{Duration, Instant};

use super::parallel::lock;

/// An entry that is not used lasts between one and two of these.
const GENERATION: Duration = Duration::from_secs(5);

pub struct Cache<K, V>(Mutex<Generations<K, V>>);

struct Generations<K, V> {
    current: HashMap<K, V>,
    previous: HashMap<K, V>,
    began: Instant,
}

impl<K, V> Default for Cache<K, V> {
    fn default() -> Self {
        Self(Mutex::new(Generations {
            current: HashMap::new(),
            previous: HashMap::new(),
            began: Instant::now(),
        }))
    }
}

impl<K: Eq + Hash, V> Cache<K, V> {
    /// Lends `work` the entry for `key`, which `new` makes if there is none. Other threads are not held up meanwhile.
    pub fn with<R>(&self, key: K, new: impl FnOnce() -> V, work: impl FnOnce(&mut V) -> R) -> R {
        let known = lock(&self.0).take(&key, Instant::now());
        let mut value = known.unwrap_or_else(new);
        let result = work(&mut value);
        lock(&self.0).current.insert(key, value);
        result
    }
}

impl<K: Eq + Hash, V> Generations<K, V> {
    fn take(&mut self, key: &K, now: Instant) -> Option<V> {
        if now - self.began > GENERATION {
            self.previous = std::mem::take(&mut self.current);
            self.began = now;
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
        let began = Instant::now();
        let mut cache = Generations {
            current: HashMap::from([("used", 1), ("unused", 2)]),
            previous: HashMap::new(),
            began,
        };
        for generation in 1..=2 {
            let value = cache
                .take(&"used", began + 2 * generation * GENERATION)
                .unwrap();
            cache.current.insert("used", value);
        }
        assert_eq!((cache.current.len(), cache.previous.len()), (1, 0));
    }
}
