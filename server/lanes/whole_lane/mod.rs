//! What trials and the landing plan ask about a whole lane: its commits, its age, and what it is stacked on.

pub mod made_here;

use std::collections::{BTreeSet, HashMap};
use std::sync::Arc;

use self::made_here::committed_on;
use crate::lanes::cache::disk::fingerprint;
use crate::lanes::compare::snapshot::LaneSnapshot;
use crate::lanes::git::head::{Checkout, Operation};
use crate::lanes::git::location::Location;
use crate::lanes::git::objects::Id;
use crate::lanes::lane::{Lane, LaneKind};
use crate::lanes::parallel::par_map;
use crate::lanes::text::diff::diff;
use crate::lanes::text::merge::regions;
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

    /// Whether it is the trunk of the project that this one is a fork of. Work comes from there, and does not land.
    pub fn is_upstream_trunk(&self) -> bool {
        let name = self.trunk.split_once('/').map(|(_, name)| name);
        name.is_some() && self.name.strip_prefix("upstream/") == name
    }

    pub fn is_rebasing(&self) -> bool {
        self.worktree
            .as_ref()
            .is_some_and(|it| Checkout::read(it.clone()).operation == Some(Operation::Rebase))
    }

    /// Whether it is the trunk's own branch in this clone, with commits that the remote lacks.
    pub fn is_unpushed_trunk(&self) -> bool {
        self.fork_info.is_ahead && self.trunk.split_once('/').is_some_and(|(_, name)| name == self.name)
    }
}

impl LaneSnapshot {
    pub fn trunk_of(&self, lane: &Lane) -> Option<&Lane> {
        self.lanes.iter().find(|it| it.kind == LaneKind::Trunk && it.name == lane.trunk).map(AsRef::as_ref)
    }

    /// The id of the tree of the lane's last commit.
    pub fn tree_id(&self, lane: &Lane) -> Option<String> {
        Some(self.repo.objects.tree_of(lane.fork_info.tip()).ok()??.to_git().to_string())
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

    /// The files of its worktree that may differ from its last commit.
    pub fn touched_paths(&self, lane: &Lane) -> Result<Arc<BTreeSet<RepoPath>>> {
        self.status(lane)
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

    /// For each of `lanes`, the indices of the earlier ones that git cannot merge with it, though no check says so.
    /// A check leaves out work that two lanes share, even if one has it only as a copy and has changed it since.
    pub fn conflicting_copies(&self, lanes: &[&Lane]) -> Vec<BTreeSet<usize>> {
        let paths = par_map(lanes, |lane| self.changed_paths(lane).unwrap_or_default());
        let mut changers: HashMap<&RepoPath, Vec<usize>> = HashMap::new();
        for (index, paths) in paths.iter().enumerate().filter(|(index, _)| lanes[*index].teammate.is_none()) {
            paths.iter().for_each(|path| changers.entry(path).or_default().push(index));
        }
        par_map(&Vec::from_iter(0..lanes.len()), |&lane| {
            let sharers =
                paths[lane].iter().filter_map(|path| changers.get(path)).filter(|it| it.contains(&lane));
            let mut earlier: BTreeSet<_> = sharers.flatten().copied().filter(|&other| other < lane).collect();
            earlier.retain(|&other| self.copies_conflict(lanes[lane], lanes[other]).unwrap_or(true));
            earlier
        })
    }

    fn copies_conflict(&self, one: &Lane, other: &Lane) -> Result<bool> {
        let Some(stack) = self.stack_base(one, other)?.filter(|it| it.in_mine != it.in_theirs) else {
            return Ok(false);
        };
        let (objects, theirs) = (&self.repo.objects, self.changed_paths(other)?);
        let holder = if stack.in_mine { one } else { other };
        let merge_base = stack.common.first().copied().or(holder.fork_info.fork());
        for path in self.changed_paths(one)?.iter().filter(|it| theirs.binary_search(it).is_ok()) {
            let base = objects.text_of(objects.blob(merge_base, path)?)?;
            let conflicts = match (base, self.read(other, path)?, self.read(one, path)?) {
                (base, ours, theirs) if ours == theirs || base == ours || base == theirs => false,
                (Some(base), Some(ours), Some(theirs)) => regions(&diff(&base, &ours), &diff(&base, &theirs))
                    .any(|it| it.is_contested() && !it.is_agreed(&ours, &theirs)),
                _ => true,
            };
            if conflicts {
                return Ok(true);
            }
        }
        Ok(false)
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
