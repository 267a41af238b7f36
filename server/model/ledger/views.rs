//! The two large reads: every record about some files, and every record that is open.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};

use super::storage::transaction::{Record, Transaction};
use super::{
    Actor, Attempts, Intent, IntentId, Item, Lock, Order, Presence, Question, RecentEdit, Relation, Review,
    Waiter, Who,
};
use crate::model::{RepoPath, Result, Symbol, Time, limits};

/// Reads what the ledger has to say about some files, at a cost that depends on them alone.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct FileState {
    pub paths: Vec<RepoPath>,
}

/// The caller's own records are included. Those of the alternatives to its lane are left out.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct FileClaims {
    pub me: Actor,
    /// Live locks with their symbol or an alias in the files.
    pub locks: Vec<Lock>,
    /// Open intents that cover the files, stale ones too.
    pub intents: Vec<Intent>,
    /// Some open intents wherever they are, which say why a lane changes files that it did not name.
    pub all_intents: Vec<Intent>,
    /// The caller's open intents, wherever they are. The last is the one that requests default to.
    pub my_intents: Vec<Intent>,
    /// Open items, of both sides, whose symbol is in the files.
    pub items: Vec<Item>,
    /// Whether [`BreakingItems`](super::BreakingItems) can find anything at all.
    pub has_breaking_items: bool,
    /// Whether anyone waits for a lock, wherever that is.
    pub has_waiters: bool,
    /// The verdicts on `items`, and wherever they are the open ones that the caller is a party to.
    pub reviews: Vec<Review>,
    /// The questions that await the caller's answer.
    pub questions: Vec<Question>,
    #[serde(rename = "touches")]
    pub recent_edits: Vec<RecentEdit>,
    pub mutes: Vec<String>,
    /// Ids of findings.
    pub dismissed: BTreeSet<String>,
    /// Everyone whom the records above name.
    pub actors: BTreeMap<String, Actor>,
    #[serde(default, skip_serializing_if = "Attempts::is_empty")]
    pub attempts: Attempts,
    /// When the first of these records expires.
    pub expires: Option<Time>,
}

impl FileClaims {
    pub fn relation(&self, who: &str) -> Relation {
        self.actors.get(who).map_or(Relation::Theirs, |other| self.me.relation(other))
    }

    /// Whether `who` is another actor, or cannot be told from one.
    pub fn may_be_another(&self, who: &str) -> bool {
        matches!(self.relation(who), Relation::Theirs | Relation::MaybeMine)
    }

    /// Whether a hook or an editor has named the caller for an edit inside `symbol` after a moment.
    pub fn have_i_edited(&self, symbol: &Symbol, after: Time) -> bool {
        self.recent_edits
            .iter()
            .any(|it| it.who == self.me.name && it.at > after && symbol.contains(&it.symbol))
    }

    /// The caller's verdict on `item`. One whose `verdict` is None is awaited.
    pub fn my_review(&self, item: &Item) -> Option<&Review> {
        self.reviews.iter().find(|review| review.who == self.me.name && review.is_about(item))
    }
}

impl FileState {
    pub(super) fn apply(&self, transaction: &mut Transaction) -> Result<FileClaims> {
        let files: Vec<_> = self.paths.iter().cloned().map(Symbol::file).collect();
        let (locks, intents) = (transaction.locks_that_bind_me(&files)?, transaction.intents_over(&files)?);
        let (mut recent_edits, mut dismissed) = (Vec::new(), BTreeSet::new());
        for path in &self.paths {
            recent_edits.extend(transaction.all::<RecentEdit>(&RecentEdit::table().part(path.as_str()))?);
            dismissed.extend(transaction.dismissed_in(path)?);
        }
        recent_edits.retain(|edit| transaction.now.is_within(edit.at, limits::RECENT_EDIT_LASTS));

        let items: Vec<Item> =
            transaction.indexed(self.paths.iter().map(|path| Item::at_place().part(path.as_str())))?;
        let items = transaction.without_alternatives(items, |item| transaction.source_of(item.intent))?;
        let mut reviews: Vec<Review> = transaction.indexed([Review::open().part(&transaction.me)])?;
        for item in &items {
            reviews.extend(transaction.reviews_of(item)?);
        }
        reviews.sort_by_cached_key(Review::key);
        reviews.dedup();
        let mut questions = transaction.open_questions()?;
        questions.retain(|question| question.asked.contains(&transaction.me));

        let mut names = BTreeSet::from([&transaction.me]);
        names.extend(items.iter().map(|item| &item.who));
        names.extend(locks.iter().map(|lock| &lock.who));
        names.extend(intents.iter().map(|intent| &intent.who));
        names.extend(recent_edits.iter().map(|edit| &edit.who));
        let mut actors = BTreeMap::new();
        for name in names {
            actors.extend(transaction.actor(name)?.map(|actor| (name.clone(), actor)));
        }
        let owners = intents.iter().filter_map(|intent| actors.get(&intent.who));
        let fades = recent_edits.iter().map(|edit| edit.at + limits::RECENT_EDIT_LASTS);
        let expires = next_change(&locks, owners).into_iter().chain(fades).min();

        let me = Actor { worktree: transaction.caller.worktree.clone(), ..transaction.my_actor()? };
        let (my_intents, mutes) = (transaction.open_intents_of(&me.name)?, transaction.mutes()?);
        let all_intents =
            transaction.indexed_page(&Intent::open().all(), Order::Ascending, limits::REASONS_MAX)?;
        Ok(FileClaims {
            me,
            all_intents,
            locks,
            intents,
            my_intents,
            items,
            has_breaking_items: transaction.has_breaking_items()?,
            has_waiters: transaction.head.queue_due.is_some(),
            reviews,
            questions,
            recent_edits,
            mutes,
            dismissed,
            actors,
            attempts: transaction.attempts()?,
            expires,
        })
    }
}

/// Reads everything that is open.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Overview;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct LedgerOverview {
    pub actors: Vec<Actor>,
    pub locks: Vec<Lock>,
    pub queue: Vec<Waiter>,
    pub intents: Vec<Intent>,
    /// Of the open intents that have any items.
    pub contracts: Vec<OpenContract>,
    /// Awaited verdicts, conflicts and duplicates.
    pub reviews: Vec<Review>,
    pub questions: Vec<Question>,
    /// The caller's.
    pub mutes: Vec<String>,
    #[serde(default, skip_serializing_if = "Attempts::is_empty")]
    pub attempts: Attempts,
    /// When the first of these records expires.
    pub expires: Option<Time>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct OpenContract {
    pub intent: IntentId,
    pub who: String,
    pub items: Vec<Item>,
}

impl Overview {
    pub(super) fn apply(&self, transaction: &mut Transaction) -> Result<LedgerOverview> {
        let actors = Who.apply(transaction)?;
        let mut locks = transaction.all::<Lock>(&Lock::table())?;
        locks.retain(|lock| lock.is_live(transaction.now));
        locks.sort_by(|a, b| a.symbol.cmp(&b.symbol));
        let intents = transaction
            .indexed([Intent::open()])?
            .into_iter()
            .map(|intent| transaction.with_staleness(intent));
        let intents = intents.collect::<Result<Vec<_>>>()?;
        let mut contracts = Vec::new();
        for intent in intents.iter().filter(|intent| intent.revision > 0) {
            contracts.push(OpenContract {
                intent: intent.id,
                who: intent.who.clone(),
                items: transaction.items_of(intent.id)?,
            });
        }
        contracts.retain(|contract| !contract.items.is_empty());
        Ok(LedgerOverview {
            contracts,
            reviews: transaction.indexed([Review::open()])?,
            questions: transaction.open_questions()?,
            expires: next_change(&locks, &actors),
            queue: transaction.waiters()?,
            intents,
            mutes: transaction.mutes()?,
            attempts: transaction.attempts()?,
            actors,
            locks,
        })
    }
}

/// When the first of `locks` lapses or the first of `actors` goes offline.
fn next_change<'a>(locks: &[Lock], actors: impl IntoIterator<Item = &'a Actor>) -> Option<Time> {
    let present =
        actors.into_iter().filter(|actor| actor.presence != Presence::Offline && !actor.is_placeholder());
    present.map(|actor| actor.seen + limits::OFFLINE_AFTER).chain(locks.iter().map(|lock| lock.expires)).min()
}
