//! What this clone has observed and cannot work out again, such as when a file was first seen changed.
//!
//! Unlike the cache, these records decide answers, so they are never trimmed for space.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::time::Duration;

use serde::Serialize;
use serde::de::DeserializeOwned;
use tempfile::NamedTempFile;
use xxhash_rust::xxh3::xxh3_128;

use crate::model::{Time, limits};

/// The records of one kind, each a file in `elbow/state/<kind>/`. A kind that changes its format needs a
/// new name, since records outlast an upgrade.
#[derive(Clone, Debug)]
pub struct LocalState {
    folder: PathBuf,
    lasts: Duration,
}

/// About one write in this many also removes the records that have expired.
const WRITES_PER_CLEANUP: i64 = 61;

impl LocalState {
    pub fn new(elbow_dir: PathBuf, kind: &str) -> Self {
        Self { folder: elbow_dir.join("state").join(kind), lasts: limits::RETENTION }
    }

    /// Sets how long a record is kept after it was written, in place of `limits::RETENTION`.
    #[must_use]
    pub fn lasting(self, lasts: Duration) -> Self {
        Self { lasts, ..self }
    }

    pub fn folder(&self) -> &Path {
        &self.folder
    }

    pub fn get<T: DeserializeOwned>(&self, key: impl AsRef<[u8]>) -> Option<T> {
        postcard::from_bytes(&fs::read(self.file(key)).ok()?).ok()
    }

    /// A failure is ignored, because checking must work where the git directory is read-only.
    pub fn put<T: Serialize>(&self, key: impl AsRef<[u8]>, value: &T) {
        let write = || {
            fs::create_dir_all(&self.folder).ok()?;
            let mut temporary = NamedTempFile::new_in(&self.folder).ok()?;
            temporary.write_all(&postcard::to_stdvec(value).ok()?).ok()?;
            crate::platform::files::replace(temporary, &self.file(key)).ok()
        };
        if write().is_some() && Time::now().0 % WRITES_PER_CLEANUP == 0 {
            self.remove_expired();
        }
    }

    pub fn remove(&self, key: impl AsRef<[u8]>) {
        let _ = fs::remove_file(self.file(key));
    }

    /// Waits for an OS lock on a key, which lasts until the file is dropped. Keys are hashed to one of 256 lock files,
    /// so that the files do not pile up.
    pub fn lock(&self, key: impl AsRef<[u8]>) -> io::Result<File> {
        let folder = self.folder.with_extension("locks");
        fs::create_dir_all(&folder)?;
        let file = File::create(folder.join(format!("{:02x}", xxh3_128(key.as_ref()) as u8)))?;
        file.lock().map(|()| file)
    }

    fn file(&self, key: impl AsRef<[u8]>) -> PathBuf {
        self.folder.join(format!("{:032x}", xxh3_128(key.as_ref())))
    }

    fn remove_expired(&self) {
        for entry in fs::read_dir(&self.folder).into_iter().flatten().flatten() {
            let age = entry.metadata().ok().and_then(|file| file.modified().ok()?.elapsed().ok());
            if age.is_some_and(|age| age > self.lasts) {
                let _ = fs::remove_file(entry.path());
            }
        }
    }
}
