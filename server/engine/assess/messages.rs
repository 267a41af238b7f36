//! The sentences of findings drawn from git: who, where, why, how fresh, and what to do.

use super::changed_symbols::ChangeKind;
use super::input::{FileWork, LedgerState};
use crate::lanes::{ConflictKind, LaneKind, OtherChange, State};
use crate::model::words::{ago, saying, shell_word};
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
        let (who, why) = (who.unwrap_or(&other_change.who), why.or(other_change.why.as_deref()));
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
        let next = match &other_change.advice {
            Some(advice) => format!("Run: {advice}"),
            None => format!(
                "See: elbow diff {} {}",
                shell_word(&other_change.lane.name),
                shell_word(other_change.path.as_str())
            ),
        };
        format!(
            "{}{why} ({}, {state}, {}). {next}",
            self.opening(overlap),
            other_change.lane.name,
            ago(other_change.changed_at, self.now)
        )
    }

    fn opening(&self, overlap: &OverlapKind) -> String {
        let who = if self.has_landed() { &self.other_change.lane.name } else { self.who };
        let (mut who, mut place) = (who.to_owned(), self.symbol.short().to_owned());
        if self.more_lanes > 0 {
            who += &format!(" +{}", self.more_lanes);
        }
        if self.more_places > 0 {
            place += &format!(" and {} more in this file", self.more_places);
        }
        let order = |first, second| match (self.has_landed(), self.came_first()) {
            (true, _) => "",
            (false, true) => first,
            (false, false) => second,
        };
        match overlap {
            OverlapKind::Conflict(kind) => {
                let order = order(", who was here first", ", who came after you");
                format!("Will conflict in {place}{} with {who}{order}", cause(kind))
            }
            OverlapKind::SameSymbol(ChangeKind::Added) => {
                format!(
                    "{who} also added {place}{}, so a merge would define it twice",
                    order(" before you", " after you")
                )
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
            OverlapKind::InProgress(fate) => {
                let (doing, done) = match fate {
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

    fn has_landed(&self) -> bool {
        self.other_change.lane.kind == LaneKind::Trunk
    }

    /// Both sides get the same answer, so that only one of them yields.
    fn came_first(&self) -> bool {
        let mine = self.work.since.unwrap_or(Time(i64::MAX));
        (self.other_change.since, &self.other_change.lane.name) < (mine, &self.work.lane.name)
    }
}

fn cause(kind: &ConflictKind) -> &'static str {
    match kind {
        ConflictKind::Lines => "",
        ConflictKind::DeletedByThem => " (they deleted the file)",
        ConflictKind::DeletedByMe => " (you deleted the file)",
        ConflictKind::BothAdded => " (you both added the file)",
        ConflictKind::Binary => " (git cannot merge this file by lines)",
        ConflictKind::Submodule => " (you moved the submodule to different commits)",
        ConflictKind::RenamedApart => " (you gave the file different names)",
        ConflictKind::FileAgainstFolder => " (a file against a folder)",
        ConflictKind::FolderMoved => " (they moved its folder)",
        ConflictKind::FolderMovedByMe => " (they added it to a folder that you moved)",
    }
}
