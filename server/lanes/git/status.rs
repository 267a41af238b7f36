//! Which paths of a worktree may differ from its commit: staged, changed or untracked.

use std::collections::{BTreeSet, HashMap};
use std::fs::{self, DirEntry, Metadata};
use std::io;
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use gix::bstr::ByteSlice;
use gix::index::entry::{Flags, Mode};
use gix::index::{Entry, State};

use super::attributes::ignore_rules;
use super::config::GitSettings;
use super::location::Location;
use super::objects::{Differences, Id};
use super::repo_state::RepoState;
use super::working_copy::{at_worktree, is_absent, mode_on_disk};
use crate::lanes::parallel::par_map;
use crate::model::{ErrorCode, OrError, RepoPath, Result, limits};

/// The flags of `--skip-worktree` and `--assume-unchanged`. Git commits no change to such a file.
pub(crate) const SKIPS_WORKTREE: Flags = Flags::SKIP_WORKTREE.union(Flags::ASSUME_VALID);

/// The index entries below one folder. The folder's name is the first `name_length` bytes of any of their paths.
struct Folder<'a> {
    entries: &'a [Entry],
    /// The length includes the final slash. It is 0 for the root.
    name_length: usize,
}

#[derive(Default)]
struct Found<'a> {
    changed: Vec<&'a [u8]>,
    untracked: Vec<Vec<u8>>,
    folders: Vec<Folder<'a>>,
}

impl RepoState {
    /// Lists each tracked folder once, and reads only the files whose time or size differs from the index.
    /// A folder that cannot be listed is in the result itself, so that reading it gives the error.
    pub fn status(&self, location: &Location, head: Option<Id>) -> Result<BTreeSet<RepoPath>> {
        let index_file = location.git_dir.join("index");
        let indexed_at = match fs::metadata(&index_file).and_then(|index| index.modified()) {
            // A worktree made with `--no-checkout` has a commit, but no index and no files.
            Err(error) if error.kind() == io::ErrorKind::NotFound && head.is_some() => {
                return Ok(BTreeSet::new());
            }
            Err(error) if error.kind() == io::ErrorKind::NotFound => SystemTime::UNIX_EPOCH,
            time => time.or_error(ErrorCode::Io, format_args!("read {}", index_file.display()))?,
        };
        let index = read_index(location)?;
        let mut paths: BTreeSet<_> = self.staged(head, &index)?.into_keys().collect();
        let mut level = vec![Folder { name_length: 0, entries: index.entries() }];
        let (mut untracked, settings) = (Vec::new(), self.objects.settings());
        while !level.is_empty() {
            let scans = par_map(&level, |folder| {
                (folder.scan(&location.root, &index, indexed_at, settings), folder.name(&index))
            });
            level.clear();
            for (found, name) in scans {
                let found = match found {
                    Ok(found) => found,
                    Err(error) => {
                        paths.insert(
                            RepoPath::from_git(name.strip_suffix(b"/").unwrap_or(name)).map_err(|_| error)?,
                        );
                        continue;
                    }
                };
                paths.extend(found.changed.into_iter().flat_map(RepoPath::from_git));
                untracked.extend(found.untracked);
                level.extend(found.folders);
            }
        }
        if !untracked.is_empty() {
            let kept =
                |git: &gix::Repository| not_ignored(&at_worktree(git, location)?, &location.root, untracked);
            paths.extend(self.objects.with_git(kept)?);
        }
        Ok(paths)
    }

    /// How an index differs from `head`.
    pub fn staged(&self, head: Option<Id>, index: &State) -> Result<Differences> {
        let mut differences = Differences::new();
        let mut pending = vec![(Vec::new(), index.entries(), self.objects.tree_of(head)?, index.tree())];
        while let Some((folder, entries, tree, summary)) = pending.pop() {
            // The index's cache tree holds each folder's tree id until something in the folder is staged. If that is
            // the id in `head`, the folder is unchanged.
            if summary.is_some_and(|summary| summary.num_entries.is_some() && Some(summary.id.into()) == tree)
            {
                continue;
            }
            let mut committed = self.objects.listing(tree)?;
            let indexed = Folder { name_length: folder.len(), entries }
                .children(index)
                .map(|(name, inside)| (name.to_vec(), inside));
            let mut children: Vec<_> =
                indexed.map(|(name, inside)| (committed.remove(&name), name, inside)).collect();
            children.extend(committed.into_iter().map(|(name, id)| (Some(id), name, &[][..])));
            for (before, name, inside) in children {
                let path = [&folder[..], &name].concat();
                if let Some(name) = name.strip_suffix(b"/") {
                    let summary = summary
                        .and_then(|summary| summary.children.iter().find(|child| *child.name == *name));
                    if !matches!(inside, [left_out] if left_out.mode.is_sparse() && *left_out.path(index) == path)
                    {
                        pending.push((path, inside, before, summary));
                    }
                    continue;
                }
                let staged = inside.first().filter(|entry| !entry.flags.contains(Flags::INTENT_TO_ADD));
                let after = staged.map(Id::of_index_entry);
                if before != after {
                    differences.extend(RepoPath::from_git(&path).map(|path| (path, [before, after])));
                }
            }
        }
        Ok(differences)
    }
}

impl<'a> Folder<'a> {
    /// Each file and folder directly inside, with its entries. A folder's name ends in a slash.
    fn children(&self, index: &'a State) -> impl Iterator<Item = (&'a [u8], &'a [Entry])> + use<'a> {
        let (mut entries, start) = (self.entries, self.name_length);
        std::iter::from_fn(move || {
            let rest = &entries.first()?.path(index).as_bytes()[start..];
            let (name, count) = match rest.find_byte(b'/') {
                Some(slash) => (
                    &rest[..=slash],
                    entries.partition_point(|entry| entry.path(index)[start..].starts_with(&rest[..=slash])),
                ),
                None => {
                    (rest, entries.iter().take_while(|entry| entry.path(index)[start..] == *rest).count())
                }
            };
            Some((name, entries.split_off(..count.max(1))?))
        })
    }

    fn name(&self, index: &'a State) -> &'a [u8] {
        self.entries.first().map_or(b"", |entry| &entry.path(index).as_bytes()[..self.name_length])
    }

    fn scan(
        &self,
        root: &Path,
        index: &'a State,
        indexed_at: SystemTime,
        settings: &GitSettings,
    ) -> Result<Found<'a>> {
        let mut found = Found::default();
        let own_name = self.name(index);
        let folder = on_disk(root, own_name);
        let mut present: HashMap<_, _> = list_folder(&folder)?.into_iter().collect();
        for (name, entries) in self.children(index) {
            let (entry, path) = (&entries[0], entries[0].path(index).as_bytes());
            let bare_name = name.strip_suffix(b"/").unwrap_or(name);
            let listed =
                present.remove(bare_name).or_else(|| match_case_folded(&folder, bare_name, &mut present));
            let is_folder = listed.as_ref().is_some_and(is_folder);
            let is_same_kind =
                if name == bare_name { !is_folder || entry.mode.is_submodule() } else { is_folder };
            if listed.is_some() && !is_same_kind {
                found.untracked.push([own_name, bare_name, if is_folder { b"/" } else { b"" }].concat());
            }
            let is_watched =
                |entry: &&Entry| !entry.flags.intersects(SKIPS_WORKTREE) && !entry.mode.is_submodule();
            let inside = Folder { entries, name_length: self.name_length + name.len() };
            match listed.filter(|_| is_same_kind) {
                Some(_) if name != bare_name && path.len() > inside.name_length => found.folders.push(inside),
                Some(file) if is_unchanged(entry, &file, indexed_at, settings) => {}
                _ => {
                    let watched = entries.iter().filter(is_watched);
                    found.changed.extend(watched.map(|entry| entry.path(index).as_bytes()));
                }
            }
        }
        found.untracked.extend(present.iter().map(|(name, listed)| named(own_name, name, listed)));
        Ok(found)
    }
}

/// Where the file system ignores case or decomposes accents, it may list a name in another spelling.
fn match_case_folded(
    folder: &Path,
    name: &[u8],
    present: &mut HashMap<Vec<u8>, DirEntry>,
) -> Option<DirEntry> {
    let folded = |name: &[u8]| gix::utils::str::precompose(name.to_str_lossy()).to_lowercase();
    on_disk(folder, name).symlink_metadata().ok()?;
    present.extract_if(|listed, _| folded(listed) == folded(name)).next().map(|(_, listed)| listed)
}

fn is_unchanged(entry: &Entry, file: &DirEntry, indexed_at: SystemTime, settings: &GitSettings) -> bool {
    let Ok(metadata) = file.metadata() else { return false };
    let indexed_mode = Some(Id::of_index_entry(entry).mode);
    if mode_on_disk(&metadata, indexed_mode, settings) != indexed_mode {
        return false;
    }
    // A file saved in the same clock tick as the index may have changed again with no new time ("racy git"), so its
    // content is compared.
    let has_same_stat =
        is_as_indexed(entry, &metadata) && metadata.modified().is_ok_and(|saved_at| saved_at < indexed_at);
    let is_equal = || {
        metadata.is_file()
            && metadata.len() == u64::from(entry.stat.size)
            && metadata.len() <= limits::FILE_BYTES_MAX as u64
            && fs::read(file.path())
                .is_ok_and(|bytes| Id::of_blob(entry.id.kind(), &bytes) == Ok(entry.id.into()))
    };
    entry.stage_raw() == 0 && !entry.flags.contains(Flags::INTENT_TO_ADD) && (has_same_stat || is_equal())
}

/// Whether a file has the time and size that git noted for it.
pub(crate) fn is_as_indexed(entry: &Entry, metadata: &Metadata) -> bool {
    let noted = SystemTime::from(entry.stat.mtime);
    let precision =
        if entry.stat.mtime.nsecs == 0 { Duration::from_secs(1) } else { Duration::from_nanos(1) };
    metadata.len() as u32 == entry.stat.size
        && metadata.modified().is_ok_and(|saved_at| (noted..noted + precision).contains(&saved_at))
}

/// The files among and below `untracked` that git would add.
fn not_ignored(git: &gix::Repository, root: &Path, mut untracked: Vec<Vec<u8>>) -> Result<Vec<RepoPath>> {
    let (mut rules, mut paths) = (ignore_rules(git)?, Vec::new());
    untracked.sort_unstable();
    while let Some(name) = untracked.pop() {
        let folder = name.strip_suffix(b"/");
        let Ok(path) = RepoPath::from_git(folder.unwrap_or(&name)) else { continue };
        let rule =
            rules.at_entry(folder.unwrap_or(&name).as_bstr(), Some(folder.map_or(Mode::FILE, |_| Mode::DIR)));
        if rule.or_error(ErrorCode::Git, "read the ignore rules")?.is_excluded() {
            continue;
        }
        if folder.is_none() {
            paths.push(path);
        } else if !on_disk(root, &name).join(".git").exists() {
            match list_folder(&on_disk(root, &name)) {
                Ok(children) => {
                    untracked.extend(children.iter().map(|(child, listed)| named(&name, child, listed)))
                }
                Err(_) => paths.push(path),
            }
        }
    }
    Ok(paths)
}

/// The entries of a folder by name, without `.git`. A folder that is not there has none.
pub(crate) fn list_folder(folder: &Path) -> Result<Vec<(Vec<u8>, DirEntry)>> {
    let entries = match fs::read_dir(folder).and_then(Iterator::collect::<io::Result<Vec<_>>>) {
        Err(error) if is_absent(&error) => Vec::new(),
        entries => entries.or_error(ErrorCode::Io, format_args!("list {}", folder.display()))?,
    };
    let named = entries.into_iter().map(|entry| (entry.file_name().into_encoded_bytes(), entry));
    Ok(named.filter(|(name, _)| name != b".git").collect())
}

fn named(folder: &[u8], name: &[u8], listed: &DirEntry) -> Vec<u8> {
    [folder, name, if is_folder(listed) { b"/" } else { b"" }].concat()
}

fn is_folder(listed: &DirEntry) -> bool {
    listed.file_type().is_ok_and(|kind| kind.is_dir())
}

fn on_disk(root: &Path, name: &[u8]) -> PathBuf {
    root.join(name.to_path_lossy())
}

pub(crate) fn read_index(location: &Location) -> Result<gix::index::File> {
    read_index_file(location, &location.git_dir.join("index"))
}

pub(crate) fn read_index_file(location: &Location, file: &Path) -> Result<gix::index::File> {
    let options = gix::index::decode::Options { thread_limit: Some(1), ..Default::default() };
    let index = gix::index::File::at_or_default(file, location.hash_kind(), true, options);
    index.or_error(ErrorCode::Git, format_args!("read {}", file.display()))
}
