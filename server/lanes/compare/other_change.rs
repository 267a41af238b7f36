//! Builds an [`OtherChange`]: one other lane's work in one file, with all that decides how git merges it.

use std::sync::Arc;

use super::RebasedChangeCache;
use super::conflict_owner::OwnerInputs;
use super::conflicts::{ConflictKind, MergeInputs, OtherChange};
use super::rebase::{FileComparer, RebasedChange};
use super::side::CurrentFile;
use crate::lanes::cache::disk::fingerprint;
use crate::lanes::git::attributes::Driver;
use crate::lanes::git::objects::FileMode;
use crate::lanes::history::submodule_merge::fast_forwards;
use crate::lanes::lane::{Lane, LaneKind};
use crate::lanes::text::diff::diff;
use crate::lanes::text::{Text, too_large};
use crate::model::ledger::State;
use crate::model::{Result, Time};

impl FileComparer<'_> {
    pub(super) fn other_change(
        &self,
        other: &Arc<Lane>,
        rebased_changes: &RebasedChangeCache,
    ) -> Result<Option<OtherChange>> {
        if other.files().is_some() || other.teammate.is_some() {
            return self.uncommitted_change(other, rebased_changes);
        }
        let find = || match other.kind {
            LaneKind::Trunk => self.work_of_trunk(other),
            _ => self.work_of_branch(other),
        };
        let work =
            rebased_changes.get_or_renew(other.key, other.fork_info.key(), || Ok(find()?.map(Arc::new)))?;
        work.map(|work| self.build_change(other, &work, &CurrentFile::committed(None), None)).transpose()
    }

    /// For a worktree or a teammate, whose file can change with no new commit and so is read each time.
    fn uncommitted_change(
        &self,
        other: &Arc<Lane>,
        rebased_changes: &RebasedChangeCache,
    ) -> Result<Option<OtherChange>> {
        let (origin, theirs) = self.side_of(other)?;
        let since = self.snapshot.since(other, &origin, &theirs);
        if !theirs.has_work() && !self.may_have_reverted(other) {
            let Some(path_conflict) = self.change_from_path_conflict(other)? else { return Ok(None) };
            let mut published = other.teammate.iter().flat_map(|it| &it.published.work.files);
            let is_committed =
                self.snapshot.status(other)?.is_empty() && published.all(|it| it.state == State::Committed);
            let state = if is_committed { State::Committed } else { State::Uncommitted };
            let now = CurrentFile { state, ..CurrentFile::committed(None) };
            return self.build_change(other, &path_conflict, &now, None).map(Some);
        }
        let hash = theirs.now.text.as_ref().map(Text::hash);
        let facts = fingerprint(&(
            other.fork_info.key(),
            other.history().upstream,
            theirs.is_converted,
            theirs.mode(),
            &theirs.path,
            hash,
        ));
        let find = || Ok(self.work_of(other, &origin, &theirs)?.map(Arc::new));
        let work = rebased_changes.get_or_renew(other.key, facts, find)?;
        work.map(|work| self.build_change(other, &work, &theirs.now, since)).transpose()
    }

    fn build_change(
        &self,
        lane: &Arc<Lane>,
        work: &RebasedChange,
        now: &CurrentFile,
        since: Option<Time>,
    ) -> Result<OtherChange> {
        let (snapshot, mine) = (self.snapshot, &self.mine);
        let start = mine.start.clone().unwrap_or_default();
        let base = work.base.as_ref().map(|patch| Text::patched(&start, patch)).unwrap_or_default();
        let theirs = work.theirs.as_ref().map(|patch| Text::patched(&base, patch));
        let approximate =
            snapshot.is_approximate(lane, &work.path) || snapshot.is_approximate(self.lane, &mine.path);
        let mut inputs = MergeInputs {
            driver: self.driver(&base, theirs.as_ref(), approximate)?,
            settings: *snapshot.repo.objects.settings(),
            owner: OwnerInputs { trunk_conflicts: work.trunk_conflicts.clone(), ..OwnerInputs::default() },
            my_mode: mine.mode(),
            line_ends_from: self.line_ends_from(lane, work, &base, theirs.as_ref())?,
            is_new: work.base.is_none(),
            file_level: work.file_level,
            my_placeholder: mine.now.text.clone().filter(Text::is_placeholder),
            i_untracked: mine.is_ignored_in(self.lane),
            ..MergeInputs::default()
        };
        if inputs.file_level.path_conflict.is_none() {
            inputs.file_level.path_conflict = self.path_conflict_beside(lane, work)?;
        }
        inputs.is_already_in_mine = work.is_already_in_mine && inputs.file_level.path_conflict.is_none();
        if lane.kind == LaneKind::Trunk
            && mine.file_history.landed.is_some()
            && (theirs.is_some() || mine.file_history.fork.is_some())
        {
            let fork = snapshot.repo.objects.text_of(mine.file_history.fork)?.unwrap_or_default();
            // Git sees the line ends of that older base too.
            if *fork.line_ends() != work.base_line_ends && inputs.line_ends_from.is_none() {
                inputs.line_ends_from = Some(std::array::from_fn(|_| start.clone()));
            }
            inputs.git_base = Some(fork);
            inputs.has_work_elsewhere = !snapshot.committed_paths(&self.lane.fork_info)?.is_empty();
            // Git measures both names from the one before my rename, which it does not know to have landed.
            let is_renamed_again =
                mine.file_history.move_has_landed && work.path != mine.path && theirs.is_some();
            if is_renamed_again && (inputs.has_work_elsewhere || mine.has_work()) {
                inputs.file_level.path_conflict = Some(ConflictKind::RenamedApart);
            }
        }
        let last = work.last.as_ref().map(|(info, _)| info);
        let since = since.or(work.last.as_ref().map(|&(_, since)| since)).unwrap_or(lane.moved_at);
        let committed_at = last.filter(|_| now.state == State::Committed).map(|last| last.at);
        let author = last.filter(|_| matches!(lane.kind, LaneKind::Branch | LaneKind::Trunk));
        let author = author.map(|last| snapshot.lane_set.member_names.of(&last.author));
        let hunks = match &work.theirs {
            Some(patch) => patch.hunks.clone(),
            None => diff(&base, &Text::default()),
        };
        Ok(OtherChange {
            lane: lane.clone(),
            path: work.path.clone(),
            hunks,
            base,
            theirs,
            state: now.state,
            changed_at: now.changed_at.or(committed_at).unwrap_or(since),
            since,
            who: author.unwrap_or(&lane.owner).to_owned(),
            // A request's title says more than its commits' subjects, which are often "wip".
            why: last
                .filter(|_| lane.open_request().is_none())
                .map(|last| last.subject.clone())
                .or_else(|| lane.subject.clone()),
            advice: work.advice.clone(),
            also: Vec::new(),
            approximate,
            inputs,
        })
    }

    /// The base, mine and theirs with the line ends that git would merge. `None` if those make no difference.
    fn line_ends_from(
        &self,
        lane: &Lane,
        work: &RebasedChange,
        base: &Text,
        theirs: Option<&Text>,
    ) -> Result<Option<[Text; 3]>> {
        // My line ends are the trunk's, but a commit that we share had changed them.
        let restored = || {
            let (start, now) = self.mine.start.as_ref().zip(self.mine.now.text.as_ref())?;
            let is_restored = work.base.is_some()
                && start.line_ends_in(base) != work.base_line_ends
                && self.lane.fork_info.shares_commits_with(&lane.fork_info);
            is_restored.then(|| now.with_line_ends(start.line_ends_in(now)))
        };
        let mine = self.mine.with_new_line_ends().or_else(restored);
        // Inserting a line above the first moves the byte order mark to the new line, so git sees both as changed.
        let is_near_mark = work.base_line_ends.has_byte_order_mark
            && work.theirs.iter().flat_map(|it| it.hunks.first()).any(|hunk| hunk.before.start <= 1);
        if mine.is_none()
            && work.their_line_ends.is_none()
            && !work.base_line_ends.is_mixed()
            && !is_near_mark
        {
            return Ok(None);
        }
        let base = base.with_line_ends(work.base_line_ends.clone());
        let theirs = theirs.zip(work.their_line_ends.clone()).map(|(text, ends)| text.with_line_ends(ends));
        // A new file that is not committed has no line ends yet, so it is given those of the other side.
        let unchosen =
            mine.as_ref().or(theirs.as_ref()).filter(|_| work.base.is_none()).unwrap_or(&base).clone();
        let texts = [base, mine.unwrap_or(unchosen.clone()), theirs.unwrap_or(unchosen)];
        Ok(Some(match self.snapshot.repo.is_renormalized(&self.mine.path, lane.fork_info.tip())? {
            true => texts.map(|text| text.with_line_ends(text.line_ends().uniform(false))),
            false => texts,
        }))
    }

    fn driver(&self, base: &Text, theirs: Option<&Text>, approximate: bool) -> Result<Driver> {
        let (repo, mine) = (&self.snapshot.repo, &self.mine);
        let texts = [Some(base), mine.now.text.as_ref(), theirs];
        if mine.has_work() && texts.into_iter().flatten().any(Text::is_oversized) {
            return Err(too_large());
        }
        if mine.mode() == Some(FileMode::Link) {
            return Ok(Driver::Whole);
        }
        let driver = repo.attributes(&mine.path)?.driver;
        if driver != Driver::KeepOurs && texts.into_iter().flatten().any(Text::is_placeholder) {
            let merges = fast_forwards(&repo.location, &mine.path, texts);
            return Ok(if merges { Driver::Union } else { Driver::Whole });
        }
        Ok(match driver {
            Driver::Lines if approximate => Driver::Union,
            driver => driver,
        })
    }
}
