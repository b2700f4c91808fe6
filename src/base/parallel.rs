//! Spreads independent system calls over the cores, once there are enough to pay for threads.

use std::sync::{Mutex, MutexGuard, OnceLock, PoisonError};
use std::thread;

const MAX_THREADS: usize = 4;

/// Calls `work` on every item. `batch` is about as many items as take 100 µs.
pub fn for_each<T: Send>(items: &mut [T], batch: usize, work: impl Fn(&mut T) + Sync) {
    // A thread takes a few batches' time to start, and longer to be given a core.
    let wanted = items.len() / (4 * batch);
    let threads = if wanted > 1 { wanted.min(cores()) } else { 1 };
    let batches = Mutex::new(items.chunks_mut(batch));
    let next = || lock(&batches).next();
    let drain = || std::iter::from_fn(next).flatten().for_each(&work);
    thread::scope(|scope| {
        for _ in 1..threads {
            // If no thread can be had, this one does all the work.
            let _ = thread::Builder::new().spawn_scoped(scope, drain);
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

fn cores() -> usize {
    static CORES: OnceLock<usize> = OnceLock::new();
    *CORES.get_or_init(|| thread::available_parallelism().map_or(1, usize::from).min(MAX_THREADS))
}

/// A lock's value. A panic ends the program, so no lock is ever left poisoned.
pub fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
