//! Turns a search into the failures that a trial reports, and into the results that later checks read.

use serde::Serialize;

use super::output::{self, Place};
use super::runner::{Merged, Merger, Runner};
use super::search::Search;
use super::select::Work;
use crate::engine::analysis::trial_results::{TrialResult, TrialResults, TriedLane};
use crate::lanes::{LaneSnapshot, diff, map_lines};
use crate::model::{RepoPath, Result, Time, limits};

/// This many of a lane's changed files are enough to tell later whether it has landed.
const PATHS_KEPT: usize = 16;

#[derive(Serialize)]
pub struct Failure {
    pub kind: FailureKind,
    /// The lanes to blame. There are none if the trunk fails or the command is flaky.
    pub lanes: Vec<String>,
    /// The place that the output names, in the merged files.
    pub path: Option<RepoPath>,
    pub line: Option<u32>,
    pub output: String,
}

#[derive(Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum FailureKind {
    Together,
    Alone,
    Trunk,
    Flaky,
}

pub struct Recorder<'a> {
    pub snapshot: &'a LaneSnapshot,
    pub merger: Merger<'a>,
    pub command: String,
    /// Whether the user has said that earlier results no longer count.
    pub again: bool,
}

impl Recorder<'_> {
    /// Adds what the search found to `results`, and takes out what it has outdated.
    pub fn record(
        &self,
        search: &Search,
        runner: &Runner,
        results: &mut TrialResults,
    ) -> Result<Vec<Failure>> {
        let (mut failures, mut failed) = (Vec::new(), Vec::new());
        for lanes in search.failing.iter().chain(&search.flaky) {
            let Some(merged) = self.merger.merge(lanes)? else { continue };
            let (kind, output) = match lanes.len() {
                _ if search.flaky.is_some() => (FailureKind::Flaky, runner.flaky_output.clone()),
                0 => (FailureKind::Trunk, runner.output(&merged)),
                1 => (FailureKind::Alone, runner.output(&merged)),
                _ => (FailureKind::Together, runner.output(&merged)),
            };
            let lanes = if kind == FailureKind::Flaky { &[][..] } else { lanes };
            let mut places = output::places(&output, &self.merger.repository.paths(&merged.commit)?);
            // A stack trace passes through much code that none of these lanes changed.
            places.sort_by_key(|it| {
                !lanes.iter().any(|&lane| self.merger.works[lane].paths.contains(&it.path))
            });
            let first = places.first();
            if !lanes.is_empty() {
                let result = self.result(lanes, &merged, |work| self.place_in(work, &merged.commit, &places));
                failed.push(TrialResult {
                    output: output::excerpt(&output, first, output::IN_FINDING),
                    ..result
                });
            }
            let output = output::excerpt(&output, first, output::IN_REPORT);
            let (path, line) = first.map(|it| (it.path.clone(), it.line)).unzip();
            failures.push(Failure { kind, lanes: self.merger.names(lanes), path, line, output });
        }
        let mut passed = Vec::new();
        for lanes in &search.passing {
            passed.extend(self.merger.merge(lanes)?.map(|merged| self.result(lanes, &merged, |_| None)));
        }
        self.replace(results, passed, failed);
        Ok(failures)
    }

    fn result(
        &self,
        lanes: &[usize],
        merged: &Merged,
        place: impl Fn(&Work) -> Option<(RepoPath, u32)>,
    ) -> TrialResult {
        let tried = |work: &Work| TriedLane {
            name: work.name.clone(),
            owner: work.lane.owner.clone(),
            work_hash: work.hash,
            paths: work.paths.iter().take(PATHS_KEPT).cloned().collect(),
            place: place(work),
        };
        TrialResult {
            command: self.command.clone(),
            at: Time::now(),
            trunk: self.snapshot.me.trunk.clone(),
            trunk_commit: self.merger.trunk_commit.to_owned(),
            tree: merged.tree.clone(),
            lanes: lanes.iter().map(|&lane| tried(&self.merger.works[lane])).collect(),
            output: String::new(),
        }
    }

    /// The first place in the lane's own copy of that file. If it has no such file, a later place in a file
    /// that it changed, or else the first change in its first changed file.
    fn place_in(&self, work: &Work, merged: &str, places: &[Place]) -> Option<(RepoPath, u32)> {
        let text = |commit, path| self.merger.repository.text(commit, path);
        let in_changed = places.iter().filter(|it| work.paths.contains(&it.path));
        let named = places.first().into_iter().chain(in_changed).find_map(|Place { path, line, .. }| {
            let own = text(&work.commit, path)?;
            let mapped = map_lines(&diff(&text(merged, path)?, &own), line - 1..*line).start;
            Some((path.clone(), (mapped + 1).min(own.line_count()).max(1)))
        });
        let first_change = || {
            work.paths.iter().take(PATHS_KEPT).find_map(|path| {
                let own = text(&work.commit, path)?;
                let hunks = diff(&text(self.merger.trunk_commit, path).unwrap_or_default(), &own);
                let line = hunks.first().map_or(0, |hunk| hunk.after.start) + 1;
                Some((path.clone(), line.min(own.line_count()).max(1)))
            })
        };
        named.or_else(first_change).or_else(|| Some((work.paths.first()?.clone(), 1)))
    }

    /// An earlier failure ends when the same command passes on those of its lanes that still have work, or
    /// when it fails on some of them, which is the newer word. If nothing has changed, a pass with more lanes
    /// only shows that one of those mends the failure.
    fn replace(&self, results: &mut TrialResults, passed: Vec<TrialResult>, failed: Vec<TrialResult>) {
        let is_within = |part: &TrialResult, whole: &TrialResult| {
            part.command == whole.command && part.lanes.iter().all(|lane| whole.has(&lane.name))
        };
        results.failures.retain(|old| {
            let remaining: Vec<_> = old.lanes.iter().filter(|it| it.now(self.snapshot).is_some()).collect();
            let now_passes = |new: &TrialResult| {
                new.command == old.command
                    && remaining.iter().all(|it| new.has(&it.name))
                    && (new.lanes.len() == remaining.len() || self.again || !old.is_current(self.snapshot))
            };
            !remaining.is_empty()
                && !passed.iter().any(now_passes)
                && !failed.iter().any(|it| is_within(it, old))
        });
        results.passes = results.current_passes(self.snapshot);
        results.passes.retain(|old| {
            !passed.iter().any(|new| is_within(old, new) && is_within(new, old))
                && !failed.iter().any(|new| is_within(new, old))
        });
        for (kept, new) in [(&mut results.passes, passed), (&mut results.failures, failed)] {
            kept.extend(new.into_iter().filter(|it| !it.lanes.is_empty()));
            kept.drain(..kept.len().saturating_sub(limits::TRIAL_RESULTS_MAX));
        }
    }
}
