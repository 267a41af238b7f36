//! How a lane's commits stand to the trunks: which one it forks from, and where.

use std::sync::Arc;

use parking_lot::Mutex;
use serde::{Deserialize, Serialize};

use super::ancestry::{Ancestry, Stretch};
use crate::lanes::cache::disk::{Cache, Table, fingerprint};
use crate::lanes::git::objects::{Commit, Credit, Id, Objects};
use crate::model::{Result, Time};

#[derive(Debug, Default, Serialize, Deserialize)]
pub(crate) struct Course {
    /// Two in mid-merge, none before the first commit.
    pub tips: Vec<Id>,
    pub ground: Ground,
    /// The newest trunk commits that the lane holds, newest first. Several only after merges both ways.
    pub forks: Vec<Id>,
    /// What all of several forks have in common.
    pub below_forks: Option<Id>,
    pub forked_at: Time,
    /// Every trunk commit that is the parent of one of the lane's.
    border: Vec<Id>,
    pub is_ahead: bool,
    /// Of the last commit that is not a merge, if the lane has one of its own; else of the tip.
    pub credit: Credit,
}

/// What a lane is built on. Only lanes on the same ground are compared.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) enum Ground {
    /// The tip of a trunk, with its place among the trunks.
    Trunk(usize, Id),
    /// The oldest commit in sight, in a history that meets no trunk.
    Apart(Id),
    #[default]
    Unborn,
}

impl Course {
    pub fn tip(&self) -> Option<Id> {
        self.tips.first().copied()
    }

    pub fn fork(&self) -> Option<Id> {
        self.forks.first().copied()
    }

    /// The commits that the trunk lacks, each before its parents.
    pub fn commits(&self, objects: &Objects) -> Result<Vec<Arc<Commit>>> {
        let stretch = Stretch::walk(objects, &self.tips, |commit| Ok(self.border.contains(&commit.id)))?;
        Ok(stretch.unwrap_or_default().commits)
    }

    pub fn key(&self) -> u128 {
        fingerprint(&self.tips)
    }
}

/// The courses of any tips against one set of trunks.
pub(crate) struct Courses {
    /// Changes whenever a trunk moves. What is derived from a course is stored under it.
    pub epoch: u128,
    trunks: Vec<(Id, Mutex<Ancestry>)>,
    known: Table<Arc<Course>>,
    times: Table<Time>,
}

impl Courses {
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
        self.times.get_or(fingerprint(&tip), || Ok(objects.commit(tip)?.credit.at))
    }

    /// `named` is the trunk whose name the lane bears, such as a local `2.4.x`.
    pub fn of(&self, objects: &Objects, tips: &[Id], named: Option<usize>) -> Result<Arc<Course>> {
        self.known.get_or(fingerprint(&(tips, named)), || self.chart(objects, tips, named).map(Arc::new))
    }

    fn chart(&self, objects: &Objects, tips: &[Id], named: Option<usize>) -> Result<Course> {
        let Some(&tip) = tips.first() else { return Ok(Course::default()) };
        let trunk = named.map_or_else(|| self.nearest_trunk(objects, tips), Ok)?;
        let walk = || Stretch::walk(objects, tips, |commit| self.holds(objects, trunk, commit));
        // The first walk takes the trunk's past any wrong clock; the second gains from it.
        let stretch = walk()?.map(|_| walk()).transpose()?.flatten();
        let Stretch { mut commits, mut border } = stretch.unwrap_or_default();
        let ground = match self.trunks.get(trunk) {
            Some(&(trunk_tip, _)) if !border.is_empty() => Ground::Trunk(trunk, trunk_tip),
            _ => {
                let oldest = commits.pop().map_or_else(|| objects.commit(tip), Ok)?;
                border = vec![oldest.clone()];
                Ground::Apart(oldest.id)
            }
        };
        let forks = newest_of(objects, &border)?;
        let tip = objects.commit(tip)?;
        let last = commits.iter().find(|commit| commit.parents.len() < 2).unwrap_or(&tip);
        Ok(Course {
            tips: tips.to_vec(),
            ground,
            below_forks: common_ancestor(objects, &forks)?,
            forked_at: forks.first().map(|fork| fork.credit.at).unwrap_or_default(),
            forks: forks.iter().map(|fork| fork.id).collect(),
            border: border.iter().map(|commit| commit.id).collect(),
            is_ahead: !commits.is_empty(),
            credit: Credit { at: tip.credit.at, ..last.credit.clone() },
        })
    }

    /// The first trunk that holds every trunk commit in the lane, so that ties go to the default.
    fn nearest_trunk(&self, objects: &Objects, tips: &[Id]) -> Result<usize> {
        if self.trunks.len() < 2 {
            return Ok(0);
        }
        let holders = |commit: &Commit| {
            (0..self.trunks.len()).map(|trunk| self.holds(objects, trunk, commit)).collect::<Result<Vec<_>>>()
        };
        let stretch = Stretch::walk(objects, tips, |commit| Ok(holders(commit)?.contains(&true)))?;
        let holders = stretch
            .unwrap_or_default()
            .border
            .iter()
            .map(|commit| holders(commit))
            .collect::<Result<Vec<_>>>()?;
        Ok((0..self.trunks.len()).find(|&trunk| holders.iter().all(|held| held[trunk])).unwrap_or(0))
    }

    fn holds(&self, objects: &Objects, trunk: usize, commit: &Commit) -> Result<bool> {
        self.trunks.get(trunk).map_or(Ok(false), |(_, ancestry)| ancestry.lock().holds(objects, commit))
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
    newest.sort_by_key(|commit| commit.credit.at);
    let held = newest.iter().map(|commit| older.holds(objects, commit)).collect::<Result<Vec<_>>>()?;
    Ok(newest.into_iter().zip(held).rev().filter(|(_, held)| !held).map(|(commit, _)| commit).collect())
}

fn common_ancestor(objects: &Objects, forks: &[Arc<Commit>]) -> Result<Option<Id>> {
    let [first, second, ..] = forks else { return Ok(None) };
    let mut ancestry = Ancestry::of([first.id]);
    let stretch = Stretch::walk(objects, &[second.id], |commit| ancestry.holds(objects, commit))?;
    Ok(newest_of(objects, &stretch.unwrap_or_default().border)?.first().map(|commit| commit.id))
}
