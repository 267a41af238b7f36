//! Line differences, placed where git's merge places them.

use std::fmt::Write;
use std::ops::Range;

use gix::diff::blob::{Algorithm, Diff, InternedInput};
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64;

use super::Text;
use super::histogram::histogram;
use super::patience::patience;

/// Lines count from 0.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Hunk {
    pub before: Range<u32>,
    pub after: Range<u32>,
    /// The hash of the new lines.
    pub hash: u64,
}

impl Hunk {
    /// The hunk that puts `added` lines in place of `before`, in a text where `previous` is the one above.
    pub(crate) fn following(previous: Option<&Self>, before: Range<u32>, added: u32, hash: u64) -> Self {
        let start =
            previous.map_or(before.start, |above| above.after.end + (before.start - above.before.end));
        Self { before, after: start..start + added, hash }
    }
}

/// The values of git's `diff.algorithm`. A merge uses the histogram diff unless that is set.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) enum DiffAlgorithm {
    #[default]
    Histogram,
    Myers,
    Minimal,
    Patience,
}

pub fn diff(before: &Text, after: &Text) -> Vec<Hunk> {
    diff_by(DiffAlgorithm::Histogram, before, after)
}

pub(crate) fn diff_by(algorithm: DiffAlgorithm, before: &Text, after: &Text) -> Vec<Hunk> {
    if before == after {
        return Vec::new();
    }
    match algorithm {
        DiffAlgorithm::Histogram => after.hunks_from(before, || compute(algorithm, before, after)),
        _ => compute(algorithm, before, after),
    }
}

fn compute(algorithm: DiffAlgorithm, before: &Text, after: &Text) -> Vec<Hunk> {
    let mut input = InternedInput::default();
    input.reserve(before.line_count(), after.line_count());
    input.update_before((0..before.line_count()).map(|line| before.lines(line..line + 1)));
    input.update_after((0..after.line_count()).map(|line| after.lines(line..line + 1)));
    let mut diff = match algorithm {
        DiffAlgorithm::Histogram => histogram(&input),
        DiffAlgorithm::Myers => Diff::compute(Algorithm::Myers, &input),
        DiffAlgorithm::Minimal => Diff::compute(Algorithm::MyersMinimal, &input),
        DiffAlgorithm::Patience => patience(&input),
    };
    diff.postprocess_no_heuristic(&input);
    diff.hunks()
        .map(|hunk| Hunk {
            hash: xxh3_64(after.lines(hunk.after.clone())),
            before: hunk.before,
            after: hunk.after,
        })
        .collect()
}

/// Maps a range of lines in the old text to the new text. A range that reaches into a hunk grows to cover all of it,
/// unless the hunk adds as many lines as it removes.
pub fn map_lines(hunks: &[Hunk], before: Range<u32>) -> Range<u32> {
    let map = |line: u32, passed: usize, inside: fn(&Hunk) -> u32| match hunks.get(passed) {
        Some(hunk) if hunk.before.start < line && hunk.before.len() != hunk.after.len() => inside(hunk),
        _ => hunks[..passed]
            .last()
            .map_or(line, |hunk| (line - hunk.before.end).saturating_add(hunk.after.end)),
    };
    let passed = hunks.partition_point(|hunk| hunk.before.end <= before.start);
    let start = map(before.start, passed, |hunk| hunk.after.start);
    if before.is_empty() {
        return start..start;
    }
    let passed =
        hunks.partition_point(|hunk| hunk.before.end <= before.end && hunk.before.start < before.end);
    start..map(before.end, passed, |hunk| hunk.after.end)
}

/// The `@@` sections of a patch that holds `hunks`, which may be only some of the differences.
pub fn unified(before: &Text, after: &Text, hunks: &[Hunk]) -> String {
    const CONTEXT: u32 = 3;
    let mut patch = String::new();
    let mut rest = hunks;
    while let Some(first) = rest.first() {
        let is_near = |pair: &[Hunk]| {
            let gap = pair[0].before.end..pair[1].before.start;
            gap.len() <= 2 * CONTEXT as usize
                && before.lines(gap) == after.lines(pair[0].after.end..pair[1].after.start)
        };
        let (section, later) = rest.split_at(1 + rest.windows(2).take_while(|pair| is_near(pair)).count());
        let last = section.last().unwrap_or(first);
        // Context ends where a hunk that was left out begins.
        let same = |old: u32, new: u32| {
            old < before.line_count() && before.lines(old..old + 1) == after.lines(new..new + 1)
        };
        let lead = (1..=CONTEXT.min(first.before.start).min(first.after.start))
            .take_while(|back| same(first.before.start - back, first.after.start - back))
            .count() as u32;
        let trail =
            (0..CONTEXT).take_while(|on| same(last.before.end + on, last.after.end + on)).count() as u32;
        let old = first.before.start - lead..last.before.end + trail;
        let new = first.after.start - lead..last.after.end + trail;
        let span =
            |lines: &Range<u32>| format!("{},{}", lines.start + u32::from(!lines.is_empty()), lines.len());
        let _ = writeln!(patch, "@@ -{} +{} @@", span(&old), span(&new));
        let mut line = old.start;
        for hunk in section {
            write_lines(&mut patch, ' ', before, line..hunk.before.start);
            write_lines(&mut patch, '-', before, hunk.before.clone());
            write_lines(&mut patch, '+', after, hunk.after.clone());
            line = hunk.before.end;
        }
        write_lines(&mut patch, ' ', before, line..old.end);
        rest = later;
    }
    patch
}

fn write_lines(patch: &mut String, sign: char, text: &Text, lines: Range<u32>) {
    for line in lines {
        let _ = writeln!(patch, "{sign}{}", String::from_utf8_lossy(text.line(line)));
        if !text.lines(line..line + 1).ends_with(b"\n") {
            patch.push_str("\\ No newline at end of file\n");
        }
    }
}
