//! Where the ledger is stored. A store holds no rule: it runs `ledger::apply` in a transaction.

mod memory;
mod sqlite;

use std::sync::Arc;
use std::time::Duration;

pub use memory::Memory;
pub use sqlite::Sqlite;

use crate::model::ledger::{Answer, Ask, Caller, Cursor, Reply, Request};
use crate::model::{Error, ErrorCode, Result, Time};

/// One space of a ledger.
pub trait Backend: Send + Sync {
    /// What a reply acknowledges is durable.
    fn send(&self, request: &Request) -> Result<Reply<Answer>>;

    /// Blocks until the ledger is no longer at `cursor` or the time is up, and returns where it is.
    fn wait(&self, cursor: Cursor, timeout: Duration) -> Result<Cursor>;
}

impl dyn Backend + '_ {
    pub fn ask<A: Ask>(&self, caller: &Caller, ask: A) -> Result<Reply<A::Answer>> {
        let reply = self.send(&Request { id: None, caller: caller.clone(), action: ask.into() })?;
        reply
            .typed::<A>()
            .ok_or_else(|| Error::new(ErrorCode::VersionMismatch, "the ledger answered another request"))
    }

    /// Blocks until asking again may give another answer than `reply`, or the time is up.
    pub fn wait_after<T>(&self, reply: &Reply<T>, timeout: Duration) -> Result<Cursor> {
        self.wait(reply.cursor, reply.due.map_or(timeout, |due| timeout.min(due.since(reply.now))))
    }
}

/// Where a store gets the time. It asks once it has the ledger to itself.
pub type Clock = Arc<dyn Fn() -> Time + Send + Sync>;
