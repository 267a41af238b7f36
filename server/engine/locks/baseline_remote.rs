//! What my copy held when a teammate's lock was granted. Their clone could not see it, so mine remembers.

use std::fs;

use crate::engine::{Engine, MyFile};
use crate::lanes::Text;
use crate::model::ledger::{Lock, PublishedFile};
use crate::model::{RepoPath, Symbol, Time};

/// A lock is seen at the next check, so few versions can lie between.
const VERSIONS_KEPT: usize = 4;

type Versions = Vec<(Time, Vec<u8>)>;

impl Engine {
    /// Adds my worktree to `already_changed` of other clones' locks. `now` is the ledger's time.
    pub(crate) fn add_remote_baselines(&self, locks: &mut [Lock], now: Time) {
        let ids = self.worktree_ids();
        for lock in locks.iter_mut().filter(|lock| !ids.is_here(&lock.worktree)) {
            let key = format!("{} {} {}", self.location.id(), lock.symbol, lock.since.0);
            let fingerprint = self.cache.get("head-start", key.as_bytes()).or_else(|| {
                let fingerprint = self.fingerprint_at(&lock.symbol, Time::now() - now.since(lock.since))?;
                self.cache.put("head-start", key.as_bytes(), &fingerprint);
                Some(fingerprint)
            });
            lock.already_changed.extend(fingerprint.map(|fingerprint| (ids.of(&self.location), fingerprint)));
        }
    }

    /// Keeps the saved text of the files that I publish, for a lock that I first see after another edit.
    pub(crate) fn keep_versions(&self, files: &[PublishedFile]) {
        for path in files.iter().map(|file| &file.path) {
            let key = self.versions_key(path);
            let mut versions: Versions = self.cache.get("versions", &key).unwrap_or_default();
            let is_new = |saved_at: &Time| versions.first().is_none_or(|(at, _)| at != saved_at);
            if let Some(saved_at) = self.saved_at(path).filter(is_new)
                && let Ok(Some(text)) = self.location.read_saved(path)
            {
                versions.insert(0, (saved_at, text.bytes().to_vec()));
                versions.truncate(VERSIONS_KEPT);
                self.cache.put("versions", &key, &versions);
            }
        }
    }

    fn fingerprint_at(&self, symbol: &Symbol, granted: Time) -> Option<u64> {
        let path = &symbol.path;
        let text = if self.saved_at(path)? <= granted {
            self.location.read(path).ok()??
        } else {
            let versions: Versions = self.cache.get("versions", &self.versions_key(path))?;
            Text::new(versions.into_iter().find(|&(at, _)| at <= granted)?.1).ok()?
        };
        let outline = self.outline_or_none(path, &text, Some(&text));
        Some(MyFile { path, text: Some(&text), outline: &outline, now: granted }.fingerprint(&symbol.name))
    }

    fn saved_at(&self, path: &RepoPath) -> Option<Time> {
        fs::metadata(self.location.file(path)).and_then(|file| file.modified()).ok().map(Time::from)
    }

    fn versions_key(&self, path: &RepoPath) -> Vec<u8> {
        format!("{} {path}", self.location.id()).into_bytes()
    }
}
