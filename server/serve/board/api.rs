//! What the board's page reads, and the few things that it can do.

use std::sync::Arc;

use axum::extract::rejection::JsonRejection;
use axum::routing::{get, post};
use axum::{Json, Router};
use serde::{Deserialize, Serialize};

use super::source::Source;
use crate::engine::{LaneStatus, Pair, Plan};
use crate::model::ledger::{
    Actor, AnswerQuestion, Channel, Heartbeat, History, Inbox, Intent, LedgerOverview, Lock, MarkRead,
    Message, MessageKind, Observe, OpenContract, Page, PeekInbox, Question, Release, Review, Say, Waiter,
};
use crate::model::{Error, Gap, Result, Time, limits};
use crate::serve::App;
use crate::serve::api::malformed;

const MESSAGES_SHOWN: usize = 50;
/// The room's unread messages share the inbox, so this many pages of it are searched for the others.
const INBOX_PAGES_MAX: usize = 10;

pub fn routes() -> Router<Arc<App>> {
    Router::new()
        .route("/board/ledger", get(ledger))
        .route("/board/lanes", get(lanes))
        .route("/board/action", post(act))
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Ledger {
    title: String,
    me: String,
    now: Time,
    stale: Option<Error>,
    lanes_version: Option<String>,
    room: Vec<Message>,
    inbox: Inbox,
    actors: Vec<Actor>,
    locks: Vec<LockWithQueue>,
    /// Those who wait only behind other waiters.
    waiting_in_line: Vec<Waiter>,
    intents: Vec<Intent>,
    contracts: Vec<OpenContract>,
    reviews: Vec<Review>,
    questions: Vec<Question>,
}

#[derive(Serialize)]
struct LockWithQueue {
    #[serde(flatten)]
    lock: Lock,
    waiters: Vec<Waiter>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Lanes {
    lanes: Vec<LaneStatus>,
    pairs: Vec<Pair>,
    plan: Option<Plan>,
    not_compared: Vec<Gap>,
}

#[derive(Deserialize)]
struct ActionRequest {
    /// The page sends the same id again when it has lost the answer.
    id: Option<String>,
    action: Action,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
enum Action {
    Answer(AnswerQuestion),
    Release(Release),
    Say(Say),
    MarkRead(MarkRead),
    Observe(bool),
    Heartbeat,
}

async fn ledger(source: Source) -> Result<Json<Ledger>> {
    let (reply, stale) = source.ledger_overview().await?;
    let LedgerOverview { actors, locks, mut queue, intents, contracts, reviews, questions, .. } =
        reply.answer;
    let page = Page { limit: Some(MESSAGES_SHOWN), ..Page::default() };
    // The last known state holds no messages.
    let (room, inbox) = match stale {
        None => (source.ask(History { channel: Channel::Room, page }).await?.0.answer, inbox(&source).await?),
        Some(_) => (Vec::new(), Inbox { messages: Vec::new(), cursor: 0 }),
    };
    let waits_for = |waiter: &Waiter, lock: &Lock| {
        waiter.who != lock.who && waiter.lock.symbols.iter().any(|symbol| lock.overlaps(symbol))
    };
    let with_queue = |lock| LockWithQueue {
        waiters: queue.iter().filter(|it| waits_for(it, &lock)).cloned().collect(),
        lock,
    };
    let locks: Vec<_> = locks.into_iter().map(with_queue).collect();
    queue.retain(|waiter| !locks.iter().any(|it| waits_for(waiter, &it.lock)));
    Ok(Json(Ledger {
        title: source.title(),
        me: reply.me,
        now: reply.now,
        stale,
        lanes_version: source.lanes_version().await?,
        room,
        inbox,
        actors,
        locks,
        waiting_in_line: queue,
        intents,
        contracts,
        reviews,
        questions,
    }))
}

/// The unread messages that the page shows nowhere else: not the room's, and not open questions.
async fn inbox(source: &Source) -> Result<Inbox> {
    let (mut messages, mut after) = (Vec::new(), None);
    for _ in 0..INBOX_PAGES_MAX {
        let page = source.ask(PeekInbox { after, limit: None }).await?.0.answer;
        let is_last = page.messages.len() < limits::PAGE_MAX;
        let is_personal =
            |it: &Message| (it.to.is_some() || it.thread.is_some()) && it.kind != MessageKind::Question;
        messages.extend(page.messages.into_iter().filter(is_personal));
        after = Some(page.cursor);
        if is_last || messages.len() >= MESSAGES_SHOWN {
            break;
        }
    }
    Ok(Inbox { messages, cursor: after.unwrap_or_default() })
}

async fn lanes(source: Source) -> Result<Json<Lanes>> {
    let overview = source.lane_overview().await?;
    let (pairs, plan) = (overview.pairs(), source.sees_trunk().then_some(overview.plan));
    Ok(Json(Lanes { lanes: overview.lanes, pairs, plan, not_compared: overview.not_compared }))
}

async fn act(source: Source, request: Result<Json<ActionRequest>, JsonRejection>) -> Result<Json<()>> {
    let ActionRequest { id, action } = request.map_err(malformed)?.0;
    match action {
        Action::Answer(answer) => drop(source.ask_once(id, answer).await?),
        Action::Release(release) => drop(source.ask_once(id, release).await?),
        Action::Say(say) => drop(source.ask_once(id, say).await?),
        Action::MarkRead(read) => drop(source.ask(read).await?),
        Action::Observe(observes) => drop(source.ask(Observe(observes)).await?),
        Action::Heartbeat => drop(source.ask(Heartbeat).await?),
    }
    Ok(Json(()))
}
