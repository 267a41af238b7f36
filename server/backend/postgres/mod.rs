//! A team's ledger in PostgreSQL, which any number of servers share.
//!
//! The rules read many records one after the other, and a round trip for each would be slow. So a
//! connection remembers what it has read, and each transaction starts by asking what others have written.

mod connection;
mod session;
mod tables;
mod url;

use std::time::Duration;

use parking_lot::Mutex;

use self::connection::Connection;
use self::session::Session;
use self::url::Config;
use super::{ChangeNotifier, Clock, SHARDS, Store, TransactionBody, shard};
use crate::model::Result;

/// Making one touches nothing. The first transaction creates the tables.
pub struct Postgres {
    config: Config,
    sessions: [Mutex<Option<Session>>; SHARDS],
    clock: Option<Clock>,
}

impl Postgres {
    pub fn new(url: &str) -> Result<Self> {
        Ok(Self { config: Config::parse(url)?, sessions: Default::default(), clock: None })
    }

    /// In place of the database's clock.
    #[must_use]
    pub fn with_clock(self, clock: Clock) -> Self {
        Self { clock: Some(clock), ..self }
    }

    /// A failure drops the session: that rolls back, and forgets what may no longer be true.
    fn with_session<T>(&self, space: &str, run: impl FnOnce(&mut Session) -> Result<T>) -> Result<T> {
        let mut slot = self.sessions[shard(space)].lock();
        let mut session = slot.take().map_or_else(|| Session::open(&self.config), Ok)?;
        let result = run(&mut session)?;
        *slot = Some(session);
        Ok(result)
    }
}

impl Store for Postgres {
    fn transact(&self, space: &str, writes: bool, work: TransactionBody) -> Result<()> {
        self.with_session(space, |session| {
            // The database may have restarted since the session was last used.
            let begun = session.begin(space, writes).or_else(|_| {
                *session = Session::open(&self.config)?;
                session.begin(space, writes)
            })?;
            let now = self.clock.as_ref().map_or(begun, |clock| clock());
            let written = session.read(space, |records| work(records, now))?;
            session.commit(space, &written)
        })
    }

    fn spaces(&self) -> Result<Vec<String>> {
        self.with_session("", |session| session.spaces())
    }

    fn listen(&self) -> Result<Box<dyn ChangeNotifier + '_>> {
        let connection = Connection::open(&self.config)?;
        connection.run(connection.client.batch_execute("LISTEN elbow"))?;
        Ok(Box::new(connection))
    }
}

impl ChangeNotifier for Connection {
    fn wait(&mut self, timeout: Duration) -> Result<()> {
        self.await_notification(timeout)
    }
}
