//! What a rule works with: typed records and their indexes, the caller and the time.

use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::key::Key;
use crate::model::ledger::{Actor, Caller, Cursor, Handover, Order, Pending, Records, Writes};
use crate::model::{ErrorCode, OrError, Result, Time};

/// One request in progress. Its writes reach the store only if the whole request succeeds.
pub(crate) struct Transaction<'a> {
    pub records: Pending<'a>,
    pub head: Head,
    pub now: Time,
    pub caller: &'a Caller,
    /// The name of the caller's actor.
    pub me: String,
    pub warnings: Vec<String>,
    /// Locks that have ended since the queue was last served.
    pub ended: Vec<Handover>,
    /// The last actor that was read, as stored and as decoded. Most rules read the caller's several times.
    pub last_actor: RefCell<Option<(String, Actor)>>,
}

pub(crate) trait Record: Serialize + DeserializeOwned {
    const TABLE: &str;

    fn key(&self) -> Key;

    /// Further keys under which [`Transaction::indexed`] finds this record.
    fn index_keys(&self) -> Vec<Key> {
        Vec::new()
    }

    fn table() -> Key {
        Key::new(Self::TABLE)
    }
}

/// The counters of a space.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(crate) struct Head {
    pub cursor: Cursor,
    pub written: Time,
    pub intents: u64,
    pub messages: u64,
    pub entries: u64,
    pub waiters: u64,
    pub questions: u64,
    /// When a lock or a wait in the queue next expires. `None` while nobody waits.
    pub queue_due: Option<Time>,
    /// When an open question takes its next step.
    pub questions_due: Option<Time>,
    /// These three let most requests skip a table that has never had a record, or has none left.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub has_tasks: bool,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub has_attempts: bool,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub has_held_messages: bool,
    /// How many records each table has gained since its garbage was last collected.
    pub unswept: BTreeMap<String, usize>,
}

impl Record for Head {
    const TABLE: &str = "head";

    fn key(&self) -> Key {
        Self::table()
    }
}

impl Head {
    pub fn read(records: &dyn Records) -> Result<Self> {
        records.get(&Self::table().0)?.map_or_else(|| Ok(Self::default()), |value| decode(&value))
    }
}

impl<'a> Transaction<'a> {
    pub fn begin(base: &'a dyn Records, caller: &'a Caller, now: Time) -> Result<Self> {
        Ok(Self {
            records: Pending { base, writes: Writes::new() },
            head: Head::read(base)?,
            now,
            caller,
            me: String::new(),
            warnings: Vec::new(),
            ended: Vec::new(),
            last_actor: RefCell::default(),
        })
    }

    pub fn get<R: Record>(&self, key: &Key) -> Result<Option<R>> {
        self.records.get(&key.0)?.map(|value| decode(&value)).transpose()
    }

    pub fn all<R: Record>(&self, prefix: &Key) -> Result<Vec<R>> {
        self.page(&prefix.all(), Order::Ascending, usize::MAX)
    }

    pub fn page<R: Record>(&self, range: &Range<String>, order: Order, limit: usize) -> Result<Vec<R>> {
        self.records.scan(range, order, limit)?.iter().map(|(_, value)| decode(value)).collect()
    }

    /// The records that have an index key under any of `prefixes`, each once, in the order of their own keys.
    pub fn indexed<R: Record>(&self, prefixes: impl IntoIterator<Item = Key>) -> Result<Vec<R>> {
        let mut index_keys = Vec::new();
        for prefix in prefixes {
            index_keys.extend(self.records.scan(&prefix.all(), Order::Ascending, usize::MAX)?);
        }
        self.follow(&index_keys)
    }

    /// The records that one page of an index points to, in the order of their own keys.
    pub fn indexed_page<R: Record>(
        &self,
        range: &Range<String>,
        order: Order,
        limit: usize,
    ) -> Result<Vec<R>> {
        self.follow(&self.records.scan(range, order, limit)?)
    }

    fn follow<R: Record>(&self, index_keys: &[(String, String)]) -> Result<Vec<R>> {
        let keys =
            index_keys.iter().map(|(_, target)| decode(target).map(Key)).collect::<Result<BTreeSet<_>>>()?;
        keys.iter().filter_map(|key| self.get(key).transpose()).collect()
    }

    /// Stores a record and updates its index keys. An unchanged record causes no write.
    pub fn put<R: Record>(&mut self, record: &R) -> Result<()> {
        let (key, value) = (record.key(), encode(record)?);
        let old_links = match self.records.get(&key.0)? {
            Some(old) if old == value => return Ok(()),
            Some(old) => unique_index_keys(&decode::<R>(&old)?),
            None => {
                *self.head.unswept.entry(R::TABLE.to_owned()).or_default() += 1;
                BTreeSet::new()
            }
        };
        let index_keys = unique_index_keys(record);
        for link in old_links.symmetric_difference(&index_keys) {
            let target = index_keys.contains(link).then(|| encode(&key.0)).transpose()?;
            self.records.writes.insert(link.clone(), target);
        }
        self.records.writes.insert(key.0, Some(value));
        Ok(())
    }

    /// `record` must be as it is stored, because its index keys are computed from it.
    pub fn delete<R: Record>(&mut self, record: &R) {
        let keys = unique_index_keys(record).into_iter().chain([record.key().0]);
        self.records.writes.extend(keys.map(|key| (key, None)));
    }
}

/// Each ends in a hash of the record's own key, so that many records can share one index key.
fn unique_index_keys(record: &impl Record) -> BTreeSet<String> {
    let unique = |link: Key| link.part(&blake3::hash(record.key().0.as_bytes()).to_hex()[..20]).0;
    record.index_keys().into_iter().map(unique).collect()
}

/// Advances one of the head's counters.
pub(crate) fn next(counter: &mut u64) -> u64 {
    *counter += 1;
    *counter
}

pub(crate) fn encode(value: &impl Serialize) -> Result<String> {
    serde_json::to_string(value).or_error(ErrorCode::BadInput, "store a record")
}

pub(crate) fn decode<T: DeserializeOwned>(value: &str) -> Result<T> {
    serde_json::from_str(value).or_error(ErrorCode::LedgerCorrupt, "read a record of the ledger")
}
