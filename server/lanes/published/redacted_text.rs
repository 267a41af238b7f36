//! A teammate's file without its text: their base, with one line in place of each hunk's new lines.
//!
//! Git's verdict depends only on where the hunks are and on whether both sides wrote the same, so such a
//! text can be compared like any other. Where I have written the same, it holds the real lines.

use std::ops::Range;

use super::import::Teammate;
use crate::lanes::compare::side::{CurrentFile, Side};
use crate::lanes::diff;
use crate::lanes::git::objects::Id;
use crate::lanes::history::fork_point::LandsOn;
use crate::lanes::text::merge::regions;
use crate::lanes::text::patch::Patch;
use crate::lanes::{Hunk, Lane, LaneSnapshot, Text, map_lines};
use crate::model::ledger::{FileKind, HunkSymbol, PublishedDiff, PublishedFile, PublishedHunk};
use crate::model::{RepoPath, Result, Time, limits, words};

/// What the hashes of one file's hunks are keyed with: its base, or for a new file the tree of the fork.
/// Whoever has the repository knows it, and a server does not.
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

/// A delta whose base this clone has.
struct RedactedDiff<'a> {
    base: Text,
    published_hunks: &'a [PublishedHunk],
    hash_key: HunkHashKey,
}

impl LaneSnapshot {
    /// A teammate's side of a file. Lines that one of `known_texts` has too are given in full.
    pub(crate) fn published_side(
        &self,
        lane: &Lane,
        teammate: &Teammate,
        origin: &RepoPath,
        known_texts: &[&Text],
    ) -> Result<Side> {
        let (objects, file_history) = (&self.repo.objects, self.file_history(&lane.fork_info, origin)?);
        let start = objects.text_of(file_history.start)?;
        let (path, now) = (origin.clone(), CurrentFile::committed(start.clone()));
        let mut side =
            Side { file_history, start, committed: None, path, is_renamed: false, is_converted: false, now };
        let Some(file) = teammate.file(origin).filter(|file| file.origin() == origin) else {
            return Ok(side);
        };

        let unpushed = teammate.unpushed(file);
        let delta = unpushed.unwrap_or(&file.own);
        let later = self.later_versions(lane, teammate, file, delta)?;
        let text = match self.redacted(teammate, file, delta) {
            _ if file.form == FileKind::Deleted && later.contains(&None) => return Ok(side),
            Some(redacted) => {
                if unpushed.is_none() {
                    side.start = delta.base.is_some().then(|| redacted.base.clone());
                }
                let committed = objects.text_of(side.file_history.tip)?;
                let known_texts: Vec<_> = known_texts.iter().copied().chain(&committed).collect();
                let text = redacted.text(&later, &known_texts, file.form == FileKind::Binary);
                // All of it has landed or been pushed since, and is reported there.
                if !delta.hunks.is_empty() && text == redacted.base && unpushed.is_none() {
                    side.now.text = side.start.clone();
                    return Ok(side);
                }
                text
            }
            None => approximate_text(&side.start.clone().unwrap_or_default(), &file.own.hunks),
        };
        let text = (file.form != FileKind::Deleted).then_some(text);
        side.now = CurrentFile {
            state: file.state,
            changed_at: Some(file.changed_at),
            ..CurrentFile::committed(text)
        };
        side.path = file.path.clone();
        side.is_renamed = file.old_path.is_some() && !side.file_history.move_has_landed;
        side.is_converted = file.form == FileKind::Converted;
        Ok(side)
    }

    /// Whether the lane changed a version of this file that this clone does not have.
    pub fn is_approximate(&self, lane: &Lane, path: &RepoPath) -> bool {
        let Some(teammate) = &lane.teammate else { return false };
        let Some(file) = teammate.file(path) else { return false };
        self.redacted(teammate, file, teammate.unpushed(file).unwrap_or(&file.own)).is_none()
    }

    /// The symbols that a teammate's `hunks` against `base` change, each with its hunk's place among them.
    /// `None` for any other lane, whose text can be parsed instead.
    pub fn labels<'a>(
        &self,
        lane: &'a Lane,
        path: &RepoPath,
        base: &Text,
        hunks: &[Hunk],
    ) -> Option<Vec<(usize, &'a HunkSymbol)>> {
        let teammate = lane.teammate.as_ref()?;
        let file = teammate.file(path)?;
        let unpushed = file.unpushed.as_ref().and_then(|delta| self.redacted(teammate, file, delta));
        let redacted = unpushed
            .filter(|redacted| redacted.base == *base)
            .or_else(|| self.redacted(teammate, file, &file.own));
        let base_changes = redacted.as_ref().map(|redacted| diff(&redacted.base, base));
        let mut labels = Vec::new();
        for published_hunk in
            redacted.as_ref().map_or(&file.own.hunks[..], |redacted| redacted.published_hunks)
        {
            let lines = base_changes.as_ref().map_or_else(
                || approximate_lines(base, published_hunk),
                |it| map_lines(it, published_hunk.before()),
            );
            let first = hunks.partition_point(|hunk| hunk.before.end < lines.start);
            let near = (first..hunks.len()).take_while(|&index| hunks[index].before.start <= lines.end);
            for index in near.take(limits::PUBLISHED_HUNK_SPREAD_MAX) {
                labels.extend(published_hunk.symbols.iter().map(|label| (index, label)));
            }
        }
        labels.sort_by_key(|&(index, _)| index);
        Some(labels)
    }

    /// The files in which a teammate has work that has not landed, with both names of a renamed one.
    pub(crate) fn published_paths(&self, lane: &Lane, teammate: &Teammate) -> Vec<RepoPath> {
        let has_work = |file: &&PublishedFile| {
            self.published_side(lane, teammate, file.origin(), &[]).map_or(true, |side| side.has_work())
        };
        let files = teammate.published.work.files.iter().filter(has_work);
        let mut paths: Vec<_> = files.flat_map(|file| [file.origin(), &file.path]).cloned().collect();
        paths.sort();
        paths.dedup();
        paths
    }

    fn redacted<'a>(
        &self,
        teammate: &Teammate,
        file: &PublishedFile,
        delta: &'a PublishedDiff,
    ) -> Option<RedactedDiff<'a>> {
        let objects = &self.repo.objects;
        let base = match delta.base {
            Some(_) => objects.text(self.base_of(file, delta)?).ok()?,
            None => Text::default(),
        };
        let fits = delta.hunks.last().is_none_or(|last| last.before().end <= base.line_count());
        let fork_tree = objects.tree_of(Id::parse(&teammate.published.work.fork)).ok().flatten();
        fits.then(|| RedactedDiff {
            hash_key: HunkHashKey::new(&base, fork_tree),
            base,
            published_hunks: &delta.hunks,
        })
    }

    /// A published id does not say whether it is a submodule's, so my own commit has to.
    fn base_of(&self, file: &PublishedFile, delta: &PublishedDiff) -> Option<Id> {
        let mut base = Id::parse(delta.base.as_deref()?)?;
        let mine = || self.repo.objects.blob(self.me.fork_info.tip(), file.origin()).ok().flatten();
        base.is_submodule = file.form != FileKind::Text && mine().is_some_and(|mine| mine.is_submodule);
        Some(base)
    }

    /// What the trunk and their branch have made of the file since the base. A lane that its owner has
    /// not published again may have landed meanwhile.
    fn later_versions(
        &self,
        lane: &Lane,
        teammate: &Teammate,
        file: &PublishedFile,
        delta: &PublishedDiff,
    ) -> Result<Vec<Option<Text>>> {
        let objects = &self.repo.objects;
        let mut blobs = Vec::new();
        if let LandsOn::Trunk(_, trunk) = lane.fork_info.lands_on
            && objects.blob(Some(trunk), &file.path)? != objects.blob(lane.fork_info.fork(), &file.path)?
        {
            let begun = file.since.max(Time::now() - limits::RETENTION) - limits::LEASE_MAX;
            let since = lane.fork_info.forked_at.max(begun);
            let base = self.base_of(file, &file.own);
            let versions = self.repo.trunk_versions(trunk, &file.path, since)?;
            blobs.extend(versions.into_iter().take_while(|&blob| blob != base));
        }
        for &tip in &teammate.later_pushes {
            blobs.push(objects.blob(Some(tip), &file.path)?);
        }
        blobs.retain(|&blob| blob != self.base_of(file, delta));
        blobs.into_iter().map(|blob| objects.text_of(blob)).collect()
    }
}

impl RedactedDiff<'_> {
    /// Leaves out the hunks that one of the `later` versions holds.
    fn text(&self, later: &[Option<Text>], known_texts: &[&Text], is_binary: bool) -> Text {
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

    /// The hunks, by their places, whose new lines `other` has at the same spot, with where it has them.
    fn shared_with(&self, other: &Text) -> Vec<(usize, Range<u32>)> {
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

/// Without their base, their hunks are only noted in mine, about where they stand in theirs.
fn approximate_text(base: &Text, published_hunks: &[PublishedHunk]) -> Text {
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

fn approximate_lines(base: &Text, published_hunk: &PublishedHunk) -> Range<u32> {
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
