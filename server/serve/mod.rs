//! The team server. It holds no rule and no state: it checks tokens and runs the ledger's rules on a store.

mod access;
mod api;
pub mod board;
mod committer;
mod connections;
mod context;
mod feed;
mod hub;
mod metrics;
mod respond;
pub mod tokens;

use std::net::{SocketAddr, TcpListener};
use std::sync::Arc;

use axum::Router;

use self::access::Access;
pub use self::access::Member;
use self::hub::Hub;
use self::metrics::Metrics;
use crate::backend::{Sqlite, Store};
use crate::engine::Engine;
use crate::model::ledger::Writes;
use crate::model::{ErrorCode, OrError, Result, limits};

/// Listening, and not yet answering.
pub struct Server {
    pub address: SocketAddr,
    listener: TcpListener,
    app: Arc<App>,
    store: Arc<dyn Store>,
}

pub struct Options {
    /// Requests a second for each token.
    pub rate: u32,
    /// For serving one repository's own ledger: the only token, which is stored nowhere and has no owner.
    pub local_token: Option<String>,
    /// The board then shows what this engine sees, and acts as its actor.
    pub worktree: Option<Arc<Engine>>,
}

/// What every route shares.
struct App {
    hub: Hub,
    access: Access,
    /// How many connections may be open at once.
    capacity: usize,
    metrics: Arc<Metrics>,
    worktree: Option<Arc<Engine>>,
}

impl Default for Options {
    fn default() -> Self {
        Self { rate: limits::TEAM_REQUEST_RATE, local_token: None, worktree: None }
    }
}

impl Server {
    /// Creates or migrates the database, and fails if it cannot be used.
    pub fn bind(address: &str, store: Arc<dyn Store>, options: Options) -> Result<Self> {
        let doing = format!("listen on {address}");
        let listener = TcpListener::bind(address).or_error(ErrorCode::Io, &doing)?;
        listener.set_nonblocking(true).or_error(ErrorCode::Io, &doing)?;
        store.transact(Sqlite::LOCAL, true, Box::new(|_, _| Ok(Writes::new())))?;
        let metrics = Arc::<Metrics>::default();
        let worktree = options.worktree.clone();
        let capacity = connections::capacity()?;
        let access = Access::new(options, capacity);
        let app = App { hub: Hub::start(&store, &metrics), access, capacity, metrics, worktree };
        Ok(Self {
            address: listener.local_addr().or_error(ErrorCode::Io, doing)?,
            listener,
            app: app.into(),
            store,
        })
    }

    /// Answers until `stop` completes, and then finishes the requests that have begun.
    pub fn run(self, stop: impl Future<Output = ()>) -> Result<()> {
        let routes = Router::new().merge(api::routes()).merge(board::routes()).merge(metrics::routes());
        let routes = routes.fallback(respond::no_route).method_not_allowed_fallback(respond::no_method);
        let runtime = tokio::runtime::Runtime::new().or_error(ErrorCode::Io, "start the server")?;
        let routes = routes.with_state(self.app.clone());
        let served = runtime.block_on(connections::serve(self.listener, routes, self.app, stop));
        self.store.settle();
        served
    }
}
