//! Ends locks and intents whose work has reached the trunk. A client finds that out from git.

use serde::{Deserialize, Serialize};

use super::storage::transaction::{Record, Transaction};
use super::validate::{self, listed};
use super::{Ending, Event, Intent, IntentId, IntentState, Lock};
use crate::model::{Result, words};

/// Ends these locks, and these intents as done. On a team, only those of the caller's owner.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct EndLanded {
    pub trunk: String,
    /// As the caller saw them. One that was taken anew or renewed since then stays.
    pub locks: Vec<Lock>,
    /// Their owners' other locks stay, unlike after `Finish`.
    pub intents: Vec<IntentId>,
}

impl EndLanded {
    pub(super) fn apply(&self, transaction: &mut Transaction) -> Result<()> {
        validate::check_count(&self.locks, "locks")?;
        validate::check_count(&self.intents, "intents")?;
        validate::identifier("a trunk's name", &self.trunk)?;
        let trunk = words::plain(&self.trunk);
        let summary = format!("Landed on {trunk}");
        for seen in &self.locks {
            if let Some(lock) = transaction.get::<Lock>(&seen.key())?
                && (lock.since, lock.renewed) == (seen.since, seen.renewed)
                && transaction.shares_my_owner(&lock.who)?
            {
                transaction.end_locks(std::slice::from_ref(&lock), Ending::Released, Some(&summary))?;
                let symbol = listed([&lock.symbol]);
                let notice = format!("Your lock on {symbol} has ended: your work there landed on {trunk}.");
                transaction.notify(&lock.who, notice)?;
            }
        }
        for &id in &self.intents {
            if let Some(intent) = transaction.get::<Intent>(&Intent::table().number(id))?
                && intent.is_open()
                && transaction.shares_my_owner(&intent.who)?
            {
                let (ended, summary) = (Some(transaction.now), Some(summary.clone()));
                let intent = Intent { state: IntentState::Done, ended, summary, ..intent };
                transaction.store_intent(&intent, Event::Completed, None)?;
                transaction.end_contract(&intent, &[])?;
            }
        }
        Ok(())
    }
}

impl Transaction<'_> {
    /// Always true of a known actor in a local ledger, where nobody has an owner.
    fn shares_my_owner(&self, who: &str) -> Result<bool> {
        Ok(self.actor(who)?.is_some_and(|actor| actor.owner == self.caller.owner))
    }
}
