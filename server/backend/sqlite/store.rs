//! Transactions on any space of the file.

use std::time::Duration;

use parking_lot::Mutex;

use super::database::Database;
use super::signal::{self, Listener};
use super::{Sqlite, read};
use crate::backend::{ChangeNotifier, Store, TransactionBody};
use crate::model::Result;
use crate::model::ledger::Records;

impl Store for Sqlite {
    fn transact(&self, space: &str, writes: bool, work: TransactionBody) -> Result<()> {
        let _line = self.line.as_ref().map(Mutex::lock);
        let write_lock = writes.then(|| self.write_locks.take(self.patience)).transpose();
        let write_lock = write_lock.map_err(|fault| self.explain(fault))?;
        let wrote = self.transaction(writes, |database| {
            let work = |records: &dyn Records| work(records, (self.clock)());
            if let Some(database) = database.filter(|_| self.line.is_some()) {
                return database.remembering(space, work);
            }
            let writes = read(database, space, work)?;
            database.map(|database| database.write(space, &writes)).transpose()?;
            Ok(!writes.is_empty())
        })?;
        drop(write_lock);
        if wrote {
            self.raise_signal();
        }
        Ok(())
    }

    fn spaces(&self) -> Result<Vec<String>> {
        self.transaction(false, |database| database.map_or(Ok(Vec::new()), Database::spaces))
    }

    fn listen(&self) -> Result<Box<dyn ChangeNotifier + '_>> {
        Ok(Box::new(Listener::new(&self.signal_file())?))
    }

    /// SQLite would replay a log that is left beside the file onto a backup that takes its place.
    fn settle(&self) {
        let _line = self.line.as_ref().map(Mutex::lock);
        self.idle.lock().iter().for_each(Database::empty_log);
    }
}

impl Sqlite {
    /// Wakes whoever watches this ledger.
    pub fn raise_signal(&self) {
        signal::raise(&self.signal_file());
    }
}

impl ChangeNotifier for Listener {
    fn wait(&mut self, timeout: Duration) -> Result<()> {
        Listener::wait(self, timeout);
        Ok(())
    }
}
