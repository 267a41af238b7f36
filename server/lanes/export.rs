//! My lane as a team may know it.

use std::sync::Arc;

use crate::lanes::compare::side::Side;
use crate::lanes::compare::snapshot::LaneSnapshot;
use crate::lanes::drafts::Drafts;
use crate::lanes::git::changes::Change;
use crate::lanes::git::objects::Id;
use crate::lanes::git::refs::Refs;
use crate::lanes::history::ancestry::Ancestry;
use crate::lanes::lane::Lane;
use crate::lanes::parallel::par_map;
use crate::lanes::published::redacted_text::HunkHashKey;
use crate::lanes::text::Text;
use crate::lanes::text::diff::{Hunk, diff};
use crate::model::ledger::{
    FileKind, HunkSymbol, PublishedDiff, PublishedFile, PublishedHunk, PublishedWork,
};
use crate::model::{Publish, RepoPath, Result, limits, words};

/// Names the symbols that each of the hunks from one text of a file to another changes.
pub type Labeller<'a> = &'a (dyn Fn(&RepoPath, &Text, &Text, &[Hunk]) -> Vec<Vec<HunkSymbol>> + Sync);

pub struct Outgoing {
    /// Without a summary.
    pub work: PublishedWork,
    /// My lane without what stays private, and its changes, to make the summary from.
    pub lane: Lane,
    pub changes: Vec<Change>,
}

impl LaneSnapshot {
    pub fn outgoing(&self, level: Publish, labeller: Labeller) -> Result<Outgoing> {
        let lane = Lane {
            has_files: self.me.has_files && level >= Publish::Saved,
            has_drafts: level >= Publish::Unsaved,
            ..Lane::clone(&self.me)
        };
        let mut outgoing = Outgoing { work: PublishedWork::default(), lane, changes: Vec::new() };
        let Outgoing { work, lane, changes } = &mut outgoing;
        let trunk = self.lane_set.trunk_names.get(&lane.trunk);
        let Some((trunk, fork)) = trunk.zip(lane.fork_info.fork()).filter(|_| level > Publish::Nothing)
        else {
            return Ok(outgoing);
        };
        let pushed = self.pushed(lane)?;
        let short = |text: &str| words::shortened(text, limits::QUOTE_CHARS_MAX).into_owned();
        *work = PublishedWork {
            name: short(&lane.name),
            user: short(&lane.owner),
            subject: lane.subject.as_deref().map(short),
            trunk: trunk.clone(),
            fork: hex(fork),
            pushed: pushed.iter().copied().map(hex).collect(),
            ..PublishedWork::default()
        };

        let mut paths = Arc::unwrap_or_clone(self.committed_paths(&lane.fork_info)?);
        paths.extend(self.status(lane)?.iter().cloned());
        paths.extend(lane.files().filter(|_| lane.has_drafts).into_iter().flat_map(Drafts::paths));
        // Edits come first: a folder of new files that nobody has ignored must not crowd them out.
        let is_new = |path: &RepoPath| self.repo.objects.blob(Some(fork), path).is_ok_and(|it| it.is_none());
        let mut paths: Vec<_> = paths.into_iter().map(|path| (is_new(&path), path)).collect();
        paths.sort();
        let drafts = Drafts::live(&self.repo.location);
        let describe = |(_, path): &(bool, RepoPath)| {
            let origin = self.path_at_fork(lane, path)?;
            let side = self.side(lane, &origin, &drafts)?;
            (side.path == *path && side.has_work())
                .then(|| self.file_work(lane, &origin, side, pushed.first().copied(), labeller).map(Box::new))
                .transpose()
        };
        let mut described = par_map(&paths[..paths.len().min(limits::LANE_FILES_MAX)], describe).into_iter();
        // A little is kept for the names and commits above.
        let mut room = limits::LANE_BYTES_MAX - (16 << 10);
        for (is_new, _) in &paths {
            let found = match described.next() {
                Some(Ok(None)) => continue,
                found => found.and_then(Result::ok).flatten(),
            };
            let left = |file: &PublishedFile| room.checked_sub(serde_json::to_vec(file).ok()?.len() + 1);
            match found.and_then(|found| Some((left(&found.0)?, *found))) {
                Some((left, (file, change))) => {
                    room = left;
                    work.files.push(file);
                    changes.push(change);
                }
                None => {
                    work.omitted += 1;
                    work.omits_edits |= !is_new;
                }
            }
        }
        Ok(outgoing)
    }

    fn file_work(
        &self,
        lane: &Lane,
        origin: &RepoPath,
        side: Side,
        pushed: Option<Id>,
        labeller: Labeller,
    ) -> Result<(PublishedFile, Change)> {
        let objects = &self.repo.objects;
        let text = side.now.text.clone().unwrap_or_default();
        let fork_tree = objects.tree_of(lane.fork_info.fork())?;
        let delta = |blob: Option<Id>| {
            let base = objects.text_of(blob)?.unwrap_or_default();
            let (hunks, hash_key) = (diff(&base, &text), HunkHashKey::new(&base, fork_tree));
            let published_hunk = |(hunk, symbols): (&Hunk, Vec<HunkSymbol>)| PublishedHunk {
                start: hunk.before.start,
                removed: hunk.before.len() as u32,
                added: hunk.after.len() as u32,
                hash: hash_key.hash(text.lines(hunk.after.clone())),
                symbols,
            };
            let hunks =
                hunks.iter().zip(labeller(&side.path, &base, &text, &hunks)).map(published_hunk).collect();
            Result::<_>::Ok(PublishedDiff { base: blob.map(hex), hunks })
        };
        let pushed_blob = objects.blob(pushed, &side.path)?;
        let pushed_blob = pushed_blob
            .filter(|&blob| ![side.file_history.start, side.file_history.fork].contains(&Some(blob)));
        let committed_at = side.file_history.last.as_ref().map_or(lane.moved_at, |(last, _)| last.at);
        let changed_at = side.now.changed_at.unwrap_or(committed_at);
        let old_path = side.is_renamed.then(|| origin.clone());
        let file = PublishedFile {
            path: side.path.clone(),
            old_path: old_path.clone(),
            form: match &side.now.text {
                None => FileKind::Deleted,
                Some(text) if text.is_placeholder() => FileKind::Binary,
                Some(_) if side.is_converted => FileKind::Converted,
                Some(_) => FileKind::Text,
            },
            routine: self.repo.is_routine(&side.path, &text),
            state: side.now.state,
            changed_at,
            since: self.since(lane, origin, &side).unwrap_or(changed_at),
            own: delta(side.file_history.start)?,
            unpushed: pushed_blob.map(|blob| delta(Some(blob))).transpose()?,
        };
        Ok((file, Change { path: side.path, old_path, before: side.start, after: side.now.text }))
    }

    /// The id of a commit that is only here would let a reader test guesses at its content.
    fn pushed(&self, lane: &Lane) -> Result<Vec<Id>> {
        if !lane.fork_info.is_ahead {
            return Ok(Vec::new());
        }
        let objects = &self.repo.objects;
        let refs = objects.with_git(|git| Refs::read(git, &self.repo.location.common_dir))?;
        let tips = refs.fetched.values().flat_map(|branches| branches.values().copied());
        let mut remote = Ancestry::of(tips.filter(|&tip| objects.commit(tip).is_ok()));
        let mut pushed = Vec::new();
        for commit in lane.fork_info.commits(objects)? {
            if pushed.len() < limits::LANE_PUSHED_MAX && remote.contains(objects, &commit)? {
                pushed.push(commit.id);
            }
        }
        Ok(pushed)
    }
}

fn hex(id: Id) -> String {
    id.to_git().to_string()
}
