//! A text as its difference from another, small enough to cache for hundreds of lanes.

use std::ops::Range;
use std::sync::Arc;

use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64;

use super::Text;
use super::diff::{Hunk, diff};
use super::merge::splice;

#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct Patch {
    pub hunks: Vec<Hunk>,
    new_lines: Vec<Vec<u8>>,
    /// The hash of the patched text.
    pub hash: u128,
    pub is_placeholder: bool,
}

impl Patch {
    pub fn between(before: &Text, after: &Text) -> Arc<Self> {
        let hunks = diff(before, after);
        let new_lines = hunks.iter().map(|hunk| after.lines(hunk.after.clone()).to_vec()).collect();
        Arc::new(Self { hunks, new_lines, hash: after.hash(), is_placeholder: after.is_placeholder() })
    }

    /// Takes the hunks as given, where a diff might cut them elsewhere.
    pub fn of_edits(
        before: &Text,
        edits: impl Iterator<Item = (Range<u32>, Vec<u8>)>,
        is_placeholder: bool,
    ) -> Arc<Self> {
        let mut patch = Self { hunks: Vec::new(), new_lines: Vec::new(), hash: 0, is_placeholder };
        for (replaced, lines) in edits {
            let added = lines.split_inclusive(|&byte| byte == b'\n').count() as u32;
            patch.hunks.push(Hunk::following(patch.hunks.last(), replaced, added, xxh3_64(&lines)));
            patch.new_lines.push(lines);
        }
        patch.hash = Text::normal(patch.apply(before)).hash();
        Arc::new(patch)
    }

    /// The new lines of the hunk that has just these line numbers. Reading them needs no whole text.
    pub fn added_as(&self, lines: &Range<u32>) -> Option<&[u8]> {
        let index = self.hunks.partition_point(|hunk| hunk.after.end < lines.end);
        (self.hunks.get(index)?.after == *lines).then(|| &self.new_lines[index][..])
    }

    pub fn apply(&self, before: &Text) -> Vec<u8> {
        let edits = self.hunks.iter().zip(&self.new_lines);
        splice(before, edits.map(|(hunk, lines)| (hunk.before.clone(), &lines[..])))
    }
}
