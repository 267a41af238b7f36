//! Where two lines of work have several merge bases, git merges those and takes the result as the base.
//!
//! Here that result is a commit that exists only in memory. Its id follows from its parents, so results
//! that name it can be cached, as long as [`merged_base`] is called before they are used.

use std::collections::{BTreeMap, HashSet};
use std::sync::Arc;

use gix::bstr::ByteSlice;
use gix::objs::tree::EntryKind;
use gix::objs::{Tree, WriteTo, tree};

use super::ancestry::{Ancestry, CommitRange};
use crate::lanes::git::objects::{Commit, FileMode, Id, Objects};
use crate::lanes::text::Text;
use crate::lanes::text::merge::merge_with_markers;
use crate::model::{ErrorCode, OrError, RepoPath, Result};

/// `bases` are newest first. With only one, that is the result.
pub(crate) fn merged_base(objects: &Objects, bases: &[Id]) -> Result<Option<Id>> {
    let mut oldest_first = bases.iter().rev().copied();
    let Some(oldest) = oldest_first.next() else { return Ok(None) };
    oldest_first.try_fold(oldest, |merged, next| merge_commits(objects, merged, next)).map(Some)
}

/// Those of `commits` that are no ancestor of another, newest first.
pub(crate) fn newest_of(objects: &Objects, commits: &[Arc<Commit>]) -> Result<Vec<Arc<Commit>>> {
    if commits.len() < 2 {
        return Ok(commits.to_vec());
    }
    let parents = commits.iter().map(|commit| objects.parents(commit)).collect::<Result<Vec<_>>>()?;
    let mut older = Ancestry::of(parents.iter().flatten().map(|parent| parent.id));
    let mut newest = commits.to_vec();
    newest.sort_by_key(|commit| commit.info.at);
    let held = newest.iter().map(|commit| older.contains(objects, commit)).collect::<Result<Vec<_>>>()?;
    Ok(newest.into_iter().zip(held).rev().filter(|(_, held)| !held).map(|(commit, _)| commit).collect())
}

fn merge_commits(objects: &Objects, ours: Id, theirs: Id) -> Result<Id> {
    let parents = format!("parent {}\nparent {}\n", ours.to_git(), theirs.to_git());
    let id = Id::of_blob(objects.hash_kind(), parents.as_bytes())?;
    if objects.is_in_memory(id) {
        return Ok(id);
    }
    let mut ancestry = Ancestry::of([ours]);
    let range = CommitRange::walk(objects, &[theirs], |commit| ancestry.contains(objects, commit))?;
    let bases: Vec<_> =
        newest_of(objects, &range.unwrap_or_default().boundary)?.iter().map(|it| it.id).collect();
    let edits = merge_trees(objects, merged_base(objects, &bases)?, ours, theirs)?;
    let edits: Vec<_> = edits.iter().map(|(path, &blob)| (path.to_git().to_vec(), blob)).collect();
    let edits = edits.iter().map(|(path, blob)| (&path[..], *blob)).collect();
    let tree = edit_tree(objects, objects.tree_of(Some(ours))?, edits)?;
    let tree = tree.map_or(objects.hash_kind().empty_tree(), Id::to_git);
    let seconds = objects.commit(ours)?.info.at.max(objects.commit(theirs)?.info.at).0 / 1_000;
    let signature = format!("git <> {seconds} +0000");
    let commit =
        format!("tree {tree}\n{parents}author {signature}\ncommitter {signature}\n\nMerge the bases\n");
    Ok(objects.keep_in_memory(id, commit.into_bytes()))
}

/// The files to change in `ours`, so that it has their changes too.
fn merge_trees(
    objects: &Objects,
    base: Option<Id>,
    ours: Id,
    theirs: Id,
) -> Result<BTreeMap<RepoPath, Option<Id>>> {
    let their_changes = objects.differences(base, Some(theirs))?;
    let our_renames = objects.renames_among(&objects.differences(base, Some(ours))?)?;
    let their_renames = objects.renames_among(&their_changes)?;
    let their_new_names: HashSet<_> = their_renames.values().collect();
    let mut edits = BTreeMap::new();
    for (path, &[before, _]) in their_changes.iter().filter(|(path, _)| !their_new_names.contains(path)) {
        let [our_path, their_path] = [&our_renames, &their_renames].map(|it| it.get(path).unwrap_or(path));
        let is_renamed = our_path != path || their_path != path;
        let merged = match (objects.blob(Some(ours), our_path)?, objects.blob(Some(theirs), their_path)?) {
            (Some(our), Some(their)) => Some(merge_files(objects, before, our, their)?),
            (None, added) if before.is_none() => added,
            // Where one side deletes what the other changes or renames, git keeps the old version.
            (our, their) => {
                before.filter(|_| our.or(their).is_some_and(|kept| is_renamed || Some(kept) != before))
            }
        };
        edits.insert(path.clone(), merged.filter(|_| !is_renamed));
        edits.extend(
            [our_path, their_path].into_iter().filter(|&it| it != path).map(|it| (it.clone(), merged)),
        );
    }
    Ok(edits)
}

fn merge_files(objects: &Objects, base: Option<Id>, ours: Id, theirs: Id) -> Result<Id> {
    let mode = if base.is_some_and(|base| base.mode == ours.mode) { theirs.mode } else { ours.mode };
    let is_base = |side: Id| base.is_some_and(|base| base.hash() == side.hash());
    if is_base(ours) || is_base(theirs) || ours.hash() == theirs.hash() {
        return Ok(if is_base(ours) { theirs } else { ours }.with_mode(mode));
    }
    let texts = [objects.text_of(base)?.unwrap_or_default(), objects.text(ours)?, objects.text(theirs)?];
    if texts.iter().any(Text::is_placeholder) || [ours.mode, theirs.mode].contains(&FileMode::Link) {
        return Ok(base.unwrap_or(ours));
    }
    let [base, ours, theirs] = texts.map(|text| text.stored_form_of(&text));
    let merged = merge_with_markers(&base, &ours, &theirs).bytes().to_vec();
    Ok(objects.keep_in_memory(Id::of_blob(objects.hash_kind(), &merged)?.with_mode(mode), merged))
}

/// `tree` with files set or removed. `None` if nothing is left in it.
fn edit_tree(objects: &Objects, tree: Option<Id>, edits: Vec<(&[u8], Option<Id>)>) -> Result<Option<Id>> {
    let mut entries: BTreeMap<_, _> =
        objects.listing(tree)?.into_iter().map(|(name, id)| (name, Some(id))).collect();
    let mut in_folders: BTreeMap<_, Vec<_>> = BTreeMap::new();
    for (path, blob) in edits {
        match path.find_byte(b'/') {
            Some(slash) => in_folders.entry(&path[..=slash]).or_default().push((&path[slash + 1..], blob)),
            None => drop(entries.insert(path.to_vec(), blob)),
        }
    }
    for (name, edits) in in_folders {
        let edited = edit_tree(objects, entries.get(name).copied().flatten(), edits)?;
        entries.insert(name.to_vec(), edited);
    }
    // Git sorts a folder as if its name ended in a slash. These names do, so the map is already in git's order.
    let entry = |(name, id): (Vec<u8>, Option<Id>)| {
        let (filename, kind) =
            name.strip_suffix(b"/").map_or((&name[..], id?.mode.into()), |it| (it, EntryKind::Tree));
        Some(tree::Entry { mode: kind.into(), filename: filename.into(), oid: id?.to_git() })
    };
    let (tree, mut bytes) = (Tree { entries: entries.into_iter().filter_map(entry).collect() }, Vec::new());
    tree.write_to(&mut bytes).or_error(ErrorCode::Git, "merge the merge bases")?;
    (!bytes.is_empty())
        .then(|| Ok(objects.keep_in_memory(Id::of_blob(objects.hash_kind(), &bytes)?, bytes)))
        .transpose()
}
