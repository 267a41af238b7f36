//! The histogram diff, with git's choices among equally good answers.
//!
//! The library's own version first trims what the texts have in common, and so at times places a
//! change elsewhere than git does, which turns a conflict into a clean merge or the reverse.

use gix::diff::blob::{Diff, InternedInput, Token};

use super::matches::{Matches, Span};

struct Search<'a> {
    old: &'a [Token],
    new: &'a [Token],
    /// For each distinct line, how often and where first it occurs in the old part being searched.
    occurrences: Vec<(u32, u32)>,
    /// For each old line, where it next occurs.
    next: Vec<u32>,
}

enum Found {
    Run(Span),
    Nothing,
    OnlyFrequentLines,
}

const NOWHERE: u32 = u32::MAX;
/// A line that occurs more often than this says nothing about where its neighbours belong.
const MAX_CHAIN: u32 = 64;
/// The search is quadratic where nearly every other line changed. Past this many lines Myers takes over.
const EFFORT: usize = 5_000_000;

pub(crate) fn histogram<T>(input: &InternedInput<T>) -> Diff {
    let (old, new) = (&input.before[..], &input.after[..]);
    let distinct = input.interner.num_tokens();
    let mut search = Search {
        old,
        new,
        occurrences: vec![(0, NOWHERE); distinct as usize],
        next: vec![NOWHERE; old.len()],
    };
    let mut matches = Matches::none(input);
    let (mut pending, mut effort) = (vec![Span { old: 0..old.len(), new: 0..new.len() }], 0);
    while let Some(span) = pending.pop() {
        if span.old.is_empty() || span.new.is_empty() {
            continue;
        }
        effort += span.old.len() + span.new.len();
        match if effort < EFFORT { search.rarest_run(&span) } else { Found::OnlyFrequentLines } {
            Found::Run(run) => {
                pending.push(Span { old: span.old.start..run.old.start, new: span.new.start..run.new.start });
                pending.push(Span { old: run.old.end..span.old.end, new: run.new.end..span.new.end });
                matches.add(run);
            }
            Found::Nothing => {}
            Found::OnlyFrequentLines => matches.add_by_myers(span),
        }
    }
    matches.into_diff()
}

impl Search<'_> {
    fn rarest_run(&mut self, span: &Span) -> Found {
        for line in span.old.clone().rev() {
            let (count, first) = &mut self.occurrences[self.old[line].0 as usize];
            self.next[line] = std::mem::replace(first, line as u32);
            *count += 1;
        }
        let (mut found, mut best_length, mut best_count) = (Found::Nothing, 1, MAX_CHAIN + 1);
        let mut at = span.new.start;
        while at < span.new.end {
            let (count, mut candidate) = self.occurrences[self.new[at].0 as usize];
            if count > 0 && matches!(found, Found::Nothing) {
                found = Found::OnlyFrequentLines;
            }
            let mut resume = at + 1;
            let is_rare_enough = count <= best_count;
            while is_rare_enough && candidate != NOWHERE {
                let run = self.run_through(span, candidate as usize, at);
                let counts = self.old[run.old.clone()].iter().map(|line| self.occurrences[line.0 as usize].0);
                let rarest = if count == 1 { 1 } else { counts.min().unwrap_or(count) };
                resume = resume.max(run.new.end);
                while (candidate as usize) < run.old.end {
                    candidate = self.next[candidate as usize];
                }
                if run.old.len() > best_length || rarest < best_count {
                    (best_length, best_count) = (run.old.len(), rarest);
                    found = Found::Run(run);
                }
            }
            at = resume;
        }
        self.old[span.old.clone()].iter().for_each(|line| self.occurrences[line.0 as usize] = (0, NOWHERE));
        if best_count > MAX_CHAIN && matches!(found, Found::Run(_)) {
            Found::OnlyFrequentLines
        } else {
            found
        }
    }

    /// The equal lines around one pair of equal lines.
    fn run_through(&self, span: &Span, old: usize, new: usize) -> Span {
        let earlier =
            self.old[span.old.start..old].iter().rev().zip(self.new[span.new.start..new].iter().rev());
        let later = self.old[old..span.old.end].iter().zip(&self.new[new..span.new.end]);
        let (back, on) =
            (earlier.take_while(|(a, b)| a == b).count(), later.take_while(|(a, b)| a == b).count());
        Span { old: old - back..old + on, new: new - back..new + on }
    }
}
