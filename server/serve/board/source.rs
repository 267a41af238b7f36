//! Where the board looks: at a worktree through its engine, or at a team's space in the store.

use std::sync::Arc;

use axum::extract::FromRequestParts;
use axum::http::request::Parts;

use crate::backend::typed;
use crate::engine::{LaneOverview, no_progress};
use crate::model::ledger::{Ask, Caller, LedgerOverview, ListLanes, Overview, ReadLanes, Reply, Request};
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
        self.ask_once(None, ask).await
    }

    /// A write that comes again with the same `id` is applied once.
    pub async fn ask_once<A>(&self, id: Option<String>, ask: A) -> Result<(Reply<A::Answer>, Option<Error>)>
    where
        A: Ask<Answer: Send> + Send + 'static,
    {
        if let Some(engine) = self.app.worktree.clone() {
            return blocking(move || engine.request_once(id, ask).map(|read| (read.reply, read.stale))).await;
        }
        let request = Request { id, caller: Caller::at_board(self.member.owner.clone()), action: ask.into() };
        let reply = self
            .app
            .hub
            .run_as(&self.member, request.action.writes(), move |context| context.apply(&request));
        Ok((typed::<A>(reply.await??)?, None))
    }

    /// Like `elbow status`, it ends the locks of worktrees that are gone.
    pub async fn ledger_overview(&self) -> Result<(Reply<LedgerOverview>, Option<Error>)> {
        let (mut reply, stale) = self.ask(Overview).await?;
        let Some(engine) = self.app.worktree.clone() else { return Ok((reply, stale)) };
        blocking(move || {
            engine.drop_orphans(&mut reply.answer.locks);
            Ok((reply, stale))
        })
        .await
    }

    /// A team server has no repository, and so cannot compare a lane with its trunk.
    pub fn sees_trunk(&self) -> bool {
        self.app.worktree.is_some()
    }

    /// Stays the same while the lanes do. `None` for a worktree, where only comparing them can tell.
    pub async fn lanes_version(&self) -> Result<Option<String>> {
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
