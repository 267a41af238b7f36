//! Who is calling: sessions, and the short names that they get without registering.

use serde::{Deserialize, Serialize};

use crate::model::ledger::storage::key::Key;
use crate::model::ledger::storage::transaction::{Record, Transaction};
use crate::model::ledger::{Actor, ActorKind, Presence, is_reserved_name, validate};
use crate::model::{Error, ErrorCode, Result, limits, words};

/// What a front end knows about whoever it acts for.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Caller {
    /// The same in every call of one person at one worktree, or of one agent's session.
    pub key: String,
    /// What to make a name from: git's user, or the agent's host.
    pub name: String,
    /// `name` comes from `--as` or `ELBOW_AS`, so it decides the actor, whatever the key.
    pub named: bool,
    pub kind: ActorKind,
    /// For a sub-agent, the key of the session that started it. With `named`, that of the calling agent.
    pub parent: Option<String>,
    /// The id of the worktree that this request is about.
    pub worktree: String,
    pub lane: String,
    /// The host hides its session, so this may be another actor of the same worktree.
    pub ambiguous: bool,
    /// Set by a team server from the token. Keys count per owner, and every name starts with its owner's.
    pub owner: Option<String>,
    /// Set by a team server: the id of the token that the request came with.
    #[serde(skip)]
    pub token: Option<String>,
}

/// The key of a person at a team server's board, and the name of the place where they are.
const BOARD: &str = "board";

impl Caller {
    /// A person at a team server's board. They are the same actor as in the first clone that they join.
    pub fn at_board(owner: Option<String>) -> Self {
        let place = || BOARD.to_owned();
        Self {
            key: place(),
            kind: ActorKind::Person,
            worktree: place(),
            lane: place(),
            owner,
            ..Self::default()
        }
    }

    pub(crate) fn session(&self, key: &str) -> Key {
        Session::key_of(self.owner.as_deref(), key)
    }

    /// The full form of a name that the caller chose: on a team it starts with the owner's.
    pub(super) fn chosen(&self, name: &str) -> Result<String> {
        validate::at_most("a name", name.chars().count(), limits::ACTOR_CHARS_MAX, "characters")?;
        let name = words::plain(&validate::required("a name", name)?).into_owned();
        let is_own = |owner: &str| name.split(['/', '@']).next() == Some(owner);
        Ok(match self.owner.as_deref().map(slug) {
            Some(owner) if !is_own(&owner) => format!("{owner}/{name}"),
            _ if is_reserved_name(&name) => {
                return Err(Error::new(
                    ErrorCode::NameTaken,
                    format!("Elbow's own notices bear the name {name}"),
                ));
            }
            _ => name,
        })
    }

    /// The name to try after `attempt` others turned out to be taken.
    fn candidate(&self, key: &str, attempt: usize) -> String {
        let owner = self.owner.as_deref().map(slug);
        if self.kind == ActorKind::Person {
            let person = owner.unwrap_or_else(|| slug(&self.name));
            return match attempt {
                0 => person,
                1 => format!("{person}@{}", slug(&self.lane)),
                _ => format!("{person}@{}-{attempt}", slug(&self.lane)),
            };
        }
        let hash = blake3::hash(format!("{key} {attempt}").as_bytes());
        let [animal, high, low, ..] = *hash.as_bytes();
        let animal = ANIMALS[usize::from(animal) % ANIMALS.len()];
        // With `--as`, `name` is the chosen name, so the host's name has to come from the session's key.
        let host = slug(if self.named { key.split(':').next().unwrap_or(key) } else { &self.name });
        let name = match attempt {
            ..4 => format!("{host}-{animal}"),
            4..8 => format!("{host}-{animal}{}", low % 100),
            _ => format!("{host}-{animal}{}", u16::from_be_bytes([high, low])),
        };
        owner.map_or_else(|| name.clone(), |owner| format!("{owner}/{name}"))
    }
}

#[rustfmt::skip]
const ANIMALS: [&str; 48] = [
    "otter", "heron", "lynx", "wren", "bison", "crane", "dingo", "egret", "finch", "gecko", "hare", "ibis",
    "koala", "lemur", "mole", "newt", "okapi", "panda", "quail", "raven", "seal", "tapir", "vole", "yak",
    "zebra", "badger", "camel", "dove", "elk", "fox", "goose", "hawk", "kiwi", "llama", "moose", "owl",
    "puffin", "robin", "stoat", "toad", "walrus", "beaver", "cobra", "eel", "ferret", "gull", "marten", "orca",
];

/// One word that can follow an `@` and needs no quotes in a shell.
pub(super) fn slug(text: &str) -> String {
    let parts = text.split(|character: char| !character.is_alphanumeric() && character != '_');
    let slug = parts.filter(|part| !part.is_empty()).collect::<Vec<_>>().join("-");
    match slug.char_indices().nth(limits::ACTOR_CHARS_MAX / 3) {
        _ if slug.is_empty() => "someone".to_owned(),
        // A long name ends with its last whole word.
        Some((end, next)) => slug[..slug[..end].rfind('-').filter(|_| next != '-').unwrap_or(end)].to_owned(),
        None => slug,
    }
}

/// Whether `actor` is the name that git's `user` gets in one of their worktrees.
pub fn is_named_after(actor: &str, user: &str) -> bool {
    actor.split('@').next() == Some(&slug(user))
}

/// Which actor a caller's key means.
#[derive(Serialize, Deserialize)]
pub(crate) struct Session {
    owner: Option<String>,
    key: String,
    who: String,
}

impl Session {
    fn key_of(owner: Option<&str>, key: &str) -> Key {
        Self::table().part(owner.unwrap_or_default()).part(key)
    }

    pub fn of(who: &str) -> Key {
        Key::new("session-of").part(who)
    }
}

impl Record for Session {
    const TABLE: &str = "session";

    fn key(&self) -> Key {
        Self::key_of(self.owner.as_deref(), &self.key)
    }

    fn index_keys(&self) -> Vec<Key> {
        vec![Self::of(&self.who)]
    }
}

impl Transaction<'_> {
    /// Sets `self.me`. Only a request that may write shows that its caller is present.
    pub(crate) fn identify(&mut self, present: bool) -> Result<()> {
        let caller = self.caller;
        let parts =
            [&caller.key, &caller.name, &caller.worktree, &caller.lane].into_iter().chain(&caller.parent);
        parts.into_iter().try_for_each(|part| validate::identifier("a caller's id", part))?;
        let mut me = if caller.named {
            let name = caller.chosen(&caller.name)?;
            self.own_actor(&name)?.map_or_else(|| self.new_actor(name, Vec::new()), Ok)?
        } else {
            self.actor_of_session(&caller.key, caller.parent.as_deref())?
        };
        if caller.named && present {
            let voice = caller.parent.as_deref().map(|key| self.agent_behind_name(key)).transpose()?;
            if voice != me.voiced_by {
                me.voiced_by = voice;
                self.put(&me)?;
            }
        }
        self.me.clone_from(&me.name);
        if self.now + limits::CLOCK_SLACK < me.seen {
            // The clock was set back, so its locks may have lapsed long before they were due to.
            me.next_expiry = me.next_expiry.map(|_| self.now);
            self.put(&me)?;
        }
        // Using the board does not take a person out of their worktree.
        let moved = caller.key != BOARD && (me.worktree != caller.worktree || me.lane != caller.lane);
        let fresh = me.seen <= self.now && self.now < me.seen + limits::PRESENCE_STEP;
        if present && (moved || !fresh || me.presence == Presence::Offline) {
            if me.presence == Presence::Offline {
                (me.presence, me.away, me.session_ended) = (Presence::Online, None, false);
            }
            me.seen = self.now;
            if moved {
                (me.worktree, me.lane) = (caller.worktree.clone(), caller.lane.clone());
            }
            self.put(&me)?;
        }
        Ok(())
    }

    /// The name of the agent that calls under a name from `--as`. If it has never called as itself, it is offline.
    fn agent_behind_name(&mut self, key: &str) -> Result<String> {
        let is_new = self.get::<Session>(&self.caller.session(key))?.is_none();
        let name = self.actor_of_session(key, None)?.name;
        if is_new {
            self.update_actor(&name, |actor| actor.presence = Presence::Offline)?;
        }
        Ok(name)
    }

    fn actor_of_session(&mut self, key: &str, parent: Option<&str>) -> Result<Actor> {
        let session = self.get::<Session>(&self.caller.session(key))?;
        let known = session.map(|session| self.actor(&session.who)).transpose()?.flatten();
        let parents = match parent.filter(|&parent| parent != key) {
            // A call that did not know the parent, such as one over MCP, may have come first.
            Some(parent) if known.as_ref().is_none_or(|actor| actor.parents.is_empty()) => {
                let parent = self.actor_of_session(parent, None)?;
                [parent.name].into_iter().chain(parent.parents).take(limits::NESTING_MAX).collect()
            }
            _ => Vec::new(),
        };
        if let Some(mut actor) = known {
            if !parents.is_empty() && !parents.contains(&actor.name) {
                actor.parents = parents;
                self.put(&actor)?;
            }
            return Ok(actor);
        }
        if let Some(actor) = self.same_person(key)? {
            self.bind(key, &actor.name)?;
            return Ok(actor);
        }
        let mut attempt = usize::from(is_reserved_name(&self.caller.candidate(key, 0)));
        while self.actor(&self.caller.candidate(key, attempt))?.is_some() {
            attempt += 1;
        }
        let actor = self.new_actor(self.caller.candidate(key, attempt), parents)?;
        self.bind(key, &actor.name)?;
        Ok(actor)
    }

    /// The actor with a token owner's plain name, for their board, or for their first clone after the board.
    fn same_person(&self, key: &str) -> Result<Option<Actor>> {
        let caller = self.caller;
        if caller.kind != ActorKind::Person || caller.owner.is_none() {
            return Ok(None);
        }
        let is_same = |it: &Actor| it.owner == caller.owner && it.kind == ActorKind::Person;
        let Some(actor) = self.actor(&caller.candidate(key, 0))?.filter(is_same) else { return Ok(None) };
        Ok((key == BOARD || actor.worktree == BOARD).then_some(actor))
    }

    fn bind(&mut self, key: &str, who: &str) -> Result<()> {
        self.put(&Session { owner: self.caller.owner.clone(), key: key.to_owned(), who: who.to_owned() })
    }

    fn own_actor(&self, name: &str) -> Result<Option<Actor>> {
        match self.actor(name)? {
            Some(actor) if actor.owner != self.caller.owner => Err(Error::new(
                ErrorCode::NameTaken,
                format!("the name {} belongs to someone else", actor.name),
            )),
            actor => Ok(actor),
        }
    }

    pub(super) fn new_actor(&mut self, name: String, parents: Vec<String>) -> Result<Actor> {
        let caller = self.caller;
        let actor = Actor {
            name,
            kind: caller.kind,
            owner: caller.owner.clone(),
            parents,
            voiced_by: None,
            assigned_by: None,
            tasks: Vec::new(),
            session_ended: false,
            worktree: caller.worktree.clone(),
            lane: caller.lane.clone(),
            ambiguous: caller.ambiguous,
            observer: false,
            presence: Presence::Online,
            away: None,
            seen: self.now,
            inbox_cursor: self.newcomers_cursor()?,
            next_expiry: None,
            signed_off: None,
        };
        self.put(&actor)?;
        Ok(actor)
    }
}

/// From now on the caller's key means this name: a new one, or an away or offline one with all that it has.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct TakeName {
    pub name: String,
}

impl TakeName {
    pub(crate) fn apply(&self, transaction: &mut Transaction) -> Result<Actor> {
        let (caller, old) = (transaction.caller, transaction.my_actor()?);
        let name = caller.chosen(&self.name)?;
        let refuse = |code, message: String, hint: &str| Err(Error::new(code, message).hint(hint.to_owned()));
        let mut actor = match transaction.own_actor(&name)? {
            Some(actor) if actor.name == old.name => return transaction.mark_online(),
            Some(actor)
                if actor.presence == Presence::Online || actor.kind != old.kind || actor.is_placeholder() =>
            {
                let message = format!("the name {} is in use", actor.name);
                return refuse(ErrorCode::NameTaken, message, "`elbow who` shows who is away or offline");
            }
            Some(actor) => actor,
            None => transaction.new_actor(name, Vec::new())?,
        };
        if caller.named {
            let message = format!("you were named {} outright", old.name);
            return refuse(ErrorCode::NotAllowed, message, "pass the other name to --as or ELBOW_AS");
        }
        if !transaction.locks_of(&old.name)?.is_empty() || !transaction.open_intents_of(&old.name)?.is_empty()
        {
            let message = format!("you still have locks or an intent as {}", old.name);
            return refuse(ErrorCode::NotAllowed, message, "release and finish them first");
        }
        // The name's earlier sessions get new names at their next call, so that no two share its locks.
        for session in transaction.indexed::<Session>([Session::of(&actor.name)])? {
            transaction.delete(&session);
        }
        transaction.bind(&caller.key, &actor.name)?;
        for mut child in transaction.indexed::<Actor>([Actor::under(&old.name)])? {
            child
                .parents
                .iter_mut()
                .chain(&mut child.voiced_by)
                .filter(|parent| **parent == old.name)
                .for_each(|parent| parent.clone_from(&actor.name));
            transaction.put(&child)?;
        }
        transaction.sign_off(&old.name)?;
        (actor.parents, actor.ambiguous, actor.presence) = (old.parents, old.ambiguous, Presence::Offline);
        transaction.put(&actor)?;
        transaction.identify(true)?;
        transaction.my_actor()
    }
}
