//! The stream of changes, from which a client keeps a copy that answers `FileState` and `Overview`.

use serde::{Deserialize, Serialize};

use super::key::Key;
use super::transaction::{Head, Record, Transaction, decode, encode};
use super::{Order, Records, Writes};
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

/// Whether this was lately the space's [`latest`]. A state that a restore has undone was not.
pub fn has_passed(records: &dyn Records, cursor: Cursor, written: Time) -> Result<bool> {
    let change = records.get(&Change::table().number(cursor).0)?;
    Ok(change.map(|change| decode::<Change>(&change)).transpose()?.is_some_and(|change| change.at == written))
}

/// The tables that a copy holds, each with the indexes named after it. Messages and the log stay behind.
const COPIED: [&str; 12] = [
    "actor",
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
pub(super) struct Change {
    pub cursor: Cursor,
    #[serde(default)]
    at: Time,
    keys: Vec<String>,
}

impl Record for Change {
    const TABLE: &str = "feed";

    fn key(&self) -> Key {
        Self::table().number(self.cursor)
    }
}

impl ChangesAfter {
    pub(super) fn apply(&self, transaction: &mut Transaction) -> Result<Changes> {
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
            let changes =
                transaction.page::<Change>(&Change::table().after(self.0), Order::Ascending, usize::MAX)?;
            writes.extend(changes.into_iter().flat_map(|change| change.keys).map(|key| (key, None)));
            for (key, value) in &mut writes {
                *value = stored.get(key)?;
            }
        }
        Ok(Changes { whole, writes })
    }
}

impl Transaction<'_> {
    /// Gives the writes their number.
    pub(super) fn number(&mut self) -> Result<()> {
        self.head.cursor += 1;
        self.head.written = self.now;
        let copied = |key: &&String| COPIED.iter().any(|table| key.starts_with(table));
        let keys: Vec<_> = self.records.writes.keys().filter(copied).cloned().collect();
        self.put(&Change { cursor: self.head.cursor, at: self.now, keys })
    }

    pub(super) fn seal(mut self) -> Result<Writes> {
        self.records.writes.insert(self.head.key().0, Some(encode(&self.head)?));
        Ok(self.records.writes)
    }
}
