//! The activity log.

use serde::{Deserialize, Serialize};

use super::storage::key::Key;
use super::storage::transaction::{Record, Transaction, next};
use super::validate::vocabulary;
use super::{IntentId, Order};
use crate::model::{Result, Symbol, Time, limits};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Entry {
    pub id: u64,
    pub at: Time,
    pub who: String,
    pub lane: String,
    pub event: Event,
    pub symbols: Vec<Symbol>,
    pub intent: Option<IntentId>,
    /// A reason, description or summary; for a contract, what changed.
    pub text: Option<String>,
    /// The actor whose lock was forced, or whose intent was ended or taken over.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub holder: Option<String>,
}

vocabulary! {
    Event, "event" {
        Locked = "locked",
        Released = "released",
        Forced = "forced",
        Expired = "expired",
        Declared = "declared",
        Started = "started",
        Completed = "completed",
        Abandoned = "abandoned",
        TookOver = "took-over",
        AttemptMarked = "attempt-marked",
        AttemptEnded = "attempt-ended",
        Contract = "contract",
        Verdict = "verdict",
        Asked = "asked",
        Answered = "answered",
    }
}

impl Record for Entry {
    const TABLE: &str = "log";

    fn key(&self) -> Key {
        Self::table().number(self.id)
    }
}

/// Which part of a numbered list to read. It comes oldest first, whichever end it is taken from.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Page {
    /// The first ones after this id. Without it, the last ones.
    pub after: Option<u64>,
    /// The last ones before this id.
    pub before: Option<u64>,
    /// At most, and by default, `PAGE_MAX`.
    pub limit: Option<usize>,
}

impl Page {
    pub(super) fn of(self, list: &Key) -> (std::ops::Range<String>, Order, usize) {
        let start = self.after.map_or_else(|| list.all(), |id| list.after(id)).start;
        let end = self.before.map_or_else(|| list.all(), |id| list.before(id)).end.max(start.clone());
        let order = if self.after.is_some() { Order::Ascending } else { Order::Descending };
        (start..end, order, self.limit.unwrap_or(usize::MAX).min(limits::PAGE_MAX))
    }
}

/// To follow the log, pass the last entry's id as `after`.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct ReadLog(pub Page);

impl ReadLog {
    pub(super) fn apply(&self, transaction: &mut Transaction) -> Result<Vec<Entry>> {
        let (range, order, limit) = self.0.of(&Entry::table());
        // Only what is stored has its final id, and a cursor must never skip or repeat an entry.
        let stored = Transaction::begin(transaction.records.base, transaction.caller, transaction.now)?;
        let mut entries = stored.page::<Entry>(&range, order, limit)?;
        entries.sort_by_key(|entry| entry.id);
        Ok(entries)
    }
}

impl Transaction<'_> {
    /// An entry by the caller, to fill in and pass to [`Self::log`].
    pub(super) fn entry(&self, event: Event, text: Option<&str>) -> Entry {
        let (who, lane, text) = (self.me.clone(), self.caller.lane.clone(), text.map(str::to_owned));
        Entry { id: 0, at: self.now, who, lane, event, symbols: Vec::new(), intent: None, text, holder: None }
    }

    pub(super) fn log(&mut self, entry: Entry) -> Result<()> {
        let id = next(&mut self.head.entries);
        self.put(&Entry { id, ..entry })
    }
}
