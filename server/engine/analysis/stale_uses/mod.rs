//! Breaks that merge cleanly: my lane's definitions and uses, held against every other lane's.

pub mod per_file;
pub mod summaries;

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use rayon::prelude::*;

use self::per_file::CachedSummaries;
use crate::engine::contracts::ContractImpact;
use crate::engine::{Engine, Progress};
use crate::lanes::{Lane, LaneKind, LaneSnapshot, Text};
use crate::model::{Error, RepoPath, Result, Time};
use crate::syntax::uses::{StaleUse, Summary, stale_uses};

/// The breaks in each of my files, with the text that their lines refer to.
#[derive(Clone, Default)]
pub struct CrossFile {
    pub(crate) files: BTreeMap<RepoPath, (Text, Vec<StaleUseGroup>)>,
    /// Filled by [`Engine::with_contracts`].
    pub(crate) contracts: BTreeMap<RepoPath, ContractImpact>,
    /// Why some lane could not be looked at.
    pub(crate) gap: Option<Error>,
    /// The files that define what my lane's new code uses. Filled by [`Engine::uses`].
    pub relied_on: BTreeSet<RepoPath>,
}

#[derive(Clone)]
pub(crate) struct StaleUseGroup {
    pub lane: Arc<Lane>,
    pub changed_at: Time,
    /// The use is mine and the definition theirs, or else the other way round.
    pub use_is_mine: bool,
    /// One use of mine, or all their uses of one definition of mine.
    pub uses: Vec<StaleUse>,
}

impl CrossFile {
    pub(crate) fn failed(gap: Error) -> Self {
        Self { gap: Some(gap), ..Self::default() }
    }

    pub(crate) fn has_nothing_for(&self, path: &RepoPath) -> bool {
        self.gap.is_none() && !self.files.contains_key(path) && !self.contracts.contains_key(path)
    }
}

impl Engine {
    /// Looks at every lane afresh, and keeps their summaries for the checks of a few files.
    pub fn uses(&self, snapshot: &LaneSnapshot, progress: Progress) -> CrossFile {
        self.fresh_uses(snapshot, progress).unwrap_or_else(CrossFile::failed)
    }

    fn fresh_uses(&self, snapshot: &LaneSnapshot, progress: Progress) -> Result<CrossFile> {
        let mine = self.summary(snapshot, &snapshot.me, &snapshot.me)?;
        // Only worktrees are worth reading ahead of my first change.
        let wanted: Vec<_> =
            others(snapshot).filter(|lane| mine != Summary::default() || lane.worktree.is_some()).collect();
        let complete_at = (wanted.len() == others(snapshot).count()).then(Time::now);
        let summaries = self.summaries(snapshot, &wanted, progress)?;
        let mut non_empty: Vec<_> = wanted.into_iter().zip(summaries).collect();
        non_empty.retain(|(_, summary)| *summary != Summary::default());
        let suspects: Vec<_> = non_empty
            .iter()
            .filter(|(_, theirs)| has_stale_use(&mine, theirs))
            .map(|&(lane, _)| lane)
            .collect();
        let summaries = non_empty.into_iter().map(|(lane, summary)| (lane.name.clone(), summary)).collect();
        self.keep_last_look(&CachedSummaries { complete_at, summaries });
        let relied_on = mine.relies().map(|(symbol, _)| symbol.path.clone()).collect();
        Ok(CrossFile { relied_on, ..self.breaks_with(snapshot, suspects.into_iter())? })
    }

    /// Each lane's summary against its trunk; a trunk's is what my lane lacks.
    pub(crate) fn summaries(
        &self,
        snapshot: &LaneSnapshot,
        lanes: &[&Arc<Lane>],
        progress: Progress,
    ) -> Result<Vec<Summary>> {
        let done = AtomicUsize::new(0);
        let summarize = |lane: &&Arc<Lane>| {
            let summary =
                self.summary(snapshot, lane, if lane.kind == LaneKind::Trunk { &snapshot.me } else { lane });
            progress(done.fetch_add(1, Ordering::Relaxed) + 1, lanes.len());
            summary
        };
        lanes.par_iter().map(summarize).collect()
    }

    /// The uses in `a` that `b` breaks, and the other way round, leaving out the work that they share.
    pub(crate) fn stale_between(
        &self,
        snapshot: &LaneSnapshot,
        a: &Lane,
        b: &Lane,
    ) -> Result<[Vec<StaleUse>; 2]> {
        let (of_a, of_b) = (self.summary(snapshot, a, b)?, self.summary(snapshot, b, a)?);
        Ok([stale_uses(&of_b, &of_a), stale_uses(&of_a, &of_b)])
    }

    pub(crate) fn breaks_with<'a>(
        &self,
        snapshot: &LaneSnapshot,
        suspects: impl Iterator<Item = &'a Arc<Lane>>,
    ) -> Result<CrossFile> {
        let (mut uses, mut told) = (CrossFile::default(), Vec::new());
        for lane in suspects {
            let [mut in_mine, mut in_theirs] = self.stale_between(snapshot, &snapshot.me, lane)?;
            // Work that is in several lanes is reported once.
            in_mine.retain(|it| !told.contains(it));
            in_theirs.retain(|it| !told.contains(it));
            told.extend(in_mine.iter().chain(&in_theirs).cloned());
            in_theirs.sort_by(|a, b| a.change.symbol.cmp(&b.change.symbol));
            let mine = in_mine.chunks(1).map(|it| (true, it));
            let theirs = in_theirs.chunk_by(|a, b| a.change == b.change).map(|it| (false, it));
            for (use_is_mine, found) in mine.chain(theirs) {
                let (used, defined) = (&found[0].path, &found[0].change.now.symbol.path);
                let (here, there) = if use_is_mine { (used, defined) } else { (defined, used) };
                let saved =
                    lane.worktree.as_ref().and_then(|it| it.file(there).metadata().ok()?.modified().ok());
                let changed_at = saved.map_or(lane.moved_at, Time::from);
                let text = snapshot.read(&snapshot.me, here)?.unwrap_or_default();
                let breaks = &mut uses.files.entry(here.clone()).or_insert((text, Vec::new())).1;
                breaks.push(StaleUseGroup {
                    lane: lane.clone(),
                    changed_at,
                    use_is_mine,
                    uses: found.to_vec(),
                });
            }
        }
        Ok(uses)
    }
}

/// Whether either breaks a use in the other.
pub(crate) fn has_stale_use(a: &Summary, b: &Summary) -> bool {
    !stale_uses(a, b).is_empty() || !stale_uses(b, a).is_empty()
}

pub(crate) fn others(snapshot: &LaneSnapshot) -> impl Iterator<Item = &Arc<Lane>> {
    snapshot
        .lanes
        .iter()
        .filter(|lane| lane.is_comparable_to(&snapshot.me) && !Arc::ptr_eq(lane, &snapshot.me))
}
