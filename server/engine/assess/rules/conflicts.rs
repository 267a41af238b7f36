//! What another lane's work means for mine: `will-conflict`, `same-symbol` and `in-progress`.

use std::collections::{BTreeMap, HashSet};
use std::ops::Range;
use std::sync::Arc;

use crate::engine::Claims;
use crate::engine::analysis::file_work::{TheirWork, Work};
use crate::engine::assess::changed_symbols::Fate;
use crate::engine::assess::messages::{News, Speaker};
use crate::engine::assess::my_edits::{Edits, touches_among};
use crate::engine::assess::{Change, Encounter, Page};
use crate::lanes::{self, ConflictKind, Hunk};
use crate::model::{Code, Finding, Related, Severity, words};
use crate::syntax::Definition;

pub fn meet(
    page: Page,
    work: &Work,
    theirs: &Arc<TheirWork>,
    edits: &Edits,
    claims: Option<&Claims>,
) -> Vec<Encounter> {
    let meeting = Meeting { page, work, theirs, edits, claims };
    let comparison = theirs.rival.compare(page.text, &edits.hunks);
    let mut encounters = Vec::new();

    let mut unexplained = comparison.theirs;
    for conflict in &comparison.conflicts {
        let is_whole_file = !matches!(conflict.kind, ConflictKind::Lines | ConflictKind::BothAdded);
        let involved = |hunk: &mut Hunk| is_whole_file || adjoin(&meeting.in_my_copy(hunk), &conflict.lines);
        let hunks = unexplained.extract_if(.., involved).collect();
        let mut finding = page.at_lines(Code::WillConflict, Severity::Warning, &conflict.lines);
        if is_whole_file && conflict.lines.is_empty() {
            finding.symbol = page.symbol("");
        }
        encounters.push(meeting.encounter(
            finding,
            News::Conflict(conflict.kind),
            hunks,
            Some(&conflict.lines),
        ));
    }

    if page.text.is_none() {
        return encounters;
    }
    if theirs.rival.theirs.is_none() && encounters.is_empty() {
        let finding = page.at_symbol(Code::InProgress, Severity::Hint, "");
        return vec![meeting.encounter(finding, News::InProgress(Fate::Removed), Vec::new(), Some(&(0..1)))];
    }

    let mine: HashSet<_> =
        touches_among(&edits.touches, &edits.hunks, &comparison.mine).map(|it| &*it.0.name).collect();
    let mut by_symbol: BTreeMap<&str, (Fate, Vec<Hunk>)> = BTreeMap::new();
    for (touch, hunk) in touches_among(&theirs.touches, &theirs.rival.hunks, &unexplained) {
        by_symbol.entry(&touch.name).or_insert((touch.fate, Vec::new())).1.push(hunk.clone());
    }
    // In a file without symbols, that is all there is to compare.
    let is_guess = theirs.rival.approximate && page.outline.definitions.is_empty();
    for (name, (fate, hunks)) in by_symbol {
        // Everybody's imports share the top level; only a real conflict there is worth more than a hint.
        let (code, severity, news) = if (!name.is_empty() || is_guess) && mine.contains(name) {
            (Code::SameSymbol, Severity::Information, News::SameSymbol(fate))
        } else {
            (Code::InProgress, Severity::Hint, News::InProgress(fate))
        };
        let finding = meeting.place(code, severity, name, &hunks[0]);
        encounters.push(meeting.encounter(finding, news, hunks, None));
    }
    if encounters.is_empty() && theirs.rival.advice.is_some() {
        let finding = page.at_symbol(Code::InProgress, Severity::Hint, "");
        encounters.push(meeting.encounter(finding, News::InProgress(Fate::Changed), Vec::new(), None));
    }
    encounters
}

struct Meeting<'a> {
    page: Page<'a>,
    work: &'a Work,
    theirs: &'a Arc<TheirWork>,
    edits: &'a Edits,
    claims: Option<&'a Claims>,
}

impl Meeting<'_> {
    fn in_my_copy(&self, hunk: &Hunk) -> Range<u32> {
        lanes::map_lines(&self.edits.hunks, hunk.before.clone())
    }

    /// On the symbol, or where their change would land if my copy has no such symbol.
    fn place(&self, code: Code, severity: Severity, name: &str, hunk: &Hunk) -> Finding {
        let lines = self.in_my_copy(hunk);
        let near = |it: &&Definition| it.lines.start <= lines.start && lines.start <= it.lines.end;
        let Some(definition) = self.page.outline.named(name).find(near).or(self.page.definition(name)) else {
            // Something new goes between symbols, so it stands at the end of the line above.
            let line = lines.start.saturating_sub(u32::from(lines.is_empty()));
            let finding = self.page.at_lines(code, severity, &(line..line + 1));
            return Finding { symbol: self.page.symbol(name), ..finding };
        };
        let mut finding = self.page.at_definition(code, severity, definition);
        if self
            .page
            .version()
            .is_some_and(|mine| definition.lines.clone().any(|line| mine.name_at(line) != name))
        {
            // A change to a class's own lines says nothing about its methods.
            (finding.line, finding.end_line) = (definition.name_line + 1, definition.name_line + 1);
        }
        finding
    }

    fn encounter(
        &self,
        mut finding: Finding,
        news: News,
        hunks: Vec<Hunk>,
        lines: Option<&Range<u32>>,
    ) -> Encounter {
        let rival = &self.theirs.rival;
        let speaker = Speaker::new(&finding.symbol, self.work, rival, self.claims, self.page.now);
        let (who, why, message) =
            (speaker.who.to_owned(), speaker.why.map(str::to_owned), speaker.tell(&news));
        finding.approximate = rival.approximate;
        if rival.lane.bot || self.work.routine {
            finding.severity = finding.severity.min(Severity::Information);
        }
        if let Some(worktree) = rival.lane.worktree.as_ref().filter(|_| rival.theirs.is_some()) {
            finding.related.push(Related {
                file: worktree.file(&rival.path).display().to_string(),
                line: hunks.first().map_or(0, |hunk| hunk.after.start) + 1,
                message: words::plain(&format!("{who}'s change, in {}", rival.lane.name)).into_owned(),
            });
        }
        let facts = hunks
            .iter()
            .fold(0u64, |facts, hunk| facts.rotate_left(7) ^ hunk.hash ^ hunk.before.len() as u64);
        Encounter {
            finding: finding.by(&who, &rival.lane.name).saying(&message, facts),
            lines: lines
                .map_or_else(|| hunks.iter().map(|it| self.in_my_copy(it)).collect(), |it| vec![it.clone()]),
            why,
            item: None,
            elsewhere: None,
            change: Some(Change { work: self.theirs.clone(), hunks, news }),
        }
    }
}

fn adjoin(a: &Range<u32>, b: &Range<u32>) -> bool {
    a.start <= b.end && b.start <= a.end
}
