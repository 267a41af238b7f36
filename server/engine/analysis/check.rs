//! The findings in files as they are on disk, or in an editor's draft.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use rayon::prelude::*;

use super::file_work::gap;
use crate::engine::{Claims, Engine, Facts, Page, Progress, Uses, Work, assess, quietly};
use crate::lanes::{Survey, Text};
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
        let survey = self.survey(progress);
        survey.iter().filter(|_| all_changed).for_each(|survey| self.publish(survey));
        let changed = || survey.clone().and_then(|survey| survey.paths_to_merge(&survey.me));
        let mut paths = if all_changed { changed()?.to_vec() } else { Vec::new() };
        for path in named {
            match (self.location.file(path).symlink_metadata(), &survey) {
                (Ok(file), _) if file.is_dir() => {
                    paths.extend(changed()?.iter().filter(|it| path.contains(it)).cloned())
                }
                (Err(_), Ok(survey)) if !is_known(survey, path) => return Err(self.unknown_path(path)),
                _ => paths.push(path.clone()),
            }
        }
        let (bound, ledger_gap) = if all_changed { self.contract_paths() } else { Default::default() };
        paths.extend_from_slice(&bound);
        paths.sort();
        paths.dedup();
        // With no file to carry it, a gap would look like "all clear".
        if paths.is_empty()
            && let Some(gap) = survey.iter().flat_map(|survey| &survey.troubles).find_map(gap).or(ledger_gap)
        {
            return Err(gap);
        }
        let uses = match &survey {
            Ok(survey) if all_changed => {
                Some(self.with_contracts(self.uses(survey, progress), survey, &[named, &bound].concat()))
            }
            _ => None,
        };
        Ok(self.check_in(&survey, &paths, uses.as_ref(), progress))
    }

    /// Without `uses`, each file is held against what is known of the other lanes.
    pub fn check_in(
        &self,
        survey: &Result<Arc<Survey>>,
        paths: &[RepoPath],
        uses: Option<&Uses>,
        progress: Progress,
    ) -> Vec<CheckedFile> {
        let mut claims = self.last_known_claims(paths);
        if let Ok(known) = &claims {
            self.note_saved_edits(known, paths);
            if self.follow_renames(&known.files.locks) {
                claims = self.last_known_claims(paths);
            }
        }
        let work_in = |path: &RepoPath| survey.clone().and_then(|survey| self.work(&survey, path));
        if let Some(uses) = uses {
            return each(paths, progress, |path| self.check_file(path, &work_in(path), &claims, Some(uses)));
        }
        let works = each(paths, progress, |path| (path, work_in(path)));
        let read: Vec<_> =
            works.iter().filter_map(|(path, work)| Some((*path, work.as_ref().ok()?))).collect();
        let uses = survey.as_ref().ok().map(|survey| {
            let known = self.known_uses(survey, &read, progress);
            let Ok(claims) = &claims else { return known };
            read.iter().fold(known, |uses, (path, work)| {
                self.with_contracts_in(uses, survey, &claims.files, &work.own_change(path))
            })
        });
        each(&works, progress, |(path, work)| self.check_file(path, work, &claims, uses.as_ref()))
    }

    /// The findings at warning level or above.
    pub(crate) fn warnings_in(&self, paths: &[RepoPath], uses: Option<&Uses>) -> Vec<Finding> {
        let files = self.check_in(&self.survey(&quietly), paths, uses, &quietly);
        let findings = files.into_iter().flat_map(|file| file.findings);
        findings.filter(|finding| finding.severity >= Severity::Warning).collect()
    }

    fn check_file(
        &self,
        path: &RepoPath,
        work: &Result<Work>,
        claims: &Result<Claims>,
        uses: Option<&Uses>,
    ) -> CheckedFile {
        let facts = Facts { work, claims, uses, saved: None, unparsed: None };
        let text = work.as_ref().map_or_else(|_| self.location.read(path), |work| Ok(work.text.clone()));
        let findings = match &text {
            Ok(_) if is_silent_on(facts, path) => Vec::new(),
            Ok(text) => self.findings_in(path, text.as_ref(), facts),
            Err(error) => vec![Finding::unchecked(path, error)],
        };
        CheckedFile { path: path.clone(), text: text.ok().flatten().unwrap_or_default(), findings }
    }

    fn findings_in(&self, path: &RepoPath, text: Option<&Text>, facts: Facts) -> Vec<Finding> {
        let base = facts.work.as_ref().map(|work| work.base.text.clone()).unwrap_or_default();
        let parsed = self.outlines.of_edited(path, &base, &text.cloned().unwrap_or_default());
        let page = Page { path, text, outline: &parsed.clone().unwrap_or_default(), now: Time::now() };
        assess(page, Facts { unparsed: parsed.as_ref().err(), ..facts }).findings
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
fn is_silent_on(facts: Facts, path: &RepoPath) -> bool {
    facts.work.as_ref().is_ok_and(|work| work.theirs.is_empty() && work.gaps.is_empty())
        && facts.claims.as_ref().is_ok_and(|claims| claims.is_silent_on(path))
        && facts.uses.is_none_or(|uses| uses.is_silent_on(path))
}

/// Whether a file that I lack is one that I deleted, or one that another lane has.
fn is_known(survey: &Survey, path: &RepoPath) -> bool {
    survey
        .file(&survey.me, path)
        .is_ok_and(|view| view.base.is_some() || view.mine.is_some() || !view.rivals.is_empty())
}
