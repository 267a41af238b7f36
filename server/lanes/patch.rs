//! A text as its difference from another, small enough to cache for hundreds of lanes.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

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

    pub fn apply(&self, before: &Text) -> Vec<u8> {
        splice(
            before,
            self.hunks.iter().zip(&self.new_lines).map(|(hunk, lines)| (hunk.before.clone(), &lines[..])),
        )
    }
}
