//! One blocking connection, with a deadline on everything that it does.

use std::future::poll_fn;
use std::time::Duration;

use tokio::runtime::{self, Runtime};
use tokio::sync::mpsc;
use tokio::time::timeout;
use tokio_postgres::config::SslMode;
use tokio_postgres::error::SqlState;
use tokio_postgres::{AsyncMessage, Client};
use tokio_postgres_rustls::MakeRustlsConnect;

use super::url::Config;
use crate::backend::{enable_tls, root_cause};
use crate::model::{Error, ErrorCode, OrError, Result, limits};

pub struct Connection {
    pub client: Client,
    notified: mpsc::Receiver<()>,
    runtime: Runtime,
}

impl Connection {
    pub fn open(config: &Config) -> Result<Self> {
        let runtime = runtime::Builder::new_current_thread().enable_all().build();
        let runtime = runtime.or_error(ErrorCode::Io, "connect to PostgreSQL")?;
        let (client, mut connection) = within_deadline(&runtime, config.client.connect(tls(config)))?;
        let (notify, notified) = mpsc::channel(1);
        runtime.spawn(async move {
            while let Some(Ok(message)) = poll_fn(|context| connection.poll_message(context)).await {
                if matches!(message, AsyncMessage::Notification(_)) {
                    let _ = notify.try_send(());
                }
            }
        });
        Ok(Self { client, notified, runtime })
    }

    pub fn run<T>(&self, query: impl Future<Output = Result<T, tokio_postgres::Error>>) -> Result<T> {
        within_deadline(&self.runtime, query)
    }

    pub fn await_notification(&mut self, patience: Duration) -> Result<()> {
        match self.runtime.block_on(async { timeout(patience, self.notified.recv()).await }) {
            Ok(None) => Err(unreachable("the connection was closed")),
            _ => Ok(()),
        }
    }
}

/// Certificates are checked against those that the URL names, or else the system's.
#[allow(deprecated, reason = "the builder takes the provider that `enable_tls` installs")]
fn tls(config: &Config) -> MakeRustlsConnect {
    enable_tls();
    if config.roots.is_none()
        && config.client.get_ssl_mode() != SslMode::Disable
        && let Ok((tls, _)) = MakeRustlsConnect::with_native_certs()
    {
        return tls;
    }
    let roots = config.roots.clone().unwrap_or_else(rustls::RootCertStore::empty);
    MakeRustlsConnect::new(
        rustls::ClientConfig::builder().with_root_certificates(roots).with_no_client_auth(),
    )
}

fn within_deadline<T>(
    runtime: &Runtime,
    query: impl Future<Output = Result<T, tokio_postgres::Error>>,
) -> Result<T> {
    match runtime.block_on(async { timeout(2 * limits::LEDGER_WAIT_MAX, query).await }) {
        Err(_) => Err(unreachable("it did not answer in time")),
        Ok(result) => result.map_err(|error| match error.code() {
            Some(&SqlState::LOCK_NOT_AVAILABLE) => {
                Error::new(ErrorCode::LedgerBusy, "another server has kept the space busy for too long")
            }
            _ => unreachable(&root_cause(&error)),
        }),
    }
}

fn unreachable(cause: &str) -> Error {
    Error::new(ErrorCode::LedgerUnreachable, format!("could not use PostgreSQL: {cause}"))
}
