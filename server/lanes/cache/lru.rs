//! Remembers results in bounded memory.

use std::hash::{Hash, RandomState};
use std::num::NonZeroUsize;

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
