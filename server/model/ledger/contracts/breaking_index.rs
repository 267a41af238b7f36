//! The items that break what some code uses or names, found at a cost that depends on that code.

use std::collections::BTreeSet;
use std::ops::Range;

use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64;

use crate::model::ledger::storage::key::{Key, branch_in_file};
use crate::model::ledger::storage::transaction::{Record, Transaction};
use crate::model::ledger::{Item, ItemKind, ItemName, Order, Records, Review};
use crate::model::{Result, Symbol};

/// Finds the open items of others that change, remove, rename or move something.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct BreakingItems {
    /// Finds the items that are one of these or hold one.
    pub symbols: BTreeSet<Symbol>,
    /// From [`word_hashes`]. Finds the tables, endpoints and the like that a text may name.
    pub words: BTreeSet<u32>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct BreakingItem {
    pub item: Item,
    /// The caller's verdict on this version of it, given or awaited.
    pub review: Option<Review>,
}

impl BreakingItems {
    pub(crate) fn apply(&self, transaction: &mut Transaction) -> Result<Vec<BreakingItem>> {
        let mut keys = BTreeSet::new();
        for branch in self.symbols.iter().map(branch_in_file) {
            keys.extend((1..=branch.len()).map(|depth| by_place().node(&branch[..depth])));
        }
        // One scan of the index is cheaper than a look-up for each word, unless it has more entries than that.
        let mut by_words: Vec<_> = self.words.iter().map(|&word| by_word().number(word.into())).collect();
        let index_keys = transaction.records.scan(&by_word().all(), Order::Ascending, by_words.len() + 1)?;
        if index_keys.len() <= by_words.len() {
            let is_linked = |key: &Key| {
                let first = index_keys.partition_point(|(link, _)| *link < key.0);
                index_keys.get(first).is_some_and(|(link, _)| link.starts_with(&key.0))
            };
            by_words.retain(is_linked);
        }
        let mut found = Vec::new();
        let items = transaction.indexed::<Item>(keys.into_iter().chain(by_words))?;
        for item in transaction.without_alternatives(items, |item| transaction.source_of(item.intent))? {
            if item.who != transaction.me {
                let review =
                    transaction.get::<Review>(&Review::new(&item, &transaction.me, item.at).key())?;
                found.push(BreakingItem {
                    review: review.filter(|it| it.version == item.version || it.is_open()),
                    item,
                });
            }
        }
        Ok(found)
    }
}

impl Transaction<'_> {
    pub(crate) fn has_breaking_items(&self) -> Result<bool> {
        Ok(!self.records.scan(&root().all(), Order::Ascending, 1)?.is_empty())
    }
}

impl Item {
    /// The index key by which [`BreakingItems`] finds it.
    pub(crate) fn breaking_link(&self) -> Option<Key> {
        match &self.symbol {
            _ if !self.breaks() => None,
            Some(symbol) => Some(by_place().node(&branch_in_file(symbol))),
            None if self.is_text() => {
                word_hashes(self.name.written().as_bytes()).last().map(|word| by_word().number(word.into()))
            }
            None => None,
        }
    }
}

impl ItemName {
    /// The bytes at which a line of code names this table, endpoint or the like.
    ///
    /// SQL names a column apart from its table, so it is enough that the line has all the words. A distinctive
    /// last word such as `reply_to` is enough alone; `id` is not.
    pub fn find_in(&self, line: &[u8]) -> Option<Range<usize>> {
        let written = self.written().as_bytes();
        let find = |wanted: &[u8]| {
            let continues = |at: Option<usize>| at.and_then(|at| line.get(at)).is_some_and(is_in_word);
            let mut found = memchr::memmem::find_iter(line, wanted).map(|at| at..at + wanted.len());
            found.find(|at| {
                let starts_inside =
                    wanted.first().is_some_and(is_in_word) && continues(at.start.checked_sub(1));
                !starts_inside && !continues(Some(at.end))
            })
        };
        find(written).or_else(|| {
            let last = words(written).last()?;
            let is_named = last.contains(&b'_') || words(written).all(|word| find(word).is_some());
            find(last).filter(|_| is_named && matches!(self.kind(), Some(ItemKind::Table | ItemKind::Tool)))
        })
    }

    /// The part of its name that appears in code. For `GET /v1/users/{id}` that is `/v1/users`.
    fn written(&self) -> &str {
        match self.text().find('/').filter(|_| self.kind() == Some(ItemKind::Endpoint)) {
            Some(path) => {
                let fixed = self.text()[path..].split(['{', ':', '<', '*', '?']).next();
                fixed.unwrap_or_default().trim_end_matches('/')
            }
            None => self.text(),
        }
    }
}

pub fn word_hashes(text: &[u8]) -> impl Iterator<Item = u32> {
    words(text).map(|word| xxh3_64(word) as u32)
}

fn words(text: &[u8]) -> impl Iterator<Item = &[u8]> {
    text.split(|byte| !is_in_word(byte)).filter(|word| !word.is_empty())
}

fn is_in_word(byte: &u8) -> bool {
    byte.is_ascii_alphanumeric() || *byte == b'_' || !byte.is_ascii()
}

fn root() -> Key {
    Key::new("item-breaks")
}

fn by_place() -> Key {
    root().part("at")
}

fn by_word() -> Key {
    root().part("word")
}
