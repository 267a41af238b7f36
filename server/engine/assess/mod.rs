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
use self::messages::OverlapKind;
use self::my_edits::EditsByBase;
pub use self::my_file::MyFile;
use super::analysis::file_work::{FileWork, OtherLaneWork};
use super::{CrossFile, LedgerState};
use crate::lanes::{Hunk, LaneKind, Text};
use crate::model::ledger::Item;
use crate::model::{Error, Finding, RepoPath, Result, Symbol};

/// Each source can fail by itself, and the others still yield their findings.
#[derive(Clone, Copy)]
pub struct AssessInput<'a> {
    pub work: &'a Result<FileWork>,
    pub ledger: &'a Result<LedgerState>,
    pub uses: Option<&'a CrossFile>,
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
    pub raw_findings: Vec<RawFinding>,
    pub marks: Vec<Mark>,
    pub lenses: Vec<Lens>,
}

/// One other actor or lane at one place.
#[derive(Clone)]
pub struct RawFinding {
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
    pub work: Arc<OtherLaneWork>,
    pub hunks: Vec<Hunk>,
    overlap: OverlapKind,
}

pub fn assess(my_file: MyFile, facts: AssessInput) -> Assessment {
    let (work, ledger) = (facts.work.as_ref().ok(), facts.ledger.as_ref().ok());
    let mut edits = EditsByBase::default();
    let own = work.map(|work| edits.since(&work.base, my_file));

    let mut raw_findings =
        work.map(|work| check_lanes(my_file, work, ledger, &mut edits)).unwrap_or_default();
    if let Some(ledger) = ledger {
        raw_findings.extend(rules::locks_and_intents::check(
            ledger.by_ledger_clock(my_file),
            ledger,
            work,
            &mut edits,
            facts.saved,
        ));
    }
    raw_findings
        .extend(facts.uses.into_iter().flat_map(|uses| rules::stale_use::check(my_file, uses, ledger)));
    if let Some(ledger) = ledger {
        let my_file = ledger.by_ledger_clock(my_file);
        raw_findings.extend(rules::contracts::check(
            my_file,
            ledger,
            facts.uses,
            own.as_deref(),
            &raw_findings,
        ));
    }
    let raw_findings = filter_and_group::wanted(raw_findings, ledger);

    let mut findings = filter_and_group::grouped(&raw_findings, my_file, work, ledger);
    // Without symbols, only whole files and lines have been compared. That matters once others are here.
    let is_routine = work.is_some_and(|work| work.routine);
    let needs_symbols = raw_findings.iter().any(|it| it.change.is_none() || !is_routine);
    let failures = [
        facts.work.as_ref().err(),
        facts.ledger.as_ref().err(),
        ledger.and_then(|ledger| ledger.stale.as_ref()),
        work.and_then(|work| work.gaps.first()),
        facts.uses.and_then(|uses| uses.gap.as_ref()),
        facts.unparsed.filter(|_| needs_symbols),
    ];
    findings
        .extend(failures.into_iter().flatten().next().map(|cause| Finding::unchecked(my_file.path, cause)));
    findings.sort_by_key(|finding| (finding.line, finding.code));

    let held: Vec<_> = ledger.into_iter().flat_map(|ledger| ledger.held_in(my_file.path)).collect();
    let marks = gutter::marks(my_file, &raw_findings, &held);
    let lenses = lenses::lenses(my_file, &raw_findings, &held, own.as_deref());
    Assessment { findings, raw_findings, marks, lenses }
}

/// What git alone shows, before anything is muted or grouped.
pub fn lane_findings(my_file: MyFile, work: &FileWork) -> Vec<RawFinding> {
    check_lanes(my_file, work, None, &mut EditsByBase::default())
}

fn check_lanes(
    my_file: MyFile,
    work: &FileWork,
    ledger: Option<&LedgerState>,
    edits: &mut EditsByBase,
) -> Vec<RawFinding> {
    let check = |theirs: &Arc<OtherLaneWork>| {
        rules::conflicts::check(my_file, work, theirs, &edits.since(&theirs.base, my_file), ledger)
    };
    work.theirs.iter().flat_map(check).collect()
}

impl Assessment {
    /// Those that concern a line, counted from 0; the strongest first.
    pub fn at(&self, line: u32) -> Vec<&RawFinding> {
        let concerns = |it: &&RawFinding| {
            it.finding.lines().contains(&line) || it.lines.iter().any(|it| it.contains(&line))
        };
        let mut here: Vec<_> = self.raw_findings.iter().filter(concerns).collect();
        here.sort_by_key(|raw_finding| raw_finding.finding.code);
        here
    }

    pub fn unchecked(path: &RepoPath, cause: &Error) -> Self {
        Self { findings: vec![Finding::unchecked(path, cause)], ..Self::default() }
    }
}

impl RawFinding {
    fn has_landed(&self) -> bool {
        self.change.as_ref().is_some_and(|change| change.work.other_change.lane.kind == LaneKind::Trunk)
    }
}

impl From<Finding> for RawFinding {
    fn from(finding: Finding) -> Self {
        Self { lines: vec![finding.lines()], finding, why: None, change: None, elsewhere: None, item: None }
    }
}
