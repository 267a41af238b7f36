//! Whether I have edited inside another actor's lock.

use std::ops::Range;
use std::sync::Arc;
use std::time::Duration;

use crate::engine::analysis::file_work::TheirWork;
use crate::engine::assess::Page;
use crate::engine::assess::changed_symbols::Touch;
use crate::engine::assess::my_edits::{EditsByBase, touches_among};
use crate::engine::{Claims, Work};
use crate::lanes::{self, Hunk, Text};
use crate::model::ledger::{ActorKind, Lease, Standing};
use crate::model::{Severity, Symbol};

/// A lock, under the name that it has on this page.
pub struct Fence<'a> {
    pub page: Page<'a>,
    pub claims: &'a Claims,
    pub lease: &'a Lease,
    pub symbol: &'a Symbol,
}

impl Fence<'_> {
    /// `saved` is the file on disk, when the page is an editor's buffer.
    pub fn severity(&self, work: Option<&Work>, edits: &mut EditsByBase, saved: Option<&Text>) -> Severity {
        if self.lease.is_held_in(&self.claims.files.me.worktree) {
            self.in_shared_worktree(saved)
        } else if work.is_some_and(|work| self.has_own_work(work, edits) && !self.is_from_before(work)) {
            Severity::Error
        } else {
            Severity::Information
        }
    }

    /// Git cannot tell who edited a shared worktree, so what is saved inside the lock counts as the holder's.
    fn in_shared_worktree(&self, saved: Option<&Text>) -> Severity {
        let (files, lease) = (&self.claims.files, self.lease);
        let was_named = files.have_i_touched(self.symbol, lease.since);
        if was_named && files.me.kind == ActorKind::Agent && files.standing(&lease.who) == Standing::Theirs {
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

    /// What I have taken from the holder's lane, by a merge or a cherry-pick, is not mine.
    fn has_own_work(&self, work: &Work, edits: &mut EditsByBase) -> bool {
        let (page, name) = (self.page, &self.symbol.name);
        let is_inside = |touch: &Touch| {
            let is_around = !touch.name.is_empty() && Symbol::name_contains(&touch.name, name);
            Symbol::name_contains(name, &touch.name) || (is_around && page.definition(&touch.name).is_none())
        };
        let is_holders = |theirs: &&Arc<TheirWork>| {
            let mut lanes = [&theirs.rival.lane].into_iter().chain(&theirs.rival.also);
            lanes.any(|lane| self.claims.ids.of_lane(lane).is_some_and(|id| self.lease.is_held_in(&id)))
        };
        edits.since(&work.base, page).touches.iter().any(is_inside)
            && work.theirs.iter().chain(&work.absorbed).filter(is_holders).all(|theirs| {
                let edits = edits.since(&theirs.base, page);
                let mine = theirs.rival.compare(page.text, &edits.hunks).mine;
                page.text.is_none()
                    || touches_among(&edits.touches, &edits.hunks, &mine).any(|(it, _)| is_inside(it))
            })
    }

    /// Whether the symbol is as it was at the grant, or as commits from before then have left it. A rebase
    /// or a checkout changes the text, and not when I wrote it.
    fn is_from_before(&self, work: &Work) -> bool {
        let (name, lease) = (&self.symbol.name, self.lease);
        let adjoins =
            |edit: &Range<u32>, lines: &Range<u32>| edit.start <= lines.end && lines.start <= edit.end;
        lease.found_at_grant(&self.claims.files.me.worktree, self.page.fingerprint(name))
            || work.committed.as_ref().is_some_and(|(committed, at)| {
                // Git keeps whole seconds.
                self.claims.skew.to_ledger(*at + Duration::from_secs(1)) <= lease.since
                    && !self.page.ranges(name).is_empty()
                    && !self.differs_from(committed, adjoins)
            })
    }

    fn differs_from(&self, earlier: &Text, concerns: impl Fn(&Range<u32>, &Range<u32>) -> bool) -> bool {
        let ranges = self.page.ranges(&self.symbol.name);
        let is_here = |hunk: &Hunk| ranges.iter().any(|lines| concerns(&hunk.after, lines));
        self.page.text.is_some_and(|text| lanes::diff(earlier, text).iter().any(is_here))
    }
}
