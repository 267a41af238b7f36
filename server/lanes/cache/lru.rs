//! Remembers results in bounded memory, and spreads work over the cores.

use std::hash::{Hash, RandomState};
use std::num::NonZeroUsize;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::thread;
use std::time::{Duration, Instant};

use clru::{CLruCache, CLruCacheConfig, WeightScale};
use parking_lot::Mutex;

use crate::model::Result;

/// Forgets the least recently used values when their weight passes a budget.
pub(crate) struct LruCache<K, V>(Mutex<CLruCache<K, V, RandomState, Scale<V>>>);

struct Scale<V>(fn(&V) -> usize);

impl<K, V> WeightScale<K, V> for Scale<V> {
    fn weight(&self, _: &K, value: &V) -> usize {
        self.0(value)
    }
}

impl<K: Clone + Eq + Hash, V: Clone> LruCache<K, V> {
    /// Each value counts as one more than its `weight`.
    pub fn new(budget: usize, weight: fn(&V) -> usize) -> Self {
        let config = CLruCacheConfig::new(NonZeroUsize::MIN.saturating_add(budget)).with_memory(0);
        Self(Mutex::new(CLruCache::with_config(config.with_scale(Scale(weight)))))
    }

    pub fn get(&self, key: &K) -> Option<V> {
        self.0.lock().get(key).cloned()
    }

    pub fn put(&self, key: K, value: V) {
        // A value heavier than the whole budget is not kept.
        let _ = self.0.lock().put_with_weight(key, value);
    }

    pub fn clear(&self) {
        self.0.lock().clear();
    }

    pub fn get_or(&self, key: K, make: impl FnOnce() -> Result<V>) -> Result<V> {
        if let Some(value) = self.get(&key) {
            return Ok(value);
        }
        let value = make()?;
        self.put(key, value.clone());
        Ok(value)
    }
}

/// Maps `items` in order. Other threads join in only once the work has proved long enough to pay for them.
/// They are its own: a pool's thread might take up other work that waits for the result of this.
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
