//! A worktree's files, as git would store them.

use std::fs::{self, Metadata};
use std::io::{self, Read};
use std::path::Path;

use gix::bstr::ByteSlice;
use gix::index::entry::Flags;
use xxhash_rust::xxh3::xxh3_128;

use super::attributes::no_index;
use super::config::GitSettings;
use super::location::Location;
use super::objects::{FileMode, Id, is_opaque};
use super::open::{has_conditional_config, open_git};
use super::repo_state::RepoState;
use super::status::{is_as_indexed, read_index};
use super::submodules::staged_submodule;
use crate::lanes::text::Text;
use crate::model::{ErrorCode, OrError, RepoPath, Result, Time, limits};
use crate::platform::files::executable_bit;
use crate::platform::{SYSTEM, System};

/// A saved file, as git would store it.
pub(crate) struct SavedFile {
    pub text: Text,
    pub saved_at: Time,
    /// `None` for a new file where the file system has no executable bit.
    pub mode: Option<FileMode>,
}

pub(crate) enum Saved {
    File(Vec<u8>),
    Link(Vec<u8>),
    Oversized,
}

/// Follows no link, and reads only regular files, so that a pipe or a device cannot block it.
pub(crate) fn read_saved(location: &Location, path: &RepoPath) -> Result<Option<(Saved, Metadata)>> {
    let file = location.file(path);
    let read = || {
        let metadata = fs::symlink_metadata(&file)?;
        let mut folders = file.ancestors().skip(1).take(path.as_str().matches('/').count());
        let saved = if folders.any(Path::is_symlink) {
            return Ok(None);
        } else if metadata.is_symlink() {
            Saved::Link(fs::read_link(&file)?.into_os_string().into_encoded_bytes())
        } else if metadata.is_dir() {
            // A status scan lists a folder that it could not read, and this is where the cause is reported.
            return fs::read_dir(&file).map(|_| None);
        } else if !metadata.is_file() || (SYSTEM != System::Linux && is_former_spelling(location, path)) {
            return Ok(None);
        } else if metadata.len() > limits::FILE_BYTES_MAX as u64 {
            Saved::Oversized
        } else {
            Saved::File(fs::read(&file)?)
        };
        io::Result::Ok(Some((saved, metadata)))
    };
    match read() {
        Err(error) if is_absent(&error) => Ok(None),
        read => read.or_error(ErrorCode::Io, format_args!("read {}", file.display())),
    }
}

/// Where the file system ignores case, `a.py` still opens after `git mv a.py A.py`. As in git, the index decides.
fn is_former_spelling(location: &Location, path: &RepoPath) -> bool {
    let Some(on_disk) = location.repo_path(&location.file(path)).ok().filter(|it| it != path) else {
        return false;
    };
    read_index(location).is_ok_and(|index| {
        let has = |path: &RepoPath| index.entry_index_by_path(path.to_git().as_bstr()).is_ok();
        has(&on_disk) && !has(path)
    })
}

pub(crate) fn is_absent(error: &io::Error) -> bool {
    matches!(error.kind(), io::ErrorKind::NotFound | io::ErrorKind::NotADirectory)
}

/// The mode that git would store for a file. Where the file system cannot show it, it stays as `committed`.
pub(crate) fn mode_on_disk(
    metadata: &Metadata,
    committed: Option<FileMode>,
    settings: &GitSettings,
) -> Option<FileMode> {
    if metadata.is_symlink() {
        Some(FileMode::Link)
    } else if metadata.is_dir() {
        Some(FileMode::Submodule)
    } else if committed == Some(FileMode::Link) && !settings.has_symlinks {
        committed
    } else if settings.has_executable_bit {
        Some(if executable_bit(metadata) == Some(true) { FileMode::Executable } else { FileMode::Regular })
    } else {
        committed.map(|mode| if mode == FileMode::Executable { mode } else { FileMode::Regular })
    }
}

impl RepoState {
    /// `committed` and `committed_mode` are what the file was checked out with.
    pub fn saved(
        &self,
        location: &Location,
        path: &RepoPath,
        committed: Option<&Text>,
        committed_mode: Option<FileMode>,
    ) -> Result<Option<SavedFile>> {
        let Some((saved, metadata)) = read_saved(location, path)? else {
            let mode = Some(FileMode::Submodule);
            return Ok(staged_submodule(location, path)?.map(|(text, saved_at)| SavedFile {
                text,
                saved_at,
                mode,
            }));
        };
        let saved_at = metadata.modified().map_or_else(|_| Time::now(), Time::from);
        let text = match saved {
            Saved::Link(target) => Text::new(target)?,
            Saved::Oversized => {
                let identity = format_args!("{} bytes saved at {}", metadata.len(), saved_at.0);
                self.as_indexed(location, path, &metadata)?.unwrap_or_else(|| Text::oversized(identity))
            }
            Saved::File(bytes) => match committed {
                Some(text) if !text.was_crlf() && text.hash() == xxh3_128(&bytes) => text.clone(),
                _ => self.cleaned(location, path, &metadata, bytes, committed)?,
            },
        };
        Ok(Some(SavedFile {
            text,
            saved_at,
            mode: mode_on_disk(&metadata, committed_mode, self.objects.settings()),
        }))
    }

    fn cleaned(
        &self,
        location: &Location,
        path: &RepoPath,
        metadata: &Metadata,
        mut bytes: Vec<u8>,
        committed: Option<&Text>,
    ) -> Result<Text> {
        let attributes = self.attributes(path)?;
        if attributes.filtered
            && let Some(text) = self.as_indexed(location, path, metadata)?
        {
            return Ok(text);
        }
        if attributes.reencoded {
            bytes = self.objects.with_git(|git| reencode(&at_worktree(git, location)?, path, &bytes))?;
        }
        if is_opaque(&bytes) || (attributes.filtered && committed.is_some_and(Text::is_placeholder)) {
            return Ok(Text::placeholder(Id::of_blob(self.objects.hash_kind(), &bytes)?));
        }
        Text::new(bytes)
    }

    /// What the index holds for a file that has not been touched since git last saw it.
    fn as_indexed(&self, location: &Location, path: &RepoPath, metadata: &Metadata) -> Result<Option<Text>> {
        let index = read_index(location)?;
        let entry =
            index.entry_by_path(path.to_git().as_bstr()).filter(|entry| is_as_indexed(entry, metadata));
        self.objects.text_of(entry.map(|entry| entry.id.into()))
    }
}

pub(crate) fn holds_file(location: &Location, path: &RepoPath) -> bool {
    location.file(path).symlink_metadata().is_ok_and(|metadata| !metadata.is_dir())
}

/// Whether a sparse checkout leaves `path` out, so that its absence is no deletion.
pub(crate) fn is_sparse_excluded(location: &Location, index: &gix::index::State, path: &RepoPath) -> bool {
    let name = path.to_git();
    // A sparse index has one entry, which ends in a slash, for a whole folder.
    let mut names = name.find_iter("/").map(|slash| &name[..=slash]).chain([&name[..]]);
    let is_skipped = |name: &[u8]| {
        index.entry_by_path(name.as_bstr()).is_some_and(|entry| entry.flags.contains(Flags::SKIP_WORKTREE))
    };
    // A worktree made with `--no-checkout`, or still being made, has no index and no files.
    names.any(is_skipped) || !location.git_dir.join("index").exists()
}

/// The same repository, looking at the files of `location`.
pub(crate) fn at_worktree(git: &gix::Repository, location: &Location) -> Result<gix::Repository> {
    let has_own_config = |git_dir: &std::path::Path| git_dir.join("config.worktree").exists();
    let differs = git.git_dir() != location.git_dir
        && (has_own_config(git.git_dir())
            || has_own_config(&location.git_dir)
            || has_conditional_config(git));
    let mut git = if differs { open_git(location)? } else { git.clone() };
    // Git resolves a relative path against the worktree, and gix against the current folder.
    let excludes =
        git.config_snapshot().string("core.excludesFile").map(|it| it.to_path_lossy().into_owned());
    if let Some(file) = excludes.filter(|it| it.is_relative() && !it.starts_with("~") && *it != *"") {
        let (mut config, file) = (git.config_snapshot_mut(), location.root.join(file));
        let set =
            config.set_value(&gix::config::tree::Core::EXCLUDES_FILE, file.as_os_str().as_encoded_bytes());
        set.or_error(ErrorCode::Git, "use core.excludesFile")?;
    }
    git.set_workdir(location.root.clone())
        .or_error(ErrorCode::Io, format_args!("open {}", location.root.display()))?;
    Ok(git)
}

/// Applies `working-tree-encoding`.
fn reencode(git: &gix::Repository, path: &RepoPath, bytes: &[u8]) -> Result<Vec<u8>> {
    let convert = || -> Result<_, Box<dyn std::error::Error>> {
        let (index, mut converted) = (no_index(), Vec::new());
        let stack = git.attributes_only(
            &index,
            gix::worktree::stack::state::attributes::Source::WorktreeThenIdMapping,
        )?;
        let mut pipeline = gix::filter::Pipeline::new(git, stack.detach())?;
        pipeline
            .convert_to_git(bytes, &path.to_git().to_path_lossy(), &index)?
            .read_to_end(&mut converted)?;
        Ok(converted)
    };
    convert().or_error(ErrorCode::Git, format_args!("decode {path}"))
}
