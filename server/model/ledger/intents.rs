//! Intents: what an actor says that it is about to do.

use serde::{Deserialize, Serialize};

use super::storage::key::{Key, branch};
use super::storage::transaction::{Record, Transaction, next};
use super::validate::{self, vocabulary};
use super::{ActorKind, Ending, Event, ItemName, Lock, Presence};
use crate::model::words::{self, saying};
use crate::model::{Error, ErrorCode, RepoPath, Result, Symbol, Time};

/// Also names the intent's contract and its thread.
pub type IntentId = u64;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Intent {
    pub id: IntentId,
    pub who: String,
    pub worktree: String,
    pub lane: String,
    pub description: String,
    /// Files or folders.
    pub files: Vec<RepoPath>,
    pub symbols: Vec<Symbol>,
    /// It only reads.
    pub review: bool,
    /// It was made to hold a contract. The owner's next declaration fills it in.
    pub implicit: bool,
    pub state: IntentState,
    pub since: Time,
    pub ended: Option<Time>,
    pub summary: Option<String>,
    /// How often its contract has changed.
    pub revision: u32,
}

vocabulary! {
    IntentState, "state" {
        Declared = "declared",
        Active = "active",
        /// Open, but its owner is offline. Never stored.
        Stale = "stale",
        Done = "done",
        Abandoned = "abandoned",
    }
}

impl Intent {
    pub fn is_open(&self) -> bool {
        self.ended.is_none()
    }

    /// Its symbols, and its files and folders as whole-file symbols.
    pub fn places(&self) -> impl Iterator<Item = Symbol> {
        self.files.iter().cloned().map(Symbol::file).chain(self.symbols.iter().cloned())
    }

    /// Whether any of its places overlaps `symbol`.
    pub fn covers(&self, symbol: &Symbol) -> bool {
        self.places().any(|place| place.overlaps(symbol))
    }

    /// Like `covers`, but an intent that names no place may be about any.
    pub fn may_cover(&self, symbol: &Symbol) -> bool {
        self.places().next().is_none() || self.covers(symbol)
    }

    pub(super) fn check_open(&self) -> Result<()> {
        if self.is_open() {
            return Ok(());
        }
        Err(Error::new(ErrorCode::NoIntent, format!("intent {} is already {}", self.id, self.state)))
    }

    pub(super) fn open() -> Key {
        Key::new("intent-open")
    }
}

fn by_place() -> Key {
    Key::new("intent-at")
}

fn branch_in_repository(symbol: &Symbol) -> Vec<&str> {
    branch(symbol.path.as_str().split('/'), &symbol.name)
}

impl Record for Intent {
    const TABLE: &str = "intent";

    fn key(&self) -> Key {
        Self::table().number(self.id)
    }

    fn index_keys(&self) -> Vec<Key> {
        let places = self.places().map(|place| by_place().node(&branch_in_repository(&place)));
        places.chain([Self::open().part(&self.who)]).filter(|_| self.is_open()).collect()
    }
}

/// Declares an intent, and reports what it overlaps. The same description again widens the same intent.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Declare {
    pub description: String,
    pub files: Vec<RepoPath>,
    pub symbols: Vec<Symbol>,
    pub review: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Declared {
    pub intent: Intent,
    /// With the intents of others who are still there and do not only read.
    pub overlaps: Vec<Overlap>,
    /// Other actors' locks in the declared places.
    pub locks: Vec<Lock>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Overlap {
    pub intent: Intent,
    /// The places that both name.
    pub symbols: Vec<Symbol>,
}

impl Declare {
    pub(super) fn apply(&self, transaction: &mut Transaction) -> Result<Declared> {
        let description = validate::required("a description", &self.description)?;
        let me = transaction.mark_online()?;
        let same = |intent: &Intent| {
            intent.implicit || (intent.description == description && intent.review == self.review)
        };
        let earlier = transaction.open_intents_of(&me.name)?.into_iter().rfind(same);
        let mut intent = earlier.clone().unwrap_or_else(|| transaction.new_intent(String::new()));
        intent = Intent { description, review: self.review, implicit: false, ..intent };
        intent.symbols = validate::symbols(&[&intent.symbols[..], &self.symbols].concat())?;
        intent.files.extend(self.files.iter().cloned());
        intent.files.sort();
        intent.files.dedup();
        validate::check_count(&intent.files, "files")?;
        if self.review {
            intent.state = IntentState::Active;
        }
        if earlier.as_ref() != Some(&intent) {
            transaction.store_intent(&intent, Event::Declared, None)?;
        }
        let places: Vec<_> = intent.places().collect();
        let mut overlaps = Vec::new();
        for other in transaction.intents_over(&places)? {
            // A person's own intents may be tasks for several agents, so they are held against each other too.
            let is_anothers =
                !me.acts_for(&other.who) || (me.kind == ActorKind::Person && other.id != intent.id);
            if is_anothers && !other.review && other.state != IntentState::Stale {
                let common = |theirs: Symbol| {
                    places.iter().filter_map(|mine| mine.overlap(&theirs).cloned()).collect::<Vec<_>>()
                };
                let symbols = std::collections::BTreeSet::from_iter(other.places().flat_map(common));
                overlaps.push(Overlap { intent: other, symbols: symbols.into_iter().collect() });
            }
        }
        let mut locks = transaction.locks_that_bind_me(&places)?;
        locks.retain(|lock| !me.acts_for(&lock.who));
        Ok(Declared { intent, overlaps, locks })
    }
}

/// Makes an intent active before its first edit does. Without an id, the caller's newest open one.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Start(pub Option<IntentId>);

impl Start {
    pub(super) fn apply(&self, transaction: &mut Transaction) -> Result<Intent> {
        let intent = transaction.my_intent(self.0)?;
        if intent.state == IntentState::Declared { transaction.start(intent) } else { Ok(intent) }
    }
}

/// Ends an intent as done or abandoned, and releases its owner's locks, except those of its other intents.
/// A person may end anyone's intent. That is logged, and the owner is told.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Finish {
    /// By default the caller's newest open one.
    pub intent: Option<IntentId>,
    pub abandon: bool,
    pub summary: Option<String>,
    /// The items that the caller's code does not match. Those who rely on them hear of it.
    pub unmatched: Vec<ItemName>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Finished {
    pub intent: Intent,
    pub released: Vec<Lock>,
    /// Those who relied on its contract.
    pub told: Vec<String>,
}

impl Finish {
    pub(super) fn apply(&self, transaction: &mut Transaction) -> Result<Finished> {
        let summary = validate::optional("a summary", self.summary.as_deref())?;
        let me = transaction.my_actor()?;
        let named = self.intent.map(|id| transaction.intent(id)).transpose()?;
        let Some(intent) = named.filter(|it| me.kind == ActorKind::Person && it.who != me.name) else {
            let intent = transaction.my_intent(self.intent)?;
            return transaction.finish(intent, self.abandon, summary, &self.unmatched, None);
        };
        intent.check_open()?;
        let (owner, why) = (transaction.actor(&intent.who)?, saying(summary.as_deref()));
        let finished = transaction.finish(intent, self.abandon, summary, &[], Some(&me.name))?;
        let Intent { id, state, who, .. } = &finished.intent;
        if owner.is_some_and(|owner| owner.is_placeholder()) {
            transaction.forget_actor(who)?;
        } else {
            let locks = words::count(finished.released.len(), "lock");
            transaction
                .notify(who, format!("{} ended your intent {id} as {state}, with {locks}{why}.", me.name))?;
        }
        Ok(finished)
    }
}

impl Transaction<'_> {
    pub(super) fn intent(&self, id: IntentId) -> Result<Intent> {
        let missing = || Error::new(ErrorCode::NotFound, format!("there is no intent or thread {id}"));
        self.get(&Intent::table().number(id))?
            .ok_or_else(|| missing().hint("`elbow status` lists the open ones".to_owned()))
    }

    /// Oldest first.
    pub(super) fn open_intents_of(&self, who: &str) -> Result<Vec<Intent>> {
        self.indexed([Intent::open().part(who)])
    }

    /// An open intent of the caller's: the one named, else its newest.
    pub(super) fn my_intent(&self, id: Option<IntentId>) -> Result<Intent> {
        let Some(intent) = id.map(|id| self.intent(id)).transpose()? else {
            let none = Error::new(ErrorCode::NoIntent, format!("you ({}) have no open intent", self.me));
            return self
                .open_intents_of(&self.me)?
                .pop()
                .ok_or(none.hint("`elbow declare` starts one".to_owned()));
        };
        if !self.my_actor()?.acts_for(&intent.who) {
            return Err(Error::new(
                ErrorCode::NotAllowed,
                format!("intent {} is {}'s", intent.id, intent.who),
            ));
        }
        intent.check_open()?;
        Ok(intent)
    }

    /// The open intents that cover any of `places`, without those of the alternatives to the caller's lane.
    pub(super) fn intents_over(&self, places: &[Symbol]) -> Result<Vec<Intent>> {
        let near = self.indexed::<Intent>(
            places.iter().flat_map(|place| by_place().around(&branch_in_repository(place))),
        )?;
        let covering = near.into_iter().filter(|intent| places.iter().any(|place| intent.covers(place)));
        let intents = covering.map(|intent| self.with_staleness(intent)).collect::<Result<_>>()?;
        self.without_alternatives(intents, |it: &Intent| Ok((it.who.clone(), it.lane.clone())))
    }

    /// An open intent is stale while its owner is offline.
    pub(super) fn with_staleness(&self, mut intent: Intent) -> Result<Intent> {
        if intent.is_open()
            && self.actor(&intent.who)?.is_none_or(|owner| owner.presence == Presence::Offline)
        {
            intent.state = IntentState::Stale;
        }
        Ok(intent)
    }

    pub(super) fn new_intent(&mut self, description: String) -> Intent {
        Intent {
            id: next(&mut self.head.intents),
            who: self.me.clone(),
            worktree: self.caller.worktree.clone(),
            lane: self.caller.lane.clone(),
            description,
            files: Vec::new(),
            symbols: Vec::new(),
            review: false,
            implicit: true,
            state: IntentState::Declared,
            since: self.now,
            ended: None,
            summary: None,
            revision: 0,
        }
    }

    /// `actor` is whoever caused the event, if that is not the intent's owner.
    pub(super) fn store_intent(&mut self, intent: &Intent, event: Event, actor: Option<&str>) -> Result<()> {
        let mut entry = self.entry(event, Some(intent.summary.as_deref().unwrap_or(&intent.description)));
        entry.who = actor.unwrap_or(&intent.who).to_owned();
        entry.holder = actor.map(|_| intent.who.clone());
        entry.lane.clone_from(&intent.lane);
        entry.intent = Some(intent.id);
        entry.symbols = intent.places().filter(|_| event == Event::Declared).collect();
        self.log(entry)?;
        self.put(intent)
    }

    pub(super) fn start(&mut self, intent: Intent) -> Result<Intent> {
        let intent = Intent { state: IntentState::Active, ..intent };
        self.store_intent(&intent, Event::Started, None)?;
        Ok(intent)
    }

    pub(super) fn finish(
        &mut self,
        intent: Intent,
        abandon: bool,
        summary: Option<String>,
        unmatched: &[ItemName],
        ended_by: Option<&str>,
    ) -> Result<Finished> {
        let (state, event) = if abandon {
            (IntentState::Abandoned, Event::Abandoned)
        } else {
            (IntentState::Done, Event::Completed)
        };
        let intent = Intent { state, ended: Some(self.now), summary, ..intent };
        let mut others = self.open_intents_of(&intent.who)?;
        others.retain(|other| other.id != intent.id);
        let mut released = self.locks_of(&intent.who)?;
        released.retain(|lock| {
            !others.iter().any(|other| lock.intent == Some(other.id) && other.covers(&lock.symbol))
        });
        self.end_locks(&released, Ending::Released, intent.summary.as_deref())?;
        self.store_intent(&intent, event, ended_by)?;
        let told = self.end_contract(&intent, unmatched)?;
        Ok(Finished { intent, released, told })
    }
}
