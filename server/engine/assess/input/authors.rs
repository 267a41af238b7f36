//! The agents that hooks have seen edit a worktree.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};

use crate::model::{RepoPath, Symbol, Time};

/// The agents that have edited each file of one worktree.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Authors(pub(crate) BTreeMap<RepoPath, Vec<Author>>);

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Author {
    pub who: String,
    /// The time of its last edit to the file.
    pub at: Time,
    /// The innermost symbols that it changed. An empty name is the file's top level.
    pub symbols: BTreeSet<String>,
}

impl Authors {
    /// The agent that last changed the symbol. For a whole file, the last one that changed anything in it.
    pub fn last_in(&self, symbol: &Symbol) -> Option<&str> {
        let is_in = |name: &String| {
            Symbol::name_contains(&symbol.name, name)
                || (!name.is_empty() && Symbol::name_contains(name, &symbol.name))
        };
        let authors = self.0.get(&symbol.path)?.iter().filter(|author| author.symbols.iter().any(is_in));
        authors.max_by_key(|author| author.at).map(|author| author.who.as_str())
    }

    pub(crate) fn names_in(&self, path: &RepoPath) -> impl Iterator<Item = &str> + Clone {
        self.0.get(path).into_iter().flatten().map(|author| author.who.as_str())
    }

    pub(crate) fn paths(&self) -> impl Iterator<Item = &RepoPath> {
        self.0.keys()
    }

    pub(crate) fn names(&self) -> BTreeSet<&str> {
        self.0.values().flatten().map(|author| author.who.as_str()).collect()
    }
}
