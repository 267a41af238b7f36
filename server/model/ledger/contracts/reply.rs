//! Answering a contract with one of the four verdicts.

use serde::{Deserialize, Serialize};

use crate::model::ledger::storage::transaction::{Record, Transaction};
use crate::model::ledger::validate::{self, listed, vocabulary};
use crate::model::ledger::{
    Channel, Event, Intent, IntentId, Item, Message, MessageKind, NewItem, Review, Side, WriteItems,
};
use crate::model::{Error, ErrorCode, Result};

vocabulary! {
    Verdict, "verdict" {
        /// Both plans work.
        Compatible = "compatible",
        /// The item joins the caller's contract as `relies`.
        DependsOn = "depends-on",
        /// Stays open for both until a contract changes.
        Conflicts = "conflicts",
        /// Stays open for both until one of the intents ends.
        Duplicate = "duplicate",
    }
}

impl Verdict {
    /// The command that gives one.
    pub fn command(thread: IntentId) -> String {
        format!("elbow reply {thread} ({})", Self::WORDS.join(" | "))
    }
}

/// Replies in a thread with a verdict.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct GiveVerdict {
    pub thread: IntentId,
    pub verdict: Verdict,
    pub text: Option<String>,
    /// By default those that await the caller, else those it has judged, else all that the intent provides.
    /// In the caller's own thread, the verdict goes to the items of others that collide with these.
    pub items: Vec<String>,
    /// The highest version that the caller has seen. A newer item is refused, not judged unseen.
    pub seen: Option<u32>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct VerdictGiven {
    pub reviews: Vec<Review>,
    pub message: Message,
}

impl GiveVerdict {
    pub(crate) fn apply(&self, transaction: &mut Transaction) -> Result<VerdictGiven> {
        let (text, me) = (validate::optional("a reply", self.text.as_deref())?, transaction.me.clone());
        let intent = transaction.intent(self.thread)?;
        let hint = format!("`elbow say --thread {} TEXT` still reaches its owner", intent.id);
        intent.check_open().map_err(|ended| ended.hint(hint))?;
        let items = self.items_in(transaction, &intent)?;
        let is_unseen =
            |it: &&Item| it.intent == intent.id && self.seen.is_some_and(|seen| it.version > seen);
        if let Some(item) = items.iter().find(is_unseen) {
            let message = format!("{} has changed since you read it", listed([&item.name]));
            return Err(Error::new(ErrorCode::NotAllowed, message)
                .hint(format!("see `elbow contract show {}`", intent.id)));
        }
        let mut reviews = Vec::new();
        for item in &items {
            let asked = Review::new(item, &me, transaction.now);
            let old = transaction.get::<Review>(&asked.key())?.and_then(|old| old.their_intent);
            let their_intent = old.or(transaction.open_intents_of(&me)?.last().map(|mine| mine.id));
            let review = Review { verdict: Some(self.verdict), text: text.clone(), their_intent, ..asked };
            transaction.put(&review)?;
            reviews.push(review);
        }
        match self.verdict {
            Verdict::DependsOn => rely_on(transaction, &items, &mut reviews)?,
            Verdict::Compatible => items.iter().try_for_each(|item| adopt_shape(transaction, item))?,
            Verdict::Conflicts | Verdict::Duplicate => {}
        }

        let said = text.map_or_else(|| self.verdict.to_string(), |text| format!("{}: {text}", self.verdict));
        transaction.warn_if_long_or_code(&said);
        transaction.drop_pending_replies(&me, |pending| pending.channel == Channel::Thread(intent.id))?;
        let mut entry = transaction.entry(Event::Verdict, Some(&said));
        entry.intent = Some(intent.id);
        entry.symbols = items.iter().filter_map(|item| item.symbol.clone()).collect();
        transaction.log(entry)?;
        let owners: Vec<_> = items.iter().map(|item| item.who.clone()).collect();
        // A conflict or a duplicate needs the other side's answer; the other two only inform.
        let disputed = matches!(self.verdict, Verdict::Conflicts | Verdict::Duplicate);
        let mentions = transaction.mentioned(if disputed { &owners } else { &[] }, &said, Some(intent.id))?;
        let items = items.iter().map(|item| item.name.to_string()).collect();
        let message = Message {
            thread: Some(intent.id),
            mentions,
            items,
            ..transaction.new_message(MessageKind::Verdict, said)?
        };
        Ok(VerdictGiven { reviews, message: transaction.send(message, owners)? })
    }

    fn items_in(&self, transaction: &Transaction, intent: &Intent) -> Result<Vec<Item>> {
        let named = !self.items.is_empty();
        let mut items = if named {
            transaction.items_named(intent.id, &self.items)?
        } else {
            transaction.items_of(intent.id)?
        };
        if intent.who == transaction.me {
            let mut theirs = Vec::new();
            for item in &items {
                theirs.extend(transaction.collisions(item)?);
            }
            theirs.sort_by_key(Item::key);
            theirs.dedup();
            return Ok(theirs);
        }
        if !named {
            let mut mine = transaction.all::<Review>(&Review::table().number(intent.id))?;
            mine.retain(|review| review.who == transaction.me);
            if mine.iter().any(|review| review.verdict.is_none()) {
                mine.retain(|review| review.verdict.is_none());
            }
            let is_mine = |item: &Item| mine.iter().any(|review| review.is_about(item));
            items.retain(|item| if mine.is_empty() { item.side == Side::Provides } else { is_mine(item) });
        }
        Ok(items)
    }
}

/// Where the caller relies on an earlier shape of `item`, it now relies on the one that it has agreed to.
fn adopt_shape(transaction: &mut Transaction, item: &Item) -> Result<()> {
    if item.side == Side::Relies || item.shape.is_none() {
        return Ok(());
    }
    for mine in transaction.items_over(item)? {
        if mine.who == transaction.me
            && mine.side == Side::Relies
            && mine.is_same(item)
            && mine.shape.is_some()
        {
            transaction.put(&Item { shape: item.shape.clone(), ..mine })?;
        }
    }
    Ok(())
}

/// Adds what others provide to the caller's contract, and ties the verdicts to that contract's intent.
fn rely_on(transaction: &mut Transaction, items: &[Item], reviews: &mut [Review]) -> Result<()> {
    let relied_on = |item: &Item| NewItem {
        name: item.name.clone(),
        symbol: item.symbol.clone(),
        side: Side::Relies,
        op: None,
        shape: item.shape.clone(),
        state: None,
    };
    let items: Vec<_> = items.iter().filter(|item| item.side == Side::Provides).map(relied_on).collect();
    if items.is_empty() {
        return Err(Error::new(ErrorCode::NotFound, "nothing is provided here that you could depend on"));
    }
    let intent = reviews.iter().find_map(|review| review.their_intent);
    let written = WriteItems { intent, items, ..WriteItems::default() }.apply(transaction)?;
    for review in reviews {
        review.their_intent = Some(written.intent.id);
        transaction.put(review)?;
    }
    Ok(())
}
