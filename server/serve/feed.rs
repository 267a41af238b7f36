//! The stream of changes. An event is written once, and every follower of the space is sent the same bytes.

use std::sync::Arc;
use std::time::Duration;

use axum::body::Bytes;
use futures_util::stream::{self, Stream, StreamExt};
use tokio::sync::broadcast::error::RecvError;
use tokio::sync::{OwnedSemaphorePermit, broadcast};
use tokio::time::{Instant, timeout_at};

use super::context::Context;
use super::metrics::OpenStream;
use super::{App, Member, tokens};
use crate::backend::wire::Since;
use crate::model::ledger::{self, Cursor};
use crate::model::{Error, ErrorCode, OrError, Result, limits};

/// A follower that falls further behind is sent all that it lacks as one event, once it reads again.
const EVENTS_KEPT: usize = 16;

/// The followers of one space on this server.
pub struct Feed {
    sender: broadcast::Sender<Arc<Event>>,
    last: Mark,
    sent: Instant,
}

pub struct Event {
    after: Cursor,
    mark: Mark,
    bytes: Bytes,
}

/// A state of a space.
#[derive(Clone, PartialEq)]
struct Mark {
    cursor: Cursor,
    revocation: Option<String>,
}

impl Feed {
    pub fn is_followed(&self) -> bool {
        self.sender.receiver_count() > 0
    }

    /// Call it after the commit.
    pub fn publish(&mut self, event: Event) {
        (self.last, self.sent) = (event.mark.clone(), Instant::now());
        let _ = self.sender.send(Arc::new(event));
    }
}

impl Event {
    /// What the space's followers should hear at the end of a transaction, if anything.
    pub fn next(context: &mut Context) -> Result<Option<Self>> {
        let Some(feed) = &context.feed else { return Ok(None) };
        let is_due = feed.last != Mark::of(context)? || feed.sent.elapsed() >= limits::STREAM_HEARTBEAT;
        let since = Since::cursor(feed.last.cursor);
        is_due.then(|| Self::since(since, context)).transpose()
    }

    fn since(since: Since, context: &mut Context) -> Result<Self> {
        let update = context.update(since)?;
        let json = serde_json::to_string(&update).or_error(ErrorCode::Io, "write an update")?;
        Ok(Self { after: update.after, mark: Mark::of(context)?, bytes: format!("data: {json}\n\n").into() })
    }
}

impl Mark {
    fn of(context: &Context) -> Result<Self> {
        Ok(Self {
            cursor: ledger::cursor(&context.records)?,
            revocation: tokens::last_revocation(&context.records)?,
        })
    }
}

/// Starts with what the copy lacks. It ends when the token is revoked or the store fails.
pub async fn stream(app: Arc<App>, member: Member, since: Since) -> Result<impl Stream<Item = Bytes>> {
    let (counted, end) = (
        (app.access.open_stream(&member)?, app.metrics.open_stream()),
        since.ms.map(|ms| Instant::now() + Duration::from_millis(ms.into())),
    );
    let request = member.open_request().await;
    let (first, events) = subscribe(&app, &member, since).await?;
    let follower = Follower { app, member, mark: first.mark, events, _counted: counted };
    let rest = stream::unfold(follower, move |mut follower| async move {
        let bytes = match end {
            Some(end) => timeout_at(end, follower.next()).await.ok()?,
            None => follower.next().await,
        };
        Some((bytes?, follower))
    });
    Ok(stream::iter([request.until_sent(first.bytes)]).chain(rest))
}

struct Follower {
    app: Arc<App>,
    member: Member,
    mark: Mark,
    events: broadcast::Receiver<Arc<Event>>,
    _counted: ([OwnedSemaphorePermit; 2], OpenStream),
}

impl Follower {
    async fn next(&mut self) -> Option<Bytes> {
        let fits = |event: &Event, mark: &Mark| {
            (event.after..=event.mark.cursor).contains(&mark.cursor)
                && event.mark.revocation == mark.revocation
        };
        match self.events.recv().await {
            Err(RecvError::Closed) => None,
            Ok(event) if fits(&event, &self.mark) => {
                self.mark.cursor = event.mark.cursor;
                Some(event.bytes.clone())
            }
            _ => {
                let (event, events) =
                    subscribe(&self.app, &self.member, Since::cursor(self.mark.cursor)).await.ok()?;
                (self.mark, self.events) = (event.mark, events);
                Some(event.bytes)
            }
        }
    }
}

async fn subscribe(
    app: &App,
    member: &Member,
    since: Since,
) -> Result<(Event, broadcast::Receiver<Arc<Event>>)> {
    let subscribed = app.hub.run_as(member, false, move |context| {
        if context.is_closing {
            return Err(Error::new(ErrorCode::LedgerUnreachable, "the team server is stopping"));
        }
        let event = Event::since(since, context)?;
        let new = || Feed {
            sender: broadcast::Sender::new(EVENTS_KEPT),
            last: event.mark.clone(),
            sent: Instant::now(),
        };
        let events = context.feed.get_or_insert_with(new).sender.subscribe();
        Ok((event, events))
    });
    subscribed.await
}
