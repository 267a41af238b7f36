//! Breaks in a few files, found without a look at every lane where that can be helped.

use std::collections::{BTreeMap, HashSet};
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::{has_stale_use, others};
use crate::engine::analysis::file_work::OtherLaneWork;
use crate::engine::team::fetch::published_summary;
use crate::engine::{CrossFile, Engine, FileWork, Progress};
use crate::lanes::{Change, Lane, LaneKind, LaneSnapshot};
use crate::model::{RepoPath, Result, Symbol, Time, limits};
use crate::syntax::uses::{Summary, stale_uses};
use crate::syntax::{FINGERPRINT, Language};

/// What the last wide look saw of the other lanes.
#[derive(Default, Serialize, Deserialize)]
pub(crate) struct CachedSummaries {
    /// `None` if it left some lanes out.
    pub complete_at: Option<Time>,
    /// By the lane's name, without the empty ones.
    pub summaries: Vec<(String, Summary)>,
}

impl Engine {
    /// A lane is read afresh if its last summary clashes with these files, or if it has changed a
    /// definition that they rely on. Uses of my own definitions can be anywhere, so once I break one,
    /// summaries that are not recent are all made anew.
    pub(crate) fn known_uses(
        &self,
        snapshot: &LaneSnapshot,
        files: &[(&RepoPath, &FileWork)],
        progress: Progress,
    ) -> CrossFile {
        let mut changes: Vec<_> = files.iter().map(|(path, work)| work.own_change(path)).collect();
        changes.retain(|change| Language::of(&change.path).is_some() && change.before != change.after);
        if changes.is_empty() || is_alone(snapshot) {
            return CrossFile::default();
        }
        let mine = self.summary_of(snapshot, &snapshot.me, &changes);
        if mine == Summary::default() {
            return CrossFile::default();
        }
        let last: CachedSummaries = self.cache.get("summaries", &self.last_look_key()).unwrap_or_default();
        let is_recent = last.complete_at.is_some_and(|at| Time::now().is_within(at, limits::SUMMARIES_LAST));
        if !is_recent && mine.changes().any(|change| change.op.can_break()) {
            return self.uses(snapshot, progress);
        }
        let with_stale_use: HashSet<_> = last
            .summaries
            .iter()
            .filter(|(_, theirs)| has_stale_use(&mine, theirs))
            .map(|(name, _)| name)
            .collect();
        let found = self.definers(snapshot, &mine, files).and_then(|definers| {
            let is_suspect = |lane: &&Arc<Lane>| {
                with_stale_use.contains(&lane.name)
                    || definers.iter().any(|definer| definer.is(lane))
                    || published_summary(lane).is_ok_and(|theirs| has_stale_use(&mine, &theirs))
            };
            self.breaks_with(snapshot, others(snapshot).filter(is_suspect))
        });
        found.unwrap_or_else(CrossFile::failed)
    }

    pub(crate) fn keep_last_look(&self, look: &CachedSummaries) {
        self.cache.put("summaries", &self.last_look_key(), look);
    }

    fn last_look_key(&self) -> Vec<u8> {
        [self.location.id().as_bytes(), &FINGERPRINT.to_le_bytes()].concat()
    }

    /// The lanes whose work in one file is enough to break a use of mine.
    fn definers(
        &self,
        snapshot: &LaneSnapshot,
        mine: &Summary,
        at_hand: &[(&RepoPath, &FileWork)],
    ) -> Result<Vec<Arc<Lane>>> {
        let mut relied: BTreeMap<_, Vec<_>> = BTreeMap::new();
        mine.relies().for_each(|(symbol, _)| relied.entry(&symbol.path).or_default().push(symbol));
        let mut definers = Vec::new();
        for (path, symbols) in relied {
            let theirs = match at_hand.iter().find(|(known, _)| *known == path) {
                Some((_, work)) => work.theirs.clone(),
                None => self.file_work(snapshot, path)?.theirs,
            };
            for work in theirs.iter().filter(|work| may_alter(work, path, &symbols)) {
                let other_change = &work.other_change;
                let change = Change {
                    path: other_change.path.clone(),
                    old_path: (other_change.path != *path).then(|| path.clone()),
                    before: Some(other_change.base.clone()),
                    after: other_change.theirs.clone(),
                };
                if !stale_uses(&self.summary_of(snapshot, &other_change.lane, &[change]), mine).is_empty() {
                    definers.push(other_change.lane.clone());
                }
            }
        }
        Ok(definers)
    }
}

/// Whether their work is worth a parse. A teammate's has no text, and brings its own summary.
fn may_alter(work: &OtherLaneWork, path: &RepoPath, symbols: &[&Symbol]) -> bool {
    let is_relied_on = |name: &str| {
        let touched = Symbol::new(path.clone(), name);
        !touched.is_file() && symbols.iter().any(|symbol| symbol.overlaps(&touched))
    };
    let is_gone = work.other_change.path != *path || work.other_change.theirs.is_none();
    work.other_change.lane.teammate.is_none()
        && (is_gone || work.changed_symbols.iter().any(|it| is_relied_on(&it.name)))
}

/// Whether there is only my trunk, and I lack nothing of it.
fn is_alone(snapshot: &LaneSnapshot) -> bool {
    others(snapshot).all(|lane| lane.kind == LaneKind::Trunk)
        && others(snapshot).all(|trunk| snapshot.changed_paths(trunk).is_ok_and(|paths| paths.is_empty()))
}
