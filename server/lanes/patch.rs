//! A text as its difference from another, small enough to cache for hundreds of lanes.

use std::ops::Range;
use std::sync::Arc;

use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64;

use super::merge::splice;
use super::{Hunk, Text, diff};

#[derive(Debug, Serialize, Deserialize)]
pub(super) struct Patch {
    pub hunks: Vec<Hunk>,
    new_lines: Vec<Vec<u8>>,
    /// Of the text that it leads to.
    pub hash: u128,
    pub stands_in: bool,
}

impl Patch {
    pub fn between(before: &Text, after: &Text) -> Arc<Self> {
        let hunks = diff(before, after);
        let new_lines = hunks.iter().map(|hunk| after.lines(hunk.after.clone()).to_vec()).collect();
        Arc::new(Self { hunks, new_lines, hash: after.hash(), stands_in: after.stands_in() })
    }

    /// Takes the hunks as given, where a diff might cut them elsewhere.
    pub fn of_edits(
        before: &Text,
        edits: impl Iterator<Item = (Range<u32>, Vec<u8>)>,
        stands_in: bool,
    ) -> Arc<Self> {
        let (mut patch, mut ends) =
            (Self { hunks: Vec::new(), new_lines: Vec::new(), hash: 0, stands_in }, (0, 0));
        for (replaced, lines) in edits {
            let start = ends.1 + (replaced.start - ends.0);
            ends = (replaced.end, start + lines.split_inclusive(|&byte| byte == b'\n').count() as u32);
            patch.hunks.push(Hunk { before: replaced, after: start..ends.1, hash: xxh3_64(&lines) });
            patch.new_lines.push(lines);
        }
        patch.hash = Text::normal(patch.apply(before)).hash();
        Arc::new(patch)
    }

    pub fn apply(&self, before: &Text) -> Vec<u8> {
        splice(
            before,
            self.hunks.iter().zip(&self.new_lines).map(|(hunk, lines)| (hunk.before.clone(), &lines[..])),
        )
    }
}
