//! Compares a lane's changed files, before and after, for what became of each name.

mod imports;
mod trace;

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};

use self::trace::Likeness;
use super::canonical::{key_of, shapes};
use super::changes::{Change, DefinitionChange, Op, Place, Resolution, signature, symbol};
use super::compatibility;
use super::facts::{Chain, Import, Item, hash, unqualified};
use super::files::{Files, Key, Source};
use super::shape::{Parameters, Receiver, Shape};
use super::signature::{is_restyled, tokens};
use super::summary::ChangedFile;
use crate::model::Symbol;
use crate::syntax::Kind;

type Items<'a> = BTreeMap<Key, (&'a Source, &'a [Item])>;
type Imports<'a> = BTreeMap<Key, (&'a Source, &'a [Import])>;

pub fn definition_changes(files: &Files, changed: &[ChangedFile]) -> BTreeMap<Key, DefinitionChange> {
    let before = || changed.iter().flat_map(|file| &file.before);
    let after = || changed.iter().flat_map(|file| &file.after);
    let mut lane = LaneComparer {
        files,
        changed,
        old: items(files, before()),
        new: items(files, after()),
        old_imports: imports(files, before()),
        new_imports: imports(files, after()),
        added: HashMap::new(),
        successors: HashMap::new(),
        definition_changes: BTreeMap::new(),
    };
    for (key, (_, items)) in lane.new.iter().filter(|(key, _)| !lane.old.contains_key(key)) {
        lane.added.entry(Likeness::Name(key.name.clone())).or_default().push(key.clone());
        lane.added.entry(Likeness::Content(key.outer(), items[0].content)).or_default().push(key.clone());
        if lane.new.get(&key.outer()).is_some_and(|(_, owner)| owner[0].definition.kind == Kind::Trait) {
            let name = unqualified(&key.name).1.to_owned();
            lane.added.entry(Likeness::TraitMember(name)).or_default().push(key.clone());
        }
        lane.added.entry(Likeness::Neighbour(key.outer())).or_default().push(key.clone());
    }
    // Keys sort a type before its members, so each member knows where its type went.
    for (key, (source, items)) in lane.old.clone() {
        lane.definition(key, source, items);
    }
    lane.additions();
    lane.imports();
    lane.modules();
    lane.definition_changes
}

/// The assumptions about one file that the lane's change makes false, such as the type of a local.
pub fn ended_assumptions(files: &Files, before: &Source, after: &Source) -> BTreeSet<u64> {
    let (old, new) = (&before.facts, &after.facts);
    let locals = old
        .assumptions
        .iter()
        .filter_map(|(function, old)| Some(old.symmetric_difference(new.assumptions.get(function)?)));
    let values = old.items.iter().filter(|(name, items)| {
        let differs = |was: &Option<Chain>, now: &Option<Chain>| was.is_some() && was != now;
        new.items.get(*name).is_some_and(|now| {
            differs(&items[0].yields, &now[0].yields) || differs(&items[0].takes, &now[0].takes)
        })
    });
    let locals = locals.flatten().map(|(local, _)| hash((&before.path, local)));
    locals.chain(values.map(|(name, _)| hash(key_of(files, before, name)))).collect()
}

struct LaneComparer<'a> {
    files: &'a Files<'a>,
    changed: &'a [ChangedFile],
    old: Items<'a>,
    new: Items<'a>,
    old_imports: Imports<'a>,
    new_imports: Imports<'a>,
    added: HashMap<Likeness, Vec<Key>>,
    successors: HashMap<Key, Key>,
    definition_changes: BTreeMap<Key, DefinitionChange>,
}

impl LaneComparer<'_> {
    fn definition(&mut self, key: Key, source: &Source, items: &[Item]) {
        let parent = self.successors.get(&key.outer()).cloned().unwrap_or_else(|| key.outer());
        let expected = parent.inner(unqualified(&key.name).1);
        let (resolution, successor) = self.trace(&key, &expected, source, &items[0]);
        let now = successor.as_ref().and_then(|key| match self.new.get(key) {
            Some(&(source, items)) => Some((source.clone(), items.to_vec())),
            None => self.files.defined(key, |source, items| (source.clone(), items.to_vec())),
        });
        let change = |op, new_signature, now| Change {
            op,
            symbol: symbol(source, &items[0]),
            kind: Some(items[0].definition.kind),
            old_signature: Some(signature(source, items)),
            new_signature,
            now,
        };
        let (Some(successor), Some((new_source, new_items))) = (successor, now) else {
            let stood =
                self.former_position(source, symbol(source, &items[0]), items[0].definition.lines.start);
            // A rename of a type is only a guess, so a member that the new type lacks is not reported by itself.
            let with_parent = self.old.contains_key(&key.outer())
                && (!self.new.contains_key(&parent) || parent.name != key.outer().name);
            let implied = with_parent || resolution == Resolution::Elsewhere;
            let change = change(Op::Remove, None, stood);
            self.definition_changes.insert(
                key,
                DefinitionChange { change, resolution, old: Vec::new(), new: Vec::new(), implied },
            );
            return;
        };
        let is_alike = items.iter().map(|item| &item.shape).eq(new_items.iter().map(|item| &item.shape))
            && tokens(&signature(source, items)) == tokens(&signature(&new_source, &new_items));
        if is_alike && successor == key {
            return;
        }
        let has_more_overloads = items.len() < new_items.len();
        let is_extended = |old: &Item| {
            new_items.iter().any(|new| {
                (has_more_overloads && old.shape == new.shape)
                    || compatibility::extends(&old.shape, &new.shape)
                    || is_restyled(old, new)
            })
        };
        let op = if unqualified(&successor.name).1 != unqualified(&key.name).1 {
            Op::Rename
        } else if successor != expected || is_alike {
            Op::Move
        } else if items.iter().all(is_extended) {
            Op::Extend
        } else {
            Op::Change
        };
        let now =
            Place { symbol: symbol(&new_source, &new_items[0]), line: new_items[0].definition.name_line };
        // Another file may define it too, for another platform or kind of import, and a use may mean that.
        let mut new = shapes(self.files, &new_source, &new_items);
        for twin in self
            .files
            .module_naming(&successor.module, &successor.name)
            .iter()
            .filter(|it| it.path != new_source.path)
        {
            new.extend(
                twin.facts.items.get(&successor.name).into_iter().flat_map(|it| shapes(self.files, twin, it)),
            );
        }
        let changed = DefinitionChange {
            change: change(op, Some(signature(&new_source, &new_items)), now),
            resolution,
            old: shapes(self.files, source, items),
            new,
            implied: is_alike && successor == expected,
        };
        self.definition_changes.insert(key.clone(), changed);
        self.successors.insert(key, successor);
    }

    fn additions(&mut self) {
        let taken: HashSet<_> = self.successors.values().collect();
        for (key, &(source, items)) in self.new.iter().filter(|(key, _)| !self.old.contains_key(key)) {
            let symbol = symbol(source, &items[0]);
            let mut change = Change {
                op: Op::Add,
                now: Place { symbol: symbol.clone(), line: items[0].definition.name_line },
                symbol,
                kind: Some(items[0].definition.kind),
                old_signature: None,
                new_signature: Some(signature(source, items)),
            };
            let parent = key.outer();
            let with_parent =
                self.new.contains_key(&parent) && !self.old.contains_key(&parent) && !taken.contains(&parent);
            if let Some(old) = self.default_constructor(key).filter(|old| {
                !compatibility::extends(old, &items[0].shape) && old.parameters != items[0].shape.parameters
            }) {
                change.op = Op::Change;
                let new = shapes(self.files, source, items);
                self.definition_changes.insert(
                    key.clone(),
                    DefinitionChange {
                        change,
                        resolution: Resolution::Same,
                        old: vec![old],
                        new,
                        implied: false,
                    },
                );
            } else if !with_parent {
                let implied = taken.contains(key);
                self.definition_changes.insert(
                    key.clone(),
                    DefinitionChange {
                        change,
                        resolution: Resolution::Elsewhere,
                        old: Vec::new(),
                        new: Vec::new(),
                        implied,
                    },
                );
            }
        }
    }

    /// If `key` is the first constructor of a class that had no bases or fields to fill, this gives the shape of the
    /// implicit constructor that it replaces.
    fn default_constructor(&self, key: &Key) -> Option<Shape> {
        let (source, class) = self.old.get(&key.outer())?;
        let is_first = self.files.dialect.constructor == Some(unqualified(&key.name).1)
            && class[0].attributes == 0
            && class[0].shape.parameters.is_none()
            && !source.facts.bases.contains_key(&key.outer().name);
        let new = &self.new.get(key).filter(|_| is_first)?.1[0].shape;
        let receiver = new.parameters.as_ref().map_or(Receiver::Either, |it| it.receiver);
        Some(Shape { parameters: Some(Parameters { receiver, ..Parameters::default() }), ..new.clone() })
    }

    fn modules(&mut self) {
        let modules = self.files.dialect.modules;
        for ChangedFile { before, after } in self.changed {
            let Some(before) = before else { continue };
            let module = modules.module_of(&before.path);
            if self.files.list(&module).is_empty() && self.files.module(&module).is_empty() {
                let symbol = Symbol::file(before.path.clone());
                let now =
                    Place { symbol: Symbol::file(after.as_ref().unwrap_or(before).path.clone()), line: 0 };
                let op = if after.is_some() { Op::Move } else { Op::Remove };
                let is_gone = !modules.has_namesake(self.files, &module);
                self.definition_changes.insert(
                    Key::module(module),
                    DefinitionChange::bare(op, symbol, Some(Kind::Module), now, is_gone),
                );
            }
        }
    }
}

fn items<'a>(files: &Files, sources: impl Iterator<Item = &'a Source>) -> Items<'a> {
    let mut all = Items::new();
    for source in sources {
        for (name, items) in &source.facts.items {
            all.entry(key_of(files, source, name)).or_insert((source, items));
        }
    }
    all
}

fn imports<'a>(files: &Files, sources: impl Iterator<Item = &'a Source>) -> Imports<'a> {
    let of = |source: &'a Source| {
        let module = files.dialect.modules.importer(&source.path);
        source.facts.imports.iter().map(move |(name, imports)| {
            (Key { module: module.clone(), name: name.clone() }, (source, &imports[..]))
        })
    };
    sources.flat_map(of).collect()
}
