//! Results kept on disk between processes. Any of them may vanish or be damaged at any moment.

use std::collections::HashMap;
use std::fs;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use parking_lot::Mutex;
use serde::Serialize;
use serde::de::DeserializeOwned;
use tempfile::NamedTempFile;
use xxhash_rust::xxh3::{xxh3_64, xxh3_128};

use crate::model::{Result, limits};
use crate::platform::files;

#[derive(Clone, Debug)]
pub struct Cache {
    folder: PathBuf,
}

/// Part of every key. Raise its last number when a stored type or its meaning changes between two releases.
const VERSION: &str = concat!(env!("CARGO_PKG_VERSION"), "/2");

/// What the smallest file takes on disk.
const BLOCK: u64 = 4_096;

/// A result that is quicker to compute than this is not stored, since writing a file takes about as long.
const WORTH_A_FILE: Duration = Duration::from_micros(100);

/// A table is written again once its new rows have taken this long to compute.
const WORTH_SAVING: Duration = Duration::from_micros(500);

impl Cache {
    pub(crate) fn in_folder(folder: PathBuf) -> Self {
        Self { folder }
    }

    pub fn get<T: DeserializeOwned>(&self, kind: &str, key: &[u8]) -> Option<T> {
        let bytes = fs::read(self.file(kind, key)).ok()?;
        let (body, checksum) = bytes.split_last_chunk()?;
        (xxh3_64(body).to_le_bytes() == *checksum).then(|| postcard::from_bytes(body).ok())?
    }

    pub fn put<T: Serialize>(&self, kind: &str, key: &[u8], value: &T) {
        let Ok(body) = postcard::to_stdvec(value) else { return };
        let checksum = xxh3_64(&body);
        if write_whole(&self.file(kind, key), &[&body, &checksum.to_le_bytes()]).is_err() {
            return;
        }
        // Processes share no count of the bytes written, so a write trims the cache at random: on average once each
        // time that an eighth of the limit has been written.
        if fingerprint(&(checksum, key)) % u128::from(limits::CACHE_BYTES_MAX / 8)
            < u128::from(body.len() as u64 + BLOCK)
        {
            self.trim();
        }
    }

    pub(crate) fn get_or<T: Serialize + DeserializeOwned>(
        &self,
        kind: &str,
        key: u128,
        make: impl FnOnce() -> Result<T>,
    ) -> Result<T> {
        if let Some(value) = self.get(kind, &key.to_le_bytes()) {
            return Ok(value);
        }
        let started = Instant::now();
        let value = make()?;
        if started.elapsed() > WORTH_A_FILE {
            self.put(kind, &key.to_le_bytes(), &value);
        }
        Ok(value)
    }

    fn file(&self, kind: &str, key: &[u8]) -> PathBuf {
        self.folder.join(format!("{kind}-{:032x}", fingerprint(&(VERSION, key))))
    }

    /// Keeps the newest files that fill half of the limit.
    fn trim(&self) {
        let entries = fs::read_dir(&self.folder).into_iter().flatten().flatten();
        let mut files: Vec<_> =
            entries.filter_map(|entry| Some((entry.metadata().ok()?, entry.path()))).collect();
        files.sort_by_key(|(metadata, _)| std::cmp::Reverse(metadata.modified().ok()));
        let mut total = 0;
        for (metadata, file) in files {
            total += metadata.len().next_multiple_of(BLOCK);
            if total > limits::CACHE_BYTES_MAX / 2 {
                let _ = fs::remove_file(file);
            }
        }
    }
}

/// A hash of a value that is the same in every process, so that it can be a key on disk.
pub(crate) fn fingerprint(value: &impl Serialize) -> u128 {
    xxh3_128(&postcard::to_stdvec(value).unwrap_or_default())
}

/// Replaces `file` so that no reader sees part of it.
pub(crate) fn write_whole(file: &Path, parts: &[&[u8]]) -> io::Result<()> {
    let mut temporary = temporary_beside(file)?;
    parts.iter().try_for_each(|part| temporary.write_all(part))?;
    files::replace(temporary, file)
}

pub(crate) fn temporary_beside(file: &Path) -> io::Result<NamedTempFile> {
    let folder = file.parent().unwrap_or(file);
    NamedTempFile::new_in(folder)
        .or_else(|_| fs::create_dir_all(folder).and_then(|()| NamedTempFile::new_in(folder)))
}

/// Many small results in one cache file, so that hundreds of lanes cost one read.
pub(crate) struct Table<V> {
    cache: Cache,
    kind: &'static str,
    key: [u8; 16],
    /// Each value is stored with a fingerprint of the inputs that it was computed from.
    rows: Mutex<HashMap<u64, (u64, V)>>,
    unsaved_work: Mutex<Duration>,
}

impl<V: Clone + Serialize + DeserializeOwned> Table<V> {
    /// Rows of commits that are long gone pile up; past this many the table starts afresh.
    const ROWS_MAX: usize = 50_000;

    pub fn load(cache: &Cache, kind: &'static str, key: u128) -> Self {
        let key = key.to_le_bytes();
        let rows = cache.get::<HashMap<_, _>>(kind, &key).filter(|rows| rows.len() < Self::ROWS_MAX);
        Self {
            cache: cache.clone(),
            kind,
            key,
            rows: rows.unwrap_or_default().into(),
            unsaved_work: Mutex::default(),
        }
    }

    pub fn get_or(&self, key: u128, make: impl FnOnce() -> Result<V>) -> Result<V> {
        self.get_or_renew(key, 0, make)
    }

    /// Like [`Self::get_or`], but computes the row again and replaces it if `facts`, a fingerprint of its inputs, has
    /// changed.
    pub fn get_or_renew(&self, key: u128, facts: u128, make: impl FnOnce() -> Result<V>) -> Result<V> {
        let (key, facts) = (key as u64, facts as u64);
        if let Some((_, row)) = self.rows.lock().get(&key).filter(|(known, _)| *known == facts) {
            return Ok(row.clone());
        }
        let started = Instant::now();
        let row = make()?;
        self.rows.lock().insert(key, (facts, row.clone()));
        *self.unsaved_work.lock() += started.elapsed();
        Ok(row)
    }

    pub fn save(&self) {
        // Saving rewrites the whole table, so a larger table waits for more unsaved work. Otherwise filling it would
        // take quadratic time.
        let worth_saving = WORTH_SAVING + Duration::from_micros(self.rows.lock().len() as u64);
        let mut unsaved_work = self.unsaved_work.lock();
        if *unsaved_work > worth_saving {
            *unsaved_work = Duration::ZERO;
            self.cache.put(self.kind, &self.key, &*self.rows.lock());
        }
    }
}
