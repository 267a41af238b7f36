//! Joining a team, following its ledger, and leaving it.

pub mod clock_skew;
pub mod fetch;
mod kept_lanes;
pub mod membership;
pub mod publish;
pub mod redact;

use std::fs;
use std::sync::Arc;
use std::sync::atomic::Ordering;

use super::WorktreeIds;
use super::ledger_client::Ledger;
use super::{Engine, HealthCheck, Membership};
use crate::backend::{Address, Backend, Http, Sqlite, random_hex};
use crate::model::ledger::{
    ActorKind, EndSession, EndWorktrees, Heartbeat, LedgerOverview, Lock, Overview, TakeName,
};
use crate::model::words::{plain, shell_word};
use crate::model::{Error, ErrorCode, Publish, Result};

pub struct Joined {
    pub membership: Membership,
    /// What was open in the repository's own ledger, which nobody reads while the team is joined.
    pub left_behind: Option<LedgerOverview>,
}

pub struct Left {
    /// None if its file could not be read.
    pub membership: Option<Membership>,
    /// This clone's locks on the team, or why they could not be released.
    pub released: Result<Vec<Lock>>,
    /// Those in the repository's own ledger, which hold again.
    pub local_locks: Vec<Lock>,
}

impl Engine {
    pub fn membership(&self) -> Result<Option<Membership>> {
        self.ledger().membership().map(Option::<&Membership>::cloned)
    }

    pub fn has_team(&self) -> bool {
        matches!(*self.ledger(), Ledger::Team(..))
    }

    pub fn worktree_ids(&self) -> WorktreeIds {
        self.ledger().worktree_ids()
    }

    /// For a process that lasts. From now on a team's changes raise `ledger_signal` as local ones do,
    /// and a `join` or `leave` by another process is noticed.
    pub fn follow_ledger(&self) {
        if !self.follows.swap(true, Ordering::Relaxed) {
            self.follow(&self.ledger.lock());
        }
    }

    /// Joining again swaps the token. `token` is asked for only once the address is known to be safe.
    pub fn join(
        &self,
        url: &str,
        allow_http: bool,
        publish: Option<Publish>,
        token: impl FnOnce() -> Result<String>,
    ) -> Result<Joined> {
        let (address, old) = (Address::new(url, allow_http)?, self.membership()?);
        let server = address.to_string();
        if let Some(old) = old.as_ref().filter(|old| old.server != server) {
            return Err(already_joined(old));
        }
        let token = checked(&token()?)?;
        let me = Http::new(address, token.clone()).me()?;
        if let Some(old) = old.as_ref().filter(|old| (&old.name, &old.space) != (&me.name, &me.space)) {
            return Err(already_joined(old));
        }
        let left_behind = old.is_none().then(|| self.ledger_overview().ok()).flatten();
        let is_publish_chosen = publish.is_some() || old.as_ref().is_some_and(|old| old.is_publish_chosen);
        let publish = publish.or(old.as_ref().map(|old| old.publish)).unwrap_or_default();
        self.withdraw_below(old.as_ref(), publish);
        let clone = old.map_or_else(random_hex::<8>, |old| Ok(old.clone))?;
        let folder = Membership::folder_of(&self.location);
        let membership = Membership {
            server,
            allow_http,
            token,
            name: me.name,
            space: me.space,
            clone,
            folder,
            publish,
            is_publish_chosen,
        };
        self.switch_to(Some(membership.clone()))?;
        self.register(&membership.name);
        Ok(Joined { membership, left_behind })
    }

    /// The membership, with its setting changed if one is given.
    pub fn set_publish(&self, publish: Option<Publish>) -> Result<Membership> {
        let mut membership = self.membership()?.ok_or_else(|| self.not_joined())?;
        if let Some(publish) = publish {
            self.withdraw_below(Some(&membership), publish);
            (membership.publish, membership.is_publish_chosen) = (publish, true);
            self.switch_to(Some(membership.clone()))?;
        }
        Ok(membership)
    }

    /// It works offline and with a revoked token too.
    pub fn leave(&self) -> Result<Left> {
        let membership = self.membership().transpose().ok_or_else(|| self.not_joined())?.ok();
        let released = self.release_clone();
        self.switch_to(None)?;
        let _ = fs::remove_dir_all(Membership::copies(&self.location));
        self.take_notices();
        Ok(Left {
            membership,
            released,
            local_locks: self.ledger_overview().map(|board| board.locks).unwrap_or_default(),
        })
    }

    pub(super) fn check_team(&self) -> Option<HealthCheck> {
        let describe = |team: Membership| {
            Http::new(Address::new(&team.server, team.allow_http)?, team.token.clone()).me()?;
            let level = team.describe_level();
            Ok(format!("{} in {} at {}; publishing {level}", team.name, team.space, team.server))
        };
        Some(HealthCheck::of("team", self.membership().transpose()?.and_then(describe)))
    }

    pub(super) fn ledger(&self) -> Arc<Ledger> {
        let mut ledger = self.ledger.lock();
        if self.follows.load(Ordering::Relaxed) {
            let membership = Membership::read(&self.location);
            if membership.as_ref().map(Option::as_ref).map_err(Error::clone) != ledger.membership() {
                *ledger = Arc::new(Ledger::of(&self.location, membership));
                self.follow(&ledger);
            }
        }
        ledger.clone()
    }

    fn follow(&self, ledger: &Ledger) {
        if let Ledger::Team(_, http) = ledger {
            let local = self.local_ledger();
            http.follow(move || local.raise_signal());
        }
    }

    fn local_ledger(&self) -> Sqlite {
        Sqlite::in_folder(&self.location.elbow_dir())
    }

    fn switch_to(&self, membership: Option<Membership>) -> Result<()> {
        match &membership {
            Some(membership) => membership.write(&self.location)?,
            None => Membership::remove(&self.location)?,
        }
        if !self.follows.load(Ordering::Relaxed) {
            *self.ledger.lock() = Arc::new(Ledger::of(&self.location, Ok(membership)));
        }
        self.local_ledger().raise_signal();
        Ok(())
    }

    /// Makes the first copy, and gets a person who comes back their plain name if nobody is using it.
    fn register(&self, name: &str) {
        let is_person = self.identity.name.is_none() && self.caller().kind == ActorKind::Person;
        if self.ask(Heartbeat).is_ok_and(|reply| is_person && reply.me != name) {
            let _ = self.ask(TakeName { name: name.to_owned() });
        }
    }

    fn release_clone(&self) -> Result<Vec<Lock>> {
        let (ledger, ids, caller) = (self.ledger(), self.worktree_ids(), self.caller());
        let backend: &dyn Backend = &*ledger;
        self.withdraw_lanes()?;
        let mut released = backend.ask(&caller, EndSession)?.answer;
        let worktrees = backend.ask(&caller, Overview)?.answer.locks.into_iter().map(|lock| lock.worktree);
        let mut worktrees: Vec<_> = worktrees.filter(|id| ids.is_here(id)).collect();
        worktrees.sort();
        worktrees.dedup();
        if !worktrees.is_empty() {
            released.extend(backend.ask(&caller, EndWorktrees(worktrees))?.answer);
            backend.ask(&caller, EndSession)?;
        }
        Ok(released)
    }

    /// A repository's settings can only suggest a server. The user has to type it.
    fn not_joined(&self) -> Error {
        let hint = match self.settings().ok().and_then(|settings| settings.server.clone()) {
            Some(url) => {
                format!("this repository suggests a server; if you trust it: elbow join {}", shell_word(&url))
            }
            None => "elbow join URL".to_owned(),
        };
        Error::new(ErrorCode::NotFound, "this clone has joined no team").hint(hint)
    }
}

fn already_joined(old: &Membership) -> Error {
    let message =
        format!("this clone has joined {} at {} as {}", plain(&old.space), old.server, plain(&old.name));
    Error::new(ErrorCode::NotAllowed, message).hint("run `elbow leave` first".to_owned())
}

fn checked(token: &str) -> Result<String> {
    let token = token.trim_start_matches('\u{feff}').trim();
    if token.starts_with("elbow_") && token.bytes().all(|byte| byte.is_ascii_graphic()) {
        return Ok(token.to_owned());
    }
    Err(Error::new(
        ErrorCode::Unauthorized,
        "that is not a token: one starts with `elbow_` and has no spaces",
    )
    .hint("whoever runs the server makes one with `elbow token create`; pass it in ELBOW_TOKEN".to_owned()))
}
