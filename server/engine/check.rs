//! The findings in files as they are on disk, or in an editor's draft.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use rayon::prelude::*;

use super::uses::own_change;
use super::work::gap;
use super::{Assessment, Engine, Facts, Page, Progress, Uses, assess};
use crate::lanes::{Survey, Text};
use crate::model::{Finding, RepoPath, Result, Time};
use crate::syntax::Language;

pub struct CheckedFile {
    pub path: RepoPath,
    /// The text that the findings' lines refer to.
    pub text: Text,
    pub findings: Vec<Finding>,
}

impl Engine {
    /// Checks the named files, a folder standing for those in it that my lane has changed.
    /// With `all_changed`, it checks every file that my lane has changed, and looks at all lanes afresh.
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
        paths.sort();
        paths.dedup();
        // With no file to carry it, a gap would look like "all clear".
        if let Some(gap) =
            survey.iter().flat_map(|survey| &survey.troubles).find_map(gap).filter(|_| paths.is_empty())
        {
            return Err(gap);
        }
        let uses = survey
            .as_ref()
            .ok()
            .filter(|_| all_changed)
            .map(|survey| self.with_contracts(self.uses(survey, progress), survey, named));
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
            self.note_saved_edits(&known.files, paths);
            if self.follow_renames(&known.files.locks) {
                claims = self.last_known_claims(paths);
            }
        }
        let (now, done) = (Time::now(), AtomicUsize::new(0));
        let check = |path: &RepoPath| {
            let work = survey.clone().and_then(|survey| self.work(&survey, path));
            let known = || {
                let (survey, change) = (survey.as_ref().ok()?, [own_change(path, work.as_ref().ok()?)]);
                let is_changed_code = Language::of(path).is_some() && change[0].before != change[0].after;
                let mut uses = self.known_uses(survey, if is_changed_code { &change } else { &[] });
                if let Ok(claims) = &claims {
                    uses = self.with_contracts_in(uses, survey, &claims.files, &change[0]);
                }
                Some(uses)
            };
            let known = if uses.is_none() { known() } else { None };
            let uses = uses.or(known.as_ref());
            let text = work.as_ref().map_or_else(|_| self.location.read(path), |work| Ok(work.text.clone()));
            let assessment = match &text {
                Ok(text) => {
                    let is_alone =
                        work.as_ref().is_ok_and(|work| work.theirs.is_empty() && work.gaps.is_empty())
                            && claims.as_ref().is_ok_and(|claims| claims.is_silent_on(path))
                            && uses.is_none_or(|uses| uses.is_silent_on(path));
                    if is_alone {
                        Assessment::default()
                    } else {
                        let base = work.as_ref().map(|work| work.base.text.clone()).unwrap_or_default();
                        let parsed = self.outlines.of_edited(path, &base, &text.clone().unwrap_or_default());
                        let page = Page {
                            path,
                            text: text.as_ref(),
                            outline: &parsed.clone().unwrap_or_default(),
                            now,
                        };
                        let unparsed = parsed.as_ref().err();
                        assess(page, Facts { work: &work, claims: &claims, uses, saved: None, unparsed })
                    }
                }
                Err(error) => Assessment::unchecked(path, error),
            };
            progress(done.fetch_add(1, Ordering::Relaxed) + 1, paths.len());
            CheckedFile {
                path: path.clone(),
                text: text.ok().flatten().unwrap_or_default(),
                findings: assessment.findings,
            }
        };
        match paths {
            // Starting threads costs more than checking one file.
            [path] => vec![check(path)],
            _ => paths.par_iter().map(check).collect(),
        }
    }
}

/// Whether a file that I lack is one that I deleted, or one that another lane has.
fn is_known(survey: &Survey, path: &RepoPath) -> bool {
    survey
        .file(&survey.me, path)
        .is_ok_and(|view| view.base.is_some() || view.mine.is_some() || !view.rivals.is_empty())
}
