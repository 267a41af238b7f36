//! What the commands that look do around the analysis: they publish, and they renew and follow locks.

use std::sync::Arc;

use super::analysis::{Analysis, Readers, Summaries};
use super::{Engine, FileDiff, LaneOverview, Progress, Report, Scope, no_progress};
use crate::lanes::{Lane, LaneSnapshot};
use crate::model::ledger::Overview;
use crate::model::{Error, Finding, RepoPath, Result, Symbol};

impl Engine {
    /// The lanes as they are now, seen from mine.
    pub fn analysis<'a>(&'a self, progress: Progress<'a>) -> Analysis<'a> {
        self.analysis_of(self.snapshot(progress), progress)
    }

    /// For a process that keeps a snapshot while only the ledger changes.
    pub fn analysis_of<'a>(
        &'a self,
        snapshot: Result<Arc<LaneSnapshot>>,
        progress: Progress<'a>,
    ) -> Analysis<'a> {
        let readers = Readers {
            ledger: Some(self),
            worktree: Some(&self.location),
            ids: self.worktree_ids(),
            outlines: &self.outlines,
            cache: &self.cache,
        };
        Analysis::new(snapshot, readers, progress)
    }

    /// Checks my lane, or the lane or revision called `lane`. A check of all my lane also publishes it.
    pub fn check(&self, lane: Option<&str>, scope: Scope, progress: Progress) -> Result<Report> {
        let analysis = self.analysis(progress);
        let analysis = lane.map_or(Ok(analysis.clone()), |name| analysis.seen_from_name(name))?;
        if let Some(unknown) = analysis.unknown_path(&scope) {
            return Err(self.unknown_path(unknown));
        }
        if scope.is_whole_lane() && analysis.is_mine() {
            analysis.snapshot().iter().for_each(|snapshot| self.publish(snapshot));
            self.end_all_landed();
        }
        let mut report = self.check_and_maintain(&analysis, &scope);
        analysis.add_pairs_seen_from_here(&scope, &mut report);
        // With no file to carry it as `unchecked`, a gap is the whole answer.
        match report.gap().filter(|_| report.files.is_empty()) {
            Some(gap) => Err(gap.into()),
            None => Ok(report),
        }
    }

    /// Asks the analysis, and does the writes that its read of the ledger calls for.
    pub fn check_and_maintain(&self, analysis: &Analysis, scope: &Scope) -> Report {
        let mut report = analysis.check(scope);
        let Some(state) = report.ledger.as_ref().filter(|_| analysis.is_mine()) else { return report };
        let paths: Vec<_> = report.files.iter().map(|file| file.path.clone()).collect();
        let has_moved = self.maintain_locks(state, &paths);
        self.note_saved_edits(state, &paths);
        // A lock that has gained a name covers more than the report knew.
        if self.follow_renames(&state.files.locks) || has_moved == Ok(true) {
            report = analysis.check(scope);
        }
        report.gaps.extend(has_moved.err().map(Into::into));
        report
    }

    /// Every lane and which of them collide, after publishing mine. With `only`, just that lane and its
    /// collisions. `mutes` are the caller's own.
    pub fn lane_overview(
        &self,
        only: Option<&str>,
        mutes: &[String],
        progress: Progress,
    ) -> Result<LaneOverview> {
        let analysis = self.analysis(progress);
        let only = only.map(|name| analysis.lanes_named(name)).transpose()?;
        self.publish(analysis.snapshot()?);
        let mine = self.check_and_maintain(&analysis, &Scope::lane());
        let mut overview = self.overview_around(&analysis, &mine, mutes)?;
        only.inspect(|lanes| overview.keep_only(&lanes[0].name));
        Ok(overview)
    }

    /// The same, for a caller that has just checked its whole lane.
    pub fn overview_around(
        &self,
        analysis: &Analysis,
        mine: &Report,
        mutes: &[String],
    ) -> Result<LaneOverview> {
        // A ledger that cannot be read is a gap in every lane's report.
        let ledger = self.request_or_stale(Overview).ok().map(|read| read.reply.answer);
        analysis.overview(mine, &self.muted(mutes), ledger.as_ref())
    }

    /// A lane's own work. `lane` is its name or its owner's, and `within` a symbol as typed, a file or a folder.
    pub fn diff(
        &self,
        lane: &str,
        within: Option<&Symbol>,
        progress: Progress,
    ) -> Result<(Arc<Lane>, Vec<FileDiff>)> {
        let analysis = self.analysis(progress);
        let (lane, mut files) = analysis.diff(lane, within.map(|symbol| &symbol.path))?;
        match within {
            // No change is an answer only if the name is right.
            Some(symbol) if files.is_empty() && !self.location.file(&symbol.path).is_dir() => {
                self.resolve(symbol, false)?;
            }
            Some(symbol) if !symbol.is_file() => {
                files.iter_mut().try_for_each(|file| analysis.narrow(&lane, file, &symbol.name))?;
                files.retain(|file| !file.hunks.is_empty());
            }
            _ => {}
        }
        Ok((lane, files))
    }

    /// The findings at warning level or above.
    pub(crate) fn warnings_in(&self, scope: Scope) -> Vec<Finding> {
        let report = self.check_and_maintain(&self.analysis(&no_progress), &scope);
        let gap = report.gap().filter(|_| report.files.is_empty()).zip(scope.named().first());
        report
            .warnings()
            .cloned()
            .chain(gap.map(|(gap, path)| Finding::unchecked(path, &gap.into())))
            .collect()
    }

    /// Other lanes' work in these symbols, with one finding for each lane and place, and why there may be more.
    pub(crate) fn work_in(&self, symbols: &[Symbol]) -> (Vec<Finding>, Option<Error>) {
        if symbols.is_empty() {
            return Default::default();
        }
        let paths: Vec<RepoPath> = symbols.iter().map(|symbol| symbol.path.clone()).collect();
        let report =
            self.analysis(&no_progress).check(&Scope::files(paths).without_cross_file().without_ledger());
        let found = report.files.iter().flat_map(|file| &file.raw_findings).map(|it| &it.finding);
        let inside = found.filter(|finding| symbols.iter().any(|symbol| symbol.contains(&finding.symbol)));
        (inside.cloned().collect(), report.gap().map(Into::into))
    }

    pub(crate) fn summaries<'a>(&'a self, snapshot: &'a LaneSnapshot) -> Summaries<'a> {
        Summaries { snapshot, cache: &self.cache }
    }
}
