//! What a check is to cover.

use crate::model::RepoPath;

#[derive(Clone, Debug, Default)]
pub struct Scope {
    pub(super) is_whole_lane: bool,
    pub(super) named: Vec<RepoPath>,
    /// The files that the editor has open. `None` outside an editor.
    pub(super) open: Option<Vec<RepoPath>>,
    pub(super) skips_cross_file: bool,
    pub(super) skips_ledger: bool,
}

impl Scope {
    /// Covers every file that the lane has changed, the files of its promises and open verdicts, and those verdicts.
    pub fn lane() -> Self {
        Self { is_whole_lane: true, ..Self::default() }
    }

    /// A folder stands for the files in it that the lane has changed.
    pub fn files(named: Vec<RepoPath>) -> Self {
        Self { named, ..Self::default() }
    }

    #[must_use]
    pub fn and(self, named: Vec<RepoPath>) -> Self {
        Self { named, ..self }
    }

    /// Also gathers the cross-file facts about files that an editor has open and assesses by itself.
    #[must_use]
    pub fn with_open(self, open: Vec<RepoPath>) -> Self {
        Self { open: Some(open), ..self }
    }

    /// Leaves out the findings that need other files, such as `stale-use`. They are the slow part of a check.
    #[must_use]
    pub fn without_cross_file(self) -> Self {
        Self { skips_cross_file: true, ..self }
    }

    #[must_use]
    pub fn without_ledger(self) -> Self {
        Self { skips_ledger: true, ..self }
    }

    pub fn named(&self) -> &[RepoPath] {
        &self.named
    }

    pub fn is_whole_lane(&self) -> bool {
        self.is_whole_lane
    }
}
