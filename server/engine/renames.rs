//! Makes a lock follow its holder's renames, so that it covers both names.

use super::touches::{Fate, Version, touches};
use super::{Engine, WorktreeIds, quietly};
use crate::lanes::{self, Location};
use crate::model::Symbol;
use crate::model::ledger::{Lease, Renamed};

impl Engine {
    /// Returns whether any lock has gained a name.
    pub fn follow_renames(&self, locks: &[Lease]) -> bool {
        let mut worktrees = None;
        let (ids, mut grew) = (self.worktree_ids(), false);
        for lease in locks.iter().filter(|lease| !lease.new) {
            let worktrees = worktrees.get_or_insert_with(|| self.location.worktrees());
            let Some(holder) = worktrees.iter().find(|worktree| ids.of(worktree) == lease.worktree) else {
                continue;
            };
            if lease.names().any(|name| self.exists(holder, name)) {
                continue;
            }
            if let Some((from, to)) = self.new_name(holder, &lease.symbol) {
                let renamed = self.ask(Renamed { worktree: lease.worktree.clone(), from, to });
                grew |= renamed.is_ok_and(|reply| !reply.answer.is_empty());
            }
        }
        grew
    }

    fn exists(&self, worktree: &Location, symbol: &Symbol) -> bool {
        if symbol.is_file() {
            return worktree.file(&symbol.path).exists();
        }
        let outline = |text| self.outlines.of(&symbol.path, &text);
        // What cannot be read cannot be followed either.
        let outline = worktree.read(&symbol.path).and_then(|text| text.map(outline).transpose());
        outline.map_or(true, |outline| {
            outline.is_some_and(|outline| outline.named(&symbol.name).next().is_some())
        })
    }

    fn new_name(&self, holder: &Location, symbol: &Symbol) -> Option<(Symbol, Symbol)> {
        let survey = self.survey(&quietly).ok()?;
        let lane = survey.lanes.iter().find(|lane| lane.worktree.as_ref() == Some(holder))?;
        let path = &symbol.path;
        let Some(text) = holder.read(path).ok()? else {
            return Some((Symbol::file(path.clone()), Symbol::file(survey.renamed_to(lane, path)?)));
        };
        let base = survey.file(lane, path).ok()?.base?;
        let (before, after) =
            (self.outlines.of(path, &base).ok()?, self.outlines.of_edited(path, &base, &text).ok()?);
        let (before, after) =
            (Version { text: &base, outline: &before }, Version { text: &text, outline: &after });
        let touches = touches(before, after, &lanes::diff(&base, &text));
        // A rename removes one name and adds another in the same hunk.
        let mut removed = touches
            .iter()
            .filter(|it| it.fate == Fate::Removed && Symbol::name_contains(&it.name, &symbol.name));
        removed.find_map(|old| {
            let named = |fate| touches.iter().filter(move |it| it.hunk == old.hunk && it.fate == fate);
            let (_, new) =
                named(Fate::Removed).zip(named(Fate::Added)).find(|(it, _)| it.name == old.name)?;
            Some((Symbol::new(path.clone(), &old.name), Symbol::new(path.clone(), &new.name)))
        })
    }
}

/// Whether the locked file is gone from its holder's worktree. It costs one look at the disk.
pub fn has_moved(lease: &Lease, worktrees: &[Location], ids: &WorktreeIds) -> bool {
    let holder = worktrees.iter().find(|worktree| ids.of(worktree) == lease.worktree);
    holder.is_some_and(|holder| !holder.file(&lease.symbol.path).exists())
}
