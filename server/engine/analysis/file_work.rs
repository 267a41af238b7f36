//! What git knows about one file: my own work there, and each other lane's.

use std::sync::{Arc, OnceLock};

use super::outlines::{self, Outlines};
use crate::engine::Engine;
use crate::engine::assess::changed_symbols::{Touch, Version, touches, touches_in_bodies};
use crate::lanes::{Change, Lane, Rival, State, Survey, Text, Trouble};
use crate::model::{Error, ErrorCode, RepoPath, Result, Time};
use crate::syntax::{Language, Outline};

pub struct Work {
    /// My copy when this was gathered; `None` if I have deleted the file.
    pub text: Option<Text>,
    pub base: Arc<Base>,
    /// When I first changed the file.
    pub since: Option<Time>,
    /// As my own commits left it, and when the latest of them was written.
    pub committed: Option<(Text, Time)>,
    pub lane: Arc<Lane>,
    pub routine: bool,
    pub theirs: Vec<Arc<TheirWork>>,
    /// Worktrees whose work here is all part of mine.
    pub absorbed: Vec<Arc<TheirWork>>,
    /// Lanes that could not be compared.
    pub gaps: Vec<Error>,
}

pub struct TheirWork {
    pub rival: Rival,
    pub base: Arc<Base>,
    pub touches: Vec<Touch>,
}

/// A version that own work is measured from. Most lanes share one.
pub struct Base {
    pub text: Text,
    path: RepoPath,
    outlines: Arc<Outlines>,
    outline: OnceLock<Arc<Outline>>,
}

impl Work {
    /// My change to the file, which may be none.
    pub(crate) fn own_change(&self, path: &RepoPath) -> Change {
        let before = Some(self.base.text.clone()).filter(|text| text.line_count() > 0);
        Change { path: path.clone(), old_path: None, before, after: self.text.clone() }
    }
}

impl Base {
    /// Reads the outline on first need: a file that nobody changed never needs it.
    pub fn version(&self) -> Version<'_> {
        let outline =
            self.outline.get_or_init(|| self.outlines.of(&self.path, &self.text).unwrap_or_default());
        Version { text: &self.text, outline }
    }
}

impl Engine {
    pub fn work(&self, survey: &Survey, path: &RepoPath) -> Result<Work> {
        self.work_of(survey, &survey.me, path)
    }

    pub(crate) fn work_of(&self, survey: &Survey, lane: &Arc<Lane>, path: &RepoPath) -> Result<Work> {
        let view = survey.file(lane, path)?;
        let mut bases: Vec<Arc<Base>> = Vec::new();
        let mut shared = |text: &Text| match bases.iter().find(|base| base.text == *text) {
            Some(base) => base.clone(),
            None => {
                let (text, path, outlines) = (text.clone(), path.clone(), self.outlines.clone());
                bases.push_mut(Arc::new(Base { text, path, outlines, outline: OnceLock::new() })).clone()
            }
        };
        let base = shared(&view.base.unwrap_or_default());
        let theirs: Vec<_> = view
            .rivals
            .into_iter()
            .map(|rival| {
                let base = shared(&rival.base);
                Arc::new(TheirWork { touches: self.their_touches(survey, &base, &rival), base, rival })
            })
            .collect();
        let untouched =
            |rival: Rival| Arc::new(TheirWork { touches: Vec::new(), base: shared(&rival.base), rival });
        let absorbed = view.absorbed.into_iter().map(untouched).collect();
        let routine = !theirs.is_empty()
            && self.repository()?.is_routine(path, view.mine.as_ref().unwrap_or(&base.text));
        let gaps = view.troubles.iter().chain(&survey.troubles).filter_map(gap).collect();
        let (text, since, committed) = (view.mine, view.since, view.committed);
        Ok(Work { text, base, since, committed, lane: lane.clone(), routine, theirs, absorbed, gaps })
    }

    fn their_touches(&self, survey: &Survey, base: &Base, rival: &Rival) -> Vec<Touch> {
        if let Some(labels) = survey.labels(&rival.lane, &rival.path, &base.text, &rival.hunks) {
            return labels.into_iter().map(Touch::published).collect();
        }
        let text = rival.theirs.clone().unwrap_or_default();
        let is_draft = rival.state == State::Unsaved;
        let key =
            Language::of(&base.path).filter(|_| !is_draft).map(|it| outlines::key(it, &[&base.text, &text]));
        if let Some(touches) = key.as_ref().and_then(|key| self.cache.get("touches", key)) {
            return touches;
        }
        let before = base.version();
        let touches = touches_in_bodies(before, &text, &rival.hunks).unwrap_or_else(|| {
            // A file past the parser's limits has no symbols, and its lines are still compared.
            let outline = self.outlines.of_draft(&base.path, &base.text, &text).unwrap_or_default();
            touches(before, Version { text: &text, outline: &outline }, &rival.hunks)
        });
        if let Some(key) = key {
            self.cache.put("touches", &key, &touches);
        }
        touches
    }
}

/// The trouble as an error, if it leaves my check incomplete.
pub fn gap(trouble: &Trouble) -> Option<Error> {
    trouble
        .incomplete
        .then(|| Error::new(ErrorCode::Git, format!("in {}, {}", trouble.lane, trouble.message)))
}
