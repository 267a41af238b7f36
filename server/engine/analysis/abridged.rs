//! Texts without the bodies of functions that a change leaves alone, which are several times quicker to parse.

use std::collections::HashSet;
use std::ops::Range;

use super::outlines;
use super::summaries::Summaries;
use crate::lanes::{self, Change, Text};
use crate::model::RepoPath;
use crate::syntax::Language;
use crate::syntax::bodies::{self, Body};

impl Summaries<'_> {
    /// The same change, with the same lines emptied on both sides. Line numbers stay as they are.
    pub(super) fn abridged(self, change: &Change) -> Change {
        let (Some(before), Some(after)) = (&change.before, &change.after) else { return change.clone() };
        let mut bodies = self.bodies(change.old_path.as_ref().unwrap_or(&change.path), before);
        if bodies.is_empty() {
            return change.clone();
        }
        let hunks = lanes::diff(before, after);
        bodies.retain(|Body { function, .. }| {
            let next = hunks.get(hunks.partition_point(|hunk| hunk.before.end <= function.start));
            next.is_none_or(|hunk| function.end <= hunk.before.start)
        });
        let moved = |body: &Body| lanes::map_lines(&hunks, body.lines.clone());
        // It matters whether the file still uses a name that the change takes away.
        let rest = without(after, bodies.iter().map(moved));
        let mut lost: HashSet<_> =
            hunks.iter().flat_map(|it| words(before.lines(it.before.clone()))).collect();
        for word in words(rest.bytes()) {
            lost.remove(word);
        }
        bodies.retain(|body| {
            lost.is_empty() || !words(before.lines(body.lines.clone())).any(|it| lost.contains(it))
        });
        Change {
            before: Some(without(before, bodies.iter().map(|body| body.lines.clone()))),
            after: Some(without(after, bodies.iter().map(moved))),
            ..change.clone()
        }
    }

    /// For a file of which only the definitions and imports matter.
    pub(super) fn without_bodies(self, path: &RepoPath, text: &Text) -> Text {
        without(text, self.bodies(path, text).into_iter().map(|body| body.lines))
    }

    fn bodies(self, path: &RepoPath, text: &Text) -> Vec<Body> {
        let Some(language) = Language::of(path).filter(|_| Language::is_code(path)) else {
            return Vec::new();
        };
        let key = outlines::key(language, &[text]);
        self.cache.get("bodies", &key).unwrap_or_else(|| {
            let found = bodies::bodies(language, text.bytes());
            if !found.is_empty() {
                self.cache.put("bodies", &key, &found);
            }
            found
        })
    }
}

fn without(text: &Text, lines: impl Iterator<Item = Range<u32>>) -> Text {
    let lines: Vec<_> = lines.collect();
    let rest = (!lines.is_empty()).then(|| bodies::without_lines(text.bytes(), &lines));
    rest.and_then(|rest| Text::new(rest).ok()).unwrap_or_else(|| text.clone())
}

fn words(code: &[u8]) -> impl Iterator<Item = &[u8]> {
    code.split(|byte| !byte.is_ascii_alphanumeric() && *byte != b'_').filter(|word| !word.is_empty())
}
