//! Breaks in a few files, found without a look at every lane where that can be helped.

use std::collections::{BTreeMap, HashSet};
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::{clash, others};
use crate::engine::analysis::file_work::TheirWork;
use crate::engine::team::fetch::published_summary;
use crate::engine::{Engine, Progress, Uses, Work};
use crate::lanes::{Change, Lane, LaneKind, Survey};
use crate::model::{RepoPath, Result, Symbol, Time, limits};
use crate::syntax::uses::{Summary, stale_uses};
use crate::syntax::{FINGERPRINT, Language};

/// What the last wide look saw of the other lanes.
#[derive(Default, Serialize, Deserialize)]
pub(crate) struct LastLook {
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
        survey: &Survey,
        files: &[(&RepoPath, &Work)],
        progress: Progress,
    ) -> Uses {
        let mut changes: Vec<_> = files.iter().map(|(path, work)| work.own_change(path)).collect();
        changes.retain(|change| Language::of(&change.path).is_some() && change.before != change.after);
        if changes.is_empty() || is_alone(survey) {
            return Uses::default();
        }
        let mine = self.summary_of(survey, &survey.me, &changes);
        if mine == Summary::default() {
            return Uses::default();
        }
        let last: LastLook = self.cache.get("summaries", &self.last_look_key()).unwrap_or_default();
        let is_recent = last.complete_at.is_some_and(|at| Time::now().is_within(at, limits::SUMMARIES_LAST));
        if !is_recent && mine.changes().any(|change| change.op.can_break()) {
            return self.uses(survey, progress);
        }
        let clashing: HashSet<_> =
            last.summaries.iter().filter(|(_, theirs)| clash(&mine, theirs)).map(|(name, _)| name).collect();
        let found = self.definers(survey, &mine, files).and_then(|definers| {
            let is_suspect = |lane: &&Arc<Lane>| {
                clashing.contains(&lane.name)
                    || definers.iter().any(|definer| definer.is(lane))
                    || published_summary(lane).is_ok_and(|theirs| clash(&mine, &theirs))
            };
            self.breaks_with(survey, others(survey).filter(is_suspect))
        });
        found.unwrap_or_else(Uses::failed)
    }

    pub(crate) fn keep_last_look(&self, look: &LastLook) {
        self.cache.put("summaries", &self.last_look_key(), look);
    }

    fn last_look_key(&self) -> Vec<u8> {
        [self.location.id().as_bytes(), &FINGERPRINT.to_le_bytes()].concat()
    }

    /// The lanes whose work in one file is enough to break a use of mine.
    fn definers(
        &self,
        survey: &Survey,
        mine: &Summary,
        at_hand: &[(&RepoPath, &Work)],
    ) -> Result<Vec<Arc<Lane>>> {
        let mut relied: BTreeMap<_, Vec<_>> = BTreeMap::new();
        mine.relies().for_each(|(symbol, _)| relied.entry(&symbol.path).or_default().push(symbol));
        let mut definers = Vec::new();
        for (path, symbols) in relied {
            let theirs = match at_hand.iter().find(|(known, _)| *known == path) {
                Some((_, work)) => work.theirs.clone(),
                None => self.work(survey, path)?.theirs,
            };
            for work in theirs.iter().filter(|work| may_alter(work, path, &symbols)) {
                let rival = &work.rival;
                let change = Change {
                    path: rival.path.clone(),
                    old_path: (rival.path != *path).then(|| path.clone()),
                    before: Some(rival.base.clone()),
                    after: rival.theirs.clone(),
                };
                if !stale_uses(&self.summary_of(survey, &rival.lane, &[change]), mine).is_empty() {
                    definers.push(rival.lane.clone());
                }
            }
        }
        Ok(definers)
    }
}

/// Whether their work is worth a parse. A teammate's has no text, and brings its own summary.
fn may_alter(work: &TheirWork, path: &RepoPath, symbols: &[&Symbol]) -> bool {
    let is_relied_on = |name: &str| {
        let touched = Symbol::new(path.clone(), name);
        !touched.is_file() && symbols.iter().any(|symbol| symbol.overlaps(&touched))
    };
    let is_gone = work.rival.path != *path || work.rival.theirs.is_none();
    work.rival.lane.teammate.is_none() && (is_gone || work.touches.iter().any(|it| is_relied_on(&it.name)))
}

/// Whether there is only my trunk, and I lack nothing of it.
fn is_alone(survey: &Survey) -> bool {
    others(survey).all(|lane| lane.kind == LaneKind::Trunk)
        && others(survey).all(|trunk| survey.changed_paths(trunk).is_ok_and(|paths| paths.is_empty()))
}
