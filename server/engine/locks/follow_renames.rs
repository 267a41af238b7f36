//! Makes a lock follow renames and moves, so that it covers both names.

use std::collections::HashSet;

use crate::engine::assess::changed_symbols::{ChangeKind, Version, changed_symbols};
use crate::engine::{Engine, no_progress};
use crate::lanes::{self, Location, Text};
use crate::model::ledger::{Lock, Overview, Renamed};
use crate::model::{RepoPath, Result, Symbol};

impl Engine {
    /// Returns whether any lock has gained a name.
    pub fn follow_renames(&self, locks: &[Lock]) -> bool {
        let mut worktrees = None;
        let (ids, mut grew) = (self.worktree_ids(), false);
        for lock in locks.iter().filter(|lock| !lock.new) {
            let worktrees = worktrees.get_or_insert_with(|| self.location.worktrees());
            let holder = worktrees.iter().find(|worktree| ids.of(worktree) == lock.worktree);
            let mut renames = Vec::new();
            if let Some(holder) = holder.filter(|holder| !lock.names().any(|name| self.exists(holder, name)))
            {
                renames.extend(self.renames_of(&lock.symbol, lock, holder).unwrap_or_default());
            }
            // The trunk or I may have moved the file.
            if holder != Some(&self.location) && is_gone(lock, &self.location) {
                let file = Symbol::file(lock.symbol.path.clone());
                renames.extend(self.renames_of(&file, lock, &self.location).unwrap_or_default());
            }
            for (from, to) in renames {
                let renamed = self.ask(Renamed { worktree: lock.worktree.clone(), from, to });
                grew |= renamed.is_ok_and(|reply| !reply.answer.is_empty());
            }
        }
        grew
    }

    /// A path that Elbow meets for the first time, or that is yet to be `made`, may be where a locked file has
    /// moved to. Returns whether any lock has gained a name.
    pub(crate) fn follow_moves_to(&self, paths: &[RepoPath], made: bool) -> Result<bool> {
        let is_new = |path: &&RepoPath| self.state("seen-path").get::<()>(path.as_str()).is_none();
        let new: Vec<_> = paths.iter().filter(is_new).collect();
        if new.is_empty() && !made {
            return Ok(false);
        }
        let (mut locks, ids) = (self.request_or_stale(Overview)?.reply.answer.locks, self.worktree_ids());
        let worktrees = if locks.is_empty() { Vec::new() } else { self.location.worktrees() };
        locks.retain(|lock| {
            let holder = worktrees.iter().find(|worktree| ids.of(worktree) == lock.worktree);
            // A file that has moved in my worktree is there under a name that the holder lacks.
            let is_only_mine = |path: &RepoPath| {
                self.location.file(path).exists() && holder.is_none_or(|it| !it.file(path).exists())
            };
            holder.is_some_and(|holder| is_gone(lock, holder))
                || (is_gone(lock, &self.location) && paths.iter().any(is_only_mine))
        });
        let grew = self.follow_renames(&locks);
        new.into_iter().for_each(|path| self.state("seen-path").put(path.as_str(), &()));
        Ok(grew)
    }

    fn exists(&self, worktree: &Location, symbol: &Symbol) -> bool {
        if symbol.is_file() {
            return worktree.file(&symbol.path).exists();
        }
        // What cannot be read cannot be followed either.
        worktree.read(&symbol.path).map_or(true, |text| text.is_some_and(|text| self.defines(&text, symbol)))
    }

    fn defines(&self, text: &Text, symbol: &Symbol) -> bool {
        symbol.is_file()
            || self.outlines.of(&symbol.path, text).map_or(true, |it| it.named(&symbol.name).next().is_some())
    }

    /// The steps from a symbol, as its holder last committed it, to what `worktree` calls it now.
    fn renames_of(&self, symbol: &Symbol, lock: &Lock, worktree: &Location) -> Option<Vec<(Symbol, Symbol)>> {
        let (snapshot, ids) = (self.snapshot(&no_progress).ok()?, self.worktree_ids());
        let lane_of =
            |id: &str| snapshot.lanes.iter().find(|lane| ids.of_lane(lane).is_some_and(|it| it == id));
        // A teammate who has changed nothing has no lane, and my own history stands in for theirs.
        let (holder, lane) = (lane_of(&lock.worktree).unwrap_or(&snapshot.me), lane_of(&ids.of(worktree))?);
        let word = symbol.name.rsplit(['.', ':']).next()?.as_bytes();
        let has_it =
            |text: &Text| memchr::memmem::find(text.bytes(), word).is_some() && self.defines(text, symbol);
        let (before, path) = snapshot.follow_rename(holder, &symbol.path, has_it, lane)?;
        let moved =
            (path != symbol.path).then(|| (Symbol::file(symbol.path.clone()), Symbol::file(path.clone())));
        let after = (!symbol.is_file()).then(|| worktree.read(&path).ok()?).flatten();
        let renamed = after.and_then(|after| self.renamed_in(&path, &before, &after, &symbol.name));
        Some(moved.into_iter().chain(renamed).collect())
    }

    /// A rename removes one name and adds another in the same hunk: the most alike, else the one in its place.
    fn renamed_in(
        &self,
        path: &RepoPath,
        before: &Text,
        after: &Text,
        name: &str,
    ) -> Option<(Symbol, Symbol)> {
        let outlines =
            (self.outlines.of(path, before).ok()?, self.outlines.of_edited(path, before, after).ok()?);
        let hunks = lanes::diff(before, after);
        let (before, after) =
            (Version { text: before, outline: &outlines.0 }, Version { text: after, outline: &outlines.1 });
        let changed_symbols = changed_symbols(before, after, &hunks);
        let mut removed = changed_symbols
            .iter()
            .filter(|it| it.kind == ChangeKind::Removed && Symbol::name_contains(&it.name, name));
        removed.find_map(|old| {
            let named =
                |kind| changed_symbols.iter().filter(move |it| it.hunk == old.hunk && it.kind == kind);
            let (place, body) =
                (named(ChangeKind::Removed).position(|it| it.name == old.name)?, lines_of(before, &old.name));
            let fits = named(ChangeKind::Added)
                .enumerate()
                .map(|(index, new)| ((&lines_of(after, &new.name) & &body).len(), index == place, &new.name));
            let is_spare = named(ChangeKind::Added).count() >= named(ChangeKind::Removed).count();
            let (.., new) = fits.filter(|&(_, is_in_place, _)| is_in_place || is_spare).max()?;
            Some((Symbol::new(path.clone(), &old.name), Symbol::new(path.clone(), new)))
        })
    }
}

fn is_gone(lock: &Lock, worktree: &Location) -> bool {
    !lock.names().any(|name| worktree.file(&name.path).exists())
}

fn lines_of<'a>(version: Version<'a>, name: &str) -> HashSet<&'a [u8]> {
    let lines = version.outline.named(name).flat_map(|definition| version.written(&definition.lines));
    lines.map(|line| version.text.line(line)).collect()
}
