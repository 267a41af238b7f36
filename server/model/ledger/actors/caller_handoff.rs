//! Short-lived records that tie a call to the sub-agent that makes it.

use serde::{Deserialize, Serialize};

use crate::model::ledger::storage::key::Key;
use crate::model::ledger::storage::transaction::{Record, Transaction};
use crate::model::ledger::{Caller, validate};
use crate::model::{Result, Time, limits};

/// Leaves the caller's identity under a key for a short while. A hook knows which sub-agent is about to
/// make a call; the MCP server or shell that then gets the call does not.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct RecordCaller {
    pub key: String,
}

/// Fetches the caller that was last recorded under a key.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct LookUpCaller {
    pub key: String,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct CallerRecord {
    key: String,
    caller: Caller,
    pub at: Time,
}

impl CallerRecord {
    fn key_of(caller: &Caller, key: &str) -> Key {
        Self::table().part(caller.owner.as_deref().unwrap_or_default()).part(key)
    }
}

impl Record for CallerRecord {
    const TABLE: &str = "note";

    fn key(&self) -> Key {
        Self::key_of(&self.caller, &self.key)
    }
}

impl RecordCaller {
    pub(crate) fn apply(&self, transaction: &mut Transaction) -> Result<()> {
        validate::identifier("a note's key", &self.key)?;
        transaction.put(&CallerRecord {
            key: self.key.clone(),
            caller: transaction.caller.clone(),
            at: transaction.now,
        })
    }
}

impl LookUpCaller {
    pub(crate) fn apply(&self, transaction: &mut Transaction) -> Result<Option<Caller>> {
        let note = transaction.get::<CallerRecord>(&CallerRecord::key_of(transaction.caller, &self.key))?;
        Ok(note
            .filter(|note| transaction.now.is_within(note.at, limits::CALLER_RECORD_LASTS))
            .map(|note| note.caller))
    }
}
