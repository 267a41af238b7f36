//! The stores that are not in this process, as backends for the shared suite.

#[cfg(unix)]
#[path = "../support/postgres.rs"]
mod postgres;

use std::sync::Arc;
use std::time::Duration;

use elbow::backend::{Address, Backend, Http, Sqlite, Store};
use elbow::model::Result;
use elbow::model::ledger::{Answer, Cursor, Reply, Request};
use elbow::serve::{Options, Server, tokens};
use tempfile::TempDir;
use tokio::sync::oneshot;

use crate::world::World;

/// A server decides a caller's owner by the token, so callers with an owner go to a team's server.
struct Served {
    local: Http,
    team: Address,
    store: Arc<dyn Store>,
}

impl World {
    pub fn http() -> Self {
        Self::new(|clock| {
            let folder = TempDir::new().unwrap();
            let store: Arc<dyn Store> =
                Arc::new(Sqlite::in_folder(folder.path()).for_server().with_clock(clock));
            let [(local, stop), (team, stop_team)] = [Some("secret".to_owned()), None].map(|local_token| {
                let options = Options { local_token, rate: u32::MAX, ..Options::default() };
                let server = Server::bind("127.0.0.1:0", store.clone(), options).unwrap();
                let address = Address::new(&format!("http://{}", server.address), false).unwrap();
                let (stop, stopped) = oneshot::channel::<()>();
                std::thread::spawn(|| server.run(async { _ = stopped.await }));
                (address, stop)
            });
            let local = Http::new(local, "secret".to_owned()).with_copy(folder.path().join("copy"));
            (Served { local, team, store }, (stop, stop_team, folder))
        })
    }
}

impl Backend for Served {
    fn send(&self, request: &Request) -> Result<Reply<Answer>> {
        let Some(owner) = &request.caller.owner else { return self.local.send(request) };
        Http::new(self.team.clone(), tokens::create(&*self.store, owner, "team")?.0).send(request)
    }

    fn wait(&self, cursor: Cursor, timeout: Duration) -> Result<Cursor> {
        self.local.wait(cursor, timeout)
    }
}

#[cfg(unix)]
mod shared_database {
    use std::sync::LazyLock;
    use std::sync::atomic::{AtomicUsize, Ordering};
    use std::time::Instant;

    use elbow::backend::Postgres;
    use elbow::model::ledger::{self, Writes};

    use super::postgres::Cluster;
    use super::*;

    /// Two servers that take turns, so that each must catch up with what the other wrote.
    struct Pair {
        servers: [Postgres; 2],
        turns: AtomicUsize,
        space: String,
    }

    impl World {
        pub fn postgres() -> Self {
            static CLUSTER: LazyLock<Cluster> = LazyLock::new(Cluster::start);
            static SPACES: AtomicUsize = AtomicUsize::new(0);
            Self::new(|clock| {
                let servers =
                    [(); 2].map(|()| Postgres::new(&CLUSTER.url).unwrap().with_clock(clock.clone()));
                let space = SPACES.fetch_add(1, Ordering::Relaxed).to_string();
                (Pair { servers, turns: AtomicUsize::new(0), space }, ())
            })
        }
    }

    impl Pair {
        fn next(&self) -> &dyn Store {
            &self.servers[self.turns.fetch_add(1, Ordering::Relaxed) % 2]
        }
    }

    impl Backend for Pair {
        fn send(&self, request: &Request) -> Result<Reply<Answer>> {
            self.next().apply(&self.space, request)
        }

        fn wait(&self, cursor: Cursor, timeout: Duration) -> Result<Cursor> {
            let (start, mut notifier) = (Instant::now(), self.next().listen()?);
            loop {
                let read = |records: &dyn ledger::Records, _| Ok((ledger::cursor(records)?, Writes::new()));
                match self.next().decide(&self.space, false, read)? {
                    current if current != cursor || start.elapsed() >= timeout => return Ok(current),
                    _ => notifier.wait(timeout.saturating_sub(start.elapsed()))?,
                }
            }
        }
    }
}
