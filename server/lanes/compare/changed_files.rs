//! A lane's own work across all of its files.

use std::collections::BTreeSet;
use std::iter::successors;
use std::sync::Arc;

use super::paths::conflicts::PathKind;
use super::snapshot::LaneSnapshot;
use crate::lanes::cache::disk::fingerprint;
use crate::lanes::drafts::Drafts;
use crate::lanes::git::changes::Change;
use crate::lanes::git::objects::{Differences, Id};
use crate::lanes::history::fork_point::{ForkInfo, LandsOn};
use crate::lanes::lane::{Lane, LaneKind};
use crate::lanes::parallel::par_map;
use crate::model::ledger::State;
use crate::model::{RepoPath, Result};

impl LaneSnapshot {
    /// The sorted paths in which `lane` has own work, with both names of a renamed file. If `lane` is my trunk, these
    /// are the files with changes that my lane does not have yet.
    pub fn changed_paths(&self, lane: &Lane) -> Result<Arc<Vec<RepoPath>>> {
        let list = || match &lane.teammate {
            _ if lane.kind == LaneKind::Trunk => {
                Ok(self.trunk_only_changes(&self.me, lane)?.into_keys().collect())
            }
            Some(teammate) => Ok(self.published_paths(lane, teammate)),
            None => self.local_paths(lane).map(Vec::from_iter),
        };
        self.scans(lane).changed_paths.get_or_init(|| list().map(Arc::new)).clone()
    }

    /// Like [`Self::changed_paths`], but for a trunk it gives the files with changes that `seen_from` does not have
    /// yet.
    pub fn changed_paths_seen_from(&self, lane: &Lane, seen_from: &Lane) -> Result<Arc<Vec<RepoPath>>> {
        if lane.kind != LaneKind::Trunk || seen_from.is(&self.me) {
            return self.changed_paths(lane);
        }
        Ok(Arc::new(self.trunk_only_changes(seen_from, lane)?.into_keys().collect()))
    }

    /// The paths that a lane's commits changed, plus those changed in its worktree, less those reverted there.
    fn local_paths(&self, lane: &Lane) -> Result<BTreeSet<RepoPath>> {
        let mut paths = Arc::unwrap_or_clone(self.committed_paths(&lane.fork_info)?);
        let Some(location) = lane.files() else { return Ok(paths) };
        let mut touched = BTreeSet::clone(&*self.status(lane)?);
        touched.extend(Drafts::paths(location));
        let (touched, drafts) = (Vec::from_iter(touched), Drafts::live(location));
        let has_work = par_map(&touched, |path| -> Result<bool> {
            let (history, now) =
                (self.history_without_authors(&lane.fork_info, path)?, self.current_at(lane, path, &drafts)?);
            if now.state == State::Committed {
                return Ok(paths.contains(path));
            }
            let mode = now.text.as_ref().and(now.mode.or(history.tip.map(|blob| blob.mode)));
            let has_new_mode = mode != history.start.map(|blob| blob.mode);
            Ok(now.lost_crlf || has_new_mode || now.text != self.repo.objects.text_of(history.start)?)
        });
        for (path, has_work) in touched.into_iter().zip(has_work) {
            // A file that cannot be read is listed, so that comparing it reports the cause.
            if has_work.unwrap_or(true) {
                paths.insert(path);
            } else {
                paths.remove(&path);
            }
        }
        Ok(paths)
    }

    /// The files in which a merge of `lane` could conflict. Besides its changed paths, these are the files that others
    /// added to a folder that it moved, and those in which it undid a commit that another lane has too. If it has
    /// commits to land, they also include the files that landed by a squash, a rebase or a cherry-pick, which git would
    /// merge again.
    pub fn paths_to_merge(&self, lane: &Lane) -> Result<Arc<Vec<RepoPath>>> {
        let changed = self.changed_paths(lane)?;
        let mut more = self.added_in_moved_folders(lane, &changed)?;
        if !self.committed_paths(&lane.fork_info)?.is_empty() {
            for path in self.paths_since_fork(&lane.fork_info)?.iter() {
                if changed.binary_search(path).is_err()
                    && self.history_without_authors(&lane.fork_info, path)?.landed.is_some()
                {
                    more.insert(path.clone());
                }
            }
        }
        more.extend(self.paths_in_shared_commits(lane)?);
        more.extend(changed.iter().cloned());
        Ok(Vec::from_iter(more).into())
    }

    /// The files with work in the commits that `lane` shares with another lane, whether or not it still has that work.
    fn paths_in_shared_commits(&self, lane: &Lane) -> Result<BTreeSet<RepoPath>> {
        let is_stacked = |other: &&Arc<Lane>| {
            lane.fork_info.shares_commits_with(&other.fork_info)
                && other.is_comparable_to(lane)
                && !other.is(lane)
        };
        let mut paths = BTreeSet::new();
        for other in self.lanes.iter().filter(is_stacked) {
            for commit in self.stack_base(lane, other)?.into_iter().flat_map(|it| it.common) {
                let shared = self.lane_set.fork_cache.of(&self.repo.objects, &[commit], None)?;
                paths.extend(self.committed_paths(&shared)?.iter().cloned());
            }
        }
        Ok(paths)
    }

    /// The files that others have added to folders that `lane` no longer has.
    fn added_in_moved_folders(&self, lane: &Lane, changed: &[RepoPath]) -> Result<BTreeSet<RepoPath>> {
        let mut gone = BTreeSet::new();
        for folder in
            changed.iter().flat_map(|it| successors(it.folder(), RepoPath::folder)).collect::<BTreeSet<_>>()
        {
            if matches!(self.kind_now(lane, &folder)?, PathKind::Nothing) {
                gone.insert(folder);
            }
        }
        let mut added = BTreeSet::new();
        let is_other =
            |other: &&Arc<Lane>| !gone.is_empty() && other.is_comparable_to(lane) && !other.is(lane);
        for other in self.lanes.iter().filter(is_other) {
            let paths = self.changed_paths_seen_from(other, lane)?;
            let inside =
                paths.iter().filter(|path| path.folder().is_some_and(|folder| gone.contains(&folder)));
            added.extend(inside.filter(|path| changed.binary_search(path).is_err()).cloned());
        }
        Ok(added)
    }

    /// The own work of one lane as another sees it: without what has landed, or what they share.
    pub fn changes(&self, of: &Lane, seen_from: &Lane) -> Result<Vec<Change>> {
        self.changes_where(of, seen_from, &|_| true)
    }

    /// Like [`Self::changes`], reading only the files whose old or new path is `wanted`.
    pub fn changes_where(
        &self,
        of: &Lane,
        seen_from: &Lane,
        wanted: &(dyn Fn(&RepoPath) -> bool + Sync),
    ) -> Result<Vec<Change>> {
        if of.kind == LaneKind::Trunk {
            let trunk_only_changes = self.trunk_only_changes(seen_from, of)?;
            let may_be_renamed =
                |(path, blobs): (&RepoPath, &[Option<Id>; 2])| blobs.contains(&None) && wanted(path);
            let renames = if !trunk_only_changes.iter().any(may_be_renamed) {
                Arc::default()
            } else {
                self.repo.renames(seen_from.fork_info.base, of.fork_info.tip())?
            };
            return self.repo.changes(&trunk_only_changes, &renames, wanted);
        }
        let is_pair =
            !of.is(seen_from) && seen_from.kind != LaneKind::Trunk && of.is_comparable_to(seen_from);
        let stack_base = if is_pair { self.stack_base(seen_from, of)? } else { None };
        let drafts = Drafts::live(&self.repo.location);
        let paths = self.changed_paths(of)?;
        let mut is_old_name_wanted = of.teammate.is_some();
        for path in paths.iter().filter(|path| wanted(path)) {
            is_old_name_wanted = is_old_name_wanted || !matches!(self.kind_now(of, path)?, PathKind::File);
        }
        let change = |path: &RepoPath| {
            // Renames are looked for only if a wanted file can be part of one.
            if !is_old_name_wanted && !wanted(path) {
                return Ok(None);
            }
            let origin = self.path_at_fork(of, path)?;
            if !wanted(path) && !wanted(&origin) {
                return Ok(None);
            }
            let side =
                self.side_with(of, &origin, self.history_without_authors(&of.fork_info, &origin)?, &drafts)?;
            if side.path != *path {
                return Ok(None);
            }
            let mut old_path = side.is_renamed.then(|| origin.clone());
            let mut before = side.start;
            let copy = || match stack_base.as_ref().is_some_and(|stack_base| stack_base.in_mine) {
                true => Ok(side.now.text.clone()),
                false => {
                    self.repo.objects.text_of(self.repo.objects.blob(seen_from.fork_info.tip(), &origin)?)
                }
            };
            if let Some(stack_base) = &stack_base
                && let Some(shared) = self.file_at_stack_base(stack_base, &origin, before.as_ref(), copy)?
            {
                old_path = shared.moved_to.or(old_path).filter(|old| old != path);
                before = shared.text;
            }
            let change = Change { path: path.clone(), old_path, before, after: side.now.text };
            Ok((change.old_path.is_some() || change.before != change.after).then_some(change))
        };
        par_map(&paths, change).into_iter().filter_map(Result::transpose).collect()
    }

    /// The files that differ between a lane's base and its tip, whether or not the changes have landed.
    pub(crate) fn paths_since_fork(&self, fork_info: &ForkInfo) -> Result<Arc<BTreeSet<RepoPath>>> {
        let list = || {
            Ok(Arc::new(
                self.repo.objects.differences(fork_info.base, fork_info.tip())?.into_keys().collect(),
            ))
        };
        self.lane_set.paths(&self.repo.cache).get_or(fingerprint(&("since fork", fork_info.key())), list)
    }

    /// The files in which a lane's commits have work that has not landed.
    pub(crate) fn committed_paths(&self, fork_info: &ForkInfo) -> Result<Arc<BTreeSet<RepoPath>>> {
        if !fork_info.is_ahead {
            return Ok(Arc::default());
        }
        self.lane_set.paths(&self.repo.cache).get_or(fork_info.key(), || {
            let differences = self.repo.objects.differences(fork_info.base, fork_info.tip())?;
            let mut paths: BTreeSet<_> = differences.keys().cloned().collect();
            let objects = &self.repo.objects;
            let trunk =
                if let LandsOn::Trunk(_, tip) = fork_info.lands_on { Some(tip) } else { fork_info.base };
            let (mut may_have_landed, mut added) = (Vec::new(), Vec::new());
            for (path, &[before, _]) in &differences {
                if objects.blob(trunk, path)? != before {
                    may_have_landed.push(path);
                } else if before.is_none() && trunk != fork_info.base {
                    added.push(path);
                }
            }
            // An added file may have landed and then been moved or deleted. Only a search of the trunk's history shows
            // that. The search is slow, so it is skipped if some other file of the lane has clearly not landed.
            if may_have_landed.len() + added.len() == differences.len() {
                may_have_landed.append(&mut added);
            }
            for path in may_have_landed {
                // In a partial clone, work that cannot be read cannot be shown to have landed.
                if let Ok(file_history) = self.history_without_authors(fork_info, path)
                    && !file_history.has_work()
                {
                    for name in file_history.moved_to.iter().chain([path]) {
                        paths.remove(name);
                    }
                }
            }
            Ok(paths.into())
        })
    }

    /// What a trunk has that a lane has not, apart from the lane's own work that has landed.
    fn trunk_only_changes(&self, lane: &Lane, trunk: &Lane) -> Result<Differences> {
        if !trunk.is_comparable_to(lane) {
            return Ok(Differences::new());
        }
        let objects = &self.repo.objects;
        let mut trunk_only_changes = objects.differences(lane.fork_info.base, trunk.fork_info.tip())?;
        for path in objects.differences(lane.fork_info.base, lane.fork_info.tip())?.keys() {
            if let Some([before, _]) = trunk_only_changes.get_mut(path) {
                *before = self.history_without_authors(&lane.fork_info, path)?.start;
            }
        }
        trunk_only_changes.retain(|_, [before, after]| before != after);
        Ok(trunk_only_changes)
    }

    /// The newest commit of a lane that has landed completely, together with all the commits before it.
    pub(crate) fn landed_upto(&self, lane: &Lane) -> Result<Option<Id>> {
        let objects = &self.repo.objects;
        let mut landed = Vec::new();
        for path in objects.differences(lane.fork_info.base, lane.fork_info.tip())?.keys() {
            landed.extend(self.history_without_authors(&lane.fork_info, path)?.landed);
        }
        for commit in lane.fork_info.commits(objects)?.iter().filter(|commit| landed.contains(&commit.id)) {
            if self.committed_paths(&*self.lane_set.fork_cache.of(objects, &[commit.id], None)?)?.is_empty() {
                return Ok(Some(commit.id));
            }
        }
        Ok(None)
    }
}
