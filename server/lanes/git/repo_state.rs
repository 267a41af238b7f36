//! An open git repository, with what has been read from it so far.

use std::sync::{Arc, OnceLock};

use super::attributes::Attributes;
use super::location::Location;
use super::objects::{Id, Objects};
use super::open::{has_conditional_config, open_git};
use super::refs::reftable::Reftable;
use super::renames::Renames;
use crate::lanes::cache::disk::Cache;
use crate::lanes::cache::lru::LruCache;
use crate::model::{RepoPath, Result, Settings};

/// All snapshots of a repository share one. Its results are keyed by what they were computed from.
pub(crate) struct RepoState {
    pub location: Location,
    pub settings: Arc<Settings>,
    pub cache: Cache,
    pub objects: Objects,
    /// Cleared at each snapshot, because the `.gitattributes` files may have changed.
    pub attributes: LruCache<RepoPath, Attributes>,
    /// The commit whose attributes count in place of my worktree's, so that a request cannot choose its own in CI.
    pub attributes_from: OnceLock<Id>,
    /// The renames from one commit to another.
    pub renames: LruCache<[Option<Id>; 2], Arc<Renames>>,
    /// The user of every worktree that has no configuration of its own.
    common_user: OnceLock<Option<String>>,
}

impl Cache {
    /// The cache that all worktrees of a repository share.
    pub fn new(location: &Location) -> Self {
        Self::in_folder(location.elbow_dir().join("cache"))
    }
}

impl RepoState {
    pub fn open(location: Location, settings: Arc<Settings>) -> Result<Self> {
        Ok(Self {
            objects: Objects::new(open_git(&location)?.into_sync()),
            cache: Cache::new(&location),
            location,
            settings,
            attributes: LruCache::new(1_000, |_| 0),
            renames: LruCache::new(20_000, |renames| renames.len()),
            attributes_from: OnceLock::new(),
            common_user: OnceLock::new(),
        })
    }

    /// The commit that a revision names. `HEAD` is this worktree's.
    pub fn commit_named(&self, revision: &str) -> Option<Id> {
        if let Some(reftable) = Reftable::of(&self.location.git_dir) {
            return Id::parse(&reftable.commit(revision)?);
        }
        self.objects.with_git(|git| {
            Some(git.rev_parse_single(revision).ok()?.object().ok()?.peel_to_commit().ok()?.id.into())
        })
    }

    pub fn user_at(&self, location: &Location) -> String {
        if location.git_dir.join("config.worktree").exists() {
            return location.user();
        }
        let common = self
            .common_user
            .get_or_init(|| (!self.objects.with_git(has_conditional_config)).then(|| location.user()));
        common.clone().unwrap_or_else(|| location.user())
    }
}
