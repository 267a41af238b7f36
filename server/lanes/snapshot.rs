//! The lanes at one moment, and any file as one of them has it.

use std::collections::{BTreeSet, HashMap};
use std::sync::{Arc, OnceLock};

use parking_lot::Mutex;

use super::cache::disk::fingerprint;
use super::discover::Roster;
use super::git::similarity::Renames;
use super::git::status::read_index;
use super::git::working_copy::holds_file;
use super::repository::Store;
use super::{Drafts, Lane, Location, Text, Trouble};
use crate::model::{Error, ErrorCode, RepoPath, Result, Time};

pub struct Survey {
    pub me: Arc<Lane>,
    /// Mine, the other worktrees, the trunks, branches, then teammates. A branch whose work has all
    /// landed by a squash or a rebase is still here, with no changed paths.
    pub lanes: Vec<Arc<Lane>>,
    pub troubles: Vec<Trouble>,
    pub fetched_at: Option<Time>,
    pub(super) store: Arc<Store>,
    pub(super) roster: Arc<Roster>,
    listings: Mutex<HashMap<u128, Arc<Listings>>>,
}

impl Drop for Survey {
    fn drop(&mut self) {
        self.roster.save();
    }
}

/// What takes a look at a whole lane, and so is done once in a survey.
#[derive(Default)]
pub(super) struct Listings {
    index: OnceLock<Result<Arc<gix::index::File>>>,
    pub status: OnceLock<Result<Arc<BTreeSet<RepoPath>>>>,
    pub amended_at: OnceLock<Option<Time>>,
    pub uncommitted_renames: OnceLock<Result<Arc<Renames>>>,
    pub changed_paths: OnceLock<Result<Arc<Vec<RepoPath>>>>,
}

impl Survey {
    pub(super) fn new(
        store: Arc<Store>,
        roster: Arc<Roster>,
        mut troubles: Vec<Trouble>,
        fetched_at: Option<Time>,
    ) -> Self {
        troubles.extend_from_slice(&roster.troubles);
        let (me, lanes) = (roster.me.clone(), roster.lanes.clone());
        Self { me, lanes, troubles, fetched_at, store, roster, listings: Mutex::default() }
    }

    /// Any file as `lane` has it, saved or not.
    pub fn read(&self, lane: &Lane, path: &RepoPath) -> Result<Option<Text>> {
        match self.current_at(lane, path, &Drafts::live(&self.store.location))?.text {
            Some(text) if text.stands_in() => {
                Err(Error::new(ErrorCode::NotText, format!("{path} is binary or too large")))
            }
            text => Ok(text),
        }
    }

    /// All files that `lane` has, in order.
    pub fn paths(&self, lane: &Lane) -> Result<Vec<RepoPath>> {
        let mut paths: BTreeSet<_> =
            self.store.objects.differences(None, lane.course.tip())?.into_keys().collect();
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
        let history = (self.roster.courses.epoch, lane.kind as u8, lane.course.key(), seen_from.course.key());
        (lane.worktree.is_none() && lane.teammate.is_none()).then(|| fingerprint(&history))
    }

    pub(super) fn listings(&self, lane: &Lane) -> Arc<Listings> {
        self.listings.lock().entry(lane.key).or_default().clone()
    }

    pub(super) fn index(&self, lane: &Lane, location: &Location) -> Result<Arc<gix::index::File>> {
        self.listings(lane)
            .index
            .get_or_init(|| read_index(&location.git_dir.join("index")).map(Arc::new))
            .clone()
    }

    pub(super) fn status(&self, lane: &Lane) -> Result<Arc<BTreeSet<RepoPath>>> {
        let Some(location) = lane.files() else { return Ok(Arc::default()) };
        self.listings(lane)
            .status
            .get_or_init(|| self.store.status(location, lane.course.tip()).map(Arc::new))
            .clone()
    }
}
