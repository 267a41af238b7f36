//! The pairs of equal lines that a diff algorithm has chosen.

use std::ops::Range;

use gix::diff::blob::{Algorithm, Diff, InternedInput, Token};

/// A range of lines in each text.
#[derive(Clone)]
pub(super) struct Span {
    pub old: Range<usize>,
    pub new: Range<usize>,
}

pub(super) struct Matches<'a> {
    old: &'a [Token],
    new: &'a [Token],
    distinct_lines: u32,
    /// For each new line, the number of its old line. It is past the end if there is none.
    partners: Vec<Token>,
    diff: Diff,
}

impl<'a> Matches<'a> {
    pub fn none<T>(input: &'a InternedInput<T>) -> Self {
        let (old, new) = (&input.before[..], &input.after[..]);
        let partners = vec![Token(old.len() as u32); new.len()];
        Self { old, new, distinct_lines: input.interner.num_tokens(), partners, diff: Diff::default() }
    }

    pub fn add(&mut self, equal: Span) {
        equal.old.zip(equal.new).for_each(|(old, new)| self.partners[new] = Token(old as u32));
    }

    /// Git's other algorithms fall back on Myers where they find nothing to go by.
    pub fn add_by_myers(&mut self, span: Span) {
        let Self { old, new, distinct_lines, partners, diff } = self;
        diff.compute_with(Algorithm::Myers, &old[span.old.clone()], &new[span.new.clone()], *distinct_lines);
        let old = span.old.zip(0..).filter(|&(_, line)| !diff.is_removed(line));
        let new = span.new.zip(0..).filter(|&(_, line)| !diff.is_added(line));
        old.zip(new).for_each(|((old, _), (new, _))| partners[new] = Token(old as u32));
    }

    /// A `Diff` cannot be built from matches, only computed. So it is computed from two made-up texts in which only the
    /// matched lines are equal.
    pub fn into_diff(mut self) -> Diff {
        let count = self.old.len() as u32;
        let numbers: Vec<_> = (0..count).map(Token).collect();
        self.diff.compute_with(Algorithm::Myers, &numbers, &self.partners, count + 1);
        self.diff
    }
}
