//! Which ledger a worktree uses: the repository's own, or its team's.

use std::sync::Arc;
use std::time::Duration;

use super::Membership;
use super::WorktreeIds;
use crate::backend::{Address, Backend, Http, Sqlite};
use crate::lanes::Location;
use crate::model::ledger::{Action, Answer, Cursor, Reply, Request};
use crate::model::words::ago;
use crate::model::{Error, ErrorCode, Publish, Result, Time, limits};

pub(super) enum Ledger {
    Local(Sqlite),
    Team(Membership, Arc<Http>),
    /// Falling back to the local ledger would grant locks that the team never sees.
    Unknown(Error),
}

/// A reply, and if it is only the last known state, why.
pub struct MaybeStale<T> {
    pub reply: Reply<T>,
    pub stale: Option<Error>,
}

impl Ledger {
    pub fn of(location: &Location, membership: Result<Option<Membership>>) -> Self {
        let chosen = membership.and_then(|membership| match membership {
            None => Ok(Self::Local(Sqlite::in_folder(&location.elbow_dir()))),
            Some(team) => {
                let http = Http::new(Address::new(&team.server, team.allow_http)?, team.token.clone());
                let http = Arc::new(http.with_copy(team.copy_folder(location)));
                Ok(Self::Team(team, http))
            }
        });
        chosen.unwrap_or_else(Self::Unknown)
    }

    pub fn membership(&self) -> Result<Option<&Membership>> {
        match self {
            Self::Local(_) => Ok(None),
            Self::Team(membership, _) => Ok(Some(membership)),
            Self::Unknown(error) => Err(error.clone()),
        }
    }

    pub fn worktree_ids(&self) -> WorktreeIds {
        let prefix = self.membership().ok().flatten().map(|team| format!("{}/", team.clone));
        WorktreeIds { prefix: prefix.unwrap_or_default() }
    }

    /// A read that the team server does not answer within `timeout` is answered by the copy, if it can be.
    pub fn request_or_stale(
        &self,
        request: Request,
        timeout: Option<Duration>,
    ) -> Result<MaybeStale<Answer>> {
        let Self::Team(team, http) = self else {
            return self.send(&request).map(|reply| MaybeStale { reply, stale: None });
        };
        // Whoever publishes nothing does not tell which files they look at either.
        let is_private = team.publish == Publish::Nothing && matches!(request.action, Action::FileState(_));
        let reply = match timeout {
            _ if is_private => {
                http.ask_current_copy(&for_copy(&request, team), timeout.unwrap_or(limits::TEAM_WAIT_MAX))
            }
            Some(timeout) => http.send_within(&request, timeout),
            None => http.send(&request),
        };
        match reply {
            Err(error) if matches!(error.code, ErrorCode::LedgerUnreachable | ErrorCode::LedgerBusy) => {
                let Some(known) = http.last_known(&for_copy(&request, team)) else { return Err(error) };
                let age = ago(known.confirmed, Time::now());
                let message = format!("{error}; this is the last known state, from {age}");
                Ok(MaybeStale { reply: known.reply, stale: Some(Error { message, ..error }) })
            }
            reply => reply.map(|reply| MaybeStale { reply, stale: None }),
        }
    }

    pub fn read_local_copy(&self, request: Request) -> Result<Reply<Answer>> {
        let Self::Team(team, http) = self else { return self.send(&request) };
        let no_copy =
            || Error::new(ErrorCode::LedgerUnreachable, "there is no copy of the team's ledger yet");
        http.last_known(&for_copy(&request, team)).map(|known| known.reply).ok_or_else(no_copy)
    }

    fn backend(&self) -> Result<&dyn Backend> {
        match self {
            Self::Local(sqlite) => Ok(sqlite),
            Self::Team(_, http) => Ok(&**http),
            Self::Unknown(error) => Err(error.clone()),
        }
    }
}

/// The server takes the caller's owner from the token; the copy has to be told.
fn for_copy(request: &Request, team: &Membership) -> Request {
    let mut request = request.clone();
    request.caller.owner = Some(team.name.clone());
    request
}

impl Backend for Ledger {
    fn send(&self, request: &Request) -> Result<Reply<Answer>> {
        self.backend()?.send(request)
    }

    fn wait(&self, cursor: Cursor, timeout: Duration) -> Result<Cursor> {
        self.backend()?.wait(cursor, timeout)
    }
}
