//! Writing, showing and ending a contract.

pub mod breaking_index;
pub mod item_name;
pub mod items;
pub mod pending;
pub mod reply;
pub mod reviews;

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};

use super::storage::transaction::{Record, Transaction};
use super::validate::{self, listed};
use super::{
    Event, Intent, IntentId, IntentState, Item, ItemName, ItemState, Message, MessageKind, Op, Review, Side,
};
use crate::model::words::{self, saying};
use crate::model::{ErrorCode, Result, Symbol, limits};

/// Adds or updates items, compares them with every other open contract, and asks those concerned.
/// A caller with no open intent gets one.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct WriteItems {
    /// By default the caller's newest open one.
    pub intent: Option<IntentId>,
    pub items: Vec<NewItem>,
    /// Actors to ask for a verdict on these items, or with no items on the whole contract.
    pub mentions: Vec<String>,
    /// Words for the thread.
    pub text: Option<String>,
}

/// A field that is left out keeps its value. A new item is `planned`, and a provided one is a `change`.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct NewItem {
    pub name: ItemName,
    pub symbol: Option<Symbol>,
    pub side: Side,
    pub op: Option<Op>,
    /// An empty one removes the shape.
    pub shape: Option<String>,
    pub state: Option<ItemState>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Written {
    pub intent: Intent,
    pub items: Vec<Item>,
    /// The items of others that collide with these.
    pub collisions: Vec<Item>,
    /// The verdicts that this request asked for, from others or from the caller.
    pub asked: Vec<Review>,
}

impl WriteItems {
    pub(super) fn apply(&self, transaction: &mut Transaction) -> Result<Written> {
        validate::check_count(&self.items, "items")?;
        let text = validate::optional("a message", self.text.as_deref())?;
        let mut intent = match (transaction.my_intent(self.intent), self.items.first()) {
            (Err(error), Some(first)) if error.code == ErrorCode::NoIntent && self.intent.is_none() => {
                let intent = transaction.new_intent(format!("Contract for {}", first.name));
                transaction.store_intent(&intent, Event::Declared, None)?;
                intent
            }
            (intent, _) => intent?,
        };
        let mut items = Vec::<Item>::new();
        for new in &self.items {
            let item = transaction.write_item(&intent, new)?;
            items.retain(|earlier| earlier.side != item.side || earlier.name != item.name);
            items.push(item);
        }
        let changed: Vec<_> = items.iter().filter(|item| item.version > intent.revision).cloned().collect();
        if self.items.is_empty() {
            items = transaction.items_of(intent.id)?;
        }
        transaction.revise(&mut intent, &changed, Item::phrase)?;
        let mentions =
            transaction.mentioned(&self.mentions, text.as_deref().unwrap_or_default(), Some(intent.id))?;
        let (collisions, asked) = transaction.compare(&items, &changed, &mentions)?;
        if let Some(text) = text {
            transaction.warn_if_long_or_code(&text);
            let items = items.iter().map(|item| item.name.to_string()).collect();
            let message = Message {
                thread: Some(intent.id),
                mentions,
                items,
                ..transaction.new_message(MessageKind::Said, text)?
            };
            transaction.send(
                message,
                asked.iter().map(|review| review.who.clone()).filter(|who| *who != intent.who),
            )?;
        }
        Ok(Written { intent, items, collisions, asked })
    }
}

/// Takes items out of the caller's contract, by any of their spellings, and tells those who counted on them.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct RemoveItems {
    pub intent: Option<IntentId>,
    pub names: Vec<String>,
}

impl RemoveItems {
    pub(super) fn apply(&self, transaction: &mut Transaction) -> Result<Vec<Item>> {
        let mut intent = transaction.my_intent(self.intent)?;
        let items = transaction.items_named(intent.id, &self.names)?;
        let mut concerned = BTreeSet::new();
        for item in &items {
            concerned.extend(transaction.reliers(item)?);
            for review in transaction.reviews_of(item)? {
                transaction.drop_review(&review)?;
                concerned.insert(review.who);
            }
            transaction.delete(item);
        }
        transaction.revise(&mut intent, &items, |item| format!("no longer {}", item.phrase()))?;
        let names = listed(items.iter().map(|item| &item.name));
        transaction.announce(
            &intent,
            format!("{} took {names} out of their contract.", intent.who),
            &items,
            &concerned,
        )?;
        Ok(items)
    }
}

/// Shows an intent's contract, open or ended. By default the caller's newest open one.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct ShowContract(pub Option<IntentId>);

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Contract {
    pub intent: Intent,
    pub items: Vec<Item>,
    /// The verdicts on its items, given or awaited.
    pub reviews: Vec<Review>,
}

impl ShowContract {
    pub(super) fn apply(&self, transaction: &mut Transaction) -> Result<Contract> {
        let intent = self.0.map_or_else(|| transaction.my_intent(None), |id| transaction.intent(id))?;
        let items = transaction.items_of(intent.id)?;
        let reviews = transaction.all(&Review::table().number(intent.id))?;
        Ok(Contract { intent: transaction.with_staleness(intent)?, items, reviews })
    }
}

impl Transaction<'_> {
    /// An item whose op or shape is new gets the version that the contract's next revision will have.
    fn write_item(&mut self, intent: &Intent, new: &NewItem) -> Result<Item> {
        let shape = new.shape.as_deref().unwrap_or_default();
        validate::at_most("a shape", shape.chars().count(), limits::SHAPE_CHARS_MAX, "characters")?;
        let symbol = validate::symbols(new.symbol.as_slice())?.pop().or_else(|| new.name.symbol());
        if let Some(op) = new.op.filter(|&op| new.side == Side::Relies && op != Op::Add) {
            self.warnings.push(format!(
                "you rely on {}, so it has no op; if you {op} it yourself, its side is `provides`",
                listed([&new.name])
            ));
        }
        let fresh = Item {
            name: new.name.clone(),
            symbol: symbol.clone(),
            side: new.side,
            op: (new.side == Side::Provides).then_some(Op::Change),
            shape: None,
            previous_shape: None,
            state: ItemState::Planned,
            version: intent.revision + 1,
            intent: intent.id,
            why: (!intent.implicit)
                .then(|| words::shortened(&intent.description, limits::QUOTE_CHARS_MAX).into_owned()),
            who: intent.who.clone(),
            worktree: self.caller.worktree.clone(),
            lane: self.caller.lane.clone(),
            at: self.now,
            open: true,
        };
        let is_respelt = |old: &Item| old.intent == intent.id && old.side == new.side && old.is_same(&fresh);
        let old = match self.get(&fresh.key())? {
            None => self.items_over(&fresh)?.into_iter().find(is_respelt),
            old => old,
        };
        let old = old.unwrap_or_else(|| fresh.clone());
        let mut item = Item {
            symbol: symbol.or(old.symbol.clone()),
            op: old.op.map(|op| new.op.unwrap_or(op)),
            state: new.state.unwrap_or(old.state),
            ..old.clone()
        };
        if new.shape.is_some() {
            item.shape = Some(shape.trim_end().replace("\r\n", "\n")).filter(|shape| !shape.is_empty());
        }
        let is_reshaped = item.shape.as_deref().map(unformatted) != old.shape.as_deref().map(unformatted);
        if is_reshaped {
            item.previous_shape = old.shape;
        }
        if item.op != old.op || is_reshaped {
            item.version = fresh.version;
            item.at = self.now;
        }
        self.put(&item)?;
        Ok(item)
    }

    /// Counts and logs a change of a contract, and closes the reviews that no longer apply.
    fn revise(
        &mut self,
        intent: &mut Intent,
        changed: &[Item],
        describe: impl Fn(&Item) -> String,
    ) -> Result<()> {
        let Some(first) = changed.first() else { return Ok(()) };
        intent.revision += 1;
        self.put(intent)?;
        let more = if changed.len() > 1 { format!(" and {} more", changed.len() - 1) } else { String::new() };
        let mut entry = self.entry(Event::Contract, Some(&(describe(first) + &more)));
        entry.intent = Some(intent.id);
        entry.symbols = changed.iter().filter_map(|item| item.symbol.clone()).collect();
        self.log(entry)?;
        self.reconsider(intent, changed)
    }

    /// Lands what a done intent provides, and tells those who rely on it. Returns their names.
    pub(super) fn end_contract(&mut self, intent: &Intent, unmatched: &[ItemName]) -> Result<Vec<String>> {
        let done = intent.state == IntentState::Done;
        let (mut told, mut relied_on) = (BTreeSet::new(), Vec::new());
        for mut item in self.items_of(intent.id)? {
            let reliers: Vec<_> = self.reliers(&item)?.collect();
            item.open = false;
            if done && item.side == Side::Provides {
                item.state = ItemState::Landed;
            }
            self.put(&item)?;
            if !reliers.is_empty() {
                told.extend(reliers);
                relied_on.push(item);
            }
        }
        self.close_reviews(intent)?;
        let names = listed(relied_on.iter().map(|item| &item.name));
        let summary = saying(intent.summary.as_deref());
        let verb = if done { "finished" } else { "abandoned" };
        let mut text = format!("{} {verb} {names}, which you rely on{summary}.", intent.who);
        let unkept = listed(relied_on.iter().map(|item| &item.name).filter(|name| unmatched.contains(name)));
        if !unkept.is_empty() {
            text += &format!(" Their code does not match what they promised for {unkept}.");
        }
        self.announce(intent, text, &relied_on, &told)?;
        Ok(told.into_iter().collect())
    }

    fn announce(
        &mut self,
        intent: &Intent,
        text: String,
        items: &[Item],
        readers: &BTreeSet<String>,
    ) -> Result<()> {
        if readers.is_empty() {
            return Ok(());
        }
        let (from, items) = (intent.who.clone(), items.iter().map(|item| item.name.to_string()).collect());
        let message = Message {
            from,
            thread: Some(intent.id),
            items,
            ..self.new_message(MessageKind::Contract, text)?
        };
        self.send(message, readers.iter().cloned()).map(drop)
    }
}

/// A shape without spacing, trailing commas and a final `:`, `;` or `{`. A change to those needs no new verdict.
fn unformatted(shape: &str) -> String {
    let dense: String = shape.split_whitespace().collect();
    dense.trim_end_matches([':', ';', '{']).replace(",)", ")").replace(",}", "}")
}
