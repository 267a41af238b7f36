//! Reads a `postgres://` URL, with the TLS options that hosted databases put in theirs.

use std::net::IpAddr;

use percent_encoding::percent_decode_str;
use rustls::RootCertStore;
use rustls::pki_types::CertificateDer;
use rustls::pki_types::pem::PemObject;
use tokio_postgres::config::{Host, SslMode};

use crate::backend::{is_loopback, root_cause};
use crate::model::{Error, ErrorCode, OrError, Result, limits};

/// Where the database is, and whose certificates to trust.
pub struct Config {
    pub client: tokio_postgres::Config,
    /// From `sslrootcert`. Without it, the system's certificates are trusted.
    pub roots: Option<RootCertStore>,
}

impl Config {
    /// The URL may hold a password, so no message repeats it.
    pub fn parse(url: &str) -> Result<Self> {
        // A password may hold a `?`.
        let (user, rest) = url.split_at(url.find('@').unwrap_or(0));
        let (place, query) = rest.split_once('?').unwrap_or((rest, ""));
        let (mut options, mut root_file) = (Vec::new(), None);
        for option in query.split('&') {
            match option.split_once('=') {
                Some(("sslrootcert", file)) => root_file = Some(percent_decode_str(file).decode_utf8_lossy()),
                // The library has no such modes, and Elbow always verifies both the issuer and the name.
                Some(("sslmode", "verify-ca" | "verify-full")) => options.push("sslmode=require"),
                _ => options.push(option),
            }
        }
        let parsed = format!("{user}{place}?{}", options.join("&")).parse::<tokio_postgres::Config>();
        let mut client = parsed.map_err(|error| {
            Error::bad_input(format!("could not read the database's URL: {}", root_cause(&error))).hint(
                query.contains("ssl").then(|| "for TLS, Elbow takes `sslmode` and `sslrootcert`".to_owned()),
            )
        })?;
        if client.get_application_name().is_none() {
            client.application_name("elbow");
        }
        client.connect_timeout(limits::LEDGER_WAIT_MAX);
        if client.get_ssl_mode() == SslMode::Prefer {
            if root_file.is_some() {
                client.ssl_mode(SslMode::Require);
            } else if is_on_this_machine(&client) {
                // Debian's PostgreSQL offers a certificate that nobody trusts, and here none is needed.
                client.ssl_mode(SslMode::Disable);
            }
        }
        let roots = root_file.filter(|file| file != "system").map(|file| read_roots(&file)).transpose()?;
        Ok(Self { client, roots })
    }
}

fn is_on_this_machine(client: &tokio_postgres::Config) -> bool {
    client.get_hosts().iter().all(|host| !matches!(host, Host::Tcp(name) if !is_loopback(name)))
        && client.get_hostaddrs().iter().all(IpAddr::is_loopback)
}

fn read_roots(file: &str) -> Result<RootCertStore> {
    let doing = format!("use `{file}`, which `sslrootcert` names");
    let certificates = CertificateDer::pem_file_iter(file).and_then(Iterator::collect::<Result<Vec<_>, _>>);
    let mut roots = RootCertStore::empty();
    match roots.add_parsable_certificates(certificates.or_error(ErrorCode::BadInput, &doing)?) {
        (0, _) => Err("it holds no certificate in PEM format").or_error(ErrorCode::BadInput, doing),
        _ => Ok(roots),
    }
}
