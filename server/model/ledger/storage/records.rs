//! What a store offers the rules: ordered keys and their values, within one space.

use std::collections::{BTreeMap, btree_map};
use std::ops::Range;

use crate::model::Result;

/// One consistent view of a space. Keys compare as bytes, hold no NUL and stay under 2,500 bytes.
/// Values are JSON.
pub trait Records {
    fn get(&self, key: &str) -> Result<Option<String>>;

    /// The first `limit` records of `range`, counted from the end that `order` starts at.
    fn scan(&self, range: &Range<String>, order: Order, limit: usize) -> Result<Vec<(String, String)>>;
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Order {
    Ascending,
    Descending,
}

/// What a store must commit, all or nothing. `None` deletes.
pub type Writes = BTreeMap<String, Option<String>>;

/// A space in memory. The empty one stands for a ledger that does not exist yet.
pub type MemoryRecords = BTreeMap<String, String>;

impl Records for MemoryRecords {
    fn get(&self, key: &str) -> Result<Option<String>> {
        Ok(BTreeMap::get(self, key).cloned())
    }

    fn scan(&self, range: &Range<String>, order: Order, limit: usize) -> Result<Vec<(String, String)>> {
        let records = within(self, range).map(|(key, value)| (key.clone(), value.clone()));
        Ok(order.take(records, limit))
    }
}

/// A space as it will be once `writes` are committed.
pub struct Pending<'a> {
    pub base: &'a dyn Records,
    pub writes: Writes,
}

impl Records for Pending<'_> {
    fn get(&self, key: &str) -> Result<Option<String>> {
        self.writes.get(key).map_or_else(|| self.base.get(key), |written| Ok(written.clone()))
    }

    fn scan(&self, range: &Range<String>, order: Order, limit: usize) -> Result<Vec<(String, String)>> {
        let written = within(&self.writes, range);
        let stored = self.base.scan(range, order, limit.saturating_add(written.clone().count()))?;
        if written.clone().next().is_none() {
            return Ok(stored);
        }
        let mut merged = MemoryRecords::from_iter(stored);
        commit(&mut merged, written.map(|(key, value)| (key.clone(), value.clone())));
        Ok(order.take(merged.into_iter(), limit))
    }
}

fn within<'a, V>(map: &'a BTreeMap<String, V>, range: &Range<String>) -> btree_map::Range<'a, String, V> {
    map.range::<String, _>(&range.start..&range.end)
}

/// Applies writes to a space in memory.
pub fn commit(records: &mut MemoryRecords, writes: impl IntoIterator<Item = (String, Option<String>)>) {
    for (key, value) in writes {
        match value {
            Some(value) => records.insert(key, value),
            None => records.remove(&key),
        };
    }
}

impl Order {
    fn take<T>(self, ascending: impl DoubleEndedIterator<Item = T>, limit: usize) -> Vec<T> {
        match self {
            Self::Ascending => ascending.take(limit).collect(),
            Self::Descending => ascending.rev().take(limit).collect(),
        }
    }
}
