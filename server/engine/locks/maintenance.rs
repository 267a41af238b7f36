//! The writes that go with a check: ending, renewing and following locks. The analysis does none of them.
//!
//! Their failures are ignored, because checking must work where writing does not.

use std::collections::BTreeSet;
use std::fs;

use crate::engine::{Engine, LedgerState};
use crate::model::ledger::{Edited, EndWorktrees, FileState, Heartbeat, IntentState, Lock, Overview};
use crate::model::{RepoPath, Result, Symbol};

impl Engine {
    /// Brings the locks in these files up to date. Returns whether `state` is now outdated.
    pub(crate) fn maintain_locks(&self, state: &LedgerState, paths: &[RepoPath]) -> Result<bool> {
        self.end_worktrees_of(&state.orphans);
        self.keep_remote_baselines(&state.files.locks);
        if state.stale.is_some() {
            return Ok(false);
        }
        // Hooks come through here. The rare intent that was declared after its last commit waits for a whole check.
        let mut intents = state.files.intents.clone();
        intents.retain(|intent| self.may_have_committed(&intent.worktree, intent.since));
        let has_landed = self.end_landed(&mut state.files.locks.clone(), &mut intents);
        Ok(self.follow_moves_to(paths, false)? || has_landed)
    }

    /// Ends this clone's locks and intents whose work has landed, in whatever files they are.
    pub(crate) fn end_all_landed(&self) {
        if let Ok(mut known) = self.read_local_copy(Overview).map(|reply| reply.answer) {
            self.end_landed(&mut known.locks, &mut known.intents);
        }
    }

    /// Ends the locks whose worktree git has removed or whose work has landed, and returns whether there
    /// were any.
    pub(crate) fn drop_orphans(&self, locks: &mut Vec<Lock>) -> bool {
        self.end_worktrees_of(&self.take_orphans(locks)) | self.end_landed(locks, &mut Vec::new())
    }

    /// Takes out the locks whose worktree git has removed. One that is only out of sight keeps its locks.
    pub(crate) fn take_orphans(&self, locks: &mut Vec<Lock>) -> Vec<Lock> {
        let ids = self.worktree_ids();
        // A task's lock has no worktree until its lane gets one.
        let is_orphan = |lock: &mut Lock| {
            ids.local(&lock.worktree).is_some_and(|id| !id.is_empty() && self.location.has_removed(id))
        };
        locks.extract_if(.., is_orphan).collect()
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
