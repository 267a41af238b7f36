//! Locals and parameters that one lane removes from a function, while another lane adds a use of them.
//!
//! A local is identified only by a hash of its file, function and name, so its name is never in a summary.

use serde::{Deserialize, Serialize};

use super::changes::{Change, Op, Place};
use super::dialect::lists;
use super::facts::{FIELD, Site, hash, unqualified};
use super::files::{Files, Source};
use crate::model::{RepoPath, Symbol};

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(super) struct LostLocal {
    pub id: u64,
    /// The change to its function.
    pub change: Change,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(super) struct LocalUse {
    pub id: u64,
    pub function: Symbol,
    pub site: Site,
}

/// The locals whose name no longer means anything in their function.
pub(super) fn lost(files: &Files, before: &Source, after: &Source) -> Vec<LostLocal> {
    let (old, new) = (&before.facts, &after.facts);
    let may_mean_another = |name: &str| {
        let is_it = |key: &String| ["*", name].contains(&unqualified(key).1.trim_end_matches(FIELD));
        // If a function was split off and has this local, git may merge the new use into that function.
        new.locals.keys().any(|key| key.1 == name && !old.locals.contains_key(key))
            || new.imports.keys().chain(new.items.keys()).chain(&new.unsure).any(is_it)
            || lists(files.dialect.builtins, name)
    };
    let gone = old.locals.iter().filter(|(key, _)| new.is_valid() && !new.locals.contains_key(*key));
    let gone = gone
        .filter(|((function, name), _)| new.assumptions.contains_key(function) && !may_mean_another(name));
    gone.map(|((function, name), local)| {
        let line_in = |source: &Source| {
            let all = source.facts.items.values().flatten();
            all.map(|item| &item.definition).find(|it| it.name == *function).map(|it| it.name_line)
        };
        let (was, is) = line_in(before).zip(line_in(after)).unwrap_or_default();
        let now = Place {
            symbol: Symbol::new(after.path.clone(), function),
            line: (local.line + is).saturating_sub(was),
        };
        let symbol = Symbol::new(before.path.clone(), function);
        let change =
            Change { op: Op::Change, symbol, kind: None, old_signature: None, new_signature: None, now };
        LostLocal { id: id(&before.path, function, name), change }
    })
    .collect()
}

/// The lane's new uses of existing locals. A local to which it also added a declaration or an assignment is left out.
pub(super) fn used(before: &Source, after: &Source) -> Vec<LocalUse> {
    let mut used = Vec::new();
    for (key @ (function, name), local) in &after.facts.locals {
        let Some(old) = before.facts.locals.get(key).filter(|old| old.bindings >= local.bindings) else {
            continue;
        };
        let added = local.uses.iter().filter(|(line, _)| old.uses.iter().all(|(known, _)| known != line));
        used.extend(added.map(|(_, site)| LocalUse {
            id: id(&before.path, function, name),
            function: Symbol::new(after.path.clone(), function),
            site: site.clone(),
        }));
    }
    used
}

fn id(path: &RepoPath, function: &str, name: &str) -> u64 {
    hash((path, function, name))
}
