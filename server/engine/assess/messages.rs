//! The sentences of findings drawn from git: who did what, where, why and how long ago.

use super::changed_symbols::ChangeKind;
use super::input::{FileWork, LedgerState};
use crate::lanes::{ConflictKind, LaneKind, OtherChange, State};
use crate::model::words::{ago, saying};
use crate::model::{Symbol, Time};

#[derive(Clone)]
pub enum OverlapKind {
    Conflict(ConflictKind),
    SameSymbol(ChangeKind),
    InProgress(ChangeKind),
}

pub struct MessageBuilder<'a> {
    pub who: &'a str,
    pub why: Option<&'a str>,
    /// How many other lanes, or other places, the sentence stands for.
    pub more_lanes: usize,
    pub more_places: usize,
    symbol: &'a Symbol,
    work: &'a FileWork,
    other_change: &'a OtherChange,
    now: Time,
}

impl<'a> MessageBuilder<'a> {
    pub fn new(
        symbol: &'a Symbol,
        work: &'a FileWork,
        other_change: &'a OtherChange,
        ledger: Option<&'a LedgerState>,
        now: Time,
    ) -> Self {
        let (who, why) = ledger.map_or((None, None), |ledger| {
            ledger.attribution(&other_change.lane, symbol, other_change.state == State::Committed)
        });
        // A commit's subject does not explain what has been written since.
        let subject = other_change.why.as_deref().filter(|_| other_change.state == State::Committed);
        let (who, why) = (who.unwrap_or(&other_change.who), why.or(subject));
        Self { who, why, more_lanes: 0, more_places: 0, symbol, work, other_change, now }
    }

    pub fn render(&self, overlap: &OverlapKind) -> String {
        let other_change = self.other_change;
        let mut why = saying(self.why);
        if self.has_landed() {
            // That commit need not be the one that changed these very lines.
            why = format!(". Its last change to this file is by {}{why}", self.who);
        }
        let state = match other_change.state {
            _ if self.has_landed() => "landed",
            State::Committed => "committed",
            State::Uncommitted => "uncommitted",
            State::Unsaved => "unsaved",
        };
        let link = other_change.lane.open_request().map(|request| &request.url).filter(|url| !url.is_empty());
        let link = link.map(|url| format!(", {url}")).unwrap_or_default();
        format!(
            "{}{why} ({}, {state}, {}{link}).",
            self.opening(overlap),
            other_change.lane.name,
            ago(other_change.changed_at, self.now)
        )
    }

    fn opening(&self, overlap: &OverlapKind) -> String {
        let who = if self.has_landed() { &self.other_change.lane.name } else { self.who };
        let place = if self.symbol.is_file() { self.symbol.path.file_name() } else { &self.symbol.name };
        let (mut who, mut place) = (who.to_owned(), place.to_owned());
        if self.more_lanes > 0 {
            who += &format!(" +{}", self.more_lanes);
        }
        if self.more_places > 0 {
            place += &format!(" and {} more in this file", self.more_places);
        }
        let order = |first, second| match (self.has_landed(), came_first(self.work, self.other_change)) {
            (true, _) => "",
            (false, true) => first,
            (false, false) => second,
        };
        match overlap {
            OverlapKind::Conflict(kind) => {
                let order = order(", who was here first,", ", who came after you,");
                let done = match kind {
                    ConflictKind::Lines if self.is_mine_alone() => format!("wrote where you added {place}"),
                    _ => describe(*kind, &place),
                };
                format!("{who}{order} {done}, which will conflict")
            }
            OverlapKind::SameSymbol(ChangeKind::Added) => {
                format!("{who} also added {place}{}", order(" before you", " after you"))
            }
            OverlapKind::SameSymbol(_) if self.other_change.approximate => format!(
                "{who} also changed {place}{}, which may conflict (approximate: fetch to compare lines)",
                order(" before you", " after you")
            ),
            OverlapKind::SameSymbol(_) => {
                format!(
                    "{who} also changed {place}{}, and it merges cleanly",
                    order(" before you", " after you")
                )
            }
            OverlapKind::InProgress(kind) => {
                let (doing, done) = match kind {
                    ChangeKind::Changed => ("changing", "changed"),
                    ChangeKind::Added => ("adding", "added"),
                    ChangeKind::Removed => ("removing", "removed"),
                };
                match (self.has_landed(), self.more_lanes) {
                    (true, _) => format!("{who} {done} {place}"),
                    (false, 0) => format!("{who} is {doing} {place}"),
                    (false, _) => format!("{who} are {doing} {place}"),
                }
            }
        }
    }

    /// Whether the symbol is one that I have added, and that they have never seen.
    fn is_mine_alone(&self) -> bool {
        let (name, theirs) = (&self.symbol.name, self.work.theirs.iter());
        let mut theirs = theirs.filter(|it| it.other_change.lane.is(&self.other_change.lane));
        !self.symbol.is_file()
            && theirs.any(|it| {
                it.base.outline.named(name).next().is_none()
                    && !it.changed_symbols.is_empty()
                    && it.changed_symbols.iter().all(|changed| changed.name != *name)
            })
    }

    fn has_landed(&self) -> bool {
        self.other_change.lane.kind == LaneKind::Trunk
    }
}

/// Whether they changed the file before I did. Both sides get the same answer, so that only one of them yields.
pub fn came_first(work: &FileWork, other_change: &OtherChange) -> bool {
    let mine = work.since.unwrap_or(Time(i64::MAX));
    (other_change.since, &other_change.lane.name) < (mine, &work.lane.name)
}

/// What they did to a file, where that is why git stops.
pub fn describe(kind: ConflictKind, place: &str) -> String {
    match kind {
        ConflictKind::Lines => format!("changed {place} too"),
        ConflictKind::DeletedByThem => format!("deleted the file in which you changed {place}"),
        ConflictKind::DeletedByMe => format!("changed {place} (you deleted the file)"),
        ConflictKind::BothAdded => format!("added {place} too (you both added the file)"),
        ConflictKind::Binary => format!("changed {place} too (git cannot merge this file by lines)"),
        ConflictKind::Mode => format!("changed {place} too (you gave the file different modes)"),
        ConflictKind::Submodule => format!("moved the submodule {place} to a different commit"),
        ConflictKind::RenamedApart => format!("renamed {place} too (you gave the file different names)"),
        ConflictKind::FileAgainstFolder => format!("took the name {place} too (a file against a folder)"),
        ConflictKind::FolderMoved => format!("moved the folder that you added {place} to"),
        ConflictKind::FolderMovedByMe => format!("added {place} to a folder that you moved"),
    }
}
