//! Spreads independent system calls over the cores, once there are enough to pay for threads.

use std::slice::ChunksMut;
use std::sync::{LazyLock, Mutex, MutexGuard, PoisonError};
use std::thread;

use rayon_core::{ThreadPool, ThreadPoolBuilder};

/// The most threads that work at once, the calling thread included.
const MAX_THREADS: usize = 4;
/// A thread takes as long to start as a few batches do, so it must have at least this many.
const MIN_BATCHES_PER_THREAD: usize = 4;

/// The threads are kept between calls, since a new one can wait milliseconds for a core of its own.
static POOL: LazyLock<Option<Mutex<ThreadPool>>> = LazyLock::new(start_pool);

fn start_pool() -> Option<Mutex<ThreadPool>> {
    let cores = thread::available_parallelism().ok()?.get();
    if cores == 1 {
        return None;
    }
    let extra_threads = cores.min(MAX_THREADS) - 1;
    let pool = ThreadPoolBuilder::new().num_threads(extra_threads).build();
    pool.ok().map(Mutex::new)
}

/// Takes the pool, unless it is in use.
///
/// A nested call must do without it, as its threads may be waiting for a lock that the caller
/// holds.
fn try_take_pool() -> Option<MutexGuard<'static, ThreadPool>> {
    POOL.as_ref()?.try_lock().ok()
}

/// Calls `work` on every item. `batch_size` is about as many items as take 100 µs.
pub fn for_each<T: Send>(items: &mut [T], batch_size: usize, work: impl Fn(&mut T) + Sync) {
    let useful_threads = items.len() / (MIN_BATCHES_PER_THREAD * batch_size);
    let pool = if useful_threads > 1 {
        try_take_pool()
    } else {
        None
    };
    let Some(pool) = pool else {
        for item in items {
            work(item);
        }
        return;
    };
    let batches = Mutex::new(items.chunks_mut(batch_size));
    let extra_threads = pool.current_num_threads().min(useful_threads - 1);
    pool.in_place_scope(|scope| {
        for _ in 0..extra_threads {
            scope.spawn(|_| work_through(&batches, &work));
        }
        work_through(&batches, &work);
    });
}

/// Takes one batch after another until none is left.
fn work_through<T>(batches: &Mutex<ChunksMut<'_, T>>, work: &impl Fn(&mut T)) {
    loop {
        // The lock is released at the end of this statement, before the work starts.
        let Some(batch) = lock(batches).next() else {
            return;
        };
        for item in batch {
            work(item);
        }
    }
}

/// Like `Iterator::filter_map`, in parallel. The results keep the order of the items.
pub fn filter_map<T: Sync, R: Send>(
    items: &[T],
    batch_size: usize,
    work: impl Fn(&T) -> Option<R> + Sync,
) -> Vec<R> {
    let mut slots: Vec<_> = items.iter().map(|item| (item, None)).collect();
    for_each(&mut slots, batch_size, |(item, result)| {
        *result = work(item)
    });
    slots.into_iter().filter_map(|(_, result)| result).collect()
}

/// Like `Iterator::map`, in parallel, for items that each take about 100 µs or more.
pub fn map_owned<T: Send, R: Send>(items: Vec<T>, work: impl Fn(T) -> R + Sync) -> Vec<R> {
    let mut slots: Vec<_> = items.into_iter().map(|item| (Some(item), None)).collect();
    for_each(&mut slots, 1, |(item, result)| {
        *result = item.take().map(&work)
    });
    slots.into_iter().filter_map(|(_, result)| result).collect()
}

/// Locks a mutex. A panic ends the program, so no mutex is ever left poisoned.
pub fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn work_may_share_out_more_work_while_it_holds_a_lock() {
        let numbers = Vec::from_iter(0..100);
        let turn = Mutex::new(());
        let counts = filter_map(&numbers, 1, |limit| {
            let _turn = lock(&turn);
            let smaller = filter_map(&numbers, 1, |number| (number < limit).then_some(()));
            Some(smaller.len())
        });
        assert_eq!(counts, numbers);
    }
}
