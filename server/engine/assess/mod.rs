//! Turns the facts about one file into findings. It does no I/O, because it runs on every keystroke.

pub mod changed_symbols;
mod filter_and_group;
mod gutter;
mod lenses;
mod messages;
mod my_edits;
mod my_file;
mod rules;
pub mod signature_check;

use std::ops::Range;
use std::sync::Arc;

pub use self::gutter::{Mark, MarkKind};
pub use self::lenses::{Lens, LensAction};
use self::messages::News;
use self::my_edits::EditsByBase;
pub use self::my_file::Page;
use super::analysis::file_work::{TheirWork, Work};
use super::{Claims, Uses};
use crate::lanes::{Hunk, LaneKind, Text};
use crate::model::ledger::Item;
use crate::model::{Error, Finding, RepoPath, Result, Symbol};

/// Each source can fail by itself, and the others still yield their findings.
#[derive(Clone, Copy)]
pub struct Facts<'a> {
    pub work: &'a Result<Work>,
    pub claims: &'a Result<Claims>,
    pub uses: Option<&'a Uses>,
    /// The file on disk, when the page is an editor's buffer.
    pub saved: Option<&'a Text>,
    /// Why the page has no symbols, if it is past the parser's limits.
    pub unparsed: Option<&'a Error>,
}

#[derive(Default)]
pub struct Assessment {
    /// In the order of their lines.
    pub findings: Vec<Finding>,
    /// The findings before they were grouped, each with the change behind it.
    pub encounters: Vec<Encounter>,
    pub marks: Vec<Mark>,
    pub lenses: Vec<Lens>,
}

/// One other actor or lane at one place.
#[derive(Clone)]
pub struct Encounter {
    pub finding: Finding,
    /// The lines of my copy that it concerns, counted from 0.
    pub lines: Vec<Range<u32>>,
    /// Their reason: an intent, a lock's reason or a commit's subject.
    pub why: Option<String>,
    pub change: Option<Change>,
    /// Where their change is, if not at this place.
    pub elsewhere: Option<Symbol>,
    /// Their contract's item, if I can reply to it.
    pub item: Option<Arc<Item>>,
}

#[derive(Clone)]
pub struct Change {
    pub work: Arc<TheirWork>,
    pub hunks: Vec<Hunk>,
    news: News,
}

pub fn assess(page: Page, facts: Facts) -> Assessment {
    let (work, claims) = (facts.work.as_ref().ok(), facts.claims.as_ref().ok());
    let mut edits = EditsByBase::default();
    let own = work.map(|work| edits.since(&work.base, page));

    let mut encounters = work.map(|work| meet_lanes(page, work, claims, &mut edits)).unwrap_or_default();
    if let Some(claims) = claims {
        encounters.extend(rules::locks_and_intents::meet(
            claims.by_ledger_clock(page),
            claims,
            work,
            &mut edits,
            facts.saved,
        ));
    }
    encounters.extend(facts.uses.into_iter().flat_map(|uses| rules::stale_use::meet(page, uses, claims)));
    if let Some(claims) = claims {
        let page = claims.by_ledger_clock(page);
        encounters.extend(rules::contracts::meet(page, claims, facts.uses, own.as_deref(), &encounters));
    }
    let encounters = filter_and_group::wanted(encounters, claims);

    let mut findings = filter_and_group::grouped(&encounters, page, work, claims);
    // Without symbols, only whole files and lines have been compared. That matters once others are here.
    let is_routine = work.is_some_and(|work| work.routine);
    let needs_symbols = encounters.iter().any(|it| it.change.is_none() || !is_routine);
    let failures = [
        facts.work.as_ref().err(),
        facts.claims.as_ref().err(),
        claims.and_then(|claims| claims.stale.as_ref()),
        work.and_then(|work| work.gaps.first()),
        facts.uses.and_then(|uses| uses.gap.as_ref()),
        facts.unparsed.filter(|_| needs_symbols),
    ];
    findings.extend(failures.into_iter().flatten().next().map(|cause| Finding::unchecked(page.path, cause)));
    findings.sort_by_key(|finding| (finding.line, finding.code));

    let held: Vec<_> = claims.into_iter().flat_map(|claims| claims.held_in(page.path)).collect();
    let marks = gutter::marks(page, &encounters, &held);
    let lenses = lenses::lenses(page, &encounters, &held, own.as_deref());
    Assessment { findings, encounters, marks, lenses }
}

/// What git alone shows, before anything is muted or grouped.
pub fn lane_encounters(page: Page, work: &Work) -> Vec<Encounter> {
    meet_lanes(page, work, None, &mut EditsByBase::default())
}

fn meet_lanes(page: Page, work: &Work, claims: Option<&Claims>, edits: &mut EditsByBase) -> Vec<Encounter> {
    let meet = |theirs: &Arc<TheirWork>| {
        rules::conflicts::meet(page, work, theirs, &edits.since(&theirs.base, page), claims)
    };
    work.theirs.iter().flat_map(meet).collect()
}

impl Assessment {
    /// Those that concern a line, counted from 0; the strongest first.
    pub fn at(&self, line: u32) -> Vec<&Encounter> {
        let concerns = |it: &&Encounter| {
            it.finding.lines().contains(&line) || it.lines.iter().any(|it| it.contains(&line))
        };
        let mut here: Vec<_> = self.encounters.iter().filter(concerns).collect();
        here.sort_by_key(|encounter| encounter.finding.code);
        here
    }

    pub fn unchecked(path: &RepoPath, cause: &Error) -> Self {
        Self { findings: vec![Finding::unchecked(path, cause)], ..Self::default() }
    }
}

impl Encounter {
    fn has_landed(&self) -> bool {
        self.change.as_ref().is_some_and(|change| change.work.rival.lane.kind == LaneKind::Trunk)
    }
}

impl From<Finding> for Encounter {
    fn from(finding: Finding) -> Self {
        Self { lines: vec![finding.lines()], finding, why: None, change: None, elsewhere: None, item: None }
    }
}
