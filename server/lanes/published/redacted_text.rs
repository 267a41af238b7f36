//! A teammate's file without its text: their base, with one placeholder line in place of each hunk's new lines.
//!
//! Whether git conflicts depends only on where the hunks are and on whether both sides wrote the same, so such a text
//! can be compared like any other. Where I have written the same lines, it holds the real ones.

use std::ops::Range;

use crate::lanes::git::objects::Id;
use crate::lanes::text::Text;
use crate::lanes::text::diff::{Hunk, diff};
use crate::lanes::text::merge::regions;
use crate::lanes::text::patch::Patch;
use crate::model::ledger::PublishedHunk;
use crate::model::words;

/// The key for the hashes of one file's hunks. It is derived from the file's base, or for a new file from the fork's
/// tree, so that anyone with the repository knows it and a team server does not.
pub(crate) struct HunkHashKey([u8; 32]);

impl HunkHashKey {
    pub fn new(base: &Text, fork_tree: Option<Id>) -> Self {
        let tree = fork_tree.map(Id::to_git);
        let material = match &tree {
            Some(tree) if base.bytes().is_empty() || base.is_placeholder() => tree.as_bytes(),
            _ => base.bytes(),
        };
        Self(blake3::derive_key("elbow hunk", material))
    }

    pub fn hash(&self, lines: &[u8]) -> u16 {
        let [first, second, ..] = *blake3::keyed_hash(&self.0, lines).as_bytes();
        u16::from_le_bytes([first, second])
    }
}

/// A published diff whose base this clone has.
pub(crate) struct RedactedDiff<'a> {
    pub base: Text,
    pub published_hunks: &'a [PublishedHunk],
    pub hash_key: HunkHashKey,
}

impl RedactedDiff<'_> {
    /// Rebuilds their text. A hunk that one of the `later` versions already has is left out. A hunk that one of
    /// `known_texts` has gets its real lines, and any other gets a placeholder line.
    pub(crate) fn text(&self, later: &[Option<Text>], known_texts: &[&Text], is_binary: bool) -> Text {
        let mut is_gone = vec![false; self.published_hunks.len()];
        for version in later.iter().flatten() {
            self.shared_with(version).iter().for_each(|&(index, _)| is_gone[index] = true);
        }
        let mut known: Vec<Option<&[u8]>> = vec![None; self.published_hunks.len()];
        for known_text in known_texts {
            for (index, lines) in self.shared_with(known_text) {
                known[index] = Some(known_text.lines(lines));
            }
        }
        let kept = self.published_hunks.iter().zip(known).zip(is_gone).filter(|(_, is_gone)| !is_gone);
        let edits = kept.map(|((published_hunk, known), _)| {
            let lines = match known {
                Some(lines) => lines.to_vec(),
                None if published_hunk.added == 0 => Vec::new(),
                None => placeholder_line(
                    &self.base,
                    published_hunk,
                    words::count(published_hunk.added as usize, "line"),
                ),
            };
            (published_hunk.before(), lines)
        });
        Text::patched(&self.base, &Patch::of_edits(&self.base, edits, is_binary))
    }

    /// The published hunks that `other` has made too. Each is given as its index, and the range of its lines in
    /// `other`.
    pub fn shared_with(&self, other: &Text) -> Vec<(usize, Range<u32>)> {
        let mut theirs: Vec<Hunk> = Vec::new();
        for published_hunk in self.published_hunks {
            theirs.push(Hunk::following(theirs.last(), published_hunk.before(), published_hunk.added, 0));
        }
        let ours = diff(&self.base, other);
        let (mut shared, mut passed) = (Vec::new(), 0);
        for region in regions(&ours, &theirs) {
            let (here, there) = (region.lines_after(region.ours), region.lines_after(region.theirs));
            let indices = passed..passed + region.theirs.len();
            passed = indices.end;
            if !region.is_contested() || here.len() != there.len() {
                continue;
            }
            let moved = |line: u32| line - there.start + here.start;
            let found = indices
                .map(|index| (index, moved(theirs[index].after.start)..moved(theirs[index].after.end)));
            let found: Vec<_> = found.collect();
            let is_same = |(index, lines): &(usize, Range<u32>)| {
                self.hash_key.hash(other.lines(lines.clone())) == self.published_hunks[*index].hash
            };
            if found.iter().all(is_same) {
                shared.extend(found);
            }
        }
        shared
    }
}

/// For a teammate's base that this clone lacks: inserts a placeholder line into my `base` for each hunk, at the line
/// number that the hunk has in theirs.
pub(crate) fn approximate_text(base: &Text, published_hunks: &[PublishedHunk]) -> Text {
    let note = |published_hunk: &PublishedHunk| {
        let size = format!(
            "about here, {} in place of {}",
            words::count(published_hunk.added as usize, "line"),
            published_hunk.removed
        );
        (approximate_lines(base, published_hunk), placeholder_line(base, published_hunk, size))
    };
    Text::patched(base, &Patch::of_edits(base, published_hunks.iter().map(note), false))
}

pub(crate) fn approximate_lines(base: &Text, published_hunk: &PublishedHunk) -> Range<u32> {
    let line = published_hunk.start.min(base.line_count());
    line..line
}

/// The line that stands for a hunk. Its hash keeps different hunks different.
fn placeholder_line(base: &Text, published_hunk: &PublishedHunk, size: String) -> Vec<u8> {
    const NAMED: usize = 4;
    let symbols = published_hunk.symbols.iter().filter(|label| !label.name.is_empty());
    let names: Vec<_> = symbols.take(NAMED).map(|it| it.signature.as_deref().unwrap_or(&it.name)).collect();
    let names = if names.is_empty() { String::new() } else { format!(": {}", names.join("; ")) };
    let indent =
        base.line(published_hunk.start).iter().take_while(|byte| matches!(byte, b' ' | b'\t')).take(32);
    let line = format!(
        "‹{size}, not shared, #{:04x}{}›\n",
        published_hunk.hash,
        words::plain(&words::shortened(&names, 300))
    );
    indent.copied().chain(line.into_bytes()).collect()
}
