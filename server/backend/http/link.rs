//! Calls to the server: the token, the version, the deadline, and trying again.

use std::io::{BufRead, BufReader, Read};
use std::sync::OnceLock;
use std::thread;
use std::time::{Duration, Instant};

use reqwest::blocking::{Client, RequestBuilder, Response};
use reqwest::header::CONTENT_TYPE;
use reqwest::{Method, redirect};
use serde::de::DeserializeOwned;

use super::Address;
use super::wire::{self, Since, Update};
use crate::backend::{enable_tls, root_cause};
use crate::model::{Error, ErrorCode, OrError, Result, limits};

/// A call that stalls this long is given up, which leaves time to ask again. One that moves may take longer.
const STALL: Duration = limits::TEAM_WAIT_MAX.checked_div(2).unwrap();
/// A request gets a second more for each of these that it has to upload.
const UPLOAD_BYTES: usize = 32 << 10;

pub struct Link {
    pub address: Address,
    token: String,
    /// Each is made on first need, since that starts a thread and may read the system's certificates.
    calls: OnceLock<Result<Client>>,
    streams: OnceLock<Result<Client>>,
}

enum Failure {
    /// Nothing has left this machine.
    NotSent(Error),
    /// Trying again may help. The server may have acted.
    Passing(Error),
    Lasting(Error),
}

impl Link {
    pub fn new(address: Address, token: String) -> Self {
        Self { address, token, calls: OnceLock::new(), streams: OnceLock::new() }
    }

    /// Posts `body`, or without one gets. It may arrive more than once.
    pub fn call<T: DeserializeOwned>(
        &self,
        path: &str,
        since: Since,
        body: Option<&str>,
        patience: Duration,
    ) -> Result<T> {
        let (start, mut pause) = (Instant::now(), Duration::ZERO);
        loop {
            let request = match body {
                Some(body) => self
                    .request(Method::POST, path, since)?
                    .header(CONTENT_TYPE, "application/json")
                    .body(body.to_owned()),
                None => self.request(Method::GET, path, since)?,
            };
            let request = match body.map_or(0, str::len) / UPLOAD_BYTES {
                _ if patience < limits::TEAM_WAIT_MAX => {
                    request.timeout(patience.saturating_sub(start.elapsed()))
                }
                0 => request,
                seconds => request.timeout(patience + Duration::from_secs(seconds as u64)),
            };
            let error = match self.send(request).and_then(|response| self.read(response)) {
                Ok(answer) => return Ok(answer),
                Err(Failure::Lasting(error)) => return Err(error),
                // Being offline is found out at once.
                Err(Failure::NotSent(error)) if pause.is_zero() => return Err(error),
                Err(Failure::NotSent(error) | Failure::Passing(error)) => error,
            };
            pause = next_pause(pause);
            if start.elapsed() + pause >= patience {
                return Err(error);
            }
            thread::sleep(pause);
        }
    }

    /// The updates, until the server ends the stream or falls silent. The first comes at once.
    pub fn stream(&self, since: Since) -> Result<impl Iterator<Item = Update> + use<>> {
        let mut request = self.request(Method::GET, wire::CHANGES, since)?;
        if let Some(ms) = since.ms {
            request = request.timeout(Duration::from_millis(ms.into()) + limits::TEAM_WAIT_MAX);
        }
        let response = self.send(request).map_err(|failure| match failure {
            Failure::NotSent(error) | Failure::Passing(error) | Failure::Lasting(error) => error,
        })?;
        let mut reader = BufReader::new(response);
        Ok(std::iter::from_fn(move || {
            let mut line = String::new();
            while !line.starts_with("data:") {
                line.clear();
                reader
                    .by_ref()
                    .take(limits::TEAM_REPLY_BYTES_MAX)
                    .read_line(&mut line)
                    .ok()
                    .filter(|&n| n > 0)?;
            }
            serde_json::from_str(&line["data:".len()..]).ok()
        }))
    }

    fn request(&self, method: Method, path: &str, since: Since) -> Result<RequestBuilder> {
        let (client, silence) = match path {
            wire::CHANGES => (&self.streams, 2 * limits::STREAM_HEARTBEAT + STALL),
            _ => (&self.calls, STALL),
        };
        let client = client.get_or_init(|| self.build_client(silence)).as_ref().map_err(Error::clone)?;
        let request = client.request(method, format!("{}{path}", self.address)).query(&since);
        Ok(request.bearer_auth(&self.token).header(wire::VERSION_HEADER, wire::VERSION))
    }

    fn build_client(&self, silence: Duration) -> Result<Client> {
        enable_tls();
        let mut client = Client::builder()
            .redirect(redirect::Policy::none())
            .connect_timeout(STALL)
            .pool_idle_timeout(limits::SERVER_READ_MAX / 2)
            .timeout(silence);
        if !self.address.is_encrypted() {
            client = client.tls_certs_only([]);
        }
        // A proxy would take the token off this machine.
        if self.address.is_loopback() {
            client = client.no_proxy();
        }
        client.build().map_err(|error| self.unreachable(&root_cause(&error)))
    }

    /// Passes on a success, and a refusal since it comes with an update.
    fn send(&self, request: RequestBuilder) -> Result<Response, Failure> {
        let response = request.send().map_err(|error| {
            let failure = if error.is_connect() { Failure::NotSent } else { Failure::Passing };
            failure(self.unreachable(&root_cause(&error.without_url())))
        })?;
        let status = response.status();
        let failure =
            if matches!(status.as_u16(), 429 | 502..=504) { Failure::Passing } else { Failure::Lasting };
        let Some(version) = response.headers().get(wire::VERSION_HEADER) else {
            return Err(failure(self.unreachable(&format!("what answered there ({status}) is not Elbow"))));
        };
        wire::agree(wire::VERSION, version.to_str().unwrap_or_default()).map_err(Failure::Lasting)?;
        if status.is_success() || status == reqwest::StatusCode::CONFLICT {
            return Ok(response);
        }
        let error = self.read::<wire::Response>(response)?.error;
        Err(failure(error.unwrap_or_else(|| self.unreachable(&format!("it answered {status}")))))
    }

    fn read<T: DeserializeOwned>(&self, response: Response) -> Result<T, Failure> {
        let mut body = Vec::new();
        let read = response.take(limits::TEAM_REPLY_BYTES_MAX).read_to_end(&mut body);
        read.map_err(|error| Failure::Passing(self.unreachable(&root_cause(&error))))?;
        let answer = serde_json::from_slice(&body);
        answer.or_error(ErrorCode::VersionMismatch, "read the team server's answer").map_err(Failure::Lasting)
    }

    fn unreachable(&self, cause: &str) -> Error {
        let message = format!("could not reach the team server {}: {cause}", self.address);
        Error::new(ErrorCode::LedgerUnreachable, message)
            .hint("check the network and the server; `elbow leave` goes back to working alone".to_owned())
    }
}

/// Doubles up to a second or two, unevenly, so that clients that failed together do not return together.
pub fn next_pause(last: Duration) -> Duration {
    let pause = (2 * last).clamp(Duration::from_millis(10), Duration::from_secs(1));
    pause + pause.mul_f64(f64::from(getrandom::u32().unwrap_or(0)) / f64::from(u32::MAX))
}
