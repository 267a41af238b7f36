//! Another lane's own work as a diff, for `elbow diff` and the like.

use std::sync::Arc;

use super::Analysis;
use crate::engine::assess::changed_symbols::{SymbolChange, Version, changed_symbols};
use crate::lanes::{self, Change, Hunk, Lane, Text};
use crate::model::{RepoPath, Result, Symbol, words};

pub struct FileDiff {
    pub path: RepoPath,
    pub old_path: RepoPath,
    /// `None` where the file does not exist.
    pub before: Option<Text>,
    pub after: Option<Text>,
    /// After [`Analysis::narrow`], only the hunks in the symbol that was asked for.
    pub hunks: Vec<Hunk>,
}

impl Analysis<'_> {
    /// The own work of the lane that `name` stands for, in all its files or `within` a file or folder.
    pub fn diff(&self, name: &str, within: Option<&RepoPath>) -> Result<(Arc<Lane>, Vec<FileDiff>)> {
        let (snapshot, lanes, mut files) = (self.snapshot()?, self.lanes_named(name)?, Vec::new());
        let is_wanted = |path: &RepoPath| within.is_none_or(|within| within.contains(path));
        for lane in &lanes {
            files.extend(
                snapshot.changes_where(lane, self.lane()?, &is_wanted)?.into_iter().map(FileDiff::of),
            );
        }
        Ok((lanes[0].clone(), files))
    }

    /// Keeps only the hunks in the symbol that a typed `name` stands for.
    pub fn narrow(&self, lane: &Lane, file: &mut FileDiff, name: &str) -> Result<()> {
        let snapshot = self.snapshot()?;
        let [old, new] = file.texts();
        if let Some(labels) = snapshot.labels(lane, &file.path, &old, &file.hunks) {
            let changed_symbols: Vec<_> = labels.into_iter().map(SymbolChange::published).collect();
            file.keep(&changed_symbols, |touched| is_named(touched, name));
            return Ok(());
        }
        let before = self.readers.outlines.of(&file.path, &old)?;
        let after = self.readers.outlines.of_edited(&file.path, &old, &new)?;
        let symbol = after
            .resolve(&file.path, name)
            .or_else(|error| before.resolve(&file.path, name).or(Err(error)))?;
        let changed_symbols = changed_symbols(
            Version { text: &old, outline: &before },
            Version { text: &new, outline: &after },
            &file.hunks,
        );
        let is_inside =
            |name: &str| !name.is_empty() && symbol.overlaps(&Symbol::new(symbol.path.clone(), name));
        file.keep(&changed_symbols, is_inside);
        Ok(())
    }
}

/// Whether `wanted` is one or more whole parts of a qualified name, as `b` and `b.c` are of `a.b.c`.
fn is_named(name: &str, wanted: &str) -> bool {
    let parts = |name: &str| format!(".{}.", name.replace("::", "."));
    parts(name).contains(&parts(wanted))
}

impl FileDiff {
    fn of(Change { path, old_path, before, after }: Change) -> Self {
        let hunks = lanes::diff(&before.clone().unwrap_or_default(), &after.clone().unwrap_or_default());
        Self { old_path: old_path.unwrap_or_else(|| path.clone()), path, before, after, hunks }
    }

    pub fn texts(&self) -> [Text; 2] {
        [&self.before, &self.after].map(|text| text.clone().unwrap_or_default())
    }

    fn keep(&mut self, changed_symbols: &[SymbolChange], is_inside: impl Fn(&str) -> bool) {
        let mut inside: Vec<_> = changed_symbols
            .iter()
            .filter(|changed| is_inside(&changed.name))
            .map(|changed| changed.hunk)
            .collect();
        inside.dedup();
        self.hunks = inside.into_iter().map(|index| self.hunks[index].clone()).collect();
    }

    /// The diff as `git diff` would print it, without control characters that a terminal would act on.
    pub fn patch(&self) -> String {
        let side = |text: &Option<Text>, prefix, path| {
            text.as_ref().map_or("/dev/null".to_owned(), |_| format!("{prefix}/{path}"))
        };
        let (old, new) = (side(&self.before, 'a', &self.old_path), side(&self.after, 'b', &self.path));
        let [before, after] = self.texts();
        let body = match [&before, &after].iter().any(|text| text.is_placeholder() && !text.is_submodule()) {
            true => "Binary files differ".to_owned(),
            false => words::plain_lines(&lanes::unified(&before, &after, &self.hunks)),
        };
        format!("--- {}\n+++ {}\n{body}\n", words::plain(&old), words::plain(&new))
    }
}
