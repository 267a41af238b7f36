//! Where the ledger is stored. A store holds no rule: it runs `ledger::apply` in a transaction.

mod http;
mod memory;
mod postgres;
mod range_cache;
mod sqlite;
mod store;

use std::net::IpAddr;
use std::sync::Arc;
use std::time::Duration;

pub use self::http::{Address, Http, LastKnown, wire};
pub use self::memory::Memory;
pub use self::postgres::Postgres;
pub use self::sqlite::Sqlite;
pub use self::store::{ChangeNotifier, SHARDS, Store, TransactionBody, shard};

use crate::model::ledger::{Answer, Ask, Caller, Cursor, Reply, Request};
use crate::model::{Error, ErrorCode, OrError, Result, Time};

/// One space of a ledger.
pub trait Backend: Send + Sync {
    /// What a reply acknowledges is durable.
    fn send(&self, request: &Request) -> Result<Reply<Answer>>;

    /// Blocks until the ledger is no longer at `cursor` or the time is up, and returns where it is.
    fn wait(&self, cursor: Cursor, timeout: Duration) -> Result<Cursor>;
}

impl dyn Backend + '_ {
    pub fn ask<A: Ask>(&self, caller: &Caller, ask: A) -> Result<Reply<A::Answer>> {
        typed::<A>(self.send(&Request { id: None, caller: caller.clone(), action: ask.into() })?)
    }

    /// Blocks until asking again may give another answer than `reply`, or the time is up.
    pub fn wait_after<T>(&self, reply: &Reply<T>, timeout: Duration) -> Result<Cursor> {
        self.wait(reply.cursor, reply.due.map_or(timeout, |due| timeout.min(due.since(reply.now))))
    }
}

/// Fails if `reply` answers another kind of request than `A`.
pub fn typed<A: Ask>(reply: Reply<Answer>) -> Result<Reply<A::Answer>> {
    reply
        .typed::<A>()
        .ok_or_else(|| Error::new(ErrorCode::VersionMismatch, "the ledger answered another request"))
}

/// Where a store gets the time. It asks once it has the ledger to itself.
pub type Clock = Arc<dyn Fn() -> Time + Send + Sync>;

/// For tokens and ids that nobody may guess or repeat.
pub fn random_hex<const BYTES: usize>() -> Result<String> {
    let mut bytes = [0; BYTES];
    getrandom::fill(&mut bytes).or_error(ErrorCode::Io, "get random numbers")?;
    Ok(bytes.iter().map(|byte| format!("{byte:02x}")).collect())
}

#[allow(deprecated, reason = "the provider with post-quantum algorithms needs a heavier C toolchain")]
fn enable_tls() {
    // It fails only if it has been done before.
    let _ = rustls::crypto::ring::default_provider().install_default();
}

fn is_loopback(host: &str) -> bool {
    host == "localhost" || host.trim_matches(['[', ']']).parse().is_ok_and(|ip: IpAddr| ip.is_loopback())
}

/// Network libraries wrap what went wrong in layers that say little.
fn root_cause(error: &dyn std::error::Error) -> String {
    error.source().map_or_else(|| error.to_string(), root_cause)
}
