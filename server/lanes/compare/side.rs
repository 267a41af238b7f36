//! One lane's side of one file: where its own work starts, and what the file is now.

use std::sync::Arc;

use crate::lanes::cache::disk::fingerprint;
use crate::lanes::git::objects::Id;
use crate::lanes::git::working_copy::is_left_out;
use crate::lanes::history::file_history::Trace;
use crate::lanes::history::fork_point::Course;
use crate::lanes::text::patch::Patch;
use crate::lanes::{Draft, Drafts, Lane, State, Survey, Text};
use crate::model::{RepoPath, Result, Time};

pub(crate) struct Side {
    pub trace: Arc<Trace>,
    pub start: Option<Text>,
    pub committed: Option<Text>,
    /// The file's name now.
    pub path: RepoPath,
    pub is_renamed: bool,
    /// Whether it changes every line end, which no text shows.
    pub is_converted: bool,
    pub now: Current,
}

#[derive(Clone)]
pub(crate) struct Current {
    pub text: Option<Text>,
    pub state: State,
    /// Of a change that is not committed.
    pub changed_at: Option<Time>,
    /// Git has CRLF and the saved file LF. Unlike the reverse, no checkout does that and no commit undoes it.
    pub lost_crlf: bool,
}

pub(crate) fn is_conversion(before: Option<&Text>, after: Option<&Text>) -> bool {
    let has_lines = |text: &Text| !text.stands_in() && text.bytes().contains(&b'\n');
    before.zip(after).is_some_and(|(a, b)| a.was_crlf() != b.was_crlf() && has_lines(a) && has_lines(b))
}

impl Current {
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

impl Survey {
    /// `origin` is the file's name where the lane forked.
    pub(crate) fn side(&self, lane: &Lane, origin: &RepoPath, drafts: &[Draft]) -> Result<Side> {
        if let Some(teammate) = &lane.teammate {
            return self.veiled_side(lane, teammate, origin, &[]);
        }
        let trace = self.trace(&lane.course, origin)?;
        let mut path = trace.moved_to.as_ref().unwrap_or(origin).clone();
        let start = self.store.objects.text_of(trace.start)?;
        let tip = self.tip_text(lane, &trace, start.as_ref())?;
        let mut now = self.current(lane, &path, tip.clone(), drafts)?;
        if now.text.is_none()
            && trace.tip.is_some()
            && let Some(new) = self.renames_around(lane, &path, false)?.get(&path)
        {
            now = self.current(lane, new, None, drafts)?;
            path = new.clone();
        }
        let start_path = trace.start_path(origin);
        if now.text.is_none() {
            path = start_path.clone();
        }
        let is_converted = is_conversion(start.as_ref(), tip.as_ref()) != now.lost_crlf;
        Ok(Side { start, committed: tip, is_converted, is_renamed: path != *start_path, path, now, trace })
    }

    /// Every check reads each worktree's commit only to compare it. Kept as a patch, that inflates no blob.
    fn tip_text(&self, lane: &Lane, trace: &Trace, start: Option<&Text>) -> Result<Option<Text>> {
        let (objects, cache) = (&self.store.objects, &self.store.cache);
        let is_plain = |text: &&Text| !text.was_crlf() && !text.stands_in();
        let Some(start) =
            start.filter(|it| is_plain(it) && lane.worktree.is_some() && trace.start != trace.tip)
        else {
            return objects.text_of(trace.tip);
        };
        let key = fingerprint(&(trace.start, trace.tip)).to_le_bytes();
        if let Some(patch) = cache.get("tip", &key) {
            return Ok(Some(Text::patched(start, &patch)));
        }
        let tip = objects.text_of(trace.tip)?;
        tip.as_ref().filter(is_plain).inspect(|tip| cache.put("tip", &key, &Patch::between(start, tip)));
        Ok(tip)
    }

    pub(crate) fn trace(&self, course: &Course, path: &RepoPath) -> Result<Arc<Trace>> {
        let key = fingerprint(&(self.roster.courses.epoch, course.key(), path));
        let find = || self.store.trace(course, path).map(Arc::new);
        self.store.traces.get_or(key, || {
            if course.is_ahead { self.store.cache.get_or("trace", key, find) } else { find() }
        })
    }

    /// What the lane has at `path` now, whatever its name was before.
    pub(crate) fn current_at(&self, lane: &Lane, path: &RepoPath, drafts: &[Draft]) -> Result<Current> {
        let objects = &self.store.objects;
        self.current(lane, path, objects.text_of(objects.blob(lane.course.tip(), path)?)?, drafts)
    }

    /// `committed` is the file's text at the lane's tip.
    fn current(
        &self,
        lane: &Lane,
        path: &RepoPath,
        committed: Option<Text>,
        drafts: &[Draft],
    ) -> Result<Current> {
        let unchanged = |text| Ok(Current::committed(text));
        let Some(location) = lane.files() else { return unchanged(committed) };
        let mut saved = self.store.saved(location, path, committed.as_ref())?;
        match (&saved, &committed) {
            (Some(_), None) if self.store.is_ignored(location, path)? => saved = None,
            (None, Some(_)) if is_left_out(location, &*self.index(lane, location)?, path) => {
                return unchanged(committed);
            }
            _ => {}
        }
        let (saved, saved_at) = saved.unzip();
        let lost_crlf = committed.as_ref().is_some_and(Text::was_crlf)
            && is_conversion(committed.as_ref(), saved.as_ref());
        let draft = Drafts::joined(drafts, location, path)
            .filter(|_| lane.has_drafts && !saved.as_ref().is_some_and(Text::stands_in));
        let (text, state, changed_at) = match draft {
            Some((draft, typed_at)) if Some(&draft) != saved.as_ref() => {
                (Some(draft), State::Unsaved, Some(typed_at))
            }
            _ => (saved, State::Uncommitted, saved_at),
        };
        if (text == committed && !lost_crlf) || self.is_overlooked(lane, location, path)? {
            unchanged(committed)
        } else {
            Ok(Current { text, state, changed_at, lost_crlf })
        }
    }

    /// When the lane first changed the file. A worktree's first sighting is recorded, so that neither
    /// a later save nor a commit changes who was first.
    pub(crate) fn since(&self, lane: &Lane, origin: &RepoPath, side: &Side) -> Option<Time> {
        const KIND: &str = "since";
        let committed = side.trace.last.as_ref().map(|&(_, since)| since);
        if lane.worktree.is_none() {
            let published = lane.teammate.as_ref().and_then(|teammate| teammate.file(origin));
            return published.map(|file| file.since).or(committed);
        }
        let (cache, key) = (&self.store.cache, fingerprint(&(lane.key, origin)).to_le_bytes());
        let recorded = cache.get::<(Option<Id>, Time)>(KIND, &key);
        if !side.has_work() {
            recorded.inspect(|_| cache.remove(KIND, &key));
            return None;
        }
        let seen = recorded.filter(|&(start, _)| start == side.trace.start).map(|(_, seen)| seen);
        seen.into_iter().chain(committed).min().or_else(|| {
            let seen = side.now.changed_at.unwrap_or_else(Time::now);
            cache.put(KIND, &key, &(side.trace.start, seen));
            Some(seen)
        })
    }
}
