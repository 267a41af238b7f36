//! The order in which waiters are served: first come, first served, and never in a circle.

use std::collections::{BTreeMap, BTreeSet};

use super::record::PendingHandover;
use crate::model::ledger::storage::transaction::Transaction;
use crate::model::ledger::validate::listed;
use crate::model::ledger::{Blockers, Handover, Lock, Waiter};
use crate::model::{Result, Symbol, limits};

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
    pub(crate) fn blockers_of(&mut self, waiter: &Waiter) -> Result<Blockers> {
        Ok(self.blockers_and_dependents(waiter)?.0)
    }

    /// What is in a waiter's way, and who waits for the locks that it holds.
    pub(crate) fn blockers_and_dependents(
        &mut self,
        waiter: &Waiter,
    ) -> Result<(Blockers, BTreeSet<String>)> {
        let mut waiters = self.waiters()?;
        waiters.retain(|other| other.id != waiter.id);
        let place = waiters.partition_point(|other| other.id < waiter.id);
        waiters.insert(place, waiter.clone());
        let (locks, mut waits) = self.holders(&waiters)?;
        let waiting_on_me = waits.behind(&waiter.who);
        // The order among the others matters only if some of them may be waiting for this one.
        let me = (place > 0).then(|| self.known_actor(&waiter.who)).transpose()?;
        let mut awaited = waits.0.keys().chain(waiters[..place].iter().map(|other| &other.who));
        let first = if me.is_some_and(|me| awaited.any(|who| me.acts_for(who))) { 0 } else { place };
        let mut ahead = Vec::new();
        for index in first..=place {
            ahead = self.ahead_of(&waiters[..=index], &mut waits)?;
        }
        let locks = locks.into_iter().nth(place).unwrap_or_default();
        Ok((Blockers { locks, ahead: ahead.into_iter().cloned().collect() }, waiting_on_me))
    }

    /// The locks in each waiter's way.
    fn holders(&mut self, waiters: &[Waiter]) -> Result<(Vec<Vec<Lock>>, WaitsFor)> {
        let (mut in_the_way, mut waits) = (Vec::new(), WaitsFor::default());
        for waiter in waiters {
            let actor = self.known_actor(&waiter.who)?;
            let mut locks = self.locks_over(&waiter.lock.symbols)?;
            // A parent keeps, and may renew, what its sub-agents have locked inside its own lock.
            let renews =
                |symbol: &Symbol| locks.iter().any(|own| own.who == waiter.who && own.symbol == *symbol);
            let fresh: Vec<_> = waiter.lock.symbols.iter().filter(|symbol| !renews(symbol)).collect();
            locks.retain(|lock| {
                !actor.acts_for(&lock.who) && fresh.iter().any(|symbol| lock.overlaps(symbol))
            });
            for index in (0..locks.len()).rev() {
                if self.is_alternative_to(waiter, &locks[index].who, &locks[index].lane)? {
                    locks.remove(index);
                }
            }
            locks.iter().filter(|_| waiter.takes).for_each(|lock| waits.add(&waiter.who, &lock.who));
            in_the_way.push(locks);
        }
        Ok((in_the_way, waits))
    }

    /// The earlier waiters that the last of `waiters` must let go first. Those that wait for it or for its
    /// parent are left out, because that would be a deadlock.
    fn ahead_of<'w>(&self, waiters: &'w [Waiter], waits: &mut WaitsFor) -> Result<Vec<&'w Waiter>> {
        let Some((waiter, earlier)) = waiters.split_last().filter(|(waiter, _)| waiter.takes) else {
            return Ok(Vec::new());
        };
        let rivals = earlier
            .iter()
            .filter(|other| other.takes && other.lock.symbols.iter().any(|symbol| waiter.wants(symbol)));
        let mut ahead = Vec::new();
        for other in rivals {
            if !self.is_alternative_to(waiter, &other.who, &other.lane)? {
                ahead.push(other);
            }
        }
        if !ahead.is_empty() {
            let actor = self.known_actor(&waiter.who)?;
            let behind: BTreeSet<_> =
                actor.parents.iter().chain([&actor.name]).flat_map(|who| waits.behind(who)).collect();
            ahead.retain(|other| !actor.acts_for(&other.who) && !behind.contains(&other.who));
            ahead.iter().for_each(|other| waits.add(&waiter.who, &other.who));
        }
        Ok(ahead)
    }

    fn is_alternative_to(&self, waiter: &Waiter, who: &str, lane: &str) -> Result<bool> {
        self.work_on_alternatives((&waiter.who, &waiter.lane), (who, lane))
    }

    /// Drops the waiters that have gone silent, and serves each one that nothing stands in the way of.
    pub(crate) fn serve_queue(&mut self) -> Result<()> {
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
        let locks = loop {
            let (locks, mut waits) = self.holders(&waiters)?;
            self.note_handovers(&mut waiters)?;
            match self.first_to_serve(&waiters, &locks, &mut waits)? {
                Some(index) => self.serve(waiters.remove(index))?,
                None => break locks,
            }
        };
        // Those who only asked to be told come last, because a waiter may just have taken their symbol.
        let mut due = Vec::new();
        for (waiter, locks) in waiters.into_iter().zip(locks) {
            if locks.is_empty() && !waiter.takes {
                self.serve(waiter)?;
            } else {
                due.extend(locks.iter().map(|lock| lock.expires).chain([waiter.expires]));
            }
        }
        self.head.queue_due = due.into_iter().min();
        Ok(())
    }

    /// A waiter never took up the lock that it was handed, so the next hears of those who held it before.
    pub(crate) fn skip_holder(&mut self, handed: &PendingHandover) {
        for end in &handed.previous {
            if !self.ended.contains(end) {
                self.ended.push(end.clone());
            }
        }
        self.head.queue_due = self.head.queue_due.map(|_| self.now);
    }

    /// Adds the locks that have just ended to what each waiter will be told.
    fn note_handovers(&mut self, waiters: &mut [Waiter]) -> Result<()> {
        let ended = std::mem::take(&mut self.ended);
        for waiter in waiters {
            let relevant: Vec<_> =
                ended.iter().filter(|end| end.who != waiter.who && waiter.wants(&end.symbol)).collect();
            if !relevant.is_empty() {
                waiter.previous.retain(|old| relevant.iter().all(|end| end.symbol != old.symbol));
                waiter.previous.extend(relevant.into_iter().take(limits::PAGE_MAX).cloned());
                self.put(waiter)?;
            }
        }
        Ok(())
    }

    fn first_to_serve(
        &self,
        waiters: &[Waiter],
        locks: &[Vec<Lock>],
        waits: &mut WaitsFor,
    ) -> Result<Option<usize>> {
        let is_free = |&index: &usize| locks[index].is_empty() && waiters[index].takes;
        let Some(last) = (0..waiters.len()).rfind(is_free) else { return Ok(None) };
        for index in 0..=last {
            if self.ahead_of(&waiters[..=index], waits)?.is_empty() && is_free(&index) {
                return Ok(Some(index));
            }
        }
        Ok(None)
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
        for mut lock in self.grant(&waiter)? {
            // The waiter may have died, so the full lease starts only when it asks again or edits.
            if lock.since == self.now {
                lock.expires = lock.expires.min(waiter.expires);
                let previous =
                    waiter.previous.iter().filter(|end| lock.overlaps(&end.symbol)).cloned().collect();
                lock.handed = Some(PendingHandover { previous, notice });
            }
            self.store_lock(&lock)?;
        }
        Ok(())
    }
}
