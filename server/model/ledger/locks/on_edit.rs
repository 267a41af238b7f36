//! What an edit does to the ledger: it renews locks, starts intents, and leaves a trace for a while.

use std::time::Duration;

use serde::{Deserialize, Serialize};

use crate::model::ledger::storage::key::Key;
use crate::model::ledger::storage::transaction::{Record, Transaction};
use crate::model::ledger::validate::{self, listed};
use crate::model::ledger::{IntentState, Lock, Relation};
use crate::model::{RepoPath, Result, Symbol, Time, limits};

/// The caller has edited a file. Repeating it within a few seconds writes nothing.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Edited {
    pub path: RepoPath,
    /// The qualified names of the symbols that the edit touched, if they are known.
    pub names: Vec<String>,
}

/// Who last edited a symbol, which git cannot tell in a shared worktree.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct RecentEdit {
    pub symbol: Symbol,
    pub who: String,
    pub worktree: String,
    pub at: Time,
}

impl Record for RecentEdit {
    const TABLE: &str = "touch";

    fn key(&self) -> Key {
        Self::table().symbol(&self.symbol).part(&self.who).part(&self.worktree)
    }
}

impl Edited {
    pub(crate) fn apply(&self, transaction: &mut Transaction) -> Result<()> {
        let touched: Vec<_> = self.names.iter().map(|name| Symbol::new(self.path.clone(), name)).collect();
        let (file, now, me) = (Symbol::file(self.path.clone()), transaction.now, transaction.mark_online()?);
        for mut lock in transaction.locks_that_bind_me(std::slice::from_ref(&file))? {
            let ttl = Duration::from_millis(lock.ttl_ms);
            let nearly_full = now + ttl - limits::EDIT_STEP.min(ttl / 100) < lock.expires;
            let here = &transaction.caller.worktree;
            let is_new_place = !lock.is_held_in(here) && touched.iter().any(|it| lock.overlaps(it));
            if (is_new_place || !nearly_full)
                && me.relation(&transaction.known_actor(&lock.who)?) != Relation::Theirs
            {
                lock.also_in.extend(is_new_place.then(|| here.clone()));
                lock.renew(now);
                lock.handed = None;
                transaction.store_lock(&lock)?;
            }
        }
        for who in me.parents.iter().chain([&me.name]) {
            for intent in transaction.open_intents_of(who)? {
                if intent.state == IntentState::Declared && intent.may_cover(&file) {
                    transaction.start(intent)?;
                }
            }
        }
        for symbol in validate::symbols(&touched)? {
            let edit = RecentEdit {
                symbol,
                who: me.name.clone(),
                worktree: transaction.caller.worktree.clone(),
                at: now,
            };
            if transaction
                .get::<RecentEdit>(&edit.key())?
                .is_none_or(|old| !now.is_within(old.at, limits::EDIT_STEP))
            {
                transaction.put(&edit)?;
            }
        }
        Ok(())
    }
}

/// A symbol or file has another name in a worktree. The locks taken there cover both names from now on,
/// unless another actor has locked the new one. Answers with the locks that grew.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Renamed {
    pub worktree: String,
    pub from: Symbol,
    pub to: Symbol,
}

impl Renamed {
    pub(crate) fn apply(&self, transaction: &mut Transaction) -> Result<Vec<Lock>> {
        let mut grown = Vec::new();
        for mut lock in transaction.locks_over(std::slice::from_ref(&self.from))? {
            let holder = transaction.known_actor(&lock.who)?;
            // Anyone may report that the file has moved, but only the holder's owner that a symbol was renamed.
            let may_say =
                holder.owner == transaction.caller.owner || (self.from.is_file() && self.to.is_file());
            if lock.worktree != self.worktree || !may_say || lock.is_on_folder_of(&self.from.path) {
                continue;
            }
            let before = lock.aliases.clone();
            for alias in
                validate::symbols(&lock.names().filter_map(|name| self.new_name(name)).collect::<Vec<_>>())?
            {
                let rivals = transaction.locks_over(std::slice::from_ref(&alias))?;
                if let Some(rival) = rivals.iter().find(|rival| !holder.acts_for(&rival.who)) {
                    let (holder, alias, rival) = (&lock.who, listed([&alias]), &rival.who);
                    transaction
                        .warnings
                        .push(format!("{holder}'s lock does not cover {alias}, which {rival} has locked"));
                } else if !lock.names().any(|name| name.contains(&alias)) {
                    lock.aliases.push(alias);
                }
            }
            if lock.aliases != before {
                // Each keystroke of a rename makes an alias, and only the latest ones matter.
                lock.aliases.drain(..lock.aliases.len().saturating_sub(limits::ALIASES_MAX));
                transaction.store_lock(&lock)?;
                grown.push(lock);
            }
        }
        Ok(grown)
    }

    fn new_name(&self, name: &Symbol) -> Option<Symbol> {
        if name.contains(&self.from) {
            return Some(self.to.clone());
        }
        let inner = name.name.strip_prefix(&self.from.name).filter(|_| self.from.contains(name))?;
        match (self.from.is_file(), self.to.is_file()) {
            (true, false) | (false, true) => Some(Symbol::new(self.to.path.clone(), &name.name)),
            _ => Some(Symbol::new(self.to.path.clone(), format!("{}{inner}", self.to.name))),
        }
    }
}
