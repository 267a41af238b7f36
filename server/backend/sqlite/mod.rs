//! The ledger in an SQLite file that every process opens for itself.

mod database;
mod fault;
mod shared_folder;
mod signal;
mod store;
mod write_lock;

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::{Duration, Instant};

use parking_lot::Mutex;

use self::database::Database;
use self::fault::Fault;
use self::shared_folder::SharedFolder;
use self::signal::Listener;
use self::write_lock::WriteLocks;
use super::{Backend, Clock, Store};
use crate::model::ledger::{self, Answer, Cursor, MemoryRecords, Records, Reply, Request};
use crate::model::{Result, Time, limits};

/// Making one touches nothing. The first write creates the file, and until then the ledger reads as empty.
pub struct Sqlite {
    file: PathBuf,
    clock: Clock,
    patience: Duration,
    write_locks: WriteLocks,
    /// `None` for a team server's file, which only its own machine opens.
    shared_folder: Option<SharedFolder>,
    /// Open connections that no thread is using, so that a read never waits for a write.
    idle: Mutex<Vec<Database>>,
    /// For a server, which lines up its transactions so that they all find the same connection.
    line: Option<Mutex<()>>,
}

impl Sqlite {
    /// The space that the `Backend` methods work on.
    pub const LOCAL: &str = "";

    /// The ledger of a repository, given its `elbow` folder.
    pub fn in_folder(folder: &Path) -> Self {
        let file = folder.join("ledger.db");
        Self { shared_folder: Some(SharedFolder::of(&file)), ..Self::at(file) }
    }

    pub fn at(file: PathBuf) -> Self {
        let write_locks = WriteLocks::new(beside(&file, "-lock"));
        Self {
            file,
            clock: Arc::new(Time::now),
            patience: limits::LEDGER_WAIT_MAX,
            write_locks,
            shared_folder: None,
            idle: Mutex::default(),
            line: None,
        }
    }

    /// For a process that has the file nearly to itself: it remembers what it reads, and reuses the log.
    #[must_use]
    pub fn for_server(self) -> Self {
        Self { line: Some(Mutex::default()), ..self }
    }

    #[must_use]
    pub fn with_clock(self, clock: Clock) -> Self {
        Self { clock, ..self }
    }

    /// How long a request waits for other processes before it fails with `LedgerBusy`.
    #[must_use]
    pub fn with_patience(self, patience: Duration) -> Self {
        Self { patience, ..self }
    }

    pub fn file(&self) -> &Path {
        &self.file
    }

    /// Written after each commit, and by nothing else. Watch its folder, since it may not exist yet.
    pub fn signal_file(&self) -> PathBuf {
        beside(&self.file, "-changed")
    }

    pub fn cursor(&self, space: &str) -> Result<Cursor> {
        self.transaction(false, |database| Ok(read(database, space, ledger::cursor)?))
    }

    /// Reads the whole file, and fails if any of it is damaged.
    pub fn verify(&self) -> Result<()> {
        self.transaction(false, |database| database.map_or(Ok(()), Database::verify))
    }

    /// `work` gets no database if it does not write and there is none. To write, hold the write lock.
    fn transaction<T>(
        &self,
        writes: bool,
        work: impl FnOnce(Option<&Database>) -> Result<T, Fault>,
    ) -> Result<T> {
        let run = || {
            if let Some(folder) = self.shared_folder.as_ref().filter(|folder| folder.is_shared()) {
                return self.transaction_in_turn(folder, writes, work);
            }
            let idle = self.idle.lock().pop();
            let Some(database) = Database::current(idle, &self.file, writes, false, self.patience)? else {
                return work(None);
            };
            let result = database.transaction(writes, || work(Some(&database)))?;
            if writes && self.line.is_none() {
                database.shorten_log();
            }
            self.idle.lock().push(database);
            Ok(result)
        };
        run().map_err(|fault| self.explain(fault))
    }

    fn transaction_in_turn<T>(
        &self,
        folder: &SharedFolder,
        writes: bool,
        work: impl FnOnce(Option<&Database>) -> Result<T, Fault>,
    ) -> Result<T, Fault> {
        self.idle.lock().clear();
        if !writes && !self.file.exists() {
            return work(None);
        }
        let take = || -> Result<_, Fault> {
            let write_lock = (!writes).then(|| self.write_locks.take(self.patience)).transpose()?;
            Ok((folder.take_turn(self.patience)?, write_lock))
        };
        let held = match take() {
            // A reader in a read-only sandbox cannot take a turn, and can do no harm.
            Err(Fault::ReadOnly(_)) if !writes => None,
            held => Some(held?),
        };
        let Some(database) = Database::current(None, &self.file, writes, true, self.patience)? else {
            return work(None);
        };
        let result = database.transaction(writes, || {
            let result = work(Some(&database))?;
            held.iter().try_for_each(|(turn, _)| turn.confirm())?;
            Ok(result)
        })?;
        if writes {
            database.shorten_log();
        }
        Ok(result)
    }

    fn explain(&self, fault: Fault) -> crate::model::Error {
        fault.explain(&self.file)
    }
}

impl Backend for Sqlite {
    fn send(&self, request: &Request) -> Result<Reply<Answer>> {
        <dyn Store>::apply(self, Self::LOCAL, request)
    }

    fn wait(&self, cursor: Cursor, timeout: Duration) -> Result<Cursor> {
        let start = Instant::now();
        loop {
            // Listening starts before the read, so that no commit falls between the two.
            let listener = Listener::new(&self.signal_file())?;
            let (current, left) = (self.cursor(Self::LOCAL)?, timeout.saturating_sub(start.elapsed()));
            if current != cursor || left.is_zero() {
                return Ok(current);
            }
            listener.wait(left);
            match self.cursor(Self::LOCAL)? {
                current if current == cursor && start.elapsed() < timeout => {}
                current => return Ok(current),
            }
        }
    }
}

fn read<T>(database: Option<&Database>, space: &str, with: impl FnOnce(&dyn Records) -> T) -> T {
    match database {
        Some(database) => with(&database.space(space)),
        None => with(&MemoryRecords::new()),
    }
}

fn beside(file: &Path, suffix: &str) -> PathBuf {
    let mut name = file.as_os_str().to_owned();
    name.push(suffix);
    name.into()
}
