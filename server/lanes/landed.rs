//! Whether the commits made in a worktree since some moment have reached the trunk.
//!
//! The reflog says which commits were made there, so it does not matter whether Elbow was running then.

use std::time::Duration;

use crate::lanes::compare::snapshot::LaneSnapshot;
use crate::lanes::git::location::Location;
use crate::lanes::git::objects::Id;
use crate::lanes::git::reflog::Reflog;
use crate::lanes::git::refs::modified;
use crate::lanes::git::refs::reftable::Reftable;
use crate::lanes::history::ancestry::{Ancestry, CommitRange};
use crate::lanes::history::fork_point::LandsOn;
use crate::lanes::lane::{Lane, LaneKind};
use crate::lanes::text::Text;
use crate::model::{RepoPath, Result, Time};

/// One file that one commit changed.
pub struct CommittedFile {
    pub path: RepoPath,
    commit: Id,
    blobs: [Option<Id>; 2],
}

/// What has become of a lane's change to a file, as one commit left it.
#[derive(Clone, Debug, PartialEq)]
pub enum Landing {
    /// It is on the trunk with this name.
    Landed(String),
    Pending,
    /// The lane itself reverted the change: after that commit, the file is as it was at the fork.
    Undone,
}

impl Location {
    /// A quick test of whether a commit may have been made in the worktree with this id.
    pub fn may_have_committed(&self, id: &str, since: Time) -> bool {
        let git_dir = self.git_dir_of(id);
        let logged =
            modified(&git_dir.join("logs").join("HEAD")).or_else(|| modified(&Reftable::folder(&git_dir)));
        logged.map_or_else(|| self.has_removed(id), |logged| Time::from(logged) >= since)
    }

    /// Whether `commit`, which git dates to `second`, was made after `moment`. Git records whole seconds, so within the
    /// same second the modification time of the commit's loose object decides.
    fn is_made_after(&self, commit: Id, second: Time, moment: Time) -> bool {
        let hex = commit.to_git().to_string();
        let written = || modified(&self.common_dir.join("objects").join(&hex[..2]).join(&hex[2..]));
        second > moment
            || (second + Duration::from_secs(1) > moment
                && written().is_some_and(|it| Time::from(it) >= moment))
    }
}

impl LaneSnapshot {
    /// The files changed by the commits that were made in the lane after `since`, newest first.
    pub fn committed_since(&self, lane: &Lane, since: Time) -> Result<Vec<CommittedFile>> {
        let (reflog, mut files) = (self.reflog_of(lane), Vec::new());
        for (commit, _) in
            reflog.commits_made().filter(|&(id, at)| self.repo.location.is_made_after(id, at, since))
        {
            files.extend(self.files_in(commit)?);
        }
        files.reverse();
        Ok(files)
    }

    /// The files of a lane's last commit whose changes had certainly not landed yet at `moment`.
    pub fn unlanded_at(&self, lane: &Lane, moment: Time) -> Result<Vec<CommittedFile>> {
        let objects = &self.repo.objects;
        let (Some((commit, _)), LandsOn::Trunk(_, tip)) =
            (self.reflog_of(lane).commits_made().last(), lane.fork_info.lands_on)
        else {
            return Ok(Vec::new());
        };
        let Some(then) = self.tip_at(tip, moment)?.filter(|&then| then != tip) else { return Ok(Vec::new()) };
        let mut trunk_then = Ancestry::of([then]);
        let own =
            CommitRange::walk(objects, &[commit], |it| trunk_then.contains(objects, it))?.unwrap_or_default();
        let Some(fork) = own.boundary.iter().max_by_key(|it| it.info.at).filter(|_| !own.commits.is_empty())
        else {
            return Ok(Vec::new());
        };
        // A file that the trunk had changed by then is left out, because that change may have been this work landing.
        let changed_by_then = objects.differences(Some(fork.id), Some(then))?;
        Ok(self.files_in(commit)?.filter(|file| !changed_by_then.contains_key(&file.path)).collect())
    }

    /// The files in the stashes that were made on a lane's branch. Their work is expected back.
    pub fn stashed_paths(&self, lane: &Lane) -> Result<Vec<RepoPath>> {
        let branch = lane.branch.as_deref().and_then(|it| it.strip_prefix("refs/heads/"));
        let mut paths = Vec::new();
        for stash in Reflog::stashes(&self.repo.location, branch.unwrap_or("(no branch)")) {
            // A stash's third parent holds the untracked files.
            let untracked = self.repo.objects.commit(stash)?.parents.get(2).copied();
            for commit in [stash].into_iter().chain(untracked) {
                paths.extend(self.files_in(commit)?.map(|file| file.path));
            }
        }
        Ok(paths)
    }

    /// Once a worktree is removed, its branch's reflog is all that is left.
    fn reflog_of(&self, lane: &Lane) -> Reflog {
        match &lane.worktree {
            Some(worktree) => Reflog::of_head(&worktree.git_dir),
            None => Reflog::of(&self.repo.location, lane.branch.as_deref()),
        }
    }

    fn files_in(&self, commit: Id) -> Result<impl Iterator<Item = CommittedFile>> {
        let parent = self.repo.objects.commit(commit)?.parents.first().copied();
        let differences = self.repo.objects.differences(parent, Some(commit))?.into_iter();
        Ok(differences.map(move |(path, blobs)| CommittedFile { path, commit, blobs }))
    }

    /// The file before and after the commit.
    pub fn texts_of(&self, file: &CommittedFile) -> Result<[Option<Text>; 2]> {
        Ok([self.repo.objects.text_of(file.blobs[0])?, self.repo.objects.text_of(file.blobs[1])?])
    }

    /// Whether the change to `file` has landed. A merge, a squash, a rebase and a cherry-pick all count.
    pub fn landing_of(&self, lane: &Lane, file: &CommittedFile) -> Result<Landing> {
        let objects = &self.repo.objects;
        let named = if let LandsOn::Trunk(place, _) = lane.fork_info.lands_on { Some(place) } else { None };
        let fork_info = self.lane_set.fork_cache.of(objects, &[file.commit], named)?;
        let is_its_trunk = |it: &&_| Lane::is_comparable_to(it, lane) && it.kind == LaneKind::Trunk;
        let trunk = self.lanes.iter().map(|it| &**it).find(is_its_trunk);
        let Some(trunk) = trunk.filter(|_| fork_info.lands_on == lane.fork_info.lands_on) else {
            return Ok(Landing::Pending);
        };
        Ok(if self.committed_paths(&fork_info)?.contains(&file.path) {
            Landing::Pending
        } else if fork_info.is_ahead && objects.blob(fork_info.fork(), &file.path)? == file.blobs[1] {
            Landing::Undone
        } else {
            Landing::Landed(trunk.name.clone())
        })
    }

    /// The files that a trunk has changed since a moment.
    pub fn changed_on_trunk_since(&self, trunk: &Lane, since: Time) -> Result<Vec<RepoPath>> {
        let Some(tip) = trunk.fork_info.tip() else { return Ok(Vec::new()) };
        Ok(self.repo.objects.differences(self.tip_at(tip, since)?, Some(tip))?.into_keys().collect())
    }

    /// The newest of `tip` and its first parents that was made by `moment`.
    fn tip_at(&self, tip: Id, moment: Time) -> Result<Option<Id>> {
        let (objects, location) = (&self.repo.objects, &self.repo.location);
        let mut next = Some(objects.commit(tip)?);
        while let Some(commit) = next.take_if(|it| location.is_made_after(it.id, it.info.at, moment)) {
            next = objects.parents(&commit)?.into_iter().next();
        }
        Ok(next.map(|commit| commit.id))
    }
}
