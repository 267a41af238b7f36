//! One file across all lanes: who else has own work in it.

use std::collections::HashMap;
use std::collections::hash_map::Entry as Slot;
use std::sync::{Arc, OnceLock};

use super::cache::fingerprint;
use super::course::Ground;
use super::memo::spread;
use super::merge::{patch, regions, replay};
use super::objects::Entry;
use super::renames::old_name;
use super::rival::{Driver, Rules};
use super::side::{Current, Side};
use super::trace::Trace;
use super::{ConflictKind, Draft, Drafts, Lane, LaneKind, Rival, State, Survey, Text, Trouble, diff};
use crate::model::words::shell_word;
use crate::model::{RepoPath, Result, Time};

/// A binary or oversized file is a [stand-in](Text::stands_in) here.
#[derive(Clone, Debug, Default)]
pub struct FileView {
    pub mine: Option<Text>,
    /// The file before my own work.
    pub base: Option<Text>,
    /// When I first changed it.
    pub since: Option<Time>,
    /// The trunk, then lanes in the order in which they came to the file.
    pub rivals: Vec<Rival>,
    pub troubles: Vec<Trouble>,
}

/// My side of a file, and what all comparisons with it share.
struct Viewer<'a> {
    survey: &'a Survey,
    lane: &'a Lane,
    /// The file's name where my lane forked.
    origin: RepoPath,
    mine: Side,
    drafts: Vec<Draft>,
    /// What the trunk called the file before my fork, and what it calls it now.
    older_name: OnceLock<Result<Option<RepoPath>>>,
    newer_name: OnceLock<Result<Option<RepoPath>>>,
}

impl Survey {
    /// The file at `path` in `lane`, and the work on it elsewhere.
    pub fn file(&self, lane: &Lane, path: &RepoPath) -> Result<FileView> {
        let (origin, drafts) = (self.origin(lane, path)?, Drafts::live(&self.store.location));
        let mine = self.side_of(lane, &origin, self.trace(&lane.course, &origin)?, &drafts)?;
        let mut view = FileView {
            base: mine.start.clone(),
            since: self.since(lane, &origin, &mine),
            ..FileView::default()
        };
        // A file that I moved is compared under its new name.
        if mine.path != *path {
            return Ok(view);
        }
        view.mine = mine.now.text.clone();
        if view.mine.is_none()
            && view.base.is_none()
            && lane.files().is_some_and(|files| files.file(path).is_file())
        {
            // It is there, so it is ignored, and nothing that git will ever merge.
            return Ok(view);
        }
        let viewer = Viewer {
            survey: self,
            lane,
            origin,
            mine,
            drafts,
            older_name: OnceLock::new(),
            newer_name: OnceLock::new(),
        };
        let is_me = |other: &Lane| {
            other.kind == lane.kind && other.name == lane.name && other.worktree == lane.worktree
        };
        let others: Vec<_> =
            self.lanes.iter().filter(|other| other.is_comparable_to(lane) && !is_me(other)).collect();
        for (other, rival) in others.iter().zip(spread(&others, |other| viewer.rival(other))) {
            match rival {
                Ok(rival) => view.rivals.extend(rival),
                Err(error) => view.troubles.push(Trouble::new(
                    &other.name,
                    format!("{path} could not be compared: {error}"),
                    true,
                )),
            }
        }
        if !view.rivals.is_empty() {
            let driver = self.store.attributes(path).driver;
            for rival in view.rivals.iter_mut().filter(|rival| rival.rules.driver == Driver::Lines) {
                rival.rules.driver = driver;
            }
        }
        view.rivals = report_once(view.rivals);
        self.traces(&viewer.origin)?.save();
        self.roster.save();
        Ok(view)
    }
}

impl Viewer<'_> {
    fn rival(&self, other: &Arc<Lane>) -> Result<Option<Rival>> {
        if other.kind == LaneKind::Trunk {
            return self.trunk_rival(other);
        }
        let (survey, mine) = (self.survey, &self.mine);
        let origin = self.name_at_fork_of(other)?;
        let Some(theirs) = survey.side(other, &origin, &self.drafts)? else {
            return self.clash_of_names(other);
        };
        let onto_my_start = |from: &Option<Text>, work: &Option<Text>| match (from, work, &mine.start) {
            (Some(from), Some(work), Some(start)) => Some(replay(from, work, start)),
            _ => work.clone(),
        };
        let mut base = mine.start.clone();
        if base.is_none() && theirs.start.is_some() && mine.now.text.is_none() {
            // They change a file that the trunk has and I have not: not yet, or no longer.
            return Ok(None);
        }
        let text = onto_my_start(&theirs.start, &theirs.now.text);
        let (mut i_renamed, mut they_renamed, mut advice) = (mine.is_renamed, theirs.is_renamed, None);
        if let Some(anchor) = survey.anchor(self.lane, other)? {
            let named = if let Ground::Trunk(trunk, _) = other.course.ground { Some(trunk) } else { None };
            let course = survey.roster.courses.of(&survey.store.objects, &[anchor.commit], named)?;
            let shared = survey.trace(&course, if anchor.in_mine { &self.origin } else { &origin })?;
            if shared.has_work() {
                let objects = &survey.store.objects;
                let footing = onto_my_start(&objects.text_of(shared.start)?, &objects.text_of(shared.tip)?);
                base = if anchor.in_theirs { footing } else { still_in(&base, footing, &text) };
                if let Some(name) = &shared.moved_to {
                    (i_renamed, they_renamed) = (mine.path != *name, theirs.path != *name);
                }
                advice = (!anchor.in_theirs)
                    .then(|| format!("git rebase --onto {} {}", shell_word(&other.name), anchor.commit));
            }
        }
        if text == base && !they_renamed {
            return self.clash_of_names(other);
        }
        let mut rival = self.new_rival(other, &origin, &theirs, base, text, [i_renamed, they_renamed]);
        rival.advice = advice;
        Ok(Some(rival))
    }

    /// The trunk's own work is what my lane lacks.
    fn trunk_rival(&self, trunk: &Arc<Lane>) -> Result<Option<Rival>> {
        let (store, mine) = (&self.survey.store, &self.mine);
        let Some(tip) = trunk.course.tip().filter(|&tip| Some(tip) != self.lane.course.fork()) else {
            return Ok(None);
        };
        let start_path =
            mine.trace.moved_to.as_ref().filter(|_| mine.trace.move_has_landed).unwrap_or(&self.origin);
        let mut path = start_path.clone();
        if self.survey.trace(&trunk.course, &path)?.tip.is_none()
            && let Some(newer) = self.newer_name()?
        {
            path = newer;
        }
        let blob = self.survey.trace(&trunk.course, &path)?.tip;
        let is_renamed = path != *start_path;
        if blob == mine.trace.start && !is_renamed && mine.trace.landed.is_none() {
            return self.clash_of_names(trunk);
        }
        let text = store.objects.text_of(blob)?;
        let trace = self.survey.traces(&self.origin)?.get_or(fingerprint(&(tip, &path)), || {
            let last = store.last_change(tip, &path)?;
            Ok(Trace { last: Some((last.clone(), last.at)), ..Trace::default() }.into())
        })?;
        let now = Current { text: text.clone(), state: State::Committed, changed_at: None };
        let theirs = Side { trace, start: mine.start.clone(), path, is_renamed, now };
        let mut rival = self.new_rival(
            trunk,
            &self.origin,
            &theirs,
            mine.start.clone(),
            text,
            [mine.is_renamed, is_renamed],
        );
        if let (Some(landed), Some(text)) = (mine.trace.landed, &rival.theirs) {
            let fork = store.objects.text_of(mine.trace.fork)?.unwrap_or_default();
            rival.rules.git_base = Some((fork.clone(), diff(&fork, text)));
            rival.rules.has_work_elsewhere = !self.survey.committed_paths(&self.lane.course)?.is_empty();
            let upto = self.survey.landed_upto(self.lane)?.unwrap_or(landed);
            rival.advice = Some(format!("git rebase --onto {} {upto}", shell_word(&trunk.name)));
        }
        Ok((theirs.has_work() || rival.advice.is_some()).then_some(rival))
    }

    fn new_rival(
        &self,
        lane: &Arc<Lane>,
        origin: &RepoPath,
        side: &Side,
        base: Option<Text>,
        theirs: Option<Text>,
        [i_renamed, they_renamed]: [bool; 2],
    ) -> Rival {
        let mine = &self.mine.now.text;
        let is_whole = [&base, &theirs, mine].into_iter().flatten().any(Text::stands_in);
        let is_same_name = self.mine.path == side.path;
        let rules = Rules {
            driver: if is_whole { Driver::Whole } else { Driver::Lines },
            is_new: base.is_none(),
            i_renamed,
            they_renamed,
            clash: (i_renamed && they_renamed && !is_same_name).then_some(ConflictKind::RenamedApart),
            my_stand_in: mine.clone().filter(Text::stands_in),
            ..Rules::default()
        };
        let base = base.unwrap_or_default();
        let last = side.trace.last.as_ref().map(|(credit, _)| credit);
        let since = self.survey.since(lane, origin, side).unwrap_or(lane.moved_at);
        let committed_at = last.filter(|_| side.now.state == State::Committed).map(|last| last.at);
        Rival {
            lane: lane.clone(),
            path: side.path.clone(),
            hunks: diff(&base, &theirs.clone().unwrap_or_default()),
            base,
            theirs,
            state: side.now.state,
            changed_at: side.now.changed_at.or(committed_at).unwrap_or(since),
            since,
            who: last.filter(|_| lane.worktree.is_none()).map_or(&lane.owner, |last| &last.author).clone(),
            why: last.map(|last| last.subject.clone()).or_else(|| lane.subject.clone()),
            advice: None,
            also: Vec::new(),
            rules,
        }
    }

    /// The trunk may have renamed the file between our forks.
    fn name_at_fork_of(&self, other: &Lane) -> Result<RepoPath> {
        let lacks =
            |lane: &Lane| self.survey.trace(&lane.course, &self.origin).map(|trace| trace.fork.is_none());
        if self.mine.trace.fork.is_none() || !lacks(other)? {
            return Ok(self.origin.clone());
        }
        let my_course = &self.lane.course;
        let older = self.older_name.get_or_init(|| {
            let older = self.survey.lanes.iter().filter(|lane| {
                lane.is_comparable_to(self.lane) && lane.course.forked_at <= my_course.forked_at
            });
            let nearest =
                older.filter(|lane| lacks(lane).unwrap_or(false)).max_by_key(|lane| lane.course.forked_at);
            let renames = nearest
                .map(|lane| self.survey.store.renames(lane.course.fork(), my_course.fork()))
                .transpose()?;
            Ok(renames.and_then(|renames| old_name(&renames, &self.origin).cloned()))
        });
        for name in [self.newer_name()?, older.clone()?].into_iter().flatten() {
            if self.survey.trace(&other.course, &name)?.fork.is_some() {
                return Ok(name);
            }
        }
        Ok(self.origin.clone())
    }

    fn newer_name(&self) -> Result<Option<RepoPath>> {
        let (store, course) = (&self.survey.store, &self.lane.course);
        let find = || match course.ground {
            Ground::Trunk(_, tip)
                if self.mine.trace.fork.is_some()
                    && store.objects.blob(Some(tip), &self.origin)?.is_none() =>
            {
                Ok(store.renames(course.fork(), Some(tip))?.get(&self.origin).cloned())
            }
            _ => Ok(None),
        };
        self.newer_name.get_or_init(find).clone()
    }

    /// A name that I introduce can conflict with a lane that has no work in the file itself.
    fn clash_of_names(&self, other: &Arc<Lane>) -> Result<Option<Rival>> {
        let (survey, path) = (self.survey, &self.mine.path);
        if self.mine.now.text.is_none() || (self.mine.start.is_some() && !self.mine.is_renamed) {
            return Ok(None);
        }
        let before =
            if other.kind == LaneKind::Trunk { self.lane.course.fork() } else { other.course.fork() };
        let was = |path: &RepoPath| {
            Ok(survey.store.objects.entry(before, path)?.map(|entry| matches!(entry, Entry::File(_))))
        };
        let is = |path: &RepoPath| match other.files() {
            Some(files) => Ok(files.file(path).symlink_metadata().ok().map(|metadata| !metadata.is_dir())),
            None => survey
                .store
                .objects
                .entry(other.course.tip(), path)
                .map(|entry| entry.map(|entry| matches!(entry, Entry::File(_)))),
        };
        let has_work_in = |place: &RepoPath| {
            survey.changed_paths(other).map(|paths| paths.iter().any(|path| place.contains(path)))
        };
        let mut clash = None;
        let folders = path
            .as_str()
            .rmatch_indices('/')
            .filter_map(|(slash, _)| RepoPath::new(&path.as_str()[..slash]).ok());
        for (depth, place) in [path.clone()].into_iter().chain(folders).enumerate() {
            let (was, is): (Option<bool>, Option<bool>) = (was(&place)?, is(&place)?);
            clash = match (depth, was, is) {
                (0, None, Some(true))
                    if self.mine.is_renamed
                        && has_work_in(&place)?
                        && survey.origin(other, path)? == *path =>
                {
                    Some(ConflictKind::BothAdded)
                }
                (0, None, Some(false)) | (1.., None, Some(true)) if has_work_in(&place)? => {
                    Some(ConflictKind::FileAgainstFolder)
                }
                (1, Some(false), None)
                    if has_work_in(&place)? && survey.moves_out_of(other, before, &place)? =>
                {
                    Some(ConflictKind::FolderMoved)
                }
                _ => None,
            };
            if clash.is_some() || was.is_some() {
                break;
            }
        }
        let Some(kind) = clash else { return Ok(None) };
        let state = if other.files().is_some() && !survey.status(other)?.is_empty() {
            State::Uncommitted
        } else {
            State::Committed
        };
        let now = Current { text: self.mine.start.clone(), state, changed_at: None };
        let side = Side {
            trace: Arc::default(),
            start: self.mine.start.clone(),
            path: path.clone(),
            is_renamed: false,
            now,
        };
        let mut rival = self.new_rival(
            other,
            path,
            &side,
            self.mine.start.clone(),
            Some(self.mine.start.clone().unwrap_or_default()),
            [false; 2],
        );
        rival.rules.clash = Some(kind);
        Ok(Some(rival))
    }
}

/// `start` with those changes of a rewritten commit that `theirs` still builds on.
fn still_in(start: &Option<Text>, rewritten: Option<Text>, theirs: &Option<Text>) -> Option<Text> {
    let (Some(start), Some(rewritten), Some(theirs)) = (start, &rewritten, theirs) else { return rewritten };
    let (old, new) = (diff(start, rewritten), diff(start, theirs));
    let kept = regions(&old, &new).filter(|region| region.is_contested()).flat_map(|region| region.ours);
    Some(patch(start, kept.map(|hunk| (hunk.before.clone(), rewritten.lines(hunk.after.clone())))))
}

/// Work that is in several lanes belongs to the trunk, else to the lane that had it first.
fn report_once(mut rivals: Vec<Rival>) -> Vec<Rival> {
    rivals.sort_by_key(|rival| {
        (rival.lane.kind != LaneKind::Trunk, rival.since, rival.hunks.len(), rival.lane.moved_at)
    });
    let mut kept: Vec<Rival> = Vec::new();
    let mut reporters = HashMap::new();
    for mut rival in rivals {
        let file = (rival.base.hash(), rival.path.clone(), rival.theirs.is_some(), rival.rules.clash);
        let hunks = rival.hunks.iter().map(|hunk| Some((hunk.before.clone(), hunk.hash)));
        let (mut first, mut is_all_echoes) = (None, true);
        for hunk in hunks.chain(rival.hunks.is_empty().then_some(None)) {
            match reporters.entry((file.clone(), hunk.clone())) {
                Slot::Occupied(reporter) => {
                    first = first.or(Some(*reporter.get()));
                    rival.rules.echoes.extend(hunk.map(|(before, _)| before.start));
                }
                Slot::Vacant(slot) => is_all_echoes = *slot.insert(kept.len()) != kept.len(),
            }
        }
        match first.filter(|_| is_all_echoes) {
            Some(first) => kept[first].also.push(rival.lane),
            None => kept.push(rival),
        }
    }
    kept
}
