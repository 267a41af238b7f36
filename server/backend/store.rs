//! A database of many spaces, as a team server uses it.

use std::sync::Arc;
use std::time::Duration;

use super::{Postgres, Sqlite};
use crate::model::ledger::{self, Answer, Records, Reply, Request, Writes};
use crate::model::{Error, ErrorCode, Result, Time};

pub trait Store: Send + Sync {
    /// Shows `work` one consistent view of a space and the store's time, and commits what it returns.
    /// With `writes`, no other writer of the space runs meanwhile; without, it must return nothing.
    fn transact(&self, space: &str, writes: bool, work: TransactionBody) -> Result<()>;

    fn spaces(&self) -> Result<Vec<String>>;

    /// Starts to listen for the commits of other processes.
    fn listen(&self) -> Result<Box<dyn ChangeNotifier + '_>>;

    /// For a server that has stopped: leaves the database fit to be copied or replaced.
    fn settle(&self) {}
}

pub type TransactionBody<'a> = Box<dyn FnOnce(&dyn Records, Time) -> Result<Writes> + 'a>;

/// Hints that it is worth reading again. Any of them may be lost.
pub trait ChangeNotifier {
    /// Returns at the next hint, or when the time is up.
    fn wait(&mut self, timeout: Duration) -> Result<()>;
}

impl dyn Store + '_ {
    /// Decides one request in a transaction of its own.
    pub fn apply(&self, space: &str, request: &Request) -> Result<Reply<Answer>> {
        self.decide(space, request.action.writes(), |records, now| {
            ledger::apply(records, request, now).map(|outcome| (outcome.reply, outcome.writes))
        })?
    }

    /// Like `transact`, for work that has a result besides its writes.
    pub fn decide<T>(
        &self,
        space: &str,
        writes: bool,
        work: impl FnOnce(&dyn Records, Time) -> Result<(T, Writes)>,
    ) -> Result<T> {
        let mut result = None;
        let work: TransactionBody = Box::new(|records, now| {
            let (value, writes) = work(records, now)?;
            result = Some(value);
            Ok(writes)
        });
        self.transact(space, writes, work)?;
        result.ok_or_else(|| Error::new(ErrorCode::Io, "the store skipped a transaction"))
    }
}

impl dyn Store {
    /// `database` is a PostgreSQL URL, or else the path of an SQLite file. Nothing is touched yet.
    pub fn open(database: &str) -> Result<Arc<Self>> {
        match database.split_once("://") {
            Some(("postgres" | "postgresql", _)) => Ok(Arc::new(Postgres::new(database)?)),
            Some((scheme, _)) => Err(Error::bad_input(format!("Elbow cannot use a `{scheme}://` database"))
                .hint("give the path of an SQLite file, or a postgres:// URL".to_owned())),
            // The words may hold a password, which would become a file's name.
            None if database
                .split(' ')
                .any(|word| ["host=", "dbname="].iter().any(|it| word.starts_with(it))) =>
            {
                Err(Error::bad_input("Elbow reads no `key=value` connection string")
                    .hint("write it as a postgres:// URL".to_owned()))
            }
            None if database.is_empty() => Err(Error::bad_input("the database's name is empty")),
            None => Ok(Arc::new(Sqlite::at(database.into()).for_server())),
        }
    }
}

/// Spaces fall into this many groups, whose transactions do not wait for each other.
pub const SHARDS: usize = 4;

pub fn shard(space: &str) -> usize {
    xxhash_rust::xxh3::xxh3_64(space.as_bytes()) as usize % SHARDS
}
