//! What became of each name in a lane's changed files.

use std::collections::{BTreeMap, HashMap};

use serde::{Deserialize, Serialize};

use super::dialect::lists;
use super::facts::{FIELD, Import, Item, qualified, unqualified};
use super::files::{Files, Key, Source};
use super::fit;
use super::names::tokens;
use super::resolve::{Hop, Lost, Resolver, settle};
use super::shape::Shape;
use crate::model::{RepoPath, Symbol};
use crate::syntax::Kind;

/// The ops of a contract's items.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Op {
    Add,
    /// Every use of the old signature fits the new.
    Extend,
    Change,
    Remove,
    Rename,
    Move,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Change {
    pub op: Op,
    /// As other lanes know it: the old name, unless it is new.
    pub symbol: Symbol,
    /// `None` for an import.
    pub kind: Option<Kind>,
    pub old_signature: Option<String>,
    pub new_signature: Option<String>,
    /// Its name now. After a removal, the old name and the line where it stood.
    pub now: Place,
}

/// A line in the lane's own copy of a file.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Place {
    pub symbol: Symbol,
    pub line: u32,
}

/// A change, with what it takes to judge a use.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Fate {
    pub change: Change,
    pub reach: Reach,
    pub old: Vec<Shape>,
    pub new: Vec<Shape>,
    /// It is a member that only went along with its type.
    pub implied: bool,
}

/// Where the old name leads now.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Reach {
    Same,
    /// Somewhere else, or somewhere unknown, so what it led to before no longer matters.
    Elsewhere,
    Nowhere,
}

type Items<'a> = BTreeMap<Key, (&'a Source, &'a [Item])>;
type Imports<'a> = BTreeMap<Key, (&'a Source, &'a [Import])>;

/// Each file's old path and facts with its new ones.
pub type Pair = (Option<Source>, Option<Source>);

pub fn fates(files: &Files, pairs: &[Pair]) -> BTreeMap<Key, Fate> {
    let before = || pairs.iter().filter_map(|pair| pair.0.as_ref());
    let after = || pairs.iter().filter_map(|pair| pair.1.as_ref());
    let mut lane = Lane {
        files,
        pairs,
        old: items(files, before()),
        new: items(files, after()),
        old_imports: imports(files, before()),
        new_imports: imports(files, after()),
        added: HashMap::new(),
        successors: HashMap::new(),
        fates: BTreeMap::new(),
    };
    for (key, (_, items)) in lane.new.iter().filter(|(key, _)| !lane.old.contains_key(key)) {
        lane.added.entry(Likeness::Name(key.name.clone())).or_default().push(key.clone());
        lane.added.entry(Likeness::Content(key.outer(), items[0].content)).or_default().push(key.clone());
        lane.added.entry(Likeness::Neighbour(key.outer())).or_default().push(key.clone());
    }
    // Keys sort a type before its members, so each member knows where its type went.
    for (key, (source, items)) in lane.old.clone() {
        lane.definition(key, source, items);
    }
    lane.additions();
    lane.imports();
    lane.modules();
    lane.fates
}

struct Lane<'a> {
    files: &'a Files<'a>,
    pairs: &'a [Pair],
    old: Items<'a>,
    new: Items<'a>,
    old_imports: Imports<'a>,
    new_imports: Imports<'a>,
    added: HashMap<Likeness, Vec<Key>>,
    successors: HashMap<Key, Key>,
    fates: BTreeMap<Key, Fate>,
}

/// What a new definition may share with one that is gone.
#[derive(PartialEq, Eq, Hash)]
enum Likeness {
    Name(String),
    Content(Key, u64),
    Neighbour(Key),
}

impl Lane<'_> {
    fn definition(&mut self, key: Key, source: &Source, items: &[Item]) {
        let parent = self.successors.get(&key.outer()).cloned().unwrap_or_else(|| key.outer());
        let name = unqualified(&key.name).1;
        let expected = parent.inner(name);
        let (reach, successor) = match self.new.contains_key(&expected) {
            true => (Reach::Same, Some(expected.clone())),
            false => match self.look_up(&parent, name, source) {
                Ok(found) => (Reach::Elsewhere, Some(found)),
                Err(Lost::Missing) => (Reach::Nowhere, self.successor(&expected, source, &items[0])),
                Err(Lost::Unknown) => (Reach::Elsewhere, self.successor(&expected, source, &items[0])),
            },
        };
        let now = successor.as_ref().and_then(|key| match self.new.get(key) {
            Some(&(source, items)) => Some((source.clone(), items.to_vec())),
            None => self.files.defined(key, |source, items| (source.clone(), items.to_vec())),
        });
        let mut change = Change {
            op: Op::Remove,
            symbol: symbol(source, &items[0]),
            kind: Some(items[0].definition.kind),
            old_signature: Some(signature(items)),
            new_signature: None,
            now: self.vacancy(source, symbol(source, &items[0]), items[0].definition.lines.start),
        };
        let mut fate_of = |change, new, implied| {
            let old = if new == Vec::new() { Vec::new() } else { shapes(self.files, source, items) };
            self.fates.insert(key.clone(), Fate { change, reach, old, new, implied });
        };
        let (Some(successor), Some((new_source, new_items))) = (successor, now) else {
            let with_parent = self.old.contains_key(&key.outer()) && !self.new.contains_key(&parent);
            return fate_of(change, Vec::new(), with_parent || reach == Reach::Elsewhere);
        };
        let is_alike = items.iter().map(|item| &item.shape).eq(new_items.iter().map(|item| &item.shape))
            && tokens(&signature(items)) == tokens(&signature(&new_items));
        if is_alike && successor == key {
            return;
        }
        change.op = match () {
            () if unqualified(&successor.name).1 != name => Op::Rename,
            () if successor != expected || is_alike => Op::Move,
            () if items.iter().all(|old| {
                new_items.iter().any(|new| {
                    old.shape == new.shape && items.len() < new_items.len()
                        || fit::extends(&old.shape, &new.shape)
                })
            }) =>
            {
                Op::Extend
            }
            () => Op::Change,
        };
        change.new_signature = Some(signature(&new_items));
        change.now =
            Place { symbol: symbol(&new_source, &new_items[0]), line: new_items[0].definition.name_line };
        fate_of(change, shapes(self.files, &new_source, &new_items), is_alike && successor == expected);
        self.successors.insert(key, successor);
    }

    /// Where a name that its files no longer define leads now.
    fn look_up(&self, parent: &Key, name: &str, was_in: &Source) -> Result<Key, Lost> {
        let found = Resolver::new(self.files).member(parent, name, false, &mut Hop::default());
        let (bare, full) = (name.trim_end_matches(FIELD), qualified(&parent.name, name));
        let doubts = [bare, &full, "*", &qualified(&parent.name, "*")];
        let modules = self.files.dialect.modules;
        let is_unsure = self.pairs.iter().any(|(before, after)| {
            let Some(after) = after else { return false };
            let is_near = modules.module_of(&after.path) == parent.module
                || before.as_ref().is_some_and(|before| before.path == was_in.path);
            let has_new_fallback =
                after.facts.fallback != before.as_ref().map_or(0, |before| before.facts.fallback);
            (!parent.name.is_empty() && after.facts.unsure.contains(&full))
                || (is_near
                    && (has_new_fallback || doubts.iter().any(|doubt| after.facts.unsure.contains(*doubt))))
        });
        let glob = parent.inner("*");
        let has_new_glob = self.new_imports.get(&glob).is_some_and(|(_, globs)| {
            globs.iter().any(|new| {
                self.old_imports
                    .get(&glob)
                    .is_none_or(|(_, old)| old.iter().all(|old| old.chain != new.chain))
            })
        });
        let is_builtin = (lists(self.files.dialect.builtins, bare)
            && (parent.name.is_empty() || self.files.dialect.fields_apart))
            || (bare.starts_with("__") && bare.ends_with("__"));
        match found {
            Err(Lost::Missing) if is_unsure || has_new_glob || is_builtin => Err(Lost::Unknown),
            _ => found,
        }
    }

    /// The one new definition that is plainly the old one: moved, or renamed in place.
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
        let stood = || self.vacancy(source, symbol(source, item), item.definition.lines.start).line;
        only(Likeness::Name(key.name.clone()), &|_| true)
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
                })
            })
    }

    /// Where the old `line` of a file is now, going by the nearest definition above it that stayed.
    fn vacancy(&self, source: &Source, symbol: Symbol, line: u32) -> Place {
        let pair = self
            .pairs
            .iter()
            .find(|(before, _)| before.as_ref().is_some_and(|before| before.path == source.path));
        let Some((_, Some(after))) = pair else { return Place { symbol, line: 0 } };
        let anchors = source.facts.items.iter().filter_map(|(name, items)| {
            let (old, new) = (&items[0].definition, &after.facts.items.get(name)?[0].definition);
            [(old.lines.end, new.lines.end), (old.name_line, new.name_line)]
                .into_iter()
                .find(|&(old, _)| old <= line)
        });
        let (old, new) = anchors.max().unwrap_or_default();
        Place { symbol: Symbol::new(after.path.clone(), symbol.name), line: new + line - old }
    }

    fn additions(&mut self) {
        let taken: std::collections::HashSet<_> = self.successors.values().collect();
        for (key, &(source, items)) in self.new.iter().filter(|(key, _)| !self.old.contains_key(key)) {
            let symbol = symbol(source, &items[0]);
            let change = Change {
                op: Op::Add,
                now: Place { symbol: symbol.clone(), line: items[0].definition.name_line },
                symbol,
                kind: Some(items[0].definition.kind),
                old_signature: None,
                new_signature: Some(signature(items)),
            };
            let parent = key.outer();
            let with_parent =
                self.new.contains_key(&parent) && !self.old.contains_key(&parent) && !taken.contains(&parent);
            if !with_parent {
                let implied = taken.contains(key);
                self.fates.insert(
                    key.clone(),
                    Fate { change, reach: Reach::Elsewhere, old: Vec::new(), new: Vec::new(), implied },
                );
            }
        }
    }

    fn imports(&mut self) {
        let chains = |imports: &Imports, key: &Key| {
            imports.get(key).map(|(_, imports)| {
                imports.iter().map(|import| import.chain.clone()).collect::<std::collections::HashSet<_>>()
            })
        };
        for (key, &(source, imports)) in self.old_imports.iter().chain(&self.new_imports) {
            let (old, new) = (chains(&self.old_imports, key), chains(&self.new_imports, key));
            if old == new || self.fates.contains_key(key) {
                continue;
            }
            let name = unqualified(&key.name).1;
            let is_gone = new.is_none()
                && name != "*"
                && !self.new.contains_key(key)
                && self.look_up(&key.outer(), name, source) == Err(Lost::Missing);
            let op = if old.is_none() {
                Op::Add
            } else if is_gone {
                Op::Remove
            } else {
                Op::Change
            };
            let symbol = Symbol::new(source.path.clone(), crate::syntax::text::name(name.as_bytes()));
            let now = self.vacancy(source, symbol.clone(), imports[0].line);
            self.fates.insert(key.clone(), Fate::bare(op, symbol, None, now, is_gone));
        }
    }

    fn modules(&mut self) {
        for (before, after) in self.pairs {
            let Some(before) = before else { continue };
            let module = self.files.dialect.modules.module_of(&before.path);
            if self.files.module(&module).is_empty() && self.files.list(&module).is_empty() {
                let file = |path: &RepoPath| Symbol::file(path.clone());
                let now = Place { symbol: file(&after.as_ref().unwrap_or(before).path), line: 0 };
                let op = if after.is_some() { Op::Move } else { Op::Remove };
                self.fates.insert(
                    Key::module(module),
                    Fate::bare(op, file(&before.path), Some(Kind::Module), now, true),
                );
            }
        }
    }
}

impl Fate {
    fn bare(op: Op, symbol: Symbol, kind: Option<Kind>, now: Place, is_gone: bool) -> Self {
        Self {
            change: Change { op, symbol, kind, old_signature: None, new_signature: None, now },
            reach: if is_gone { Reach::Nowhere } else { Reach::Elsewhere },
            old: Vec::new(),
            new: Vec::new(),
            implied: kind.is_none(),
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

/// A member is known by its type's module, wherever it is written.
pub fn key_of(files: &Files, source: &Source, name: &str) -> Key {
    let key = Key { module: files.dialect.modules.module_of(&source.path), name: name.to_owned() };
    let (outer, own) = unqualified(name);
    if outer.is_empty() || source.facts.items.contains_key(outer) {
        return key;
    }
    let owner = Resolver::new(files).lexical(
        source,
        &key.outer().outer(),
        unqualified(outer).1,
        true,
        &mut Hop::default(),
    );
    owner.map_or(key, |owner| owner.inner(own))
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

pub fn symbol(source: &Source, item: &Item) -> Symbol {
    Symbol::new(source.path.clone(), item.definition.name.clone())
}

/// A type is shown with the fields that a literal gives, or the members that an implementation must have.
pub fn signature(items: &[Item]) -> String {
    let Item { definition, shape, .. } = &items[0];
    let fields =
        shape.parameters.iter().flat_map(|parameters| &parameters.list).filter(|field| field.by_keyword);
    let fields = fields.filter(|_| !matches!(definition.kind, Kind::Function | Kind::Method));
    let members: Vec<_> =
        fields.map(|field| &field.name).chain(&shape.required).map(String::as_str).collect();
    if members.is_empty() {
        definition.signature.clone()
    } else {
        format!("{} {{ {} }}", definition.signature, members.join(", "))
    }
}

fn shapes(files: &Files, source: &Source, items: &[Item]) -> Vec<Shape> {
    let mut shapes: Vec<_> = items.iter().map(|item| item.shape.clone()).collect();
    settle(files, source, shapes.iter_mut().flat_map(Shape::types));
    shapes
}
