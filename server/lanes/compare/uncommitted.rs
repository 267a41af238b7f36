//! My worktree's uncommitted work, split as git splits it: committed, staged and saved.

use std::collections::BTreeSet;
use std::sync::Arc;

use gix::bstr::ByteSlice;

use super::snapshot::LaneSnapshot;
use crate::lanes::text::Text;
use crate::model::{RepoPath, Result};

/// Each text is `None` where the file does not exist.
pub struct FileVersions {
    pub committed: Option<Text>,
    pub staged: Option<Text>,
    pub saved: Option<Text>,
    /// Whether git tracks any file in its folder. `git clean` leaves other folders alone without `-d`.
    pub is_in_tracked_folder: bool,
}

impl LaneSnapshot {
    /// The files that `git status` would list.
    pub fn uncommitted_paths(&self) -> Result<Arc<BTreeSet<RepoPath>>> {
        self.status(&self.me)
    }

    /// The file at `HEAD`.
    pub fn committed(&self, path: &RepoPath) -> Result<Option<Text>> {
        self.repo.objects.text_of(self.repo.objects.blob(self.me.fork_info.tip(), path)?)
    }

    pub fn versions(&self, path: &RepoPath) -> Result<FileVersions> {
        let (location, committed) = (&self.repo.location, self.committed(path)?);
        let index = self.index(&self.me, location)?;
        let staged = index.entry_by_path(path.to_git().as_bstr()).map(|entry| entry.id.into());
        let is_tracked = |folder: RepoPath| {
            index.prefixed_entries([&folder.to_git(), &b"/"[..]].concat().as_bstr()).is_some()
        };
        Ok(FileVersions {
            staged: self.repo.objects.text_of(staged)?,
            saved: self.repo.saved(location, path, committed.as_ref(), None)?.map(|saved| saved.text),
            is_in_tracked_folder: path.folder().is_none_or(is_tracked),
            committed,
        })
    }
}
