//! Builds what is published of my lane: the places that it changed, without their text.

use std::collections::{BTreeSet, HashSet};
use std::sync::Arc;

use crate::lanes::compare::side::Side;
use crate::lanes::compare::snapshot::LaneSnapshot;
use crate::lanes::drafts::Drafts;
use crate::lanes::git::attributes::Driver;
use crate::lanes::git::changes::Change;
use crate::lanes::git::objects::Id;
use crate::lanes::git::reflog::Reflog;
use crate::lanes::git::refs::Refs;
use crate::lanes::history::ancestry::Ancestry;
use crate::lanes::lane::{Lane, LaneKind};
use crate::lanes::parallel::par_map;
use crate::lanes::published::redacted_text::HunkHashKey;
use crate::lanes::text::Text;
use crate::lanes::text::diff::{Hunk, diff};
use crate::model::ledger::{
    FileKind, HunkSymbol, PublishedDiff, PublishedFile, PublishedHunk, PublishedWork, State,
};
use crate::model::{ErrorCode, Publish, RepoPath, Result, limits, words};

/// Given a file's path, its old and new text and the hunks between them, names the symbols that each hunk changes.
pub type SymbolNamer<'a> = &'a (dyn Fn(&RepoPath, &Text, &Text, &[Hunk]) -> Vec<Vec<HunkSymbol>> + Sync);

pub struct Outgoing {
    /// Its summary is not filled in yet. The caller makes that from `lane` and `changes`.
    pub work: PublishedWork,
    /// My lane, limited to what the `publish` level shares. The summary is made from it and from `changes`.
    pub lane: Lane,
    pub changes: Vec<Change>,
}

impl LaneSnapshot {
    /// My lane, with as much as `level` shares.
    pub fn outgoing(&self, level: Publish, name_symbols: SymbolNamer) -> Result<Outgoing> {
        let lane = Lane {
            has_files: self.me.has_files && level >= Publish::Saved,
            has_drafts: level >= Publish::Unsaved,
            ..Lane::clone(&self.me)
        };
        if level == Publish::Nothing {
            return Ok(Outgoing { work: PublishedWork::default(), lane, changes: Vec::new() });
        }
        self.outgoing_lane(lane, name_symbols)
    }

    /// The commits of a branch that is not checked out, under the name that it has now. A deleted branch lives on
    /// while a remote has it, since it may have landed there. `None` if it is gone.
    pub fn local_branch(&self, name: &str) -> Result<Option<Lane>> {
        let named = |lane: &Lane, name: &str| Lane {
            name: name.to_owned(),
            branch: Some(format!("refs/heads/{name}")),
            ..lane.clone()
        };
        let (full_name, location) = (format!("refs/heads/{name}"), &self.repo.location);
        let branches = || self.lanes.iter().filter(|lane| lane.kind == LaneKind::Branch);
        if let Some(lane) = branches().find(|lane| lane.branch.as_ref() == Some(&full_name)) {
            return Ok(Some(named(lane, name)));
        }
        match self.lane_at(&full_name) {
            Err(error) if error.code == ErrorCode::NotFound => {}
            lane => return Ok(Some(named(&*lane?, name))),
        }
        let is_fetched = |lane: &Lane| lane.branch.as_ref().is_some_and(|it| it.starts_with("refs/remotes/"));
        let renamed = branches().find(|lane| {
            !is_fetched(lane) && Reflog::of(location, lane.branch.as_deref()).was_named(&full_name)
        });
        let pushed =
            || branches().find(|it| is_fetched(it) && it.name.split_once('/').is_some_and(|it| it.1 == name));
        Ok(renamed.map(|lane| named(lane, &lane.name)).or_else(|| Some(named(pushed()?, name))))
    }

    /// Describes the work that has landed between `old` and `new`, two versions that this clone published of one lane.
    /// Each file that has left the lane by landing is given as the trunk has it now. `None` if nothing has landed.
    pub fn outgoing_landing(
        &self,
        old: &PublishedWork,
        new: Option<&PublishedWork>,
        name_symbols: SymbolNamer,
    ) -> Result<Option<Outgoing>> {
        let objects = &self.repo.objects;
        // Only a remote trunk counts. A local trunk may have unpushed commits, whose ids must not be published.
        let is_it = |lane: &&Arc<Lane>| {
            lane.kind == LaneKind::Trunk
                && self
                    .lane_set
                    .trunk_names
                    .get(&lane.name)
                    .is_some_and(|name| *name == old.trunk && *name != lane.name)
        };
        let Some((trunk, tip)) = self.lanes.iter().find(is_it).and_then(|it| Some((it, it.fork_info.tip()?)))
        else {
            return Ok(None);
        };
        let remaining: HashSet<_> =
            new.iter().flat_map(|new| &new.files).map(|file| (&file.path, &file.own.base)).collect();
        let (mut files, mut changes) = (Vec::new(), Vec::new());
        for file in old.files.iter().filter(|file| !remaining.contains(&(&file.path, &file.own.base))) {
            let (base, blob) =
                (file.own.base.as_deref().and_then(Id::parse), objects.blob(Some(tip), &file.path)?);
            let is_unchanged = match file.old_path {
                Some(_) => blob.is_none(),
                None => blob.map(hex) == file.own.base,
            };
            if is_unchanged {
                continue;
            }
            let base = base.map(|base| blob.map_or(base, |blob| base.with_mode(blob.mode)));
            let (before, after) = (objects.text_of(base)?, objects.text_of(blob)?);
            let text = after.clone().unwrap_or_default();
            // A rebase onto someone else's change also gives the file a new base. So it counts as landed only if the
            // trunk has one of my hunks, or if I was the last to change it there.
            if self.has_published_hunks(old, file, &text) || self.last_author(tip, &file.path)? == old.user {
                let fork_tree = objects.tree_of(Id::parse(&old.fork))?;
                files.push(PublishedFile {
                    form: kind_of(after.as_ref(), file.form == FileKind::Converted),
                    state: State::Committed,
                    own: self.published_diff(&file.path, base, &text, fork_tree, name_symbols)?,
                    unpushed: None,
                    ..file.clone()
                });
                changes.push(Change {
                    path: file.path.clone(),
                    old_path: file.old_path.clone(),
                    before,
                    after,
                });
            }
        }
        let PublishedWork { name, user, subject, trunk: trunk_name, fork, pushed, .. } = old.clone();
        let landed_in = Some(hex(tip));
        let work = PublishedWork {
            name,
            user,
            subject,
            trunk: trunk_name,
            fork,
            pushed,
            files,
            landed_in,
            ..PublishedWork::default()
        };
        Ok((!changes.is_empty()).then(|| Outgoing { work, lane: Lane::clone(trunk), changes }))
    }

    pub fn outgoing_lane(&self, lane: Lane, name_symbols: SymbolNamer) -> Result<Outgoing> {
        let mut outgoing = Outgoing { work: PublishedWork::default(), lane, changes: Vec::new() };
        let Outgoing { work, lane, changes } = &mut outgoing;
        let trunk = self.lane_set.trunk_names.get(&lane.trunk);
        let Some((trunk, fork)) = trunk.zip(lane.fork_info.fork()) else {
            return Ok(outgoing);
        };
        let pushed = self.pushed(lane)?;
        let short = |text: &str| words::shortened(text, limits::QUOTE_CHARS_MAX).into_owned();
        *work = PublishedWork {
            name: short(&lane.name),
            user: short(&self.repo.user_at(&self.repo.location)),
            branch: lane.branch.as_ref().and_then(|it| it.strip_prefix("refs/heads/")).map(Into::into),
            bot: lane.bot,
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
                .then(|| {
                    self.file_work(lane, &origin, side, pushed.first().copied(), name_symbols).map(Box::new)
                })
                .transpose()
        };
        let mut described = par_map(&paths[..paths.len().min(limits::LANE_FILES_MAX)], describe).into_iter();
        // 16 KiB are set aside for the names and commit ids in `work`.
        let mut room = limits::LANE_BYTES_MAX - limits::LANE_OMITTED_BYTES_MAX - (16 << 10);
        let mut omitted = BTreeSet::new();
        for (is_new, path) in &paths {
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
                    omitted.insert(path.clone());
                    work.omits_edits |= !is_new;
                }
            }
        }
        (work.omitted, work.omitted_paths) = (omitted.len(), covering(omitted));
        Ok(outgoing)
    }

    fn file_work(
        &self,
        lane: &Lane,
        origin: &RepoPath,
        side: Side,
        pushed: Option<Id>,
        name_symbols: SymbolNamer,
    ) -> Result<(PublishedFile, Change)> {
        let objects = &self.repo.objects;
        let text = side.now.text.clone().unwrap_or_default();
        let fork_tree = objects.tree_of(lane.fork_info.fork())?;
        let delta = |blob| self.published_diff(&side.path, blob, &text, fork_tree, name_symbols);
        let pushed_blob = objects.blob(pushed, &side.path)?;
        let pushed_blob = pushed_blob
            .filter(|&blob| ![side.file_history.start, side.file_history.fork].contains(&Some(blob)));
        let committed_at = side.file_history.last.as_ref().map_or(lane.moved_at, |(last, _)| last.at);
        let changed_at = side.now.changed_at.unwrap_or(committed_at);
        let old_path = side.is_renamed.then(|| origin.clone());
        let file = PublishedFile {
            path: side.path.clone(),
            old_path: old_path.clone(),
            form: kind_of(side.now.text.as_ref(), side.is_converted),
            routine: self.repo.is_routine(&side.path, &text),
            never_conflicts: !matches!(
                self.repo.attributes(&side.path)?.driver,
                Driver::Lines | Driver::Whole
            ),
            state: side.now.state,
            changed_at,
            since: self.since(lane, origin, &side).unwrap_or(changed_at),
            own: delta(side.file_history.start)?,
            unpushed: pushed_blob.map(|blob| delta(Some(blob))).transpose()?,
        };
        Ok((file, Change { path: side.path, old_path, before: side.start, after: side.now.text }))
    }

    fn published_diff(
        &self,
        path: &RepoPath,
        base_blob: Option<Id>,
        text: &Text,
        fork_tree: Option<Id>,
        name_symbols: SymbolNamer,
    ) -> Result<PublishedDiff> {
        let base = self.repo.objects.text_of(base_blob)?.unwrap_or_default();
        let (hunks, hash_key) = (diff(&base, text), HunkHashKey::new(&base, fork_tree));
        let published_hunk = |(hunk, symbols): (&Hunk, Vec<HunkSymbol>)| PublishedHunk {
            start: hunk.before.start,
            removed: hunk.before.len() as u32,
            added: hunk.after.len() as u32,
            hash: hash_key.hash(text.lines(hunk.after.clone())),
            symbols,
        };
        let hunks = hunks.iter().zip(name_symbols(path, &base, text, &hunks)).map(published_hunk).collect();
        Ok(PublishedDiff { base: base_blob.map(hex), hunks })
    }

    /// The lane's commits that a remote has. The id of an unpushed commit is never published, because a reader could
    /// use it to test guesses at the commit's content.
    fn pushed(&self, lane: &Lane) -> Result<Vec<Id>> {
        if !lane.fork_info.is_ahead {
            return Ok(Vec::new());
        }
        let objects = &self.repo.objects;
        let refs = objects.with_git(|git| Refs::read(git, &self.repo.location))?;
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

fn kind_of(text: Option<&Text>, is_converted: bool) -> FileKind {
    match text {
        None => FileKind::Deleted,
        Some(text) if text.is_placeholder() => FileKind::Binary,
        Some(_) if is_converted => FileKind::Converted,
        Some(_) => FileKind::Text,
    }
}

/// The paths, with the deepest replaced by their folders until the list fits. Empty if it never does.
fn covering(mut paths: BTreeSet<RepoPath>) -> Vec<RepoPath> {
    let depth = |path: &RepoPath| path.as_str().matches('/').count();
    while serde_json::to_vec(&paths).is_ok_and(|json| json.len() > limits::LANE_OMITTED_BYTES_MAX) {
        let Some(deepest) = paths.iter().map(depth).max().filter(|&deepest| deepest > 0) else {
            return Vec::new();
        };
        let shorten = |path: RepoPath| path.folder().filter(|_| depth(&path) == deepest).unwrap_or(path);
        paths = paths.into_iter().map(shorten).collect();
    }
    paths.into_iter().collect()
}

fn hex(id: Id) -> String {
    id.to_git().to_string()
}
