//! Where the board looks: at a worktree through its engine, or at a team's space in the store.

use std::sync::Arc;

use axum::extract::FromRequestParts;
use axum::http::request::Parts;

use crate::backend::typed;
use crate::engine::{LaneOverview, no_progress};
use crate::model::ledger::{ActorKind, Ask, Caller, ListLanes, Overview, ReadLanes, Reply, Request};
use crate::model::{Error, ErrorCode, OrError, Result, limits};
use crate::serve::{App, Member};

pub struct Source {
    app: Arc<App>,
    member: Member,
}

impl FromRequestParts<Arc<App>> for Source {
    type Rejection = Error;

    async fn from_request_parts(parts: &mut Parts, app: &Arc<App>) -> Result<Self> {
        Ok(Self { member: Member::from_request_parts(parts, app).await?, app: app.clone() })
    }
}

impl Source {
    pub fn title(&self) -> String {
        let folder = self.app.worktree.as_ref().and_then(|engine| engine.location.root.file_name());
        folder.map_or_else(|| self.member.space.clone(), |name| name.to_string_lossy().into_owned())
    }

    /// With the reply comes the reason why it is only the last known state, if it is.
    pub async fn ask<A>(&self, ask: A) -> Result<(Reply<A::Answer>, Option<Error>)>
    where
        A: Ask<Answer: Send> + Send + 'static,
    {
        if let Some(engine) = self.app.worktree.clone() {
            return blocking(move || engine.request_or_stale(ask).map(|heard| (heard.reply, heard.stale)))
                .await;
        }
        let (owner, place) = (self.member.owner.clone(), "board".to_owned());
        let caller = Caller {
            key: place.clone(),
            kind: ActorKind::Person,
            worktree: place.clone(),
            lane: place,
            owner,
            ..Caller::default()
        };
        let request = Request { id: None, caller, action: ask.into() };
        let reply = self
            .app
            .hub
            .run_as(&self.member, request.action.writes(), move |context| context.apply(&request));
        Ok((typed::<A>(reply.await??)?, None))
    }

    /// Stays the same while the picture does. `None` for a worktree, where only a look can tell.
    pub async fn overview_version(&self) -> Result<Option<String>> {
        if self.app.worktree.is_some() {
            return Ok(None);
        }
        let heads = self.ask(ListLanes).await?.0.answer;
        Ok(Some(blake3::hash(format!("{heads:?}").as_bytes()).to_string()))
    }

    pub async fn lane_overview(&self) -> Result<LaneOverview> {
        if let Some(engine) = self.app.worktree.clone() {
            let mutes = self.ask(Overview).await.map(|(reply, _)| reply.answer.mutes).unwrap_or_default();
            return blocking(move || {
                let mut lane_overview = engine.lane_overview(None, &mutes, &no_progress)?;
                // The page goes by the ledger's clock.
                lane_overview
                    .lanes
                    .iter_mut()
                    .for_each(|lane| lane.changed_at = engine.ledger_time(lane.changed_at));
                Ok(lane_overview)
            })
            .await;
        }
        let mut lanes = Vec::new();
        for heads in self.ask(ListLanes).await?.0.answer.chunks(limits::LANES_MAX) {
            lanes.extend(self.ask(ReadLanes(heads.to_vec())).await?.0.answer);
        }
        // Work that has landed is kept only for clones that have not fetched it.
        lanes.retain(|lane| lane.work.landed_in.is_none());
        blocking(move || Ok(LaneOverview::of_published(&lanes))).await
    }
}

async fn blocking<T: Send + 'static>(work: impl FnOnce() -> Result<T> + Send + 'static) -> Result<T> {
    tokio::task::spawn_blocking(work).await.or_error(ErrorCode::Io, "draw the board")?
}
