//! The lanes at one moment, and any file as one of them has it.

use std::collections::{BTreeSet, HashMap};
use std::fs;
use std::path::PathBuf;
use std::sync::{Arc, OnceLock};

use gix::index::entry::Flags;
use parking_lot::Mutex;

use super::RebasedChangeCache;
use super::paths::index::PathIndex;
use super::paths::renames::CachedRenames;
use crate::lanes::cache::disk::fingerprint;
use crate::lanes::cache::lru::LruCache;
use crate::lanes::discover::LaneSet;
use crate::lanes::drafts::Drafts;
use crate::lanes::git::location::Location;
use crate::lanes::git::objects::Entry;
use crate::lanes::git::renames::Renames;
use crate::lanes::git::repo_state::RepoState;
use crate::lanes::git::status::{SKIPS_WORKTREE, list_folder, read_index};
use crate::lanes::git::working_copy::{holds_file, is_absent};
use crate::lanes::history::file_history::History;
use crate::lanes::lane::{Lane, LaneKind};
use crate::lanes::text::Text;
use crate::model::ledger::FileKind;
use crate::model::words::shell_word;
use crate::model::{Error, ErrorCode, Gap, OrError, RepoPath, Result, Time};

pub struct LaneSnapshot {
    pub me: Arc<Lane>,
    /// Mine, the other worktrees, the trunks, branches, then teammates. A branch whose work has all
    /// landed by a squash or a rebase is still here, with no changed paths.
    pub lanes: Vec<Arc<Lane>>,
    pub gaps: Vec<Gap>,
    pub fetched_at: Option<Time>,
    /// What `elbow fetch` could not bring when it last ran. These are among the problems too.
    pub fetch_failures: Vec<Gap>,
    pub(crate) repo: Arc<RepoState>,
    pub(crate) lane_set: Arc<LaneSet>,
    pub(super) caches: Arc<CompareCaches>,
    path_index: OnceLock<PathIndex>,
    scans: Mutex<HashMap<u128, Arc<LaneScans>>>,
}

/// The results of comparisons that stay useful from one snapshot to the next.
pub(crate) struct CompareCaches {
    pub(super) history: History,
    pub(super) rebased_changes: LruCache<u128, Arc<RebasedChangeCache>>,
    /// By worktree folder, and by the file that was looked for there.
    pub(super) uncommitted_renames: LruCache<(PathBuf, RepoPath), CachedRenames>,
}

impl CompareCaches {
    pub fn new(repo: Arc<RepoState>) -> Self {
        Self {
            history: History::new(repo),
            rebased_changes: LruCache::new(64, |_| 0),
            uncommitted_renames: LruCache::new(1_000, |_| 0),
        }
    }
}

impl Drop for LaneSnapshot {
    fn drop(&mut self) {
        self.lane_set.save();
    }
}

/// The results that need a pass over a whole lane. Each is computed once per snapshot.
#[derive(Default)]
pub(super) struct LaneScans {
    index: OnceLock<Result<Arc<gix::index::File>>>,
    pub status: OnceLock<Result<Arc<BTreeSet<RepoPath>>>>,
    pub amended_at: OnceLock<Option<Time>>,
    pub uncommitted_renames: OnceLock<Result<Arc<Renames>>>,
    pub changed_paths: OnceLock<Result<Arc<Vec<RepoPath>>>>,
}

impl LaneSnapshot {
    pub(crate) fn new(
        repo: Arc<RepoState>,
        caches: Arc<CompareCaches>,
        lane_set: Arc<LaneSet>,
        mut gaps: Vec<Gap>,
        fetched_at: Option<Time>,
        fetch_failures: Vec<Gap>,
    ) -> Self {
        gaps.extend_from_slice(&fetch_failures);
        gaps.extend_from_slice(&lane_set.gaps);
        let (me, lanes) = (lane_set.me.clone(), lane_set.lanes.clone());
        Self {
            me,
            lanes,
            gaps,
            fetched_at,
            fetch_failures,
            repo,
            lane_set,
            caches,
            path_index: OnceLock::new(),
            scans: Mutex::default(),
        }
    }

    /// In a partial clone, says that other lanes' files may be missing, and how to get them.
    pub fn partial_clone_note(&self) -> Option<Gap> {
        let is_partial = |git: &gix::Repository, remote: &str| {
            git.config_snapshot().string(format!("remote.{remote}.partialCloneFilter").as_str()).is_some()
        };
        let remote = self.repo.objects.with_git(|git| {
            git.remote_names().iter().map(ToString::to_string).find(|remote| is_partial(git, remote))
        })?;
        let message = "this is a partial clone, so a file is unchecked where it lacks another lane's version";
        let hint = format!("`git fetch --refetch --no-filter {}` brings them all", shell_word(&remote));
        Some(Gap::new("", message, false).hint(hint))
    }

    /// How many branches were left out of the lanes because their last commit is too old.
    pub fn left_out_for_age(&self) -> usize {
        self.lane_set.left_out_for_age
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

    /// A cache key for the own work of `lane`, as `seen_from` sees it. `None` for a worktree or a teammate, whose work
    /// can change without a commit.
    pub fn history_key(&self, lane: &Lane, seen_from: &Lane) -> Option<u128> {
        let history = (
            self.lane_set.fork_cache.epoch,
            lane.kind as u8,
            lane.fork_info.key(),
            seen_from.fork_info.key(),
        );
        (lane.worktree.is_none() && lane.teammate.is_none()).then(|| fingerprint(&history))
    }

    /// A lane for any revision that git can name, such as a tag or `HEAD~2`.
    pub fn lane_at(&self, revision: &str) -> Result<Arc<Lane>> {
        let tip = self.repo.commit_named(revision).ok_or_else(|| {
            Error::new(ErrorCode::NotFound, format!("there is no lane or commit `{revision}`"))
        })?;
        let fork_info = self.lane_set.fork_cache.of(&self.repo.objects, &[tip], None)?;
        let trunk = self
            .lanes
            .iter()
            .find(|lane| lane.kind == LaneKind::Trunk && lane.fork_info.lands_on == fork_info.lands_on);
        let (trunk, key) = (trunk.map(|it| it.name.clone()), fingerprint(&("revision", fork_info.key())));
        Ok(Arc::new(Lane { key, ..Lane::of_commits(revision.into(), trunk.unwrap_or_default(), fork_info) }))
    }

    /// The files and folders directly inside `folder`, in order. The empty name is the root.
    pub fn list(&self, lane: &Lane, folder: &str) -> Result<Vec<RepoPath>> {
        let (objects, folder) = (&self.repo.objects, folder.trim_end_matches('/'));
        let path = (!folder.is_empty()).then(|| RepoPath::new(folder)).transpose()?;
        let names: Vec<_> = match (lane.files(), &path) {
            (Some(location), _) => {
                let on_disk = path.as_ref().map_or_else(|| location.root.clone(), |path| location.file(path));
                list_folder(&on_disk)?.into_iter().map(|(name, _)| name).collect()
            }
            (None, None) => objects.listing(objects.tree_of(lane.fork_info.tip())?)?.into_keys().collect(),
            (None, Some(path)) => objects
                .listing(objects.entry(lane.fork_info.tip(), path)?.and_then(Entry::folder))?
                .into_keys()
                .collect(),
        };
        let prefix = path.as_ref().map(|path| [&path.to_git()[..], b"/"].concat()).unwrap_or_default();
        let inside =
            |name: &Vec<u8>| RepoPath::from_git(&[&prefix, name.strip_suffix(b"/").unwrap_or(name)].concat());
        let mut paths: BTreeSet<_> = names.iter().flat_map(inside).collect();
        for file in lane.teammate.iter().flat_map(|teammate| &teammate.published.work.files) {
            paths.remove(file.origin());
            let mut upwards = std::iter::successors(Some(file.path.clone()), RepoPath::folder);
            paths.extend(upwards.find(|it| it.folder() == path).filter(|_| file.form != FileKind::Deleted));
        }
        Ok(paths.into_iter().collect())
    }

    /// Whether this is a changelog, a lock file or a generated file.
    pub fn is_routine(&self, path: &RepoPath, text: &Text) -> bool {
        self.repo.is_routine(path, text)
    }

    /// Whether a branch of this name is a trunk, or the local copy of one.
    pub fn is_trunk_name(&self, name: &str) -> bool {
        self.lane_set.trunk_names.values().any(|trunk| trunk == name)
    }

    pub(super) fn path_index(&self) -> &PathIndex {
        self.path_index.get_or_init(|| PathIndex::of(self))
    }

    pub(super) fn scans(&self, lane: &Lane) -> Arc<LaneScans> {
        self.scans.lock().entry(lane.key).or_default().clone()
    }

    pub(super) fn index(&self, lane: &Lane, location: &Location) -> Result<Arc<gix::index::File>> {
        self.scans(lane).index.get_or_init(|| read_index(location).map(Arc::new)).clone()
    }

    pub(crate) fn status(&self, lane: &Lane) -> Result<Arc<BTreeSet<RepoPath>>> {
        let Some(location) = lane.files() else { return Ok(Arc::default()) };
        self.scans(lane)
            .status
            .get_or_init(|| self.repo.status(location, lane.fork_info.tip()).map(Arc::new))
            .clone()
    }

    /// Whether the file is marked `--skip-worktree` or `--assume-unchanged`. The index is read once per change to it.
    pub(crate) fn skips_worktree(&self, lane: &Lane, location: &Location, path: &RepoPath) -> Result<bool> {
        let file = match fs::metadata(location.git_dir.join("index")) {
            Err(error) if is_absent(&error) => return Ok(false),
            file => file.or_error(ErrorCode::Io, format_args!("read the index of {}", lane.name))?,
        };
        let list = || {
            // A sparse checkout sets the skip-worktree flag on every file that it leaves out, and git clears it on a
            // file that is present. So there only `--assume-unchanged` counts.
            let is_sparse = location.git_dir.join("info/sparse-checkout").exists();
            let flags = if is_sparse { Flags::ASSUME_VALID } else { SKIPS_WORKTREE };
            let index = self.index(lane, location)?;
            let flagged = index.entries().iter().filter(|entry| entry.flags.intersects(flags));
            Ok(Arc::new(flagged.flat_map(|entry| RepoPath::from_git(entry.path(&index))).collect()))
        };
        let (key, facts) = (fingerprint(&location.id()), fingerprint(&(file.modified().ok(), file.len())));
        Ok(self.lane_set.flagged_paths(&self.repo.cache).get_or_renew(key, facts, list)?.contains(path))
    }
}
