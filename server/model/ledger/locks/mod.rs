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
use super::{Ending, Event, Handover, Lock, Waiter};
use crate::model::words::{self, saying};
use crate::model::{Error, ErrorCode, Result, Symbol, Time, limits};

/// Locks all of the symbols or none. Locking one's own lock again renews it.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct TakeLock {
    pub symbols: Vec<Symbol>,
    pub reason: Option<String>,
    pub ttl: Option<Duration>,
    /// The symbols may not be written yet.
    pub new: bool,
    /// For each symbol, what becomes [`Lock::already_changed`].
    pub already_changed: BTreeMap<Symbol, BTreeMap<String, u64>>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Granted {
    pub locks: Vec<Lock>,
    /// After a wait, how the locks that were in the way ended.
    pub previous: Vec<Handover>,
}

impl TakeLock {
    pub(super) fn apply(&self, transaction: &mut Transaction) -> Result<Granted> {
        let waiter = transaction.waiter_for(self, true)?;
        let blockers = transaction.blockers_of(&waiter)?;
        match (blockers.locks.first(), blockers.ahead.first()) {
            (Some(lock), _) => Err(conflict(lock, blockers.locks.len() - 1, &waiter.lock, transaction.now)),
            (None, Some(ahead)) => Err(promised(ahead, &waiter.lock, transaction.now)),
            (None, None) => transaction.grant_to_caller(waiter),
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

fn held(lock: &Lock, now: Time) -> String {
    let (symbol, lane, since) =
        (listed([&lock.symbol]), words::plain(&lock.lane), words::ago(lock.since, now));
    let left = words::span(lock.expires.since(now));
    format!("{} locked {symbol} {since}{} ({lane}, {left} left)", lock.who, saying(lock.reason.as_deref()))
}

fn conflict(lock: &Lock, others: usize, request: &TakeLock, now: Time) -> Error {
    let more = if others == 0 {
        String::new()
    } else {
        format!(", and {} in the way", words::count(others, "more lock"))
    };
    let (who, wait) = (words::shell_word(&lock.who), request.wait_command());
    Error::new(ErrorCode::LockConflict, held(lock, now) + &more)
        .hint(format!("work elsewhere, ask with `elbow say --to {who} TEXT`, or wait with `{wait}`"))
}

fn promised(ahead: &Waiter, lock: &TakeLock, now: Time) -> Error {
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
    /// Grants a request of the caller's that has no blockers.
    pub(super) fn grant_to_caller(&mut self, waiter: Waiter) -> Result<Granted> {
        self.mark_online()?;
        self.leave_queue(|other| other.id == waiter.id)?;
        let (mut locks, mut previous) = (self.grant(&waiter)?, waiter.previous);
        for lock in &mut locks {
            if let Some(handed) = lock.handed.take() {
                self.retract(&lock.who, handed.notice)?;
                previous.extend(handed.previous);
            }
            self.store_lock(lock)?;
        }
        previous.sort_by(|a, b| (a.at, &a.symbol).cmp(&(b.at, &b.symbol)));
        previous.dedup();
        Ok(Granted { locks, previous })
    }

    /// Makes or renews the locks that `waiter` asks for, and logs the new ones. [`Self::hold`] stores them.
    pub(super) fn grant(&mut self, waiter: &Waiter) -> Result<Vec<Lock>> {
        let (request, intents) = (&waiter.lock, self.open_intents_of(&waiter.who)?);
        let (mut locks, mut entry) = (Vec::new(), self.entry(Event::Locked, None));
        for symbol in &request.symbols {
            let intent = intents.iter().rfind(|intent| intent.covers(symbol)).or(intents.last());
            let own = self.get::<Lock>(&Lock::key_of(&waiter.who, symbol))?;
            let mut lock = own.unwrap_or_else(|| {
                entry.symbols.push(symbol.clone());
                Lock {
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
                    new: request.new,
                    aliases: Vec::new(),
                    already_changed: BTreeMap::new(),
                    also_in: Default::default(),
                    handed: None,
                }
            });
            // Renewing must not excuse the edits that others have made since the grant.
            if entry.symbols.last() == Some(symbol) || lock.handed.is_some() {
                lock.already_changed = request.already_changed.get(symbol).cloned().unwrap_or_default();
            }
            (lock.worktree, lock.lane) = (waiter.worktree.clone(), waiter.lane.clone());
            lock.intent = intent.map(|intent| intent.id);
            lock.reason = request
                .reason
                .clone()
                .or(lock.reason)
                .or_else(|| intent.map(|intent| intent.description.clone()));
            lock.ttl_ms = request.ttl.map_or(lock.ttl_ms, |ttl| ttl.as_millis() as u64);
            lock.renew(self.now);
            if request.ttl.is_none() && self.head.has_tasks && self.known_actor(&waiter.who)?.is_placeholder()
            {
                // No edit renews a task's lock while it waits. Its usual lease starts when an agent takes it.
                lock.expires = self.now + limits::LEASE_MAX;
            }
            (entry.text, entry.intent) = (lock.reason.clone(), lock.intent);
            locks.push(lock);
        }
        if !entry.symbols.is_empty() {
            (entry.who, entry.lane) = (waiter.who.clone(), waiter.lane.clone());
            self.log(entry)?;
        }
        Ok(locks)
    }

    /// The lock may change who waits for whom, so this also marks the queue to be served.
    pub(super) fn store_lock(&mut self, lock: &Lock) -> Result<()> {
        let sooner = |due: Time| due.min(lock.expires);
        self.head.queue_due = self.head.queue_due.map(|_| self.now);
        self.update_actor(&lock.who, |holder| {
            holder.next_expiry = Some(holder.next_expiry.map_or(lock.expires, sooner))
        })?;
        self.put(lock)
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
    /// With `force`, ends this one lock and no other, and is refused if it has already ended.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub grant: Option<LockGrant>,
}

/// Tells a lock from a later one on the same symbol.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct LockGrant {
    pub who: String,
    pub since: Time,
}

impl Release {
    pub(super) fn apply(&self, transaction: &mut Transaction) -> Result<Vec<Lock>> {
        let (symbols, me) = (validate::symbols(&self.symbols)?, transaction.me.clone());
        let summary = validate::optional("a summary", self.summary.as_deref())?;
        if symbols.is_empty() && !self.all {
            return Err(Error::bad_input("name the symbols to release, or release all"));
        }
        let mut ended = if self.all { transaction.locks_of(&me)? } else { Vec::new() };
        let mut over = transaction.locks_over(&symbols)?;
        if let Some(LockGrant { who, since }) = &self.grant {
            over.retain(|lock| (&lock.who, lock.since) == (who, *since) && symbols.contains(&lock.symbol));
            if over.is_empty() {
                let message =
                    format!("{}'s lock on {} has already ended", words::plain(who), listed(&symbols));
                return Err(Error::new(ErrorCode::NotHolder, message));
            }
        }
        let (mine, theirs): (Vec<_>, Vec<_>) = over.into_iter().partition(|lock| lock.who == me);
        let theirs = match self.grant {
            Some(_) => theirs,
            None => transaction.without_alternatives(theirs, |it| Ok((it.who.clone(), it.lane.clone())))?,
        };
        let inside = |lock: &Lock, symbol: &Symbol| lock.names().any(|name| symbol.contains(name));
        if !self.all {
            ended.extend(
                mine.iter().filter(|lock| symbols.iter().any(|symbol| inside(lock, symbol))).cloned(),
            );
        }
        for symbol in symbols.iter().filter(|symbol| !ended.iter().any(|lock| lock.overlaps(symbol))) {
            let over = |locks: &[Lock]| locks.iter().find(|lock| lock.overlaps(symbol)).cloned();
            match (over(&mine), over(&theirs)) {
                (_, Some(_)) if self.force => {}
                (Some(lock), _) => {
                    let message = format!("your lock is on all of {}", listed([&lock.symbol]));
                    return Err(
                        Error::new(ErrorCode::NotHolder, message).hint("release that instead".to_owned())
                    );
                }
                (None, Some(lock)) => {
                    let hint =
                        format!("ask {}; if it is stuck, `--force` releases it and tells them", lock.who);
                    return Err(Error::new(ErrorCode::NotHolder, held(&lock, transaction.now)).hint(hint));
                }
                (None, None) => {
                    transaction.warnings.push(format!("you hold no lock on {}", listed([symbol])))
                }
            }
        }
        transaction.end_locks(&ended, Ending::Released, summary.as_deref())?;
        if self.force {
            transaction.end_locks(&theirs, Ending::Forced, summary.as_deref())?;
            ended.extend(theirs);
        }
        Ok(ended)
    }
}

/// Ends the locks that were taken in worktrees that no longer exist. On a team, only the caller's owner's.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct EndWorktrees(pub Vec<String>);

impl EndWorktrees {
    pub(super) fn apply(&self, transaction: &mut Transaction) -> Result<Vec<Lock>> {
        validate::check_count(&self.0, "worktrees")?;
        let mut ended = Vec::new();
        for lock in transaction.all::<Lock>(&Lock::table())? {
            if self.0.contains(&lock.worktree)
                && transaction.known_actor(&lock.who)?.owner == transaction.caller.owner
            {
                ended.push(lock);
            }
        }
        transaction.end_locks(&ended, Ending::WorktreeGone, None)?;
        Ok(ended)
    }
}
