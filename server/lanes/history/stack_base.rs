//! The newest commit of one lane that is, or once was, in another. Stacked lanes share the work up to it.

use std::collections::HashSet;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::ancestry::Ancestry;
use super::fork_point::ForkInfo;
use crate::lanes::git::location::Location;
use crate::lanes::git::objects::{Commit, Id, Objects};
use crate::lanes::git::reflog::Reflog;
use crate::lanes::git::repo_state::RepoState;
use crate::model::Result;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct StackBase {
    pub commit: Id,
    pub in_mine: bool,
    pub in_theirs: bool,
    /// The lane that no longer has the commit holds an amended or rebased copy. Else it may have dropped it.
    pub is_rewritten: bool,
    /// The newest commits that both still have. There are several if each lane has merged the other.
    pub common: Vec<Id>,
}

/// What tells which commits a lane has, and which it once had.
#[derive(Clone, Copy)]
pub(crate) struct BranchHistory<'a> {
    pub fork_info: &'a ForkInfo,
    /// The full name of the ref whose reflog is read.
    pub branch: Option<&'a str>,
    /// The tip of a teammate's pushed branch.
    pub upstream: Option<Id>,
}

impl StackBase {
    pub fn find(repo: &RepoState, mine: BranchHistory, theirs: BranchHistory) -> Result<Option<Self>> {
        let (objects, location) = (&repo.objects, &repo.location);
        let (my_commits, their_commits) =
            (mine.fork_info.commits(objects)?, theirs.fork_info.commits(objects)?);
        let once_theirs = newest_held(objects, &my_commits, theirs.reachable_with_reflog(repo))?;
        let once_mine = newest_held(objects, &their_commits, mine.reachable_with_reflog(repo))?;
        let ids = |commits: &[Arc<Commit>]| commits.iter().map(|commit| commit.id).collect::<HashSet<_>>();
        let (my_ids, their_ids) = (ids(&my_commits), ids(&their_commits));
        let is_common = |commit: &Commit| my_ids.contains(&commit.id) && their_ids.contains(&commit.id);
        // A commit that both still hold lies at or below one that either has rewritten.
        let found = [once_mine, once_theirs].into_iter().flatten();
        let Some(commit) = found.max_by_key(|commit| (!is_common(commit), commit.info.at)) else {
            return Ok(None);
        };
        let common = || my_commits.iter().filter(|it| is_common(it));
        let older: HashSet<_> = common().flat_map(|it| &it.parents).collect();
        let (in_mine, in_theirs) = (my_ids.contains(&commit.id), their_ids.contains(&commit.id));
        let (other, its_commits) = if in_mine { (theirs, &their_commits) } else { (mine, &my_commits) };
        Ok(Some(Self {
            commit: commit.id,
            in_mine,
            in_theirs,
            is_rewritten: in_mine != in_theirs && has_rewritten(location, other, its_commits, &commit),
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

/// A rebase keeps a commit's subject and the time at which it was written. An amendment shows in the reflog.
fn has_rewritten(location: &Location, lane: BranchHistory, commits: &[Arc<Commit>], old: &Commit) -> bool {
    let is_copy =
        |it: &Arc<Commit>| (it.authored_at, &it.info.subject) == (old.authored_at, &old.info.subject);
    commits.iter().any(is_copy) || Reflog::of(location, lane.branch).amends(old.id)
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
