//! A teammate's side of one file, rebuilt from the hunks that they published.

use super::side::{CurrentFile, Side};
use super::snapshot::LaneSnapshot;
use crate::lanes::git::objects::{FileMode, Id};
use crate::lanes::history::fork_point::LandsOn;
use crate::lanes::lane::Lane;
use crate::lanes::published::redacted_text::{
    HunkHashKey, RedactedDiff, approximate_lines, approximate_text,
};
use crate::lanes::published::teammate::Teammate;
use crate::lanes::text::Text;
use crate::lanes::text::diff::{Hunk, diff, map_lines};
use crate::model::ledger::{FileKind, HunkSymbol, PublishedDiff, PublishedFile, PublishedWork};
use crate::model::{Error, ErrorCode, RepoPath, Result, Time, limits};

impl LaneSnapshot {
    /// A teammate's side of a file. Lines that one of `known_texts` has too are given in full.
    pub(crate) fn published_side(
        &self,
        lane: &Lane,
        teammate: &Teammate,
        origin: &RepoPath,
        known_texts: &[&Text],
    ) -> Result<Side> {
        if teammate.omits(origin) {
            let message = "their change to it did not fit in what they published";
            return Err(Error::new(ErrorCode::LimitExceeded, message));
        }
        let (objects, file_history) = (&self.repo.objects, self.file_history(&lane.fork_info, origin)?);
        let start = objects.text_of(file_history.start)?;
        let (path, now) = (origin.clone(), CurrentFile::committed(start.clone()));
        let mut side =
            Side { file_history, start, committed: None, path, is_renamed: false, is_converted: false, now };
        let Some(file) = teammate.file(origin).filter(|file| file.origin() == origin) else {
            let is_renamed =
                side.file_history.start.is_some_and(|blob| teammate.renamed_bases.contains(&blob));
            if is_renamed && side.start.as_ref().is_some_and(|text| !text.bytes().is_empty()) {
                let message =
                    "they changed it under a name that the trunk has given it since; `git fetch` brings that";
                return Err(Error::new(ErrorCode::NotFound, message));
            }
            return Ok(side);
        };

        let unpushed = teammate.unpushed(file);
        let delta = unpushed.unwrap_or(&file.own);
        let later = self.later_versions(lane, teammate, file, delta)?;
        let text = match self.redacted(teammate, file, delta) {
            _ if file.form == FileKind::Deleted && later.contains(&None) => return Ok(side),
            Some(redacted) => {
                if unpushed.is_none() {
                    side.start = delta.base.is_some().then(|| redacted.base.clone());
                }
                let committed = objects.text_of(side.file_history.tip)?;
                let known_texts: Vec<_> = known_texts.iter().copied().chain(&committed).collect();
                let text = redacted.text(&later, &known_texts, file.form == FileKind::Binary);
                // All of their change has since landed or been pushed, so it is reported for the trunk or the branch
                // instead.
                if !delta.hunks.is_empty() && text == redacted.base && unpushed.is_none() {
                    side.now.text = side.start.clone();
                    return Ok(side);
                }
                text
            }
            None => approximate_text(&side.start.clone().unwrap_or_default(), &file.own.hunks),
        };
        let text = (file.form != FileKind::Deleted).then_some(text);
        side.now = CurrentFile {
            state: file.state,
            changed_at: Some(file.changed_at),
            ..CurrentFile::committed(text)
        };
        side.path = file.path.clone();
        side.is_renamed = file.old_path.is_some() && !side.file_history.move_has_landed;
        side.is_converted = file.form == FileKind::Converted;
        Ok(side)
    }

    /// Whether the lane changed a version of this file that this clone does not have.
    pub fn is_approximate(&self, lane: &Lane, path: &RepoPath) -> bool {
        let Some(teammate) = &lane.teammate else { return false };
        let Some(file) = teammate.file(path) else { return false };
        self.redacted(teammate, file, teammate.unpushed(file).unwrap_or(&file.own)).is_none()
    }

    /// The symbols that a teammate's `hunks` against `base` change, each with the index of its hunk. `None` for any
    /// other lane, whose text can be parsed instead.
    pub fn labels<'a>(
        &self,
        lane: &'a Lane,
        path: &RepoPath,
        base: &Text,
        hunks: &[Hunk],
    ) -> Option<Vec<(usize, &'a HunkSymbol)>> {
        let teammate = lane.teammate.as_ref()?;
        let file = teammate.file(path)?;
        let unpushed = file.unpushed.as_ref().and_then(|delta| self.redacted(teammate, file, delta));
        let redacted = unpushed
            .filter(|redacted| redacted.base == *base)
            .or_else(|| self.redacted(teammate, file, &file.own));
        let base_changes = redacted.as_ref().map(|redacted| diff(&redacted.base, base));
        let mut labels = Vec::new();
        for published_hunk in
            redacted.as_ref().map_or(&file.own.hunks[..], |redacted| redacted.published_hunks)
        {
            let lines = base_changes.as_ref().map_or_else(
                || approximate_lines(base, published_hunk),
                |it| map_lines(it, published_hunk.before()),
            );
            let first = hunks.partition_point(|hunk| hunk.before.end < lines.start);
            let near = (first..hunks.len()).take_while(|&index| hunks[index].before.start <= lines.end);
            for index in near.take(limits::PUBLISHED_HUNK_SPREAD_MAX) {
                labels.extend(published_hunk.symbols.iter().map(|label| (index, label)));
            }
        }
        labels.sort_by_key(|&(index, _)| index);
        Some(labels)
    }

    /// The files in which a teammate has work that has not landed, with both names of a renamed one.
    pub(crate) fn published_paths(&self, lane: &Lane, teammate: &Teammate) -> Vec<RepoPath> {
        let has_work = |file: &&PublishedFile| {
            self.published_side(lane, teammate, file.origin(), &[]).map_or(true, |side| side.has_work())
        };
        let files = teammate.published.work.files.iter().filter(has_work);
        let mut paths: Vec<_> = files.flat_map(|file| [file.origin(), &file.path]).cloned().collect();
        paths.sort();
        paths.dedup();
        paths
    }

    /// Who last changed a file up to this commit.
    pub(crate) fn last_author(&self, commit: Id, path: &RepoPath) -> Result<String> {
        Ok(self.caches.history.last_change(commit, path)?.author)
    }

    /// Whether `text` has any of the hunks that my own clone published for a file.
    pub(crate) fn has_published_hunks(
        &self,
        work: &PublishedWork,
        file: &PublishedFile,
        text: &Text,
    ) -> bool {
        self.redacted_in(work, file, &file.own).is_some_and(|redacted| !redacted.shared_with(text).is_empty())
    }

    fn redacted<'a>(
        &self,
        teammate: &Teammate,
        file: &PublishedFile,
        delta: &'a PublishedDiff,
    ) -> Option<RedactedDiff<'a>> {
        self.redacted_in(&teammate.published.work, file, delta)
    }

    fn redacted_in<'a>(
        &self,
        work: &PublishedWork,
        file: &PublishedFile,
        delta: &'a PublishedDiff,
    ) -> Option<RedactedDiff<'a>> {
        let objects = &self.repo.objects;
        let base = match delta.base {
            Some(_) => objects.text(self.base_of(file, delta)?).ok()?,
            None => Text::default(),
        };
        let fits = delta.hunks.last().is_none_or(|last| last.before().end <= base.line_count());
        let fork_tree = objects.tree_of(Id::parse(&work.fork)).ok().flatten();
        fits.then(|| RedactedDiff {
            hash_key: HunkHashKey::new(&base, fork_tree),
            base,
            published_hunks: &delta.hunks,
        })
    }

    /// The blob that a published diff starts from. A published id does not say whether it is a submodule's commit, so
    /// that is looked up in my own commit.
    fn base_of(&self, file: &PublishedFile, delta: &PublishedDiff) -> Option<Id> {
        let base = Id::parse(delta.base.as_deref()?)?;
        let mine = || self.repo.objects.blob(self.me.fork_info.tip(), file.origin()).ok().flatten();
        let is_submodule =
            file.form != FileKind::Text && mine().is_some_and(|mine| mine.mode == FileMode::Submodule);
        Some(if is_submodule { base.with_mode(FileMode::Submodule) } else { base })
    }

    /// The versions of the file on the trunk and on their pushed branch that are newer than the published base. They
    /// show whether the work has landed or been pushed since its owner last published it.
    fn later_versions(
        &self,
        lane: &Lane,
        teammate: &Teammate,
        file: &PublishedFile,
        delta: &PublishedDiff,
    ) -> Result<Vec<Option<Text>>> {
        let objects = &self.repo.objects;
        let mut blobs = Vec::new();
        if let LandsOn::Trunk(_, trunk) = lane.fork_info.lands_on
            && objects.blob(Some(trunk), &file.path)? != objects.blob(lane.fork_info.fork(), &file.path)?
        {
            let begun = file.since.max(Time::now() - limits::RETENTION) - limits::LEASE_MAX;
            let since = lane.fork_info.forked_at.max(begun);
            let base = self.base_of(file, &file.own);
            let versions = self.caches.history.trunk_versions(trunk, &file.path, since)?;
            blobs.extend(versions.into_iter().take_while(|&blob| blob.map(Id::hash) != base.map(Id::hash)));
        }
        for &tip in &teammate.later_pushes {
            blobs.push(objects.blob(Some(tip), &file.path)?);
        }
        blobs.retain(|&blob| blob.map(Id::hash) != self.base_of(file, delta).map(Id::hash));
        blobs.into_iter().map(|blob| objects.text_of(blob)).collect()
    }
}
