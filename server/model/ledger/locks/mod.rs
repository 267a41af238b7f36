//! Taking and releasing locks.

pub mod on_edit;
pub mod queue;
pub mod record;
pub mod scheduler;

use std::collections::BTreeMap;
use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::storage::transaction::{Record, Transaction};
use super::validate::{self, listed};
use super::{Ending, Event, Handover, Lease, Waiter};
use crate::model::words::{self, saying};
use crate::model::{Error, ErrorCode, Result, Symbol, Time, limits};

/// Locks all of the symbols or none. Locking one's own lock again renews it.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Lock {
    pub symbols: Vec<Symbol>,
    pub reason: Option<String>,
    pub ttl: Option<Duration>,
    /// The symbols may not be written yet.
    pub new: bool,
    /// For each symbol, what becomes [`Lease::already_changed`].
    pub already_changed: BTreeMap<Symbol, BTreeMap<String, u64>>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Granted {
    pub locks: Vec<Lease>,
    /// After a wait, how the locks that were in the way ended.
    pub previous: Vec<Handover>,
}

impl Lock {
    pub(super) fn apply(&self, transaction: &mut Transaction) -> Result<Granted> {
        let waiter = transaction.waiter_for(self, true)?;
        let obstacles = transaction.obstacles_for(&waiter)?;
        match (obstacles.locks.first(), obstacles.ahead.first()) {
            (Some(lease), _) => {
                Err(conflict(lease, obstacles.locks.len() - 1, &waiter.lock, transaction.now))
            }
            (None, Some(ahead)) => Err(promised(ahead, &waiter.lock, transaction.now)),
            (None, None) => transaction.claim(waiter),
        }
    }

    pub(super) fn checked(&self) -> Result<Self> {
        let symbols = validate::symbols(&self.symbols)?;
        if symbols.is_empty() {
            return Err(Error::bad_input("name at least one symbol"));
        }
        let mut already_changed = self.already_changed.clone();
        already_changed.retain(|symbol, _| symbols.binary_search(symbol).is_ok());
        Ok(Self {
            symbols,
            reason: validate::optional("a reason", self.reason.as_deref())?,
            ttl: self.ttl.map(|ttl| validate::duration("a lock", ttl)).transpose()?,
            new: self.new,
            already_changed,
        })
    }

    fn wait_command(&self) -> String {
        let symbols = self.symbols.iter().map(|symbol| words::shell_word(&symbol.to_string()).into_owned());
        let symbols = if self.symbols.len() > 3 {
            "SYMBOL...".to_owned()
        } else {
            symbols.collect::<Vec<_>>().join(" ")
        };
        format!("elbow lock {symbols}{} --wait 5m", if self.new { " --new" } else { "" })
    }
}

fn held(lease: &Lease, now: Time) -> String {
    let (symbol, lane, since) =
        (listed([&lease.symbol]), words::plain(&lease.lane), words::ago(lease.since, now));
    let left = words::span(lease.expires.since(now));
    format!("{} locked {symbol} {since}{} ({lane}, {left} left)", lease.who, saying(lease.reason.as_deref()))
}

fn conflict(lease: &Lease, others: usize, lock: &Lock, now: Time) -> Error {
    let more = if others == 0 {
        String::new()
    } else {
        format!(", and {} in the way", words::count(others, "more lock"))
    };
    let (who, wait) = (words::shell_word(&lease.who), lock.wait_command());
    Error::new(ErrorCode::LockConflict, held(lease, now) + &more)
        .hint(format!("work elsewhere, ask with `elbow say --to {who} TEXT`, or wait with `{wait}`"))
}

fn promised(ahead: &Waiter, lock: &Lock, now: Time) -> Error {
    let (symbols, since) = (listed(&ahead.lock.symbols), words::ago(ahead.since, now));
    let message = format!(
        "{} is next: they queued for {symbols} {since}{}",
        ahead.who,
        saying(ahead.lock.reason.as_deref())
    );
    Error::new(ErrorCode::LockConflict, message)
        .hint(format!("work elsewhere, or queue with `{}`", lock.wait_command()))
}

impl Transaction<'_> {
    /// Grants the caller what nothing stands in the way of any more.
    pub(super) fn claim(&mut self, waiter: Waiter) -> Result<Granted> {
        self.back_at_work()?;
        self.leave_queue(|other| other.id == waiter.id)?;
        let (mut locks, mut previous) = (self.grant(&waiter)?, waiter.previous);
        for lease in &mut locks {
            if let Some(handed) = lease.handed.take() {
                self.retract(&lease.who, handed.notice)?;
                previous.extend(handed.previous);
            }
            self.hold(lease)?;
        }
        previous.sort_by(|a, b| (a.at, &a.symbol).cmp(&(b.at, &b.symbol)));
        previous.dedup();
        Ok(Granted { locks, previous })
    }

    /// Makes or renews the leases that `waiter` asks for, and logs the new ones. [`Self::hold`] stores them.
    pub(super) fn grant(&mut self, waiter: &Waiter) -> Result<Vec<Lease>> {
        let (lock, intents) = (&waiter.lock, self.open_intents_of(&waiter.who)?);
        let (mut leases, mut entry) = (Vec::new(), self.entry(Event::Locked, None));
        for symbol in &lock.symbols {
            let intent = intents.iter().rfind(|intent| intent.covers(symbol)).or(intents.last());
            let own = self.get::<Lease>(&Lease::key_of(&waiter.who, symbol))?;
            let mut lease = own.unwrap_or_else(|| {
                entry.symbols.push(symbol.clone());
                Lease {
                    symbol: symbol.clone(),
                    who: waiter.who.clone(),
                    worktree: waiter.worktree.clone(),
                    lane: waiter.lane.clone(),
                    reason: None,
                    intent: None,
                    since: self.now,
                    renewed: self.now,
                    expires: self.now,
                    ttl_ms: limits::LEASE.as_millis() as u64,
                    new: lock.new,
                    aliases: Vec::new(),
                    already_changed: BTreeMap::new(),
                    also_in: Default::default(),
                    handed: None,
                }
            });
            // Renewing must not excuse the edits that others have made since the grant.
            if entry.symbols.last() == Some(symbol) || lease.handed.is_some() {
                lease.already_changed = lock.already_changed.get(symbol).cloned().unwrap_or_default();
            }
            (lease.worktree, lease.lane) = (waiter.worktree.clone(), waiter.lane.clone());
            lease.intent = intent.map(|intent| intent.id);
            lease.reason = lock
                .reason
                .clone()
                .or(lease.reason)
                .or_else(|| intent.map(|intent| intent.description.clone()));
            lease.ttl_ms = lock.ttl.map_or(lease.ttl_ms, |ttl| ttl.as_millis() as u64);
            lease.renew(self.now);
            (entry.text, entry.intent) = (lease.reason.clone(), lease.intent);
            leases.push(lease);
        }
        if !entry.symbols.is_empty() {
            (entry.who, entry.lane) = (waiter.who.clone(), waiter.lane.clone());
            self.log(entry)?;
        }
        Ok(leases)
    }

    /// Stores a lease. Who waits for whom may have changed with it, so the queue is due.
    pub(super) fn hold(&mut self, lease: &Lease) -> Result<()> {
        let sooner = |due: Time| due.min(lease.expires);
        self.head.queue_due = self.head.queue_due.map(|_| self.now);
        self.update_actor(&lease.who, |holder| {
            holder.next_expiry = Some(holder.next_expiry.map_or(lease.expires, sooner))
        })?;
        self.put(lease)
    }
}

/// Releases the caller's locks on and inside `symbols`, or `all` of them. Answers with those that ended.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Release {
    pub symbols: Vec<Symbol>,
    pub all: bool,
    /// For whoever gets the lock next.
    pub summary: Option<String>,
    /// Also ends the locks of others that overlap `symbols`.
    pub force: bool,
}

impl Release {
    pub(super) fn apply(&self, transaction: &mut Transaction) -> Result<Vec<Lease>> {
        let (symbols, me) = (validate::symbols(&self.symbols)?, transaction.me.clone());
        let summary = validate::optional("a summary", self.summary.as_deref())?;
        if symbols.is_empty() && !self.all {
            return Err(Error::bad_input("name the symbols to release, or release all"));
        }
        let mut ended = if self.all { transaction.leases_of(&me)? } else { Vec::new() };
        let (mine, theirs): (Vec<_>, Vec<_>) =
            transaction.leases_over(&symbols)?.into_iter().partition(|lease| lease.who == me);
        let inside = |lease: &Lease, symbol: &Symbol| lease.names().any(|name| symbol.contains(name));
        if !self.all {
            ended.extend(
                mine.iter().filter(|lease| symbols.iter().any(|symbol| inside(lease, symbol))).cloned(),
            );
        }
        for symbol in symbols.iter().filter(|symbol| !ended.iter().any(|lease| lease.overlaps(symbol))) {
            let over = |leases: &[Lease]| leases.iter().find(|lease| lease.overlaps(symbol)).cloned();
            match (over(&mine), over(&theirs)) {
                (_, Some(_)) if self.force => {}
                (Some(lease), _) => {
                    let message = format!("your lock is on all of {}", listed([&lease.symbol]));
                    return Err(
                        Error::new(ErrorCode::NotHolder, message).hint("release that instead".to_owned())
                    );
                }
                (None, Some(lease)) => {
                    let hint =
                        format!("ask {}; if it is stuck, `--force` releases it and tells them", lease.who);
                    return Err(Error::new(ErrorCode::NotHolder, held(&lease, transaction.now)).hint(hint));
                }
                (None, None) => {
                    transaction.warnings.push(format!("you hold no lock on {}", listed([symbol])))
                }
            }
        }
        transaction.end_leases(&ended, Ending::Released, summary.as_deref())?;
        if self.force {
            transaction.end_leases(&theirs, Ending::Forced, summary.as_deref())?;
            ended.extend(theirs);
        }
        Ok(ended)
    }
}

/// Ends the locks that were taken in worktrees that no longer exist. On a team, only the caller's owner's.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct EndWorktrees(pub Vec<String>);

impl EndWorktrees {
    pub(super) fn apply(&self, transaction: &mut Transaction) -> Result<Vec<Lease>> {
        validate::few(&self.0, "worktrees")?;
        let mut ended = Vec::new();
        for lease in transaction.all::<Lease>(&Lease::table())? {
            if self.0.contains(&lease.worktree)
                && transaction.known_actor(&lease.who)?.owner == transaction.caller.owner
            {
                ended.push(lease);
            }
        }
        transaction.end_leases(&ended, Ending::WorktreeGone, None)?;
        Ok(ended)
    }
}
