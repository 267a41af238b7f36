//! The work in a file that two lanes share because one is stacked on the other.

use super::snapshot::LaneSnapshot;
use crate::lanes::cache::disk::fingerprint;
use crate::lanes::git::objects::{FileMode, Id};
use crate::lanes::history::merged_base::{merged_base, newest_of};
use crate::lanes::history::stack_base::StackBase;
use crate::lanes::lane::Lane;
use crate::lanes::text::Text;
use crate::lanes::text::merge::{common_changes, rebase_text};
use crate::model::{RepoPath, Result};

/// A file as the commits that two lanes share have left it.
#[derive(Default)]
pub(crate) struct FileAtStackBase {
    pub text: Option<Text>,
    pub moved_to: Option<RepoPath>,
    /// The file's mode, if those commits changed it.
    pub mode: Option<FileMode>,
    /// The committed file, only if those commits changed its line ends.
    pub line_ends_from: Option<Text>,
}

impl LaneSnapshot {
    /// Applies to `start` the work in a file that two lanes share. `None` if they share none.
    ///
    /// If one lane has dropped the stack's base, it shares only the changes that it still has. `copy` gives
    /// the file in that lane.
    pub(crate) fn file_at_stack_base(
        &self,
        stack_base: &StackBase,
        origin: &RepoPath,
        start: Option<&Text>,
        copy: impl FnOnce() -> Result<Option<Text>>,
    ) -> Result<Option<FileAtStackBase>> {
        let objects = &self.repo.objects;
        let work_in = |commits: &[Id]| {
            merged_base(objects, commits)?.map_or(Ok(None), |commit| self.work_upto(commit, origin, start))
        };
        if stack_base.in_mine && stack_base.in_theirs {
            return work_in(&stack_base.common);
        }
        if stack_base.is_rewritten {
            // After a merge, the lanes may also share commits that the rewritten one does not follow.
            let shared = stack_base.common.iter().chain([&stack_base.commit]).map(|&id| objects.commit(id));
            let newest = newest_of(objects, &shared.collect::<Result<Vec<_>>>()?)?;
            return work_in(&newest.iter().map(|commit| commit.id).collect::<Vec<_>>());
        }
        let common = work_in(&stack_base.common)?;
        let Some(whole) = work_in(&[stack_base.commit])? else { return Ok(common) };
        let (copy, below) = (copy()?, common.as_ref().map_or(start, |common| common.text.as_ref()));
        if copy == whole.text {
            return Ok(Some(whole));
        }
        let text = common_changes(below, whole.text.as_ref(), copy.as_ref());
        Ok(Some(FileAtStackBase { text, ..common.unwrap_or_default() }))
    }

    /// Applies to `start` the changes to a file up to `commit` that have not landed. `None` if there are none.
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
            mode: file_history
                .tip
                .map(|it| it.mode)
                .filter(|&mode| Some(mode) != file_history.start.map(|it| it.mode)),
            line_ends_from: after
                .filter(|after| before.is_none_or(|before| before.line_ends_differ_in(after)))
                .cloned(),
            moved_to: file_history.moved_to.clone(),
        }))
    }

    pub(crate) fn stack_base(&self, mine: &Lane, theirs: &Lane) -> Result<Option<StackBase>> {
        if !mine.fork_info.is_ahead && !theirs.fork_info.is_ahead {
            return Ok(None);
        }
        let [mine, theirs] = [mine, theirs].map(Lane::history);
        let key = fingerprint(
            &[mine, theirs].map(|it| (it.fork_info.key(), it.branch, it.upstream, it.is_bare_branch)),
        );
        self.lane_set.stack_bases(&self.repo.cache).get_or(key, || {
            let found = StackBase::find(&self.repo, mine, theirs)?;
            let is_a_tip = |commit| [mine, theirs].iter().any(|it| it.fork_info.tip() == Some(commit));
            if found
                .as_ref()
                .is_some_and(|found| found.common.len() > 1 || (found.is_shared() && is_a_tip(found.commit)))
            {
                return Ok(found);
            }
            for (holder, held, is_mine) in [(mine, theirs, false), (theirs, mine, true)] {
                if let [tip] = held.fork_info.tips[..]
                    && self.caches.history.contains_work_of(
                        self.lane_set.fork_cache.epoch,
                        holder.fork_info,
                        held.fork_info,
                    )?
                {
                    return Ok(Some(StackBase::squashed(tip, is_mine)));
                }
            }
            Ok(found)
        })
    }
}
