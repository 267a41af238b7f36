//! Waiting for a lock: first come, first served, and never in a circle.

use std::collections::{BTreeMap, BTreeSet};
use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::input::{self, listed};
use super::key::Key;
use super::leases::Handed;
use super::transaction::{Record, Transaction, next};
use super::{Granted, Handover, Lease, Lock};
use crate::model::{Error, ErrorCode, Result, Symbol, Time, limits};

/// Locks if it can, and otherwise takes or keeps a place in the queue. Send it again after each change.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Queue {
    pub lock: Lock,
    /// How long the place is kept, or a lock that was handed over, if the caller is not heard from again.
    pub keep: Duration,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Turn {
    Granted(Granted),
    Waiting(Obstacles),
}

/// What stands between a waiter and its lock.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Obstacles {
    pub locks: Vec<Lease>,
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
    pub lock: Lock,
    /// False for one who only wants to hear when the symbols are free.
    pub takes: bool,
    pub since: Time,
    pub renewed: Time,
    pub expires: Time,
    pub previous: Vec<Handover>,
}

impl Waiter {
    fn wants(&self, symbol: &Symbol) -> bool {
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
    pub(super) fn apply(&self, transaction: &mut Transaction) -> Result<Turn> {
        let keep = input::duration("a wait", self.keep)?;
        let waiter = transaction.waiter_for(&self.lock, true)?;
        let (obstacles, waiting_on_me) = transaction.place_of(&waiter)?;
        if obstacles.locks.is_empty() && obstacles.ahead.is_empty() {
            return transaction.claim(waiter).map(Turn::Granted);
        }
        if let Some(lease) = obstacles.locks.iter().find(|lease| waiting_on_me.contains(&lease.who)) {
            let message = format!("{} holds {} and is waiting for you", lease.who, listed([&lease.symbol]));
            let hint = "release your locks, then ask for all that you need at once".to_owned();
            return Err(Error::new(ErrorCode::Deadlock, message).hint(hint));
        }
        transaction.enqueue(waiter, keep)?;
        Ok(Turn::Waiting(obstacles))
    }
}

/// Asks for a message once no other actor's lock is on the symbol. If none is now, nothing is stored.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct TellWhenFree(pub Symbol);

impl TellWhenFree {
    pub(super) fn apply(&self, transaction: &mut Transaction) -> Result<Inspection> {
        let waiter =
            transaction.waiter_for(&Lock { symbols: vec![self.0.clone()], ..Lock::default() }, false)?;
        if !transaction.obstacles_for(&waiter)?.locks.is_empty() {
            transaction.enqueue(waiter, limits::LEASE_MAX)?;
        }
        Inspect(self.0.clone()).apply(transaction)
    }
}

/// Gives up the caller's waits for these symbols, or with none given all of them.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct LeaveQueue(pub Vec<Symbol>);

impl LeaveQueue {
    pub(super) fn apply(&self, transaction: &mut Transaction) -> Result<()> {
        let (symbols, me) = (input::symbols(&self.0)?, transaction.me.clone());
        transaction
            .leave_queue(|waiter| waiter.who == me && (symbols.is_empty() || waiter.lock.symbols == symbols))
    }
}

/// Shows the locks that overlap a symbol, and who waits for it.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Inspect(pub Symbol);

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Inspection {
    pub locks: Vec<Lease>,
    pub queue: Vec<Waiter>,
}

impl Inspect {
    pub(super) fn apply(&self, transaction: &mut Transaction) -> Result<Inspection> {
        let mut queue = transaction.waiters()?;
        queue.retain(|waiter| waiter.wants(&self.0));
        Ok(Inspection { locks: transaction.leases_over(std::slice::from_ref(&self.0))?, queue })
    }
}

/// For each actor, those who wait for it.
#[derive(Default)]
struct WaitsFor(BTreeMap<String, BTreeSet<String>>);

impl WaitsFor {
    fn add(&mut self, waiter: &str, other: &str) {
        self.0.entry(other.to_owned()).or_default().insert(waiter.to_owned());
    }

    /// Everyone who waits for `who`, directly or through others.
    fn behind(&self, who: &str) -> BTreeSet<String> {
        let (mut found, mut open) = (BTreeSet::new(), vec![who]);
        while let Some(actor) = open.pop() {
            let waiting = self.0.get(actor).into_iter().flatten();
            open.extend(waiting.filter(|&waiter| found.insert(waiter.clone())).map(String::as_str));
        }
        found
    }
}

impl Transaction<'_> {
    pub(super) fn waiters(&self) -> Result<Vec<Waiter>> {
        if self.head.queue_due.is_none() { Ok(Vec::new()) } else { self.all(&Waiter::table()) }
    }

    /// The caller's place in the queue for this lock, or one at its end.
    pub(super) fn waiter_for(&self, lock: &Lock, takes: bool) -> Result<Waiter> {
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
            input::at_most("the queue", self.waiters()?.len() + 1, limits::WAITERS_MAX, "waiters")?;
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

    pub(super) fn leave_queue(&mut self, leaves: impl Fn(&Waiter) -> bool) -> Result<()> {
        let leaving: Vec<_> = self.waiters()?.into_iter().filter(leaves).collect();
        leaving.iter().for_each(|waiter| self.delete(waiter));
        if !leaving.is_empty() {
            self.head.queue_due = Some(self.now);
        }
        Ok(())
    }

    pub(super) fn obstacles_for(&mut self, waiter: &Waiter) -> Result<Obstacles> {
        Ok(self.place_of(waiter)?.0)
    }

    /// What is in a waiter's way, and who waits for the locks that it holds.
    fn place_of(&mut self, waiter: &Waiter) -> Result<(Obstacles, BTreeSet<String>)> {
        let mut waiters = self.waiters()?;
        waiters.retain(|other| other.id != waiter.id);
        let place = waiters.partition_point(|other| other.id < waiter.id);
        waiters.insert(place, waiter.clone());
        let (locks, mut waits) = self.holders(&waiters)?;
        let waiting_on_me = waits.behind(&waiter.who);
        let mut ahead = Vec::new();
        for index in 0..=place {
            ahead = self.ahead_of(&waiters[..=index], &mut waits)?;
        }
        let locks = locks.into_iter().nth(place).unwrap_or_default();
        Ok((Obstacles { locks, ahead: ahead.into_iter().cloned().collect() }, waiting_on_me))
    }

    /// The locks in each waiter's way.
    fn holders(&mut self, waiters: &[Waiter]) -> Result<(Vec<Vec<Lease>>, WaitsFor)> {
        let (mut locks, mut waits) = (Vec::new(), WaitsFor::default());
        for waiter in waiters {
            let actor = self.known_actor(&waiter.who)?;
            let mut leases = self.leases_over(&waiter.lock.symbols)?;
            // A parent keeps, and may renew, what its sub-agents have locked inside its own lock.
            let renews =
                |symbol: &Symbol| leases.iter().any(|own| own.who == waiter.who && own.symbol == *symbol);
            let fresh: Vec<_> = waiter.lock.symbols.iter().filter(|symbol| !renews(symbol)).collect();
            leases.retain(|lease| {
                !actor.acts_for(&lease.who) && fresh.iter().any(|symbol| lease.overlaps(symbol))
            });
            leases.iter().filter(|_| waiter.takes).for_each(|lease| waits.add(&waiter.who, &lease.who));
            locks.push(leases);
        }
        Ok((locks, waits))
    }

    /// Those whom the last of `waiters` must let go first. One who waits for it, or for its parent, cannot.
    fn ahead_of<'w>(&self, waiters: &'w [Waiter], waits: &mut WaitsFor) -> Result<Vec<&'w Waiter>> {
        let Some((waiter, earlier)) = waiters.split_last().filter(|(waiter, _)| waiter.takes) else {
            return Ok(Vec::new());
        };
        let rivals = earlier
            .iter()
            .filter(|other| other.takes && other.lock.symbols.iter().any(|symbol| waiter.wants(symbol)));
        let mut ahead: Vec<_> = rivals.collect();
        if !ahead.is_empty() {
            let actor = self.known_actor(&waiter.who)?;
            let behind: BTreeSet<_> =
                actor.parents.iter().chain([&actor.name]).flat_map(|who| waits.behind(who)).collect();
            ahead.retain(|other| !actor.acts_for(&other.who) && !behind.contains(&other.who));
            ahead.iter().for_each(|other| waits.add(&waiter.who, &other.who));
        }
        Ok(ahead)
    }

    /// Drops the waiters that have gone silent, and serves each one that nothing stands in the way of.
    pub(super) fn serve_queue(&mut self) -> Result<()> {
        let now = self.now;
        let is_live = |waiter: &Waiter| now.is_within(waiter.renewed, waiter.expires.since(waiter.renewed));
        let (mut waiters, silent): (Vec<_>, Vec<_>) = self.waiters()?.into_iter().partition(is_live);
        for waiter in silent {
            self.delete(&waiter);
            self.notify(
                &waiter.who,
                format!("Your wait for {} has ended without it.", listed(&waiter.lock.symbols)),
            )?;
        }
        'again: loop {
            let (locks, mut waits) = self.holders(&waiters)?;
            let ended = std::mem::take(&mut self.ended);
            for waiter in waiters.iter_mut().filter(|_| !ended.is_empty()) {
                let relevant: Vec<_> =
                    ended.iter().filter(|end| end.who != waiter.who && waiter.wants(&end.symbol)).collect();
                if !relevant.is_empty() {
                    waiter.previous.retain(|old| relevant.iter().all(|end| end.symbol != old.symbol));
                    waiter.previous.extend(relevant.into_iter().take(limits::PAGE_MAX).cloned());
                    self.put(waiter)?;
                }
            }
            for index in 0..waiters.len() {
                if self.ahead_of(&waiters[..=index], &mut waits)?.is_empty() && locks[index].is_empty() {
                    self.serve(waiters.remove(index))?;
                    continue 'again;
                }
            }
            let lapses = locks.iter().flatten().map(|lease| lease.expires);
            self.head.queue_due = lapses.chain(waiters.iter().map(|waiter| waiter.expires)).min();
            return Ok(());
        }
    }

    fn serve(&mut self, waiter: Waiter) -> Result<()> {
        self.delete(&waiter);
        let symbols = listed(&waiter.lock.symbols);
        let news =
            if waiter.takes { format!("You now hold {symbols}.") } else { format!("{symbols} is free.") };
        let told = [news].into_iter().chain(waiter.previous.iter().rev().take(3).map(Handover::sentence));
        let notice = self.notify(&waiter.who, told.collect::<Vec<_>>().join(" "))?;
        if !waiter.takes {
            return Ok(());
        }
        for mut lease in self.grant(&waiter)? {
            // The waiter may have died, so the full lease starts only when it asks again or edits.
            if lease.since == self.now {
                lease.expires = lease.expires.min(waiter.expires);
                let previous =
                    waiter.previous.iter().filter(|end| lease.overlaps(&end.symbol)).cloned().collect();
                lease.handed = Some(Handed { previous, notice });
            }
            self.hold(&lease)?;
        }
        Ok(())
    }
}
