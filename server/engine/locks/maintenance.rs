//! The writes that go with a check: ending, renewing and following locks. The analysis does none of them.
//!
//! Their failures are ignored, because checking must work where writing does not.

use std::collections::BTreeSet;
use std::fs;

use crate::engine::{Engine, LedgerState};
use crate::model::ledger::{Edited, EndWorktrees, FileState, Heartbeat, IntentState, Lock};
use crate::model::{RepoPath, Result, Symbol};

impl Engine {
    /// Brings the locks in these files up to date. Returns whether `state` is now outdated.
    pub(crate) fn maintain_locks(&self, state: &LedgerState, paths: &[RepoPath]) -> Result<bool> {
        self.end_worktrees_of(&state.orphans);
        self.keep_remote_baselines(&state.files.locks);
        Ok(state.stale.is_none() && self.follow_moves_to(paths, false)?)
    }

    /// Ends the locks whose worktree is gone, and returns whether there were any.
    pub(crate) fn drop_orphans(&self, locks: &mut Vec<Lock>) -> bool {
        self.end_worktrees_of(&self.take_orphans(locks))
    }

    /// Takes out the locks whose worktree is gone.
    pub(crate) fn take_orphans(&self, locks: &mut Vec<Lock>) -> Vec<Lock> {
        let mut gone: BTreeSet<_> = locks.iter().map(|lock| lock.worktree.clone()).collect();
        let ids = self.worktree_ids();
        gone.retain(|id| ids.is_here(id));
        gone.remove(&ids.of(&self.location));
        if !gone.is_empty() {
            gone = &gone - &self.location.worktrees().iter().map(|it| ids.of(it)).collect();
        }
        locks.extract_if(.., |lock| gone.contains(&lock.worktree)).collect()
    }

    fn end_worktrees_of(&self, orphans: &[Lock]) -> bool {
        let gone: BTreeSet<_> = orphans.iter().map(|lock| lock.worktree.clone()).collect();
        !gone.is_empty() && self.ask(EndWorktrees(gone.into_iter().collect())).is_ok()
    }

    /// Renews my locks and starts my intents for edits that no editor or hook has reported.
    pub(crate) fn note_saved_edits(&self, LedgerState { files, skew, .. }: &LedgerState, paths: &[RepoPath]) {
        let locks = files.locks.iter().filter(|lock| lock.who == files.me.name);
        let planned = files.my_intents.iter().filter(|intent| intent.state == IntentState::Declared);
        for path in paths {
            let file = Symbol::file(path.clone());
            let renewed = locks.clone().filter(|lock| lock.overlaps(&file)).map(|lock| lock.renewed);
            let declared = planned.clone().filter(|intent| intent.may_cover(&file));
            let Some(known) = renewed.chain(declared.map(|intent| intent.since)).min() else { continue };
            let modified = fs::metadata(self.location.file(path)).and_then(|metadata| metadata.modified());
            if modified.is_ok_and(|modified| skew.to_ledger(modified.into()) > known) {
                let _ = self.ask(Edited { path: path.clone(), names: Vec::new() });
            }
        }
    }

    /// Keeps my intents from going stale. Reads alone do not show that I am still here.
    pub fn note_presence(&self) {
        let known = self.notices.lock().has_intents;
        let ask =
            || self.ask(FileState { paths: Vec::new() }).is_ok_and(|it| !it.answer.my_intents.is_empty());
        if known.unwrap_or_else(ask) {
            let _ = self.ask(Heartbeat);
        }
    }
}
