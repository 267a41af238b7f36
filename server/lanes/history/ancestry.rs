//! Whether a commit is reachable from some tips, found by walking back no further than each question needs.

use std::collections::{BinaryHeap, HashSet};
use std::sync::Arc;

use crate::lanes::git::objects::{Commit, Id, Objects};
use crate::model::{Result, Time, limits};

/// One walk answers for any number of lanes.
pub(crate) struct Ancestry {
    reached: HashSet<Id>,
    frontier: BinaryHeap<(Time, Id)>,
    /// The times of the last five commits visited. As in git, the walk stops only after several in a row are older than
    /// the commit sought, since one clock may be wrong.
    last_passed: [Time; 5],
}

impl Ancestry {
    pub fn of(tips: impl IntoIterator<Item = Id>) -> Self {
        let reached: HashSet<_> = tips.into_iter().collect();
        Self {
            frontier: reached.iter().map(|&tip| (Time(i64::MAX), tip)).collect(),
            reached,
            last_passed: [Time(i64::MAX); 5],
        }
    }

    /// Whether `commit` is reachable from the tips. A long run of commits with wrong dates can hide it, until a later
    /// call walks past them.
    pub fn contains(&mut self, objects: &Objects, commit: &Commit) -> Result<bool> {
        while !self.reached.contains(&commit.id) {
            let is_in_reach =
                |time: &Time| self.last_passed.iter().chain([time]).any(|&time| time >= commit.info.at);
            let Some(&(_, newest)) = self.frontier.peek().filter(|(time, _)| is_in_reach(time)) else {
                return Ok(false);
            };
            let newest = objects.commit(newest)?;
            let parents = objects.parents(&newest)?;
            self.frontier.pop();
            self.last_passed.rotate_right(1);
            self.last_passed[0] = newest.info.at;
            for parent in parents {
                if self.reached.insert(parent.id) {
                    self.frontier.push((parent.info.at, parent.id));
                }
            }
        }
        Ok(true)
    }
}

/// The commits from some tips back to a boundary, as `git rev-list --boundary` lists them.
#[derive(Default)]
pub(crate) struct CommitRange {
    /// Every commit comes before its parents.
    pub commits: Vec<Arc<Commit>>,
    pub boundary: Vec<Arc<Commit>>,
}

impl CommitRange {
    /// `None` if the boundary is more than [`limits::LANE_COMMITS_MAX`] commits away.
    pub fn walk(
        objects: &Objects,
        tips: &[Id],
        mut is_boundary: impl FnMut(&Commit) -> Result<bool>,
    ) -> Result<Option<Self>> {
        let (mut range, mut seen) = (Self::default(), HashSet::new());
        let mut pending =
            tips.iter().map(|&tip| Ok((objects.commit(tip)?, false))).collect::<Result<Vec<_>>>()?;
        while let Some((commit, parents_are_done)) = pending.pop() {
            if parents_are_done {
                range.commits.push(commit);
            } else if !seen.insert(commit.id) {
                continue;
            } else if seen.len() > limits::LANE_COMMITS_MAX {
                return Ok(None);
            } else if is_boundary(&commit)? {
                range.boundary.push(commit);
            } else {
                let parents = objects.parents(&commit)?;
                pending.push((commit, true));
                pending.extend(parents.into_iter().map(|parent| (parent, false)));
            }
        }
        range.commits.reverse();
        Ok(Some(range))
    }
}

/// Whether `commit` was made on the branch at `tip`, and not merged into it.
pub(crate) fn is_first_parent(objects: &Objects, tip: Id, commit: &Commit) -> Result<bool> {
    let mut next = Some(objects.commit(tip)?);
    while let Some(current) = next.filter(|it| it.info.at + limits::CLOCK_SLACK >= commit.info.at) {
        if current.id == commit.id {
            return Ok(true);
        }
        next = objects.parents(&current)?.into_iter().next();
    }
    Ok(false)
}
