//! What a client and a team server say to each other. `docs/team.md` describes it.

use serde::{Deserialize, Serialize};

use crate::model::ledger::{Answer, Changes, Cursor, Reply};
use crate::model::{Error, ErrorCode, Result, Time, limits, words};

pub const ME: &str = "/v1/me";
pub const REQUESTS: &str = "/v1/requests";
pub const CHANGES: &str = "/v1/changes";

/// Both sides send it.
pub const VERSION_HEADER: &str = "elbow-version";
pub const VERSION: &str = env!("CARGO_PKG_VERSION");

/// Whose token it is.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Me {
    pub name: String,
    pub space: String,
}

#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub struct Since {
    /// Where the client's copy stands. Without it, a request's response has no update.
    pub after: Option<Cursor>,
    /// When that cursor was written. After a restore from a backup, the number alone may mean another state.
    pub written: Option<Time>,
    /// Ends the stream of changes after this many milliseconds.
    pub ms: Option<u32>,
}

impl Since {
    pub fn cursor(after: Cursor) -> Self {
        Self { after: Some(after), ..Self::default() }
    }
}

/// The body of every response to a request, and of every error.
#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Response {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reply: Option<Reply<Answer>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub error: Option<Error>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub update: Option<Update>,
}

/// Brings a copy that stands anywhere from `after` to `cursor` up to `cursor`.
#[derive(Debug, Serialize, Deserialize)]
pub struct Update {
    pub after: Cursor,
    pub cursor: Cursor,
    pub now: Time,
    #[serde(flatten)]
    pub changes: Changes,
}

/// Versions work together if they differ only in their last number.
pub fn agree(client: &str, server: &str) -> Result<()> {
    if client.split('.').take(2).eq(server.split('.').take(2)) {
        return Ok(());
    }
    let [client, server] = [client, server].map(|it| words::plain(&words::shortened(it, 32)).into_owned());
    let message = format!("this is Elbow {client}, and the team server is Elbow {server}");
    Err(Error::new(ErrorCode::VersionMismatch, message).hint("upgrade the older of the two".to_owned()))
}

pub fn fits(request_bytes: usize) -> Result<()> {
    if request_bytes <= limits::TEAM_REQUEST_BYTES_MAX {
        return Ok(());
    }
    let message = format!("a request may have at most {} MiB", limits::TEAM_REQUEST_BYTES_MAX >> 20);
    Err(Error::new(ErrorCode::LimitExceeded, message))
}
