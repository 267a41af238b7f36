//! Actors: their presence, their roles, and how they stand to one another.

pub mod caller_handoff;
pub mod sessions;
pub mod tasks;

use serde::{Deserialize, Serialize};

use super::storage::key::Key;
use super::storage::transaction::{Record, Transaction, decode};
use super::validate::{self, vocabulary};
use super::{Cursor, Ending, Lock, Records};
use crate::model::{Error, ErrorCode, Result, Time, limits, words};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Actor {
    /// Unique in its space, whatever the case. Every other record refers to the actor by it.
    pub name: String,
    pub kind: ActorKind,
    pub owner: Option<String>,
    /// For a sub-agent, the agent that started it, then the one that started that.
    pub parents: Vec<String>,
    /// For a name from `--as`, the agent whose shell last used it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub voiced_by: Option<String>,
    /// Set for the placeholder of a task that waits for its agent. It names the lead who declared the task.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub assigned_by: Option<String>,
    /// The tasks that it has taken over. They go back to their lanes if its session ends before they do.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub(super) tasks: Vec<tasks::TakenTask>,
    /// Its host said that the session is over. An actor that is offline without this has only been silent.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub session_ended: bool,
    /// Where it last acted.
    pub worktree: String,
    pub lane: String,
    /// Its host hides the session, so it may be the same agent as another actor in its worktree.
    pub ambiguous: bool,
    /// It gets the others' questions.
    pub observer: bool,
    pub presence: Presence,
    /// What it said as it went away.
    pub away: Option<String>,
    pub seen: Time,
    /// The last message that it has taken.
    pub(super) inbox_cursor: u64,
    /// None of its locks lapses before this.
    pub(super) next_expiry: Option<Time>,
    /// The ledger's cursor as its last session ended.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(super) signed_off: Option<Cursor>,
}

vocabulary! {
    #[derive(Default)]
    ActorKind, "kind of actor" {
        #[default]
        Person = "person",
        Agent = "agent",
    }
}

vocabulary! {
    Presence, "presence" {
        Online = "online",
        Away = "away",
        Offline = "offline",
    }
}

/// What another actor's lock or edit is to me.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Relation {
    Mine,
    /// It belongs to an agent that started me, so it never blocks me.
    Parents,
    /// The host does not tell us apart: warn, and do not block.
    MaybeMine,
    Theirs,
}

impl Actor {
    pub fn relation(&self, other: &Self) -> Relation {
        if self.name == other.name {
            Relation::Mine
        } else if self.parents.contains(&other.name) {
            Relation::Parents
        } else if self.has_used_name(other)
            || other.has_used_name(self)
            || ((self.ambiguous || other.ambiguous)
                && self.worktree == other.worktree
                && self.owner == other.owner)
        {
            Relation::MaybeMine
        } else {
            Relation::Theirs
        }
    }

    /// Whether `who` is this actor or one that started it.
    pub fn acts_for(&self, who: &str) -> bool {
        self.name == who || self.parents.iter().any(|parent| parent == who)
    }

    /// Whether it only holds a task until an agent takes that over.
    pub fn is_placeholder(&self) -> bool {
        self.assigned_by.is_some()
    }

    fn has_used_name(&self, name: &Self) -> bool {
        name.voiced_by.as_ref().is_some_and(|voice| self.acts_for(voice))
    }

    pub(super) fn under(parent: &str) -> Key {
        Key::new("actor-under").part(parent)
    }

    fn waiting_in(lane: &str) -> Key {
        Key::new("actor-waiting").part(lane)
    }

    fn key_of(name: &str) -> Key {
        Self::table().part(&name.to_lowercase())
    }

    fn at(mut self, now: Time) -> Self {
        if self.is_placeholder() {
            self.presence = Presence::Away;
        } else if !now.is_within(self.seen, limits::OFFLINE_AFTER) {
            self.presence = Presence::Offline;
        }
        self
    }
}

impl Record for Actor {
    const TABLE: &str = "actor";

    fn key(&self) -> Key {
        Self::key_of(&self.name)
    }

    fn index_keys(&self) -> Vec<Key> {
        let parents = self.parents.iter().chain(&self.voiced_by).map(|parent| Self::under(parent));
        parents.chain(self.is_placeholder().then(|| Self::waiting_in(&self.lane))).collect()
    }
}

impl Transaction<'_> {
    pub(super) fn actor(&self, name: &str) -> Result<Option<Actor>> {
        let Some(stored) = self.records.get(&Actor::key_of(name).0)? else { return Ok(None) };
        let mut last = self.last_actor.borrow_mut();
        if last.as_ref().is_none_or(|(known, _)| *known != stored) {
            let actor = decode(&stored)?;
            *last = Some((stored, actor));
        }
        Ok(last.as_ref().map(|(_, actor)| actor.clone().at(self.now)))
    }

    pub(super) fn my_actor(&self) -> Result<Actor> {
        self.known_actor(&self.me)
    }

    /// For a name that someone typed, with or without an `@`.
    pub(super) fn known_actor(&self, name: &str) -> Result<Actor> {
        let name = words::shortened(name, 2 * limits::ACTOR_CHARS_MAX);
        for spelling in [Some(&*name), name.strip_prefix('@')].into_iter().flatten() {
            if let Some(actor) = self.actor(spelling)? {
                return Ok(actor);
            }
        }
        let actors = self.actors()?;
        let hint = words::did_you_mean(&name, actors.iter().map(|actor| actor.name.as_str()));
        let error =
            Error::new(ErrorCode::NotFound, format!("nobody here is called {}", validate::listed([name])));
        Err(error.hint(hint.unwrap_or_else(|| "`elbow who` lists everyone".to_owned())))
    }

    /// Those online come first, and among equals the one heard from last.
    pub(super) fn actors(&self) -> Result<Vec<Actor>> {
        let mut actors: Vec<_> =
            self.all::<Actor>(&Actor::table())?.into_iter().map(|actor| actor.at(self.now)).collect();
        actors.sort_by_key(|actor| (actor.presence, std::cmp::Reverse(actor.seen)));
        Ok(actors)
    }

    pub(super) fn update_actor(&mut self, name: &str, change: impl FnOnce(&mut Actor)) -> Result<Actor> {
        let before = self.known_actor(name)?;
        let mut actor = before.clone();
        change(&mut actor);
        if actor != before {
            self.put(&actor)?;
        }
        Ok(actor)
    }

    pub(super) fn mark_online(&mut self) -> Result<Actor> {
        self.update_actor(&self.me.clone(), |me| (me.presence, me.away) = (Presence::Online, None))
    }

    /// Takes an actor offline, and ends its locks and its waits.
    pub(super) fn sign_off(&mut self, who: &str) -> Result<Vec<Lock>> {
        let locks = self.locks_of(who)?;
        self.end_locks(&locks, Ending::SessionEnded, None)?;
        self.leave_queue(|waiter| waiter.who == who)?;
        let cursor = Some(self.head.cursor);
        self.update_actor(who, |actor| {
            (actor.presence, actor.session_ended, actor.signed_off) = (Presence::Offline, true, cursor);
        })?;
        Ok(locks)
    }
}

/// Says only that the caller is here. Reads do not, so a process that mostly reads sends this now and then.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Heartbeat;

impl Heartbeat {
    pub(super) fn apply(&self, transaction: &mut Transaction) -> Result<Actor> {
        transaction.my_actor()
    }
}

/// Steps away, or comes back. Declaring, locking and editing also bring an actor back.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct SetAway {
    pub away: bool,
    pub message: Option<String>,
}

impl SetAway {
    pub(super) fn apply(&self, transaction: &mut Transaction) -> Result<Actor> {
        if !self.away {
            return transaction.mark_online();
        }
        let message = validate::optional("an away message", self.message.as_deref())?;
        transaction
            .update_actor(&transaction.me.clone(), |me| (me.presence, me.away) = (Presence::Away, message))
    }
}

/// Makes the caller an observer. With `false`, it stops being one.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Observe(pub bool);

impl Observe {
    pub(super) fn apply(&self, transaction: &mut Transaction) -> Result<Actor> {
        transaction.update_actor(&transaction.me.clone(), |me| me.observer = self.0)
    }
}

/// Lists a page of actors: online, then away, then offline.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Who;

impl Who {
    pub(super) fn apply(&self, transaction: &mut Transaction) -> Result<Vec<Actor>> {
        let mut actors = transaction.actors()?;
        let present = actors.partition_point(|actor| actor.presence != Presence::Offline);
        actors.truncate(present.max(limits::PAGE_MAX));
        Ok(actors)
    }
}

/// The caller, its sub-agents and the names that it used go offline. Answers with the locks that this ends.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct EndSession;

impl EndSession {
    pub(super) fn apply(&self, transaction: &mut Transaction) -> Result<Vec<Lock>> {
        let me = transaction.me.clone();
        let children = transaction.indexed::<Actor>([Actor::under(&me)])?;
        let mut ended = Vec::new();
        for actor in [transaction.my_actor()?].into_iter().chain(children) {
            transaction.return_tasks(&actor)?;
            ended.extend(transaction.sign_off(&actor.name)?);
        }
        Ok(ended)
    }
}
