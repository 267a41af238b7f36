//! Comparing contracts, and keeping track of whose verdict each item awaits.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};

use crate::model::ledger::storage::key::Key;
use crate::model::ledger::storage::transaction::{Record, Transaction};
use crate::model::ledger::{Channel, Intent, IntentId, Item, ItemName, Message, MessageKind, Side, Verdict};
use crate::model::{Result, Symbol, Time, words};

/// One actor's verdict on one version of an item, given or awaited.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Review {
    /// The item's intent, and so the thread to reply in.
    pub intent: IntentId,
    pub name: ItemName,
    pub side: Side,
    pub symbol: Option<Symbol>,
    pub version: u32,
    /// Whose item it is.
    pub owner: String,
    /// Whose verdict it is.
    pub who: String,
    /// The intent that `who` gives it for.
    pub their_intent: Option<IntentId>,
    /// It was asked for because two items collide, not by a mention.
    pub automatic: bool,
    pub verdict: Option<Verdict>,
    pub text: Option<String>,
    pub at: Time,
}

impl Review {
    /// Awaited, or a conflict or a duplicate that still stands.
    pub fn is_open(&self) -> bool {
        matches!(self.verdict, None | Some(Verdict::Conflicts | Verdict::Duplicate))
    }

    pub fn is_about(&self, item: &Item) -> bool {
        (self.intent, self.side, &self.name) == (item.intent, item.side, &item.name)
    }

    pub(crate) fn new(item: &Item, who: &str, at: Time) -> Self {
        Self {
            intent: item.intent,
            name: item.name.clone(),
            side: item.side,
            symbol: item.symbol.clone(),
            version: item.version,
            owner: item.who.clone(),
            who: who.to_owned(),
            their_intent: None,
            automatic: false,
            verdict: None,
            text: None,
            at,
        }
    }

    /// The index of open reviews. Each is listed under the names of both parties.
    pub(crate) fn open() -> Key {
        Key::new("review-open")
    }

    fn about(intent: IntentId, side: Side, name: &ItemName) -> Key {
        Self::table().number(intent).part(side.as_str()).part(&name.to_string())
    }

    fn given_for(intent: IntentId) -> Key {
        Key::new("review-for").number(intent)
    }
}

impl Record for Review {
    const TABLE: &str = "review";

    fn key(&self) -> Key {
        Self::about(self.intent, self.side, &self.name).part(&self.who)
    }

    fn index_keys(&self) -> Vec<Key> {
        let parties = [&self.who, &self.owner].into_iter().filter(|_| self.is_open());
        parties.map(|who| Self::open().part(who)).chain(self.their_intent.map(Self::given_for)).collect()
    }
}

/// A verdict to ask for, with the item of the one who is asked that calls for it.
struct Concern {
    item: Item,
    who: String,
    theirs: Option<Item>,
}

impl Transaction<'_> {
    pub(crate) fn reviews_of(&self, item: &Item) -> Result<Vec<Review>> {
        self.all(&Review::about(item.intent, item.side, &item.name))
    }

    pub(crate) fn collisions(&self, item: &Item) -> Result<Vec<Item>> {
        Ok(self.items_over(item)?.into_iter().filter(|other| other.collides(item)).collect())
    }

    /// Asks for each verdict that `items` call for and that nobody has asked for yet. Returns the items
    /// that they collide with, and what was asked.
    pub(crate) fn compare(
        &mut self,
        items: &[Item],
        changed: &[Item],
        mentions: &[String],
    ) -> Result<(Vec<Item>, Vec<Review>)> {
        let (mut collisions, mut concerns) = (BTreeMap::new(), Vec::new());
        for item in items {
            for other in self.items_over(item)? {
                if !other.collides(item) {
                    if item.reshapes(&other) && changed.contains(item) {
                        concerns.push(Concern {
                            item: item.clone(),
                            who: other.who.clone(),
                            theirs: Some(other),
                        });
                    }
                    continue;
                }
                // The side that relies gives the verdict. If both provide, the side that wrote earlier gives it.
                let (judged, theirs) =
                    if item.side == Side::Relies { (&other, item) } else { (item, &other) };
                let known = || self.get::<Review>(&Review::new(&other, &item.who, self.now).key());
                if changed.contains(item) || known()?.is_none() {
                    concerns.push(Concern {
                        item: judged.clone(),
                        who: theirs.who.clone(),
                        theirs: Some(theirs.clone()),
                    });
                }
                collisions.insert(other.key(), other);
            }
            let earlier = self.reviews_of(item)?.into_iter().map(|review| review.who);
            let others = earlier.chain(mentions.iter().cloned());
            concerns.extend(others.map(|who| Concern { item: item.clone(), who, theirs: None }));
        }
        let (mut asked, mut threads) = (Vec::new(), BTreeMap::<_, Vec<_>>::new());
        for concern in concerns {
            let mut review = Review::new(&concern.item, &concern.who, self.now);
            let old = self.get::<Review>(&review.key())?;
            if old
                .as_ref()
                .is_some_and(|old| old.version == review.version || old.verdict == Some(Verdict::Duplicate))
            {
                continue;
            }
            review.automatic =
                old.as_ref().map_or(concern.theirs.is_some(), |old| old.automatic && old.verdict.is_none());
            review.their_intent =
                concern.theirs.as_ref().map(|item| item.intent).or(old.and_then(|old| old.their_intent));
            self.put(&review)?;
            threads.entry(review.intent).or_default().push(concern);
            asked.push(review);
        }
        for (thread, concerns) in threads {
            self.ask_for_verdicts(thread, &concerns)?;
        }
        Ok((collisions.into_values().collect(), asked))
    }

    fn ask_for_verdicts(&mut self, thread: IntentId, concerns: &[Concern]) -> Result<()> {
        let mut sentences = Vec::new();
        for Concern { item, who, theirs } in concerns.iter().take(3) {
            let shape =
                item.shape.as_deref().map(|shape| format!(" ({})", words::quoted(shape))).unwrap_or_default();
            let why = theirs
                .as_ref()
                .map_or_else(|| format!("asks {who}"), |theirs| format!("{who} {}", theirs.phrase()));
            sentences.push(format!("{} {}{shape}, and {why}.", item.who, item.phrase()));
        }
        if concerns.len() > 3 {
            sentences.push(format!("For {} more: elbow contract show {thread}.", concerns.len() - 3));
        }
        let mentions = BTreeSet::from_iter(concerns.iter().map(|concern| concern.who.clone()));
        let names = mentions.iter().map(|who| format!("@{who}")).collect::<Vec<_>>().join(" ");
        sentences.push(format!("{names}, answer with: {}", Verdict::command(thread)));
        let items = BTreeSet::from_iter(concerns.iter().map(|concern| concern.item.name.to_string()));
        let message = Message {
            thread: Some(thread),
            mentions: mentions.into_iter().collect(),
            items: items.into_iter().collect(),
            ..self.new_message(MessageKind::Contract, sentences.join(" "))?
        };
        // The caller knows whom it mentioned, but not what the comparison has found.
        let caller = concerns.iter().any(|concern| concern.theirs.is_some()).then(|| self.me.clone());
        self.send(message, caller).map(drop)
    }

    /// Updates reviews after a contract has changed. A `conflicts` verdict ends or is asked for again, and a
    /// collision that is gone needs no verdict.
    pub(crate) fn reconsider(&mut self, intent: &Intent, changed: &[Item]) -> Result<()> {
        for review in self.indexed::<Review>([Review::open().part(&intent.who)])? {
            let concerned = review.intent == intent.id
                || (review.who == intent.who && review.their_intent.is_none_or(|id| id == intent.id));
            let is_conflict = review.verdict == Some(Verdict::Conflicts);
            if !concerned || !(is_conflict || (review.automatic && review.verdict.is_none())) {
                continue;
            }
            let near = |item: &Item| item.is_near(Some(&review.name), review.symbol.as_ref());
            let affected = changed.iter().any(near);
            if !affected && !is_conflict {
                continue;
            }
            let Some(item) = self.get::<Item>(&Item::key_of(review.intent, review.side, &review.name))?
            else {
                continue;
            };
            let collides = self.collisions(&item)?.iter().any(|other| other.who == review.who);
            if is_conflict && (item.version != review.version || (collides && affected)) {
                self.put(&Review { verdict: None, text: None, automatic: collides, ..review })?;
            } else if !collides {
                self.drop_review(&review)?;
            }
        }
        Ok(())
    }

    /// Closes every review of an ended intent's items, and every review that was asked of its owner for it.
    pub(crate) fn close_reviews(&mut self, intent: &Intent) -> Result<()> {
        let mut reviews = self.all::<Review>(&Review::table().number(intent.id))?;
        reviews.retain(Review::is_open);
        reviews.extend(self.indexed([Review::given_for(intent.id)])?);
        reviews.iter().try_for_each(|review| self.drop_review(review))
    }

    pub(crate) fn drop_review(&mut self, review: &Review) -> Result<()> {
        self.delete(review);
        let awaited = |other: &Review| {
            other.who == review.who && other.intent == review.intent && other.verdict.is_none()
        };
        if review.verdict.is_none() && !self.indexed([Review::open().part(&review.who)])?.iter().any(awaited)
        {
            self.drop_pending_replies(&review.who, |pending| {
                pending.kind == MessageKind::Contract && pending.channel == Channel::Thread(review.intent)
            })?;
        }
        Ok(())
    }
}
