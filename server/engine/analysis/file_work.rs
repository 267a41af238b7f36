//! Gathers what git knows about one file, with the symbols that each other lane has changed there.

use std::sync::Arc;

use super::{Analysis, outlines};
use crate::engine::assess::changed_symbols::{
    SymbolChange, Version, changed_in_bodies, changed_symbols, with_literal_names,
};
use crate::engine::assess::input::{Base, FileWork, OtherLaneWork};
use crate::lanes::{FileView, OtherChange, State, Text};
use crate::model::{Gap, RepoPath, Result};
use crate::syntax::Language;

impl Analysis<'_> {
    /// Gathers the work on one file for an editor, which keeps it in memory and assesses each keystroke against it.
    pub fn file_work(&self, path: &RepoPath) -> Result<FileWork> {
        self.file_work_from(path, self.snapshot()?.file(self.lane()?, path)?)
    }

    pub(super) fn has_gaps(&self, path: &RepoPath, view: &FileView) -> bool {
        self.gaps_of(path, view).next().is_some()
    }

    pub(super) fn file_work_from(&self, path: &RepoPath, view: FileView) -> Result<FileWork> {
        let mut gaps: Vec<_> = self.gaps_of(path, &view).collect();
        let mut bases = Bases { analysis: self, path, known: Vec::new() };
        let (base, _) = bases.of(&view.base.unwrap_or_default());
        let routine = !view.other_changes.is_empty()
            && self.snapshot()?.is_routine(path, view.mine.as_ref().unwrap_or(&base.text));
        let mut theirs = Vec::new();
        // Work that several lanes share is left out only if all of them are other attempts at this lane's task.
        let counts =
            |it: &OtherChange| ![&it.lane].into_iter().chain(&it.also).all(|lane| self.is_alternative(lane));
        for other_change in view.other_changes.into_iter().filter(counts) {
            let (base, parsed) = bases.of(&other_change.base);
            let changed = parsed.and_then(|()| self.their_changed_symbols(path, &base, &other_change));
            // A file past the parser's limits has no symbols, but its lines are still compared. For a data file that is
            // no gap, because its keys would only have served to name the places.
            let changed_symbols = changed.unwrap_or_else(|error| {
                gaps.extend(
                    (!routine && Language::is_code(path))
                        .then(|| Gap::from(error).in_lane(&other_change.lane.name).in_file(path)),
                );
                let nothing = Version { text: &Text::default(), outline: &Arc::default() };
                changed_symbols(nothing, nothing, &other_change.hunks)
            });
            theirs.push(Arc::new(OtherLaneWork { other_change, base, changed_symbols }));
        }
        let with_base = |other_change: OtherChange| {
            let (base, _) = bases.of(&other_change.base);
            Arc::new(OtherLaneWork { other_change, base, changed_symbols: Vec::new() })
        };
        let already_in_mine = view.already_in_mine.into_iter().map(with_base).collect();
        let (text, since, committed, lane) = (view.mine, view.since, view.committed, self.lane()?.clone());
        let is_moved = view.old_path.is_some();
        Ok(FileWork { text, base, is_moved, since, committed, lane, routine, theirs, already_in_mine, gaps })
    }

    fn gaps_of(&self, path: &RepoPath, view: &FileView) -> impl Iterator<Item = Gap> {
        let of_lanes = self.snapshot.iter().flat_map(|snapshot| &snapshot.gaps).cloned();
        let of_file = view.gaps.iter().map(|gap| gap.clone().in_file(path));
        let own = self.snapshot().ok().zip(self.lane().ok());
        let own = own.and_then(|(snapshot, lane)| snapshot.gap_in_worktree(lane, path, view));
        own.into_iter().chain(of_file).chain(of_lanes).filter(|gap| gap.bears_on(path))
    }

    fn their_changed_symbols(
        &self,
        path: &RepoPath,
        base: &Base,
        change: &OtherChange,
    ) -> Result<Vec<SymbolChange>> {
        if let Some(published) =
            self.snapshot()?.labels(&change.lane, &change.path, &base.text, &change.hunks)
        {
            let published = published.into_iter().map(SymbolChange::published).collect();
            return Ok(with_literal_names(published, path, base.version(), &change.hunks));
        }
        let (cache, text) = (self.readers.cache, change.theirs.clone().unwrap_or_default());
        // The next keystroke replaces a draft, so it is not worth storing.
        let language = Language::of(path).filter(|_| change.state != State::Unsaved);
        let key = language.map(|language| outlines::key(language, &[&base.text, &text]));
        if let Some(changed) = key.as_ref().and_then(|key| cache.get("changed-symbols", key)) {
            return Ok(changed);
        }
        let changed = match changed_in_bodies(base.version(), &text, &change.hunks) {
            Some(changed) => changed,
            None => {
                let outline = self.readers.outlines.of_draft(path, &base.text, &text)?;
                changed_symbols(base.version(), Version { text: &text, outline: &outline }, &change.hunks)
            }
        };
        key.inspect(|key| cache.put("changed-symbols", key, &changed));
        Ok(changed)
    }
}

/// The distinct versions that the lanes' work in one file is measured from.
struct Bases<'a> {
    analysis: &'a Analysis<'a>,
    path: &'a RepoPath,
    known: Vec<(Arc<Base>, Result<()>)>,
}

impl Bases<'_> {
    /// The base with this text, and whether it could be parsed.
    fn of(&mut self, text: &Text) -> (Arc<Base>, Result<()>) {
        if let Some(known) = self.known.iter().find(|(base, _)| base.text == *text) {
            return known.clone();
        }
        let outline = self.analysis.readers.outlines.of(self.path, text);
        let base = Base { text: text.clone(), outline: outline.clone().unwrap_or_default() };
        self.known.push_mut((base.into(), outline.map(drop))).clone()
    }
}
