//! What the board's page reads, and the few things that it can do.

use std::sync::Arc;

use axum::extract::rejection::JsonRejection;
use axum::routing::{get, post};
use axum::{Json, Router};
use serde::{Deserialize, Serialize};

use super::source::Source;
use crate::engine::LaneOverview;
use crate::model::ledger::{
    AnswerQuestion, Channel, Heartbeat, History, LedgerOverview, Message, Observe, Overview, Page, Release,
    Say,
};
use crate::model::{Error, Result, Time};
use crate::serve::App;
use crate::serve::api::malformed;

const MESSAGES_SHOWN: usize = 50;

pub fn routes() -> Router<Arc<App>> {
    Router::new()
        .route("/board/ledger", get(ledger))
        .route("/board/picture", get(lane_overview))
        .route("/board/deed", post(deed))
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Ledger {
    title: String,
    me: String,
    now: Time,
    stale: Option<Error>,
    overview_version: Option<String>,
    room: Vec<Message>,
    #[serde(flatten)]
    board: LedgerOverview,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
enum Deed {
    Answer(AnswerQuestion),
    Release(Release),
    Say(Say),
    Observe(bool),
    Heartbeat,
}

async fn ledger(source: Source) -> Result<Json<Ledger>> {
    let (reply, stale) = source.ask(Overview).await?;
    let page = Page { limit: Some(MESSAGES_SHOWN), ..Page::default() };
    // The last known state holds no messages.
    let room = match stale {
        None => source.ask(History { channel: Channel::Room, page }).await?.0.answer,
        Some(_) => Vec::new(),
    };
    let (title, overview_version) = (source.title(), source.overview_version().await?);
    Ok(Json(Ledger {
        title,
        me: reply.me,
        now: reply.now,
        stale,
        overview_version,
        room,
        board: reply.answer,
    }))
}

async fn lane_overview(source: Source) -> Result<Json<LaneOverview>> {
    source.lane_overview().await.map(Json)
}

async fn deed(source: Source, deed: Result<Json<Deed>, JsonRejection>) -> Result<Json<()>> {
    match deed.map_err(malformed)?.0 {
        Deed::Answer(answer) => drop(source.ask(answer).await?),
        Deed::Release(release) => drop(source.ask(release).await?),
        Deed::Say(say) => drop(source.ask(say).await?),
        Deed::Observe(observes) => drop(source.ask(Observe(observes)).await?),
        Deed::Heartbeat => drop(source.ask(Heartbeat).await?),
    }
    Ok(Json(()))
}
