//! What an edit does to the ledger: it renews locks, starts intents, and leaves a trace for a while.

use std::time::Duration;

use serde::{Deserialize, Serialize};

use crate::model::ledger::storage::key::Key;
use crate::model::ledger::storage::transaction::{Record, Transaction};
use crate::model::ledger::validate::{self, listed};
use crate::model::ledger::{IntentState, Lease, Standing};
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
pub struct Touch {
    pub symbol: Symbol,
    pub who: String,
    pub worktree: String,
    pub at: Time,
}

impl Record for Touch {
    const TABLE: &str = "touch";

    fn key(&self) -> Key {
        Self::table().symbol(&self.symbol).part(&self.who).part(&self.worktree)
    }
}

impl Edited {
    pub(crate) fn apply(&self, transaction: &mut Transaction) -> Result<()> {
        let touched: Vec<_> = self.names.iter().map(|name| Symbol::new(self.path.clone(), name)).collect();
        let (file, now, me) = (Symbol::file(self.path.clone()), transaction.now, transaction.back_at_work()?);
        for mut lease in transaction.leases_over(std::slice::from_ref(&file))? {
            let ttl = Duration::from_millis(lease.ttl_ms);
            let nearly_full = now + ttl - limits::EDIT_STEP.min(ttl / 100) < lease.expires;
            let here = &transaction.caller.worktree;
            let is_new_place = !lease.is_held_in(here) && touched.iter().any(|it| lease.overlaps(it));
            if (is_new_place || !nearly_full)
                && me.standing(&transaction.known_actor(&lease.who)?) != Standing::Theirs
            {
                lease.also_in.extend(is_new_place.then(|| here.clone()));
                lease.renew(now);
                lease.handed = None;
                transaction.hold(&lease)?;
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
            let touch = Touch {
                symbol,
                who: me.name.clone(),
                worktree: transaction.caller.worktree.clone(),
                at: now,
            };
            if transaction
                .get::<Touch>(&touch.key())?
                .is_none_or(|old| !now.is_within(old.at, limits::EDIT_STEP))
            {
                transaction.put(&touch)?;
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
    pub(crate) fn apply(&self, transaction: &mut Transaction) -> Result<Vec<Lease>> {
        let mut grown = Vec::new();
        for mut lease in transaction.leases_over(std::slice::from_ref(&self.from))? {
            let holder = transaction.known_actor(&lease.who)?;
            // Anyone may have moved the file. What its symbols are called is the holder's to say.
            let may_say =
                holder.owner == transaction.caller.owner || (self.from.is_file() && self.to.is_file());
            if lease.worktree != self.worktree || !may_say {
                continue;
            }
            let before = lease.aliases.clone();
            for alias in
                validate::symbols(&lease.names().filter_map(|name| self.new_name(name)).collect::<Vec<_>>())?
            {
                let rivals = transaction.leases_over(std::slice::from_ref(&alias))?;
                if let Some(rival) = rivals.iter().find(|rival| !holder.acts_for(&rival.who)) {
                    let (holder, alias, rival) = (&lease.who, listed([&alias]), &rival.who);
                    transaction
                        .warnings
                        .push(format!("{holder}'s lock does not cover {alias}, which {rival} has locked"));
                } else if !lease.names().any(|name| name.contains(&alias)) {
                    lease.aliases.push(alias);
                }
            }
            if lease.aliases != before {
                // Typing a new name passes through many; the latest are the ones that matter.
                lease.aliases.drain(..lease.aliases.len().saturating_sub(limits::ALIASES_MAX));
                transaction.hold(&lease)?;
                grown.push(lease);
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
