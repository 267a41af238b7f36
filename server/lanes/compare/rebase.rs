//! Another lane's own work in one file, carried over to where my own work starts.

use std::sync::{Arc, OnceLock};

use serde::{Deserialize, Serialize};

use super::conflicts::Reshaping;
use super::side::{Side, is_conversion};
use crate::lanes::git::objects::Credit;
use crate::lanes::text::merge::{agreed, replay};
use crate::lanes::text::patch::Patch;
use crate::lanes::{ConflictKind, Draft, Lane, LaneKind, Survey, Text};
use crate::model::words::shell_word;
use crate::model::{RepoPath, Result, Time};

#[derive(Serialize, Deserialize)]
pub(crate) struct Work {
    /// Their name for the file.
    pub path: RepoPath,
    /// From my start to what we share. `None` if the file is new.
    pub base: Option<Arc<Patch>>,
    /// From there to their file. `None` if they deleted it.
    pub theirs: Option<Arc<Patch>>,
    pub reshaping: Reshaping,
    /// Their last own commit that changed the file, and when the first did.
    pub last: Option<(Credit, Time)>,
    pub advice: Option<String>,
    /// `base` has all of it, so there is nothing to report.
    pub is_absorbed: bool,
}

/// My side of a file, and what all comparisons with it share.
pub(crate) struct Viewer<'a> {
    pub survey: &'a Survey,
    pub lane: &'a Lane,
    pub mine: Side,
    /// The file's name where my lane forked.
    pub origin: RepoPath,
    drafts: Vec<Draft>,
    /// What the trunk called the file before my fork, and what it calls it now.
    pub older_name: OnceLock<Result<Option<RepoPath>>>,
    pub newer_name: OnceLock<Result<Option<RepoPath>>>,
}

impl<'a> Viewer<'a> {
    pub fn new(survey: &'a Survey, lane: &'a Lane, origin: RepoPath, mine: Side, drafts: Vec<Draft>) -> Self {
        Self { survey, lane, mine, origin, drafts, older_name: OnceLock::new(), newer_name: OnceLock::new() }
    }

    /// The file's name where the other lane forked, and that lane's side of it.
    pub fn side_of(&self, other: &Lane) -> Result<(RepoPath, Side)> {
        let origin = self.name_at_fork_of(other)?;
        let side = match &other.teammate {
            Some(teammate) => {
                let objects = &self.survey.store.objects;
                // Lines of theirs that I have since changed stand in the commit that I build on.
                let anchor = self.survey.anchor(self.lane, other)?.map(|anchor| anchor.commit);
                let below = objects.text_of(objects.blob(anchor, &origin)?)?;
                let witnesses: Vec<_> =
                    [&self.mine.start, &below, &self.mine.now.text].into_iter().flatten().collect();
                self.survey.veiled_side(other, teammate, &origin, &witnesses)
            }
            None => self.survey.side(other, &origin, &self.drafts),
        };
        side.map(|side| (origin, side))
    }

    /// Reads no blob of a branch that left the file alone.
    pub fn work_of_branch(&self, branch: &Lane) -> Result<Option<Work>> {
        let origin = self.name_at_fork_of(branch)?;
        if !self.survey.trace(&branch.course, &origin)?.has_work() {
            return self.clash_of_names(branch);
        }
        self.work_of(branch, &origin, &self.survey.side(branch, &origin, &[])?)
    }

    pub fn work_of(&self, other: &Lane, origin: &RepoPath, theirs: &Side) -> Result<Option<Work>> {
        let (survey, mine) = (self.survey, &self.mine);
        if mine.start.is_none() && mine.now.text.is_none() && theirs.start.is_some() {
            // They change a file that the trunk gave them and not me.
            return Ok(None);
        }
        let my_tip = || survey.store.objects.text_of(mine.trace.tip);
        // Where only part of my work has landed, their trunk may have that part.
        let start = match mine.trace.has_work() && theirs.start != mine.start && other.teammate.is_none() {
            true => agreed(mine.start.as_ref(), my_tip()?.as_ref(), theirs.start.as_ref()),
            false => mine.start.clone(),
        };
        let text = replay(theirs.start.as_ref(), theirs.now.text.as_ref(), start.as_ref());
        let mut reshaping = Reshaping {
            i_renamed: mine.is_renamed,
            they_renamed: theirs.is_renamed,
            i_converted: mine.is_converted,
            they_converted: theirs.is_converted,
            clash: None,
        };
        let (mut base, mut advice) = (start.clone(), None);
        if let Some(anchor) = survey.anchor(self.lane, other)?
            && let Some(shared) = survey.shared(
                &anchor,
                if anchor.in_mine { &self.origin } else { origin },
                start.as_ref(),
                || if anchor.in_mine { Ok(text.clone()) } else { my_tip() },
            )?
        {
            base = shared.text;
            if shared.is_converted {
                (reshaping.i_converted, reshaping.they_converted) = (false, false);
            }
            if let Some(name) = shared.moved_to {
                (reshaping.i_renamed, reshaping.they_renamed) = (mine.path != name, theirs.path != name);
            }
            // The command drops the anchor from my branch, so they must have a copy of it.
            advice = (anchor.in_mine && anchor.is_rewritten)
                .then(|| format!("git rebase --onto {} {}", shell_word(&other.name), anchor.commit));
        }
        if (text == base && !reshaping.they_renamed && !reshaping.they_converted) || !theirs.has_work() {
            // Only a worktree can hold a lock, under which I may have taken in its work.
            let is_absorbed = other.kind != LaneKind::Branch && base != mine.start;
            let absorbed =
                || Work { is_absorbed, ..self.work(&theirs.path, base, text, Reshaping::default()) };
            return Ok(self.clash_of_names(other)?.or_else(|| is_absorbed.then(absorbed)));
        }
        Ok(Some(Work {
            last: theirs.trace.last.clone(),
            advice,
            ..self.work(&theirs.path, base, text, reshaping)
        }))
    }

    /// The trunk's own work is what my lane lacks.
    pub fn work_of_trunk(&self, trunk: &Lane) -> Result<Option<Work>> {
        let (store, mine) = (&self.survey.store, &self.mine);
        let Some(tip) = trunk.course.tip().filter(|&tip| Some(tip) != self.lane.course.fork()) else {
            return Ok(None);
        };
        let start_path = mine.trace.start_path(&self.origin);
        let newer_name =
            if store.objects.blob(Some(tip), start_path)?.is_none() { self.newer_name()? } else { None };
        let path = newer_name.as_ref().unwrap_or(start_path);
        let text = store.objects.text_of(store.objects.blob(Some(tip), path)?)?;
        let reshaping = Reshaping {
            i_renamed: mine.is_renamed,
            they_renamed: path != start_path,
            i_converted: mine.is_converted,
            they_converted: is_conversion(mine.start.as_ref(), text.as_ref()),
            clash: None,
        };
        if text == mine.start
            && !reshaping.they_renamed
            && !reshaping.they_converted
            && mine.trace.landed.is_none()
        {
            return self.clash_of_names(trunk);
        }
        let last = store.last_change(tip, path)?;
        let advice = match mine.trace.landed {
            Some(landed) => {
                let upto = self.survey.landed_upto(self.lane)?.unwrap_or(landed);
                Some(format!("git rebase --onto {} {upto}", shell_word(&trunk.name)))
            }
            None => None,
        };
        Ok(Some(Work {
            last: Some((last.clone(), last.at)),
            advice,
            ..self.work(path, mine.start.clone(), text, reshaping)
        }))
    }

    pub fn work(
        &self,
        path: &RepoPath,
        base: Option<Text>,
        theirs: Option<Text>,
        mut reshaping: Reshaping,
    ) -> Work {
        if reshaping.i_renamed && reshaping.they_renamed && self.mine.path != *path {
            reshaping.clash = Some(ConflictKind::RenamedApart);
        }
        let from =
            |before: &Option<Text>, after: &Text| Patch::between(&before.clone().unwrap_or_default(), after);
        let theirs = theirs.map(|theirs| from(&base, &theirs));
        let base = base.map(|base| from(&self.mine.start, &base));
        Work { path: path.clone(), base, theirs, reshaping, last: None, advice: None, is_absorbed: false }
    }
}
