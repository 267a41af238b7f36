//! The work in a file that two lanes share because one is stacked on the other.

use super::side::is_conversion;
use super::snapshot::LaneSnapshot;
use crate::lanes::cache::disk::fingerprint;
use crate::lanes::git::objects::Id;
use crate::lanes::history::stack_base::StackBase;
use crate::lanes::lane::Lane;
use crate::lanes::text::Text;
use crate::lanes::text::merge::{common_changes, rebase_text};
use crate::model::{RepoPath, Result};

/// A file at an anchor.
#[derive(Default)]
pub(crate) struct FileAtStackBase {
    pub text: Option<Text>,
    pub moved_to: Option<RepoPath>,
    pub is_converted: bool,
}

impl LaneSnapshot {
    /// `start` with the work on a file that two lanes share, if they share any. `copy` gives the file as the
    /// lane without the anchor has it; unless that lane rewrote the anchor, it shares only what it has kept.
    pub(crate) fn file_at_stack_base(
        &self,
        stack_base: &StackBase,
        origin: &RepoPath,
        start: Option<&Text>,
        copy: impl FnOnce() -> Result<Option<Text>>,
    ) -> Result<Option<FileAtStackBase>> {
        let whole = self.work_upto(stack_base.commit, origin, start)?;
        if stack_base.is_rewritten || (stack_base.in_mine && stack_base.in_theirs) {
            return Ok(whole);
        }
        let common =
            stack_base.common.map(|commit| self.work_upto(commit, origin, start)).transpose()?.flatten();
        let Some(whole) = whole else { return Ok(common) };
        let (copy, below) = (copy()?, common.as_ref().map_or(start, |common| common.text.as_ref()));
        if copy == whole.text {
            return Ok(Some(whole));
        }
        let text = common_changes(below, whole.text.as_ref(), copy.as_ref());
        Ok(Some(FileAtStackBase { text, ..common.unwrap_or_default() }))
    }

    /// `start` with what a commit and those below it did to a file and has not landed, if they did anything.
    fn work_upto(
        &self,
        commit: Id,
        origin: &RepoPath,
        start: Option<&Text>,
    ) -> Result<Option<FileAtStackBase>> {
        let objects = &self.repo.objects;
        let file_history =
            self.file_history(&*self.lane_set.fork_cache.of(objects, &[commit], None)?, origin)?;
        if !file_history.has_work() {
            return Ok(None);
        }
        let (before, after) = (objects.text_of(file_history.start)?, objects.text_of(file_history.tip)?);
        let (before, after) = (before.as_ref(), after.as_ref());
        Ok(Some(FileAtStackBase {
            text: rebase_text(before, after, start),
            is_converted: is_conversion(before, after),
            moved_to: file_history.moved_to.clone(),
        }))
    }

    pub(crate) fn stack_base(&self, mine: &Lane, theirs: &Lane) -> Result<Option<StackBase>> {
        if !mine.fork_info.is_ahead && !theirs.fork_info.is_ahead {
            return Ok(None);
        }
        let [mine, theirs] = [mine, theirs].map(Lane::history);
        let key = fingerprint(&[mine, theirs].map(|it| (&it.fork_info.tips, it.branch, it.upstream)));
        self.lane_set.stack_bases(&self.repo.cache).get_or(key, || StackBase::find(&self.repo, mine, theirs))
    }
}
