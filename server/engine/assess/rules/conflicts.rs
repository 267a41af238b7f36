//! What another lane's work means for mine: `will-conflict`, `same-symbol` and `in-progress`.

use std::collections::{BTreeMap, HashSet};
use std::ops::Range;
use std::sync::Arc;

use crate::engine::assess::changed_symbols::ChangeKind;
use crate::engine::assess::input::{FileWork, LedgerState, OtherLaneWork};
use crate::engine::assess::messages::{MessageBuilder, OverlapKind, came_first};
use crate::engine::assess::my_edits::{Edits, changes_among};
use crate::engine::assess::{Change, MyFile, RawFinding, next_steps};
use crate::lanes::{self, Conflict, ConflictKind, ConflictOwner, Hunk};
use crate::model::{Code, Finding, Related, Severity, words};
use crate::syntax::{Definition, Kind};

/// Finding a remedy compares the whole file again, so only a lane's first 8 conflicts in a file get one.
const REMEDIES_SOUGHT: usize = 8;

pub fn check(
    my_file: MyFile,
    work: &FileWork,
    theirs: &Arc<OtherLaneWork>,
    edits: &Edits,
    ledger: Option<&LedgerState>,
) -> Vec<RawFinding> {
    let lane_check = LaneCheck { my_file, work, theirs, edits, ledger };
    let comparison = theirs.other_change.compare(my_file.text, &edits.hunks);
    let mut raw_findings = Vec::new();

    let mut unexplained = comparison.theirs;
    for (index, conflict) in comparison.conflicts.iter().enumerate() {
        let is_whole_file = !matches!(conflict.kind, ConflictKind::Lines | ConflictKind::BothAdded);
        let involved =
            |hunk: &mut Hunk| is_whole_file || adjoin(&lane_check.in_my_copy(hunk), &conflict.lines);
        let hunks = unexplained.extract_if(.., involved).collect();
        let mut finding = my_file.at_lines(Code::WillConflict, Severity::Warning, &conflict.lines);
        if is_whole_file && conflict.lines.is_empty() {
            finding.symbol = my_file.symbol("");
        }
        raw_findings.push(lane_check.conflict(finding, conflict, hunks, index < REMEDIES_SOUGHT));
    }

    if my_file.text.is_none() {
        return raw_findings;
    }
    if theirs.other_change.theirs.is_none() && raw_findings.is_empty() {
        let finding = my_file.at_symbol(Code::InProgress, Severity::Hint, "");
        return vec![lane_check.raw_finding(
            finding,
            OverlapKind::InProgress(ChangeKind::Removed),
            Vec::new(),
            Some(&(0..1)),
        )];
    }

    let mine: HashSet<_> =
        changes_among(&edits.changed_symbols, &edits.hunks, &comparison.mine).map(|it| &*it.0.name).collect();
    let mut by_symbol: BTreeMap<&str, (ChangeKind, Vec<Hunk>)> = BTreeMap::new();
    for (changed, hunk) in changes_among(&theirs.changed_symbols, &theirs.other_change.hunks, &unexplained) {
        by_symbol.entry(&changed.name).or_insert((changed.kind, Vec::new())).1.push(hunk.clone());
    }
    // If their lines are unknown, a conflict cannot be ruled out, so the top level counts like any other symbol.
    let is_guess = theirs.other_change.approximate;
    for (name, (kind, hunks)) in by_symbol {
        // Every lane adds imports at the top level, so two changes there that merge cleanly are only a hint.
        let (code, severity, overlap) = if (!name.is_empty() || is_guess) && mine.contains(name) {
            (Code::SameSymbol, Severity::Information, OverlapKind::SameSymbol(kind))
        } else {
            (Code::InProgress, Severity::Hint, OverlapKind::InProgress(kind))
        };
        let finding = lane_check.place(code, severity, name, &hunks[0]);
        let may_conflict =
            is_guess && (code == Code::SameSymbol || lane_check.may_adjoin(name, &comparison.mine));
        raw_findings
            .push(RawFinding { may_conflict, ..lane_check.raw_finding(finding, overlap, hunks, None) });
    }
    if raw_findings.is_empty() && theirs.other_change.advice.is_some() {
        let finding = my_file.at_symbol(Code::InProgress, Severity::Hint, "");
        raw_findings.push(lane_check.raw_finding(
            finding,
            OverlapKind::InProgress(ChangeKind::Changed),
            Vec::new(),
            None,
        ));
    }
    raw_findings
}

struct LaneCheck<'a> {
    my_file: MyFile<'a>,
    work: &'a FileWork,
    theirs: &'a Arc<OtherLaneWork>,
    edits: &'a Edits,
    ledger: Option<&'a LedgerState>,
}

impl LaneCheck<'_> {
    /// Whether one of my hunks may touch their change to a symbol, if only its name is known. A symbol that I lack
    /// may be anywhere but in the middle of a function.
    fn may_adjoin(&self, name: &str, my_hunks: &[Hunk]) -> bool {
        let outline = self.my_file.outline;
        let is_mid_function = |Hunk { after, .. }: &Hunk| {
            outline.innermost(after.start).is_some_and(|it| {
                matches!(it.kind, Kind::Function | Kind::Method)
                    && it.name_line < after.start
                    && after.end < it.lines.end
            })
        };
        match outline.named(name).next() {
            Some(_) => {
                outline.named(name).any(|it| my_hunks.iter().any(|hunk| adjoin(&hunk.after, &it.lines)))
            }
            None => !my_hunks.iter().all(is_mid_function),
        }
    }

    fn in_my_copy(&self, hunk: &Hunk) -> Range<u32> {
        lanes::map_lines(&self.edits.hunks, hunk.before.clone())
    }

    /// A finding on the symbol. If my copy has no such symbol, it is put where their hunk would go.
    fn place(&self, code: Code, severity: Severity, name: &str, hunk: &Hunk) -> Finding {
        let lines = self.in_my_copy(hunk);
        let near = |it: &&Definition| it.lines.start <= lines.start && lines.start <= it.lines.end;
        let Some(definition) = self.my_file.outline.named(name).find(near).or(self.my_file.definition(name))
        else {
            // An insertion has no line in my copy, so it is shown on the line above.
            let line = lines.start.saturating_sub(u32::from(lines.is_empty()));
            let finding = self.my_file.at_lines(code, severity, &(line..line + 1));
            return Finding { symbol: self.my_file.symbol(name), ..finding };
        };
        let mut finding = self.my_file.at_definition(code, severity, definition);
        if self
            .my_file
            .version()
            .is_some_and(|mine| definition.lines.clone().any(|line| mine.name_at(line) != name))
        {
            // A change to a class's own lines does not concern its methods, so only the line with its name is marked.
            (finding.line, finding.end_line) = (definition.name_line + 1, definition.name_line + 1);
        }
        finding
    }

    fn conflict(
        &self,
        finding: Finding,
        conflict: &Conflict,
        hunks: Vec<Hunk>,
        seeks_remedy: bool,
    ) -> RawFinding {
        let (my_file, other_change) = (self.my_file, &self.theirs.other_change);
        let mut found =
            self.raw_finding(finding, OverlapKind::Conflict(conflict.kind), hunks, Some(&conflict.lines));
        if let Some(owner) = &conflict.owner {
            let next = match owner {
                ConflictOwner::TheirsWithTrunk => format!(
                    "Their change conflicts with {} here already, so it is theirs to resolve.",
                    other_change.lane.trunk
                ),
                ConflictOwner::Parent(parent) => format!(
                    "These lines come from {parent}, which you are stacked on, so it is for that lane to resolve."
                ),
                ConflictOwner::OlderCopy => {
                    "That branch looks like an older copy of yours. If it is, delete it.".to_owned()
                }
            };
            found.finding = Finding { severity: Severity::Information, ..found.finding }.then(&next, None);
            return found;
        }
        let remedy =
            seeks_remedy.then(|| next_steps::remedy(my_file, self.theirs, self.edits, conflict)).flatten();
        let (who, they_were_first) = (&found.finding.who, came_first(self.work, other_change));
        found.finding.next =
            Some(next_steps::after_conflict(my_file.path, other_change, who, they_were_first, remedy));
        found
    }

    fn raw_finding(
        &self,
        mut finding: Finding,
        overlap: OverlapKind,
        hunks: Vec<Hunk>,
        lines: Option<&Range<u32>>,
    ) -> RawFinding {
        let other_change = &self.theirs.other_change;
        let builder =
            MessageBuilder::new(&finding.symbol, self.work, other_change, self.ledger, self.my_file.now);
        let (who, why, message) =
            (builder.who.to_owned(), builder.why.map(str::to_owned), builder.render(&overlap));
        finding.approximate = other_change.approximate;
        finding.next = Some(next_steps::after_overlap(other_change));
        finding.severity = super::between(finding.severity, Some(&self.work.lane), &other_change.lane);
        if self.work.routine {
            finding.severity = finding.severity.min(Severity::Information);
        }
        if let Some(worktree) = other_change.lane.worktree.as_ref().filter(|_| other_change.theirs.is_some())
        {
            finding.related.push(Related {
                file: worktree.file(&other_change.path).display().to_string(),
                line: hunks.first().map_or(0, |hunk| hunk.after.start) + 1,
                message: words::plain(&format!("{who}'s change, in {}", other_change.lane.name)).into_owned(),
            });
        }
        let facts = hunks
            .iter()
            .fold(0u64, |facts, hunk| facts.rotate_left(7) ^ hunk.hash ^ hunk.before.len() as u64);
        RawFinding {
            finding: finding
                .by(&who, &other_change.lane.name)
                .because(why.as_deref())
                .saying(&message, facts),
            lines: lines
                .map_or_else(|| hunks.iter().map(|it| self.in_my_copy(it)).collect(), |it| vec![it.clone()]),
            item: None,
            elsewhere: None,
            stale_uses: None,
            repeats_an_attempt: false,
            may_conflict: false,
            change: Some(Change { work: self.theirs.clone(), hunks, overlap }),
        }
    }
}

fn adjoin(a: &Range<u32>, b: &Range<u32>) -> bool {
    a.start <= b.end && b.start <= a.end
}
