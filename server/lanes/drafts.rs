//! Unsaved editor buffers, shared between processes as files in `elbow/drafts/`.
//!
//! Each editor process holds an OS lock on `<worktree>-<random>.lock`, and its drafts are named
//! `<worktree>-<random>.<path>`. The lock ends with the process, however that ends.

use std::fs::{self, File, TryLockError};
use std::io::{self, BufRead, BufReader};
use std::path::{Path, PathBuf};

use parking_lot::Mutex;

use crate::lanes::cache::disk::{fingerprint, temporary_beside, write_whole};
use crate::lanes::cache::lru::LruCache;
use crate::lanes::git::attributes::is_ignored_by_git;
use crate::lanes::git::location::Location;
use crate::lanes::git::open::open_git;
use crate::lanes::text::Text;
use crate::lanes::text::merge::rebase_text;
use crate::model::{ErrorCode, OrError, RepoPath, Result, Time};

/// One editor process's drafts in one worktree. Dropping it withdraws them.
pub struct Drafts {
    location: Location,
    lock_file: PathBuf,
    lock: Mutex<File>,
    ignored: LruCache<RepoPath, bool>,
}

/// A draft whose editor is running. Two listings are equal if no draft came, went or changed between them.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Draft {
    changed_at: Time,
    name: String,
    bytes: u64,
}

const LOCK: &str = "lock";

impl Drafts {
    pub fn open(location: &Location) -> Result<Self> {
        let folder = Self::folder(location);
        let random = getrandom::u64().or_error(ErrorCode::Io, "name this editor's drafts")?;
        let lock_file = folder.join(format!("{}-{random:016x}.{LOCK}", worktree_tag(location)));
        let lock =
            hold(&lock_file).or_error(ErrorCode::Io, format_args!("share drafts in {}", folder.display()))?;
        remove_abandoned(&folder);
        Ok(Self {
            location: location.clone(),
            lock_file,
            lock: lock.into(),
            ignored: LruCache::new(1_000, |_| 0),
        })
    }

    pub fn put(&self, path: &RepoPath, text: &Text) -> Result<()> {
        let is_ignored = || is_ignored_by_git(&open_git(&self.location)?, &self.location, path);
        if self.ignored.get_or(path.clone(), is_ignored)? {
            return Ok(());
        }
        let write = || {
            if !self.lock_file.exists() {
                *self.lock.lock() = hold(&self.lock_file)?;
            }
            write_whole(&self.file(path), &[path.as_str().as_bytes(), b"\0", text.bytes()])
        };
        // If the write fails, the previous draft is removed before the second try. Otherwise it would be mistaken for
        // the current buffer, and removing it also frees disk space.
        let written = write().or_else(|_| {
            let _ = fs::remove_file(self.file(path));
            write()
        });
        written.or_error(ErrorCode::Io, format_args!("share the draft of {path}"))
    }

    pub fn remove(&self, path: &RepoPath) -> Result<()> {
        match fs::remove_file(self.file(path)) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(()),
            removed => removed.or_error(ErrorCode::Io, format_args!("withdraw the draft of {path}")),
        }
    }

    /// Whether a file event is about one of these drafts.
    pub fn owns(&self, file: &Path) -> bool {
        file.with_extension(LOCK) == self.lock_file
    }

    /// Whether a file event is about any editor's draft of `path`.
    pub fn is_of(file: &Path, path: &RepoPath) -> bool {
        file.extension().is_some_and(|tag| *tag == *path_tag(path))
    }

    /// The drafts in all worktrees of the repository, oldest first.
    pub fn live(location: &Location) -> Vec<Draft> {
        let entries = fs::read_dir(Self::folder(location)).into_iter().flatten().flatten();
        let mut drafts: Vec<_> = entries
            .filter_map(|entry| {
                let file = entry.path();
                if file.extension()? == LOCK || !is_held(&file.with_extension(LOCK)) {
                    return None;
                }
                let (metadata, name) = (entry.metadata().ok()?, entry.file_name().into_string().ok()?);
                Some(Draft { changed_at: metadata.modified().ok()?.into(), name, bytes: metadata.len() })
            })
            .collect();
        drafts.sort();
        drafts
    }

    /// When an editor last changed a draft in this worktree.
    pub fn last_typed(location: &Location) -> Option<Time> {
        in_worktree(&Self::live(location), location).map(|draft| draft.changed_at).max()
    }

    /// Merges the drafts of `path` from every editor in the worktree, and gives the time of the newest. Where two
    /// drafts change the same lines, the newer one wins.
    pub(super) fn joined(live: &[Draft], location: &Location, path: &RepoPath) -> Option<(Text, Time)> {
        let read = |draft: &Draft| {
            let mut bytes = fs::read(Self::folder(location).join(&draft.name)).ok()?;
            bytes.drain(..=memchr::memchr(0, &bytes)?);
            Some((Text::new(bytes).ok()?, draft.changed_at))
        };
        let drafts = in_worktree(live, location).filter(|draft| draft.name.ends_with(&path_tag(path)));
        drafts.filter_map(read).reduce(|(earlier, _), (later, typed_at)| {
            let saved = location.read_saved(path).ok().flatten();
            (rebase_text(saved.as_ref(), Some(&later), Some(&earlier)).unwrap_or(later), typed_at)
        })
    }

    pub(super) fn paths(location: &Location) -> Vec<RepoPath> {
        let path = |draft: &Draft| {
            let file = File::open(Self::folder(location).join(&draft.name)).ok()?;
            RepoPath::new(str::from_utf8(&BufReader::new(file).split(0).next()?.ok()?).ok()?).ok()
        };
        in_worktree(&Self::live(location), location).filter_map(path).collect()
    }

    pub fn folder(location: &Location) -> PathBuf {
        location.elbow_dir().join("drafts")
    }

    fn file(&self, path: &RepoPath) -> PathBuf {
        self.lock_file.with_extension(path_tag(path))
    }
}

impl Location {
    /// An editor's unsaved text, else the saved file.
    pub fn read(&self, path: &RepoPath) -> Result<Option<Text>> {
        if let Some((text, _)) = Drafts::joined(&Drafts::live(self), self, path) {
            return Ok(Some(text));
        }
        self.read_saved(path)
    }
}

impl Drop for Drafts {
    fn drop(&mut self) {
        let _ = self.lock.get_mut().unlock();
        remove_abandoned(&Self::folder(&self.location));
    }
}

fn in_worktree<'a>(live: &'a [Draft], location: &Location) -> impl Iterator<Item = &'a Draft> + use<'a> {
    let tag = worktree_tag(location);
    live.iter().filter(move |draft| draft.name.starts_with(&tag))
}

fn worktree_tag(location: &Location) -> String {
    format!("{:016x}", fingerprint(&location.id()) as u64)
}

fn path_tag(path: &RepoPath) -> String {
    format!("{:032x}", fingerprint(path))
}

/// Creates and locks `lock_file`. It is locked under a temporary name and then renamed, so that no other process finds
/// it unlocked and removes it as abandoned.
fn hold(lock_file: &Path) -> io::Result<File> {
    let temporary = temporary_beside(lock_file)?;
    temporary.as_file().lock()?;
    Ok(temporary.persist(lock_file)?)
}

fn is_held(lock_file: &Path) -> bool {
    File::open(lock_file).is_ok_and(|file| matches!(file.try_lock_shared(), Err(TryLockError::WouldBlock)))
}

fn remove_abandoned(folder: &Path) {
    for file in fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path()) {
        if file.extension().is_some() && !is_held(&file.with_extension(LOCK)) {
            let _ = fs::remove_file(file);
        }
    }
}
