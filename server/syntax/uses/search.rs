//! What to look for in another lane, so that only the files that can matter are parsed.

use std::collections::{BTreeSet, HashSet};

use super::changes::Resolution;
use super::facts::{FIELD, unqualified};
use super::summary::Summary;
use crate::model::{RepoPath, Symbol};
use crate::syntax::text::is_word;
use crate::syntax::{Kind, Language};

/// Words that must all stand in a file.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct SearchTerm(Vec<String>);

impl SearchTerm {
    /// The symbol's own name, or a file's name without its extension.
    pub fn naming(symbol: &Symbol) -> Self {
        let stem = symbol.path.file_name().split('.').next();
        let name = if symbol.is_file() { stem } else { symbol.name.rsplit(['.', ':']).next() };
        Self::of([name.unwrap_or_default()])
    }

    pub fn is_in(&self, text: &[u8]) -> bool {
        let has = |word: &String| {
            let is_part =
                |at: Option<usize>| at.and_then(|at| text.get(at)).is_some_and(|&byte| is_word(byte));
            memchr::memmem::find_iter(text, word)
                .any(|at| !is_part(at.checked_sub(1)) && !is_part(Some(at + word.len())))
        };
        self.0.iter().all(has)
    }

    fn of<'a>(words: impl IntoIterator<Item = &'a str>) -> Self {
        Self(words.into_iter().map(|word| word.trim_end_matches(FIELD).to_owned()).collect())
    }
}

impl Summary {
    /// What another lane's file must name to use a definition that this lane broke, or to define a member
    /// that this lane uses and could not find.
    pub fn search_terms(&self) -> BTreeSet<SearchTerm> {
        let mut terms = BTreeSet::new();
        for (kind, part) in &self.parts {
            let Some(dialect) = Language::of_kind(kind).map(|language| language.dialect) else { continue };
            for (key, changed) in
                part.definition_changes.iter().filter(|(_, changed)| changed.change.op.can_break())
            {
                // A member that went with its type is reported where the type is named.
                if changed.implied
                    && changed.change.kind.is_some()
                    && changed.resolution == Resolution::Nowhere
                {
                    continue;
                }
                let (owner, name) = unqualified(&key.name);
                let module = key.module.rsplit('/').next().unwrap_or_default();
                // A constructor is called by its type's name, and a module's export under any name at all.
                let name = if dialect.constructor == Some(name) { unqualified(owner).1 } else { name };
                let is_member = matches!(changed.change.kind, Some(Kind::Method));
                terms.extend((!name.is_empty()).then(|| SearchTerm::of([name])));
                if name.is_empty() || (dialect.whole_export.is_some() && !is_member) {
                    terms.insert(SearchTerm::of([module]));
                }
            }
            // In a dialect with `fields_apart`, such as Rust, any file may add a method to a type.
            let found: HashSet<_> =
                part.relies.keys().filter_map(|it| it.name.rsplit(['.', ':']).next()).collect();
            let members =
                part.uses.iter().filter(|_| dialect.fields_apart).filter_map(|it| it.resolved.keys.first());
            for (owner, name) in members.map(|key| unqualified(&key.name)) {
                if !owner.is_empty() && !name.ends_with(FIELD) && !found.contains(name) {
                    terms.insert(SearchTerm::of([unqualified(owner).1, name]));
                }
            }
        }
        terms
    }

    /// Every name that the lane's new uses pass on the way to their definitions.
    pub fn names_used(&self) -> HashSet<&str> {
        let keys = self.parts.values().flat_map(|part| &part.uses).flat_map(|found| &found.resolved.keys);
        keys.flat_map(|key| key.name.trim_end_matches(FIELD).split('.'))
            .filter(|name| !name.is_empty())
            .collect()
    }

    pub fn files_with_uses(&self) -> impl Iterator<Item = &RepoPath> {
        let uses = self.parts.values().flat_map(|part| &part.uses).map(|found| &found.path);
        uses.chain(self.functions_with_locals().map(|function| &function.path))
    }

    /// The functions in which the lane has newly used a local, or taken one away.
    pub fn functions_with_locals(&self) -> impl Iterator<Item = &Symbol> {
        self.parts.values().flat_map(|part| {
            let lost = part.lost_locals.iter().map(|lost| &lost.change.now.symbol);
            part.local_uses.iter().map(|found| &found.function).chain(lost)
        })
    }

    /// Whether code in this file can use, or be used by, what the lane changed.
    pub fn shares_language_with(&self, path: &RepoPath) -> bool {
        Language::of(path).is_some_and(|language| self.parts.contains_key(language.dialect.kind))
    }
}
