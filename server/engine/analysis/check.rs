//! The entry point of every check. It reports on files as they are on disk, in an editor's draft, or in a commit.

use std::collections::HashSet;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use rayon::prelude::*;

use super::report::Coverage;
use super::{Analysis, CheckedFile, Report, Scope};
use crate::engine::assess::input::{AssessInput, CrossFile, LedgerState};
use crate::engine::assess::{Assessment, MyFile, assess};
use crate::lanes::{Change, FileView, LaneKind, Text};
use crate::model::words::shell_word;
use crate::model::{Code, Error, Finding, Gap, RepoPath, Result, Severity, Time};

impl Analysis<'_> {
    /// It never fails: whatever could not be checked is among the report's gaps.
    pub fn check(&self, scope: &Scope) -> Report {
        catch_unwind(AssertUnwindSafe(|| self.report_on(scope)))
            .unwrap_or_else(|_| Report::failed(Error::crashed().into()))
    }

    /// Completes a check that was made from a teammate's lane. That lane has no text, so its check skips this clone's
    /// lanes. This checks from each of those instead, and adds a gap for each that has a warning with the teammate. The
    /// overview checks from every lane anyway, and does not need this.
    pub fn add_pairs_seen_from_here(&self, scope: &Scope, report: &mut Report) {
        let (Ok(lane), Ok(mut here)) = (self.lane(), self.others()) else { return };
        if lane.teammate.is_none() {
            return;
        }
        here.retain(|it| matches!(it.kind, LaneKind::Worktree | LaneKind::Branch) && !it.only_informs());
        let quiet = Self { progress: &|_, _| {}, ..self.clone() };
        let theirs = self.each(&here, |it| quiet.seen_from(it).check(&Scope::lane().without_ledger()));
        for (other, seen) in here.iter().zip(&theirs) {
            let is_checked = |path: &RepoPath| report.files.iter().any(|file| file.path == *path);
            let found = seen.files.iter().flat_map(|file| file.raw_findings.iter().chain(&file.silenced));
            let mut warnings = found.map(|it| &it.finding).filter(|it| {
                it.lane == lane.name
                    && it.severity >= Severity::Warning
                    && (scope.is_whole_lane || it.code != Code::WillConflict || is_checked(&it.path))
            });
            let is_relevant =
                |gap: &&Gap| gap.incomplete && (gap.lane == lane.name || gap.lane == other.name);
            let (message, path) = match (warnings.next(), seen.gaps.iter().find(is_relevant)) {
                (Some(Finding { code, symbol, path, .. }), _) => {
                    let (code, name) = (code.as_str(), &other.name);
                    (
                        format!("it has a {code} with {name} in {symbol}, which only that lane can show"),
                        Some(path),
                    )
                }
                (None, Some(gap)) => (gap.to_string(), gap.path.as_ref()),
                (None, None) => continue,
            };
            let hint = format!("run `elbow check --lane {}`", shell_word(&other.name));
            let gap = Gap::new("", message, true).hint(hint);
            let place = report.files.iter().position(|file| Some(&file.path) == path);
            if let Some(file) = report.files.get_mut(place.unwrap_or(0)) {
                file.findings.push(Finding::unchecked(&file.path, &(&gap).into()));
            }
            report.gaps.push(gap);
        }
    }

    /// A named file that neither this lane nor any other has, and that this lane has not deleted.
    pub fn unknown_path<'s>(&self, scope: &'s Scope) -> Option<&'s RepoPath> {
        let (snapshot, lane) = (self.snapshot().ok()?, self.lane().ok()?);
        let is_on_disk =
            |path| lane.worktree.as_ref().is_some_and(|it| it.file(path).symlink_metadata().is_ok());
        let is_known =
            |view: FileView| view.base.is_some() || view.mine.is_some() || !view.other_changes.is_empty();
        let is_unknown = |path| {
            !is_on_disk(path) && !self.is_folder(path) && !snapshot.file(lane, path).is_ok_and(is_known)
        };
        scope.named.iter().find(|path| is_unknown(path))
    }

    fn report_on(&self, scope: &Scope) -> Report {
        #[cfg(debug_assertions)]
        assert!(std::env::var_os("ELBOW_TEST_PANIC").is_none(), "a test has asked for this panic");
        let gaps = self.snapshot().map_or_else(|error| vec![error.into()], |it| it.gaps.clone());
        let mut report = Report { gaps, ..Report::default() };
        let is_wanted = |path: &RepoPath| {
            !scope.skips_cross_file && (scope.is_whole_lane || scope.named.iter().any(|it| it.contains(path)))
        };
        let failures = self.failures_together(is_wanted);
        let paths = self.paths_in(scope, failures.iter().map(|it| it.path.clone()), &mut report);
        report.gaps.retain(|gap| gap.path.as_ref().is_none_or(|path| paths.contains(path)));
        let reader = self.ledger().filter(|_| !scope.skips_ledger);
        let ledger = reader.map(|reader| {
            let state = reader.state_of_files(self.other.as_deref(), &paths)?;
            Ok(LedgerState { authors: self.authors.get_or_init(|| reader.authors()).clone(), ..state })
        });
        report.gaps.extend(ledger.as_ref().and_then(LedgerState::gap));
        if let Some(Ok(state)) = &ledger {
            self.attempts.get_or_init(|| state.files.attempts.clone());
        }
        report.coverage = self.coverage();

        let views =
            self.each(&paths, |path| (path, self.snapshot().and_then(|it| it.file(self.lane()?, path))));
        if !scope.skips_cross_file && self.snapshot.is_ok() {
            let mut changes = own_changes(&views);
            let mut cross_file = self.stale_uses(&changes, &views, scope);
            self.add_rebased_uses(&mut cross_file, &changes);
            self.add_unproved_uses(&mut cross_file, &changes);
            self.add_duplicates(&mut cross_file, &views);
            if let Some(Ok(ledger)) = &ledger {
                changes.extend(
                    scope
                        .open
                        .iter()
                        .flatten()
                        .filter(|path| !paths.contains(path))
                        .map(|it| self.unchanged(it)),
                );
                self.add_contract_impact(&mut cross_file, &ledger.files, &changes);
            }
            self.add_failed_trials(&mut cross_file, failures);
            report.cross_file = cross_file.into();
        }
        let check = |(path, view): &(&RepoPath, Result<FileView>)| {
            self.check_file(path, view, ledger.as_ref(), &report.cross_file)
        };
        for (file, gaps) in self.each(&views, check) {
            report.files.push(file);
            for gap in gaps {
                if !report.gaps.contains(&gap) {
                    report.gaps.push(gap);
                }
            }
        }
        report.ledger = ledger.and_then(Result::ok);
        report.gaps.iter().for_each(|gap| tracing::debug!(gap.incomplete, "not compared: {gap}"));
        tracing::debug!(lane = self.lane().ok().map(|lane| lane.name.as_str()), "{}", report.summary());
        report
    }

    /// The files that a scope covers, together with `more`, sorted.
    fn paths_in(
        &self,
        scope: &Scope,
        more: impl Iterator<Item = RepoPath>,
        report: &mut Report,
    ) -> Vec<RepoPath> {
        let (folders, mut paths): (Vec<_>, Vec<_>) =
            scope.named.iter().cloned().partition(|it| self.is_folder(it));
        if let (Ok(snapshot), Ok(lane)) = (self.snapshot(), self.lane())
            && (scope.is_whole_lane || !folders.is_empty())
        {
            let is_wanted =
                |path: &&RepoPath| scope.is_whole_lane || folders.iter().any(|it| it.contains(path));
            match snapshot.paths_to_merge(lane) {
                Ok(to_merge) => paths.extend(to_merge.iter().filter(is_wanted).cloned()),
                Err(error) => report.gaps.push(Gap::from(error).in_lane(&lane.name)),
            }
            // A file with an unresolved conflict may hold just the trunk's text, and so be missing from the changed
            // paths.
            paths.extend(snapshot.unmerged_paths(lane).unwrap_or_default().iter().filter(is_wanted).cloned());
            if scope.is_whole_lane {
                report.changed = snapshot.changed_paths(lane).unwrap_or_else(|_| Arc::default());
            }
        }
        if scope.is_whole_lane && !scope.skips_ledger {
            paths.extend(self.add_open_verdicts(report));
        }
        paths.extend(more);
        paths.sort();
        paths.dedup();
        paths
    }

    fn is_folder(&self, path: &RepoPath) -> bool {
        match self.other.as_ref().map_or(self.readers.worktree, |lane| lane.worktree.as_ref()) {
            Some(worktree) => worktree.file(path).symlink_metadata().is_ok_and(|file| file.is_dir()),
            None => self
                .snapshot()
                .and_then(|it| it.list(self.lane()?, path.as_str()))
                .is_ok_and(|it| !it.is_empty()),
        }
    }

    fn coverage(&self) -> Coverage {
        let (Ok(snapshot), Ok(lane), Ok(others)) = (self.snapshot(), self.lane(), self.others()) else {
            return Coverage::default();
        };
        let lanes = others.iter().filter(|other| other.kind != LaneKind::Trunk).count();
        let failures = snapshot.fetch_failures.iter().map(|gap| format!("{} {}", gap.lane, gap.message));
        let named = snapshot.gaps.iter().filter(|gap| gap.is_in_summary).map(ToString::to_string);
        let notices = failures.chain(named).collect();
        let left_out_for_age = snapshot.left_out_for_age();
        Coverage {
            trunk: lane.trunk.clone(),
            lanes,
            left_out_for_age,
            fetched_at: snapshot.fetched_at,
            notices,
        }
    }

    fn unchanged(&self, path: &RepoPath) -> Change {
        let text = self.snapshot().and_then(|it| it.read(self.lane()?, path)).ok().flatten();
        Change { path: path.clone(), old_path: None, before: text.clone(), after: text }
    }

    fn check_file(
        &self,
        path: &RepoPath,
        view: &Result<FileView>,
        ledger: Option<&Result<LedgerState>>,
        cross_file: &CrossFile,
    ) -> (CheckedFile, Vec<Gap>) {
        let text = match (view, self.readers.worktree.filter(|_| self.is_mine())) {
            (Ok(view), _) => Ok(view.mine.clone()),
            (Err(_), Some(worktree)) => worktree.read(path),
            (Err(error), None) => Err(error.clone()),
        };
        // Most files concern nobody else, and need not be parsed.
        let concerns_nobody = view
            .as_ref()
            .is_ok_and(|view| view.other_changes.is_empty() && !self.has_gaps(path, view))
            && ledger.is_none_or(|ledger| ledger.as_ref().is_ok_and(|ledger| ledger.has_nothing_for(path)))
            && cross_file.has_nothing_for(path);
        let Assessment { findings, raw_findings, silenced, gaps, .. } = match &text {
            Ok(_) if concerns_nobody => Assessment::default(),
            Ok(text) => {
                let work = view.clone().and_then(|view| self.file_work_from(path, view));
                let input = AssessInput { work: &work, ledger, cross_file, saved: None, unparsed: None };
                self.assess(path, text.as_ref(), input)
            }
            Err(error) => Assessment::unchecked(path, error),
        };
        let text = text.ok().flatten().unwrap_or_default();
        (CheckedFile { path: path.clone(), text, findings, raw_findings, silenced }, gaps)
    }

    fn assess(&self, path: &RepoPath, text: Option<&Text>, input: AssessInput) -> Assessment {
        let base = input.work.as_ref().map(|work| work.base.text.clone()).unwrap_or_default();
        let parsed = self.readers.outlines.of_edited(path, &base, &text.cloned().unwrap_or_default());
        let my_file = MyFile { path, text, outline: &parsed.clone().unwrap_or_default(), now: Time::now() };
        assess(my_file, AssessInput { unparsed: parsed.as_ref().err(), ..input })
    }

    /// Maps the items in order, on all cores, and reports progress.
    pub(super) fn each<'i, T: Sync, R: Send>(
        &self,
        items: &'i [T],
        map: impl Fn(&'i T) -> R + Sync,
    ) -> Vec<R> {
        let done = AtomicUsize::new(0);
        let counted = |item| {
            let result = map(item);
            (self.progress)(done.fetch_add(1, Ordering::Relaxed) + 1, items.len());
            result
        };
        match items {
            // Starting threads costs more than checking one file.
            [] | [_] => items.iter().map(counted).collect(),
            _ => items.par_iter().map(counted).collect(),
        }
    }
}

/// What the lane did to each file, which may be nothing. A renamed file is listed once, under its new name.
fn own_changes(views: &[(&RepoPath, Result<FileView>)]) -> Vec<Change> {
    let read = || views.iter().filter_map(|(path, view)| Some((*path, view.as_ref().ok()?)));
    let old_paths: HashSet<_> = read().filter_map(|(_, view)| view.old_path.as_ref()).collect();
    let change = |(path, view): (&RepoPath, &FileView)| Change {
        path: path.clone(),
        old_path: view.old_path.clone(),
        before: view.base.clone(),
        after: view.mine.clone(),
    };
    read().filter(|(path, view)| view.mine.is_some() || !old_paths.contains(path)).map(change).collect()
}
