//! What stands against a commit, and which intent it belongs to.

use super::pre_edit::refusal;
use crate::engine::assess::rules::lock_violation::binds_my_commit;
use crate::engine::{Engine, LedgerState, Scope};
use crate::lanes::{self, Change, Hunk, Text};
use crate::model::ledger::{Intent, IntentState, Lock};
use crate::model::{Code, Finding, RepoPath, Result, Symbol, Time};

/// What the next commit would change.
pub struct Staged(Vec<Change>);

impl Engine {
    pub fn staged(&self) -> Result<Staged> {
        Ok(Staged(self.repository()?.staged()?))
    }

    /// An error for each of the others' locks that the commit breaks. An agent also gets an error or a warning
    /// for the edits of other agents in its checkout that it has staged.
    pub fn staged_violations(&self, staged: &Staged) -> Result<Vec<Finding>> {
        let LedgerState { files, skew, .. } = self.ledger_state(&staged.paths())?;
        let now = skew.to_ledger(Time::now());
        let mut found = self.swept_into_commit(staged.0.iter().flat_map(versions))?;
        for (path, before, after) in staged.0.iter().flat_map(versions) {
            let file = Symbol::file(path.clone());
            let binds = |lock: &&Lock| lock.overlaps(&file) && binds_my_commit(&files, lock);
            let locks: Vec<_> = files.locks.iter().filter(binds).collect();
            if !locks.is_empty() {
                // A merge stages others' work too, which is no violation of mine.
                let merged = self.repository()?.merging(path)?;
                let before =
                    merged.iter().fold(before, |before, theirs| with_merged(&before, theirs, &after));
                let broken = self.broken_locks(&files, locks, path, &before, &after)?.into_iter();
                found.extend(
                    broken.map(|(lock, finding)| refusal(lock, finding, "This commit", "Unstage it", now)),
                );
            }
        }
        Ok(found)
    }

    /// The findings at warning level or above in the staged files.
    pub fn staged_warnings(&self, staged: &Staged) -> Vec<Finding> {
        self.warnings_in(Scope::files(staged.paths()))
    }

    /// Whether one of [`Self::staged_warnings`] refuses the commit.
    pub fn blocks_commit(&self, warning: &Finding) -> bool {
        warning.code == Code::Contract && self.settings().is_ok_and(|settings| settings.block_on_contract)
    }

    /// My newest intent here; else, as when a person commits an agent's work, the only one here.
    pub fn committed_intent(&self) -> Result<Option<Intent>> {
        let (mut intents, me) = (self.ledger_overview()?.intents, self.me().unwrap_or_default());
        let here = self.worktree_ids().of(&self.location);
        intents.retain(|intent| !intent.review && intent.worktree == here);
        let mine = intents.iter().filter(|intent| intent.who == me).max_by_key(|intent| intent.id).cloned();
        intents.retain(|intent| intent.state != IntentState::Stale && !self.is_another_agent(&intent.who));
        Ok(mine.or_else(|| intents.pop().filter(|_| intents.is_empty())))
    }
}

impl Staged {
    fn paths(&self) -> Vec<RepoPath> {
        self.0.iter().flat_map(versions).map(|(path, ..)| path.clone()).collect()
    }
}

/// Each path's text before and after. A moved file is gone from its old path.
fn versions(change: &Change) -> Vec<(&RepoPath, Text, Text)> {
    let [before, after] = [&change.before, &change.after].map(|text| text.clone().unwrap_or_default());
    match &change.old_path {
        Some(old) => vec![(old, before, Text::default()), (&change.path, Text::default(), after)],
        None => vec![(&change.path, before, after)],
    }
}

/// `before` with those changes of `after` that come from `theirs`.
fn with_merged(before: &Text, theirs: &Text, after: &Text) -> Text {
    let not_theirs = lanes::diff(theirs, after);
    let is_own = |Hunk { after: lines, .. }: &Hunk| {
        not_theirs
            .iter()
            .any(|it| it.after == *lines || (it.after.start < lines.end && lines.start < it.after.end))
    };
    let (mut text, mut copied) = (Vec::new(), 0);
    for own in lanes::diff(before, after).into_iter().filter(is_own) {
        text.extend([after.lines(copied..own.after.start), before.lines(own.before)].concat());
        copied = own.after.end;
    }
    text.extend(after.lines(copied..after.line_count()));
    Text::new(text).unwrap_or_else(|_| before.clone())
}
