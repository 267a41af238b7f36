//! What my copy held when a teammate's lock was granted. Their clone could not see it, so mine remembers.

use std::fs;

use crate::engine::{Engine, MyFile};
use crate::lanes::{Location, Text};
use crate::model::ledger::{Lock, PublishedFile};
use crate::model::{RepoPath, Symbol, Time};

/// A lock is seen at the next check, so few versions can lie between.
const VERSIONS_KEPT: usize = 4;

type Versions = Vec<(Time, Vec<u8>)>;

impl Engine {
    /// Adds a worktree's baseline to each lock of another clone. `now` is the ledger's time.
    pub(crate) fn add_remote_baselines(
        &self,
        worktree: &Location,
        locks: &mut [Lock],
        paths: &[RepoPath],
        now: Time,
    ) {
        let ids = self.worktree_ids();
        for lock in locks.iter_mut().filter(|lock| !ids.is_here(&lock.worktree)) {
            let granted = Time::now() - now.since(lock.since);
            for (number, path) in paths.iter().enumerate() {
                // `versions` holds the earlier text of the files that I have published, so nothing else is kept.
                let file = lock.is_on_folder_of(path).then(|| Symbol::file(path.clone()));
                let baseline = file.and_then(|file| self.fingerprint_at(worktree, &file, granted));
                lock.already_changed
                    .extend(baseline.map(|it| Lock::folder_baseline(&ids.of(worktree), number, path, it)));
            }
            let kept = self.state("baseline").get(baseline_key(worktree, lock));
            let baseline = kept.or_else(|| self.fingerprint_at(worktree, &lock.symbol, granted));
            lock.already_changed.extend(baseline.map(|baseline| (ids.of(worktree), baseline)));
        }
    }

    /// Stores the baselines that were added to these locks. After my next edit they cannot be worked out.
    pub(crate) fn keep_remote_baselines(&self, locks: &[Lock]) {
        let (ids, kept) = (self.worktree_ids(), self.state("baseline"));
        for lock in locks.iter().filter(|lock| !ids.is_here(&lock.worktree)) {
            let key = baseline_key(&self.location, lock);
            if let Some(baseline) = lock.already_changed.get(&ids.of(&self.location))
                && kept.get::<u64>(&key).is_none()
            {
                kept.put(&key, baseline);
            }
        }
    }

    /// Keeps the saved text of the files that I publish, for a lock that I first see after another edit.
    pub(crate) fn keep_versions(&self, files: &[PublishedFile]) {
        for path in files.iter().map(|file| &file.path) {
            let key = versions_key(&self.location, path);
            let mut versions: Versions = self.state("versions").get(&key).unwrap_or_default();
            let is_new = |time: &Time| versions.first().is_none_or(|(at, _)| at != time);
            if let Some(saved_at) = saved_at(&self.location, path).filter(is_new)
                && let Ok(Some(text)) = self.location.read_saved(path)
            {
                versions.insert(0, (saved_at, text.bytes().to_vec()));
                versions.truncate(VERSIONS_KEPT);
                self.state("versions").put(&key, &versions);
            }
        }
    }

    fn fingerprint_at(&self, worktree: &Location, symbol: &Symbol, granted: Time) -> Option<u64> {
        let path = &symbol.path;
        let text = if saved_at(worktree, path)? <= granted {
            worktree.read(path).ok()??
        } else {
            let versions: Versions = self.state("versions").get(versions_key(worktree, path))?;
            Text::new(versions.into_iter().find(|&(at, _)| at <= granted)?.1).ok()?
        };
        let outline = self.outline_or_none(path, &text, Some(&text));
        Some(MyFile { path, text: Some(&text), outline: &outline, now: granted }.fingerprint(&symbol.name))
    }
}

fn saved_at(worktree: &Location, path: &RepoPath) -> Option<Time> {
    fs::metadata(worktree.file(path)).and_then(|file| file.modified()).ok().map(Time::from)
}

fn baseline_key(worktree: &Location, lock: &Lock) -> String {
    format!("{} {} {}", worktree.id(), lock.symbol, lock.since.0)
}

fn versions_key(worktree: &Location, path: &RepoPath) -> String {
    format!("{} {path}", worktree.id())
}
