//! Finds what differs between two texts, and moves offsets from the old one to the new.

use gix::diff::blob::{Algorithm, Diff, InternedInput};

use crate::syntax::text::{self, Lines, Span};

/// The edits are sorted, and no two overlap or adjoin.
pub struct Edits(Vec<Edit>);

struct Edit {
    old: Span,
    new: Span,
}

/// A difference of at most this many bytes is one edit, and may be somebody typing.
const TYPED_BYTES_MAX: usize = 120;

impl Edits {
    pub fn between(old: &[u8], new: &[u8]) -> Self {
        let whole = Edit { old: 0..old.len(), new: 0..new.len() }.narrowed(old, new);
        if whole.old.len().min(whole.new.len()) <= TYPED_BYTES_MAX {
            return Self(vec![whole]);
        }
        let (before, after) = (&old[whole.old.clone()], &new[whole.new.clone()]);
        let starts = |text: &[u8], offset: usize| -> Vec<usize> {
            Lines::of(text)
                .spans(text)
                .map(|line| line.start)
                .chain([text.len()])
                .map(|at| at + offset)
                .collect()
        };
        let (old_starts, new_starts) = (starts(before, whole.old.start), starts(after, whole.new.start));
        let diff = Diff::compute(Algorithm::Myers, &InternedInput::new(before, after));
        let edits = diff.hunks().map(|hunk| Edit {
            old: old_starts[hunk.before.start as usize]..old_starts[hunk.before.end as usize],
            new: new_starts[hunk.after.start as usize]..new_starts[hunk.after.end as usize],
        });
        Self(edits.map(|edit| edit.narrowed(old, new)).collect())
    }

    /// Whether this is one small edit that adds or removes at most one line.
    pub fn is_typing(&self, old: &[u8], new: &[u8]) -> bool {
        let small = |code: &[u8]| code.len() <= TYPED_BYTES_MAX && !code.trim_ascii().contains(&b'\n');
        matches!(&self.0[..], [edit] if small(&old[edit.old.clone()]) && small(&new[edit.new.clone()]))
    }

    /// The lines of the new text that differ.
    pub fn changed_lines(&self, new: &[u8]) -> Vec<Span> {
        text::joined(self.0.iter().map(|edit| text::whole_lines(new, &edit.new)).collect())
    }

    /// Whether an edit replaces any of `span`.
    pub fn alter(&self, span: &Span) -> bool {
        let next = self.0.partition_point(|edit| edit.old.end <= span.start);
        self.0.get(next).is_some_and(|edit| edit.old.start < span.end)
    }

    /// Where a span is now. It takes in what is inserted at its end, but not at its start.
    pub fn moved(&self, span: &Span) -> Span {
        let end = self.moved_offset(span.end, |edit| edit.new.end);
        self.moved_offset(span.start, |edit| edit.new.start).min(end)..end
    }

    fn moved_offset(&self, at: usize, if_replaced: fn(&Edit) -> usize) -> usize {
        match self.0[..self.0.partition_point(|edit| edit.old.start <= at)].last() {
            None => at,
            Some(edit) if at >= edit.old.end => at - edit.old.end + edit.new.end,
            Some(edit) if at == edit.old.start => edit.new.start,
            Some(edit) => if_replaced(edit),
        }
    }
}

impl Edit {
    /// Leaves out what both sides start and end with.
    fn narrowed(self, old: &[u8], new: &[u8]) -> Self {
        // Comparing blocks first lets `memcmp` do most of the work.
        const BLOCK: usize = 256;
        let (old, new) = (&old[self.old.clone()], &new[self.new.clone()]);
        let head = BLOCK * alike(old.chunks_exact(BLOCK), new.chunks_exact(BLOCK));
        let head = head + alike(old[head..].iter(), new[head..].iter());
        let (old, new) = (&old[head..], &new[head..]);
        let tail = BLOCK * alike(old.rchunks_exact(BLOCK), new.rchunks_exact(BLOCK));
        let tail = tail + alike(old.iter().rev().skip(tail), new.iter().rev().skip(tail));
        Self {
            old: self.old.start + head..self.old.end - tail,
            new: self.new.start + head..self.new.end - tail,
        }
    }
}

fn alike<T: PartialEq>(one: impl Iterator<Item = T>, other: impl Iterator<Item = T>) -> usize {
    one.zip(other).take_while(|(one, other)| one == other).count()
}
