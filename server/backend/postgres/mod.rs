//! A team's ledger in PostgreSQL, which any number of servers share.
//!
//! The rules read many records one after the other, and a round trip for each would be slow. So a
//! connection remembers what it has read, and each transaction starts by asking what others have written.

mod connection;
mod session;
mod tables;

use std::net::IpAddr;
use std::time::Duration;

use parking_lot::Mutex;
use tokio_postgres::Config;
use tokio_postgres::config::{Host, SslMode};

use self::connection::Connection;
use self::session::Session;
use super::{ChangeNotifier, Clock, SHARDS, Store, TransactionBody, shard};
use crate::model::{Error, Result, limits};

/// Making one touches nothing. The first transaction creates the tables.
pub struct Postgres {
    config: Config,
    sessions: [Mutex<Option<Session>>; SHARDS],
    clock: Option<Clock>,
}

impl Postgres {
    pub fn new(url: &str) -> Result<Self> {
        // The URL may hold a password, so no message repeats it.
        let mut config: Config = url.parse().map_err(|error| {
            let hint = url
                .contains("sslmode=verify")
                .then(|| "`sslmode=require` verifies the certificate and the name".to_owned());
            Error::bad_input(format!("could not read the database's URL: {}", super::root_cause(&error)))
                .hint(hint)
        })?;
        if config.get_application_name().is_none() {
            config.application_name("elbow");
        }
        // Debian's PostgreSQL offers a certificate that nobody trusts, and on this machine none is needed.
        if config.get_ssl_mode() == SslMode::Prefer
            && config.get_hosts().iter().all(is_this_machine)
            && config.get_hostaddrs().iter().all(IpAddr::is_loopback)
        {
            config.ssl_mode(SslMode::Disable);
        }
        config.connect_timeout(limits::LEDGER_WAIT_MAX);
        Ok(Self { config, sessions: Default::default(), clock: None })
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

fn is_this_machine(host: &Host) -> bool {
    !matches!(host, Host::Tcp(name) if !super::is_loopback(name))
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
