//! Each lane's changed definitions and new uses, cached so that only what has changed is parsed.

use std::cell::RefCell;
use std::collections::HashMap;
use std::fs;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::sync::Arc;

use rayon::prelude::*;

use crate::engine::Engine;
use crate::engine::analysis::outlines;
use crate::engine::team::fetch;
use crate::lanes::{Change, Lane, LaneSnapshot, Text};
use crate::model::{RepoPath, Result};
use crate::syntax::uses::{ChangedFile, Facts, Source, Summary, Workspace};
use crate::syntax::{self, Language};

impl Engine {
    /// The own work of `lane`, without what it shares with `seen_from`.
    pub fn summary(&self, snapshot: &LaneSnapshot, lane: &Lane, seen_from: &Lane) -> Result<Summary> {
        if lane.teammate.is_some() {
            return fetch::own_summary(snapshot, lane, seen_from);
        }
        let summarize = || {
            let changes = snapshot.changes_where(lane, seen_from, &|path| Language::of(path).is_some())?;
            Ok(self.summary_of(snapshot, lane, &changes))
        };
        // Without a worktree, the commits say everything, and no file has to be read.
        let Some(history) = snapshot.history_key(lane, seen_from) else { return summarize() };
        let key = [history.to_le_bytes().as_slice(), &syntax::FINGERPRINT.to_le_bytes()].concat();
        self.cache.get("branch-summary", &key).map_or_else(
            || summarize().inspect(|summary| self.cache.put("branch-summary", &key, summary)),
            Ok,
        )
    }

    pub(crate) fn summary_of(&self, snapshot: &LaneSnapshot, lane: &Lane, changes: &[Change]) -> Summary {
        if changes.is_empty() {
            return Summary::default();
        }
        // A new commit may change what the unchanged files around these say.
        let mut key = DefaultHasher::new();
        (syntax::FINGERPRINT, &lane.name, lane.moved_at).hash(&mut key);
        for Change { path, old_path, before, after } in changes {
            (path, old_path, before.as_ref().map(Text::hash), after.as_ref().map(Text::hash)).hash(&mut key);
        }
        let key = key.finish().to_le_bytes();
        self.cache.get("summary", &key).unwrap_or_else(|| {
            let files = self.files_of(snapshot, lane, changes);
            let source = |path: &RepoPath, text: &Option<Text>| {
                Some(Source { path: path.clone(), facts: self.facts(path, text.as_ref()?)? })
            };
            let changed = changes.par_iter().map(|it| {
                let old_path = it.old_path.as_ref().unwrap_or(&it.path);
                let (before, after) =
                    rayon::join(|| source(old_path, &it.before), || source(&it.path, &it.after));
                ChangedFile { before, after }
            });
            let summary = Summary::of(&changed.collect::<Vec<_>>(), &files);
            self.cache.put("summary", &key, &summary);
            summary
        })
    }

    /// A lane's files, for following names through them. `changes` are its own.
    pub(crate) fn files_of<'a>(
        &'a self,
        snapshot: &'a LaneSnapshot,
        lane: &'a Lane,
        changes: &'a [Change],
    ) -> LaneFiles<'a> {
        LaneFiles { engine: self, snapshot, lane, changes, listed: RefCell::default() }
    }

    fn facts(&self, path: &RepoPath, text: &Text) -> Option<Arc<Facts>> {
        let language = Language::of(path).filter(|_| !text.is_placeholder())?;
        let key = outlines::key(language, &[text]);
        Some(Arc::new(self.cache.get("facts", &key).unwrap_or_else(|| {
            let facts = Facts::of(language, text.bytes());
            self.cache.put("facts", &key, &facts);
            facts
        })))
    }
}

pub(crate) struct LaneFiles<'a> {
    engine: &'a Engine,
    snapshot: &'a LaneSnapshot,
    lane: &'a Lane,
    changes: &'a [Change],
    listed: RefCell<HashMap<String, Vec<RepoPath>>>,
}

impl Workspace for LaneFiles<'_> {
    fn read(&self, path: &RepoPath) -> Option<Vec<u8>> {
        Some(self.snapshot.read(self.lane, path).ok()??.bytes().to_vec())
    }

    /// A lane with no worktree borrows the listing of mine, and adds what it has changed.
    fn list(&self, folder: &str) -> Vec<RepoPath> {
        let list = || {
            let prefix = if folder.is_empty() { String::new() } else { format!("{folder}/") };
            let root = &self.lane.worktree.as_ref().unwrap_or(&self.engine.location).root;
            let entries = fs::read_dir(root.join(folder)).into_iter().flatten().flatten();
            let mut names: Vec<_> =
                entries.filter_map(|entry| entry.file_name().into_string().ok()).collect();
            let changed = self
                .changes
                .iter()
                .filter_map(|it| it.path.as_str().strip_prefix(&prefix)?.split('/').next());
            names.extend(changed.map(str::to_owned));
            names.sort();
            names.dedup();
            names.iter().filter_map(|name| RepoPath::new(&format!("{prefix}{name}")).ok()).collect()
        };
        self.listed.borrow_mut().entry(folder.to_owned()).or_insert_with(list).clone()
    }

    fn facts(&self, path: &RepoPath) -> Option<Arc<Facts>> {
        self.engine.facts(path, &self.snapshot.read(self.lane, path).ok()??)
    }
}
