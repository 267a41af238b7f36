//! The newest commit of one lane that is, or once was, in another. Stacked lanes share the work up to it.

use std::collections::HashSet;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::ancestry::Ancestry;
use super::fork_point::ForkInfo;
use crate::lanes::git::objects::{Commit, Id, Objects};
use crate::lanes::git::reflog::Reflog;
use crate::lanes::git::repo_state::RepoState;
use crate::model::Result;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct StackBase {
    pub commit: Id,
    pub in_mine: bool,
    pub in_theirs: bool,
    /// The lane that no longer has the commit has an amended or rebased copy of it. If false, it may have dropped it.
    pub is_rewritten: bool,
    /// The lane with the commit may be a copy of the other from before a reset, but nothing proves that.
    pub may_be_older_copy: bool,
    /// The newest commits that both still have. There are several if each lane has merged the other.
    pub common: Vec<Id>,
}

/// The inputs for finding which commits a lane has now, and which it once had.
#[derive(Clone, Copy)]
pub(crate) struct BranchHistory<'a> {
    pub fork_info: &'a ForkInfo,
    /// The full name of the ref whose reflog is read.
    pub branch: Option<&'a str>,
    /// The tip of a teammate's pushed branch.
    pub upstream: Option<Id>,
    /// Whether it is only a branch, with no worktree here or at a teammate's.
    pub is_bare_branch: bool,
}

impl StackBase {
    /// The base for two lanes when one contains the other's work, up to `tip`, as a squash or as cherry-picks.
    /// `is_mine` says whether `tip` is my lane's.
    pub fn squashed(tip: Id, is_mine: bool) -> Self {
        Self {
            commit: tip,
            in_mine: is_mine,
            in_theirs: !is_mine,
            is_rewritten: true,
            may_be_older_copy: false,
            common: Vec::new(),
        }
    }

    /// Whether both lanes have the commit, or one has it and the other a copy.
    pub fn is_shared(&self) -> bool {
        self.is_rewritten || (self.in_mine && self.in_theirs)
    }

    pub fn find(repo: &RepoState, mine: BranchHistory, theirs: BranchHistory) -> Result<Option<Self>> {
        let (objects, location) = (&repo.objects, &repo.location);
        let (my_commits, their_commits) =
            (mine.fork_info.commits(objects)?, theirs.fork_info.commits(objects)?);
        let once_theirs = newest_held(objects, &my_commits, theirs.reachable_with_reflog(repo))?;
        let once_mine = newest_held(objects, &their_commits, mine.reachable_with_reflog(repo))?;
        let ids = |commits: &[Arc<Commit>]| commits.iter().map(|commit| commit.id).collect::<HashSet<_>>();
        let (my_ids, their_ids) = (ids(&my_commits), ids(&their_commits));
        let is_common = |commit: &Commit| my_ids.contains(&commit.id) && their_ids.contains(&commit.id);
        // A commit that one lane has rewritten is preferred, because any commit that both still have is at or below it.
        let found = [once_mine, once_theirs].into_iter().flatten();
        let Some(commit) = found.max_by_key(|commit| (!is_common(commit), commit.info.at)) else {
            return Ok(None);
        };
        let common = || my_commits.iter().filter(|it| is_common(it));
        let older: HashSet<_> = common().flat_map(|it| &it.parents).collect();
        let (in_mine, in_theirs) = (my_ids.contains(&commit.id), their_ids.contains(&commit.id));
        let mut sides = [(mine, &my_commits), (theirs, &their_commits)];
        if !in_mine {
            sides.reverse();
        }
        let [(keeper, kept_commits), (other, other_commits)] = sides;
        let (mut is_rewritten, mut may_be_older_copy) = (false, false);
        if in_mine != in_theirs {
            let reflog = Reflog::of(location, other.branch);
            // A rebase keeps a commit's subject and the time at which it was written. An amendment is in the reflog.
            let was_rewritten = |old: &Commit| {
                let is_copy = |it: &Arc<Commit>| {
                    (it.authored_at, &it.info.subject) == (old.authored_at, &old.info.subject)
                };
                other_commits.iter().any(is_copy) || reflog.amends(old.id)
            };
            is_rewritten = was_rewritten(&commit);
            // The other lane made this commit, and now only a bare branch points to it. That is what
            // `git branch backup` leaves once the original branch has been rewritten or squashed.
            if !is_rewritten
                && keeper.is_bare_branch
                && keeper.fork_info.tip() == Some(commit.id)
                && reflog.created(commit.id)
            {
                let is_squash =
                    |id: Id| id != commit.id && objects.commit(id).is_ok_and(|it| it.tree == commit.tree);
                is_rewritten = kept_commits.iter().any(|it| !is_common(it) && was_rewritten(it))
                    || reflog.tips().into_iter().any(is_squash);
                may_be_older_copy = !is_rewritten;
            }
        }
        Ok(Some(Self {
            commit: commit.id,
            in_mine,
            in_theirs,
            is_rewritten,
            may_be_older_copy,
            common: common().map(|it| it.id).filter(|id| !older.contains(id)).collect(),
        }))
    }
}

impl BranchHistory<'_> {
    /// Every commit that the lane has, or had according to its branch's reflog.
    pub fn reachable_with_reflog(self, repo: &RepoState) -> Ancestry {
        let former = Reflog::of(&repo.location, self.branch)
            .tips()
            .into_iter()
            .filter(|&id| repo.objects.commit(id).is_ok());
        Ancestry::of(former.chain(self.fork_info.tips.iter().copied()).chain(self.upstream))
    }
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
