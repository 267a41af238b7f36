//! Another lane's own work in one file, rebased onto the text that my own work starts from.

use std::ops::Range;
use std::sync::{Arc, OnceLock};

use serde::{Deserialize, Serialize};

use super::conflicts::{ConflictKind, FileLevelChanges};
use super::side::Side;
use super::snapshot::LaneSnapshot;
use crate::lanes::drafts::Draft;
use crate::lanes::git::objects::CommitInfo;
use crate::lanes::lane::{Lane, LaneKind};
use crate::lanes::text::Text;
use crate::lanes::text::line_ends::LineEnds;
use crate::lanes::text::merge::{common_changes, rebase_text};
use crate::lanes::text::patch::Patch;
use crate::model::words::shell_word;
use crate::model::{RepoPath, Result, Time};

#[derive(Serialize, Deserialize)]
pub(crate) struct RebasedChange {
    /// Their name for the file.
    pub path: RepoPath,
    /// The patch from my starting text to the base that we share. `None` if the file is new.
    pub base: Option<Arc<Patch>>,
    /// The patch from that base to their file. `None` if they deleted it.
    pub theirs: Option<Arc<Patch>>,
    pub file_level: FileLevelChanges,
    /// The lines of the base where the trunk conflicts with their work.
    pub trunk_conflicts: Vec<Range<u32>>,
    pub base_line_ends: LineEnds,
    /// Their line ends, if their own work changed them.
    pub their_line_ends: Option<LineEnds>,
    /// Their last own commit that changed the file, and the time of the first such commit.
    pub last: Option<(CommitInfo, Time)>,
    pub advice: Option<String>,
    /// My lane already has all of their work, so `base` includes it and there is nothing to report.
    pub is_already_in_mine: bool,
}

impl RebasedChange {
    /// Gives the base and their text the line ends that the two `sources` have.
    fn with_line_ends(mut self, sources: [Option<Text>; 2], texts: [&Option<Text>; 2]) -> Self {
        let [base_source, their_source] = &sources;
        let carry =
            |source: &Option<Text>, text: &Option<Text>| Some(source.as_ref()?.line_ends_in(text.as_ref()?));
        self.base_line_ends = carry(base_source, texts[0]).unwrap_or_default();
        let inherited = carry(base_source, texts[1]).filter(|_| texts[0].is_some());
        self.their_line_ends = carry(their_source, texts[1]).filter(|own| Some(own) != inherited.as_ref());
        self
    }

    fn changes_more_than_text(&self) -> bool {
        let FileLevelChanges { they_renamed, base_mode, their_mode, .. } = self.file_level;
        they_renamed || self.their_line_ends.is_some() || (self.theirs.is_some() && their_mode != base_mode)
    }
}

/// My side of a file, and what all comparisons with it share.
pub(crate) struct FileComparer<'a> {
    pub snapshot: &'a LaneSnapshot,
    pub lane: &'a Lane,
    pub mine: Side,
    /// The file's name where my lane forked.
    pub origin: RepoPath,
    drafts: Vec<Draft>,
    /// What else the trunk has called the file, and what it calls it now.
    pub trunk_names: OnceLock<Result<Vec<RepoPath>>>,
    pub newer_name: OnceLock<Result<Option<RepoPath>>>,
}

impl<'a> FileComparer<'a> {
    pub fn new(
        snapshot: &'a LaneSnapshot,
        lane: &'a Lane,
        origin: RepoPath,
        mine: Side,
        drafts: Vec<Draft>,
    ) -> Self {
        Self {
            snapshot,
            lane,
            mine,
            origin,
            drafts,
            trunk_names: OnceLock::new(),
            newer_name: OnceLock::new(),
        }
    }

    /// The file's name where the other lane forked, and that lane's side of it.
    pub fn side_of(&self, other: &Lane) -> Result<(RepoPath, Side)> {
        let origin = self.name_at_fork_of(other)?;
        let side = match &other.teammate {
            Some(teammate) => {
                let objects = &self.snapshot.repo.objects;
                // If I am stacked on their lane and have changed its lines since, their text is still in the stack's
                // base.
                let stack_base =
                    self.snapshot.stack_base(self.lane, other)?.map(|stack_base| stack_base.commit);
                let below = objects.text_of(objects.blob(stack_base, &origin)?)?;
                let known_texts: Vec<_> =
                    [&self.mine.start, &below, &self.mine.now.text].into_iter().flatten().collect();
                self.snapshot.published_side(other, teammate, &origin, &known_texts)
            }
            None => self.snapshot.side(other, &origin, &self.drafts),
        };
        side.map(|side| (origin, side))
    }

    /// Whether a lane that has the trunk's version of the file may have got it by undoing a commit that we share.
    pub fn may_have_reverted(&self, other: &Lane) -> bool {
        self.lane.fork_info.shares_commits_with(&other.fork_info)
            && other.teammate.is_none()
            && self.mine.has_work()
    }

    /// Reads no blob of a branch that left the file alone.
    pub fn work_of_branch(&self, branch: &Lane) -> Result<Option<RebasedChange>> {
        let origin = self.name_at_fork_of(branch)?;
        if !self.snapshot.file_history(&branch.fork_info, &origin)?.has_work()
            && !self.may_have_reverted(branch)
        {
            return self.change_from_path_conflict(branch);
        }
        self.work_of(branch, &origin, &self.snapshot.side(branch, &origin, &[])?)
    }

    pub fn work_of(&self, other: &Lane, origin: &RepoPath, theirs: &Side) -> Result<Option<RebasedChange>> {
        let (snapshot, mine) = (self.snapshot, &self.mine);
        if mine.start.is_none() && mine.now.text.is_none() && theirs.start.is_some() {
            // The file came to the trunk after my fork, so my lane does not have it yet.
            return Ok(None);
        }
        let my_tip = || snapshot.repo.objects.text_of(mine.file_history.tip);
        // If only part of my work has landed, their fork may include that part, so it is added to the base.
        let start =
            match mine.file_history.has_work() && theirs.start != mine.start && other.teammate.is_none() {
                true => common_changes(mine.start.as_ref(), my_tip()?.as_ref(), theirs.start.as_ref()),
                false => mine.start.clone(),
            };
        let text = rebase_text(theirs.start.as_ref(), theirs.now.text.as_ref(), start.as_ref());
        let mut file_level = FileLevelChanges {
            i_renamed: mine.is_renamed,
            they_renamed: theirs.is_renamed,
            base_mode: mine.file_history.start.map(|blob| blob.mode),
            ..FileLevelChanges::default()
        };
        let (mut base, mut advice) = (start.clone(), None);
        let (mut has_own_mode, mut line_ends_from) = (theirs.has_new_mode(), mine.start.clone());
        let (mut their_line_ends_from, mut has_work) = (theirs.with_new_line_ends(), theirs.has_work());
        if let Some(stack_base) = snapshot.stack_base(self.lane, other)?
            && let Some(shared) = snapshot.file_at_stack_base(
                &stack_base,
                if stack_base.in_mine { &self.origin } else { origin },
                start.as_ref(),
                || if stack_base.in_mine { Ok(text.clone()) } else { my_tip() },
            )?
        {
            if stack_base.in_mine && stack_base.in_theirs && other.teammate.is_none() {
                // Going back to the trunk's version is a change too, since git merges from the commit that we share.
                has_work = true;
                let restored = theirs.start.clone().filter(|_| shared.line_ends_from.is_some());
                their_line_ends_from = their_line_ends_from.or(restored);
            }
            base = shared.text;
            file_level.base_mode = shared.mode.or(file_level.base_mode);
            has_own_mode |= shared.mode.is_some();
            line_ends_from = shared.line_ends_from.or(line_ends_from);
            if let Some(name) = shared.moved_to {
                (file_level.i_renamed, file_level.they_renamed) = (mine.path != name, theirs.path != name);
            }
            // The command drops the commits up to the stack's base from my branch, so it is advised only if their lane
            // has rewritten copies of them.
            advice = (stack_base.in_mine && stack_base.is_rewritten)
                .then(|| format!("git rebase --onto {} {}", shell_word(&other.name), stack_base.commit));
        }
        file_level.their_mode = if has_own_mode { theirs.mode() } else { file_level.base_mode };
        let work = self
            .work(&theirs.path, base.clone(), text.clone(), file_level)
            .with_line_ends([line_ends_from, their_line_ends_from], [&base, &text]);
        if (text == base && !work.changes_more_than_text()) || !has_work {
            // Work that I already have is still recorded for a worktree, because I may have merged it while that
            // worktree held a lock. A bare branch holds no locks.
            let is_already_in_mine = other.kind != LaneKind::Branch && base != mine.start;
            let already_in_mine = || RebasedChange {
                is_already_in_mine,
                ..self.work(&theirs.path, base, text, FileLevelChanges::default())
            };
            return Ok(self
                .change_from_path_conflict(other)?
                .or_else(|| is_already_in_mine.then(already_in_mine)));
        }
        Ok(Some(RebasedChange {
            last: theirs.file_history.last.clone(),
            advice,
            trunk_conflicts: self.trunk_conflicts(other, origin, theirs, base.as_ref())?,
            ..work
        }))
    }

    /// The trunk's changes to the file that my lane does not have yet. They count as the trunk's own work.
    pub fn work_of_trunk(&self, trunk: &Lane) -> Result<Option<RebasedChange>> {
        let (repo, mine) = (&self.snapshot.repo, &self.mine);
        let Some(tip) = trunk.fork_info.tip().filter(|&tip| Some(tip) != self.lane.fork_info.base) else {
            return Ok(None);
        };
        let start_path = mine.file_history.start_path(&self.origin);
        let newer_name =
            if repo.objects.blob(Some(tip), start_path)?.is_none() { self.newer_name()? } else { None };
        let path = newer_name.as_ref().unwrap_or(start_path);
        let blob = repo.objects.blob(Some(tip), path)?;
        if blob == mine.file_history.start && path == start_path && mine.file_history.landed.is_none() {
            return self.change_from_path_conflict(trunk);
        }
        let text = repo.objects.text_of(blob)?;
        let file_level = FileLevelChanges {
            i_renamed: mine.is_renamed,
            they_renamed: path != start_path,
            base_mode: mine.file_history.start.map(|blob| blob.mode),
            their_mode: blob.map(|blob| blob.mode),
            path_conflict: None,
        };
        let last = self.snapshot.caches.history.last_change(tip, path)?;
        let advice = match mine.file_history.landed {
            Some(landed) => {
                let upto = self.snapshot.landed_upto(self.lane)?.unwrap_or(landed);
                Some(format!("git rebase --onto {} {upto}", shell_word(&trunk.name)))
            }
            None => None,
        };
        Ok(Some(RebasedChange {
            last: Some((last.clone(), last.at)),
            advice,
            ..self
                .work(path, mine.start.clone(), text.clone(), file_level)
                .with_line_ends([mine.start.clone(), text.clone()], [&mine.start, &text])
        }))
    }

    pub fn work(
        &self,
        path: &RepoPath,
        base: Option<Text>,
        theirs: Option<Text>,
        mut file_level: FileLevelChanges,
    ) -> RebasedChange {
        if file_level.i_renamed && file_level.they_renamed && self.mine.path != *path {
            file_level.path_conflict = Some(ConflictKind::RenamedApart);
        }
        let from =
            |before: &Option<Text>, after: &Text| Patch::between(&before.clone().unwrap_or_default(), after);
        let theirs = theirs.map(|theirs| from(&base, &theirs));
        let base = base.map(|base| from(&self.mine.start, &base));
        RebasedChange {
            path: path.clone(),
            base,
            theirs,
            file_level,
            trunk_conflicts: Vec::new(),
            base_line_ends: LineEnds::default(),
            their_line_ends: None,
            last: None,
            advice: None,
            is_already_in_mine: false,
        }
    }
}
