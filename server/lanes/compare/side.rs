//! One lane's side of one file: where its own work starts, and what the file is now.

use std::sync::Arc;

use super::snapshot::LaneSnapshot;
use crate::lanes::cache::disk::fingerprint;
use crate::lanes::drafts::{Draft, Drafts};
use crate::lanes::git::objects::{Id, ObjectHash};
use crate::lanes::git::working_copy::is_sparse_excluded;
use crate::lanes::history::file_history::FileHistory;
use crate::lanes::history::fork_point::ForkInfo;
use crate::lanes::lane::Lane;
use crate::lanes::local_state::LocalState;
use crate::lanes::text::Text;
use crate::lanes::text::patch::Patch;
use crate::model::ledger::State;
use crate::model::{RepoPath, Result, Time};

pub(crate) struct Side {
    pub file_history: Arc<FileHistory>,
    pub start: Option<Text>,
    pub committed: Option<Text>,
    /// The file's name now.
    pub path: RepoPath,
    pub is_renamed: bool,
    /// Whether it changes every line end, which no text shows.
    pub is_converted: bool,
    pub now: CurrentFile,
}

#[derive(Clone)]
pub(crate) struct CurrentFile {
    pub text: Option<Text>,
    pub state: State,
    /// Of a change that is not committed.
    pub changed_at: Option<Time>,
    /// Git has CRLF and the saved file LF. Unlike the reverse, no checkout does that and no commit undoes it.
    pub lost_crlf: bool,
}

pub(crate) fn is_conversion(before: Option<&Text>, after: Option<&Text>) -> bool {
    let has_lines = |text: &Text| !text.is_placeholder() && text.bytes().contains(&b'\n');
    before.zip(after).is_some_and(|(a, b)| a.was_crlf() != b.was_crlf() && has_lines(a) && has_lines(b))
}

impl CurrentFile {
    pub fn committed(text: Option<Text>) -> Self {
        Self { text, state: State::Committed, changed_at: None, lost_crlf: false }
    }
}

impl Side {
    pub fn has_work(&self) -> bool {
        self.is_renamed || self.is_converted || self.start != self.now.text
    }

    /// Whether the file is on disk, but not for git.
    pub fn is_ignored_in(&self, lane: &Lane) -> bool {
        self.now.text.is_none() && lane.files().is_some_and(|files| files.file(&self.path).is_file())
    }

    /// Whether own work gave the repository this name.
    pub fn has_new_name(&self) -> bool {
        self.now.text.is_some() && (self.start.is_none() || self.is_renamed)
    }
}

impl LaneSnapshot {
    /// `origin` is the file's name where the lane forked.
    pub(crate) fn side(&self, lane: &Lane, origin: &RepoPath, drafts: &[Draft]) -> Result<Side> {
        if let Some(teammate) = &lane.teammate {
            return self.published_side(lane, teammate, origin, &[]);
        }
        let file_history = self.file_history(&lane.fork_info, origin)?;
        let mut path = file_history.moved_to.as_ref().unwrap_or(origin).clone();
        let start = self.repo.objects.text_of(file_history.start)?;
        let tip = self.tip_text(lane, &file_history, start.as_ref())?;
        let mut now = self.current(lane, &path, tip.clone(), drafts)?;
        if now.text.is_none()
            && file_history.tip.is_some()
            && let Some(new) = self.renames_around(lane, &path, false)?.get(&path)
        {
            now = self.current(lane, new, None, drafts)?;
            path = new.clone();
        }
        let start_path = file_history.start_path(origin);
        if now.text.is_none() {
            path = start_path.clone();
        }
        let is_converted = is_conversion(start.as_ref(), tip.as_ref()) != now.lost_crlf;
        Ok(Side {
            start,
            committed: tip,
            is_converted,
            is_renamed: path != *start_path,
            path,
            now,
            file_history,
        })
    }

    /// Every check reads each worktree's commit only to compare it. Kept as a patch, that inflates no blob.
    fn tip_text(
        &self,
        lane: &Lane,
        file_history: &FileHistory,
        start: Option<&Text>,
    ) -> Result<Option<Text>> {
        let (objects, cache) = (&self.repo.objects, &self.repo.cache);
        let is_plain = |text: &&Text| !text.was_crlf() && !text.is_placeholder();
        let Some(start) = start
            .filter(|it| is_plain(it) && lane.worktree.is_some() && file_history.start != file_history.tip)
        else {
            return objects.text_of(file_history.tip);
        };
        let key = fingerprint(&(file_history.start, file_history.tip)).to_le_bytes();
        if let Some(patch) = cache.get("tip", &key) {
            return Ok(Some(Text::patched(start, &patch)));
        }
        let tip = objects.text_of(file_history.tip)?;
        tip.as_ref().filter(is_plain).inspect(|tip| cache.put("tip", &key, &Patch::between(start, tip)));
        Ok(tip)
    }

    pub(crate) fn file_history(&self, fork_info: &ForkInfo, path: &RepoPath) -> Result<Arc<FileHistory>> {
        self.caches.history.of_file(self.lane_set.fork_cache.epoch, fork_info, path)
    }

    /// What the lane has at `path` now, whatever its name was before.
    pub(crate) fn current_at(&self, lane: &Lane, path: &RepoPath, drafts: &[Draft]) -> Result<CurrentFile> {
        let objects = &self.repo.objects;
        self.current(lane, path, objects.text_of(objects.blob(lane.fork_info.tip(), path)?)?, drafts)
    }

    /// `committed` is the file's text at the lane's tip.
    fn current(
        &self,
        lane: &Lane,
        path: &RepoPath,
        committed: Option<Text>,
        drafts: &[Draft],
    ) -> Result<CurrentFile> {
        let unchanged = |text| Ok(CurrentFile::committed(text));
        let Some(location) = lane.files() else { return unchanged(committed) };
        let mut saved = self.repo.saved(location, path, committed.as_ref())?;
        match (&saved, &committed) {
            (Some(_), None) if self.repo.is_ignored(location, path)? => saved = None,
            (None, Some(_)) if is_sparse_excluded(location, &*self.index(lane, location)?, path) => {
                return unchanged(committed);
            }
            _ => {}
        }
        let (saved, saved_at) = saved.unzip();
        let lost_crlf = committed.as_ref().is_some_and(Text::was_crlf)
            && is_conversion(committed.as_ref(), saved.as_ref());
        let draft = Drafts::joined(drafts, location, path)
            .filter(|_| lane.has_drafts && !saved.as_ref().is_some_and(Text::is_placeholder));
        let (text, state, changed_at) = match draft {
            Some((draft, typed_at)) if Some(&draft) != saved.as_ref() => {
                (Some(draft), State::Unsaved, Some(typed_at))
            }
            _ => (saved, State::Uncommitted, saved_at),
        };
        if (text == committed && !lost_crlf) || self.skips_worktree(lane, location, path)? {
            unchanged(committed)
        } else {
            Ok(CurrentFile { text, state, changed_at, lost_crlf })
        }
    }

    /// When the lane first changed the file. A worktree's first sighting is recorded, so that neither
    /// a later save nor a commit changes who was first.
    pub(crate) fn since(&self, lane: &Lane, origin: &RepoPath, side: &Side) -> Option<Time> {
        let committed = side.file_history.last.as_ref().map(|&(_, since)| since);
        if lane.worktree.is_none() {
            let published = lane.teammate.as_ref().and_then(|teammate| teammate.file(origin));
            return published.map(|file| file.since).or(committed);
        }
        let records = LocalState::new(self.repo.location.elbow_dir(), "since");
        let key = fingerprint(&(lane.key, origin)).to_le_bytes();
        let recorded = records.get::<(Option<ObjectHash>, Time)>(key);
        if !side.has_work() {
            recorded.inspect(|_| records.remove(key));
            return None;
        }
        let start = side.file_history.start.map(Id::hash);
        let seen = recorded.filter(|&(recorded, _)| recorded == start).map(|(_, seen)| seen);
        seen.into_iter().chain(committed).min().or_else(|| {
            let seen = side.now.changed_at.unwrap_or_else(Time::now);
            records.put(key, &(start, seen));
            Some(seen)
        })
    }
}
