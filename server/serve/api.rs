//! The routes of the JSON API.

use std::sync::Arc;

use axum::body::{Body, HttpBody, to_bytes};
use axum::extract::rejection::QueryRejection;
use axum::extract::{Query, State};
use axum::http::header::CONTENT_TYPE;
use axum::response::{IntoResponse, Response};
use axum::routing::{get, post};
use axum::{Json, Router};
use futures_util::StreamExt;

use super::{App, Member, feed};
use crate::backend::wire::{self, Me, Since};
use crate::model::ledger::{Action, Request};
use crate::model::{Error, ErrorCode, OrError, Result, limits, words};

pub fn routes() -> Router<Arc<App>> {
    Router::new()
        .route(wire::ME, get(me))
        .route(wire::REQUESTS, post(request))
        .route(wire::CHANGES, get(changes))
}

async fn me(State(app): State<Arc<App>>, member: Member) -> Result<Json<Me>> {
    app.hub.run_as(&member, false, |_| Ok(())).await?;
    Ok(Json(Me { name: member.owner.clone().unwrap_or_default(), space: member.space.clone() }))
}

async fn request(
    State(app): State<Arc<App>>,
    member: Member,
    since: Result<Query<Since>, QueryRejection>,
    body: Body,
) -> Result<Response> {
    let Query(since) = since.map_err(malformed)?;
    let open = member.open_request().await;
    let mut request: Request = serde_json::from_slice(&read(body).await?).map_err(malformed)?;
    // The rules give each owner's actors names that no other owner can have.
    request.caller.owner.clone_from(&member.owner);
    request.caller.token = Some(member.token_id());
    let respond = app.hub.run_as(&member, request.action.writes(), move |context| {
        if let Action::ReadLanes(read) = &request.action {
            read.check_size(&context.records)?;
        }
        let reply = context.apply(&request)?;
        let update = since.after.map(|_| context.update(since)).transpose()?;
        Ok(wire::Response { error: reply.as_ref().err().cloned(), reply: reply.ok(), update })
    });
    let (head, body) = respond.await?.into_response().into_parts();
    let answer = to_bytes(body, usize::MAX).await.or_error(ErrorCode::Io, "write an answer")?;
    Ok(Response::from_parts(head, open.until_sent(answer).into()))
}

async fn changes(
    State(app): State<Arc<App>>,
    member: Member,
    since: Result<Query<Since>, QueryRejection>,
) -> Result<impl IntoResponse> {
    let Query(since) = since.map_err(malformed)?;

    let events = feed::stream(app, member, since).await?;
    // The second header keeps nginx from holding events back.
    let headers = [(CONTENT_TYPE.as_str(), "text/event-stream"), ("x-accel-buffering", "no")];
    Ok((headers, Body::from_stream(events.map(Ok::<_, Error>))))
}

async fn read(body: Body) -> Result<Vec<u8>> {
    wire::fits(body.size_hint().lower().try_into().unwrap_or(usize::MAX))?;
    let collect = async {
        let (mut bytes, mut chunks) = (Vec::new(), body.into_data_stream());
        while let Some(chunk) = chunks.next().await {
            bytes.extend_from_slice(&chunk.map_err(malformed)?);
            wire::fits(bytes.len())?;
        }
        Ok(bytes)
    };
    let late = |_| {
        Error::bad_input(format!("a request must arrive within {}", words::span(limits::SERVER_READ_MAX)))
    };
    tokio::time::timeout(limits::SERVER_READ_MAX, collect).await.map_err(late)?
}

pub fn malformed(cause: impl ToString) -> Error {
    // The cause may quote any amount of the request.
    Error::bad_input(format!("the request is malformed: {}", words::shortened(&cause.to_string(), 400)))
}
