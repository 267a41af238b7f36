//! Logs to standard error, in every front end, when `RUST_LOG` asks for it.

use tracing_subscriber::EnvFilter;

/// `RUST_LOG=elbow=debug` tells why each lane was or was not compared.
pub fn start() {
    if std::env::var_os(EnvFilter::DEFAULT_ENV).is_some_and(|filter| !filter.is_empty()) {
        tracing_subscriber::fmt()
            .with_writer(std::io::stderr)
            .with_env_filter(EnvFilter::from_default_env())
            .init();
    }
}
