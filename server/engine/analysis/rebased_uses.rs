//! Uses that my lane added, and that are broken by a trunk change which I have since rebased onto or merged.
//!
//! My uses are resolved in the trunk as it was at an earlier fork, where their definitions still existed. They are then
//! compared with every change to those definitions since.

use std::collections::BTreeSet;
use std::sync::Arc;

use super::Analysis;
use crate::engine::assess::input::{CrossFile, OneSidedUse, OneSidedUseKind};
use crate::lanes::{Change, Lane};
use crate::model::{Gap, RepoPath, Result};
use crate::syntax::Language;
use crate::syntax::uses::{Cause, ChangedFile, Mismatch, Source, StaleUse, Summary, Workspace, stale_uses};

impl Analysis<'_> {
    pub(super) fn add_rebased_uses(&self, found: &mut CrossFile, changes: &[Change]) {
        let is_edited =
            |it: &&Change| Language::has_uses(&it.path) && it.after.is_some() && it.before != it.after;
        let changes: Vec<_> = changes.iter().filter(is_edited).cloned().collect();
        let mut add = || -> Result<()> {
            let (snapshot, lane) = (self.snapshot()?, self.lane()?);
            let Some(trunk) = self.trunk()?.filter(|_| !changes.is_empty() && lane.teammate.is_none()) else {
                return Ok(());
            };
            let mut seen = BTreeSet::new();
            for fork in snapshot.earlier_forks(lane)? {
                for stale in self.broken_since(&fork, &changes)? {
                    if seen.insert((stale.path.clone(), stale.site.line, stale.site.columns.start)) {
                        let text = snapshot.read(lane, &stale.path)?.unwrap_or_default();
                        found.add_one_sided_use(
                            &text,
                            OneSidedUse { lane: trunk.clone(), kind: OneSidedUseKind::Rebased, stale },
                        );
                    }
                }
            }
            Ok(())
        };
        let failure = add().err();
        found.gaps.extend(failure.map(Gap::from));
    }

    fn broken_since(&self, fork: &Lane, changes: &[Change]) -> Result<Vec<StaleUse>> {
        let (snapshot, lane, summaries) = (self.snapshot()?, self.lane()?, self.summaries()?);
        let differs = |path: &RepoPath| {
            let own = changes.iter().find(|it| it.path == *path);
            let now = own.map_or_else(|| snapshot.read(lane, path).ok().flatten(), |it| it.before.clone());
            Language::has_uses(path) && snapshot.read(fork, path).ok().flatten() != now
        };
        // Folders are compared too, because a file that was deleted from one is no longer among the consulted paths.
        let has_lost_a_file = |folder: &RepoPath| {
            let [then, now] =
                [fork, &**lane].map(|it| snapshot.list(it, folder.as_str()).unwrap_or_default());
            then.iter().any(|path| !now.contains(path))
        };
        let mine = summaries.of_changes(lane, changes);
        let mut concerned = mine.consulted.iter().chain(changes.iter().map(|it| &it.path));
        if !concerned.any(|path| differs(path) || (Language::of(path).is_none() && has_lost_a_file(path))) {
            return Ok(Vec::new());
        }

        let (then, now) = (summaries.definitions_of(fork), summaries.definitions_of(lane));
        let with_old_names = |path: &RepoPath, text: &Option<_>| {
            let facts = summaries.facts(path, text.as_ref()?)?.ok()?;
            let facts = then.facts(path).map_or(facts.clone(), |older| Arc::new(facts.with_names_of(&older)));
            Some(Source { path: path.clone(), facts })
        };
        let as_then = |it: &Change| ChangedFile {
            before: with_old_names(it.old_path.as_ref().unwrap_or(&it.path), &it.before),
            after: with_old_names(&it.path, &it.after),
        };
        let uses = Summary::of(
            &changes.iter().map(|it| as_then(&summaries.abridged(it))).collect::<Vec<_>>(),
            &then,
        );

        let mut paths = then.consulted();
        paths.extend(changes.iter().map(|it| it.path.clone()));
        let source = |files: &dyn Workspace, path: &RepoPath| {
            Some(Source { path: path.clone(), facts: files.facts(path)? })
        };
        let since = |path| ChangedFile { before: source(&then, path), after: source(&now, path) };
        let changed: Vec<_> = paths.iter().filter(|path| differs(path)).map(since).collect();
        let mut stale = stale_uses(&Summary::of(&changed, &now), &uses);
        // A definition that my own lane changed is left out, since that is no collision between two lanes.
        stale.retain(|it| mine.summary.changes().all(|own| own.symbol != it.change.symbol));
        // My uses of locals were found in my present text, so those locals exist. They only seem lost where a body was
        // left out of the parse.
        stale.retain(|it| !matches!(it.cause, Cause::Mismatch(Mismatch::LocalGone)));
        Ok(stale)
    }
}
