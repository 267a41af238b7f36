//! Decides which lanes a trial takes. Code that came from elsewhere runs only if the user names its lane.

use std::collections::HashMap;
use std::sync::Arc;

use rayon::prelude::*;
use serde::Serialize;

use super::Request;
use super::repository::{Merge, TrialRepository};
use crate::engine::Analysis;
use crate::lanes::{Lane, LaneKind, LaneSnapshot, MadeHere};
use crate::model::ledger::Attempts;
use crate::model::{Error, ErrorCode, RepoPath, Result};

/// A lane's work at the start of a trial.
#[derive(Clone)]
pub struct Work {
    pub name: String,
    pub lane: Arc<Lane>,
    /// In the trial's repository, with uncommitted work included.
    pub commit: String,
    pub hash: u128,
    pub paths: Arc<Vec<RepoPath>>,
}

#[derive(Clone, PartialEq, Serialize)]
pub struct LeftOut {
    pub lane: String,
    pub reason: String,
    /// The user named it or stands in it, or it could not be read. So the trial is not the one that they asked for.
    #[serde(skip)]
    pub was_asked_for: bool,
}

#[derive(Default)]
pub struct Selection {
    /// Mine first. Git merges each of them with the trunk.
    pub taken: Vec<Work>,
    pub left_out: Vec<LeftOut>,
}

/// The work of the lanes that the user asked for, as it was at that moment. A later trial of the same watch
/// falls back on it for a lane that holds someone else's commits.
pub type Consented = HashMap<String, Work>;

pub const NOT_MADE_HERE: &str = "it has commits that were not made here; name it to run them";

pub struct Selector<'a> {
    pub snapshot: &'a LaneSnapshot,
    pub repository: &'a TrialRepository,
    pub trunk_commit: &'a str,
    pub candidates: Vec<(Arc<Lane>, bool)>,
    pub request: &'a Request,
    pub attempts: Attempts,
    /// `None` in the trial that the user asked for directly.
    pub consented: Option<&'a Consented>,
}

/// My lane and the named ones, or else all that land on my trunk, each with whether it was asked for.
pub fn candidates(analysis: &Analysis, request: &Request) -> Result<Vec<(Arc<Lane>, bool)>> {
    let (snapshot, named) = (analysis.snapshot()?, &request.lanes);
    let is_first = !request.in_steps && (!request.only_named || named.contains(&snapshot.me.name));
    let mut lanes = Vec::from_iter(is_first.then(|| (snapshot.me.clone(), true)));
    for name in named {
        if *name == snapshot.me.name {
            lanes.push((snapshot.me.clone(), true));
            continue;
        }
        // The author of a commit chooses the name of its owner, so that name is no consent to run a lane.
        lanes.extend(lanes_named(analysis, name)?.into_iter().map(|lane| {
            let is_named = lane.name == *name;
            (lane, is_named)
        }));
    }
    if named.is_empty() {
        let others =
            snapshot.lanes.iter().filter(|lane| lane.is_comparable_to(&snapshot.me) && !lane.is_dormant());
        lanes.extend(others.map(|lane| (lane.clone(), false)));
    }
    let mut distinct: Vec<(Arc<Lane>, bool)> = Vec::new();
    for (lane, is_named) in lanes.into_iter().filter(|(lane, _)| lane.kind != LaneKind::Trunk) {
        if !distinct.iter().any(|(known, _)| known.is(&lane)) {
            distinct.push((lane, is_named));
        }
    }
    Ok(distinct)
}

/// A lane of exactly this name, else any revision, such as a branch that is too old to be a lane.
pub fn lanes_named(analysis: &Analysis, name: &str) -> Result<Vec<Arc<Lane>>> {
    match analysis.lanes_named(name) {
        Ok(lanes) if lanes[0].name == name => Ok(lanes),
        inexact => analysis.snapshot()?.lane_at(name).map(|lane| vec![lane]).or(inexact),
    }
}

impl Selector<'_> {
    pub fn select(&self) -> Result<Selection> {
        let mut made_here = MadeHere::read(self.snapshot);
        let lanes = &self.candidates;
        let lanes: Vec<_> =
            lanes.iter().map(|(lane, is_named)| (lane, *is_named, made_here.lane(lane))).collect();
        let works: Vec<_> =
            lanes.par_iter().map(|&(lane, is_named, is_own)| self.work(lane, is_named, is_own)).collect();
        let mut selection = Selection::default();
        let (mut earlier, has_names) = (self.trunk_commit.to_owned(), !self.request.lanes.is_empty());
        for (&(lane, is_named, _), work) in lanes.iter().zip(works) {
            let is_alternative = |it: &Work| self.attempts.are_alternatives(&it.name, &lane.name);
            let work = match work {
                Ok(None) => continue,
                Ok(Some(_)) if selection.taken.iter().any(is_alternative) => {
                    let task = self.attempts.task_of(&lane.name).unwrap_or_default();
                    Err(Error::bad_input(format!("another attempt at {task}")))
                }
                Ok(Some(work)) => self.conflict(&work, &earlier)?.map_or(Ok(work), Err),
                Err(reason) => Err(reason),
            };
            match work {
                Ok(work) => {
                    // Named lanes are to be tried with mine, and a step with all before it. Others may go into groups.
                    if (self.request.in_steps || (has_names && lane.is(&self.snapshot.me)))
                        && let Merge::Clean { commit, .. } = self.repository.merge(&earlier, &work.commit)?
                    {
                        earlier = commit;
                    }
                    selection.taken.push(work);
                }
                Err(Error { code, message: reason, .. }) => {
                    let was_asked_for = is_named || has_names || code != ErrorCode::BadInput;
                    selection.left_out.push(LeftOut { lane: lane.name.clone(), reason, was_asked_for });
                }
            }
        }
        Ok(selection)
    }

    /// `None` for a lane with no work. The error is the reason to leave the lane out: bad input if a rule does so.
    fn work(&self, lane: &Arc<Lane>, is_named: bool, is_own: bool) -> Result<Option<Work>> {
        let paths = self.snapshot.changed_paths(lane)?;
        let refuse = |reason: &str| Err(Error::bad_input(reason));
        match self.consented {
            _ if paths.is_empty() => Ok(None),
            _ if lane.teammate.is_some() => refuse("its work is on a teammate's machine"),
            _ if !lane.is_comparable_to(&self.snapshot.me) => {
                refuse(&format!("it does not land on {}", self.snapshot.me.trunk))
            }
            Some(earlier) if !is_own && is_named => {
                earlier.get(&lane.name).map_or_else(|| refuse(NOT_MADE_HERE), |work| Ok(Some(work.clone())))
            }
            _ if !is_own && !is_named && !self.request.lanes.is_empty() => refuse(&format!(
                "it has commits that were not made here; to run them, name it in full as {}",
                lane.name
            )),
            _ if !is_own && !is_named => refuse(NOT_MADE_HERE),
            _ => {
                // The hash comes first. If the lane changes in between, the result then counts as outdated.
                let hash = self.snapshot.work_hash(lane)?;
                let commit = self.repository.commit_of(lane, &*self.snapshot.touched_paths(lane)?)?;
                Ok(Some(Work { name: lane.name.clone(), lane: lane.clone(), commit, hash, paths }))
            }
        }
    }

    /// `earlier` is the merge of the lanes that this one must be tried with.
    fn conflict(&self, work: &Work, earlier: &str) -> Result<Option<Error>> {
        let me = &self.snapshot.me;
        let others = if self.request.in_steps { "a lane before it" } else { &me.name };
        for (commit, name) in [(self.trunk_commit, &*me.trunk), (earlier, others)] {
            if let Merge::Conflict(path) = self.repository.merge(commit, &work.commit)? {
                return Ok(Some(Error::bad_input(format!("it conflicts with {name} in {path}"))));
            }
        }
        Ok(None)
    }
}
