//! The changed definitions and new uses in some files of a lane, cached so that only new text is parsed.

use std::cell::RefCell;
use std::collections::{BTreeSet, HashMap, HashSet};
use std::hash::{DefaultHasher, Hash, Hasher};
use std::sync::Arc;
use std::time::{Duration, SystemTime};

use rayon::prelude::*;

use super::outlines;
use crate::lanes::{Cache, Change, Drafts, Lane, LaneSnapshot, Text};
use crate::model::{Error, ErrorCode, RepoPath, Result};
use crate::syntax::uses::{ChangedFile, Facts, Source, Summary, Workspace};
use crate::syntax::{self, Language};

/// A file that was saved more recently than this may be saved again without its modification time changing.
const SETTLED: Duration = Duration::from_millis(20);

#[derive(Clone, Copy)]
pub struct Summaries<'a> {
    pub snapshot: &'a LaneSnapshot,
    pub cache: &'a Cache,
}

/// A summary, with the paths that were read to make it.
#[derive(Clone, Default)]
pub struct Summarized {
    pub summary: Summary,
    /// The files and folders that were looked at, or looked for, to follow its names.
    pub consulted: BTreeSet<RepoPath>,
    /// The files that could not be read or parsed. What they define and use is missing from the summary.
    pub unread: Vec<(RepoPath, Error)>,
}

impl Summarized {
    pub fn complete(self) -> Result<Summary> {
        match self.unread.into_iter().next() {
            Some((path, error)) => Err(Error { message: format!("{path}: {error}"), ..error }),
            None => Ok(self.summary),
        }
    }
}

impl<'a> Summaries<'a> {
    /// All the own work of `lane`, without what it shares with `seen_from`.
    pub fn of_lane(self, lane: &Lane, seen_from: &Lane) -> Result<Summary> {
        self.of_files(lane, seen_from, &|_| true)?.complete()
    }

    /// The same for the source files whose old or new path is `wanted`.
    pub fn of_files(
        self,
        lane: &Lane,
        seen_from: &Lane,
        wanted: &(dyn Fn(&RepoPath) -> bool + Sync),
    ) -> Result<Summarized> {
        let Some(teammate) = &lane.teammate else {
            return Ok(self.of_changes(lane, &self.changes(lane, seen_from, wanted)?));
        };
        // A teammate's summary comes with their lane. Part of it may since have landed, or be mine too.
        let Some(json) = &teammate.published.work.summary else { return Ok(Summarized::default()) };
        let changes = self.changes(lane, seen_from, &|_| true)?;
        let own: HashSet<_> = changes.iter().flat_map(|it| it.old_path.iter().chain([&it.path])).collect();
        Ok(Summarized {
            summary: Summary::received(json)?.within(|path| own.contains(path)),
            ..Summarized::default()
        })
    }

    /// The changes to those source files whose old or new path is `wanted`.
    pub fn changes(
        self,
        lane: &Lane,
        seen_from: &Lane,
        wanted: &(dyn Fn(&RepoPath) -> bool + Sync),
    ) -> Result<Vec<Change>> {
        self.snapshot.changes_where(lane, seen_from, &|path| Language::is_code(path) && wanted(path))
    }

    pub fn of_changes(self, lane: &Lane, changes: &[Change]) -> Summarized {
        if changes.is_empty() {
            return Summarized::default();
        }
        let mut key = DefaultHasher::new();
        let typed_at = lane.worktree.as_ref().and_then(Drafts::last_typed);
        (syntax::FINGERPRINT, &lane.name, lane.moved_at, self.snapshot.history_key(lane, lane), typed_at)
            .hash(&mut key);
        for Change { path, old_path, before, after } in changes {
            (path, old_path, before.as_ref().map(Text::hash), after.as_ref().map(Text::hash)).hash(&mut key);
        }
        let key = key.finish().to_le_bytes();
        if let Some((summary, consulted, stamp)) = self.cache.get("summary", &key)
            && stamp_of(lane, &consulted, SystemTime::now()) == Some(stamp)
        {
            return Summarized { summary, consulted, unread: Vec::new() };
        }
        let started = SystemTime::now();
        let made = self.summarize(lane, changes);
        // A failure may be temporary, so an incomplete summary is never cached.
        if let Some(stamp) = stamp_of(lane, &made.consulted, started).filter(|_| made.unread.is_empty()) {
            self.cache.put("summary", &key, &(&made.summary, &made.consulted, stamp));
        }
        made
    }

    /// A lane's files, for following names through them.
    pub fn files_of(self, lane: &'a Lane) -> LaneFiles<'a> {
        let (listed, consulted, unread) = Default::default();
        LaneFiles { summaries: self, lane, has_bodies: true, listed, consulted, unread }
    }

    /// The same, for when no use in those files matters.
    pub(super) fn definitions_of(self, lane: &'a Lane) -> LaneFiles<'a> {
        LaneFiles { has_bodies: false, ..self.files_of(lane) }
    }

    fn summarize(self, lane: &Lane, changes: &[Change]) -> Summarized {
        let source = |path: &RepoPath, text: &Option<Text>| {
            let facts = text.as_ref().and_then(|text| self.facts(path, text)).transpose()?;
            Result::<_>::Ok(facts.map(|facts| Source { path: path.clone(), facts }))
        };
        let read = |change: &Change| -> Result<ChangedFile> {
            let change = &self.abridged(change);
            let old_path = change.old_path.as_ref().unwrap_or(&change.path);
            let (before, after) =
                rayon::join(|| source(old_path, &change.before), || source(&change.path, &change.after));
            Ok(ChangedFile { before: before?, after: after? })
        };
        let (files, mut changed) = (self.definitions_of(lane), Vec::new());
        for (change, file) in changes.iter().zip(changes.par_iter().map(read).collect::<Vec<_>>()) {
            match file {
                Ok(file) => changed.push(file),
                // A generated file that cannot be parsed, such as a minified bundle, is no gap: nobody's code builds on
                // it.
                Err(_)
                    if change
                        .after
                        .as_ref()
                        .is_some_and(|text| self.snapshot.is_routine(&change.path, text)) => {}
                Err(error) => files.unread.borrow_mut().push((change.path.clone(), error)),
            }
        }
        let summary = Summary::of(&changed, &files);
        Summarized { summary, consulted: files.consulted.into_inner(), unread: files.unread.into_inner() }
    }

    /// `None` for a file that is no source.
    pub(super) fn facts(self, path: &RepoPath, text: &Text) -> Option<Result<Arc<Facts>>> {
        let language = Language::of(path).filter(|_| !text.is_placeholder())?;
        let key = outlines::key(language, &[text]);
        let read =
            || Facts::read(language, text.bytes()).inspect(|facts| self.cache.put("facts", &key, facts));
        Some(self.cache.get("facts", &key).map_or_else(read, Ok).map(Arc::new))
    }
}

/// A hash of the times and sizes of these files in the lane's worktree. `None` if one was saved within [`SETTLED`] of
/// `now`, when a further save might not change the hash.
fn stamp_of(lane: &Lane, paths: &BTreeSet<RepoPath>, now: SystemTime) -> Option<u64> {
    let mut stamp = DefaultHasher::new();
    for file in lane.worktree.iter().flat_map(|worktree| paths.iter().map(|path| worktree.file(path))) {
        let saved = file.metadata().ok().and_then(|file| Some((file.modified().ok()?, file.len())));
        if saved.is_some_and(|(saved_at, _)| saved_at + SETTLED > now) {
            return None;
        }
        saved.hash(&mut stamp);
    }
    Some(stamp.finish())
}

pub struct LaneFiles<'a> {
    summaries: Summaries<'a>,
    lane: &'a Lane,
    has_bodies: bool,
    listed: RefCell<HashMap<String, Vec<RepoPath>>>,
    consulted: RefCell<BTreeSet<RepoPath>>,
    unread: RefCell<Vec<(RepoPath, Error)>>,
}

impl LaneFiles<'_> {
    /// The files and folders that have been looked at, or looked for.
    pub(super) fn consulted(&self) -> BTreeSet<RepoPath> {
        self.consulted.borrow().clone()
    }

    fn text(&self, path: &RepoPath) -> Option<Text> {
        self.consulted.borrow_mut().insert(path.clone());
        self.summaries.snapshot.read(self.lane, path).unwrap_or_else(|error| {
            self.unread
                .borrow_mut()
                .extend((error.code != ErrorCode::NotText).then(|| (path.clone(), error)));
            None
        })
    }
}

impl Workspace for LaneFiles<'_> {
    fn read(&self, path: &RepoPath) -> Option<Vec<u8>> {
        Some(self.text(path)?.bytes().to_vec())
    }

    fn list(&self, folder: &str) -> Vec<RepoPath> {
        let list = || {
            let path = RepoPath::new(folder).ok();
            self.consulted.borrow_mut().extend(path.clone());
            self.summaries.snapshot.list(self.lane, folder).unwrap_or_else(|error| {
                self.unread.borrow_mut().extend(path.map(|path| (path, error)));
                Vec::new()
            })
        };
        self.listed.borrow_mut().entry(folder.to_owned()).or_insert_with(list).clone()
    }

    /// A file that cannot be parsed is assumed to define any name. If a lane changes that file, the lane gets a gap.
    fn facts(&self, path: &RepoPath) -> Option<Arc<Facts>> {
        let text = self.text(path)?;
        let text = if self.has_bodies { text } else { self.summaries.without_bodies(path, &text) };
        Some(self.summaries.facts(path, &text)?.unwrap_or_else(|_| Facts::unknown().into()))
    }
}
