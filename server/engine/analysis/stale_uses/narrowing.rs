//! Narrows the search for broken uses: which of my files to parse, and which folders of other worktrees to watch.

use std::collections::BTreeSet;
use std::iter::successors;
use std::sync::Arc;

use super::FILES_READ_WHOLE;
use super::search::Search;
use crate::engine::analysis::Analysis;
use crate::lanes::{Change, Lane, LaneKind};
use crate::model::{RepoPath, Result};
use crate::syntax::uses::Summary;

impl Analysis<'_> {
    /// Drops those of my `changes` that no other lane's work can bear on, so that they need no parse. This is done only
    /// where the other lanes have changed at most half as many source files as I have. In any doubt, all changes stay.
    pub(super) fn narrow_to_what_they_concern(&self, changes: &mut Vec<Change>, others: &[&Arc<Lane>]) {
        let most = if changes.len() > FILES_READ_WHOLE { changes.len() / 2 } else { 0 };
        if let (false, Ok(summaries)) = (changes.is_empty(), self.summaries())
            && let Some(searches) = self.their_searches(others, most)
        {
            changes.retain(|change| searches.iter().any(|search| search.concerns(change, summaries)));
        }
    }

    /// The [`Search`] of each other lane. `None` if they have changed more than `most` source files in all, or if
    /// one's search cannot be worked out.
    fn their_searches(&self, others: &[&Arc<Lane>], most: usize) -> Option<Vec<Search>> {
        let (mut left, mut with_sources) = (most, Vec::new());
        for other in others {
            let count = self.source_paths(other).ok()?.len();
            left = left.checked_sub(count)?;
            with_sources.extend((count > 0).then_some(other));
        }
        let search = |other: &&Arc<Lane>| {
            let seen_from = if other.kind == LaneKind::Trunk { self.lane().ok()? } else { other };
            let theirs = self.summaries().ok()?.of_files(other, seen_from, &|_| true).ok()?;
            // A teammate's summary does not list the files that its uses depend on, so it gives no search.
            (other.teammate.is_none() && theirs.unread.is_empty()).then(|| Search::about(&theirs))
        };
        with_sources.into_iter().map(search).collect()
    }

    /// The folders in which another worktree's change could break a use. My own uses depend only on the files that were
    /// read to resolve them. But a definition that I broke can be used anywhere, so then every folder with code in that
    /// language is watched.
    pub(super) fn folders_to_watch(
        &self,
        search: &Search,
        mine: &Summary,
        others: &[&Arc<Lane>],
    ) -> Result<BTreeSet<RepoPath>> {
        let mut folders: BTreeSet<_> = search.paths.iter().filter_map(RepoPath::folder).collect();
        let worktrees: Vec<_> = others.iter().filter(|other| other.worktree.is_some()).collect();
        if !search.terms.is_empty() && !worktrees.is_empty() {
            let mut paths = self.snapshot()?.paths(self.lane()?)?;
            paths
                .extend(worktrees.into_iter().flat_map(|other| self.source_paths(other).unwrap_or_default()));
            for path in paths.iter().filter(|path| mine.shares_language_with(path)) {
                // A new folder shows as a change in the folder above it.
                folders.extend(successors(path.folder(), RepoPath::folder));
            }
        }
        Ok(folders)
    }
}
