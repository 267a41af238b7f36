//! The folder in which one repository's trials run, one at a time.
//!
//! It lies in the user's cache folder. Inside the repository, tools that search parent folders would find
//! another checkout's `node_modules` or workspace.

use std::fs::{self, File, TryLockError};
use std::io::{self, ErrorKind, Write};
use std::path::{Path, PathBuf};
use std::time::Duration;

use etcetera::BaseStrategy;

use crate::lanes::Location;
use crate::model::{Error, ErrorCode, OrError, Result, limits};

/// Adding up a build folder's size takes long, so it is done at most this often.
const MEASURED_EVERY: Duration = Duration::from_hours(1);

/// A disk with fewer bytes free than this counts as full.
const ROOM_MIN: usize = 1 << 20;
const MORE_ROOM: &str = "set XDG_CACHE_HOME to a folder that has room and that you can write to";

pub struct Folder {
    /// Holds the checkout, and files that the command must not see.
    pub root: PathBuf,
    pub checkout: PathBuf,
    pub lock: File,
}

pub fn user_folders() -> Result<impl BaseStrategy> {
    etcetera::choose_base_strategy().or_error(ErrorCode::Io, "find your home folder")
}

/// The same for all worktrees of one clone.
pub fn repository_key(location: &Location) -> String {
    let hash = blake3::hash(location.common_dir.as_os_str().as_encoded_bytes());
    format!("{}-{}", repository_name(location), &hash.to_hex()[..16])
}

fn repository_name(location: &Location) -> String {
    let folder = location.common_dir.iter().rfind(|&name| name != ".git").unwrap_or_default();
    folder.to_string_lossy().into_owned()
}

impl Folder {
    /// Calls `waiting` if another trial has the folder, and then waits for it.
    pub fn lock(location: &Location, waiting: impl FnOnce()) -> Result<Self> {
        let all = user_folders()?.cache_dir().join("elbow").join("trials");
        let open = || {
            fs::create_dir_all(&all)?;
            let root = dunce::canonicalize(&all)?.join(repository_key(location));
            let lock = File::create(lock_file(&root))?;
            if let Err(TryLockError::WouldBlock) = lock.try_lock() {
                waiting();
            }
            lock.lock()?;
            let checkout = root.join("checkout").join(repository_name(location));
            let folder = Self { root, checkout, lock };
            folder.keep_within_limits()?;
            Ok(folder)
        };
        open().map_err(|cause: io::Error| {
            Error::new(ErrorCode::Io, format!("could not prepare {}: {cause}", all.display()))
                .hint(MORE_ROOM.to_owned())
        })
    }

    /// Returns how many bytes that freed.
    pub fn remove(&self) -> Result<u64> {
        let size = size(&self.root);
        remove(&self.root).or_error(ErrorCode::Io, format_args!("remove {}", self.root.display()))?;
        Ok(size)
    }

    /// Whether its disk has next to no room left.
    pub fn is_full(&self) -> bool {
        let probe = tempfile::tempfile_in(&self.root).and_then(|mut file| file.write_all(&vec![1; ROOM_MIN]));
        probe.is_err_and(|error| matches!(error.kind(), ErrorKind::StorageFull | ErrorKind::QuotaExceeded))
    }

    /// If the disk is full, that is the cause of `error`. The folder is then emptied, so that other work can go on.
    pub fn explain(&self, error: Error) -> Error {
        if !self.is_full() {
            return error;
        }
        let emptied = if self.remove().is_ok() { ", and Elbow has emptied that folder" } else { "" };
        Error::new(
            ErrorCode::Io,
            format!("could not try: the disk that holds {} is full{emptied}", self.root.display()),
        )
        .hint(MORE_ROOM.to_owned())
    }

    fn keep_within_limits(&self) -> io::Result<()> {
        let measured = self.root.join("measured");
        if age(&measured).is_some_and(|age| age < MEASURED_EVERY) {
            return Ok(());
        }
        if size(&self.root) > limits::TRIAL_FOLDER_BYTES_MAX {
            remove(&self.root)?;
        }
        fs::create_dir_all(&self.root)?;
        File::create(measured)?;
        // The folder of a repository that was deleted or moved would otherwise stay for ever.
        for other in fs::read_dir(self.root.parent().unwrap_or(&self.root))?.flatten().map(|it| it.path()) {
            if age(&other.join("measured")).is_some_and(|age| age > limits::TRIAL_FOLDER_LASTS)
                && let Ok(lock) = File::create(lock_file(&other))
                && lock.try_lock().is_ok()
            {
                let _ = remove(&other);
            }
        }
        Ok(())
    }
}

/// It lies beside the folder, so that the folder can be removed while it is locked.
fn lock_file(root: &Path) -> PathBuf {
    root.with_added_extension("lock")
}

pub fn remove(folder: &Path) -> io::Result<()> {
    match fs::remove_dir_all(folder) {
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(()),
        removed => removed,
    }
}

fn age(file: &Path) -> Option<Duration> {
    file.metadata().ok()?.modified().ok()?.elapsed().ok()
}

fn size(folder: &Path) -> u64 {
    let entries = fs::read_dir(folder).into_iter().flatten().flatten();
    entries
        .filter_map(|it| it.metadata().ok().map(|of| if of.is_dir() { size(&it.path()) } else { of.len() }))
        .sum()
}
