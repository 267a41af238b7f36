//! Another lane's own work, to read.

use std::sync::Arc;

use crate::engine::assess::changed_symbols::{SymbolChange, Version, changed_symbols};
use crate::engine::{Engine, Progress};
use crate::lanes::{self, Change, Hunk, Lane, LaneSnapshot, Text};
use crate::model::{Error, ErrorCode, RepoPath, Result, Symbol, words};

pub struct FileDiff {
    pub path: RepoPath,
    pub old_path: RepoPath,
    /// `None` where the file does not exist.
    pub before: Option<Text>,
    pub after: Option<Text>,
    /// Only those in the symbol that was asked for.
    pub hunks: Vec<Hunk>,
}

impl Engine {
    /// `lane` is a lane's name or its owner's. `within` is a symbol as typed, a file or a folder.
    pub fn diff(
        &self,
        lane: &str,
        within: Option<&Symbol>,
        progress: Progress,
    ) -> Result<(Arc<Lane>, Vec<FileDiff>)> {
        let snapshot = self.snapshot(progress)?;
        let lanes = find_lanes(&snapshot, lane)?;
        let mut files = Vec::new();
        let is_wanted = |path: &RepoPath| within.is_none_or(|within| within.path.contains(path));
        for lane in &lanes {
            files.extend(
                snapshot.changes_where(lane, &snapshot.me, &is_wanted)?.into_iter().map(FileDiff::of),
            );
        }
        match within {
            // No change is an answer only if the name is right.
            Some(symbol) if files.is_empty() && !self.location.file(&symbol.path).is_dir() => {
                self.resolve(symbol, false)?;
            }
            Some(symbol) if !symbol.is_file() => {
                for file in &mut files {
                    self.narrow(&snapshot, &lanes[0], file, &symbol.name)?;
                }
                files.retain(|file| !file.hunks.is_empty());
            }
            _ => {}
        }
        Ok((lanes[0].clone(), files))
    }

    fn narrow(&self, snapshot: &LaneSnapshot, lane: &Lane, file: &mut FileDiff, name: &str) -> Result<()> {
        let [old, new] = file.texts();
        if let Some(labels) = snapshot.labels(lane, &file.path, &old, &file.hunks) {
            let changed_symbols: Vec<_> = labels.into_iter().map(SymbolChange::published).collect();
            file.keep(&changed_symbols, |touched| is_named(touched, name));
            return Ok(());
        }
        let before = self.outlines.of(&file.path, &old)?;
        let after = self.outlines.of_edited(&file.path, &old, &new)?;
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

/// Whether `wanted` stands in a qualified name, as a whole part or several.
fn is_named(name: &str, wanted: &str) -> bool {
    let parts = |name: &str| format!(".{}.", name.replace("::", "."));
    parts(name).contains(&parts(wanted))
}

/// Without a remote, the trunk and a worktree on it share a name, and it stands for both.
fn find_lanes(snapshot: &LaneSnapshot, name: &str) -> Result<Vec<Arc<Lane>>> {
    let mut named: Vec<_> = snapshot.lanes.iter().filter(|lane| lane.name == name).cloned().collect();
    if named.len() > 1 {
        named.retain(|lane| !Arc::ptr_eq(lane, &snapshot.me));
    }
    if !named.is_empty() {
        return Ok(named);
    }
    let is_meant =
        |lane: &&Arc<Lane>| lane.owner == name || lane.name.split_once('/').is_some_and(|it| it.1 == name);
    let meant: Vec<_> = snapshot.lanes.iter().filter(is_meant).collect();
    let hint = match meant[..] {
        [lane] => return Ok(vec![lane.clone()]),
        [] => words::did_you_mean(name, snapshot.lanes.iter().map(|lane| lane.name.as_str())),
        _ => Some(format!(
            "name one of {}",
            meant.iter().map(|it| it.name.as_str()).collect::<Vec<_>>().join(", ")
        )),
    };
    let hint = hint.unwrap_or_else(|| "`elbow status` lists the lanes".to_owned());
    Err(Error::new(ErrorCode::NotFound, format!("there is no lane `{name}`")).hint(hint))
}

impl FileDiff {
    fn of(Change { path, old_path, before, after }: Change) -> Self {
        let hunks = lanes::diff(&before.clone().unwrap_or_default(), &after.clone().unwrap_or_default());
        Self { old_path: old_path.unwrap_or_else(|| path.clone()), path, before, after, hunks }
    }

    fn texts(&self) -> [Text; 2] {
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

    /// As `git diff` would print it, with nothing in it that a terminal would obey.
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
