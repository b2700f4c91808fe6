//! Spreads independent system calls over the cores, once there are enough to pay for threads.

use std::sync::{LazyLock, Mutex, MutexGuard, PoisonError};
use std::thread;

use rayon_core::{ThreadPool, ThreadPoolBuilder};

const MAX_THREADS: usize = 4;

/// They stay for the next stage, since a new thread can wait milliseconds for a core of its own.
static HELPERS: LazyLock<Option<Mutex<ThreadPool>>> = LazyLock::new(|| {
    let cores = thread::available_parallelism()
        .ok()
        .map(usize::from)
        .filter(|cores| *cores > 1)?;
    ThreadPoolBuilder::new()
        .num_threads(cores.min(MAX_THREADS) - 1)
        .build()
        .ok()
        .map(Mutex::new)
});

/// Calls `work` on every item. `batch` is about as many items as take 100 µs.
pub fn for_each<T: Send>(items: &mut [T], batch: usize, work: impl Fn(&mut T) + Sync) {
    // A thread takes a few batches' time to start.
    let threads = items.len() / (4 * batch);
    // Work that is itself shared out does without, as the helpers may be waiting for a lock that it holds.
    let Some(helpers) = (threads > 1)
        .then(|| HELPERS.as_ref()?.try_lock().ok())
        .flatten()
    else {
        return items.iter_mut().for_each(work);
    };
    let batches = Mutex::new(items.chunks_mut(batch));
    let next = || lock(&batches).next();
    let drain = || std::iter::from_fn(next).flatten().for_each(&work);
    helpers.in_place_scope(|scope| {
        for _ in 0..helpers.current_num_threads().min(threads - 1) {
            scope.spawn(|_| drain());
        }
        drain();
    });
}

/// What `work` returns for each item that it has something for, in the items' order.
pub fn filter_map<T: Sync, R: Send>(
    items: &[T],
    batch: usize,
    work: impl Fn(&T) -> Option<R> + Sync,
) -> Vec<R> {
    let mut slots: Vec<_> = items.iter().map(|item| (item, None)).collect();
    for_each(&mut slots, batch, |(item, result)| *result = work(item));
    slots.into_iter().filter_map(|(_, result)| result).collect()
}

/// A lock's value. A panic ends the program, so no lock is ever left poisoned.
pub fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn work_may_share_out_more_work_while_it_holds_a_lock() {
        let (numbers, turn) = (Vec::from_iter(0..100), Mutex::new(()));
        let counts = filter_map(&numbers, 1, |limit| {
            let _turn = lock(&turn);
            Some(filter_map(&numbers, 1, |number| (number < limit).then_some(())).len())
        });
        assert_eq!(counts, numbers);
    }
}
