//! What became of the names that imports and re-exports bind.

use std::collections::HashSet;

use super::{Imports, LaneComparer};
use crate::model::Symbol;
use crate::syntax::text;
use crate::syntax::uses::changes::{DefinitionChange, Op};
use crate::syntax::uses::facts::{Chain, Import, Root, Step, unqualified};
use crate::syntax::uses::files::{Key, Source};
use crate::syntax::uses::resolve::{Resolver, Unresolved};

impl LaneComparer<'_> {
    pub(super) fn imports(&mut self) {
        let chains = |imports: &Imports, key: &Key| -> HashSet<Chain> {
            imports
                .get(key)
                .into_iter()
                .flat_map(|(_, imports)| *imports)
                .map(|it| it.chain.clone())
                .collect()
        };
        let all: Vec<_> =
            self.old_imports.iter().chain(&self.new_imports).map(|(key, &it)| (key.clone(), it)).collect();
        let mut seen = HashSet::new();
        for (key, (source, imports)) in all {
            let (old, new) = (chains(&self.old_imports, &key), chains(&self.new_imports, &key));
            if old == new || self.definition_changes.contains_key(&key) || !seen.insert(key.clone()) {
                continue;
            }
            let name = unqualified(&key.name).1;
            if name == "*" && new.is_subset(&old) {
                for glob in imports.iter().filter(|glob| !new.contains(&glob.chain)) {
                    self.lost_glob(&key.outer(), source, glob);
                }
                continue;
            }
            let is_gone = new.is_empty()
                && !self.new.contains_key(&key)
                && !self.may_need_no_import(&key, source, &imports[0])
                && self.look_up(&key.outer(), name, source) == Err(Unresolved::Missing);
            let op = if old.is_empty() {
                Op::Add
            } else if is_gone {
                Op::Remove
            } else {
                Op::Change
            };
            self.note_import(key, op, source, &imports[0]);
        }
    }

    /// When a glob import is removed, so are the names that only it brought into the namespace.
    fn lost_glob(&mut self, within: &Key, source: &Source, glob: &Import) {
        let Some(from) = self.target(source, glob) else { return };
        for definer in self.files.module(&from.module).iter() {
            let names = definer.facts.items.keys().map(|name| unqualified(name));
            for (_, name) in names.filter(|(outer, _)| *outer == from.name) {
                let key = within.inner(name);
                if !self.definition_changes.contains_key(&key)
                    && !self.may_need_no_import(&key, source, glob)
                    && self.look_up(within, name, source) == Err(Unresolved::Missing)
                {
                    self.note_import(key, Op::Remove, source, glob);
                }
            }
        }
    }

    /// Whether a name may still resolve without its import. `use anyhow::anyhow` shadows a name that exists anyway, and
    /// a glob import from a library may bring in any name.
    fn may_need_no_import(&self, key: &Key, source: &Source, import: &Import) -> bool {
        let bare = unqualified(&key.name).1;
        let name = Step::Name(bare.to_owned());
        let is_type = bare.starts_with(char::is_uppercase) && bare.contains(char::is_lowercase);
        let may_give_it = |glob: &&Import| {
            !(is_type && self.files.dialect.globs_give_own_types)
                || (glob.chain.root == import.chain.root && import.chain.steps.starts_with(&glob.chain.steps))
        };
        let globs = self.new_imports.get(&key.outer().inner("*")).into_iter().flat_map(|(_, globs)| *globs);
        (matches!(import.chain.root, Root::Within(_)) && import.chain.steps.first() == Some(&name))
            || globs.into_iter().filter(may_give_it).any(|glob| self.target(source, glob).is_none())
    }

    fn target(&self, source: &Source, import: &Import) -> Option<Key> {
        Some(Resolver::new(self.files).follow(source, &import.chain, &mut Vec::new()).ok()?.0)
    }

    fn note_import(&mut self, key: Key, op: Op, source: &Source, import: &Import) {
        let symbol = Symbol::new(source.path.clone(), text::name(unqualified(&key.name).1.as_bytes()));
        let now = self.former_position(source, symbol.clone(), import.line);
        self.definition_changes.insert(key, DefinitionChange::bare(op, symbol, None, now, op == Op::Remove));
    }
}
