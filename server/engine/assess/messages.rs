//! The sentences of findings drawn from git: who, where, why, how fresh, and what to do.

use super::changed_symbols::Fate;
use crate::engine::{Claims, Work};
use crate::lanes::{ConflictKind, LaneKind, Rival, State};
use crate::model::words::{ago, saying, shell_word};
use crate::model::{Symbol, Time};

#[derive(Clone)]
pub enum News {
    Conflict(ConflictKind),
    SameSymbol(Fate),
    InProgress(Fate),
}

pub struct Speaker<'a> {
    pub who: &'a str,
    pub why: Option<&'a str>,
    /// How many other lanes, or other places, the sentence stands for.
    pub more_lanes: usize,
    pub more_places: usize,
    symbol: &'a Symbol,
    work: &'a Work,
    rival: &'a Rival,
    now: Time,
}

impl<'a> Speaker<'a> {
    pub fn new(
        symbol: &'a Symbol,
        work: &'a Work,
        rival: &'a Rival,
        claims: Option<&'a Claims>,
        now: Time,
    ) -> Self {
        let (who, why) = claims.map_or((None, None), |claims| {
            claims.behind(&rival.lane, symbol, rival.state == State::Committed)
        });
        let (who, why) = (who.unwrap_or(&rival.who), why.or(rival.why.as_deref()));
        Self { who, why, more_lanes: 0, more_places: 0, symbol, work, rival, now }
    }

    pub fn tell(&self, news: &News) -> String {
        let rival = self.rival;
        let mut why = saying(self.why);
        if self.has_landed() {
            // That commit need not be the one that changed these very lines.
            why = format!(". Its last change to this file is by {}{why}", self.who);
        }
        let state = match rival.state {
            _ if self.has_landed() => "landed",
            State::Committed => "committed",
            State::Uncommitted => "uncommitted",
            State::Unsaved => "unsaved",
        };
        let next = match &rival.advice {
            Some(advice) => format!("Run: {advice}"),
            None => format!(
                "See: elbow diff {} {}",
                shell_word(&rival.lane.name),
                shell_word(rival.path.as_str())
            ),
        };
        format!(
            "{}{why} ({}, {state}, {}). {next}",
            self.opening(news),
            rival.lane.name,
            ago(rival.changed_at, self.now)
        )
    }

    fn opening(&self, news: &News) -> String {
        let who = if self.has_landed() { &self.rival.lane.name } else { self.who };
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
        match news {
            News::Conflict(kind) => {
                let order = order(", who was here first", ", who came after you");
                format!("Will conflict in {place}{} with {who}{order}", cause(kind))
            }
            News::SameSymbol(Fate::Added) => {
                format!(
                    "{who} also added {place}{}, so a merge would define it twice",
                    order(" before you", " after you")
                )
            }
            News::SameSymbol(_) if self.rival.approximate => format!(
                "{who} also changed {place}{}, which may conflict (approximate: fetch to compare lines)",
                order(" before you", " after you")
            ),
            News::SameSymbol(_) => {
                format!(
                    "{who} also changed {place}{}, and it merges cleanly",
                    order(" before you", " after you")
                )
            }
            News::InProgress(fate) => {
                let (doing, done) = match fate {
                    Fate::Changed => ("changing", "changed"),
                    Fate::Added => ("adding", "added"),
                    Fate::Removed => ("removing", "removed"),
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
        self.rival.lane.kind == LaneKind::Trunk
    }

    /// Both sides get the same answer, so that only one of them yields.
    fn came_first(&self) -> bool {
        let mine = self.work.since.unwrap_or(Time(i64::MAX));
        (self.rival.since, &self.rival.lane.name) < (mine, &self.work.lane.name)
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
