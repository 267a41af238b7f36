//! What trials have found, and whether it still describes the lanes as they are now.

use std::collections::HashMap;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::Analysis;
use crate::engine::assess::input::{CrossFile, FailedTrial, SinceTrial, TrialPartner};
use crate::lanes::{Lane, LaneKind, LaneSnapshot, LocalState, Location};
use crate::model::{RepoPath, Time};

/// Written at the end of each trial, and read by every check.
#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct TrialResults {
    pub passes: Vec<TrialResult>,
    pub failures: Vec<TrialResult>,
}

/// One command's result on the merge of a trunk and some lanes.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct TrialResult {
    /// As the user would type it.
    pub command: String,
    pub at: Time,
    pub trunk: String,
    pub trunk_commit: String,
    pub lanes: Vec<TriedLane>,
    /// The id of the merged tree.
    pub tree: String,
    /// Empty for a pass.
    pub output: String,
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct TriedLane {
    pub name: String,
    pub owner: String,
    pub work_hash: u128,
    /// Some of the files that it changed, by which it is later seen to have landed.
    pub paths: Vec<RepoPath>,
    /// Where a failure is shown in this lane's copy. The line counts from 1.
    pub place: Option<(RepoPath, u32)>,
}

impl TrialResults {
    pub fn read(location: &Location) -> Self {
        Self::state(location).get("").unwrap_or_default()
    }

    pub fn state(location: &Location) -> LocalState {
        LocalState::new(location.elbow_dir(), "trial-results")
    }

    /// The passes that hold for the trunk and the lanes as they are now.
    pub fn current_passes(&self, snapshot: &LaneSnapshot) -> Vec<TrialResult> {
        let mut hashes = HashMap::new();
        let mut is_unchanged = |tried: &TriedLane| {
            let hash = || snapshot.work_hash(tried.now(snapshot)?).ok();
            *hashes.entry(tried.name.clone()).or_insert_with(hash) == Some(tried.work_hash)
        };
        let passes = self.passes.iter().filter_map(|pass| self.on_present_trunk(pass, snapshot));
        passes.filter(|pass| !pass.lanes.is_empty() && pass.lanes.iter().all(&mut is_unchanged)).collect()
    }

    /// If the trunk has become exactly what some of a pass's lanes were tried as, the pass holds for the others.
    fn on_present_trunk(&self, pass: &TrialResult, snapshot: &LaneSnapshot) -> Option<TrialResult> {
        let trunk = pass.trunk_lane(snapshot)?;
        let trunk_commit = trunk.commit_ids().pop()?;
        if trunk_commit == pass.trunk_commit {
            return Some(pass.clone());
        }
        let tree = snapshot.tree_id(trunk)?;
        let landed = self.passes.iter().find(|it| {
            it.tree == tree
                && it.trunk_commit == pass.trunk_commit
                && it.lanes.iter().all(|lane| pass.lanes.contains(lane))
        })?;
        let lanes = pass.lanes.iter().filter(|lane| !landed.lanes.contains(lane)).cloned().collect();
        Some(TrialResult { trunk_commit, lanes, ..pass.clone() })
    }
}

impl TrialResult {
    pub fn has(&self, lane: &str) -> bool {
        self.lanes.iter().any(|it| it.name == lane)
    }

    /// Whether a new trial would merge exactly the same work.
    pub fn is_current(&self, snapshot: &LaneSnapshot) -> bool {
        self.trunk_lane(snapshot).is_some_and(|trunk| trunk.commit_ids() == [&*self.trunk_commit])
            && self.lanes.iter().all(|lane| self.since(lane, snapshot) == SinceTrial::Unchanged)
    }

    /// A lane that cannot be read counts as changed, which neither ends a failure nor upholds a pass.
    pub fn since(&self, tried: &TriedLane, snapshot: &LaneSnapshot) -> SinceTrial {
        match tried.now(snapshot) {
            Some(lane) if snapshot.work_hash(lane) == Ok(tried.work_hash) => SinceTrial::Unchanged,
            Some(_) => SinceTrial::Changed,
            None => {
                let trunk = self.trunk_lane(snapshot);
                match trunk.map(|it| snapshot.has_changed_since(it, &self.trunk_commit, &tried.paths)) {
                    Some(Ok(false)) => SinceTrial::Abandoned,
                    _ => SinceTrial::Landed,
                }
            }
        }
    }

    fn trunk_lane<'a>(&self, snapshot: &'a LaneSnapshot) -> Option<&'a Arc<Lane>> {
        snapshot.lanes.iter().find(|it| it.kind == LaneKind::Trunk && it.name == self.trunk)
    }
}

impl TriedLane {
    /// The lane of this name, if it still has work.
    pub fn now<'a>(&self, snapshot: &'a LaneSnapshot) -> Option<&'a Arc<Lane>> {
        let has_work = |lane: &Lane| !snapshot.changed_paths(lane).is_ok_and(|paths| paths.is_empty());
        snapshot.lanes.iter().find(|it| it.kind != LaneKind::Trunk && it.name == self.name && has_work(it))
    }
}

impl Analysis<'_> {
    fn trial_results(&self) -> &TrialResults {
        self.trial_results.get_or_init(|| self.readers.worktree.map(TrialResults::read).unwrap_or_default())
    }

    /// The failures of `lane` whose place is `wanted`. One with a lane that was abandoned is over.
    pub(super) fn failed_trials(&self, lane: &Lane, wanted: impl Fn(&RepoPath) -> bool) -> Vec<FailedTrial> {
        let failed = |result: &TrialResult| {
            let (snapshot, own) =
                (self.snapshot().ok()?, result.lanes.iter().find(|it| it.name == lane.name)?);
            let (path, line) = own.place.clone().filter(|(path, _)| wanted(path))?;
            own.now(snapshot).filter(|now| now.is(lane))?;
            let partner = |it: &TriedLane| {
                let (name, owner, since) = (it.name.clone(), it.owner.clone(), result.since(it, snapshot));
                (since != SinceTrial::Abandoned).then_some(TrialPartner { name, owner, since })
            };
            let trunk = result.trunk_lane(snapshot);
            Some(FailedTrial {
                command: result.command.clone(),
                at: result.at,
                trunk: result.trunk.clone(),
                needs_fetch: trunk.and_then(|it| it.needs_fetch.clone()),
                is_behind: trunk.is_none_or(|it| lane.is_behind(it)),
                output: result.output.clone(),
                path,
                line,
                has_changed: result.since(own, snapshot) == SinceTrial::Changed,
                others: result
                    .lanes
                    .iter()
                    .filter(|it| it.name != lane.name)
                    .map(partner)
                    .collect::<Option<_>>()?,
            })
        };
        self.trial_results().failures.iter().filter_map(failed).collect()
    }

    /// The failures with other lanes that lie in `wanted` files, which this lane need not have changed.
    pub(super) fn failures_together(&self, wanted: impl Fn(&RepoPath) -> bool) -> Vec<FailedTrial> {
        let mut failures = self.lane().map(|lane| self.failed_trials(lane, wanted)).unwrap_or_default();
        failures.retain(|failed| !failed.others.is_empty());
        failures
    }

    pub(super) fn add_failed_trials(&self, cross_file: &mut CrossFile, failures: Vec<FailedTrial>) {
        for failed in failures {
            let saved = self.lane().and_then(|lane| match lane.working_files() {
                Some(worktree) => worktree.read_saved(&failed.path),
                None => self.snapshot()?.read(lane, &failed.path),
            });
            let saved = saved.ok().flatten().unwrap_or_default();
            cross_file.failed_trials.entry(failed.path.clone()).or_insert((saved, Vec::new())).1.push(failed);
        }
    }

    pub(super) fn current_passes(&self) -> Vec<TrialResult> {
        self.snapshot().map(|snapshot| self.trial_results().current_passes(snapshot)).unwrap_or_default()
    }
}
