//! Finds the names, keys and numbers that my lane and another both add, for `defined-twice`.

use std::cell::LazyCell;
use std::sync::Arc;

use super::Analysis;
use super::summaries::Summaries;
use crate::engine::assess::changed_symbols::{Version, changed_in_bodies};
use crate::engine::assess::input::{CrossFile, DuplicateWith};
use crate::lanes::{self, Change, FileView, Hunk, Lane, OtherChange, Text};
use crate::model::{Gap, RepoPath, Result};
use crate::syntax::duplicates::{Addition, Duplicate, What, duplicates, may_share_scope};
use crate::syntax::uses::{Reexporters, Summary};
use crate::syntax::{FINGERPRINT, Language};

impl Summaries<'_> {
    /// The names, keys and numbers that a change adds. A data file that cannot be parsed gives none, and is compared
    /// only by its lines.
    pub fn additions(self, lane: &Lane, change: &Change) -> Result<Vec<Addition>> {
        let Change { path, old_path, before, after } = change;
        let is_written = |text: &&Text| {
            Language::of(path).is_some() && !text.is_placeholder() && !self.snapshot.is_routine(path, text)
        };
        let Some(after) = after.as_ref().filter(is_written) else { return Ok(Vec::new()) };
        let old_path = old_path.as_ref().unwrap_or(path);
        let texts = (before.as_ref().map(Text::hash), after.hash());
        let key = format!("{FINGERPRINT} {path} {old_path} {texts:?}").into_bytes();
        let read = || {
            let Change { before, after, .. } = self.abridged(change);
            Addition::in_file(
                path,
                before.as_ref().map(|text| (old_path, text.bytes())),
                after.unwrap_or_default().bytes(),
            )
            .inspect(|added| self.cache.put("additions", &key, added))
            .or_else(|error| if Language::is_code(path) { Err(error) } else { Ok(Vec::new()) })
        };
        let mut added = self.cache.get("additions", &key).map_or_else(read, Ok)?;
        if added.iter().any(|it| it.what == What::Name) {
            Reexporters::of(path, &self.definitions_of(lane)).extend(&mut added);
        }
        Ok(added)
    }
}

impl Analysis<'_> {
    pub(super) fn add_duplicates(&self, found: &mut CrossFile, views: &[(&RepoPath, Result<FileView>)]) {
        // A teammate's lane has no text to parse. Its duplicates are found by the check from the other lane.
        if self.lane().is_ok_and(|lane| lane.teammate.is_some()) {
            return;
        }
        let edited: Vec<_> = views
            .iter()
            .filter_map(|(path, view)| Some((*path, view.as_ref().ok()?)))
            .filter(|(path, view)| view.mine != view.base && Language::of(path).is_some())
            .collect();
        let each = self.each(&edited, |&(path, view)| -> Result<Vec<_>> {
            let mut all = self.duplicates_across_files(path, view)?;
            all.extend(self.rebased_migrations(path, view)?);
            for other in &view.other_changes {
                all.extend(self.duplicates_in_file(path, view, other)?);
            }
            self.skip_taken_numbers(path, view, &mut all)?;
            Ok(all)
        });
        for ((path, view), result) in edited.iter().zip(each) {
            match result {
                Ok(all) if all.is_empty() => {}
                Ok(all) => drop(
                    found.duplicates.insert((*path).clone(), (view.mine.clone().unwrap_or_default(), all)),
                ),
                Err(error) => found.gaps.push(Gap::from(error).in_file(path)),
            }
        }
    }

    /// The number that a duplicate offers is free in its two lanes. It must be so in all others too.
    fn skip_taken_numbers(
        &self,
        path: &RepoPath,
        view: &FileView,
        found: &mut [DuplicateWith],
    ) -> Result<()> {
        if found.iter().all(|it| it.duplicate.next_free.is_none()) {
            return Ok(());
        }
        let (snapshot, lane) = (self.snapshot()?, self.lane()?);
        let migrations = |of: &Lane| -> Vec<_> {
            let paths = snapshot.changed_paths_seen_from(of, lane).unwrap_or_default();
            paths.iter().filter(|it| may_share_scope(path, it)).filter_map(Addition::of_migration).collect()
        };
        let mut taken: Vec<_> = self.others()?.into_iter().flat_map(|other| migrations(other)).collect();
        for other in view.other_changes.iter().filter(|it| it.lane.teammate.is_none()) {
            let (before, after) = (Some(other.base.clone()), other.theirs.clone());
            let change = Change { path: other.path.clone(), old_path: None, before, after };
            taken.extend(self.summaries()?.additions(&other.lane, &change)?);
        }
        let own = migrations(lane);
        if found.iter().any(|it| it.is_already_in_mine) {
            let own_paths = snapshot.changed_paths(lane)?;
            let beside = snapshot.list(lane, path.folder().as_ref().map_or("", RepoPath::as_str))?;
            taken.extend(
                beside.iter().filter(|it| !own_paths.contains(it)).filter_map(Addition::of_migration),
            );
        }
        for DuplicateWith { duplicate, lane: other, has_later_migrations, .. } in found {
            *has_later_migrations = own.iter().any(|it| duplicate.mine.is_followed_by(it));
            // The numbers in a teammate's file are known only by keyed hashes, which `taken` lacks.
            if other.teammate.is_none() || duplicate.mine.what == What::MigrationNumber {
                duplicate.next_free = duplicate.mine.next_free(&taken);
            }
        }
        Ok(())
    }

    fn duplicates_in_file(
        &self,
        path: &RepoPath,
        view: &FileView,
        other: &OtherChange,
    ) -> Result<Vec<DuplicateWith>> {
        let (Some(mine), Some(theirs)) = (&view.mine, &other.theirs) else { return Ok(Vec::new()) };
        // Hunks that overlap or adjoin cannot make a duplicate: git keeps one copy if they are equal, or else
        // conflicts.
        let meets = |a: &Hunk, b: &Hunk| a.before.start <= b.before.end && b.before.start <= a.before.end;
        let mut apart = lanes::diff(&other.base, mine);
        apart.retain(|hunk| !hunk.after.is_empty() && !other.hunks.iter().any(|it| meets(hunk, it)));
        if apart.is_empty() || other.hunks.iter().all(|hunk| hunk.after.is_empty()) {
            return Ok(Vec::new());
        }
        // What is added inside a function can only collide with another addition to that function.
        let outline = self.readers.outlines.of(path, &other.base).unwrap_or_default();
        let function_of = |text: &Text, hunk: &Hunk| {
            let base = Version { text: &other.base, outline: &outline };
            Some(changed_in_bodies(base, text, std::slice::from_ref(hunk))?.pop()?.name)
        };
        let reaches = |hunk: &Hunk, function: &str| {
            outline
                .named(function)
                .any(|it| it.lines.start <= hunk.before.end && hunk.before.start <= it.lines.end)
        };
        apart.retain(|hunk| match function_of(mine, hunk) {
            Some(function) => other.hunks.iter().any(|it| reaches(it, &function)),
            None => other
                .hunks
                .iter()
                .any(|it| function_of(theirs, it).is_none_or(|function| reaches(hunk, &function))),
        });
        if apart.is_empty() {
            return Ok(Vec::new());
        }
        let change = |path: &RepoPath, text: &Text| Change {
            path: path.clone(),
            old_path: None,
            before: Some(other.base.clone()),
            after: Some(text.clone()),
        };
        let mut added = self.summaries()?.additions(self.lane()?, &change(path, mine))?;
        added.retain(|it| {
            it.what <= What::Number && apart.iter().any(|hunk| hunk.after.contains(&it.site.line))
        });
        let written: Vec<_> = other.hunks.iter().map(|hunk| theirs.lines(hunk.after.clone())).collect();
        added.retain(|it| other.lane.teammate.is_some() || written.iter().any(|lines| may_add(lines, it)));
        let found = self.shared_with(&added, &other.lane, &change(&other.path, theirs), true)?;
        let with = |found| DuplicateWith::new(found, self.lane().ok()?, view, other).into();
        Ok(found.into_iter().filter_map(with).collect())
    }

    /// Duplicates in other files of the same scope: a Go package, the files behind one `export *`, or the migrations in
    /// one folder.
    fn duplicates_across_files(&self, path: &RepoPath, view: &FileView) -> Result<Vec<DuplicateWith>> {
        let (snapshot, lane, summaries) = (self.snapshot()?, self.lane()?, self.summaries()?);
        let Some(text) = view.mine.as_ref().filter(|_| Addition::may_span_files(path)) else {
            return Ok(Vec::new());
        };
        // Listing what a worktree has changed takes a scan of it, which costs more than an outline.
        let mut others = self.others()?;
        let is_inside_bodies =
            LazyCell::new(|| view.old_path.is_none() && self.is_inside_bodies(path, view, text));
        let has_source = |paths: Arc<Vec<RepoPath>>| paths.iter().any(|it| Language::of(it).is_some());
        others.retain(|it| {
            it.worktree.is_some() || snapshot.changed_paths_seen_from(it, lane).is_ok_and(has_source)
        });
        if others.is_empty() || (others.iter().any(|it| it.worktree.is_some()) && *is_inside_bodies) {
            return Ok(Vec::new());
        }
        let reexporters = Reexporters::of(path, &summaries.definitions_of(lane));
        if reexporters.is_empty() && !may_share_scope(path, path) {
            return Ok(Vec::new());
        }
        let is_near = |other: &RepoPath| {
            other != path
                && Some(other) != view.old_path.as_ref()
                && (may_share_scope(path, other) || reexporters.may_include(other))
        };
        // A lane that cannot be read is skipped here. The check of its own files reports why.
        others.retain(|it| {
            snapshot.changed_paths_seen_from(it, lane).is_ok_and(|paths| paths.iter().any(is_near))
        });
        if others.is_empty() || *is_inside_bodies {
            return Ok(Vec::new());
        }
        let (old_path, before) = (view.old_path.clone(), view.base.clone());
        let mut added = summaries
            .additions(lane, &Change { path: path.clone(), old_path, before, after: view.mine.clone() })?;
        added.retain(|it| it.fingerprint.spans_files);
        let mut all = Vec::new();
        for other in others.into_iter().filter(|_| !added.is_empty()) {
            for change in snapshot.changes_where(other, lane, &is_near)?.iter().filter(|it| it.path != *path)
            {
                let text = change.after.clone().unwrap_or_default();
                if other.teammate.is_none() && !added.iter().any(|it| may_add(text.bytes(), it)) {
                    continue;
                }
                let found = self.shared_with(&added, other, change, false)?;
                let works = if found.is_empty() {
                    Vec::new()
                } else {
                    snapshot.file(lane, &change.path)?.other_changes
                };
                if let Some(work) = works.iter().find(|it| it.lane.is(other)) {
                    all.extend(found.into_iter().map(|found| DuplicateWith::new(found, lane, view, work)));
                }
            }
        }
        Ok(all)
    }

    /// The migrations that my new one collides with, among those that a rebase or a merge has brought from the trunk.
    /// Only then can mine be given the right parent.
    fn rebased_migrations(&self, path: &RepoPath, view: &FileView) -> Result<Vec<DuplicateWith>> {
        let (snapshot, lane) = (self.snapshot()?, self.lane()?);
        let text = view.mine.as_ref().filter(|_| view.base.is_none());
        let added = text.map(|text| Addition::in_migration(path, text.bytes())).unwrap_or_default();
        if added.is_empty() {
            return Ok(Vec::new());
        }
        let Some(trunk) = self.trunk()? else { return Ok(Vec::new()) };
        let Some(fork) = snapshot.earlier_forks(lane)?.pop() else { return Ok(Vec::new()) };
        let is_near = |other: &RepoPath| other != path && may_share_scope(path, other);
        // Django and Alembic can also join two heads with a further migration.
        if snapshot.changed_paths(lane)?.iter().any(|it| is_near(it) && it.file_name().contains("merge")) {
            return Ok(Vec::new());
        }
        let mut all = Vec::new();
        for change in snapshot.changes_where(trunk, &fork, &is_near)?.iter().filter(|it| it.before.is_none())
        {
            let Some(text) = snapshot.read(lane, &change.path)? else { continue };
            let theirs = Addition::in_migration(&change.path, text.bytes());
            let fingerprints: Vec<_> = theirs.iter().map(|it| it.fingerprint).collect();
            all.extend(duplicates(&added, &fingerprints, false).into_iter().map(|duplicate| DuplicateWith {
                line: Some(theirs[duplicate.theirs].site.line),
                duplicate,
                lane: trunk.clone(),
                who: trunk.name.clone(),
                changed_at: trunk.moved_at,
                path: change.path.clone(),
                came_first: true,
                has_later_migrations: false,
                is_already_in_mine: true,
            }));
        }
        Ok(all)
    }

    /// Whether all my edits are inside function bodies. Most are, and those add no name to the file.
    fn is_inside_bodies(&self, path: &RepoPath, view: &FileView, text: &Text) -> bool {
        view.base.as_ref().is_some_and(|base| {
            let outline = self.readers.outlines.of(path, base).unwrap_or_default();
            changed_in_bodies(Version { text: base, outline: &outline }, text, &lanes::diff(base, text))
                .is_some()
        })
    }

    /// Those of my additions that their change makes too, each with its line in their file. A teammate's has no line.
    fn shared_with(
        &self,
        mine: &[Addition],
        other: &Arc<Lane>,
        change: &Change,
        is_same_file: bool,
    ) -> Result<Vec<(Duplicate, Option<u32>)>> {
        if mine.is_empty() {
            return Ok(Vec::new());
        }
        let Some(work) = other.teammate.as_ref().map(|it| &it.published.work) else {
            let theirs = self.summaries()?.additions(other, change)?;
            let fingerprints: Vec<_> = theirs.iter().map(|it| it.fingerprint).collect();
            let with_line = |found: Duplicate| (found.clone(), Some(theirs[found.theirs].site.line));
            return Ok(duplicates(mine, &fingerprints, is_same_file).into_iter().map(with_line).collect());
        };
        let summary =
            work.summary.as_deref().and_then(|json| Summary::received(json).ok()).unwrap_or_default();
        let known = summary.additions.get(&change.path).zip(self.snapshot()?.key_at_fork(&work.fork));
        let Some((theirs, key)) = known else { return Ok(Vec::new()) };
        let mine: Vec<_> = mine.iter().map(|it| it.clone().keyed(&key)).collect();
        Ok(duplicates(&mine, theirs, is_same_file).into_iter().map(|found| (found, None)).collect())
    }
}

/// Whether `text` may make the same addition, and so is worth parsing. A name or a key can be searched for. A number
/// cannot, since `16` may also be written `0x10`.
fn may_add(text: &[u8], addition: &Addition) -> bool {
    let word = addition.value.rsplit(|it: char| !it.is_alphanumeric() && it != '_').find(|it| !it.is_empty());
    addition.what > What::Key || memchr::memmem::find(text, word.unwrap_or_default().as_bytes()).is_some()
}
