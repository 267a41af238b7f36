//! A contract's items: when two are the same thing, when they collide, and how to find them.

use serde::{Deserialize, Serialize};

use crate::model::ledger::storage::key::{Key, branch_in_file};
use crate::model::ledger::storage::transaction::{Record, Transaction};
use crate::model::ledger::validate::{self, listed, vocabulary};
use crate::model::ledger::{IntentId, ItemKind, ItemName, Order};
use crate::model::{Error, ErrorCode, Result, Symbol, Time, limits, words};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Item {
    /// As it was first written.
    pub name: ItemName,
    /// The place in the code that the name resolved to.
    pub symbol: Option<Symbol>,
    pub side: Side,
    /// Always set on the side that provides.
    pub op: Option<Op>,
    pub shape: Option<String>,
    /// The shape that this one replaced.
    pub previous_shape: Option<String>,
    pub state: ItemState,
    /// The contract's revision at which the op or the shape last changed. A verdict belongs to one.
    pub version: u32,
    pub intent: IntentId,
    /// The start of the intent's description, unless that was made up for this contract.
    pub why: Option<String>,
    pub who: String,
    pub worktree: String,
    pub lane: String,
    /// When this version was written.
    pub at: Time,
    /// Its intent has not ended.
    pub open: bool,
}

vocabulary! {
    Side, "side" {
        Provides = "provides",
        Relies = "relies",
    }
}

vocabulary! {
    Op, "op" {
        Add = "add",
        Extend = "extend",
        Change = "change",
        Remove = "remove",
        Rename = "rename",
        Move = "move",
    }
}

vocabulary! {
    ItemState, "state" {
        Planned = "planned",
        Building = "building",
        Landed = "landed",
    }
}

impl Side {
    /// `changes` or `relies on`, to stand between an owner and a name.
    pub fn verb(self, op: Option<Op>) -> String {
        op.filter(|_| self == Self::Provides).map_or_else(|| "relies on".to_owned(), |op| format!("{op}s"))
    }
}

impl Item {
    /// Whether it can break the code of those who rely on it.
    pub fn breaks(&self) -> bool {
        self.side == Side::Provides && !matches!(self.op, Some(Op::Add | Op::Extend))
    }

    /// Compares symbols if both items have one, and names otherwise. Unlike a lock, an item is never a folder.
    pub fn contains(&self, other: &Self) -> bool {
        match (&self.symbol, &other.symbol) {
            (Some(mine), Some(theirs)) => mine.path == theirs.path && mine.contains(theirs),
            _ => self.name.contains(&other.name),
        }
    }

    pub fn overlaps(&self, other: &Self) -> bool {
        self.contains(other) || other.contains(self)
    }

    pub fn is_same(&self, other: &Self) -> bool {
        self.contains(other) && other.contains(self)
    }

    /// Whether the owners of the two must talk.
    pub fn collides(&self, other: &Self) -> bool {
        let undermines = |outer: &Self, inner: &Self| outer.breaks() && outer.contains(inner);
        self.who != other.who
            && match (self.side, other.side) {
                (Side::Provides, Side::Provides) => {
                    self.is_same(other) || undermines(self, other) || undermines(other, self)
                }
                _ => (self.breaks() || other.breaks()) && self.overlaps(other),
            }
    }

    /// Whether it adds what `other` relies on, in another shape than it first promised.
    pub(crate) fn reshapes(&self, other: &Self) -> bool {
        let is_reshaped =
            self.side == Side::Provides && self.op == Some(Op::Add) && self.previous_shape.is_some();
        is_reshaped && self.who != other.who && other.side == Side::Relies && self.contains(other)
    }

    /// ``changes `table:messages` ``, to follow its owner's name.
    pub fn phrase(&self) -> String {
        format!("{} {}", self.side.verb(self.op), listed([&self.name]))
    }

    /// Whether code names it only in strings, as it does a table or an endpoint.
    pub fn is_text(&self) -> bool {
        self.name.kind().is_some_and(|kind| !kind.is_language() && kind != ItemKind::File)
    }

    /// Whether it overlaps either spelling of something.
    pub(crate) fn is_near(&self, name: Option<&ItemName>, symbol: Option<&Symbol>) -> bool {
        symbol.zip(self.symbol.as_ref()).is_some_and(|(theirs, mine)| theirs.overlaps(mine))
            || name.is_some_and(|name| name.contains(&self.name) || self.name.contains(name))
    }

    pub(crate) fn is_landed(&self) -> bool {
        self.side == Side::Provides && self.state == ItemState::Landed
    }

    pub(crate) fn key_of(intent: IntentId, side: Side, name: &ItemName) -> Key {
        Self::table().number(intent).part(side.as_str()).part(&name.to_string())
    }

    pub(crate) fn at_place() -> Key {
        Key::new("item-at")
    }

    /// Every spelling that finds it: its name with and without the kind, and its symbol.
    fn spellings(&self) -> impl Iterator<Item = String> {
        [self.name.to_string(), self.name.text().to_owned()]
            .into_iter()
            .chain(self.symbol.as_ref().map(Symbol::to_string))
    }
}

fn by_name() -> Key {
    Key::new("item-named")
}

fn by_spelling() -> Key {
    Key::new("item-spelt")
}

fn around(name: Option<&ItemName>, symbol: Option<&Symbol>) -> Vec<Key> {
    let by_place = symbol.into_iter().flat_map(|symbol| Item::at_place().around(&branch_in_file(symbol)));
    by_place.chain(name.into_iter().flat_map(|name| by_name().around(&name.branch()))).collect()
}

impl Record for Item {
    const TABLE: &str = "item";

    fn key(&self) -> Key {
        Self::key_of(self.intent, self.side, &self.name)
    }

    fn index_keys(&self) -> Vec<Key> {
        let mut index_keys = Vec::new();
        if self.open || self.is_landed() {
            index_keys.extend(self.spellings().map(|spelling| by_spelling().part(&spelling)));
        }
        if self.open {
            index_keys.push(by_name().node(&self.name.branch()));
            index_keys
                .extend(self.symbol.as_ref().map(|symbol| Self::at_place().node(&branch_in_file(symbol))));
            index_keys.extend(self.breaking_link());
        }
        index_keys
    }
}

/// Finds open and landed items by any of their spellings, or by `prefix*`. A whole name also finds the
/// open items that it lies in or holds.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct SearchItems {
    pub pattern: String,
    /// What the pattern resolves to, which finds items that spell it another way.
    pub symbol: Option<Symbol>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Hits {
    pub items: Vec<Item>,
    /// More than a page matched.
    pub more: bool,
}

impl SearchItems {
    pub(crate) fn apply(&self, transaction: &mut Transaction) -> Result<Hits> {
        validate::identifier("a pattern", &self.pattern)?;
        let pattern = validate::required("a pattern", &self.pattern)?;
        let mut items = Vec::new();
        if let Some(prefix) = pattern.strip_suffix('*') {
            // An item has up to three spellings, so this many index keys are sure to overflow a page.
            let index_keys = 3 * limits::PAGE_MAX + 1;
            items = transaction.indexed_page(
                &by_spelling().starting(prefix).all(),
                Order::Ascending,
                index_keys,
            )?;
            items.retain(|item: &Item| item.spellings().any(|spelling| spelling.starts_with(prefix)));
        } else {
            let name = pattern.parse::<ItemName>().ok();
            let symbol = self.symbol.clone().or_else(|| name.as_ref()?.symbol());
            let spellings: Vec<_> =
                [pattern].into_iter().chain(symbol.as_ref().map(Symbol::to_string)).collect();
            let exact = spellings.iter().map(|spelling| by_spelling().part(spelling));
            for item in transaction.indexed::<Item>(exact.chain(around(name.as_ref(), symbol.as_ref())))? {
                if item.is_near(name.as_ref(), symbol.as_ref())
                    || item.spellings().any(|spelling| spellings.contains(&spelling))
                {
                    items.push(item);
                }
            }
        }
        items.sort_by_key(|item| (!item.open, std::cmp::Reverse(item.intent)));
        let more = items.len() > limits::PAGE_MAX;
        items.truncate(limits::PAGE_MAX);
        Ok(Hits { items, more })
    }
}

impl Transaction<'_> {
    pub(crate) fn items_of(&self, intent: IntentId) -> Result<Vec<Item>> {
        self.all(&Item::table().number(intent))
    }

    /// The open items that overlap `item`, itself included. Those of the alternatives to its lane are left out.
    pub(crate) fn items_over(&self, item: &Item) -> Result<Vec<Item>> {
        let mut near = self.indexed::<Item>(around(Some(&item.name), item.symbol.as_ref()))?;
        near.retain(|other| other.overlaps(item));
        if self.head.has_attempts {
            let (who, lane) = self.source_of(item.intent)?;
            for index in (0..near.len()).rev() {
                let (other, other_lane) = self.source_of(near[index].intent)?;
                if self.work_on_alternatives((&who, &lane), (&other, &other_lane))? {
                    near.remove(index);
                }
            }
        }
        Ok(near)
    }

    /// The other actors whose contracts rely on what `item` provides.
    pub(crate) fn reliers(&self, item: &Item) -> Result<impl Iterator<Item = String>> {
        let mut others = if item.side == Side::Provides { self.items_over(item)? } else { Vec::new() };
        others.retain(|other| other.side == Side::Relies && other.who != item.who);
        Ok(others.into_iter().map(|other| other.who))
    }

    /// The items of one contract that go by any of `names`, each of which must match.
    pub(crate) fn items_named(&self, intent: IntentId, names: &[String]) -> Result<Vec<Item>> {
        validate::check_count(names, "items")?;
        let mut named = Vec::new();
        for name in names {
            validate::identifier("an item's name", name)?;
            let mut items = self.indexed::<Item>([by_spelling().part(name.trim())])?;
            items.retain(|item| item.intent == intent);
            if items.is_empty() {
                items = self.items_of(intent)?;
                let known: Vec<_> = items.iter().map(|item| item.name.to_string()).collect();
                items.retain(|item| item.spellings().any(|spelling| spelling == name.trim()));
                if items.is_empty() {
                    let message = format!("the contract of intent {intent} has no item {}", listed([name]));
                    let hint = words::did_you_mean(name, known.iter().map(String::as_str));
                    return Err(Error::new(ErrorCode::NotFound, message).hint(hint));
                }
            }
            items.retain(|item| !named.contains(item));
            named.extend(items);
        }
        Ok(named)
    }
}
