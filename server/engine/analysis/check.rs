//! The findings in files as they are on disk, or in an editor's draft.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use rayon::prelude::*;

use super::file_work::gap;
use crate::engine::{
    AssessInput, CrossFile, Engine, FileWork, LedgerState, MyFile, Progress, assess, no_progress,
};
use crate::lanes::{LaneSnapshot, Text};
use crate::model::{Finding, RepoPath, Result, Severity, Time};

pub struct CheckedFile {
    pub path: RepoPath,
    /// The text that the findings' lines refer to.
    pub text: Text,
    pub findings: Vec<Finding>,
}

impl Engine {
    /// Checks the named files, a folder standing for those in it that my lane has changed.
    /// With `all_changed`, it also checks every file that my lane has changed or that a contract binds me in,
    /// and looks at all lanes afresh.
    pub fn check(
        &self,
        named: &[RepoPath],
        all_changed: bool,
        progress: Progress,
    ) -> Result<Vec<CheckedFile>> {
        let snapshot = self.snapshot(progress);
        snapshot.iter().filter(|_| all_changed).for_each(|snapshot| self.publish(snapshot));
        let changed = || snapshot.clone().and_then(|snapshot| snapshot.paths_to_merge(&snapshot.me));
        let mut paths = if all_changed { changed()?.to_vec() } else { Vec::new() };
        for path in named {
            match (self.location.file(path).symlink_metadata(), &snapshot) {
                (Ok(file), _) if file.is_dir() => {
                    paths.extend(changed()?.iter().filter(|it| path.contains(it)).cloned())
                }
                (Err(_), Ok(snapshot)) if !is_known(snapshot, path) => return Err(self.unknown_path(path)),
                _ => paths.push(path.clone()),
            }
        }
        let (bound, ledger_gap) = if all_changed { self.contract_paths() } else { Default::default() };
        paths.extend_from_slice(&bound);
        paths.sort();
        paths.dedup();
        // With no file to carry it, a gap would look like "all clear".
        if paths.is_empty()
            && let Some(gap) =
                snapshot.iter().flat_map(|snapshot| &snapshot.problems).find_map(gap).or(ledger_gap)
        {
            return Err(gap);
        }
        let uses = match &snapshot {
            Ok(snapshot) if all_changed => {
                Some(self.with_contracts(self.uses(snapshot, progress), snapshot, &[named, &bound].concat()))
            }
            _ => None,
        };
        Ok(self.check_in(&snapshot, &paths, uses.as_ref(), progress))
    }

    /// Without `uses`, each file is held against what is known of the other lanes.
    pub fn check_in(
        &self,
        snapshot: &Result<Arc<LaneSnapshot>>,
        paths: &[RepoPath],
        uses: Option<&CrossFile>,
        progress: Progress,
    ) -> Vec<CheckedFile> {
        let mut ledger = self.last_known_state(paths);
        if let Ok(known) = &ledger {
            self.note_saved_edits(known, paths);
            if self.follow_renames(&known.files.locks) {
                ledger = self.last_known_state(paths);
            }
        }
        let overlaps_in =
            |path: &RepoPath| snapshot.clone().and_then(|snapshot| self.file_work(&snapshot, path));
        if let Some(uses) = uses {
            return each(paths, progress, |path| {
                self.check_file(path, &overlaps_in(path), &ledger, Some(uses))
            });
        }
        let works = each(paths, progress, |path| (path, overlaps_in(path)));
        let read: Vec<_> =
            works.iter().filter_map(|(path, work)| Some((*path, work.as_ref().ok()?))).collect();
        let uses = snapshot.as_ref().ok().map(|snapshot| {
            let known = self.known_uses(snapshot, &read, progress);
            let Ok(ledger) = &ledger else { return known };
            read.iter().fold(known, |uses, (path, work)| {
                self.with_contracts_in(uses, snapshot, &ledger.files, &work.own_change(path))
            })
        });
        each(&works, progress, |(path, work)| self.check_file(path, work, &ledger, uses.as_ref()))
    }

    /// The findings at warning level or above.
    pub(crate) fn warnings_in(&self, paths: &[RepoPath], uses: Option<&CrossFile>) -> Vec<Finding> {
        let files = self.check_in(&self.snapshot(&no_progress), paths, uses, &no_progress);
        let findings = files.into_iter().flat_map(|file| file.findings);
        findings.filter(|finding| finding.severity >= Severity::Warning).collect()
    }

    fn check_file(
        &self,
        path: &RepoPath,
        work: &Result<FileWork>,
        ledger: &Result<LedgerState>,
        uses: Option<&CrossFile>,
    ) -> CheckedFile {
        let facts = AssessInput { work, ledger, uses, saved: None, unparsed: None };
        let text = work.as_ref().map_or_else(|_| self.location.read(path), |work| Ok(work.text.clone()));
        let findings = match &text {
            Ok(_) if has_nothing_for(facts, path) => Vec::new(),
            Ok(text) => self.findings_in(path, text.as_ref(), facts),
            Err(error) => vec![Finding::unchecked(path, error)],
        };
        CheckedFile { path: path.clone(), text: text.ok().flatten().unwrap_or_default(), findings }
    }

    fn findings_in(&self, path: &RepoPath, text: Option<&Text>, facts: AssessInput) -> Vec<Finding> {
        let base = facts.work.as_ref().map(|work| work.base.text.clone()).unwrap_or_default();
        let parsed = self.outlines.of_edited(path, &base, &text.cloned().unwrap_or_default());
        let my_file = MyFile { path, text, outline: &parsed.clone().unwrap_or_default(), now: Time::now() };
        assess(my_file, AssessInput { unparsed: parsed.as_ref().err(), ..facts }).findings
    }
}

fn each<'a, T: Sync, R: Send>(
    items: &'a [T],
    progress: Progress,
    work: impl Fn(&'a T) -> R + Sync,
) -> Vec<R> {
    let done = AtomicUsize::new(0);
    let counted = |item| {
        let result = work(item);
        progress(done.fetch_add(1, Ordering::Relaxed) + 1, items.len());
        result
    };
    match items {
        // Starting threads costs more than checking one file.
        [item] => vec![counted(item)],
        _ => items.par_iter().map(counted).collect(),
    }
}

/// Whether nothing can lead to a finding in the file, so that it need not be parsed.
fn has_nothing_for(facts: AssessInput, path: &RepoPath) -> bool {
    facts.work.as_ref().is_ok_and(|work| work.theirs.is_empty() && work.gaps.is_empty())
        && facts.ledger.as_ref().is_ok_and(|ledger| ledger.has_nothing_for(path))
        && facts.uses.is_none_or(|uses| uses.has_nothing_for(path))
}

/// Whether a file that I lack is one that I deleted, or one that another lane has.
fn is_known(snapshot: &LaneSnapshot, path: &RepoPath) -> bool {
    snapshot
        .file(&snapshot.me, path)
        .is_ok_and(|view| view.base.is_some() || view.mine.is_some() || !view.other_changes.is_empty())
}
