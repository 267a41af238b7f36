//! The stream of changes, from which a client keeps a copy that answers `FileState` and `Overview`.

use serde::{Deserialize, Serialize};

use super::key::Key;
use super::transaction::{Head, Record, Transaction, decode, encode};
use crate::model::ledger::{Order, Pending, Records, Writes};
use crate::model::{Result, Time, limits};

/// The number of a space's latest write. An empty space is at 0.
pub type Cursor = u64;

pub fn cursor(records: &dyn Records) -> Result<Cursor> {
    Ok(Head::read(records)?.cursor)
}

/// The cursor, and when it was written.
pub fn latest(records: &dyn Records) -> Result<(Cursor, Time)> {
    Head::read(records).map(|head| (head.cursor, head.written))
}

/// Whether [`latest`] recently returned this pair. It is false for a state that a restore has undone.
pub fn has_passed(records: &dyn Records, cursor: Cursor, written: Time) -> Result<bool> {
    Ok(Change::around(records, cursor)?.iter().any(|change| (change.cursor, change.at) == (cursor, written)))
}

/// The tables that a copy holds, each with the indexes named after it. Messages and the log stay behind.
const COPIED: [&str; 13] = [
    "actor",
    "attempt",
    "session",
    "lease",
    "waiter",
    "intent",
    "item",
    "review",
    "question",
    "touch",
    "mutes",
    "dismissal",
    "lane",
];

/// Asks what a copy that stands at this cursor lacks.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct ChangesAfter(pub Cursor);

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Changes {
    /// The cursor was too old or unknown: `writes` are the whole copy.
    pub whole: bool,
    pub writes: Writes,
}

/// The copied keys that one request wrote.
#[derive(Serialize, Deserialize)]
struct Change {
    cursor: Cursor,
    at: Time,
    keys: Vec<String>,
}

impl Change {
    /// This many changes share one record, so that a batch of requests writes few records.
    const BLOCK: u64 = 8;

    /// The blocks form a ring buffer, so a new one overwrites the oldest and none needs deleting.
    fn key(cursor: Cursor) -> Key {
        Key::new("feed").number(cursor / Self::BLOCK % (limits::CHANGES_KEPT / Self::BLOCK + 1))
    }

    /// The block in which `cursor` has its place.
    fn around(records: &dyn Records, cursor: Cursor) -> Result<Vec<Self>> {
        records.get(&Self::key(cursor).0)?.map_or_else(|| Ok(Vec::new()), |block| decode(&block))
    }

    fn append(&self, records: &mut Pending) -> Result<()> {
        let (key, change) = (Self::key(self.cursor).0, encode(self)?);
        let earlier = if self.cursor.is_multiple_of(Self::BLOCK) { None } else { records.get(&key)? };
        let block = match earlier.as_deref().and_then(|block| block.strip_suffix(']')) {
            Some(earlier) => [earlier, ",", &change, "]"].concat(),
            None => ["[", &change, "]"].concat(),
        };
        records.writes.insert(key, Some(block));
        Ok(())
    }
}

impl ChangesAfter {
    pub(crate) fn apply(&self, transaction: &mut Transaction) -> Result<Changes> {
        // A copy gets what is stored, not what this read has worked out from the time.
        let stored = transaction.records.base;
        let behind = transaction.head.cursor.checked_sub(self.0);
        let whole = self.0 == 0 || behind.is_none_or(|behind| behind > limits::CHANGES_KEPT);
        let mut writes = Writes::from([(Head::table().0, stored.get(&Head::table().0)?)]);
        if whole {
            for table in COPIED {
                let records = stored.scan(&Key(table.to_owned()).all(), Order::Ascending, usize::MAX)?;
                writes.extend(records.into_iter().map(|(key, value)| (key, Some(value))));
            }
        } else {
            for block in (self.0 + 1) / Change::BLOCK..=transaction.head.cursor / Change::BLOCK {
                let changes = Change::around(stored, block * Change::BLOCK)?;
                let keys = changes.into_iter().filter(|it| it.cursor > self.0).flat_map(|it| it.keys);
                writes.extend(keys.map(|key| (key, None)));
            }
            for (key, value) in &mut writes {
                *value = stored.get(key)?;
            }
        }
        Ok(Changes { whole, writes })
    }
}

impl Transaction<'_> {
    /// Gives this request's writes the next cursor, and lists them in the feed.
    pub(crate) fn advance_cursor(&mut self) -> Result<()> {
        self.head.cursor += 1;
        self.head.written = self.now;
        let copied = |key: &&String| COPIED.iter().any(|table| key.starts_with(table));
        let keys: Vec<_> = self.records.writes.keys().filter(copied).cloned().collect();
        Change { cursor: self.head.cursor, at: self.now, keys }.append(&mut self.records)
    }

    pub(crate) fn into_writes(mut self) -> Result<Writes> {
        self.records.writes.insert(self.head.key().0, Some(encode(&self.head)?));
        Ok(self.records.writes)
    }
}
