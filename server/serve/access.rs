//! Who a request comes from, and whether they are asking too much.

use std::net::{IpAddr, SocketAddr};
use std::num::NonZeroUsize;
use std::ops::Deref;
use std::sync::Arc;
use std::time::{Duration, Instant};

use axum::body::Bytes;
use axum::extract::{ConnectInfo, FromRequestParts};
use axum::http::header::AUTHORIZATION;
use axum::http::request::Parts;
use clru::CLruCache;
use dashmap::DashMap;
use parking_lot::Mutex;
use tokio::sync::{OwnedSemaphorePermit, Semaphore};

use super::tokens::{self, Digest};
use super::{App, Options};
use crate::backend::Sqlite;
use crate::model::ledger::Records;
use crate::model::{Error, ErrorCode, Result, limits};

/// The bearer of a token that was good once. A route that takes one needs a token; only
/// `Hub::run_as` can tell whether it is good still.
#[derive(Clone)]
pub struct Member(Arc<Bearer>);

pub struct Bearer {
    pub space: String,
    /// None for the token of a local ledger.
    pub owner: Option<String>,
    digest: Digest,
    pace: Mutex<Pace>,
    streams: Arc<Semaphore>,
    open_requests: Arc<Semaphore>,
}

pub struct Access {
    rate: u32,
    is_local: bool,
    members: DashMap<Digest, Member>,
    /// Bad tokens by where they came from. Each costs a look into the database.
    strangers: Mutex<CLruCache<IpAddr, Pace>>,
    streams: Arc<Semaphore>,
}

/// One of a token's open requests. It counts until this is dropped.
pub struct OpenRequest {
    _permit: Option<OwnedSemaphorePermit>,
}

const STRANGERS_KEPT: NonZeroUsize = NonZeroUsize::new(4_096).unwrap();

impl Access {
    pub fn new(options: Options, connections: usize) -> Self {
        let local = options.local_token.map(|token| Member::new(Sqlite::LOCAL, None, Digest::of(&token)));
        Self {
            rate: options.rate,
            is_local: local.is_some(),
            members: local.into_iter().map(|member| (member.digest, member)).collect(),
            strangers: CLruCache::new(STRANGERS_KEPT).into(),
            // A stream is never idle, so a quarter of the connections is kept for requests.
            streams: Semaphore::new(connections - connections / 4).into(),
        }
    }

    /// The stream counts for its token and for the server until both permits are dropped.
    pub fn open_stream(&self, member: &Member) -> Result<[OwnedSemaphorePermit; 2]> {
        let of_token = member.streams.clone().try_acquire_owned().map_err(|_| {
            let message =
                format!("the server allows {} streams of changes with one token", limits::STREAMS_MAX);
            Error::new(ErrorCode::RateLimited, message)
        })?;
        let of_server = self.streams.clone().try_acquire_owned().map_err(|_| {
            Error::new(ErrorCode::LedgerBusy, "the team server has no room for another stream of changes")
                .hint("raise the server's hard limit on open files".to_owned())
        })?;
        Ok([of_token, of_server])
    }
}

impl FromRequestParts<Arc<App>> for Member {
    type Rejection = Error;

    async fn from_request_parts(parts: &mut Parts, app: &Arc<App>) -> Result<Self> {
        let header = parts.headers.get(AUTHORIZATION).and_then(|it| it.to_str().ok()?.split_once(' '));
        let Some((_, token)) = header.filter(|(scheme, _)| scheme.eq_ignore_ascii_case("bearer")) else {
            return Err(Error::new(ErrorCode::Unauthorized, "this needs a token")
                .hint("send it as `Authorization: Bearer TOKEN`".to_owned()));
        };
        let known = app.access.members.get(&Digest::of(token)).map(|member| member.clone());
        let member = match (known, parts.extensions.get::<ConnectInfo<SocketAddr>>()) {
            (Some(member), _) => member,
            (None, Some(peer)) if !app.access.is_local => look_up(app, token, peer.ip()).await?,
            _ => return Err(tokens::refusal()),
        };
        let mut pace = member.pace.lock();
        pace.allows(app.access.rate, "requests a second with one token")?;
        pace.spend(app.access.rate);
        drop(pace);
        Ok(member)
    }
}

async fn look_up(app: &App, token: &str, peer: IpAddr) -> Result<Member> {
    let (access, rate) = (&app.access, limits::BAD_TOKEN_RATE);
    access.strangers.lock().get(&peer).map_or(Ok(()), |pace| pace.allows(rate, "bad tokens a second"))?;
    let (space, digest) = (tokens::space_of(token).ok_or_else(tokens::refusal)?, Digest::of(token));
    let owner = app.hub.run(space, false, move |context| tokens::owner(&context.records, digest)).await?;
    let Some(owner) = owner else {
        tracing::warn!(%peer, "refused a token");
        let mut strangers = access.strangers.lock();
        strangers.put_or_modify(peer, |_, ()| Pace::new(), |_, _, ()| {}, ()).spend(rate);
        return Err(tokens::refusal());
    };
    tracing::info!(%peer, space, owner, "accepted a token");
    Ok(access.members.entry(digest).or_insert_with(|| Member::new(space, Some(owner), digest)).clone())
}

impl Member {
    fn new(space: &str, owner: Option<String>, digest: Digest) -> Self {
        let (pace, streams) = (Pace::new().into(), Semaphore::new(limits::STREAMS_MAX).into());
        let open_requests = Semaphore::new(limits::OPEN_REQUESTS_MAX).into();
        Self(Arc::new(Bearer { space: space.to_owned(), owner, digest, pace, streams, open_requests }))
    }

    pub(super) fn token_id(&self) -> String {
        self.digest.id()
    }

    /// Fails once the token has been revoked.
    pub(super) fn confirm(&self, records: &dyn Records) -> Result<()> {
        let is_good = self.owner.is_none() || records.get(&self.digest.key())?.is_some();
        is_good.then_some(()).ok_or_else(tokens::refusal)
    }

    /// Waits while the token has too many answers that are not sent yet, since each is held in memory.
    pub(super) async fn open_request(&self) -> OpenRequest {
        OpenRequest { _permit: self.open_requests.clone().acquire_owned().await.ok() }
    }
}

impl OpenRequest {
    /// Keeps the request open until the connection has written these bytes, or is closed.
    pub fn until_sent(self, answer: Bytes) -> Bytes {
        struct Unsent(Bytes, #[expect(dead_code, reason = "it is only dropped")] OpenRequest);

        impl AsRef<[u8]> for Unsent {
            fn as_ref(&self) -> &[u8] {
                &self.0
            }
        }

        Bytes::from_owner(Unsent(answer, self))
    }
}

impl Deref for Member {
    type Target = Bearer;

    fn deref(&self) -> &Bearer {
        &self.0
    }
}

/// A rate limit, kept as the time at which the requests so far will have been paid off.
struct Pace(Instant);

impl Pace {
    /// This much time's worth may come at once.
    const BURST: Duration = Duration::from_secs(4);

    fn new() -> Self {
        Self(Instant::now())
    }

    fn allows(&self, rate: u32, unit: &str) -> Result<()> {
        let too_many = || Error::new(ErrorCode::RateLimited, format!("the server allows {rate} {unit}"));
        (self.0 < Instant::now() + Self::BURST).then_some(()).ok_or_else(too_many)
    }

    fn spend(&mut self, rate: u32) {
        self.0 = self.0.max(Instant::now()) + Duration::from_secs(1) / rate.max(1);
    }
}
