//! One file across all lanes: who else has own work in it.

pub mod changed_files;
pub mod conflicts;
pub mod path_conflicts;
pub mod rebase;
pub mod renames;
pub mod side;

use std::collections::HashMap;
use std::collections::hash_map::Entry;
use std::sync::Arc;

use self::conflicts::{Driver, Rules};
use self::rebase::{Viewer, Work};
use self::side::Current;
use super::cache::disk::{Table, fingerprint};
use super::cache::lru::spread;
use super::diff;
use super::discover::path_index::Traffic;
use super::git::reflog::Reflog;
use super::git::submodules;
use super::history::stack_base::upstream;
use super::text::too_large;
use super::{Drafts, Lane, LaneKind, Rival, State, Survey, Text, Trouble};
use crate::model::{RepoPath, Result, Time};

/// A submodule, or a binary or oversized file, is a [stand-in](Text::stands_in) here.
#[derive(Clone, Debug, Default)]
pub struct FileView {
    pub mine: Option<Text>,
    /// The file before my own work.
    pub base: Option<Text>,
    /// When I first changed it.
    pub since: Option<Time>,
    /// The file in my last commit, if own commits changed it, and when the latest of them was written.
    pub committed: Option<(Text, Time)>,
    /// The trunk, then lanes in the order in which they came to the file.
    pub rivals: Vec<Rival>,
    /// Worktrees whose work in the file is all part of mine. That work is their `base`.
    pub absorbed: Vec<Rival>,
    pub troubles: Vec<Trouble>,
}

/// For one side of one file, each other lane's work in it.
pub(super) type Works = Table<Option<Arc<Work>>>;

impl Survey {
    /// The file at `path` in `lane`, and the work on it elsewhere.
    pub fn file(&self, lane: &Lane, path: &RepoPath) -> Result<FileView> {
        let (origin, drafts) = (self.origin(lane, path)?, Drafts::live(&self.store.location));
        let mine = self.side(lane, &origin, &drafts)?;
        let amended_at = || {
            *self
                .listings(lane)
                .amended_at
                .get_or_init(|| Reflog::of(&self.store.location, lane).last_amended())
        };
        // Only a worktree can be inside a lock.
        let written_at =
            lane.worktree.as_ref().and(mine.trace.authored_at).and_then(|at| amended_at().max(Some(at)));
        let mut view = FileView {
            base: mine.start.clone(),
            since: self.since(lane, &origin, &mine),
            committed: mine.committed.clone().zip(written_at),
            ..FileView::default()
        };
        // A file that I moved is compared under its new name.
        if mine.path != *path || (mine.start.is_none() && mine.is_ignored_in(lane)) {
            return Ok(view);
        }
        view.mine = mine.now.text.clone();
        let key = fingerprint(&(
            self.roster.courses.epoch,
            &lane.course.tips,
            &lane.branch,
            &origin,
            path,
            view.mine.is_some(),
            mine.is_converted,
        ));
        let works =
            self.store.works.get_or(key, || Ok(Table::load(&self.store.cache, "works", key).into()))?;
        let viewer = Viewer::new(self, lane, origin, mine, drafts);
        let mut others = viewer.candidates();
        others.retain(|other| other.is_comparable_to(lane) && !other.is(lane));
        // A lane with its text sees its collisions with a teammate's better than that sees them.
        others.retain(|other| {
            lane.teammate.is_none() || matches!(other.kind, LaneKind::Teammate | LaneKind::Trunk)
        });
        // Boxed, because most lanes have no work here and a rival is large.
        let rivals = spread(&others, |other| viewer.rival(other, &works).map(|rival| rival.map(Box::new)));
        for (other, rival) in others.iter().zip(rivals) {
            match rival {
                Ok(Some(rival)) if rival.rules.is_absorbed => view.absorbed.push(*rival),
                Ok(rival) => view.rivals.extend(rival.map(|rival| *rival)),
                Err(error) => {
                    let message = format!("{path} could not be compared: {error}");
                    view.troubles.push(Trouble::new(&other.name, message, true));
                }
            }
        }
        view.rivals = report_once(view.rivals);
        works.save();
        self.roster.save();
        Ok(view)
    }
}

impl Viewer<'_> {
    /// Whoever has listed a lane's changed paths is about to look at many files.
    fn candidates(&self) -> Vec<&Arc<Lane>> {
        let survey = self.survey;
        let is_one_of_many = survey.listings(self.lane).changed_paths.get().is_some();
        let Some(Ok(names)) = is_one_of_many.then(|| self.known_names()) else {
            return survey.lanes.iter().collect();
        };
        let new = Some(&self.mine.path).filter(|_| self.mine.has_new_name());
        let near = survey.roster.traffic.get_or_init(|| Traffic::of(survey)).lanes_near(names.iter(), new);
        near.into_iter().map(|index| &survey.lanes[index]).collect()
    }

    fn rival(&self, other: &Arc<Lane>, works: &Works) -> Result<Option<Rival>> {
        if other.files().is_some() || other.teammate.is_some() {
            return self.uncommitted_rival(other, works);
        }
        let find = || match other.kind {
            LaneKind::Trunk => self.work_of_trunk(other),
            _ => self.work_of_branch(other),
        };
        let work = works.get_or_renew(other.key, other.course.key(), || Ok(find()?.map(Arc::new)))?;
        work.map(|work| self.present(other, &work, &Current::committed(None), None)).transpose()
    }

    /// For a lane whose commits do not say all, so that its file must be read each time.
    fn uncommitted_rival(&self, other: &Arc<Lane>, works: &Works) -> Result<Option<Rival>> {
        let (origin, theirs) = self.side_of(other)?;
        let since = self.survey.since(other, &origin, &theirs);
        if !theirs.has_work() {
            let now = Current { state: State::Uncommitted, ..Current::committed(None) };
            return self
                .clash_of_names(other)?
                .map(|clash| self.present(other, &clash, &now, None))
                .transpose();
        }
        let hash = theirs.now.text.as_ref().map(Text::hash);
        let facts =
            fingerprint(&(other.course.key(), upstream(other), theirs.is_converted, &theirs.path, hash));
        let find = || Ok(self.work_of(other, &origin, &theirs)?.map(Arc::new));
        let work = works.get_or_renew(other.key, facts, find)?;
        work.map(|work| self.present(other, &work, &theirs.now, since)).transpose()
    }

    fn present(&self, lane: &Arc<Lane>, work: &Work, now: &Current, since: Option<Time>) -> Result<Rival> {
        let (survey, mine) = (self.survey, &self.mine);
        let start = mine.start.clone().unwrap_or_default();
        let base = work.base.as_ref().map(|patch| Text::patched(&start, patch)).unwrap_or_default();
        let theirs = work.theirs.as_ref().map(|patch| Text::patched(&base, patch));
        let approximate =
            survey.is_approximate(lane, &work.path) || survey.is_approximate(self.lane, &mine.path);
        let mut rules = Rules {
            driver: self.driver(&base, theirs.as_ref(), approximate)?,
            is_new: work.base.is_none(),
            reshaping: work.reshaping,
            my_stand_in: mine.now.text.clone().filter(Text::stands_in),
            i_untracked: mine.is_ignored_in(self.lane),
            ..Rules::default()
        };
        if rules.reshaping.clash.is_none() {
            rules.reshaping.clash = self.clash_beside(lane, work)?;
        }
        rules.is_absorbed = work.is_absorbed && rules.reshaping.clash.is_none();
        if let (LaneKind::Trunk, Some(_), Some(theirs)) = (lane.kind, mine.trace.landed, &theirs) {
            let fork = survey.store.objects.text_of(mine.trace.fork)?.unwrap_or_default();
            rules.git_base = Some((fork.clone(), diff(&fork, theirs)));
            rules.has_work_elsewhere = !survey.committed_paths(&self.lane.course)?.is_empty();
        }
        let last = work.last.as_ref().map(|(credit, _)| credit);
        let since = since.or(work.last.as_ref().map(|&(_, since)| since)).unwrap_or(lane.moved_at);
        let committed_at = last.filter(|_| now.state == State::Committed).map(|last| last.at);
        let author = last.filter(|_| matches!(lane.kind, LaneKind::Branch | LaneKind::Trunk));
        let hunks = match &work.theirs {
            Some(patch) => patch.hunks.clone(),
            None => diff(&base, &Text::default()),
        };
        Ok(Rival {
            lane: lane.clone(),
            path: work.path.clone(),
            hunks,
            base,
            theirs,
            state: now.state,
            changed_at: now.changed_at.or(committed_at).unwrap_or(since),
            since,
            who: author.map_or(&lane.owner, |last| &last.author).clone(),
            why: last.map(|last| last.subject.clone()).or_else(|| lane.subject.clone()),
            advice: work.advice.clone(),
            also: Vec::new(),
            approximate,
            rules,
        })
    }

    fn driver(&self, base: &Text, theirs: Option<&Text>, approximate: bool) -> Result<Driver> {
        let (store, mine) = (&self.survey.store, &self.mine);
        let texts = [Some(base), mine.now.text.as_ref(), theirs];
        if mine.has_work() && texts.into_iter().flatten().any(Text::is_oversized) {
            return Err(too_large());
        }
        if texts.into_iter().flatten().any(Text::stands_in) {
            let merges = submodules::fast_forwards(&store.location, &mine.path, texts);
            return Ok(if merges { Driver::Union } else { Driver::Whole });
        }
        Ok(match store.attributes(&mine.path).driver {
            Driver::Lines if approximate => Driver::Union,
            driver => driver,
        })
    }
}

/// Work that is in several lanes belongs to the trunk, else to the lane that had it first.
fn report_once(mut rivals: Vec<Rival>) -> Vec<Rival> {
    rivals.sort_by_cached_key(|rival| {
        (rival.lane.kind != LaneKind::Trunk, rival.since, rival.hunks.len(), rival.lane.moved_at)
    });
    let mut kept: Vec<Rival> = Vec::with_capacity(rivals.len());
    let mut reporters = HashMap::new();
    for mut rival in rivals {
        let file = (rival.base.hash(), rival.theirs.is_some(), rival.rules.reshaping.clash);
        let hunks = rival.hunks.iter().map(|hunk| (Some((hunk.before.clone(), hunk.hash)), None));
        let name = (rival.rules.reshaping.they_renamed || rival.hunks.is_empty())
            .then(|| (None, Some(rival.path.clone())));
        let (mut first, mut is_all_echoes) = (None, true);
        for (hunk, name) in hunks.chain(name) {
            match reporters.entry((file, hunk.clone(), name)) {
                Entry::Occupied(reporter) => {
                    first = first.or(Some(*reporter.get()));
                    rival.rules.echoes.extend(hunk.map(|(before, _)| before.start));
                }
                Entry::Vacant(vacancy) => {
                    vacancy.insert(kept.len());
                    is_all_echoes = false;
                }
            }
        }
        match first.filter(|_| is_all_echoes) {
            Some(first) => kept[first].also.push(rival.lane),
            None => kept.push(rival),
        }
    }
    kept
}
