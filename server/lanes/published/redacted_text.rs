//! A teammate's file without its text: their base, with one line in place of each hunk's new lines.
//!
//! Git's verdict depends only on where the hunks are and on whether both sides wrote the same, so such a
//! text can be compared like any other. Where I have written the same, it holds the real lines.

use std::ops::Range;

use super::import::Teammate;
use crate::lanes::compare::side::{Current, Side};
use crate::lanes::diff;
use crate::lanes::git::objects::Id;
use crate::lanes::history::fork_point::Ground;
use crate::lanes::text::merge::regions;
use crate::lanes::text::patch::Patch;
use crate::lanes::{Hunk, Lane, Survey, Text, map_lines};
use crate::model::ledger::{Delta, FileWork, Form, Label, Sketch};
use crate::model::{RepoPath, Result, Time, limits, words};

/// What the hashes of one file's hunks are keyed with: its base, or for a new file the tree of the fork.
/// Whoever has the repository knows it, and a server does not.
pub(crate) struct Secret([u8; 32]);

impl Secret {
    pub fn new(base: &Text, fork_tree: Option<Id>) -> Self {
        let tree = fork_tree.map(Id::to_git);
        let material = match &tree {
            Some(tree) if base.bytes().is_empty() || base.stands_in() => tree.as_bytes(),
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
struct Veil<'a> {
    base: Text,
    sketches: &'a [Sketch],
    secret: Secret,
}

impl Survey {
    /// A teammate's side of a file. Lines that one of `witnesses` has too are given in full.
    pub(crate) fn veiled_side(
        &self,
        lane: &Lane,
        teammate: &Teammate,
        origin: &RepoPath,
        witnesses: &[&Text],
    ) -> Result<Side> {
        let (objects, trace) = (&self.store.objects, self.trace(&lane.course, origin)?);
        let start = objects.text_of(trace.start)?;
        let (path, now) = (origin.clone(), Current::committed(start.clone()));
        let mut side =
            Side { trace, start, committed: None, path, is_renamed: false, is_converted: false, now };
        let Some(file) = teammate.file(origin).filter(|file| file.origin() == origin) else {
            return Ok(side);
        };

        let unpushed = teammate.unpushed(file);
        let delta = unpushed.unwrap_or(&file.own);
        let later = self.later_versions(lane, teammate, file, delta)?;
        let text = match self.veil(teammate, file, delta) {
            _ if file.form == Form::Deleted && later.contains(&None) => return Ok(side),
            Some(veil) => {
                if unpushed.is_none() {
                    side.start = delta.base.is_some().then(|| veil.base.clone());
                }
                let committed = objects.text_of(side.trace.tip)?;
                let witnesses: Vec<_> = witnesses.iter().copied().chain(&committed).collect();
                let text = veil.text(&later, &witnesses, file.form == Form::Binary);
                // All of it has landed or been pushed since, and is reported there.
                if !delta.hunks.is_empty() && text == veil.base && unpushed.is_none() {
                    side.now.text = side.start.clone();
                    return Ok(side);
                }
                text
            }
            None => guessed(&side.start.clone().unwrap_or_default(), &file.own.hunks),
        };
        let text = (file.form != Form::Deleted).then_some(text);
        side.now =
            Current { state: file.state, changed_at: Some(file.changed_at), ..Current::committed(text) };
        side.path = file.path.clone();
        side.is_renamed = file.old_path.is_some() && !side.trace.move_has_landed;
        side.is_converted = file.form == Form::Converted;
        Ok(side)
    }

    /// Whether the lane changed a version of this file that this clone does not have.
    pub fn is_approximate(&self, lane: &Lane, path: &RepoPath) -> bool {
        let Some(teammate) = &lane.teammate else { return false };
        let Some(file) = teammate.file(path) else { return false };
        self.veil(teammate, file, teammate.unpushed(file).unwrap_or(&file.own)).is_none()
    }

    /// The symbols that a teammate's `hunks` against `base` change, each with its hunk's place among them.
    /// `None` for any other lane, whose text can be parsed instead.
    pub fn labels<'a>(
        &self,
        lane: &'a Lane,
        path: &RepoPath,
        base: &Text,
        hunks: &[Hunk],
    ) -> Option<Vec<(usize, &'a Label)>> {
        let teammate = lane.teammate.as_ref()?;
        let file = teammate.file(path)?;
        let unpushed = file.unpushed.as_ref().and_then(|delta| self.veil(teammate, file, delta));
        let veil =
            unpushed.filter(|veil| veil.base == *base).or_else(|| self.veil(teammate, file, &file.own));
        let drift = veil.as_ref().map(|veil| diff(&veil.base, base));
        let mut labels = Vec::new();
        for sketch in veil.as_ref().map_or(&file.own.hunks[..], |veil| veil.sketches) {
            let lines =
                drift.as_ref().map_or_else(|| guess(base, sketch), |it| map_lines(it, sketch.before()));
            let first = hunks.partition_point(|hunk| hunk.before.end < lines.start);
            let near = (first..hunks.len()).take_while(|&index| hunks[index].before.start <= lines.end);
            for index in near.take(limits::SKETCH_HUNKS_MAX) {
                labels.extend(sketch.symbols.iter().map(|label| (index, label)));
            }
        }
        labels.sort_by_key(|&(index, _)| index);
        Some(labels)
    }

    /// The files in which a teammate has work that has not landed, with both names of a renamed one.
    pub(crate) fn published_paths(&self, lane: &Lane, teammate: &Teammate) -> Vec<RepoPath> {
        let has_work = |file: &&FileWork| {
            self.veiled_side(lane, teammate, file.origin(), &[]).map_or(true, |side| side.has_work())
        };
        let files = teammate.published.work.files.iter().filter(has_work);
        let mut paths: Vec<_> = files.flat_map(|file| [file.origin(), &file.path]).cloned().collect();
        paths.sort();
        paths.dedup();
        paths
    }

    fn veil<'a>(&self, teammate: &Teammate, file: &FileWork, delta: &'a Delta) -> Option<Veil<'a>> {
        let objects = &self.store.objects;
        let base = match delta.base {
            Some(_) => objects.text(self.base_of(file, delta)?).ok()?,
            None => Text::default(),
        };
        let fits = delta.hunks.last().is_none_or(|last| last.before().end <= base.line_count());
        let fork_tree = objects.tree_of(Id::parse(&teammate.published.work.fork)).ok().flatten();
        fits.then(|| Veil { secret: Secret::new(&base, fork_tree), base, sketches: &delta.hunks })
    }

    /// A published id does not say whether it is a submodule's, so my own commit has to.
    fn base_of(&self, file: &FileWork, delta: &Delta) -> Option<Id> {
        let mut base = Id::parse(delta.base.as_deref()?)?;
        let mine = || self.store.objects.blob(self.me.course.tip(), file.origin()).ok().flatten();
        base.is_submodule = file.form != Form::Text && mine().is_some_and(|mine| mine.is_submodule);
        Some(base)
    }

    /// What the trunk and their branch have made of the file since the base. A lane that its owner has
    /// not published again may have landed meanwhile.
    fn later_versions(
        &self,
        lane: &Lane,
        teammate: &Teammate,
        file: &FileWork,
        delta: &Delta,
    ) -> Result<Vec<Option<Text>>> {
        let objects = &self.store.objects;
        let mut blobs = Vec::new();
        if let Ground::Trunk(_, trunk) = lane.course.ground
            && objects.blob(Some(trunk), &file.path)? != objects.blob(lane.course.fork(), &file.path)?
        {
            let begun = file.since.max(Time::now() - limits::RETENTION) - limits::LEASE_MAX;
            let since = lane.course.forked_at.max(begun);
            let base = self.base_of(file, &file.own);
            let versions = self.store.trunk_versions(trunk, &file.path, since)?;
            blobs.extend(versions.into_iter().take_while(|&blob| blob != base));
        }
        for &tip in &teammate.later_pushes {
            blobs.push(objects.blob(Some(tip), &file.path)?);
        }
        blobs.retain(|&blob| blob != self.base_of(file, delta));
        blobs.into_iter().map(|blob| objects.text_of(blob)).collect()
    }
}

impl Veil<'_> {
    /// Leaves out the hunks that one of the `later` versions holds.
    fn text(&self, later: &[Option<Text>], witnesses: &[&Text], is_binary: bool) -> Text {
        let mut is_gone = vec![false; self.sketches.len()];
        for version in later.iter().flatten() {
            self.shared_with(version).iter().for_each(|&(index, _)| is_gone[index] = true);
        }
        let mut known: Vec<Option<&[u8]>> = vec![None; self.sketches.len()];
        for witness in witnesses {
            for (index, lines) in self.shared_with(witness) {
                known[index] = Some(witness.lines(lines));
            }
        }
        let kept = self.sketches.iter().zip(known).zip(is_gone).filter(|(_, is_gone)| !is_gone);
        let edits = kept.map(|((sketch, known), _)| {
            let lines = match known {
                Some(lines) => lines.to_vec(),
                None if sketch.added == 0 => Vec::new(),
                None => cover(&self.base, sketch, words::count(sketch.added as usize, "line")),
            };
            (sketch.before(), lines)
        });
        Text::patched(&self.base, &Patch::of_edits(&self.base, edits, is_binary))
    }

    /// The hunks, by their places, whose new lines `other` has at the same spot, with where it has them.
    fn shared_with(&self, other: &Text) -> Vec<(usize, Range<u32>)> {
        let mut theirs: Vec<Hunk> = Vec::new();
        for sketch in self.sketches {
            theirs.push(Hunk::following(theirs.last(), sketch.before(), sketch.added, 0));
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
                self.secret.hash(other.lines(lines.clone())) == self.sketches[*index].hash
            };
            if found.iter().all(is_same) {
                shared.extend(found);
            }
        }
        shared
    }
}

/// Without their base, their hunks are only noted in mine, about where they stand in theirs.
fn guessed(base: &Text, sketches: &[Sketch]) -> Text {
    let note = |sketch: &Sketch| {
        let size = format!(
            "about here, {} in place of {}",
            words::count(sketch.added as usize, "line"),
            sketch.removed
        );
        (guess(base, sketch), cover(base, sketch, size))
    };
    Text::patched(base, &Patch::of_edits(base, sketches.iter().map(note), false))
}

fn guess(base: &Text, sketch: &Sketch) -> Range<u32> {
    let line = sketch.start.min(base.line_count());
    line..line
}

/// The line that stands for a hunk. Its hash keeps different hunks different.
fn cover(base: &Text, sketch: &Sketch, size: String) -> Vec<u8> {
    const NAMED: usize = 4;
    let symbols = sketch.symbols.iter().filter(|label| !label.name.is_empty());
    let names: Vec<_> = symbols.take(NAMED).map(|it| it.signature.as_deref().unwrap_or(&it.name)).collect();
    let names = if names.is_empty() { String::new() } else { format!(": {}", names.join("; ")) };
    let indent = base.line(sketch.start).iter().take_while(|byte| matches!(byte, b' ' | b'\t')).take(32);
    let line = format!(
        "‹{size}, not shared, #{:04x}{}›\n",
        sketch.hash,
        words::plain(&words::shortened(&names, 300))
    );
    indent.copied().chain(line.into_bytes()).collect()
}
