//! The files that a lane has moved, whether or not it has told git.

use std::collections::HashMap;
use std::iter::successors;
use std::sync::Arc;
use std::time::{Duration, Instant};

use crate::lanes::compare::snapshot::LaneSnapshot;
use crate::lanes::git::objects::Id;
use crate::lanes::git::renames::{Renames, old_name};
use crate::lanes::git::working_copy::{Saved, SavedFile, holds_file, read_saved};
use crate::lanes::lane::Lane;
use crate::lanes::text::Text;
use crate::model::{RepoPath, Result};

/// A worktree's renames as they were when one file was looked for there.
#[derive(Clone)]
pub(crate) struct CachedRenames {
    renames: Arc<Renames>,
    /// The worktree's commit then, and whether the file was there.
    circumstances: (Option<Id>, bool),
    good_until: Instant,
}

impl LaneSnapshot {
    /// The name that the file at `path` had where the lane forked.
    pub(crate) fn path_at_fork(&self, lane: &Lane, path: &RepoPath) -> Result<RepoPath> {
        if let Some(teammate) = &lane.teammate {
            return Ok(teammate.file(path).map_or(path, |file| file.origin()).clone());
        }
        let objects = &self.repo.objects;
        if objects.blob(lane.fork_info.base, path)?.is_some() {
            return Ok(path.clone());
        }
        let mut name = path.clone();
        if objects.blob(lane.fork_info.tip(), path)?.is_none() {
            if !lane.files().is_some_and(|location| holds_file(location, path)) {
                return Ok(name);
            }
            let uncommitted = self.renames_around(lane, path, true)?;
            let Some(old) = old_name(&uncommitted, path) else { return Ok(name) };
            name = old.clone();
        }
        if !lane.fork_info.is_ahead {
            return Ok(name);
        }
        let committed = self.repo.renames(lane.fork_info.base, lane.fork_info.tip())?;
        Ok(old_name(&committed, &name).unwrap_or(&name).clone())
    }

    /// Finds the newest of `worktree`'s last 64 commits in which the text at `path` satisfies `wanted`. Gives that
    /// text, and the name that the file now has in `lane`.
    pub fn follow_rename(
        &self,
        worktree: &Lane,
        path: &RepoPath,
        wanted: impl Fn(&Text) -> bool,
        lane: &Lane,
    ) -> Option<(Text, RepoPath)> {
        const RECENT: usize = 64;
        let objects = &self.repo.objects;
        let parent = |&commit: &Id| objects.commit(commit).ok()?.parents.first().copied();
        let (commit, text) =
            successors(worktree.fork_info.tip(), parent).take(RECENT).find_map(|commit| {
                Some((commit, objects.text(objects.blob(Some(commit), path).ok()??).ok().filter(&wanted)?))
            })?;
        let is_there = |name: &RepoPath| lane.files().is_some_and(|files| holds_file(files, name));
        let mut name = path.clone();
        if !is_there(&name) {
            name =
                self.repo.renames(Some(commit), lane.fork_info.tip()).ok()?.get(path).unwrap_or(path).clone();
        }
        if !is_there(&name) {
            objects.blob(lane.fork_info.tip(), &name).ok()??;
            name = self.renames_around(lane, &name, false).ok()?.get(&name)?.clone();
        }
        Some((text, name))
    }

    /// A worktree's uncommitted renames, asked for because `path` is missing or new there. Finding them needs a whole
    /// status scan, so a slow scan is reused for 50 times the time that it took beyond 20 ms: a scan of 30 ms is reused
    /// for 500 ms.
    pub(crate) fn renames_around(&self, lane: &Lane, path: &RepoPath, exists: bool) -> Result<Arc<Renames>> {
        const SLOW: Duration = Duration::from_millis(20);
        let Some(location) = lane.files() else { return Ok(Arc::default()) };
        let (key, circumstances) = ((location.root.clone(), path.clone()), (lane.fork_info.tip(), exists));
        let started = Instant::now();
        let is_good = |seen: &CachedRenames| seen.circumstances == circumstances && started < seen.good_until;
        if self.scans(lane).status.get().is_none()
            && let Some(seen) = self.caches.uncommitted_renames.get(&key).filter(is_good)
        {
            return Ok(seen.renames);
        }
        let renames = self.uncommitted_renames(lane)?;
        let good_until = started + started.elapsed().saturating_sub(SLOW) * 50;
        self.caches
            .uncommitted_renames
            .put(key, CachedRenames { renames: renames.clone(), circumstances, good_until });
        Ok(renames)
    }

    pub(crate) fn uncommitted_renames(&self, lane: &Lane) -> Result<Arc<Renames>> {
        let Some(location) = lane.files() else { return Ok(Arc::default()) };
        let find = || {
            let (mut deleted, mut new_paths) = (Vec::new(), Vec::new());
            for path in self.status(lane)?.iter() {
                match self.repo.objects.blob(lane.fork_info.tip(), path)? {
                    None => new_paths.push(path.clone()),
                    Some(_) if holds_file(location, path) => {}
                    Some(blob) => deleted.push((path.clone(), blob)),
                }
            }
            if deleted.is_empty() {
                return Ok(Arc::default());
            }
            let objects = &self.repo.objects;
            // A checkout may have converted a file, so equal files are found by their texts.
            let by_text = deleted.iter().map(|&(_, blob)| Ok((objects.text(blob)?.hash(), blob)));
            let by_text = by_text.collect::<Result<HashMap<_, _>>>()?;
            let (mut added, mut texts) = (Vec::new(), HashMap::new());
            for path in new_paths {
                let Some(SavedFile { text, mode, .. }) = self.repo.saved(location, &path, None, None)? else {
                    continue;
                };
                let blob = by_text.get(&text.hash()).map_or_else(
                    || Id::of_blob(self.repo.objects.hash_kind(), text.bytes()),
                    |&blob| Ok(blob),
                )?;
                added.push((path.clone(), blob.with_mode(mode.unwrap_or(blob.mode))));
                texts.insert(path, text);
            }
            let read = |path: &RepoPath, _| match &texts[path] {
                text if !text.is_placeholder() => Ok(Some(text.line_ends().restore(text.bytes()))),
                _ => Ok(if let Some((Saved::File(bytes), _)) = read_saved(location, path)? {
                    Some(bytes)
                } else {
                    None
                }),
            };
            objects.pair_up(deleted, added, read).map(Arc::new)
        };
        self.scans(lane).uncommitted_renames.get_or_init(find).clone()
    }
}
