//! One lane's side of one file: where its own work starts, and what the file is now.

use std::sync::Arc;

use super::snapshot::LaneSnapshot;
use crate::lanes::cache::disk::fingerprint;
use crate::lanes::drafts::{Draft, Drafts};
use crate::lanes::git::objects::{FileMode, Id, ObjectHash};
use crate::lanes::git::working_copy::is_sparse_excluded;
use crate::lanes::history::file_history::FileHistory;
use crate::lanes::history::fork_point::ForkInfo;
use crate::lanes::lane::Lane;
use crate::lanes::local_state::LocalState;
use crate::lanes::text::Text;
use crate::lanes::text::line_ends::LineEnds;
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
    /// Whether own work converts the file between LF and CRLF. A [`Text`] holds no CR, so a diff does not show this.
    pub is_converted: bool,
    pub now: CurrentFile,
}

#[derive(Clone)]
pub(crate) struct CurrentFile {
    pub text: Option<Text>,
    pub state: State,
    /// When the file was last saved or typed in. `None` if it has no uncommitted change.
    pub changed_at: Option<Time>,
    /// The commit has CRLF and the saved file has LF. That is a real change, whereas the reverse may come from
    /// `core.autocrlf` and be undone at the commit.
    pub lost_crlf: bool,
    /// The file's mode, if it differs from the committed one.
    pub mode: Option<FileMode>,
}

pub(crate) fn is_conversion(before: Option<&Text>, after: Option<&Text>) -> bool {
    let has_lines = |text: &Text| !text.is_placeholder() && text.bytes().contains(&b'\n');
    before.zip(after).is_some_and(|(a, b)| a.was_crlf() != b.was_crlf() && has_lines(a) && has_lines(b))
}

impl CurrentFile {
    pub fn committed(text: Option<Text>) -> Self {
        Self { text, state: State::Committed, changed_at: None, lost_crlf: false, mode: None }
    }
}

impl Side {
    pub fn has_work(&self) -> bool {
        self.is_renamed
            || self.start != self.now.text
            || (self.start.is_some() && (self.has_new_mode() || self.with_new_line_ends().is_some()))
    }

    /// `None` if there is no file, or if a teammate has added it, since modes are not published.
    pub fn mode(&self) -> Option<FileMode> {
        let committed = self.file_history.tip.or(self.file_history.start).map(|blob| blob.mode);
        self.now.text.as_ref().and(self.now.mode.or(committed))
    }

    pub fn has_new_mode(&self) -> bool {
        self.mode() != self.file_history.start.map(|blob| blob.mode)
    }

    /// The file with the line ends that git would store, if own work has changed them. An uncommitted CRLF or byte
    /// order mark does not count, because a checkout or an editor may have added it.
    pub fn with_new_line_ends(&self) -> Option<Text> {
        let text = self.now.text.as_ref()?;
        let line_ends = match (&self.start, &self.committed) {
            (_, Some(committed)) if self.now.lost_crlf => committed.line_ends().uniform(false),
            (Some(start), Some(committed)) if !start.line_ends_differ_in(committed) => return None,
            (_, Some(committed)) => committed.line_ends_in(text),
            (Some(start), None) if self.is_converted => start.line_ends().uniform(!start.was_crlf()),
            _ => return None,
        };
        Some(text.with_line_ends(line_ends))
    }

    /// Whether the file is on disk but git ignores it.
    pub fn is_ignored_in(&self, lane: &Lane) -> bool {
        self.now.text.is_none() && lane.files().is_some_and(|files| files.file(&self.path).is_file())
    }

    /// Whether own work added the file, or renamed it.
    pub fn has_new_name(&self) -> bool {
        self.now.text.is_some() && (self.start.is_none() || self.is_renamed)
    }
}

impl LaneSnapshot {
    /// `origin` is the file's name where the lane forked.
    pub(crate) fn side(&self, lane: &Lane, origin: &RepoPath, drafts: &[Draft]) -> Result<Side> {
        self.side_with(lane, origin, self.file_history(&lane.fork_info, origin)?, drafts)
    }

    pub(crate) fn side_with(
        &self,
        lane: &Lane,
        origin: &RepoPath,
        file_history: Arc<FileHistory>,
        drafts: &[Draft],
    ) -> Result<Side> {
        if let Some(teammate) = &lane.teammate {
            return self.published_side(lane, teammate, origin, &[]);
        }
        let mut path = file_history.moved_to.as_ref().unwrap_or(origin).clone();
        let start = self.repo.objects.text_of(file_history.start)?;
        let tip = self.tip_text(lane, &file_history, start.as_ref())?;
        let mut now = self.current(lane, &path, tip.clone(), file_history.tip, drafts)?;
        if now.text.is_none()
            && file_history.tip.is_some()
            && let Some(new) = self.renames_around(lane, &path, false)?.get(&path)
        {
            now = self.current(lane, new, None, None, drafts)?;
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

    /// The file at the lane's tip. A worktree's is needed at every check, so it is cached as a patch, which is
    /// quicker to read than the blob.
    fn tip_text(
        &self,
        lane: &Lane,
        file_history: &FileHistory,
        start: Option<&Text>,
    ) -> Result<Option<Text>> {
        let (objects, cache) = (&self.repo.objects, &self.repo.cache);
        let is_plain = |text: &&Text| *text.line_ends() == LineEnds::default() && !text.is_placeholder();
        let Some(start) = start
            .filter(|it| is_plain(it) && lane.worktree.is_some() && file_history.start != file_history.tip)
        else {
            return objects.text_of(file_history.tip);
        };
        let key = fingerprint(&(file_history.start, file_history.tip)).to_le_bytes();
        if let Some(patch) = cache.get("tip-patch", &key) {
            return Ok(Some(Text::patched(start, &patch)));
        }
        let tip = objects.text_of(file_history.tip)?;
        tip.as_ref()
            .filter(is_plain)
            .inspect(|tip| cache.put("tip-patch", &key, &Patch::between(start, tip)));
        Ok(tip)
    }

    pub(crate) fn file_history(&self, fork_info: &ForkInfo, path: &RepoPath) -> Result<Arc<FileHistory>> {
        self.caches.history.of_file(self.lane_set.fork_cache.epoch, fork_info, path)
    }

    pub(crate) fn history_without_authors(
        &self,
        fork_info: &ForkInfo,
        path: &RepoPath,
    ) -> Result<Arc<FileHistory>> {
        self.caches.history.without_authors(self.lane_set.fork_cache.epoch, fork_info, path)
    }

    /// What the lane has at `path` now, whatever its name was before.
    pub(crate) fn current_at(&self, lane: &Lane, path: &RepoPath, drafts: &[Draft]) -> Result<CurrentFile> {
        let objects = &self.repo.objects;
        let blob = objects.blob(lane.fork_info.tip(), path)?;
        self.current(lane, path, objects.text_of(blob)?, blob, drafts)
    }

    /// `committed` and `blob` are the file at the lane's tip.
    fn current(
        &self,
        lane: &Lane,
        path: &RepoPath,
        committed: Option<Text>,
        blob: Option<Id>,
        drafts: &[Draft],
    ) -> Result<CurrentFile> {
        let unchanged = |text| Ok(CurrentFile::committed(text));
        let Some(location) = lane.files() else { return unchanged(committed) };
        let committed_mode = blob.map(|blob| blob.mode);
        let mut saved = self.repo.saved(location, path, committed.as_ref(), committed_mode)?;
        match (&saved, &committed) {
            (Some(_), None) if self.repo.is_ignored(location, path)? => saved = None,
            (None, Some(_)) if is_sparse_excluded(location, &*self.index(lane, location)?, path) => {
                return unchanged(committed);
            }
            _ => {}
        }
        let mode = saved.as_ref().and_then(|saved| saved.mode).filter(|&mode| Some(mode) != committed_mode);
        let (saved, saved_at) = saved.map(|saved| (saved.text, saved.saved_at)).unzip();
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
        if (text == committed && !lost_crlf && mode.is_none()) || self.skips_worktree(lane, location, path)? {
            unchanged(committed)
        } else {
            Ok(CurrentFile { text, state, changed_at, lost_crlf, mode })
        }
    }

    /// When the lane first changed the file. For a worktree, the time at which the change was first seen is recorded,
    /// so that neither a later save nor a commit changes who was first.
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
