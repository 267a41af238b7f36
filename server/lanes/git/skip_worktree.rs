//! Files whose changes git has been told to overlook, with `--skip-worktree` or `--assume-unchanged`.

use std::fs;
use std::sync::Arc;

use gix::index::entry::Flags;

use crate::lanes::cache::disk::fingerprint;
use crate::lanes::{Lane, LaneSnapshot, Location};
use crate::model::{RepoPath, Result};

/// No commit takes in what such a file holds, so it is nobody's work.
pub(crate) const SKIPS_WORKTREE: Flags = Flags::SKIP_WORKTREE.union(Flags::ASSUME_VALID);

impl LaneSnapshot {
    /// Reads the index only once after each change to it.
    pub(crate) fn skips_worktree(&self, lane: &Lane, location: &Location, path: &RepoPath) -> Result<bool> {
        let Ok(file) = fs::metadata(location.git_dir.join("index")) else { return Ok(false) };
        let list = || {
            // A sparse checkout flags all that it leaves out, and git clears the flag of a file that is there.
            let is_sparse = location.git_dir.join("info/sparse-checkout").exists();
            let flags = if is_sparse { Flags::ASSUME_VALID } else { SKIPS_WORKTREE };
            let index = self.index(lane, location)?;
            let flagged = index.entries().iter().filter(|entry| entry.flags.intersects(flags));
            Ok(Arc::new(flagged.flat_map(|entry| RepoPath::from_git(entry.path(&index))).collect()))
        };
        let (key, facts) = (fingerprint(&location.id()), fingerprint(&(file.modified().ok(), file.len())));
        Ok(self.lane_set.skip_worktree(&self.repo.cache).get_or_renew(key, facts, list)?.contains(path))
    }
}
