//! Which trunk a lane forks from, and at which commit.

use std::sync::{Arc, OnceLock};

use parking_lot::Mutex;
use serde::{Deserialize, Serialize};

use super::ancestry::{Ancestry, CommitRange, is_first_parent};
use super::merged_base::{merged_base, newest_of};
use crate::lanes::cache::disk::{Cache, Table, fingerprint};
use crate::lanes::git::objects::{Commit, CommitInfo, Id, Objects};
use crate::model::{Result, Time};

#[derive(Debug, Default, Serialize, Deserialize)]
pub(crate) struct ForkInfo {
    /// The lane's tip. There are two during a merge, and none before the first commit.
    pub tips: Vec<Id>,
    pub lands_on: LandsOn,
    /// The newest trunk commits that the lane holds, newest first. Several only after merges both ways.
    pub forks: Vec<Id>,
    /// The commit that own work is measured from: the fork, or the merge of several.
    pub base: Option<Id>,
    pub forked_at: Time,
    /// Every trunk commit that is the parent of one of the lane's.
    boundary: Vec<Id>,
    /// The own commits that follow no other own commit.
    first_commits: Vec<Id>,
    pub is_ahead: bool,
    pub commit_count: usize,
    /// The author and subject of the last own commit that is not a merge, else those of the tip. The time is the tip's.
    pub info: CommitInfo,
    #[serde(skip)]
    commits: OnceLock<Vec<Arc<Commit>>>,
}

/// What a lane is built on. Two lanes are compared only if this is equal.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) enum LandsOn {
    /// A trunk: its index among the trunks, and its tip.
    Trunk(usize, Id),
    /// A history that meets no trunk, identified by the oldest commit that the walk reached.
    Unrelated(Id),
    #[default]
    Unborn,
}

impl ForkInfo {
    pub fn tip(&self) -> Option<Id> {
        self.tips.first().copied()
    }

    pub fn fork(&self) -> Option<Id> {
        self.forks.first().copied()
    }

    /// The commits that the trunk lacks, each before its parents.
    pub fn commits(&self, objects: &Objects) -> Result<Vec<Arc<Commit>>> {
        if let Some(commits) = self.commits.get() {
            return Ok(commits.clone());
        }
        let range = CommitRange::walk(objects, &self.tips, |commit| Ok(self.boundary.contains(&commit.id)))?;
        Ok(self.commits.get_or_init(|| range.unwrap_or_default().commits).clone())
    }

    /// Whether both lanes have a commit that the trunk lacks.
    pub fn shares_commits_with(&self, other: &Self) -> bool {
        self.first_commits.iter().any(|id| other.first_commits.contains(id))
    }

    pub fn key(&self) -> u128 {
        fingerprint(&(&self.tips, self.lands_on))
    }
}

/// Finds and caches the [`ForkInfo`] of any tips, for one set of trunks.
pub(crate) struct ForkCache {
    /// Changes whenever a trunk moves. It is part of the key of all that is derived from a [`ForkInfo`].
    pub epoch: u128,
    trunks: Vec<(Id, Mutex<Ancestry>)>,
    known: Table<Arc<ForkInfo>>,
    times: Table<Time>,
    reaches: Table<Vec<Reaches>>,
}

/// Whether a commit is in a trunk's history, and how it came there.
#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
pub(crate) enum Reaches {
    No,
    ByMerge,
    /// It was committed on that trunk.
    ByFirstParents,
}

impl ForkCache {
    /// The default trunk comes first.
    pub fn new(cache: &Cache, trunks: &[Id], epoch: u128) -> Self {
        let trunks = trunks.iter().map(|&tip| (tip, Ancestry::of([tip]).into())).collect();
        Self {
            epoch,
            trunks,
            known: Table::load(cache, "forks", epoch),
            times: Table::load(cache, "times", 0),
            reaches: Table::load(cache, "reaches", epoch),
        }
    }

    pub fn save(&self) {
        self.known.save();
        self.times.save();
        self.reaches.save();
    }

    /// How each trunk reaches a commit of the default trunk. The answers are exact only if another trunk has it.
    pub fn trunks_reaching(&self, objects: &Objects, commit: Id) -> Result<Vec<Reaches>> {
        self.reaches.get_or(fingerprint(&commit), || {
            let (commit, mut all) = (objects.commit(commit)?, vec![Reaches::No; self.trunks.len()]);
            for (index, (tip, _)) in self.trunks.iter().enumerate().rev() {
                let is_needed = index > 0 || all.iter().any(|&it| it != Reaches::No);
                if is_needed && self.contains(objects, index, &commit)? {
                    let is_direct = is_first_parent(objects, *tip, &commit)?;
                    all[index] = if is_direct { Reaches::ByFirstParents } else { Reaches::ByMerge };
                }
            }
            Ok(all)
        })
    }

    pub fn committed_at(&self, objects: &Objects, tip: Id) -> Result<Time> {
        self.times.get_or(fingerprint(&tip), || Ok(objects.commit(tip)?.info.at))
    }

    /// `named` is the index of the lane's trunk if that is already known, as for a local branch `2.4.x`. Otherwise the
    /// nearest trunk is taken.
    pub fn of(&self, objects: &Objects, tips: &[Id], named: Option<usize>) -> Result<Arc<ForkInfo>> {
        let fork_info = self
            .known
            .get_or(fingerprint(&(tips, named)), || self.compute(objects, tips, named).map(Arc::new))?;
        // A merged base is not in the cache, so each process makes it again.
        merged_base(objects, &fork_info.forks)?;
        Ok(fork_info)
    }

    fn compute(&self, objects: &Objects, tips: &[Id], named: Option<usize>) -> Result<ForkInfo> {
        let Some(&tip) = tips.first() else { return Ok(ForkInfo::default()) };
        let trunk = named.map_or_else(|| self.nearest_trunk(objects, tips), Ok)?;
        let walk = || CommitRange::walk(objects, tips, |commit| self.contains(objects, trunk, commit));
        // A commit with a wrong date can hide a trunk commit from the first walk. That walk extends the trunk's
        // [`Ancestry`] past the wrong date, so the second walk finds it.
        let range = walk()?.map(|_| walk()).transpose()?.flatten();
        let CommitRange { mut commits, mut boundary } = range.unwrap_or_default();
        let lands_on = match self.trunks.get(trunk) {
            Some(&(trunk_tip, _)) if !boundary.is_empty() => LandsOn::Trunk(trunk, trunk_tip),
            _ => {
                let oldest = commits.pop().map_or_else(|| objects.commit(tip), Ok)?;
                boundary = vec![oldest.clone()];
                LandsOn::Unrelated(oldest.id)
            }
        };
        let forks = newest_of(objects, &boundary)?;
        let fork_ids: Vec<_> = forks.iter().map(|fork| fork.id).collect();
        let tip = objects.commit(tip)?;
        let last = commits.iter().find(|commit| commit.parents.len() < 2).unwrap_or(&tip);
        let boundary: Vec<_> = boundary.iter().map(|commit| commit.id).collect();
        let first_commits = commits.iter().filter(|it| it.parents.iter().all(|id| boundary.contains(id)));
        Ok(ForkInfo {
            tips: tips.to_vec(),
            lands_on,
            base: merged_base(objects, &fork_ids)?,
            forked_at: forks.first().map(|fork| fork.info.at).unwrap_or_default(),
            forks: fork_ids,
            first_commits: first_commits.map(|commit| commit.id).collect(),
            boundary,
            is_ahead: !commits.is_empty(),
            commit_count: commits.len(),
            info: CommitInfo { at: tip.info.at, ..last.info.clone() },
            commits: OnceLock::new(),
        })
    }

    /// The first trunk that holds every trunk commit in the lane, so that ties go to the default.
    fn nearest_trunk(&self, objects: &Objects, tips: &[Id]) -> Result<usize> {
        if self.trunks.len() < 2 {
            return Ok(0);
        }
        let holders = |commit: &Commit| {
            (0..self.trunks.len())
                .map(|trunk| self.contains(objects, trunk, commit))
                .collect::<Result<Vec<_>>>()
        };
        let range = CommitRange::walk(objects, tips, |commit| Ok(holders(commit)?.contains(&true)))?;
        let holders = range
            .unwrap_or_default()
            .boundary
            .iter()
            .map(|commit| holders(commit))
            .collect::<Result<Vec<_>>>()?;
        Ok((0..self.trunks.len()).find(|&trunk| holders.iter().all(|held| held[trunk])).unwrap_or(0))
    }

    fn contains(&self, objects: &Objects, trunk: usize, commit: &Commit) -> Result<bool> {
        self.trunks.get(trunk).map_or(Ok(false), |(_, ancestry)| ancestry.lock().contains(objects, commit))
    }
}
