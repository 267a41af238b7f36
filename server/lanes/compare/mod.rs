//! One file across all lanes: who else has own work in it.

mod authors;
pub mod changed_files;
pub mod conflict_owner;
pub mod conflicts;
mod forks;
mod other_change;
mod paths;
mod published_side;
pub mod rebase;
pub mod side;
pub mod snapshot;
mod stacks;
pub mod uncommitted;

use std::collections::HashMap;
use std::collections::hash_map::Entry;
use std::sync::Arc;

use tracing::debug;

use self::conflicts::OtherChange;
use self::rebase::{FileComparer, RebasedChange};
use self::snapshot::LaneSnapshot;
use crate::lanes::cache::disk::{Table, fingerprint};
use crate::lanes::drafts::Drafts;
use crate::lanes::git::reflog::Reflog;
use crate::lanes::lane::{Lane, LaneKind};
use crate::lanes::parallel::par_map;
use crate::lanes::text::Text;
use crate::model::{Gap, RepoPath, Result, Time};

/// A submodule, or a binary or oversized file, is a [placeholder](Text::is_placeholder) here.
#[derive(Clone, Debug, Default)]
pub struct FileView {
    pub mine: Option<Text>,
    /// The file before my own work.
    pub base: Option<Text>,
    /// The file's name in `base`, if I have renamed it.
    pub old_path: Option<RepoPath>,
    /// When I first changed it.
    pub since: Option<Time>,
    /// The file in my last commit, if own commits changed it, and when the latest of them was written.
    pub committed: Option<(Text, Time)>,
    /// The trunk comes first, then the lanes in the order in which they first changed the file.
    pub other_changes: Vec<OtherChange>,
    /// Worktrees whose changes to the file are all in my lane too. The `base` of each includes those changes.
    pub already_in_mine: Vec<OtherChange>,
    pub gaps: Vec<Gap>,
}

/// Caches each other lane's work in one file, as rebased onto my side of it.
pub(super) type RebasedChangeCache = Table<Option<Arc<RebasedChange>>>;

impl LaneSnapshot {
    /// The file at `path` in `lane`, and the work on it elsewhere.
    pub fn file(&self, lane: &Lane, path: &RepoPath) -> Result<FileView> {
        let (origin, drafts) = (self.path_at_fork(lane, path)?, Drafts::live(&self.repo.location));
        let mine = self.side(lane, &origin, &drafts)?;
        let amended_at = || {
            *self
                .scans(lane)
                .amended_at
                .get_or_init(|| Reflog::of(&self.repo.location, lane.branch.as_deref()).last_amended())
        };
        // This time is only needed to tell whether a commit broke a lock, and only a worktree can break one.
        let written_at = lane
            .worktree
            .as_ref()
            .and(mine.file_history.authored_at)
            .and_then(|at| amended_at().max(Some(at)));
        let mut view = FileView {
            base: mine.start.clone(),
            since: self.since(lane, &origin, &mine),
            committed: mine.committed.clone().zip(written_at),
            ..FileView::default()
        };
        // A file that I moved is compared under its new name.
        if mine.path != *path || (mine.start.is_none() && mine.is_ignored_in(lane)) {
            return Ok(view);
        }
        view.mine = mine.now.text.clone();
        view.old_path = mine.is_renamed.then(|| origin.clone());
        let key = fingerprint(&(
            self.lane_set.fork_cache.epoch,
            &lane.fork_info.tips,
            &lane.branch,
            &origin,
            path,
            view.mine.is_some(),
            mine.is_converted,
        ));
        let rebased_changes = self
            .caches
            .rebased_changes
            .get_or(key, || Ok(Table::load(&self.repo.cache, "rebased-changes", key).into()))?;
        let comparer = FileComparer::new(self, lane, origin, mine, drafts);
        let mut others = comparer.candidates();
        others.retain(|other| {
            let reason = reason_to_skip(lane, other);
            reason.inspect(|reason| debug!(%path, lane = other.name, "not compared: {reason}")).is_none()
        });
        // The results are boxed because most are `None` and an `OtherChange` is large.
        let other_changes = par_map(&others, |other| {
            comparer.other_change(other, &rebased_changes).map(|other_change| other_change.map(Box::new))
        });
        for (other, other_change) in others.iter().zip(other_changes) {
            match &other_change {
                Ok(None) => debug!(%path, lane = other.name, "compared: it has no own work in the file"),
                Ok(Some(change)) => debug!(%path, lane = other.name, hunks = change.hunks.len(), "compared"),
                Err(error) => debug!(%path, lane = other.name, "could not be compared: {error}"),
            }
            match other_change {
                Ok(Some(other_change)) if other_change.inputs.is_already_in_mine => {
                    view.already_in_mine.push(*other_change)
                }
                Ok(other_change) => view.other_changes.extend(other_change.map(|other_change| *other_change)),
                Err(error) => {
                    let message = format!("{path} could not be compared: {error}");
                    view.gaps
                        .push(Gap::new(&other.name, message, !other.is_old).in_file(path).hint(error.hint));
                }
            }
        }
        view.other_changes = report_once(view.other_changes);
        comparer.add_owner_inputs(&mut view.other_changes, &others)?;
        rebased_changes.save();
        self.lane_set.save();
        Ok(view)
    }
}

fn reason_to_skip(mine: &Lane, other: &Lane) -> Option<&'static str> {
    if other.is(mine) {
        Some("it is the lane being checked")
    } else if !other.is_comparable_to(mine) {
        Some("it lands on another trunk")
    } else if mine.teammate.is_some() && !matches!(other.kind, LaneKind::Teammate | LaneKind::Trunk) {
        Some("this pair is compared from the local lane, whose text is known")
    } else {
        None
    }
}

impl FileComparer<'_> {
    /// The lanes that may have work in the file. Building the [`PathIndex`](paths::index::PathIndex) pays only when many
    /// files are compared, so it is used only after my lane's changed paths have been listed.
    fn candidates(&self) -> Vec<&Arc<Lane>> {
        let snapshot = self.snapshot;
        let is_one_of_many = snapshot.scans(self.lane).changed_paths.get().is_some();
        let Some(Ok(names)) = is_one_of_many.then(|| self.known_names()) else {
            return snapshot.lanes.iter().collect();
        };
        let new = Some(&self.mine.path).filter(|_| self.mine.has_new_name());
        let stacked =
            (0..snapshot.lanes.len()).filter(|&index| self.may_have_reverted(&snapshot.lanes[index]));
        let near = snapshot.path_index().candidates(names.iter(), new, stacked);
        debug!(path = %self.mine.path, "not compared: {} branches that did not change it", snapshot.lanes.len() - near.len());
        near.into_iter().map(|index| &snapshot.lanes[index]).collect()
    }
}

/// Reports a hunk that several lanes have only once: for the trunk if that has it, else for the lane that had it first.
fn report_once(mut other_changes: Vec<OtherChange>) -> Vec<OtherChange> {
    other_changes.sort_by_cached_key(|other_change| {
        (
            other_change.lane.kind != LaneKind::Trunk,
            other_change.lane.only_informs(),
            other_change.since,
            other_change.hunks.len(),
            other_change.lane.moved_at,
        )
    });
    let mut kept: Vec<OtherChange> = Vec::with_capacity(other_changes.len());
    let mut reporters = HashMap::new();
    for mut other_change in other_changes {
        let file = (
            other_change.base.hash(),
            other_change.theirs.is_some(),
            other_change.inputs.file_level.path_conflict,
            other_change.inputs.file_level.their_mode,
            other_change.inputs.line_ends_from.as_ref().map(|[.., theirs]| fingerprint(theirs.line_ends())),
        );
        let hunks = other_change.hunks.iter().map(|hunk| (Some((hunk.before.clone(), hunk.hash)), None));
        let name = (other_change.inputs.file_level.they_renamed || other_change.hunks.is_empty())
            .then(|| (None, Some(other_change.path.clone())));
        let (mut first, mut is_all_reported) = (None, true);
        for (hunk, name) in hunks.chain(name) {
            match reporters.entry((file, hunk.clone(), name)) {
                Entry::Occupied(reporter) => {
                    first = first.or(Some(*reporter.get()));
                    other_change.inputs.reported_elsewhere.extend(hunk.map(|(before, _)| before.start));
                }
                Entry::Vacant(vacancy) => {
                    vacancy.insert(kept.len());
                    is_all_reported = false;
                }
            }
        }
        match first.filter(|_| is_all_reported) {
            Some(first) => kept[first].also.push(other_change.lane),
            None => kept.push(other_change),
        }
    }
    kept
}
