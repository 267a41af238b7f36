//! What git knows about one file: my own work there, and each other lane's.

use std::sync::{Arc, OnceLock};

use super::outlines::{self, Outlines};
use crate::engine::Engine;
use crate::engine::assess::changed_symbols::{SymbolChange, Version, changed_in_bodies, changed_symbols};
use crate::lanes::{Change, Lane, LaneProblem, LaneSnapshot, OtherChange, State, Text};
use crate::model::{Error, ErrorCode, RepoPath, Result, Time};
use crate::syntax::{Language, Outline};

pub struct FileWork {
    /// My copy when this was gathered; `None` if I have deleted the file.
    pub text: Option<Text>,
    pub base: Arc<Base>,
    /// When I first changed the file.
    pub since: Option<Time>,
    /// As my own commits left it, and when the latest of them was written.
    pub committed: Option<(Text, Time)>,
    pub lane: Arc<Lane>,
    pub routine: bool,
    pub theirs: Vec<Arc<OtherLaneWork>>,
    /// Worktrees whose work here is all part of mine.
    pub already_in_mine: Vec<Arc<OtherLaneWork>>,
    /// Lanes that could not be compared.
    pub gaps: Vec<Error>,
}

pub struct OtherLaneWork {
    pub other_change: OtherChange,
    pub base: Arc<Base>,
    pub changed_symbols: Vec<SymbolChange>,
}

/// A version that own work is measured from. Most lanes share one.
pub struct Base {
    pub text: Text,
    path: RepoPath,
    outlines: Arc<Outlines>,
    outline: OnceLock<Arc<Outline>>,
}

impl FileWork {
    /// My change to the file, which may be none.
    pub(crate) fn own_change(&self, path: &RepoPath) -> Change {
        let before = Some(self.base.text.clone()).filter(|text| text.line_count() > 0);
        Change { path: path.clone(), old_path: None, before, after: self.text.clone() }
    }
}

impl Base {
    /// Reads the outline on first need: a file that nobody changed never needs it.
    pub fn version(&self) -> Version<'_> {
        let outline =
            self.outline.get_or_init(|| self.outlines.of(&self.path, &self.text).unwrap_or_default());
        Version { text: &self.text, outline }
    }
}

impl Engine {
    pub fn file_work(&self, snapshot: &LaneSnapshot, path: &RepoPath) -> Result<FileWork> {
        self.file_work_from(snapshot, &snapshot.me, path)
    }

    pub(crate) fn file_work_from(
        &self,
        snapshot: &LaneSnapshot,
        lane: &Arc<Lane>,
        path: &RepoPath,
    ) -> Result<FileWork> {
        let view = snapshot.file(lane, path)?;
        let mut bases: Vec<Arc<Base>> = Vec::new();
        let mut shared = |text: &Text| match bases.iter().find(|base| base.text == *text) {
            Some(base) => base.clone(),
            None => {
                let (text, path, outlines) = (text.clone(), path.clone(), self.outlines.clone());
                bases.push_mut(Arc::new(Base { text, path, outlines, outline: OnceLock::new() })).clone()
            }
        };
        let base = shared(&view.base.unwrap_or_default());
        let theirs: Vec<_> = view
            .other_changes
            .into_iter()
            .map(|other_change| {
                let base = shared(&other_change.base);
                Arc::new(OtherLaneWork {
                    changed_symbols: self.their_changed_symbols(snapshot, &base, &other_change),
                    base,
                    other_change,
                })
            })
            .collect();
        let untouched = |other_change: OtherChange| {
            Arc::new(OtherLaneWork {
                changed_symbols: Vec::new(),
                base: shared(&other_change.base),
                other_change,
            })
        };
        let already_in_mine = view.already_in_mine.into_iter().map(untouched).collect();
        let routine = !theirs.is_empty()
            && self.repository()?.is_routine(path, view.mine.as_ref().unwrap_or(&base.text));
        let gaps = view.problems.iter().chain(&snapshot.problems).filter_map(gap).collect();
        let (text, since, committed) = (view.mine, view.since, view.committed);
        Ok(FileWork {
            text,
            base,
            since,
            committed,
            lane: lane.clone(),
            routine,
            theirs,
            already_in_mine,
            gaps,
        })
    }

    fn their_changed_symbols(
        &self,
        snapshot: &LaneSnapshot,
        base: &Base,
        other_change: &OtherChange,
    ) -> Vec<SymbolChange> {
        if let Some(labels) =
            snapshot.labels(&other_change.lane, &other_change.path, &base.text, &other_change.hunks)
        {
            return labels.into_iter().map(SymbolChange::published).collect();
        }
        let text = other_change.theirs.clone().unwrap_or_default();
        let is_draft = other_change.state == State::Unsaved;
        let key =
            Language::of(&base.path).filter(|_| !is_draft).map(|it| outlines::key(it, &[&base.text, &text]));
        if let Some(changed_symbols) = key.as_ref().and_then(|key| self.cache.get("touches", key)) {
            return changed_symbols;
        }
        let before = base.version();
        let changed_symbols = changed_in_bodies(before, &text, &other_change.hunks).unwrap_or_else(|| {
            // A file past the parser's limits has no symbols, and its lines are still compared.
            let outline = self.outlines.of_draft(&base.path, &base.text, &text).unwrap_or_default();
            changed_symbols(before, Version { text: &text, outline: &outline }, &other_change.hunks)
        });
        if let Some(key) = key {
            self.cache.put("touches", &key, &changed_symbols);
        }
        changed_symbols
    }
}

/// The trouble as an error, if it leaves my check incomplete.
pub fn gap(problem: &LaneProblem) -> Option<Error> {
    problem
        .incomplete
        .then(|| Error::new(ErrorCode::Git, format!("in {}, {}", problem.lane, problem.message)))
}
