//! Two sets of changes to one text: where they overlap, and how one is applied on top of the other.

use std::ops::Range;

use super::Text;
use super::diff::{Hunk, diff, map_lines};

/// Lines of the base that hunks cover with no untouched line between them. Git merges each region
/// on its own, and conflicts when both sides changed it to different ends.
pub struct Region<'a> {
    pub ours: &'a [Hunk],
    pub theirs: &'a [Hunk],
    pub base: Range<u32>,
}

pub fn regions<'a>(mut ours: &'a [Hunk], mut theirs: &'a [Hunk]) -> impl Iterator<Item = Region<'a>> {
    std::iter::from_fn(move || {
        let start = ours.first().into_iter().chain(theirs.first()).map(|hunk| hunk.before.start).min()?;
        let (mut end, mut our_count, mut their_count) = (start, 0, 0);
        loop {
            if let Some(hunk) = ours.get(our_count).filter(|hunk| hunk.before.start <= end) {
                end = end.max(hunk.before.end);
                our_count += 1;
            } else if let Some(hunk) = theirs.get(their_count).filter(|hunk| hunk.before.start <= end) {
                end = end.max(hunk.before.end);
                their_count += 1;
            } else {
                break;
            }
        }
        Some(Region {
            ours: ours.split_off(..our_count)?,
            theirs: theirs.split_off(..their_count)?,
            base: start..end,
        })
    })
}

impl Region<'_> {
    pub fn is_contested(&self) -> bool {
        !self.ours.is_empty() && !self.theirs.is_empty()
    }

    /// Whether both sides end with the same lines here. Hashes decide, unless the two diffs cut the
    /// same change in different places.
    pub fn is_agreed(&self, ours: &Text, theirs: &Text) -> bool {
        match (self.ours, self.theirs) {
            ([], _) | (_, []) => false,
            ([our], [their]) if our.before == their.before => our.hash == their.hash,
            _ => ours.lines(self.lines_after(self.ours)) == theirs.lines(self.lines_after(self.theirs)),
        }
    }

    /// Whether both sides have one and the same hunk here.
    pub fn is_identical(&self) -> bool {
        matches!((self.ours, self.theirs), ([our], [their]) if our.before == their.before && our.hash == their.hash)
    }

    /// The region in the text that one side's `hunks` lead to.
    pub fn lines_after(&self, hunks: &[Hunk]) -> Range<u32> {
        let (Some(first), Some(last)) = (hunks.first(), hunks.last()) else { return 0..0 };
        first.after.start - (first.before.start - self.base.start)
            ..last.after.end + (self.base.end - last.before.end)
    }
}

/// Applies the change from `from` to `work` on top of `onto`, as a rebase does. Where `onto` changed the same lines,
/// `work` wins. A hunk is dropped if its position in `onto` cannot be told.
pub(crate) fn rebase_text(from: Option<&Text>, work: Option<&Text>, onto: Option<&Text>) -> Option<Text> {
    let (Some(from), Some(work), Some(onto)) = (from, work, onto) else { return work.cloned() };
    if from == work {
        return Some(onto.clone());
    }
    if from == onto || [from, work, onto].iter().any(|text| text.is_placeholder()) {
        return Some(work.clone());
    }
    let (base_changes, hunks) = (diff(from, onto), diff(from, work));
    let new = regions(&base_changes, &hunks)
        .filter(|region| !region.is_agreed(onto, work))
        .flat_map(|region| region.theirs);
    let placed = new.filter(|hunk| !has_no_position(&base_changes, &hunk.before));
    let edits =
        placed.map(|hunk| (map_lines(&base_changes, hunk.before.clone()), work.lines(hunk.after.clone())));
    Some(Text::normal(splice(onto, edits)))
}

/// Both sides' changes in one text, with conflict markers where they conflict.
pub(crate) fn merge_with_markers(base: &Text, ours: &Text, theirs: &Text) -> Text {
    let (our_hunks, their_hunks) = (diff(base, ours), diff(base, theirs));
    let merged = |region: Region| {
        let [our, their] = [(ours, region.ours), (theirs, region.theirs)]
            .map(|(text, hunks)| text.lines(region.lines_after(hunks)));
        let lines = match region.is_contested() && !region.is_agreed(ours, theirs) {
            true => [b"<<<<<<<\n", our, b"=======\n", their, b">>>>>>>\n"].concat(),
            false => if region.ours.is_empty() { their } else { our }.to_vec(),
        };
        (region.base, lines)
    };
    let edits: Vec<_> = regions(&our_hunks, &their_hunks).map(merged).collect();
    Text::normal(splice(base, edits.iter().map(|(replaced, lines)| (replaced.clone(), &lines[..]))))
}

/// `base` with those changes of `one` that `other` has made too.
pub(crate) fn common_changes(base: Option<&Text>, one: Option<&Text>, other: Option<&Text>) -> Option<Text> {
    let by_lines = |text: Option<&Text>| text.filter(|text| !text.is_placeholder()).cloned();
    let [Some(base), Some(one), Some(other)] = [base, one, other].map(by_lines) else { return base.cloned() };
    let (ours, theirs) = (diff(&base, &one), diff(&base, &other));
    let kept = regions(&ours, &theirs)
        .filter(|region| region.is_agreed(&one, &other))
        .flat_map(|region| region.ours);
    let mut edits = kept.map(|hunk| (hunk.before.clone(), one.lines(hunk.after.clone()))).peekable();
    Some(if edits.peek().is_some() { Text::normal(splice(&base, edits)) } else { base })
}

/// Whether `lines` are only part of a passage that was rewritten, so that their new position is unknown. Dropping such
/// a hunk hides nothing: the lane that made it is warned of its conflict with the trunk.
fn has_no_position(base_changes: &[Hunk], lines: &Range<u32>) -> bool {
    let next = base_changes.get(base_changes.partition_point(|hunk| hunk.before.end <= lines.start));
    next.is_some_and(|Hunk { before, after, .. }| {
        let is_inside = before.start <= lines.start && before.start < lines.end && lines.end <= before.end;
        is_inside && before != lines && before.len() != after.len()
    })
}

/// `text` with each range of lines, in order, replaced.
pub(crate) fn splice<'a>(text: &Text, edits: impl Iterator<Item = (Range<u32>, &'a [u8])>) -> Vec<u8> {
    let mut bytes = Vec::with_capacity(text.bytes().len());
    let mut push = |lines: &[u8]| {
        if !lines.is_empty() && bytes.last().is_some_and(|&last| last != b'\n') {
            bytes.push(b'\n');
        }
        bytes.extend_from_slice(lines);
    };
    let mut line = 0;
    for (replaced, lines) in edits {
        push(text.lines(line..replaced.start));
        push(lines);
        line = line.max(replaced.end);
    }
    push(text.lines(line..text.line_count()));
    bytes
}
