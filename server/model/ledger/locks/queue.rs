//! Joining, leaving and inspecting the queue for locks.

use std::time::Duration;

use serde::{Deserialize, Serialize};

use crate::model::ledger::storage::key::Key;
use crate::model::ledger::storage::transaction::{Record, Transaction, next};
use crate::model::ledger::validate::{self, listed};
use crate::model::ledger::{Cursor, Granted, Handover, Lock, TakeLock};
use crate::model::{Error, ErrorCode, Result, Symbol, Time, limits};

/// Locks if it can, and otherwise takes or keeps a place in the queue. Send it again after each change.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Queue {
    pub lock: TakeLock,
    /// How long the place is kept, or a lock that was handed over, if the caller is not heard from again.
    pub keep: Duration,
    /// The cursor of the first reply to this wait, which is refused once its session has ended.
    #[serde(default)]
    pub began: Option<Cursor>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum QueueResult {
    Granted(Granted),
    Waiting(Blockers),
}

/// What stands between a waiter and its lock.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Blockers {
    pub locks: Vec<Lock>,
    pub ahead: Vec<Waiter>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Waiter {
    /// Its place in the order of arrival.
    pub id: u64,
    pub who: String,
    pub worktree: String,
    pub lane: String,
    pub lock: TakeLock,
    /// False for one who only wants to hear when the symbols are free.
    pub takes: bool,
    pub since: Time,
    pub renewed: Time,
    pub expires: Time,
    pub previous: Vec<Handover>,
}

impl Waiter {
    pub(crate) fn wants(&self, symbol: &Symbol) -> bool {
        self.lock.symbols.iter().any(|wanted| wanted.overlaps(symbol))
    }
}

impl Record for Waiter {
    const TABLE: &str = "waiter";

    fn key(&self) -> Key {
        Self::table().number(self.id)
    }
}

/// The id of one who has not joined the queue, and so comes after all who have.
const NEWCOMER: u64 = u64::MAX;

impl Queue {
    pub(crate) fn apply(&self, transaction: &mut Transaction) -> Result<QueueResult> {
        let keep = validate::duration("a wait", self.keep)?;
        if self.began.is_some() && transaction.my_actor()?.signed_off >= self.began {
            return Err(Error::new(ErrorCode::NotAllowed, "your session ended while you waited"));
        }
        let waiter = transaction.waiter_for(&self.lock, true)?;
        let (blockers, waiting_on_me) = transaction.blockers_and_dependents(&waiter)?;
        if blockers.locks.is_empty() && blockers.ahead.is_empty() {
            return transaction.grant_to_caller(waiter).map(QueueResult::Granted);
        }
        if let Some(lock) = blockers.locks.iter().find(|lock| waiting_on_me.contains(&lock.who)) {
            let message = format!("{} holds {} and is waiting for you", lock.who, listed([&lock.symbol]));
            let hint = "release your locks, then ask for all that you need at once".to_owned();
            return Err(Error::new(ErrorCode::Deadlock, message).hint(hint));
        }
        transaction.enqueue(waiter, keep)?;
        Ok(QueueResult::Waiting(blockers))
    }
}

/// Asks for a message once no other actor's lock is on the symbol. If none is now, nothing is stored.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct TellWhenFree(pub Symbol);

impl TellWhenFree {
    pub(crate) fn apply(&self, transaction: &mut Transaction) -> Result<Inspection> {
        let waiter = transaction
            .waiter_for(&TakeLock { symbols: vec![self.0.clone()], ..TakeLock::default() }, false)?;
        if !transaction.blockers_of(&waiter)?.locks.is_empty() {
            transaction.enqueue(waiter, limits::LEASE_MAX)?;
        }
        Inspect(self.0.clone()).apply(transaction)
    }
}

/// Gives up the caller's waits for these symbols, or with none given all of them.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct LeaveQueue(pub Vec<Symbol>);

impl LeaveQueue {
    pub(crate) fn apply(&self, transaction: &mut Transaction) -> Result<()> {
        let (symbols, me) = (validate::symbols(&self.0)?, transaction.me.clone());
        transaction
            .leave_queue(|waiter| waiter.who == me && (symbols.is_empty() || waiter.lock.symbols == symbols))
    }
}

/// Shows the locks that overlap a symbol, and who waits for it.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Inspect(pub Symbol);

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Inspection {
    pub locks: Vec<Lock>,
    pub queue: Vec<Waiter>,
}

impl Inspect {
    pub(crate) fn apply(&self, transaction: &mut Transaction) -> Result<Inspection> {
        let mut queue = transaction.waiters()?;
        queue.retain(|waiter| waiter.wants(&self.0));
        Ok(Inspection { locks: transaction.locks_over(std::slice::from_ref(&self.0))?, queue })
    }
}

impl Transaction<'_> {
    pub(crate) fn waiters(&self) -> Result<Vec<Waiter>> {
        if self.head.queue_due.is_none() { Ok(Vec::new()) } else { self.all(&Waiter::table()) }
    }

    /// The caller's place in the queue for this lock, or one at its end.
    pub(crate) fn waiter_for(&self, lock: &TakeLock, takes: bool) -> Result<Waiter> {
        let (lock, now) = (lock.checked()?, self.now);
        let (worktree, lane) = (self.caller.worktree.clone(), self.caller.lane.clone());
        let is_mine = |waiter: &Waiter| {
            waiter.who == self.me && waiter.takes == takes && waiter.lock.symbols == lock.symbols
        };
        Ok(match self.waiters()?.into_iter().find(is_mine) {
            Some(waiter) => Waiter { lock, worktree, lane, ..waiter },
            None => {
                let (id, who, previous) = (NEWCOMER, self.me.clone(), Vec::new());
                Waiter {
                    id,
                    who,
                    worktree,
                    lane,
                    lock,
                    takes,
                    since: now,
                    renewed: now,
                    expires: now,
                    previous,
                }
            }
        })
    }

    fn enqueue(&mut self, mut waiter: Waiter, keep: Duration) -> Result<()> {
        if waiter.id == NEWCOMER {
            validate::at_most("the queue", self.waiters()?.len() + 1, limits::WAITERS_MAX, "waiters")?;
            waiter.id = next(&mut self.head.waiters);
        } else if self.now + keep.mul_f32(0.75) < waiter.expires {
            // Each write wakes the other waiters, who would write in turn.
            return Ok(());
        }
        (waiter.renewed, waiter.expires) = (self.now, self.now + keep);
        self.put(&waiter)?;
        self.head.queue_due = Some(self.now);
        Ok(())
    }

    pub(crate) fn leave_queue(&mut self, leaves: impl Fn(&Waiter) -> bool) -> Result<()> {
        let leaving: Vec<_> = self.waiters()?.into_iter().filter(leaves).collect();
        leaving.iter().for_each(|waiter| self.delete(waiter));
        if !leaving.is_empty() {
            self.head.queue_due = Some(self.now);
        }
        Ok(())
    }
}
