//! Finds where an old name leads now, and where its definition went.

use super::LaneComparer;
use crate::model::Symbol;
use crate::syntax::Kind;
use crate::syntax::mentions::is_distinctive;
use crate::syntax::uses::ChangedFile;
use crate::syntax::uses::canonical::key_of;
use crate::syntax::uses::changes::{Place, Resolution, symbol};
use crate::syntax::uses::dialect::lists;
use crate::syntax::uses::facts::{FIELD, Item, Reference, Step, qualified, unqualified};
use crate::syntax::uses::files::{Key, Source};
use crate::syntax::uses::resolve::{ResolvedPath, Resolver, Unresolved};
use crate::syntax::uses::signature::tokens;

/// What a new definition may share with one that is gone.
#[derive(PartialEq, Eq, Hash)]
pub enum Likeness {
    Name(String),
    Content(Key, u64),
    Neighbour(Key),
    TraitMember(String),
}

impl LaneComparer<'_> {
    /// `expected` is where `key` would be if it had only gone along with its type.
    pub(super) fn trace(
        &self,
        key: &Key,
        expected: &Key,
        source: &Source,
        item: &Item,
    ) -> (Resolution, Option<Key>) {
        let name = unqualified(&key.name).1;
        if let Some((_, new)) = self.new.get(expected) {
            // A module that moved between its own file and its parent's file has different keys for its contents.
            let is_same = new[0].is_submodule == item.is_submodule;
            return if is_same {
                (Resolution::Same, Some(expected.clone()))
            } else {
                (Resolution::Elsewhere, None)
            };
        }
        // If the module's file still exists, a macro may now declare the module.
        let has_file = item.is_submodule
            && self.files.dialect.modules.child(self.files, &key.module, name, true).is_some();
        if has_file || self.is_opaque(&key.outer()) {
            return (Resolution::Elsewhere, None);
        }
        match self.look_up(&expected.outer(), name, source) {
            Ok(found) => (Resolution::Elsewhere, Some(found)),
            Err(Unresolved::Missing) if !self.is_in_new_trait(key, item) => {
                (Resolution::Nowhere, self.successor(expected, source, item))
            }
            Err(_) => {
                let successor = self.successor(expected, source, item);
                let is_gone = self.was_own_member(expected, source, item, successor.is_some());
                (if is_gone { Resolution::Nowhere } else { Resolution::Elsewhere }, successor)
            }
        }
    }

    /// Whether a member is gone although its class has a base that we cannot see. It must not look like an
    /// override: it is private, was renamed, or is a method with a name that a base is unlikely to have too.
    fn was_own_member(&self, key: &Key, source: &Source, item: &Item, is_renamed: bool) -> bool {
        let (class, name) = (key.outer(), unqualified(&key.name).1);
        let bare = name.trim_end_matches(FIELD);
        let Some(after) = self.after(source) else { return false };
        let is_still_used = |reference: &Reference| {
            let [owner, member] = [unqualified(&class.name).1, bare].map(|it| Step::Name(it.to_owned()));
            let steps = &reference.chain.steps;
            steps.first() == Some(&member) || steps.starts_with(&[owner, Step::Instance, member])
        };
        let is_own = item.shape.private
            || name.starts_with(['_', '#'])
            || is_renamed
            || (item.definition.kind == Kind::Method && is_distinctive(name));
        is_own
            && !item.overrides
            && source
                .facts
                .bases
                .get(&class.name)
                .is_some_and(|it| after.facts.bases.get(&class.name) == Some(it))
            && !after.facts.references.iter().any(is_still_used)
            && self.look_up_with(true, &class, name, source) == Err(Unresolved::Missing)
    }

    /// Whether a type may now have members that we cannot see: as an alias, an import or the result of a
    /// call, or by a new attribute.
    fn is_opaque(&self, owner: &Key) -> bool {
        let Some((_, [old, ..])) = self.old.get(owner) else { return false };
        let now = self.successors.get(owner).unwrap_or(owner);
        let is_hidden = |new: &Item| {
            let kind = new.definition.kind;
            let is_alias = matches!(kind, Kind::Type | Kind::Variable | Kind::Constant) && !new.has_members;
            (is_alias && (old.has_members || old.definition.kind != kind))
                || (new.attributes != 0 && new.attributes != old.attributes && kind != Kind::Module)
        };
        let known = self.new.get(now).map(|(_, items)| is_hidden(&items[0]));
        known.or_else(|| self.files.defined(now, |_, items| is_hidden(&items[0]))).unwrap_or_else(|| {
            self.definition_changes
                .get(owner)
                .is_some_and(|changed| changed.resolution == Resolution::Elsewhere)
        })
    }

    /// Whether a trait gained a method of this name, which a blanket implementation may give to any type.
    fn is_in_new_trait(&self, key: &Key, item: &Item) -> bool {
        item.definition.kind == Kind::Method
            && self.added.contains_key(&Likeness::TraitMember(unqualified(&key.name).1.to_owned()))
    }

    /// Where a name that its files no longer define leads now.
    pub(super) fn look_up(&self, parent: &Key, name: &str, was_in: &Source) -> Result<Key, Unresolved> {
        self.look_up_with(false, parent, name, was_in)
    }

    fn look_up_with(
        &self,
        ignores_unknown_bases: bool,
        parent: &Key,
        name: &str,
        was_in: &Source,
    ) -> Result<Key, Unresolved> {
        let mut resolver = Resolver::new(self.files);
        resolver.ignores_unknown_bases = ignores_unknown_bases;
        let found = resolver.member(parent, name, false, &mut ResolvedPath::default());
        let (bare, full) = (name.trim_end_matches(FIELD), qualified(&parent.name, name));
        let unknown_names = [bare, &full, "*", &qualified(&parent.name, "*")];
        let modules = self.files.dialect.modules;
        let is_unsure = self.changed.iter().any(|ChangedFile { before, after }| {
            let Some(after) = after else { return false };
            let is_near = modules.module_of(&after.path) == parent.module
                || before.as_ref().is_some_and(|before| before.path == was_in.path);
            let has_new_fallback =
                after.facts.fallback != before.as_ref().map_or(0, |before| before.facts.fallback);
            (!parent.name.is_empty() && after.facts.unsure.contains(&full))
                || (is_near
                    && (has_new_fallback
                        || unknown_names.iter().any(|doubt| after.facts.unsure.contains(*doubt))))
        });
        let glob = parent.inner("*");
        let old_globs = self.old_imports.get(&glob).map_or(&[][..], |(_, globs)| globs);
        let mut new_globs = self.new_imports.get(&glob).into_iter().flat_map(|(_, globs)| *globs);
        let has_new_glob = new_globs.any(|new| old_globs.iter().all(|old| old.chain != new.chain));
        let is_builtin = (lists(self.files.dialect.given_members, name) && !parent.name.is_empty())
            || (bare.starts_with("__") && bare.ends_with("__"));
        match found {
            Err(Unresolved::Missing) if is_unsure || has_new_glob || is_builtin => Err(Unresolved::Unknown),
            _ => found,
        }
    }

    /// The new definition that is clearly the old one, moved or renamed in place. `None` if there is none, or several.
    fn successor(&self, key: &Key, source: &Source, item: &Item) -> Option<Key> {
        let only = |likeness, fits: &dyn Fn(&Item) -> bool| {
            let mut found = self.added.get(&likeness)?.iter().filter(|key| {
                let new = &self.new[*key].1[0];
                new.definition.kind == item.definition.kind && fits(new)
            });
            found.next().filter(|_| found.next().is_none()).cloned()
        };
        let after_name = |item: &Item| {
            let name = item.definition.name.rsplit(['.', ':']).next().unwrap_or_default();
            tokens(&item.definition.signature.replacen(name, "", 1))
        };
        let stood = || self.former_position(source, symbol(source, item), item.definition.lines.start).line;
        // If two neighbouring definitions with the same signature are both gone, nothing says which became the new one.
        let has_gone_twin = || {
            let lines = &item.definition.lines;
            let is_twin = |twin: &Item| {
                let near = &twin.definition.lines;
                near.start <= lines.end + 2
                    && lines.start <= near.end + 2
                    && after_name(twin) == after_name(item)
            };
            let mut gone =
                self.old.iter().filter(|(other, _)| *other != key && !self.new.contains_key(*other));
            gone.any(|(other, (_, items))| other.outer() == key.outer() && is_twin(&items[0]))
        };
        let renamed_file = self.after(source).map(|after| key_of(self.files, after, &key.name));
        renamed_file
            .filter(|key| self.new.contains_key(key))
            .or_else(|| only(Likeness::Name(key.name.clone()), &|_| true))
            .or_else(|| {
                only(Likeness::Content(key.outer(), item.content), &|new| {
                    item.definition.lines.len() > 1 || new.definition.lines.start.abs_diff(stood()) <= 1
                })
            })
            .or_else(|| {
                only(Likeness::Neighbour(key.outer()), &|new| {
                    !after_name(item).is_empty()
                        && after_name(new) == after_name(item)
                        && new.definition.lines.start.abs_diff(stood()) <= 1
                        && !has_gone_twin()
                })
            })
    }

    fn after(&self, before: &Source) -> Option<&Source> {
        let is_it = |file: &&ChangedFile| file.before.as_ref().is_some_and(|old| old.path == before.path);
        self.changed.iter().find(is_it)?.after.as_ref()
    }

    /// Where the old `line` of a file is now, going by the nearest definition above it that stayed.
    pub(super) fn former_position(&self, source: &Source, symbol: Symbol, line: u32) -> Place {
        let Some(after) = self.after(source) else { return Place { symbol, line: 0 } };
        let anchors = source.facts.items.iter().filter_map(|(name, items)| {
            let (old, new) = (&items[0].definition, &after.facts.items.get(name)?[0].definition);
            [(old.lines.end, new.lines.end), (old.name_line, new.name_line)]
                .into_iter()
                .find(|&(old, _)| old <= line)
        });
        let (old, new) = anchors.max().unwrap_or_default();
        Place { symbol: Symbol::new(after.path.clone(), symbol.name), line: new + line - old }
    }
}
