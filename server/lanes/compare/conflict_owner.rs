//! Conflicts that git would stop at, but that are for another lane to resolve.

use std::cell::LazyCell;
use std::ops::Range;
use std::sync::Arc;

use super::conflicts::OtherChange;
use super::rebase::FileComparer;
use super::side::Side;
use crate::lanes::git::objects::{Commit, Id};
use crate::lanes::git::reflog::Reflog;
use crate::lanes::history::fork_point::LandsOn;
use crate::lanes::history::stack_base::StackBase;
use crate::lanes::lane::{Lane, LaneKind};
use crate::lanes::text::Text;
use crate::lanes::text::diff::{Hunk, diff, map_lines};
use crate::lanes::text::merge::regions;
use crate::model::{RepoPath, Result};

/// Why a conflict is not mine to resolve.
#[derive(Clone, Debug, PartialEq)]
pub enum ConflictOwner {
    /// Their change already conflicts with the trunk on these lines.
    TheirsWithTrunk,
    /// My side of it is the work of this lane, which I am stacked on.
    Parent(String),
    /// Their branch is a copy of mine from before a `git reset`, and I have changed all of its files again.
    OlderCopy,
}

/// What [`ConflictOwner`] is decided from, for one other lane in one file.
#[derive(Clone, Debug, Default)]
pub(crate) struct OwnerInputs {
    /// The lines of the base where the trunk's changes conflict with theirs.
    pub trunk_conflicts: Vec<Range<u32>>,
    /// The lane that I am stacked on, and the file as I got it from there.
    pub parent: Option<(String, Option<Text>)>,
    pub is_older_copy: bool,
}

const WHOLE_FILE: Range<u32> = 0..u32::MAX;

impl OwnerInputs {
    /// Says why a conflict is not mine to resolve, or `None` if it is mine. `place` gives my hunks in the conflict and
    /// its lines in my text. `place` is `None` for a conflict over the whole file.
    pub fn owner(&self, mine: Option<&Text>, place: Option<(&[Hunk], &Range<u32>)>) -> Option<ConflictOwner> {
        let touch = |a: &Range<u32>, b: &Range<u32>| a.start <= b.end && b.start <= a.end;
        let is_at_trunk_conflict = match place {
            Some((hunks, _)) => {
                hunks.iter().all(|hunk| self.trunk_conflicts.iter().any(|it| touch(it, &hunk.before)))
            }
            None => self.trunk_conflicts.contains(&WHOLE_FILE),
        };
        let is_untouched = |inherited: &Option<Text>| match (inherited, mine, place) {
            (Some(inherited), Some(mine), Some((_, lines))) => {
                !diff(inherited, mine).iter().any(|hunk| touch(&hunk.after, lines))
            }
            _ => inherited.as_ref() == mine,
        };
        if self.is_older_copy {
            Some(ConflictOwner::OlderCopy)
        } else if is_at_trunk_conflict {
            Some(ConflictOwner::TheirsWithTrunk)
        } else {
            let (name, _) = self.parent.as_ref().filter(|(_, inherited)| is_untouched(inherited))?;
            Some(ConflictOwner::Parent(name.clone()))
        }
    }
}

impl FileComparer<'_> {
    /// The lines of `base` where the trunk conflicts with their work. `origin` is their name for the file at their fork.
    pub fn trunk_conflicts(
        &self,
        other: &Lane,
        origin: &RepoPath,
        theirs: &Side,
        base: Option<&Text>,
    ) -> Result<Vec<Range<u32>>> {
        let objects = &self.snapshot.repo.objects;
        let LandsOn::Trunk(_, trunk) = other.fork_info.lands_on else { return Ok(Vec::new()) };
        let mut blob = objects.blob(Some(trunk), origin)?.or(objects.blob(Some(trunk), &self.origin)?);
        if blob.is_none()
            && let Some(name) = self.newer_name()?
        {
            blob = objects.blob(Some(trunk), &name)?;
        }
        if blob == theirs.file_history.start {
            return Ok(Vec::new());
        }
        let (on_trunk, start) = (objects.text_of(blob)?, theirs.start.clone().unwrap_or_default());
        if on_trunk == theirs.start || on_trunk == theirs.now.text {
            return Ok(Vec::new());
        }
        let by_lines = |text: &Option<Text>| text.clone().filter(|text| !text.is_placeholder());
        let (Some(on_trunk), Some(their_text)) = (by_lines(&on_trunk), by_lines(&theirs.now.text)) else {
            return Ok(vec![WHOLE_FILE]);
        };
        let (trunk_hunks, their_hunks) = (diff(&start, &on_trunk), diff(&start, &their_text));
        let to_base = diff(&on_trunk, &base.cloned().unwrap_or_default());
        let conflicts = regions(&trunk_hunks, &their_hunks)
            .filter(|it| it.is_contested() && !it.is_agreed(&on_trunk, &their_text));
        Ok(conflicts
            .flat_map(|region| region.ours)
            .map(|hunk| map_lines(&to_base, hunk.after.clone()))
            .collect())
    }

    /// Fills in the [`OwnerInputs`] that depend on other lanes: whether a change is an older copy of my branch, and
    /// which lane I am stacked on.
    pub fn add_owner_inputs(&self, other_changes: &mut [OtherChange], lanes: &[&Arc<Lane>]) -> Result<()> {
        let (snapshot, mine) = (self.snapshot, self.mine.now.text.as_ref());
        let parent = LazyCell::new(|| self.parent(lanes));
        for change in other_changes {
            let stack_base = match change.lane.kind {
                LaneKind::Branch => snapshot.stack_base(self.lane, &change.lane)?,
                _ => None,
            };
            if stack_base.is_some_and(|it| it.may_be_older_copy && it.in_theirs) {
                let (my_paths, their_paths) =
                    (snapshot.changed_paths(self.lane)?, snapshot.changed_paths(&change.lane)?);
                change.inputs.owner.is_older_copy =
                    their_paths.iter().all(|path| my_paths.binary_search(path).is_ok());
            }
            let conflicts = || {
                !change
                    .compare(mine, &diff(&change.base, &mine.cloned().unwrap_or_default()))
                    .conflicts
                    .is_empty()
            };
            // No parent is set where `git_base` is: a conflict with the trunk over work that has landed goes away only
            // when I rebase, whoever wrote that work.
            if self.mine.file_history.has_work() && change.inputs.git_base.is_none() && conflicts() {
                change.inputs.owner.parent = (*parent).clone()?.filter(|(name, _)| *name != change.lane.name);
            }
        }
        Ok(())
    }

    /// The nearest lane that I am stacked on and that changed the file: its name, and the text that I got from it.
    fn parent(&self, lanes: &[&Arc<Lane>]) -> Result<Option<(String, Option<Text>)>> {
        let snapshot = self.snapshot;
        let my_commits = self.lane.fork_info.commits(&snapshot.repo.objects)?;
        let mut parents = Vec::new();
        // Nobody works on a local `main` that is not checked out, so its unpushed commits are mine to resolve.
        let is_worked_on =
            |other: &Lane| other.kind != LaneKind::Branch || !snapshot.is_trunk_name(&other.name);
        for other in lanes.iter().filter(|other| other.fork_info.is_ahead && is_worked_on(other)) {
            // A lane that cannot be read has its own gap, and the conflict stays mine.
            if snapshot.file_history(&other.fork_info, &self.origin).is_ok_and(|it| it.has_work())
                && let Some(base) = snapshot.stack_base(self.lane, other)?.filter(StackBase::is_shared)
                && let Some(above) = my_commits.iter().position(|commit| commit.id == base.commit)
                && self.is_stacked_on(other, base.commit, &my_commits[..above])?
            {
                parents.push((above, &other.name, base));
            }
        }
        let Some((_, name, base)) = parents.into_iter().min_by_key(|&(above, ..)| above) else {
            return Ok(None);
        };
        let shared =
            snapshot.file_at_stack_base(&base, &self.origin, self.mine.start.as_ref(), || Ok(None))?;
        Ok(shared.map(|shared| (name.clone(), shared.text)))
    }

    /// Whether the commit `shared`, which both lanes have, is their work rather than mine. Without evidence it counts
    /// as mine, so that a checkout of someone's branch under another name, as in CI, still gets its conflicts.
    fn is_stacked_on(&self, other: &Lane, shared: Id, my_later_commits: &[Arc<Commit>]) -> Result<bool> {
        let location = &self.snapshot.repo.location;
        let [my_log, their_log] = [self.lane, other].map(|lane| Reflog::of(location, lane.branch.as_deref()));
        let is_remote_of =
            |a: &Lane, b: &Lane| a.name.strip_suffix(&b.name).is_some_and(|it| it.ends_with('/'));
        if my_log.is_empty()
            || my_log.created(shared)
            || is_remote_of(self.lane, other)
            || is_remote_of(other, self.lane)
        {
            return Ok(false);
        }
        let is_fetched = |lane: &Lane| lane.branch.as_ref().is_some_and(|it| it.starts_with("refs/remotes/"));
        let was_their_tip = other.fork_info.tip() == Some(shared)
            || (is_fetched(other) && !is_fetched(self.lane) && their_log.tips().contains(&shared));
        let has_later_commit = my_later_commits.iter().any(|commit| commit.parents.len() < 2);
        Ok(their_log.created(shared)
            || (was_their_tip && (has_later_commit || !self.snapshot.status(self.lane)?.is_empty())))
    }
}
