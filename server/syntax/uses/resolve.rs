//! Follows names through definitions, imports, re-exports and bases, reading files as it gets to them.

use serde::{Deserialize, Serialize};

use super::dialect::lists;
use super::facts::{Base, Chain, FIELD, Item, Root, Step};
use super::files::{Files, Key, Source};
use super::shape::Usage;
use crate::model::limits;
use crate::syntax::Kind;

/// Why a name leads nowhere.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Unresolved {
    Missing,
    /// It may lead somewhere that we cannot see.
    Unknown,
}

/// The keys that were consulted to follow one name, in order.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct ResolvedPath {
    pub keys: Vec<Key>,
    /// The name was found through one of several glob imports, so it would still be found if it moved under another.
    pub among_globs: bool,
}

/// One name in a chain, and what it resolved to.
pub struct Stop {
    /// The index of the step that names it.
    pub step: usize,
    pub resolved: ResolvedPath,
    pub found: Result<Key, Unresolved>,
    pub on_value: bool,
}

/// Whether an expression stands for a definition itself, or for a value of that type.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Form {
    Itself,
    /// A value of the type, inside this many results, options, futures and collections.
    Value(usize),
}

pub struct Resolver<'a> {
    files: &'a Files<'a>,
    /// The lookups under way. A name that leads back to one of them means something else.
    active: Vec<Key>,
    fuel: usize,
    /// Whether a base that cannot be found is taken to have no members.
    pub ignores_unknown_bases: bool,
}

/// The most lookups for one chain. Nested index files need hundreds, and an import cycle must end.
const FUEL: usize = 4_096;

impl<'a> Resolver<'a> {
    pub fn new(files: &'a Files<'a>) -> Self {
        Self { files, active: Vec::new(), fuel: FUEL, ignores_unknown_bases: false }
    }

    /// What a chain stands for, and in what form. `stops` gets each name on the way.
    pub fn follow(
        &mut self,
        from: &Source,
        chain: &Chain,
        stops: &mut Vec<Stop>,
    ) -> Result<(Key, Form), Unresolved> {
        let (dialect, modules) = (self.files.dialect, self.files.dialect.modules);
        let mut resolved = ResolvedPath::default();
        let mut at = match &chain.root {
            Root::Within(namespace) => Key { module: modules.module_of(&from.path), name: namespace.clone() },
            Root::Module(spelt) => {
                let next = match chain.steps.first() {
                    Some(Step::Name(name)) => Some(name.as_str()),
                    _ => None,
                };
                let module = Key::module(
                    modules.locate(self.files, &from.path, spelt, next).ok_or(Unresolved::Unknown)?,
                );
                resolved.keys.push(module.clone());
                if chain.steps.is_empty() {
                    stops.push(Stop {
                        step: 0,
                        resolved: std::mem::take(&mut resolved),
                        found: Ok(module.clone()),
                        on_value: false,
                    });
                }
                module
            }
        };
        let mut form = Form::Itself;
        let mut steps = chain.steps.iter().enumerate();
        while let Some((step, action)) = steps.next() {
            match (action, form) {
                (Step::Instance, _) => form = Form::Value(0),
                (Step::Wrap, Form::Value(depth)) => form = Form::Value(depth + 1),
                (Step::Unwrap, Form::Value(depth @ 1..)) => form = Form::Value(depth - 1),
                (Step::Name(name), Form::Value(depth @ 1..))
                    if lists(self.files.dialect.unwrappers, name) =>
                {
                    steps.next();
                    form = Form::Value(depth - 1);
                }
                (Step::Name(name), Form::Value(1..)) if lists(self.files.dialect.rewrappers, name) => {
                    steps.next();
                }
                (Step::Wrap | Step::Unwrap, _)
                | (_, Form::Value(1..))
                | (Step::Use(Usage::Call(_)), Form::Value(_)) => return Err(Unresolved::Unknown),
                (Step::Use(Usage::Call(_)), _) => match self.files.kind(&at) {
                    Some(Kind::Class | Kind::Struct) => form = Form::Value(0),
                    Some(Kind::Function | Kind::Method) => (at, form) = self.yielded(&at)?,
                    _ => return Err(Unresolved::Unknown),
                },
                (Step::Use(_), _) => {}
                (Step::Owner, _) if self.files.kind(&at) != Some(Kind::Variant) => {
                    return Err(Unresolved::Unknown);
                }
                (Step::Props | Step::Owner, _) => {
                    (at, form) = match action {
                        Step::Owner => (at.outer(), form),
                        _ => self.value(&at, |item| &item.takes)?,
                    };
                    let resolved = ResolvedPath { keys: vec![at.clone()], among_globs: false };
                    stops.push(Stop { step, resolved, found: Ok(at.clone()), on_value: true });
                }
                (Step::Name(name), _) => {
                    let on_value = form != Form::Itself;
                    let next = chain.steps.get(step + 1);
                    let goes_on = matches!(next, Some(Step::Name(_)));
                    let mut look_up = |name: &str, resolved: &mut ResolvedPath| match chain.root {
                        Root::Within(_) if step == 0 => self.lexical(from, &at, name, goes_on, resolved),
                        _ => self.member(&at, name, goes_on, resolved),
                    };
                    let may_be_field = dialect.fields_apart && !matches!(next, Some(Step::Use(_)));
                    let mut found = if may_be_field && dialect.types_are_scopes {
                        // Here a field can be named without `this.`, so the name is tried as a field first and then as
                        // anything else.
                        let known = resolved.keys.len();
                        look_up(&format!("{name}{FIELD}"), &mut resolved).or_else(|_| {
                            resolved.keys.truncate(known);
                            look_up(name, &mut resolved)
                        })
                    } else if may_be_field && on_value {
                        look_up(&format!("{name}{FIELD}"), &mut resolved)
                    } else {
                        look_up(name, &mut resolved)
                    };
                    if let Some(whole) = self.files.dialect.whole_export
                        && let Some(module) = found.as_ref().ok().filter(|key| key.name.is_empty())
                        && matches!(next, Some(Step::Use(_)))
                    {
                        found = self.member(&module.clone(), whole, false, &mut resolved);
                    }
                    stops.push(Stop {
                        step,
                        resolved: std::mem::take(&mut resolved),
                        found: found.clone(),
                        on_value,
                    });
                    (at, form) = (found?, Form::Itself);
                    if (goes_on || next == Some(&Step::Unwrap)) && self.is_typed_value(&at) {
                        (at, form) = self.yielded(&at)?;
                    }
                }
            }
        }
        Ok((at, form))
    }

    /// The type of the value that a chain stands for.
    pub fn type_of(&mut self, from: &Source, chain: &Chain, stops: &mut Vec<Stop>) -> Option<Key> {
        let (mut at, mut form) = self.follow(from, chain, stops).ok()?;
        if form == Form::Itself && self.is_typed_value(&at) {
            (at, form) = self.yielded(&at).ok()?;
        }
        (form == Form::Value(0)).then_some(at)
    }

    fn is_typed_value(&self, key: &Key) -> bool {
        self.files.defined(key, |_, items| items[0].is_value && items[0].yields.is_some()) == Some(true)
    }

    /// Looks a name up in a namespace of a file, and then outwards.
    pub fn lexical(
        &mut self,
        from: &Source,
        within: &Key,
        name: &str,
        goes_on: bool,
        resolved: &mut ResolvedPath,
    ) -> Result<Key, Unresolved> {
        let modules = self.files.dialect.modules;
        for namespace in within.outwards() {
            let before = resolved.keys.len();
            let is_type = self.files.dialect.types_are_scopes && !namespace.name.is_empty();
            let found = match is_type {
                true => self.member(&namespace, name, goes_on, resolved).or(Err(Unresolved::Missing)),
                false => self.bound(Some(from), &namespace, name, goes_on, resolved),
            };
            match found {
                Err(Unresolved::Missing) => resolved.keys.truncate(before),
                found => return found,
            }
        }
        if let Some(key) = self.in_own_file(&within.module, name, resolved) {
            return Ok(key);
        }
        let global = Key::module(modules.global(self.files, &from.path, name).ok_or(Unresolved::Missing)?);
        resolved.keys.push(global.clone());
        Ok(global)
    }

    /// Looks a name up in a module or a type.
    pub fn member(
        &mut self,
        of: &Key,
        name: &str,
        goes_on: bool,
        resolved: &mut ResolvedPath,
    ) -> Result<Key, Unresolved> {
        let found = self.bound(None, of, name, goes_on, resolved);
        if found != Err(Unresolved::Missing) {
            return found;
        }
        if of.name.is_empty()
            && let Some(child) = self.files.dialect.modules.child(self.files, &of.module, name, false)
        {
            let child = Key::module(child);
            resolved.keys.push(child.clone());
            return Ok(child);
        }
        if let Some(key) = of.name.is_empty().then(|| self.in_own_file(&of.module, name, resolved)).flatten()
        {
            return Ok(key);
        }
        if of.name.is_empty() {
            return Err(Unresolved::Missing);
        }
        let mut lost = Unresolved::Missing;
        for source in self.files.module_naming(&of.module, &of.name).iter() {
            for base in source.facts.bases.get(&of.name).into_iter().flatten() {
                let before = resolved.keys.len();
                let found = self.guarded(of.inner(name), |this| {
                    let parent = this.base_type(source, base).ok_or(Unresolved::Unknown)?;
                    this.member(&parent, name, goes_on, resolved)
                });
                match found {
                    Err(Unresolved::Unknown) if base.is_inherited && !self.ignores_unknown_bases => {
                        lost = Unresolved::Unknown
                    }
                    Err(_) => {}
                    // An unknown base before this one may hide the member.
                    Ok(_) if lost == Unresolved::Unknown => {
                        resolved.keys.truncate(before);
                        return Err(lost);
                    }
                    found => return found,
                }
            }
        }
        Err(lost)
    }

    /// Finds a type that needs no import and lives in a file named after it, as in a Java package.
    fn in_own_file(&self, seen_from: &str, name: &str, resolved: &mut ResolvedPath) -> Option<Key> {
        let key =
            Key::module(self.files.dialect.modules.file_of_type(self.files, seen_from, name)?).inner(name);
        self.files.kind(&key).map(|_| resolved.keys.push_mut(key).clone())
    }

    fn base_type(&mut self, from: &Source, base: &Base) -> Option<Key> {
        let (key, _) = self.follow(from, base.chain.as_ref()?, &mut Vec::new()).ok()?;
        matches!(self.files.kind(&key)?, Kind::Class | Kind::Struct | Kind::Trait | Kind::Interface)
            .then_some(key)
    }

    /// What a namespace binds to a name by a definition, an import or a glob. `from` is the file that asks, if the
    /// lookup starts inside the namespace.
    fn bound(
        &mut self,
        from: Option<&Source>,
        of: &Key,
        name: &str,
        goes_on: bool,
        resolved: &mut ResolvedPath,
    ) -> Result<Key, Unresolved> {
        let modules = self.files.dialect.modules;
        if let Some(key) = modules.keyword(self.files, of, name) {
            return Ok(key);
        }
        self.fuel = self.fuel.checked_sub(1).ok_or(Unresolved::Unknown)?;
        let key = of.inner(name);
        let sources = self.files.module_naming(&of.module, &key.name);
        let shared = sources.iter().filter(|source| modules.importer(&source.path) == of.module);
        let importer = from.or(shared.clone().next());
        let imports =
            |name: &str| importer.and_then(|source| Some((source, source.facts.imports.get(name)?)));
        let items: Vec<_> = from
            .into_iter()
            .chain(sources.iter())
            .filter_map(|source| source.facts.items.get(&key.name))
            .flatten()
            .collect();
        let import = imports(&key.name).filter(|_| !self.active.contains(&key));

        // A module and a function may share a name. If another name follows, as in `db::open`, it means the module.
        let is_module = |item: &&Item| item.definition.kind == Kind::Module;
        let has_other = import.is_some() || !items.iter().all(is_module);
        if items.iter().any(|item| item.is_submodule) && (goes_on || !has_other) {
            let parent = [&of.module, "/", &of.name.replace('.', "/")].concat();
            let child = modules.child(self.files, parent.trim_matches('/'), name, true);
            resolved.keys.push(key);
            resolved.keys.extend(child.clone().map(Key::module));
            return child.map(Key::module).ok_or(Unresolved::Unknown);
        } else if items.iter().any(|item| !item.is_submodule) {
            resolved.keys.push(key.clone());
            // A name that is both defined and imported, as in the two arms of an `if` or a `try`, may mean either.
            return if import.is_some() && !items.iter().any(is_module) {
                Err(Unresolved::Unknown)
            } else {
                Ok(key)
            };
        } else if let Some((source, imports)) = import {
            resolved.keys.push(Key { module: modules.importer(&source.path), name: key.name.clone() });
            if imports.iter().any(|other| other.chain != imports[0].chain) {
                return Err(Unresolved::Unknown);
            }
            return self
                .guarded(key, |this| this.imported(source, &imports[0].chain, resolved))
                .map_err(|_| Unresolved::Unknown);
        }
        resolved.keys.push(key.clone());
        let glob = of.inner("*");
        let Some((source, globs)) = imports(&glob.name).filter(|_| !self.active.contains(&key)) else {
            return Err(Unresolved::Missing);
        };
        for import in globs {
            let mut through = ResolvedPath { keys: vec![glob.clone()], among_globs: globs.len() > 1 };
            let found = self.guarded(key.clone(), |this| {
                // The path of a glob import is resolved without the other globs of the same namespace.
                let module =
                    this.guarded(glob.clone(), |this| this.imported(source, &import.chain, &mut through));
                this.member(&module.map_err(|_| Unresolved::Missing)?, name, goes_on, &mut through)
            });
            if found != Err(Unresolved::Missing) {
                resolved.keys.extend(through.keys);
                resolved.among_globs |= through.among_globs;
                return found;
            }
        }
        Err(Unresolved::Missing)
    }

    fn imported(
        &mut self,
        from: &Source,
        chain: &Chain,
        resolved: &mut ResolvedPath,
    ) -> Result<Key, Unresolved> {
        let mut stops = Vec::new();
        let found = self.follow(from, chain, &mut stops);
        for stop in stops {
            resolved.keys.extend(stop.resolved.keys);
            resolved.among_globs |= stop.resolved.among_globs;
        }
        found.map(|(key, _)| key)
    }

    /// The value of a variable or field, or of a call to a function.
    fn yielded(&mut self, key: &Key) -> Result<(Key, Form), Unresolved> {
        self.value(key, |item| &item.yields)
    }

    fn value(&mut self, key: &Key, of: fn(&Item) -> &Option<Chain>) -> Result<(Key, Form), Unresolved> {
        let yields = self.files.defined(key, |source, items| {
            Some((
                source.clone(),
                of(&items[0])
                    .clone()
                    .filter(|_| items[0].is_value || items.iter().all(|it| of(it) == of(&items[0])))?,
            ))
        });
        let (source, chain) = yields.flatten().ok_or(Unresolved::Unknown)?;
        let value = self.guarded(key.inner("()"), |this| this.follow(&source, &chain, &mut Vec::new()));
        value.ok().filter(|&(_, form)| form != Form::Itself).ok_or(Unresolved::Unknown)
    }

    fn guarded<T>(
        &mut self,
        key: Key,
        look: impl FnOnce(&mut Self) -> Result<T, Unresolved>,
    ) -> Result<T, Unresolved> {
        if self.active.contains(&key) || self.active.len() > limits::NESTING_MAX {
            return Err(Unresolved::Unknown);
        }
        self.active.push(key);
        let found = look(self);
        self.active.pop();
        found
    }
}
