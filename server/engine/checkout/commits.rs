//! What agents have lately committed in a shared checkout. A rename breaks another agent's use all the same.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::authors::{EditedLines, Places, changed_lines};
use crate::engine::Engine;
use crate::lanes::{GitLookup, LocalState};
use crate::model::{ErrorCode, OrError, RepoPath, Result, Time, limits};
use crate::syntax::Language;

/// Every check in a shared checkout reads these files, so only the latest are kept.
const FILES_MAX: usize = 50;

#[derive(Serialize, Deserialize)]
pub(super) struct CommittedEdits {
    /// The id of the commit before the first of them.
    pub base: String,
    pub lines: EditedLines,
    at: Time,
}

impl Engine {
    /// Notes `HEAD` before a command of mine that commits.
    pub fn note_head(&self) -> Result<()> {
        self.earlier_heads().put(self.command_key(), &GitLookup::open(&self.location.root)?.head());
        Ok(())
    }

    /// Records who wrote the lines of the commit that my command has made, if another agent works here.
    pub fn record_commit(&self) -> Result<()> {
        let Some(head) = self.earlier_heads().get::<Option<String>>(self.command_key()) else {
            return Ok(());
        };
        self.earlier_heads().remove(self.command_key());
        let (git, coworkers) = (GitLookup::open(&self.location.root)?, self.coworkers()?);
        if git.head() == head || !coworkers.share_my_worktree() {
            return Ok(());
        }
        let Some((base, changes)) = git.last_commit(&|path| Language::of(path).is_some())? else {
            return Ok(());
        };
        let (earlier, state) = (self.changes_before(&self.command_key()), self.committed_edits_state());
        let _turn = state.lock(self.location.id()).or_error(ErrorCode::Io, "record who committed what")?;
        let mut files = self.committed_edits();
        for change in changes.into_iter().take(FILES_MAX) {
            let lines = changed_lines(&change.before.unwrap_or_default(), &change.after.unwrap_or_default());
            let (recorded, at) = (EditedLines::of(&self.location, &change.path), Time::now());
            let found = &earlier.get(&change.path).map(Places::lines).unwrap_or_default() | &recorded.all();
            let new = || CommittedEdits { base: base.clone(), lines: EditedLines::default(), at };
            let file = files.entry(change.path).or_insert_with(new);
            file.at = at;
            file.lines.add(&coworkers.me.name, &lines - &found);
            recorded.0.iter().for_each(|(who, own)| file.lines.add(who, own & &lines));
        }
        let mut files: Vec<_> = files.into_iter().collect();
        files.sort_by_key(|(_, file)| std::cmp::Reverse(file.at));
        state.put(self.location.id(), &files.into_iter().take(FILES_MAX).collect::<BTreeMap<_, _>>());
        Ok(())
    }

    pub(super) fn committed_edits(&self) -> BTreeMap<RepoPath, CommittedEdits> {
        let mut files: BTreeMap<_, CommittedEdits> =
            self.committed_edits_state().get(self.location.id()).unwrap_or_default();
        files.retain(|_, file| Time::now().is_within(file.at, limits::AUTHORSHIP_LASTS));
        files
    }

    fn committed_edits_state(&self) -> LocalState {
        self.state("committed-edits").lasting(limits::AUTHORSHIP_LASTS)
    }

    fn earlier_heads(&self) -> LocalState {
        self.state("earlier-heads").lasting(limits::AUTHORSHIP_LASTS)
    }
}
