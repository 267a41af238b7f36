//! A ledger in memory: the store of a simulation.

use std::time::Duration;

use parking_lot::{Condvar, Mutex};

use super::{Backend, Clock};
use crate::model::Result;
use crate::model::ledger::{self, Answer, Changes, Cursor, MemoryRecords, Reply, Request};

pub struct Memory {
    records: Mutex<MemoryRecords>,
    changed: Condvar,
    clock: Clock,
}

impl Memory {
    pub fn new(records: MemoryRecords, clock: Clock) -> Self {
        Self { records: Mutex::new(records), changed: Condvar::new(), clock }
    }

    /// Brings a copy up to date with the answer to `ChangesAfter`.
    pub fn absorb(&self, changes: Changes) {
        let mut records = self.records.lock();
        if changes.whole {
            records.clear();
        }
        ledger::commit(&mut records, changes.writes);
        self.changed.notify_all();
    }

    pub fn records(&self) -> MemoryRecords {
        self.records.lock().clone()
    }
}

impl Backend for Memory {
    fn send(&self, request: &Request) -> Result<Reply<Answer>> {
        let mut records = self.records.lock();
        let outcome = ledger::apply(&*records, request, (self.clock)())?;
        ledger::commit(&mut records, outcome.writes);
        self.changed.notify_all();
        outcome.reply
    }

    fn wait(&self, cursor: Cursor, timeout: Duration) -> Result<Cursor> {
        let mut records = self.records.lock();
        self.changed.wait_while_for(&mut records, |records| ledger::cursor(records) == Ok(cursor), timeout);
        ledger::cursor(&*records)
    }
}
