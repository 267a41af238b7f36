//! The lanes at one moment, and any file as one of them has it.

use std::collections::{BTreeSet, HashMap};
use std::sync::{Arc, OnceLock};

use parking_lot::Mutex;

use super::cache::disk::fingerprint;
use super::discover::LaneSet;
use super::git::similarity::Renames;
use super::git::status::read_index;
use super::git::working_copy::holds_file;
use super::repository::RepoState;
use super::{Drafts, Lane, LaneProblem, Location, Text};
use crate::model::{Error, ErrorCode, RepoPath, Result, Time};

pub struct LaneSnapshot {
    pub me: Arc<Lane>,
    /// Mine, the other worktrees, the trunks, branches, then teammates. A branch whose work has all
    /// landed by a squash or a rebase is still here, with no changed paths.
    pub lanes: Vec<Arc<Lane>>,
    pub problems: Vec<LaneProblem>,
    pub fetched_at: Option<Time>,
    pub(super) repo: Arc<RepoState>,
    pub(super) lane_set: Arc<LaneSet>,
    scans: Mutex<HashMap<u128, Arc<LaneScans>>>,
}

impl Drop for LaneSnapshot {
    fn drop(&mut self) {
        self.lane_set.save();
    }
}

/// What takes a look at a whole lane, and so is done once in a survey.
#[derive(Default)]
pub(super) struct LaneScans {
    index: OnceLock<Result<Arc<gix::index::File>>>,
    pub status: OnceLock<Result<Arc<BTreeSet<RepoPath>>>>,
    pub amended_at: OnceLock<Option<Time>>,
    pub uncommitted_renames: OnceLock<Result<Arc<Renames>>>,
    pub changed_paths: OnceLock<Result<Arc<Vec<RepoPath>>>>,
}

impl LaneSnapshot {
    pub(super) fn new(
        repo: Arc<RepoState>,
        lane_set: Arc<LaneSet>,
        mut problems: Vec<LaneProblem>,
        fetched_at: Option<Time>,
    ) -> Self {
        problems.extend_from_slice(&lane_set.problems);
        let (me, lanes) = (lane_set.me.clone(), lane_set.lanes.clone());
        Self { me, lanes, problems, fetched_at, repo, lane_set, scans: Mutex::default() }
    }

    /// Any file as `lane` has it, saved or not.
    pub fn read(&self, lane: &Lane, path: &RepoPath) -> Result<Option<Text>> {
        match self.current_at(lane, path, &Drafts::live(&self.repo.location))?.text {
            Some(text) if text.is_placeholder() => {
                Err(Error::new(ErrorCode::NotText, format!("{path} is binary or too large")))
            }
            text => Ok(text),
        }
    }

    /// All files that `lane` has, in order.
    pub fn paths(&self, lane: &Lane) -> Result<Vec<RepoPath>> {
        let mut paths: BTreeSet<_> =
            self.repo.objects.differences(None, lane.fork_info.tip())?.into_keys().collect();
        if let Some(location) = lane.files() {
            for path in self.status(lane)?.iter() {
                if holds_file(location, path) {
                    paths.insert(path.clone());
                } else {
                    paths.remove(path);
                }
            }
            paths.extend(Drafts::paths(location));
        }
        Ok(paths.into_iter().collect())
    }

    /// Stays the same while the own work of a lane with no worktree does, as `seen_from` sees it.
    pub fn history_key(&self, lane: &Lane, seen_from: &Lane) -> Option<u128> {
        let history = (
            self.lane_set.fork_cache.epoch,
            lane.kind as u8,
            lane.fork_info.key(),
            seen_from.fork_info.key(),
        );
        (lane.worktree.is_none() && lane.teammate.is_none()).then(|| fingerprint(&history))
    }

    pub(super) fn scans(&self, lane: &Lane) -> Arc<LaneScans> {
        self.scans.lock().entry(lane.key).or_default().clone()
    }

    pub(super) fn index(&self, lane: &Lane, location: &Location) -> Result<Arc<gix::index::File>> {
        self.scans(lane)
            .index
            .get_or_init(|| read_index(&location.git_dir.join("index")).map(Arc::new))
            .clone()
    }

    pub(super) fn status(&self, lane: &Lane) -> Result<Arc<BTreeSet<RepoPath>>> {
        let Some(location) = lane.files() else { return Ok(Arc::default()) };
        self.scans(lane)
            .status
            .get_or_init(|| self.repo.status(location, lane.fork_info.tip()).map(Arc::new))
            .clone()
    }
}
