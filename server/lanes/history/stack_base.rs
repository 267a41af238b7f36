//! The newest commit of one lane that is, or once was, in another: the foot of a stack.

use std::collections::HashSet;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::ancestry::Ancestry;
use crate::lanes::cache::disk::fingerprint;
use crate::lanes::compare::side::is_conversion;
use crate::lanes::git::objects::{Commit, Id, Objects};
use crate::lanes::git::reflog::Reflog;
use crate::lanes::text::merge::{common_changes, rebase_text};
use crate::lanes::{Lane, LaneSnapshot, Location, Text};
use crate::model::{RepoPath, Result};

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(crate) struct StackBase {
    pub commit: Id,
    pub in_mine: bool,
    pub in_theirs: bool,
    /// The lane that no longer has the commit holds an amended or rebased copy. Else it may have dropped it.
    pub is_rewritten: bool,
    /// The newest commit that both still have.
    common: Option<Id>,
}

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
        let key =
            fingerprint(&[mine, theirs].map(|lane| (&lane.fork_info.tips, &lane.branch, upstream(lane))));
        self.lane_set.stack_bases(&self.repo.cache).get_or(key, || {
            let (objects, location) = (&self.repo.objects, &self.repo.location);
            let (my_commits, their_commits) =
                (mine.fork_info.commits(objects)?, theirs.fork_info.commits(objects)?);
            let once_theirs =
                newest_held(objects, &my_commits, reachable_with_reflog(objects, location, theirs))?;
            let once_mine =
                newest_held(objects, &their_commits, reachable_with_reflog(objects, location, mine))?;
            let ids =
                |commits: &[Arc<Commit>]| commits.iter().map(|commit| commit.id).collect::<HashSet<_>>();
            let (my_ids, their_ids) = (ids(&my_commits), ids(&their_commits));
            let is_common = |commit: &Commit| my_ids.contains(&commit.id) && their_ids.contains(&commit.id);
            // A commit that both still hold lies at or below one that either has rewritten.
            let found = [once_mine, once_theirs].into_iter().flatten();
            let Some(commit) = found.max_by_key(|commit| (!is_common(commit), commit.info.at)) else {
                return Ok(None);
            };
            let (in_mine, in_theirs) = (my_ids.contains(&commit.id), their_ids.contains(&commit.id));
            let (other, its_commits) = if in_mine { (theirs, &their_commits) } else { (mine, &my_commits) };
            Ok(Some(StackBase {
                commit: commit.id,
                in_mine,
                in_theirs,
                is_rewritten: in_mine != in_theirs && has_rewritten(location, other, its_commits, &commit),
                common: my_commits.iter().find(|it| is_common(it)).map(|it| it.id),
            }))
        })
    }
}

/// All that a lane holds, or held according to its branch's reflog.
pub(crate) fn reachable_with_reflog(objects: &Objects, location: &Location, lane: &Lane) -> Ancestry {
    let former = Reflog::of(location, lane).tips().into_iter().filter(|&id| objects.commit(id).is_ok());
    Ancestry::of(former.chain(lane.fork_info.tips.iter().copied()).chain(upstream(lane)))
}

pub(crate) fn upstream(lane: &Lane) -> Option<Id> {
    lane.teammate.as_ref()?.upstream
}

/// A rebase keeps a commit's subject and the time at which it was written. An amendment shows in the reflog.
fn has_rewritten(location: &Location, lane: &Lane, commits: &[Arc<Commit>], old: &Commit) -> bool {
    let is_copy =
        |it: &Arc<Commit>| (it.authored_at, &it.info.subject) == (old.authored_at, &old.info.subject);
    commits.iter().any(is_copy) || Reflog::of(location, lane).amends(old.id)
}

fn newest_held(
    objects: &Objects,
    commits: &[Arc<Commit>],
    mut ancestry: Ancestry,
) -> Result<Option<Arc<Commit>>> {
    for commit in commits {
        if ancestry.contains(objects, commit)? {
            return Ok(Some(commit.clone()));
        }
    }
    Ok(None)
}
