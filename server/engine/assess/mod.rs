//! Turns the facts about one file into findings. It does no I/O, because it runs on every keystroke.

pub mod changed_symbols;
mod filter_and_group;
mod gutter;
pub mod input;
mod lenses;
mod messages;
mod my_edits;
mod my_file;
mod next_steps;
pub mod rules;
pub mod signature_check;

use std::ops::Range;
use std::sync::Arc;

pub use self::gutter::{Mark, MarkKind};
use self::input::{AssessInput, OtherLaneWork, StaleUseGroup};
pub use self::lenses::{Lens, LensAction};
use self::messages::OverlapKind;
pub use self::messages::describe as describe_conflict;
use self::my_edits::EditsByBase;
pub use self::my_file::MyFile;
pub use self::next_steps::step_aside_from;
use self::rules::{conflicts, contracts, fails_together, locks_and_intents, stale_use};
use crate::lanes::{Hunk, LaneKind};
use crate::model::ledger::Item;
use crate::model::{Code, Error, Finding, Gap, RepoPath, Severity, Symbol};
use crate::syntax::{Language, shared_name};

#[derive(Default)]
pub struct Assessment {
    /// In the order of their lines.
    pub findings: Vec<Finding>,
    /// The findings before they were grouped, each with the change behind it.
    pub raw_findings: Vec<RawFinding>,
    /// Those that are muted or dismissed.
    pub silenced: Vec<RawFinding>,
    /// Why findings may be missing. The first is among `findings`, as `unchecked`.
    pub gaps: Vec<Gap>,
    pub marks: Vec<Mark>,
    pub lenses: Vec<Lens>,
}

/// A finding before grouping. It is about one other actor or lane, at one place.
#[derive(Clone)]
pub struct RawFinding {
    pub finding: Finding,
    /// The lines of my copy that it concerns, counted from 0.
    pub lines: Vec<Range<u32>>,
    pub change: Option<Change>,
    /// Where their change is, if not at this place.
    pub elsewhere: Option<Symbol>,
    /// Their contract's item, if I can reply to it.
    pub item: Option<Arc<Item>>,
    /// The uses behind a `stale-use`.
    pub stale_uses: Option<StaleUseGroup>,
    /// Another attempt at the same task has the same finding, which is shown for both.
    pub repeats_an_attempt: bool,
    /// A teammate changed this place or one beside it, in a version of the file that this clone lacks.
    may_conflict: bool,
}

#[derive(Clone)]
pub struct Change {
    pub work: Arc<OtherLaneWork>,
    pub hunks: Vec<Hunk>,
    overlap: OverlapKind,
}

pub fn assess(my_file: MyFile, input: AssessInput) -> Assessment {
    let (work, ledger) = (input.work.as_ref().ok(), input.ledger_state());
    let mut edits = EditsByBase::default();
    let own = work.map(|work| edits.since(&work.base, my_file));

    let mut found = Vec::new();
    for (work, theirs) in work.iter().flat_map(|work| work.theirs.iter().map(move |theirs| (work, theirs))) {
        found.extend(conflicts::check(my_file, work, theirs, &edits.since(&theirs.base, my_file), ledger));
    }
    if let Some(ledger) = ledger {
        let my_file = ledger.by_ledger_clock(my_file);
        found.extend(locks_and_intents::check(my_file, ledger, work, &mut edits, input.saved));
    }
    found.extend(stale_use::check(my_file, input));
    found.extend(rules::one_sided_use::check(my_file, input, &found));
    found.extend(rules::defined_twice::check(my_file, input));
    found.extend(fails_together::check(my_file, input.cross_file));
    if let Some(ledger) = ledger {
        let my_file = ledger.by_ledger_clock(my_file);
        found.extend(contracts::check(my_file, ledger, input.cross_file, own.as_deref(), &found));
    }
    for RawFinding { finding, .. } in &mut found {
        if shared_name(my_file.path, &finding.symbol.name) != finding.symbol.name {
            finding.hide_name_in_id();
        }
    }
    let (silenced, mut raw_findings): (Vec<_>, Vec<_>) = filter_and_group::without_covered(found)
        .into_iter()
        .partition(|it| ledger.is_some_and(|ledger| ledger.silences(&it.finding)));

    if let Some(ledger) = ledger {
        filter_and_group::mark_repeats(&mut raw_findings, &ledger.files.attempts);
        raw_findings.iter_mut().for_each(|it| it.finding.is_by_agent = ledger.is_agent(&it.finding.who));
    }

    // A file that could not be parsed was compared only by lines. That is a gap only if it has a finding for which
    // symbols matter.
    let is_routine = work.is_some_and(|work| work.routine);
    let lines_suffice = is_routine || !Language::is_code(my_file.path);
    let needs_symbols = raw_findings.iter().any(|it| it.change.is_none() || !lines_suffice);
    let mut gaps = input.gaps(my_file.path);
    gaps.extend(
        input.unparsed.filter(|_| needs_symbols).map(|it| Gap::from(it.clone()).in_file(my_file.path)),
    );

    gaps.extend(raw_findings.iter().filter(|_| !is_routine).filter_map(RawFinding::uncompared_lines));

    let mut findings = filter_and_group::grouped(&raw_findings, my_file, work, ledger);
    findings.extend(gaps.first().map(|gap| Finding::unchecked(my_file.path, &gap.into())));
    findings.sort_by_key(|finding| (finding.line, finding.code));

    let held: Vec<_> = ledger.into_iter().flat_map(|ledger| ledger.held_in(my_file.path)).collect();
    let marks = gutter::marks(my_file, &raw_findings, &held);
    let lenses = lenses::lenses(my_file, &raw_findings, &held, own.as_deref());
    Assessment { findings, raw_findings, silenced, gaps, marks, lenses }
}

impl Assessment {
    /// The findings that concern a line, counted from 0, with the strongest first.
    pub fn at(&self, line: u32) -> Vec<&RawFinding> {
        let concerns = |it: &&RawFinding| {
            it.finding.lines().contains(&line) || it.lines.iter().any(|it| it.contains(&line))
        };
        let mut here: Vec<_> = self.raw_findings.iter().filter(concerns).collect();
        here.sort_by_key(|raw_finding| raw_finding.finding.code);
        here
    }

    pub fn unchecked(path: &RepoPath, cause: &Error) -> Self {
        let gaps = vec![Gap::from(cause.clone()).in_file(path)];
        Self { findings: vec![Finding::unchecked(path, cause)], gaps, ..Self::default() }
    }
}

impl RawFinding {
    /// Whether it is a warning, or a conflict with the trunk. Git stops at such a conflict even in a routine file.
    pub fn stops_landing(&self) -> bool {
        self.finding.severity >= Severity::Warning
            || (self.finding.code == Code::WillConflict && self.has_landed())
    }

    fn uncompared_lines(&self) -> Option<Gap> {
        let lane = &self.change.as_ref()?.work.other_change.lane;
        let message = "they changed nearby lines in a version of the file that this clone lacks, so Elbow could \
                       not compare them";
        let gap = || Gap::new(&lane.name, message, true).hint("`git fetch` brings that version".to_owned());
        (self.may_conflict && !lane.only_informs()).then(|| gap().in_file(&self.finding.path))
    }

    /// Whether it is about the trunk's change.
    pub fn has_landed(&self) -> bool {
        self.change.as_ref().is_some_and(|change| change.work.other_change.lane.kind == LaneKind::Trunk)
    }
}

impl From<Finding> for RawFinding {
    fn from(finding: Finding) -> Self {
        Self {
            lines: vec![finding.lines()],
            finding,
            change: None,
            elsewhere: None,
            item: None,
            stale_uses: None,
            repeats_an_attempt: false,
            may_conflict: false,
        }
    }
}
