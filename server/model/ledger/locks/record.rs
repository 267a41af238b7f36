//! A lock as it is stored: what it covers, how long it lasts and how it ends.

use std::collections::{BTreeMap, BTreeSet};
use std::time::Duration;

use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64_with_seed;

use crate::model::ledger::storage::key::{Key, branch_in_file};
use crate::model::ledger::storage::transaction::{Record, Transaction};
use crate::model::ledger::validate::{listed, vocabulary};
use crate::model::ledger::{Event, IntentId};
use crate::model::words::{self, saying};
use crate::model::{RepoPath, Result, Symbol, Time};

/// A granted lock.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Lock {
    pub symbol: Symbol,
    pub who: String,
    pub worktree: String,
    pub lane: String,
    /// As given, else the description of the holder's intent.
    pub reason: Option<String>,
    pub intent: Option<IntentId>,
    pub since: Time,
    pub renewed: Time,
    pub expires: Time,
    pub ttl_ms: u64,
    /// The symbol was not written yet at the grant.
    pub new: bool,
    /// The names that the holder has since renamed or moved it to.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub aliases: Vec<Symbol>,
    /// By worktree id, a hash of the symbol's text there at the grant. It tells earlier work from later edits.
    /// A lock on a folder has one entry for each changed file, which [`Lock::folder_baseline`] makes.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub already_changed: BTreeMap<String, u64>,
    /// The other worktrees in which the holder has edited the symbol.
    #[serde(default, skip_serializing_if = "BTreeSet::is_empty")]
    pub(crate) also_in: BTreeSet<String>,
    /// Set while a waiter has been handed the lock and has not asked again, so that it may have died.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) handed: Option<PendingHandover>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct PendingHandover {
    pub previous: Vec<Handover>,
    /// The message that announced it.
    pub notice: u64,
}

/// How a lock ended, for whoever waited for it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Handover {
    pub symbol: Symbol,
    pub who: String,
    pub worktree: String,
    pub lane: String,
    pub ending: Ending,
    pub summary: Option<String>,
    pub at: Time,
}

vocabulary! {
    Ending, "ending" {
        Released = "released",
        Forced = "forced",
        Expired = "expired",
        SessionEnded = "session-ended",
        WorktreeGone = "worktree-gone",
    }
}

impl Handover {
    pub fn sentence(&self) -> String {
        let ending = match self.ending {
            Ending::Released => "was released",
            Ending::Forced => "was released by force",
            Ending::Expired => "expired",
            Ending::SessionEnded => "ended with their session",
            Ending::WorktreeGone => "ended with their worktree",
        };
        let (symbol, lane) = (listed([&self.symbol]), words::plain(&self.lane));
        format!("{}'s lock on {symbol} ({lane}) {ending}{}.", self.who, saying(self.summary.as_deref()))
    }
}

impl Lock {
    /// The part of a hash in `already_changed` that a team gets: too little to find a text by.
    pub const SHORT_FINGERPRINT: u64 = 0xffff;

    /// The key in `already_changed` for every worktree whose copy was the same as the holder's.
    pub const LIKE_THE_HOLDER: &str = "";

    /// An entry of `already_changed` for the changed file of this `number` in a locked folder. The path is only
    /// mixed into the hash, so that a team server does not learn it.
    pub fn folder_baseline(
        worktree: &str,
        number: usize,
        path: &RepoPath,
        fingerprint: u64,
    ) -> (String, u64) {
        (format!("{worktree}\t{number}"), xxh3_64_with_seed(path.as_str().as_bytes(), fingerprint))
    }

    /// Whether a worktree's copy of the symbol had this hash at the grant.
    pub fn found_at_grant(&self, worktree: &str, fingerprint: u64) -> bool {
        let at_grant = self.already_changed.get(worktree).or(self.already_changed.get(Self::LIKE_THE_HOLDER));
        at_grant.is_some_and(|known| [fingerprint, fingerprint & Self::SHORT_FINGERPRINT].contains(known))
    }

    /// The same for the locked text in one file, which may lie in a locked folder.
    pub fn found_in_file_at_grant(&self, worktree: &str, path: &RepoPath, fingerprint: u64) -> bool {
        if !self.is_on_folder_of(path) {
            return self.found_at_grant(worktree, fingerprint);
        }
        let (_, hash) = Self::folder_baseline(worktree, 0, path, fingerprint);
        let is_there = |key: &str| key.rsplit_once('\t').is_some_and(|(id, _)| id == worktree);
        let mut at_grant = self.already_changed.iter().filter(|(key, _)| is_there(key));
        at_grant.any(|(_, known)| [hash, hash & Self::SHORT_FINGERPRINT].contains(known))
    }

    pub fn is_on_folder_of(&self, path: &RepoPath) -> bool {
        self.symbol.path != *path && self.symbol.contains(&Symbol::file(path.clone()))
    }

    /// What it covers in one file. A lock on a folder covers the whole of each file in it.
    pub fn names_in(&self, path: &RepoPath) -> Vec<Symbol> {
        let file = Symbol::file(path.clone());
        let inside = |name: &Symbol| name.overlap(&file).cloned();
        self.names().filter_map(inside).filter(|name| name.path == *path).collect()
    }

    /// Whether the holder works on the symbol in this worktree.
    pub fn is_held_in(&self, worktree: &str) -> bool {
        self.worktree == worktree || self.also_in.contains(worktree)
    }

    /// The symbol and its aliases.
    pub fn names(&self) -> impl Iterator<Item = &Symbol> {
        [&self.symbol].into_iter().chain(&self.aliases)
    }

    pub fn overlaps(&self, symbol: &Symbol) -> bool {
        self.names().any(|name| name.overlaps(symbol))
    }

    pub fn is_live(&self, now: Time) -> bool {
        now.is_within(self.renewed, self.expires.since(self.renewed))
    }

    pub(crate) fn renew(&mut self, now: Time) {
        (self.renewed, self.expires) = (now, now + Duration::from_millis(self.ttl_ms));
    }

    pub(crate) fn key_of(who: &str, symbol: &Symbol) -> Key {
        Self::table().part(who).symbol(symbol)
    }
}

fn by_place() -> Key {
    Key::new("lease-at")
}

impl Record for Lock {
    const TABLE: &str = "lease";

    fn key(&self) -> Key {
        Self::key_of(&self.who, &self.symbol)
    }

    fn index_keys(&self) -> Vec<Key> {
        self.names().map(|name| by_place().node(&branch_in_file(name))).collect()
    }
}

impl Transaction<'_> {
    /// The live locks that overlap any of `symbols`. Lapsed ones end here, so that a clock that is set
    /// back cannot revive one beside its successor.
    pub(crate) fn locks_over(&mut self, symbols: &[Symbol]) -> Result<Vec<Lock>> {
        let mut prefixes = BTreeSet::new();
        for symbol in symbols {
            let folders = std::iter::successors(symbol.path.folder(), RepoPath::folder);
            prefixes.extend(folders.map(|folder| by_place().node(&[folder.as_str()])));
            prefixes.extend(by_place().around(&branch_in_file(symbol)));
            // A bare path may be a folder with locks inside it.
            prefixes.extend(symbol.is_file().then(|| by_place().starting(&format!("{}/", symbol.path))));
        }
        let mut locks = self.indexed::<Lock>(prefixes)?;
        locks.retain(|lock| symbols.iter().any(|symbol| lock.overlaps(symbol)));
        self.keep_live(locks)
    }

    /// The same, without the locks of the alternatives to the caller's lane.
    pub(crate) fn locks_that_bind_me(&mut self, symbols: &[Symbol]) -> Result<Vec<Lock>> {
        let locks = self.locks_over(symbols)?;
        self.without_alternatives(locks, |lock| Ok((lock.who.clone(), lock.lane.clone())))
    }

    pub(crate) fn locks_of(&mut self, who: &str) -> Result<Vec<Lock>> {
        self.keep_live(self.all(&Lock::table().part(who))?)
    }

    pub(crate) fn keep_live(&mut self, locks: Vec<Lock>) -> Result<Vec<Lock>> {
        let (live, lapsed): (Vec<_>, Vec<_>) = locks.into_iter().partition(|lock| lock.is_live(self.now));
        self.end_locks(&lapsed, Ending::Expired, None)?;
        Ok(live)
    }

    /// Ends the caller's expired locks, so that a holder who comes back hears what it has lost.
    pub(crate) fn end_my_lapsed_locks(&mut self) -> Result<()> {
        let me = self.my_actor()?;
        if self.is_due(me.next_expiry) {
            let next_expiry = self.locks_of(&me.name)?.iter().map(|lock| lock.expires).min();
            self.update_actor(&me.name, |me| me.next_expiry = next_expiry)?;
        }
        Ok(())
    }

    /// Logs the end, and tells each holder who did not ask for it. The queue learns of it through `self.ended`.
    pub(crate) fn end_locks(&mut self, locks: &[Lock], ending: Ending, summary: Option<&str>) -> Result<()> {
        for held in locks.chunk_by(|a, b| a.who == b.who) {
            let (who, symbols) =
                (&held[0].who, held.iter().map(|lock| lock.symbol.clone()).collect::<Vec<_>>());
            let lost = format!("You lost your lock on {}", listed(&symbols));
            let (event, notice) = match ending {
                Ending::Released | Ending::SessionEnded => (Event::Released, None),
                Ending::Forced => (
                    Event::Forced,
                    Some(format!("{lost}. {} released it by force{}.", self.me, saying(summary))),
                ),
                Ending::Expired => (
                    Event::Expired,
                    Some(format!("{lost}: its lease ran out. Lock it again before you go on.")),
                ),
                Ending::WorktreeGone => (Event::Released, Some(format!("{lost}: its worktree is gone."))),
            };
            let mut entry = self.entry(event, summary);
            (entry.symbols, entry.intent) = (symbols, held[0].intent);
            if ending == Ending::Forced {
                entry.holder = Some(who.clone());
            } else {
                (entry.who, entry.lane) = (who.clone(), held[0].lane.clone());
            }
            self.log(entry)?;
            if let Some(notice) = notice {
                self.notify(who, notice)?;
            }
        }
        for lock in locks {
            self.delete(lock);
            if let Some(handed) = &lock.handed
                && !matches!(ending, Ending::Released | Ending::Forced)
            {
                self.skip_holder(handed);
                continue;
            }
            self.ended.extend(lock.names().map(|name| Handover {
                symbol: name.clone(),
                who: lock.who.clone(),
                worktree: lock.worktree.clone(),
                lane: lock.lane.clone(),
                ending,
                summary: summary.map(str::to_owned),
                at: self.now,
            }));
        }
        Ok(())
    }
}
