//! What trials and the landing plan ask about a whole lane: its commits, its age, and what it is stacked on.

pub mod made_here;

use std::collections::{BTreeSet, HashMap};

use self::made_here::committed_on;
use crate::lanes::cache::disk::fingerprint;
use crate::lanes::compare::snapshot::LaneSnapshot;
use crate::lanes::git::location::Location;
use crate::lanes::git::objects::Id;
use crate::lanes::lane::{Lane, LaneKind};
use crate::lanes::parallel::par_map;
use crate::model::ledger::State;
use crate::model::{RepoPath, Result, Time};

impl Lane {
    /// The full id of its last commit, and in the middle of a merge also that of the other side.
    pub fn commit_ids(&self) -> Vec<String> {
        self.fork_info.tips.iter().map(|tip| tip.to_git().to_string()).collect()
    }

    /// Its worktree, unless git is stepping through other commits there.
    pub fn working_files(&self) -> Option<&Location> {
        self.files()
    }
}

impl LaneSnapshot {
    pub fn trunk_of(&self, lane: &Lane) -> Option<&Lane> {
        self.lanes.iter().find(|it| it.kind == LaneKind::Trunk && it.name == lane.trunk).map(AsRef::as_ref)
    }

    /// A hash of the lane's saved work. Committing that work does not change it.
    pub fn work_hash(&self, lane: &Lane) -> Result<u128> {
        let committed = self.committed_paths(&lane.fork_info)?;
        let mut files = Vec::new();
        for path in self.changed_paths(lane)?.iter() {
            let saved = self.current_at(lane, path, &[])?;
            if saved.state == State::Uncommitted || committed.contains(path) {
                files.push((path.clone(), saved.text.map(|text| text.hash())));
            }
        }
        Ok(fingerprint(&files))
    }

    /// Whether a merge of the lane's branch would miss some of its saved work.
    pub fn has_uncommitted_work(&self, lane: &Lane) -> bool {
        let is_uncommitted =
            |path: &RepoPath| self.current_at(lane, path, &[]).is_ok_and(|it| it.state == State::Uncommitted);
        self.status(lane).is_ok_and(|paths| paths.iter().any(is_uncommitted))
    }

    /// Whether `trunk` has changed every one of `paths` since the commit `earlier`.
    pub fn has_changed_since(&self, trunk: &Lane, earlier: &str, paths: &[RepoPath]) -> Result<bool> {
        let changed = self.repo.objects.differences(Id::parse(earlier), trunk.fork_info.tip())?;
        Ok(paths.iter().all(|path| changed.contains_key(path)))
    }

    /// When the lane's oldest commit was written. A lane with no commit began with its first changed file.
    pub fn started_at(&self, lane: &Lane) -> Option<Time> {
        let commits = lane.fork_info.commits(&self.repo.objects).ok()?;
        let first_change = || {
            let since = |path| self.since(lane, path, &self.side(lane, path, &[]).ok()?);
            self.changed_paths(lane).ok()?.iter().filter_map(since).min()
        };
        commits.iter().map(|commit| commit.authored_at).min().or_else(first_change)
    }

    /// For each of `lanes`, the indices of those that it is stacked on: it holds their last commit below its
    /// own work, or a commit that was made on their branch.
    pub fn stack_parents(&self, lanes: &[&Lane]) -> Vec<BTreeSet<usize>> {
        let commits = par_map(lanes, |lane| lane.fork_info.commits(&self.repo.objects).unwrap_or_default());
        let made = par_map(lanes, |lane| committed_on(&self.repo.location, lane));
        let mut holders: HashMap<Id, Vec<usize>> = HashMap::new();
        for (index, commits) in commits.iter().enumerate() {
            commits.iter().for_each(|commit| holders.entry(commit.id).or_default().push(index));
        }
        let mut parents = vec![BTreeSet::new(); lanes.len()];
        for (parent, lane) in lanes.iter().enumerate() {
            let tip = lane.fork_info.tip();
            for commit in made[parent].iter().chain(&tip) {
                let is_child = |&&child: &&usize| {
                    let is_level = lanes[child].fork_info.tip() == tip && !made[parent].contains(commit);
                    child != parent && !is_level && !made[child].contains(commit)
                };
                for &child in holders.get(commit).into_iter().flatten().filter(is_child) {
                    parents[child].insert(parent);
                }
            }
        }
        parents
    }
}
