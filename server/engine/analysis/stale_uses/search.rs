//! Which of another lane's files can bear on my change. No other file of theirs is parsed.

use std::collections::BTreeSet;

use crate::engine::analysis::summaries::{Summaries, Summarized};
use crate::lanes::{Change, Text};
use crate::model::RepoPath;
use crate::syntax::uses::{SearchTerm, Summary};

#[derive(Hash)]
pub struct Search {
    /// The files that have my new uses, or that were read to resolve them.
    pub paths: BTreeSet<RepoPath>,
    /// Any other file matters only if it contains one of these, such as the name of a definition that I broke.
    pub terms: BTreeSet<SearchTerm>,
}

impl Search {
    pub fn about(mine: &Summarized) -> Self {
        let mut paths: BTreeSet<_> = mine.summary.files_with_uses().cloned().collect();
        if !paths.is_empty() {
            paths.extend(mine.consulted.iter().cloned());
            paths.extend(mine.summary.relies().map(|(symbol, _)| symbol.path.clone()));
        }
        Self { paths, terms: mine.summary.search_terms() }
    }

    pub fn is_empty(&self) -> bool {
        self.paths.is_empty() && self.terms.is_empty()
    }

    /// Whether a file must be read to tell if it matters.
    pub fn may_concern(&self, mine: &Summary, path: &RepoPath) -> bool {
        self.paths.contains(path) || (!self.terms.is_empty() && mine.shares_language_with(path))
    }

    /// A term that stands only in functions which the change leaves alone does not count.
    pub fn concerns(&self, change: &Change, summaries: Summaries) -> bool {
        let has_term = |text: &Text| self.terms.iter().any(|term| term.is_in(text.bytes()));
        let names_one = |change: &Change| change.after.iter().chain(&change.before).any(has_term);
        change.old_path.iter().chain([&change.path]).any(|path| self.paths.contains(path))
            || (names_one(change) && names_one(&summaries.abridged(change)))
    }
}
