//! What contracts ask of one actor, wherever in the code that is.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};

use crate::model::ledger::storage::transaction::Transaction;
use crate::model::ledger::{Review, Side};
use crate::model::{RepoPath, Result};

/// Reads what the caller has promised, and the open verdicts that it has to act on.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct ShowOutstanding;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Outstanding {
    /// The files that hold the symbols of those items and verdicts.
    pub paths: BTreeSet<RepoPath>,
    /// The verdicts on items that have no symbol, such as a table.
    pub unplaced: Vec<Review>,
}

impl ShowOutstanding {
    pub(crate) fn apply(&self, transaction: &mut Transaction) -> Result<Outstanding> {
        let mut reviews = transaction.indexed::<Review>([Review::open().part(&transaction.me)])?;
        // The caller can do nothing about a verdict that it awaits from someone else.
        reviews.retain(|review| review.who == transaction.me || review.verdict.is_some());
        let mut symbols: Vec<_> = reviews.iter().filter_map(|review| review.symbol.clone()).collect();
        for intent in transaction.open_intents_of(&transaction.me)? {
            let provided =
                transaction.items_of(intent.id)?.into_iter().filter(|it| it.side == Side::Provides);
            symbols.extend(provided.filter_map(|item| item.symbol));
        }
        reviews.retain(|review| review.symbol.is_none());
        Ok(Outstanding { paths: symbols.into_iter().map(|symbol| symbol.path).collect(), unplaced: reviews })
    }
}
