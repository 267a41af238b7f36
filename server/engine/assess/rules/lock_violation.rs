//! Whether an edit breaks another actor's lock. The edit may be already made, proposed by an agent, or staged.

use std::ops::Range;
use std::sync::Arc;
use std::time::Duration;

use crate::engine::assess::MyFile;
use crate::engine::assess::changed_symbols::SymbolChange;
use crate::engine::assess::input::{FileWork, LedgerState, OtherLaneWork};
use crate::engine::assess::my_edits::{EditsByBase, changes_among};
use crate::lanes::{self, Hunk, Text};
use crate::model::ledger::{ActorKind, FileClaims, Lock, Relation};
use crate::model::{Severity, Symbol};

/// Whether `changes`, which lead from one version of a file to another, alter the symbol called `name`.
fn changes_symbol<'a>(
    before: MyFile,
    after: MyFile,
    mut changes: impl Iterator<Item = &'a SymbolChange>,
    name: &str,
) -> bool {
    // Adding or removing a class is recorded as one change, but it changes each of its methods too.
    let takes_along = |outer: &str| {
        !outer.is_empty()
            && Symbol::name_contains(outer, name)
            && [before, after].iter().any(|file| file.definition(outer).is_none())
    };
    changes.any(|change| Symbol::name_contains(name, &change.name) || takes_along(&change.name))
        && before.fingerprint(name) != after.fingerprint(name)
}

/// The name under which an edit from `before` to `after` breaks a lock, if it does.
pub fn broken_name(
    lock: &Lock,
    files: &FileClaims,
    [before, after]: [MyFile; 2],
    changes: &[SymbolChange],
) -> Option<Symbol> {
    // An edit that restores the text from when the lock was granted is allowed, so that a violation can be undone.
    let restores = |name: &str| {
        !lock.is_held_in(&files.me.worktree)
            && lock.found_in_file_at_grant(&files.me.worktree, after.path, after.fingerprint(name))
    };
    let mut names = lock.names_in(before.path).into_iter();
    names.find(|it| changes_symbol(before, after, changes.iter(), &it.name) && !restores(&it.name))
}

/// Whether a staged change inside the lock counts as mine.
pub fn binds_my_commit(files: &FileClaims, lock: &Lock) -> bool {
    let me = &files.me;
    let Some(holder) = files.actors.get(&lock.who) else { return false };
    // A sub-agent's `git` runs under its parent's name.
    if me.relation(holder) != Relation::Theirs || holder.acts_for(&me.name) {
        return false;
    }
    // In a worktree shared with the holder, the change counts as the holder's, unless I am an agent and a hook saw me
    // edit it.
    let is_shared = lock.is_held_in(&me.worktree) || holder.worktree == me.worktree;
    let is_named = || lock.names().any(|name| files.have_i_edited(name, lock.since));
    !is_shared || (me.kind == ActorKind::Agent && is_named())
}

/// Checks my copy of a file against one lock. `symbol` is the locked symbol as my copy names it.
pub struct LockCheck<'a> {
    pub my_file: MyFile<'a>,
    pub ledger: &'a LedgerState,
    pub lock: &'a Lock,
    pub symbol: &'a Symbol,
}

impl LockCheck<'_> {
    /// `saved` is the file on disk, when my copy is an editor's buffer.
    pub fn severity(
        &self,
        work: Option<&FileWork>,
        edits: &mut EditsByBase,
        saved: Option<&Text>,
    ) -> Severity {
        if self.lock.is_held_in(&self.ledger.files.me.worktree) {
            self.in_shared_worktree(saved)
        } else if work.is_some_and(|work| self.has_own_work(work, edits) && !self.is_from_before(work)) {
            Severity::Error
        } else {
            Severity::Information
        }
    }

    /// The first line inside the lock that I have typed in, or else that my lane has changed.
    pub fn edited_line(
        &self,
        work: Option<&FileWork>,
        edits: &mut EditsByBase,
        saved: Option<&Text>,
    ) -> Option<u32> {
        let ranges = self.my_file.ranges(&self.symbol.name);
        let typed =
            saved.zip(self.my_file.text).map(|(saved, text)| lanes::diff(saved, text)).unwrap_or_default();
        let own = work.map(|work| edits.since(&work.base, self.my_file));
        typed.iter().chain(own.iter().flat_map(|own| &own.hunks)).find_map(|Hunk { after, .. }| {
            let is_inside = |lines: &&Range<u32>| after.start < lines.end && lines.start < after.end;
            ranges.iter().find(is_inside).map(|lines| after.start.max(lines.start))
        })
    }

    /// Git cannot tell who edited a shared worktree, so what is saved inside the lock counts as the holder's.
    fn in_shared_worktree(&self, saved: Option<&Text>) -> Severity {
        let (files, lock) = (&self.ledger.files, self.lock);
        let was_named = files.have_i_edited(self.symbol, lock.since);
        if was_named && files.me.kind == ActorKind::Agent && files.relation(&lock.who) == Relation::Theirs {
            return Severity::Error;
        }
        let is_inside =
            |typed: &Range<u32>, lines: &Range<u32>| typed.start < lines.end && lines.start < typed.end;
        if saved.is_some_and(|saved| self.differs_from(saved, is_inside)) {
            Severity::Warning
        } else {
            Severity::Information
        }
    }

    /// Whether I changed the locked symbol. What I merged or cherry-picked from the holder's lane does not count.
    fn has_own_work(&self, work: &FileWork, edits: &mut EditsByBase) -> bool {
        let (my_file, name) = (self.my_file, &self.symbol.name);
        let is_holders = |theirs: &&Arc<OtherLaneWork>| {
            let mut lanes = [&theirs.other_change.lane].into_iter().chain(&theirs.other_change.also);
            lanes.any(|lane| self.ledger.ids.of_lane(lane).is_some_and(|id| self.lock.is_held_in(&id)))
        };
        // A file that is moved into a locked folder is a new one there, whatever its text.
        if work.is_moved && self.lock.is_on_folder_of(my_file.path) {
            return true;
        }
        let own = edits.since(&work.base, my_file);
        changes_symbol(my_file.as_in(&work.base), my_file, own.changed_symbols.iter(), name)
            && work.theirs.iter().chain(&work.already_in_mine).filter(is_holders).all(|theirs| {
                let edits = edits.since(&theirs.base, my_file);
                let mine = theirs.other_change.compare(my_file.text, &edits.hunks).mine;
                let changes = changes_among(&edits.changed_symbols, &edits.hunks, &mine).map(|(it, _)| it);
                my_file.text.is_none() || changes_symbol(my_file.as_in(&theirs.base), my_file, changes, name)
            })
    }

    /// Whether my change is older than the lock: the symbol is as it was at the grant, or as commits written before
    /// then left it. The second test is needed because a rebase or a checkout changes the text, but not the author
    /// date.
    fn is_from_before(&self, work: &FileWork) -> bool {
        let (name, lock) = (&self.symbol.name, self.lock);
        let adjoins =
            |edit: &Range<u32>, lines: &Range<u32>| edit.start <= lines.end && lines.start <= edit.end;
        lock.found_in_file_at_grant(
            &self.ledger.files.me.worktree,
            self.my_file.path,
            self.my_file.fingerprint(name),
        ) || work.committed.as_ref().is_some_and(|(committed, at)| {
            // Git keeps whole seconds.
            self.ledger.skew.to_ledger(*at + Duration::from_secs(1)) <= lock.since
                && !self.my_file.ranges(name).is_empty()
                && !self.differs_from(committed, adjoins)
        })
    }

    fn differs_from(&self, earlier: &Text, concerns: impl Fn(&Range<u32>, &Range<u32>) -> bool) -> bool {
        let ranges = self.my_file.ranges(&self.symbol.name);
        let is_here = |hunk: &Hunk| ranges.iter().any(|lines| concerns(&hunk.after, lines));
        self.my_file.text.is_some_and(|text| lanes::diff(earlier, text).iter().any(is_here))
    }
}
