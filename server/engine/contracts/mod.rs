//! Contracts, where they meet the code. Showing one and replying to one need only [`Engine::ask`].

mod propose;
mod resolve;
mod verify;

use super::Engine;
use crate::model::ledger::{Hits, Item, RemoveItems, Review, SearchItems, Verdict, WriteItems, Written};
use crate::model::{ErrorCode, Result, words};

impl Engine {
    /// Gives each item that has no `symbol` its place in the code, then stores them all or none.
    pub fn write_contract(&self, mut request: WriteItems) -> Result<Written> {
        for item in request.items.iter_mut().filter(|item| item.symbol.is_none()) {
            self.place_item(item)?;
        }
        Ok(self.ask(request)?.answer)
    }

    /// A name in the code may be spelt in another way than when it was added.
    pub fn remove_from_contract(&self, mut request: RemoveItems) -> Result<Vec<Item>> {
        match self.ask(request.clone()) {
            Err(unknown) if unknown.code == ErrorCode::NotFound => {
                for name in &mut request.names {
                    *name = self.symbol_called(name).map_or_else(|| name.clone(), |it| it.to_string());
                }
                self.ask(request).map_err(|_| unknown)
            }
            reply => reply,
        }
        .map(|reply| reply.answer)
    }

    /// By a name in any spelling, or by `prefix*`.
    pub fn search_contracts(&self, pattern: &str) -> Result<Hits> {
        let symbol = if pattern.ends_with('*') { None } else { self.symbol_called(pattern) };
        Ok(self.ask(SearchItems { pattern: pattern.to_owned(), symbol })?.answer)
    }
}

/// Where a verdict stands, such as `awaits bo` or `bo: conflicts, "I need the column"`.
pub fn review_line(review: &Review) -> String {
    let said = review.text.as_deref().map(|text| format!(", {}", words::quoted(text))).unwrap_or_default();
    let stands = |verdict: Verdict| format!("{}: {verdict}{said}", review.who);
    words::plain(&review.verdict.map_or_else(|| format!("awaits {}", review.who), stands)).into_owned()
}
