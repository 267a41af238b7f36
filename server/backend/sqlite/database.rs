//! One connection: opening, creating and migrating the file, and reading and writing its records.

use std::cell::RefCell;
use std::fs::{self, Metadata};
use std::io::ErrorKind;
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::time::Duration;

use rusqlite::config::DbConfig;
use rusqlite::{Connection, OpenFlags, OptionalExtension};

use super::{Fault, beside};
use crate::backend::range_cache::{RangeCache, RangeCaches};
use crate::model::ledger::{Order, Records, Writes};
use crate::model::{Result, Time};
use crate::platform::files::{self, FileId};
use crate::platform::{SYSTEM, System};

/// Step N takes a ledger from format N to N + 1. A step that has been released never changes.
/// Without rowids, each look-up would read the whole of every large value that it passes.
const MIGRATIONS: [&str; 1] = ["CREATE TABLE records (
    space TEXT NOT NULL,
    key TEXT NOT NULL,
    value TEXT NOT NULL,
    PRIMARY KEY (space, key)
)"];

pub const FORMAT: usize = MIGRATIONS.len();

/// The first process to open the ledger reads its whole write-ahead log, so the log is kept short.
const WAL_BYTES: u64 = 256 << 10;

pub struct Database {
    connection: Connection,
    file: PathBuf,
    file_id: FileId,
    patience: Duration,
    range_caches: RefCell<RangeCaches>,
}

impl Database {
    /// A connection to the file that has this name now: `idle`, unless its file was moved or deleted.
    /// One that `is_alone` takes no lock and shares no memory, so no other may be used while it is open.
    pub fn current(
        idle: Option<Self>,
        file: &Path,
        create: bool,
        is_alone: bool,
        patience: Duration,
    ) -> Result<Option<Self>, Fault> {
        let metadata = match fs::metadata(file) {
            Err(error) if error.kind() == ErrorKind::NotFound && !create => return Ok(None),
            Err(error) if error.kind() == ErrorKind::NotFound => create_file(file)?,
            metadata => metadata?,
        };
        // SQLite would take an empty file for a new database, and delete the log beside it.
        if metadata.len() == 0 {
            return Err(Fault::Corrupt("the file is empty".to_owned()));
        }
        let file_id = files::id(&metadata);
        if let Some(idle) = idle.filter(|idle| idle.file_id == file_id) {
            return Ok(Some(idle));
        }
        let flags = OpenFlags::SQLITE_OPEN_READ_WRITE | OpenFlags::SQLITE_OPEN_NO_MUTEX;
        let connection = if is_alone {
            let without_locks = if SYSTEM == System::Windows { "win32-none" } else { "unix-none" };
            let connection = Connection::open_with_flags_and_vfs(file, flags, without_locks)?;
            connection.execute_batch("PRAGMA locking_mode = EXCLUSIVE")?;
            connection
        } else {
            Connection::open_with_flags(file, flags)?
        };
        connection.busy_timeout(patience)?;
        // A checkpoint on close is slow, and removes the side files that a read-only sandbox needs.
        connection.set_db_config(DbConfig::SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, true)?;
        // On macOS, a plain sync leaves the commit in the drive's cache.
        connection.execute_batch("PRAGMA synchronous = FULL; PRAGMA fullfsync = ON")?;
        Ok(Some(Self {
            connection,
            file: file.to_owned(),
            file_id,
            patience,
            range_caches: RefCell::default(),
        }))
    }

    /// After a fault, drop the connection: that rolls the transaction back.
    pub fn transaction<T>(&self, writes: bool, work: impl FnOnce() -> Result<T, Fault>) -> Result<T, Fault> {
        self.connection.prepare_cached(if writes { "BEGIN IMMEDIATE" } else { "BEGIN" })?.execute([])?;
        // Checked each time, since a newer Elbow may migrate the ledger under a running server.
        let format: u32 =
            self.connection.prepare_cached("PRAGMA user_version")?.query_row([], |row| row.get(0))?;
        match format as usize {
            0 => return Err(Fault::Corrupt("it is not a ledger".to_owned())),
            FORMAT => {}
            format if format > FORMAT => return Err(Fault::Newer(format)),
            format => migrate(&self.connection, format)?,
        }
        let result = work()?;
        self.connection.prepare_cached("COMMIT")?.execute([])?;
        Ok(result)
    }

    pub fn shorten_log(&self) {
        if fs::metadata(beside(&self.file, "-wal")).is_ok_and(|wal| wal.len() > WAL_BYTES) {
            // If a reader is in the way, a later write tries again.
            let _ = self.connection.busy_timeout(Duration::ZERO);
            self.empty_log();
            let _ = self.connection.busy_timeout(self.patience);
        }
    }

    /// Every commit stands whatever happens here.
    pub fn empty_log(&self) {
        let _ = self.connection.execute_batch("PRAGMA wal_checkpoint(TRUNCATE)");
    }

    /// Runs `work` on what this connection remembers of a space, and stores what it returns.
    pub fn remembering(
        &self,
        space: &str,
        work: impl FnOnce(&dyn Records) -> Result<Writes>,
    ) -> Result<bool, Fault> {
        // It changes with the commits of every other connection.
        let version =
            self.connection.prepare_cached("PRAGMA data_version")?.query_row([], |row| row.get(0))?;
        let (mut range_caches, database) = (self.range_caches.borrow_mut(), self.space(space));
        range_caches.trim();
        let range_cache = range_caches.of(space);
        if range_cache.version != version {
            *range_cache = RangeCache::default();
            range_cache.version = version;
        }
        let writes = work(&range_cache.over(&|range, order, size| database.scan(range, order, size)))?;
        self.write(space, &writes)?;
        range_cache.commit(&writes);
        Ok(!writes.is_empty())
    }

    pub fn space<'a>(&'a self, space: &'a str) -> impl Records + 'a {
        Space { database: self, space }
    }

    pub fn write(&self, space: &str, writes: &Writes) -> Result<(), Fault> {
        if writes.is_empty() {
            return Ok(());
        }
        let upsert = "INSERT INTO records VALUES (?, ?, ?) ON CONFLICT DO UPDATE SET value = excluded.value";
        let mut replace = self.connection.prepare_cached(upsert)?;
        let mut delete = self.connection.prepare_cached("DELETE FROM records WHERE space = ? AND key = ?")?;
        for (key, value) in writes {
            match value {
                Some(value) => replace.execute((space, key, value))?,
                None => delete.execute((space, key))?,
            };
        }
        Ok(())
    }

    pub fn spaces(&self) -> Result<Vec<String>, Fault> {
        let mut statement = self.connection.prepare("SELECT DISTINCT space FROM records ORDER BY space")?;
        Ok(statement.query_map([], |row| row.get(0))?.collect::<Result<_, _>>()?)
    }

    pub fn verify(&self) -> Result<(), Fault> {
        let verdict: String = self.connection.query_row("PRAGMA integrity_check(1)", [], |row| row.get(0))?;
        if verdict == "ok" { Ok(()) } else { Err(Fault::Corrupt(verdict)) }
    }
}

/// Builds the file under another name, so that a ledger is either whole or not there. Needs the write lock.
fn create_file(file: &Path) -> Result<Metadata, Fault> {
    let ignore_missing = |result: std::io::Result<()>| {
        result.or_else(|error| if error.kind() == ErrorKind::NotFound { Ok(()) } else { Err(error) })
    };
    // The log of a ledger that was moved away may hold its last commits, and would corrupt the new one.
    ignore_missing(fs::rename(beside(file, "-wal"), beside(file, &format!("-wal.{}", Time::now().0))))?;
    let draft = beside(file, "-new");
    ignore_missing(fs::remove_file(beside(file, "-shm")))?;
    ignore_missing(fs::remove_file(&draft))?;
    let connection = Connection::open(&draft)?;
    connection.execute_batch("PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF")?;
    migrate(&connection, 0)?;
    connection.execute_batch("PRAGMA journal_mode = WAL")?;
    connection.close().map_err(|(_, error)| error)?;
    fs::File::options().write(true).open(&draft)?.sync_all()?;
    fs::rename(&draft, file)?;
    Ok(fs::metadata(file)?)
}

fn migrate(connection: &Connection, from: usize) -> rusqlite::Result<()> {
    MIGRATIONS[from..].iter().try_for_each(|step| connection.execute_batch(step))?;
    connection.execute_batch(&format!("PRAGMA user_version = {FORMAT}"))
}

struct Space<'a> {
    database: &'a Database,
    space: &'a str,
}

impl Space<'_> {
    fn query<T>(
        &self,
        sql: &str,
        run: impl FnOnce(&mut rusqlite::Statement) -> rusqlite::Result<T>,
    ) -> Result<T> {
        let result =
            self.database.connection.prepare_cached(sql).and_then(|mut statement| run(&mut statement));
        result.map_err(|error| Fault::from(error).explain(&self.database.file))
    }
}

impl Records for Space<'_> {
    fn get(&self, key: &str) -> Result<Option<String>> {
        let sql = "SELECT value FROM records WHERE space = ? AND key = ?";
        self.query(sql, |statement| statement.query_row((self.space, key), |row| row.get(0)).optional())
    }

    fn scan(&self, range: &Range<String>, order: Order, limit: usize) -> Result<Vec<(String, String)>> {
        let sql = match order {
            Order::Ascending => {
                "SELECT key, value FROM records WHERE space = ? AND key >= ? AND key < ? ORDER BY key"
            }
            Order::Descending => {
                "SELECT key, value FROM records WHERE space = ? AND key >= ? AND key < ? ORDER BY key DESC"
            }
        };
        self.query(sql, |statement| {
            let rows = statement
                .query_map((self.space, &range.start, &range.end), |row| Ok((row.get(0)?, row.get(1)?)))?;
            rows.take(limit).collect()
        })
    }
}
