//! How a lane's commits stand to the trunks: which one it forks from, and where.

use std::sync::Arc;

use parking_lot::Mutex;
use serde::{Deserialize, Serialize};

use super::ancestry::{Ancestry, CommitRange};
use crate::lanes::cache::disk::{Cache, Table, fingerprint};
use crate::lanes::git::objects::{Commit, CommitInfo, Id, Objects};
use crate::model::{Result, Time};

#[derive(Debug, Default, Serialize, Deserialize)]
pub(crate) struct ForkInfo {
    /// Two in mid-merge, none before the first commit.
    pub tips: Vec<Id>,
    pub lands_on: LandsOn,
    /// The newest trunk commits that the lane holds, newest first. Several only after merges both ways.
    pub forks: Vec<Id>,
    /// What all of several forks have in common.
    pub below_forks: Option<Id>,
    pub forked_at: Time,
    /// Every trunk commit that is the parent of one of the lane's.
    boundary: Vec<Id>,
    pub is_ahead: bool,
    /// Of the last commit that is not a merge, if the lane has one of its own; else of the tip.
    pub info: CommitInfo,
}

/// What a lane is built on. Only lanes on the same ground are compared.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) enum LandsOn {
    /// The tip of a trunk, with its place among the trunks.
    Trunk(usize, Id),
    /// The oldest commit in sight, in a history that meets no trunk.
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
        let range = CommitRange::walk(objects, &self.tips, |commit| Ok(self.boundary.contains(&commit.id)))?;
        Ok(range.unwrap_or_default().commits)
    }

    pub fn key(&self) -> u128 {
        fingerprint(&(&self.tips, self.lands_on))
    }
}

/// The courses of any tips against one set of trunks.
pub(crate) struct ForkCache {
    /// Changes whenever a trunk moves. What is derived from a course is stored under it.
    pub epoch: u128,
    trunks: Vec<(Id, Mutex<Ancestry>)>,
    known: Table<Arc<ForkInfo>>,
    times: Table<Time>,
}

impl ForkCache {
    /// The default trunk comes first.
    pub fn new(cache: &Cache, trunks: &[Id], epoch: u128) -> Self {
        let trunks = trunks.iter().map(|&tip| (tip, Ancestry::of([tip]).into())).collect();
        Self {
            epoch,
            trunks,
            known: Table::load(cache, "courses", epoch),
            times: Table::load(cache, "times", 0),
        }
    }

    pub fn save(&self) {
        self.known.save();
        self.times.save();
    }

    pub fn committed_at(&self, objects: &Objects, tip: Id) -> Result<Time> {
        self.times.get_or(fingerprint(&tip), || Ok(objects.commit(tip)?.info.at))
    }

    /// `named` is the trunk whose name the lane bears, such as a local `2.4.x`.
    pub fn of(&self, objects: &Objects, tips: &[Id], named: Option<usize>) -> Result<Arc<ForkInfo>> {
        self.known.get_or(fingerprint(&(tips, named)), || self.compute(objects, tips, named).map(Arc::new))
    }

    fn compute(&self, objects: &Objects, tips: &[Id], named: Option<usize>) -> Result<ForkInfo> {
        let Some(&tip) = tips.first() else { return Ok(ForkInfo::default()) };
        let trunk = named.map_or_else(|| self.nearest_trunk(objects, tips), Ok)?;
        let walk = || CommitRange::walk(objects, tips, |commit| self.contains(objects, trunk, commit));
        // The first walk takes the trunk's past any wrong clock; the second gains from it.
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
        let tip = objects.commit(tip)?;
        let last = commits.iter().find(|commit| commit.parents.len() < 2).unwrap_or(&tip);
        Ok(ForkInfo {
            tips: tips.to_vec(),
            lands_on,
            below_forks: common_ancestor(objects, &forks)?,
            forked_at: forks.first().map(|fork| fork.info.at).unwrap_or_default(),
            forks: forks.iter().map(|fork| fork.id).collect(),
            boundary: boundary.iter().map(|commit| commit.id).collect(),
            is_ahead: !commits.is_empty(),
            info: CommitInfo { at: tip.info.at, ..last.info.clone() },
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

/// Those of `commits` that no other of them holds, newest first.
fn newest_of(objects: &Objects, commits: &[Arc<Commit>]) -> Result<Vec<Arc<Commit>>> {
    if commits.len() < 2 {
        return Ok(commits.to_vec());
    }
    let parents = commits.iter().map(|commit| objects.parents(commit)).collect::<Result<Vec<_>>>()?;
    let mut older = Ancestry::of(parents.iter().flatten().map(|parent| parent.id));
    let mut newest = commits.to_vec();
    newest.sort_by_key(|commit| commit.info.at);
    let held = newest.iter().map(|commit| older.contains(objects, commit)).collect::<Result<Vec<_>>>()?;
    Ok(newest.into_iter().zip(held).rev().filter(|(_, held)| !held).map(|(commit, _)| commit).collect())
}

fn common_ancestor(objects: &Objects, forks: &[Arc<Commit>]) -> Result<Option<Id>> {
    let [first, second, ..] = forks else { return Ok(None) };
    let mut ancestry = Ancestry::of([first.id]);
    let range = CommitRange::walk(objects, &[second.id], |commit| ancestry.contains(objects, commit))?;
    Ok(newest_of(objects, &range.unwrap_or_default().boundary)?.first().map(|commit| commit.id))
}
