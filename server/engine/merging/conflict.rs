//! Git's merge of one file as a series of parts, and a way to keep both changes where they conflict.

use std::collections::{HashMap, HashSet};
use std::ops::Range;

use gix::bstr::ByteSlice;

use super::nesting::{self, Edit, indentation};
use super::tokens;
use crate::lanes::{self, Hunk, Region, Text};
use crate::model::limits;

/// The three texts of a merge.
#[derive(Clone)]
pub struct Versions {
    pub base: Text,
    pub ours: Text,
    pub theirs: Text,
}

pub enum Part<'a> {
    Clean(&'a [u8]),
    Conflict(Conflict<'a>),
}

/// Lines that git's merge cannot settle.
pub struct Conflict<'a> {
    /// Where it stands in each version, counted from 0.
    pub base_lines: Range<u32>,
    pub our_lines: Range<u32>,
    pub their_lines: Range<u32>,
    versions: &'a Versions,
    our_hunks: Vec<Hunk>,
    their_hunks: Vec<Hunk>,
}

enum NotByLines {
    Overlap,
    WrongBlock,
}

impl Versions {
    /// Whether a version is binary, too large or a submodule, and so has no lines to merge.
    pub fn has_placeholder(&self) -> bool {
        [&self.base, &self.ours, &self.theirs].iter().any(|text| text.is_placeholder())
    }

    pub fn parts(&self) -> Vec<Part<'_>> {
        let (ours, theirs) = (lanes::diff(&self.base, &self.ours), lanes::diff(&self.base, &self.theirs));
        let (mut parts, mut next) = (Vec::new(), 0);
        for region in lanes::regions(&ours, &theirs) {
            parts.push(Part::Clean(self.base.lines(next..region.base.start)));
            next = region.base.end;
            parts.push(self.part(&region));
        }
        parts.push(Part::Clean(self.base.lines(next..self.base.line_count())));
        parts
    }

    /// The conflict on these lines of ours, for a caller that has each side's difference from the base.
    pub fn conflict_at(
        &self,
        ours: &[Hunk],
        theirs: &[Hunk],
        our_lines: &Range<u32>,
    ) -> Option<Conflict<'_>> {
        let is_there = |it: &Region| it.is_contested() && it.lines_after(it.ours) == *our_lines;
        match self.part(&lanes::regions(ours, theirs).find(is_there)?) {
            Part::Conflict(conflict) => Some(conflict),
            Part::Clean(_) => None,
        }
    }

    fn part(&self, region: &Region) -> Part<'_> {
        let [our_lines, their_lines] = [region.ours, region.theirs].map(|hunks| region.lines_after(hunks));
        if region.ours.is_empty() {
            return Part::Clean(self.theirs.lines(their_lines));
        }
        if region.theirs.is_empty() || region.is_agreed(&self.ours, &self.theirs) {
            return Part::Clean(self.ours.lines(our_lines));
        }
        Part::Conflict(Conflict {
            base_lines: region.base.clone(),
            our_lines,
            their_lines,
            versions: self,
            our_hunks: region.ours.to_vec(),
            their_hunks: region.theirs.to_vec(),
        })
    }
}

impl<'a> Conflict<'a> {
    pub fn base(&self) -> &'a [u8] {
        self.versions.base.lines(self.base_lines.clone())
    }

    pub fn ours(&self) -> &'a [u8] {
        self.versions.ours.lines(self.our_lines.clone())
    }

    pub fn theirs(&self) -> &'a [u8] {
        self.versions.theirs.lines(self.their_lines.clone())
    }

    /// The lines with both sides' changes in them, if the changes do not contradict each other.
    pub fn keep_both(&self) -> Option<Vec<u8>> {
        let (base, ours, theirs) = (self.base(), self.ours(), self.theirs());
        if [base, ours, theirs].iter().any(|text| text.len() > limits::CONFLICT_BYTES_MAX)
            || self.block_has_moved()
        {
            return None;
        }
        let is_sound = |merged: &Vec<u8>| {
            tokens::is_conserved(base, ours, theirs, merged) && !repeats_an_entry(ours, theirs, merged)
        };
        // Between two insertions, only whole lines tell what both sides have added.
        let including = || tokens::including_side(base, ours, theirs).filter(|_| !base.is_empty());
        including().map(<[u8]>::to_vec).filter(is_sound).or_else(|| match self.by_lines() {
            // A merge by tokens would put the same lines into the same wrong block.
            Err(NotByLines::WrongBlock) => None,
            merged => merged.ok().filter(is_sound).or_else(|| self.by_tokens().filter(is_sound)),
        })
    }

    /// Whether one side wrote its lines for a block that the other side has moved away from this place. That happens
    /// when a function is extracted, and the diff takes the new function's lines for the old one's.
    fn block_has_moved(&self) -> bool {
        let Versions { base, ours, theirs } = self.versions;
        let sides = [(ours, &self.our_lines), (theirs, &self.their_lines)];
        [sides, [sides[1], sides[0]]].into_iter().any(|[(side, lines), (other, other_lines)]| {
            let is_new =
                |line: &&[u8]| !line.trim_ascii().is_empty() && !self.base().lines().any(|it| it == *line);
            let Some(new) = side.lines(lines.clone()).lines().find(is_new) else { return false };
            let [own, others] = [side.lines(0..lines.start), other.lines(0..other_lines.start)]
                .map(|above| nesting::enclosing_lines(above, new));
            let count = |text: &Text, line: &[u8]| text.bytes().lines().filter(|it| *it == line).count();
            // A first line that the other side has rewritten, as in a rename, still opens the same block.
            own.iter()
                .any(|line| !others.contains(line) && (1..=count(other, line)).contains(&count(base, line)))
        })
    }

    fn by_tokens(&self) -> Option<Vec<u8>> {
        let (base, ours, theirs) = (self.base(), self.ours(), self.theirs());
        let cancels = comments_out(base, ours, theirs) || comments_out(base, theirs, ours);
        if base.is_empty() || cancels || tokens::both_negate(base, ours, theirs) {
            return None;
        }
        tokens::merge(base, ours, theirs)
    }

    /// Git also stops at changes that only touch, and at two insertions in one place.
    fn by_lines(&self) -> Result<Vec<u8>, NotByLines> {
        let Versions { base, ours, theirs } = self.versions;
        let our_edits = self.our_hunks.iter().map(|hunk| (&hunk.before, ours.lines(hunk.after.clone())));
        let their_edits =
            self.their_hunks.iter().map(|hunk| (&hunk.before, theirs.lines(hunk.after.clone())));
        let mut edits: Vec<_> = our_edits.chain(their_edits).collect();
        edits.sort_by_key(|(replaced, _)| (replaced.start, replaced.end));
        edits.dedup();
        let (mut merged, mut next) = (Vec::new(), self.base_lines.start);
        let mut above: Option<(&[u8], Vec<u8>)> = None;
        for same_place in edits.chunk_by(|a, b| a.0 == b.0) {
            let (replaced, new) = match *same_place {
                [(replaced, new)] => (replaced, new.to_vec()),
                [(replaced, ours), (_, theirs)] if replaced.is_empty() => (
                    replaced,
                    both_added(ours, theirs, base.lines(replaced.end..base.line_count()))
                        .ok_or(NotByLines::WrongBlock)?,
                ),
                _ => return Err(NotByLines::Overlap),
            };
            let edit = Edit { old: base.lines(replaced.clone()), new: &new };
            let touching = above.as_ref().filter(|_| replaced.start == next);
            if replaced.start < next {
                return Err(NotByLines::Overlap);
            }
            if touching.is_some_and(|(old, new)| !nesting::can_follow(Edit { old, new }, edit)) {
                return Err(NotByLines::WrongBlock);
            }
            append_lines(&mut merged, base.lines(next..replaced.start));
            append_lines(&mut merged, &new);
            (next, above) = (replaced.end, Some((base.lines(replaced.clone()), new)));
        }
        append_lines(&mut merged, base.lines(next..self.base_lines.end));
        Ok(merged)
    }
}

/// Appends whole lines, after ending a last line that lacks its line break.
pub fn append_lines(text: &mut Vec<u8>, lines: &[u8]) {
    if !lines.is_empty() && text.last().is_some_and(|&last| last != b'\n') {
        text.push(b'\n');
    }
    text.extend_from_slice(lines);
}

/// Our new lines and then theirs, unless only the other order leaves each line in its block. `below` is the rest
/// of the file. What both sides added is kept once.
fn both_added(ours: &[u8], theirs: &[u8], below: &[u8]) -> Option<Vec<u8>> {
    let (short, long) = if ours.len() < theirs.len() { (ours, theirs) } else { (theirs, ours) };
    let (short_lines, long_lines): (Vec<_>, Vec<_>) = (short.lines().collect(), long.lines().collect());
    if long_lines.starts_with(&short_lines) || long_lines.ends_with(&short_lines) {
        return Some(long.to_vec());
    }
    if let Some(heading) = nesting::leading_heading(ours).filter(|it| theirs.starts_with(it)) {
        return Some(
            [heading, &both_added(&ours[heading.len()..], &theirs[heading.len()..], below)?].concat(),
        );
    }
    let is_sound = |[upper, lower]: &[&[u8]; 2]| {
        nesting::can_follow(Edit { old: &[], new: upper }, Edit { old: &[], new: lower })
            && !nesting::opens_block_of(upper, below)
    };
    let orders = [[ours, theirs], [theirs, ours]].into_iter().filter(is_sound);
    let [upper, lower] = orders.min_by_key(|[upper, _]| nesting::ends_in_comment(upper))?;
    let written = || upper.lines().chain(lower.lines()).filter(|line| !line.trim_ascii().is_empty());
    let is_flat_list = written().all(|line| entry(line).is_some())
        && written().map(indentation).collect::<HashSet<_>>().len() == 1;
    let known: HashSet<_> = upper.lines().filter(|line| is_flat_list && !line.is_empty()).collect();
    let mut merged = upper.to_vec();
    for line in
        lower.lines_with_terminator().filter(|line| !known.contains(line.trim_end_with(|it| it == '\n')))
    {
        append_lines(&mut merged, line);
    }
    Some(merged)
}

/// Whether `side` has turned a line into a comment that `other` has changed, so that the change would be lost.
fn comments_out(base: &[u8], side: &[u8], other: &[u8]) -> bool {
    let has = |text: &[u8], line: &[u8]| text.lines().any(|it| it.trim_ascii() == line);
    side.lines().map(<[u8]>::trim_ascii).any(|line| {
        let code = ["#", "//", "--", ";"].iter().find_map(|sign| line.strip_prefix(sign.as_bytes()));
        code.map(<[u8]>::trim_ascii)
            .is_some_and(|it| !it.is_empty() && has(base, it) && !has(other, it) && !has(base, line))
    })
}

/// Whether the merge sets one key twice, as after `size = 1` and `size = 2`, or holds two drafts of the same
/// addition. Different additions may well share a few lines.
fn repeats_an_entry(ours: &[u8], theirs: &[u8], merged: &[u8]) -> bool {
    let outermost = merged.lines().filter(|line| entry(line).is_some()).map(indentation).min();
    let is_outermost = |line: &&[u8]| Some(indentation(line)) == outermost;
    let mut counts: HashMap<&[u8], [usize; 3]> = HashMap::new();
    for (version, text) in [ours, theirs, merged].into_iter().enumerate() {
        for key in text.lines().filter(is_outermost).filter_map(entry) {
            counts.entry(key).or_default()[version] += 1;
        }
    }
    let is_repeated = |key: &[u8]| counts[key][2] > counts[key][0].max(counts[key][1]).max(1);
    [ours, theirs].iter().any(|side| {
        let entries = side.lines().filter(is_outermost).filter_map(|line| Some((line, entry(line)?)));
        let repeats: Vec<_> =
            entries.map(|(line, key)| (is_repeated(key), key != line.trim_ascii())).collect();
        repeats.first().is_some_and(|&(is_repeated, _)| is_repeated)
            || repeats.contains(&(true, true))
            || 2 * repeats.iter().filter(|(is_repeated, _)| *is_repeated).count() > repeats.len()
    })
}

/// What tells a line from its siblings: its key if it sets one, else all of it. Comments, decorators and
/// closing brackets or keywords repeat by nature, and have none.
fn entry(line: &[u8]) -> Option<&[u8]> {
    let line = line.trim_ascii();
    let starts_entry = |first: &u8| first.is_ascii_alphanumeric() || b"_\"'$-".contains(first);
    if !line.first().is_some_and(starts_entry)
        || !line.iter().any(u8::is_ascii_alphanumeric)
        || line == b"end"
    {
        return None;
    }
    let key = [line.find("="), line.find(": ")].into_iter().flatten().min().map(|end| &line[..end]);
    // In `redis>=5` and `redis==4.6`, the key is the same.
    let key = key.map(|key| key.trim_end_with(|it| "<>~!".contains(it)));
    Some(key.filter(|key| !key.contains(&b'(') && !line.starts_with(b"-")).unwrap_or(line).trim_ascii())
}
