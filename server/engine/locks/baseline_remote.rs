//! What my copy held when a teammate's lock was granted. Their clone could not see it, so mine remembers.

use std::fs;

use crate::engine::{Engine, Page};
use crate::lanes::Text;
use crate::model::ledger::{FileWork, Lease};
use crate::model::{RepoPath, Symbol, Time};

/// A lock is seen at the next check, so few versions can lie between.
const VERSIONS_KEPT: usize = 4;

type Versions = Vec<(Time, Vec<u8>)>;

impl Engine {
    /// Adds my worktree to `already_changed` of other clones' locks. `now` is the ledger's time.
    pub(crate) fn note_head_starts(&self, locks: &mut [Lease], now: Time) {
        let ids = self.worktree_ids();
        for lease in locks.iter_mut().filter(|lease| !ids.is_here(&lease.worktree)) {
            let key = format!("{} {} {}", self.location.id(), lease.symbol, lease.since.0);
            let print = self.cache.get("head-start", key.as_bytes()).or_else(|| {
                let print = self.print_at(&lease.symbol, Time::now() - now.since(lease.since))?;
                self.cache.put("head-start", key.as_bytes(), &print);
                Some(print)
            });
            lease.already_changed.extend(print.map(|print| (ids.of(&self.location), print)));
        }
    }

    /// Keeps the saved text of the files that I publish, for a lock that I first see after another edit.
    pub(crate) fn keep_versions(&self, files: &[FileWork]) {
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

    fn print_at(&self, symbol: &Symbol, granted: Time) -> Option<u64> {
        let path = &symbol.path;
        let text = if self.saved_at(path)? <= granted {
            self.location.read(path).ok()??
        } else {
            let versions: Versions = self.cache.get("versions", &self.versions_key(path))?;
            Text::new(versions.into_iter().find(|&(at, _)| at <= granted)?.1).ok()?
        };
        let outline = self.outline_or_none(path, &text, Some(&text));
        Some(Page { path, text: Some(&text), outline: &outline, now: granted }.fingerprint(&symbol.name))
    }

    fn saved_at(&self, path: &RepoPath) -> Option<Time> {
        fs::metadata(self.location.file(path)).and_then(|file| file.modified()).ok().map(Time::from)
    }

    fn versions_key(&self, path: &RepoPath) -> Vec<u8> {
        format!("{} {path}", self.location.id()).into_bytes()
    }
}
