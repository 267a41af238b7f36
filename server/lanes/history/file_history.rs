//! One file through a lane's commits: how much of the change has landed, and who made the rest.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;
use std::time::Duration;

use parking_lot::Mutex;
use serde::{Deserialize, Serialize};

use super::ancestry::Ancestry;
use super::fork_point::{ForkInfo, LandsOn};
use crate::lanes::cache::disk::fingerprint;
use crate::lanes::cache::lru::LruCache;
use crate::lanes::git::objects::{Commit, CommitInfo, FileMode, Id};
use crate::lanes::git::repo_state::RepoState;
use crate::lanes::text::diff::{Hunk, diff};
use crate::lanes::text::merge::regions;
use crate::model::{RepoPath, Result, Time};

#[derive(Debug, Default, Serialize, Deserialize)]
pub(crate) struct FileHistory {
    /// The blob where the lane left the trunk.
    pub fork: Option<Id>,
    /// The blob that own work starts from: the newest that has landed, else that of the fork.
    pub start: Option<Id>,
    pub tip: Option<Id>,
    /// The file's name at the tip, if the lane renamed it.
    pub moved_to: Option<RepoPath>,
    pub move_has_landed: bool,
    /// The lane's commit that has `start`, if that version landed by a squash, a rebase or a cherry-pick.
    pub landed: Option<Id>,
    /// The last own commit that changed the file, and the time of the first such commit.
    pub last: Option<(CommitInfo, Time)>,
    /// The latest author date among those commits. A rebase does not change it.
    pub authored_at: Option<Time>,
}

impl FileHistory {
    /// The file's name where own work starts.
    pub fn start_path<'a>(&'a self, origin: &'a RepoPath) -> &'a RepoPath {
        self.moved_to.as_ref().filter(|_| self.move_has_landed).unwrap_or(origin)
    }

    pub fn has_work(&self) -> bool {
        self.start != self.tip || (self.moved_to.is_some() && !self.move_has_landed)
    }
}

/// The changes to one file along a trunk's first parents, newest first, as far back as was needed.
pub(crate) struct TrunkLog {
    steps: Vec<Arc<TrunkChange>>,
    next: Option<Arc<Commit>>,
}

struct TrunkChange {
    commit: Arc<Commit>,
    before: Option<Id>,
    after: Option<Id>,
    hunk_keys: HashSet<HunkKey>,
}

/// Identifies a hunk regardless of its position: how many lines it removes, and the hash of those that it adds.
type HunkKey = (usize, u64);

fn hunk_key(hunk: &Hunk) -> HunkKey {
    (hunk.before.len(), hunk.hash)
}

/// A commit in which the lane gave the file new content or a new name.
struct Version {
    commit: Arc<Commit>,
    blob: Option<Id>,
    is_moved: bool,
}

/// The histories of files in lanes and on trunks that have been read so far.
pub(crate) struct History {
    repo: Arc<RepoState>,
    files: LruCache<u128, Arc<FileHistory>>,
    trunk_logs: LruCache<(Id, RepoPath), Arc<Mutex<TrunkLog>>>,
}

impl History {
    pub fn new(repo: Arc<RepoState>) -> Self {
        Self { repo, files: LruCache::new(10_000, |_| 0), trunk_logs: LruCache::new(256, |_| 0) }
    }

    /// `path` is the file's name at the fork. `epoch` is that of the [`ForkCache`](super::fork_point::ForkCache).
    pub fn of_file(&self, epoch: u128, fork_info: &ForkInfo, path: &RepoPath) -> Result<Arc<FileHistory>> {
        let key = fingerprint(&(epoch, fork_info.key(), path));
        let find = || self.read_file_history(fork_info, path).map(Arc::new);
        self.files.get_or(key, || {
            if fork_info.is_ahead { self.repo.cache.get_or("file-history", key, find) } else { find() }
        })
    }

    /// The same, but `last` and `authored_at` may be missing. Only they need a walk through the lane's commits,
    /// unless the trunk has changed the file too.
    pub fn without_authors(
        &self,
        epoch: u128,
        fork_info: &ForkInfo,
        path: &RepoPath,
    ) -> Result<Arc<FileHistory>> {
        /// Up to this many commits, the walk costs less than reading a cached result saves later.
        const FEW_COMMITS: usize = 16;
        if fork_info.commit_count <= FEW_COMMITS {
            return self.of_file(epoch, fork_info, path);
        }
        let ends = self.read_ends(fork_info, path)?;
        match self.trunk_that_changed(fork_info, path, &ends)? {
            Some(_) => self.of_file(epoch, fork_info, path),
            None => Ok(ends.into()),
        }
    }

    /// The file at the lane's fork and at its tip.
    fn read_ends(&self, fork_info: &ForkInfo, path: &RepoPath) -> Result<FileHistory> {
        let fork = self.repo.objects.blob(fork_info.base, path)?;
        let mut file_history = FileHistory {
            fork,
            start: fork,
            tip: self.repo.objects.blob(fork_info.tip(), path)?,
            ..FileHistory::default()
        };
        if fork_info.is_ahead
            && fork.is_some()
            && file_history.tip.is_none()
            && let Some(new) = self.repo.renames(fork_info.base, fork_info.tip())?.get(path)
        {
            (file_history.tip, file_history.moved_to) =
                (self.repo.objects.blob(fork_info.tip(), new)?, Some(new.clone()));
        }
        Ok(file_history)
    }

    /// The trunk's tip, if some of the lane's work in the file may have landed.
    fn trunk_that_changed(
        &self,
        fork_info: &ForkInfo,
        path: &RepoPath,
        ends: &FileHistory,
    ) -> Result<Option<Id>> {
        let LandsOn::Trunk(_, trunk) = fork_info.lands_on else { return Ok(None) };
        // A file that the lane added may have landed, and then been moved or deleted on the trunk.
        let may_have_come_and_gone = ends.fork.is_none() && ends.has_work() && Some(trunk) != fork_info.base;
        Ok((may_have_come_and_gone || self.repo.objects.blob(Some(trunk), path)? != ends.fork)
            .then_some(trunk))
    }

    fn read_file_history(&self, fork_info: &ForkInfo, path: &RepoPath) -> Result<FileHistory> {
        let mut file_history = self.read_ends(fork_info, path)?;
        if !fork_info.is_ahead {
            return Ok(file_history);
        }
        let trunk = self.trunk_that_changed(fork_info, path, &file_history)?;
        if !file_history.has_work() && trunk.is_none() {
            return Ok(file_history);
        }
        let mut versions = self.versions(fork_info, path, file_history.moved_to.as_ref())?;
        if let Some(trunk) = trunk
            && let Some(landed) = self.newest_landed(fork_info, trunk, path, &file_history, &versions)?
        {
            let Version { commit, blob, is_moved } = &versions[landed];
            file_history = FileHistory {
                start: *blob,
                landed: Some(commit.id),
                move_has_landed: *is_moved,
                ..file_history
            };
            versions.truncate(landed);
        }
        let last = versions.iter().find(|version| version.commit.parents.len() < 2).or(versions.first());
        let since = versions.iter().map(|version| version.commit.authored_at).min();
        file_history.authored_at = versions.iter().map(|version| version.commit.authored_at).max();
        file_history.last = last.map(|version| version.commit.info.clone()).zip(since);
        Ok(file_history)
    }

    /// Whether `holder` contains the work of `held`, as after a squash or cherry-picks. That is so if `held` has work
    /// that has not landed, and some commit of `holder` has each file's changes.
    pub fn contains_work_of(&self, epoch: u128, holder: &ForkInfo, held: &ForkInfo) -> Result<bool> {
        let objects = &self.repo.objects;
        if !holder.is_ahead || !held.is_ahead {
            return Ok(false);
        }
        let held_commits: HashSet<_> = held.commits(objects)?.iter().map(|commit| commit.id).collect();
        // Among the commits that both lanes have, only the newest version counts: both have replaced the older ones.
        let since_shared = |path: &RepoPath| -> Result<_> {
            let mut versions = self.versions(holder, path, None)?;
            let shared = versions.iter().position(|it| held_commits.contains(&it.commit.id));
            versions.truncate(shared.map_or(usize::MAX, |index| index + 1));
            Ok((shared.map(|index| versions[index].blob), versions))
        };
        let (changed, mut has_work) = (objects.differences(held.base, held.tip())?, false);
        for (path, &[_, blob]) in &changed {
            let history = self.without_authors(epoch, held, path)?;
            if !history.has_work() {
                continue;
            }
            // A file that `holder` renamed is also missing from its old path, which must not be taken for the same
            // deletion.
            if blob.is_none() && self.of_file(epoch, holder, path)?.moved_to != history.moved_to {
                return Ok(false);
            }
            let (shared, versions) = since_shared(path)?;
            if !self.has_kept(&versions, shared.unwrap_or(history.start), blob)? {
                return Ok(false);
            }
            has_work = true;
        }
        if has_work && holder.shares_commits_with(held) {
            // Undoing a shared commit is a change too, though it leaves the file as the trunk has it.
            for path in objects.differences(holder.base, holder.tip())?.keys() {
                if !changed.contains_key(path)
                    && let (Some(shared), versions) = since_shared(path)?
                    && !self.has_kept(&versions, shared, objects.blob(held.tip(), path)?)?
                {
                    return Ok(false);
                }
            }
        }
        Ok(has_work)
    }

    /// Whether one of `versions` has the change from `base` to `work`, and no later one reverts it. A later one
    /// may change those lines again.
    fn has_kept(&self, versions: &[Version], base: Option<Id>, work: Option<Id>) -> Result<bool> {
        let text = |blob| self.repo.objects.text_of(blob).map(Option::unwrap_or_default);
        for &Version { blob, .. } in versions {
            if blob == work
                || (blob.and(work).is_some() && self.has_changes(blob, &HashSet::new(), base, work)?)
            {
                return Ok(true);
            }
            let (own, hunks) = (diff(&text(base)?, &text(blob)?), diff(&text(base)?, &text(work)?));
            if blob == base || (!hunks.is_empty() && !regions(&own, &hunks).any(|it| it.is_contested())) {
                break;
            }
        }
        Ok(false)
    }

    /// The file's versions in the lane's own commits, newest first.
    fn versions(
        &self,
        fork_info: &ForkInfo,
        path: &RepoPath,
        moved_to: Option<&RepoPath>,
    ) -> Result<Vec<Version>> {
        let find = |commit: Id| match (self.repo.objects.blob(Some(commit), path)?, moved_to) {
            (None, Some(new)) => self.repo.objects.blob(Some(commit), new).map(|blob| (blob, blob.is_some())),
            (blob, _) => Ok((blob, false)),
        };
        let mut found = HashMap::new();
        let mut find = |commit: Id| found.entry(commit).or_insert_with(|| find(commit)).clone();
        let (mut versions, mut followed) =
            (Vec::new(), fork_info.tips.iter().copied().collect::<HashSet<_>>());
        for commit in fork_info.commits(&self.repo.objects)? {
            if !followed.remove(&commit.id) {
                continue;
            }
            let (blob, is_moved) = find(commit.id)?;
            let parents = self.repo.objects.parents(&commit)?;
            // As in `git log PATH`, only the parent that the file came from is followed through a merge.
            let mut source = None;
            for parent in &parents {
                if source.is_none() && find(parent.id)? == (blob, is_moved) {
                    source = Some(parent.id);
                }
            }
            followed.extend(parents.iter().map(|it| it.id).filter(|&id| source.is_none_or(|it| it == id)));
            // In a commit between two renames, the file has a third name that is not known here. That is no deletion.
            if source.is_none() && (blob.is_some() || moved_to.is_none()) {
                versions.push(Version { commit, blob, is_moved });
            }
        }
        Ok(versions)
    }

    /// The index of the newest of `versions` that has landed. A version has landed if some commit of the trunk had all
    /// of its changes, even if later commits changed them again.
    fn newest_landed(
        &self,
        fork_info: &ForkInfo,
        trunk: Id,
        path: &RepoPath,
        file_history: &FileHistory,
        versions: &[Version],
    ) -> Result<Option<usize>> {
        const CLOCK_ERROR: Duration = Duration::from_hours(24);
        let Some(begun) = versions.iter().map(|version| version.commit.authored_at).min() else {
            return Ok(None);
        };
        let text = |blob| self.repo.objects.text_of(blob).map(Option::unwrap_or_default);
        let trunk_changes_since =
            |name| self.trunk_changes_since(fork_info, trunk, name, begun - CLOCK_ERROR);
        let in_place = trunk_changes_since(path)?;
        let moved = file_history.moved_to.as_ref().map(trunk_changes_since).transpose()?.unwrap_or_default();
        // To git's merge, a file that the trunk renamed and then rewrote is deleted, though no commit deletes it.
        let is_deleted = || -> Result<bool> {
            Ok(file_history.fork.is_some()
                && self.repo.objects.blob(Some(trunk), path)?.is_none()
                && !self.repo.renames(fork_info.base, Some(trunk))?.contains_key(path))
        };
        for (index, version) in versions.iter().enumerate() {
            let steps = if version.is_moved { &moved } else { &in_place };
            if steps.iter().any(|step| step.after == version.blob)
                || (version.blob.is_none() && is_deleted()?)
            {
                return Ok(Some(index));
            }
            if steps.is_empty()
                || version.blob.is_none()
                || (version.blob == file_history.fork && !version.is_moved)
            {
                continue;
            }
            let (base, work) = (text(file_history.fork)?, text(version.blob)?);
            let hunks = diff(&base, &work);
            let latest = versions
                .get(index + 1)
                .map(|previous| text(previous.blob).map(|previous| diff(&previous, &work)))
                .transpose()?;
            let is_likely = |step: &TrunkChange| {
                step.before.is_none()
                    || hunks.is_empty()
                    // A commit that changes only the mode or line ends has no hunk to be recognised by.
                    || step.hunk_keys.is_empty()
                    || hunks
                        .iter()
                        .chain(latest.iter().flatten())
                        .any(|hunk| step.hunk_keys.contains(&hunk_key(hunk)))
            };
            for step in steps.iter().filter(|step| step.after.is_some() && is_likely(step)) {
                if self.has_changes(step.after, &step.hunk_keys, file_history.fork, version.blob)? {
                    return Ok(Some(index));
                }
            }
        }
        Ok(None)
    }

    /// Whether the blob `landed` has every change from `base` to `work`. Where it has further changes at the same
    /// place, someone resolved a conflict. Then the hunks must be in `brought`, the hunks that its commit made.
    fn has_changes(
        &self,
        landed: Option<Id>,
        brought: &HashSet<HunkKey>,
        base: Option<Id>,
        work: Option<Id>,
    ) -> Result<bool> {
        let mode = |blob: Option<Id>| blob.map(|blob| blob.mode);
        let [work_type, landed_type] = [work, landed].map(|blob| mode(blob).map(FileMode::file_type));
        if work_type != landed_type || (mode(work) != mode(base) && mode(work) != mode(landed)) {
            return Ok(false);
        }
        let text = |blob| self.repo.objects.text_of(blob).map(Option::unwrap_or_default);
        let (is_new, landed, base, work) = (base.is_none(), text(landed)?, text(base)?, text(work)?);
        if !landed.has_line_ends_chosen_in(&work, (!is_new).then_some(&base)) {
            return Ok(false);
        }
        let was_brought = |hunk| brought.contains(&hunk_key(hunk));
        let (landed_hunks, hunks) = (diff(&base, &landed), diff(&base, &work));
        Ok(regions(&landed_hunks, &hunks).all(|region| {
            region.theirs.is_empty()
                || region.is_agreed(&landed, &work)
                || (region.is_contested() && region.theirs.iter().all(was_brought))
        }))
    }

    /// The trunk's changes to a file, following renames, that are newer than both the lane's fork and `begun`.
    fn trunk_changes_since(
        &self,
        fork_info: &ForkInfo,
        trunk: Id,
        path: &RepoPath,
        begun: Time,
    ) -> Result<Vec<Arc<TrunkChange>>> {
        let (mut trunk_changes_since, mut names, mut forked) =
            (Vec::new(), vec![path.clone()], Ancestry::of(fork_info.forks.iter().copied()));
        let mut visited = HashSet::new();
        while let Some(name) = names.pop().filter(|name| visited.insert(name.clone())) {
            for step in self.trunk_changes(trunk, &name, fork_info.forked_at.max(begun))? {
                if forked.contains(&self.repo.objects, &step.commit)? {
                    break;
                }
                let (parent, commit) = (step.commit.parents.first().copied(), Some(step.commit.id));
                let renames =
                    if step.after.is_none() { self.repo.renames(parent, commit)? } else { Arc::default() };
                match renames.get(&name) {
                    Some(new) => names.push(new.clone()),
                    None => trunk_changes_since.push(step),
                }
            }
        }
        Ok(trunk_changes_since)
    }

    /// The blobs that a file has had on a trunk `since`, newest first.
    pub fn trunk_versions(&self, trunk: Id, path: &RepoPath, since: Time) -> Result<Vec<Option<Id>>> {
        Ok(self.trunk_changes(trunk, path, since)?.iter().map(|step| step.after).collect())
    }

    fn trunk_changes(&self, trunk: Id, path: &RepoPath, since: Time) -> Result<Vec<Arc<TrunkChange>>> {
        let objects = &self.repo.objects;
        let begin =
            || Ok(Arc::new(TrunkLog { steps: Vec::new(), next: Some(objects.commit(trunk)?) }.into()));
        let log = self.trunk_logs.get_or((trunk, path.clone()), begin)?;
        let mut log = log.lock();
        while let Some(commit) = log.next.clone().filter(|commit| commit.info.at >= since) {
            let parent = objects.parents(&commit)?.into_iter().next();
            let before = objects.blob(parent.as_ref().map(|parent| parent.id), path)?;
            let after = objects.blob(Some(commit.id), path)?;
            if before != after {
                // A partial clone lacks most old blobs. Those steps can still match by id.
                let text = |blob| objects.text_of(blob).ok().flatten().unwrap_or_default();
                let hunk_keys = diff(&text(before), &text(after)).iter().map(hunk_key).collect();
                log.steps.push(TrunkChange { commit, before, after, hunk_keys }.into());
            }
            log.next = parent;
        }
        Ok(log.steps.iter().take_while(|step| step.commit.info.at >= since).cloned().collect())
    }

    /// The trunk's last commit that changed a file, looking through merges to the work itself.
    pub fn last_change(&self, tip: Id, path: &RepoPath) -> Result<CommitInfo> {
        let mut commit = self.repo.objects.commit(tip)?;
        loop {
            let blob = self.repo.objects.blob(Some(commit.id), path)?;
            let parents = self.repo.objects.parents(&commit)?;
            let blobs = parents
                .iter()
                .map(|parent| self.repo.objects.blob(Some(parent.id), path))
                .collect::<Result<Vec<_>>>()?;
            // If a merge's version of the file is neither parent's, the search follows the second parent, the merged
            // branch.
            match parents.get(blobs.iter().position(|&inherited| inherited == blob).unwrap_or(1)) {
                Some(parent) => commit = parent.clone(),
                None => return Ok(commit.info.clone()),
            }
        }
    }
}
