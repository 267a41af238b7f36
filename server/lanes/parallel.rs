//! Spreads work over the cores.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::thread;
use std::time::{Duration, Instant};

/// Maps `items` in parallel and keeps their order. The first 2 ms run on this thread alone, so that short work starts
/// no threads. It uses no pool, because a pool's thread might pick up a job that waits for this very result.
pub(crate) fn par_map<T: Sync, R: Send>(items: &[T], map: impl Fn(&T) -> R + Sync) -> Vec<R> {
    const ALONE: Duration = Duration::from_millis(2);
    let started = Instant::now();
    let mut results: Vec<R> = items.iter().take_while(|_| started.elapsed() < ALONE).map(&map).collect();
    if results.len() == items.len() {
        return results;
    }
    let next = AtomicUsize::new(results.len());
    let work = || {
        let claim = || Some(next.fetch_add(1, Ordering::Relaxed)).filter(|&index| index < items.len());
        std::iter::from_fn(claim).map(|index| (index, map(&items[index]))).collect::<Vec<_>>()
    };
    let threads = thread::available_parallelism().map_or(1, usize::from).min(items.len() - results.len());
    let mut rest = thread::scope(|scope| {
        let helpers: Vec<_> = (1..threads.min(8)).map(|_| scope.spawn(work)).collect();
        let mut rest = work();
        for helper in helpers {
            rest.extend(helper.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)));
        }
        rest
    });
    rest.sort_unstable_by_key(|&(index, _)| index);
    results.extend(rest.into_iter().map(|(_, result)| result));
    results
}
