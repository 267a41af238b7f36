//! One lane's own work, as far as it can break another's or be broken by it.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use serde::{Deserialize, Serialize};

use super::Workspace;
use super::canonical::{argument_type, canonicalize_types, key_of};
use super::changes::{self, Change, DefinitionChange, Op};
use super::compare;
use super::dialect::{Dialect, lists};
use super::facts::{CONTEXT_HASHES, Reference, Root, Site, Step, hash};
use super::files::{Files, Key, Source};
use super::locals::{self, LocalUse, LostLocal};
use super::resolve::{ResolvedPath, Resolver};
use super::shape::Usage;
use crate::model::{RepoPath, Symbol};
use crate::syntax::duplicates::Fingerprint;
use crate::syntax::{Kind, Language};

/// A file that was added (no `before`), deleted (no `after`), edited or renamed.
#[derive(Clone)]
pub struct ChangedFile {
    pub before: Option<Source>,
    pub after: Option<Source>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Summary {
    /// One part for each [`Dialect::kind`], such as `py` or `rust`.
    pub(super) parts: BTreeMap<String, Part>,
    /// Only in a summary for a team: the names, keys and numbers that each file takes, as keyed hashes.
    #[serde(default)]
    pub additions: BTreeMap<RepoPath, Vec<Fingerprint>>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(super) struct Part {
    /// Sorted by key.
    #[serde(rename = "fates")]
    pub definition_changes: Vec<(Key, DefinitionChange)>,
    pub uses: Vec<Use>,
    /// The old paths of the files that it renamed or deleted.
    #[serde(rename = "vacated")]
    pub removed_paths: BTreeSet<RepoPath>,
    /// The assumptions about locals and types that the lane's changes make false, by the old path of their file.
    #[serde(rename = "rebound")]
    pub ended_assumptions: BTreeMap<RepoPath, BTreeSet<u64>>,
    pub relies: BTreeMap<Symbol, String>,
    #[serde(default)]
    pub lost_locals: Vec<LostLocal>,
    #[serde(default)]
    pub local_uses: Vec<LocalUse>,
}

/// One name that the lane's new code uses.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(super) struct Use {
    pub path: RepoPath,
    pub site: Site,
    #[serde(rename = "hop")]
    pub resolved: ResolvedPath,
    pub usage: Option<Usage>,
    pub on_value: bool,
    /// Its name is not written, so only its shape matters: a constructor, or `Self`.
    pub implied: bool,
    /// The name means something even with no definition or import.
    pub is_builtin: bool,
    /// Hashes of the locals that the use relies on, and of the definitions that give the value whose member it is.
    #[serde(rename = "premises")]
    pub assumptions: Vec<u64>,
    /// Hashes of the locals and definitions that give its arguments and its result their types.
    #[serde(default)]
    pub type_assumptions: Vec<u64>,
}

impl Summary {
    /// `workspace` is the lane as it is now. Where it differs from `changed`, that wins.
    pub fn of(changed: &[ChangedFile], workspace: &dyn Workspace) -> Self {
        let mut by_kind: BTreeMap<&str, (&'static Dialect, Vec<ChangedFile>)> = BTreeMap::new();
        for file in changed {
            let language =
                file.after.iter().chain(&file.before).find_map(|version| Language::of(&version.path));
            let Some(dialect) = language.map(|language| language.dialect) else { continue };
            let (_, files) = by_kind.entry(dialect.kind).or_insert((dialect, Vec::new()));
            files.push(file.clone());
        }
        let parts = by_kind.into_iter().map(|(kind, (dialect, changed))| {
            (kind.to_owned(), Part::of(&Files::new(dialect, workspace), &changed))
        });
        Self { parts: parts.filter(|(_, part)| *part != Part::default()).collect(), ..Self::default() }
    }

    /// What the lane did to definitions. The members of a type that it added, moved or removed are not listed.
    pub fn changes(&self) -> impl Iterator<Item = &Change> {
        self.parts
            .values()
            .flat_map(|part| &part.definition_changes)
            .filter(|(_, changed)| !changed.implied)
            .map(|(_, changed)| &changed.change)
    }

    /// Whether the name at this place was followed to its definition, or to a type that we can see.
    pub fn has_followed(&self, path: &RepoPath, site: &Site) -> bool {
        self.parts
            .values()
            .flat_map(|part| &part.uses)
            .any(|found| found.path == *path && found.site == *site)
    }

    /// The symbols that its new code uses and that it has not itself added or changed, with their signatures.
    pub fn relies(&self) -> impl Iterator<Item = (&Symbol, &str)> {
        self.parts
            .values()
            .flat_map(|part| &part.relies)
            .map(|(symbol, signature)| (symbol, signature.as_str()))
    }
}

impl Part {
    fn of(files: &Files, changed: &[ChangedFile]) -> Self {
        for before in changed.iter().flat_map(|file| &file.before) {
            files.know(&before.path, None);
        }
        for after in changed.iter().flat_map(|file| &file.after) {
            files.know(&after.path, Some(after.facts.clone()));
        }
        let mut part = Self {
            definition_changes: compare::definition_changes(files, changed).into_iter().collect(),
            ..Self::default()
        };
        for ChangedFile { before, after } in changed {
            let is_removed = |before: &&Source| after.as_ref().is_none_or(|after| after.path != before.path);
            part.removed_paths.extend(before.as_ref().filter(is_removed).map(|before| before.path.clone()));
            let Some(after) = after else { continue };
            // Ended assumptions only suppress findings, and a lane that changed no definition causes none.
            if let Some(before) = before.as_ref().filter(|_| !part.definition_changes.is_empty()) {
                let ended = compare::ended_assumptions(files, before, after);
                part.ended_assumptions.extend((!ended.is_empty()).then(|| (before.path.clone(), ended)));
            }
            if let Some(before) = before {
                part.lost_locals.extend(locals::lost(files, before, after));
                part.local_uses.extend(locals::used(before, after));
            }
            let old = before.as_ref().map_or(&[][..], |before| &before.facts.references);
            for reference in added(old, &after.facts.references) {
                for (found, target) in uses(files, after, reference) {
                    part.add_use(files, found, target);
                }
            }
        }
        part
    }

    fn add_use(&mut self, files: &Files, mut found: Use, target: Option<Key>) {
        if let Some(target) =
            target.filter(|target| self.change_of(target).is_none() && !self.has_added(target))
        {
            self.relies.extend(files.defined(&target, |source, items| {
                (changes::symbol(source, &items[0]), changes::signature(source, items))
            }));
        }
        // A name that the lane itself defines or imports is there whatever the other lane does.
        let is_own_import =
            |key: &Key| self.change_of(key).is_some_and(|changed| changed.change.kind.is_none());
        found.resolved.keys.retain(|key| !self.has_added(key) && !is_own_import(key));
        if !found.resolved.keys.is_empty() {
            self.uses.push(found);
        }
    }

    fn has_added(&self, key: &Key) -> bool {
        key.outwards().any(|key| self.change_of(&key).is_some_and(|changed| changed.change.op == Op::Add))
    }

    pub fn change_of(&self, key: &Key) -> Option<&DefinitionChange> {
        self.definition_changes
            .binary_search_by(|(known, _)| known.cmp(key))
            .ok()
            .map(|index| &self.definition_changes[index].1)
    }
}

/// Where one file of a workspace names `symbol`, by whatever import or alias.
pub fn uses_of(symbol: &Symbol, path: &RepoPath, workspace: &dyn Workspace) -> Vec<Site> {
    let Some(language) = Language::of(path) else { return Vec::new() };
    let files = Files::new(language.dialect, workspace);
    let Some(source) = files.source(path.clone()) else { return Vec::new() };
    let is_it = |key: &Key| {
        if key.name.is_empty() {
            return symbol.is_file()
                && files.module(&key.module).iter().any(|source| source.path == symbol.path);
        }
        files.defined(key, |source, items| changes::symbol(source, &items[0]) == *symbol) == Some(true)
    };
    // A member that another file adds to a type is known only by its key.
    let foreign =
        files.source(symbol.path.clone()).map(|home| key_of(&files, &home, &symbol.name.replace("::", ".")));
    let all = source.facts.references.iter().flat_map(|reference| uses(&files, &source, reference));
    let named = all.filter(|(found, target)| {
        target.as_ref().is_some_and(is_it)
            || (target.is_none() && foreign.is_some() && found.resolved.keys.first() == foreign.as_ref())
    });
    let mut sites: Vec<_> = named.map(|(found, _)| found.site).collect();
    sites.sort_by_key(|site| (site.line, site.columns.start));
    sites.dedup();
    sites
}

/// The references that `new` adds: those that are left once each old one has been paired with the new one most like it.
fn added<'a>(old: &'a [Reference], new: &'a [Reference]) -> Vec<&'a Reference> {
    let (mut old, mut new): (Vec<_>, Vec<_>) = (old.iter().collect(), new.iter().collect());
    // Each round pairs by a less specific context hash. The last has none, and pairs any references with equal chains.
    for round in 0..=CONTEXT_HASHES {
        let likeness = |reference: &'a Reference| (&reference.chain, reference.context_hashes.get(round));
        let mut unclaimed: HashMap<_, Vec<_>> = HashMap::new();
        old.into_iter()
            .for_each(|reference| unclaimed.entry(likeness(reference)).or_default().push(reference));
        new.retain(|reference| unclaimed.get_mut(&likeness(reference)).and_then(Vec::pop).is_none());
        // In order, so that the same texts always give the same summary.
        old = unclaimed.into_values().flatten().collect();
        old.sort_unstable_by_key(|reference| std::ptr::from_ref(*reference));
    }
    new
}

/// A use for each name that is written in a reference, with its definition if we can see it.
fn uses(files: &Files, source: &Source, reference: &Reference) -> Vec<(Use, Option<Key>)> {
    let mut stops = Vec::new();
    // An error is ignored, because `stops` has the part of the chain that did resolve.
    let _ = Resolver::new(files).follow(source, &reference.chain, &mut stops);
    let mut uses = Vec::new();
    let mut way = ResolvedPath::default();
    let mut assumptions: Vec<_> =
        reference.assumptions.iter().map(|local| hash((&source.path, local))).collect();
    for mut stop in stops {
        // A use of a module's member also depends on the names that led to the module.
        stop.resolved.keys.splice(..0, std::mem::take(&mut way.keys));
        stop.resolved.among_globs |= std::mem::take(&mut way.among_globs);
        if stop.found.as_ref().is_ok_and(|key| files.kind(key) == Some(Kind::Module)) {
            way = stop.resolved.clone();
        }
        let known = assumptions.len();
        let gives_value = |key: &&Key| {
            files.defined(key, |_, items| items[0].yields.is_some() || items[0].takes.is_some()) == Some(true)
        };
        assumptions.extend(stop.found.iter().filter(gives_value).map(hash));
        let site_of = |step: usize| reference.sites.get(step).cloned().flatten();
        let mut usage = match reference.chain.steps[(stop.step + 1).min(reference.chain.steps.len())..] {
            [Step::Instance, Step::Use(ref usage @ Usage::Props(_)), ..] => Some(usage.clone()),
            [Step::Use(ref usage), ..] => Some(usage.clone()),
            _ => None,
        };
        let Some(site) = site_of(stop.step).or(site_of(stop.step + 1).filter(|_| usage.is_some())) else {
            continue;
        };
        let mut type_assumptions = Vec::new();
        if let Some(Usage::Call(call)) = &mut usage {
            type_assumptions.extend(canonicalize_types(files, source, call.types()).iter().map(hash));
            for argument in reference.arguments.iter().filter(|it| it.step == stop.step + 1) {
                if let Some((found, keys)) = argument_type(files, source, &argument.chain)
                    && let Some(given) = call.types().nth(argument.index)
                {
                    *given = found;
                    type_assumptions.extend(argument.assumption.map(|local| hash((&source.path, &local))));
                    type_assumptions.extend(keys.iter().map(hash));
                }
            }
        }
        let target = stop.found.ok();
        let found = Use {
            path: source.path.clone(),
            site,
            resolved: stop.resolved,
            usage,
            on_value: stop.on_value,
            implied: site_of(stop.step).is_none(),
            is_builtin: stop.step == 0
                && matches!(reference.chain.root, Root::Within(_))
                && matches!(reference.chain.steps.first(), Some(Step::Name(name)) if lists(files.dialect.builtins, name)),
            assumptions: assumptions[..known].to_vec(),
            type_assumptions,
        };
        let class = target.as_ref().filter(|&key| {
            matches!(found.usage, Some(Usage::Call(_))) && files.kind(key) == Some(Kind::Class)
        });
        let constructor = class.and_then(|class| construction(files, class, &found));
        uses.extend([(found, target)].into_iter().chain(constructor));
    }
    uses
}

/// The use of a constructor that is implied by a call of its class.
fn construction(files: &Files, class: &Key, call: &Use) -> Option<(Use, Option<Key>)> {
    let (mut resolved, mut usage) = (ResolvedPath::default(), call.usage.clone());
    let target = Resolver::new(files).member(class, files.dialect.constructor?, false, &mut resolved).ok();
    // Java and C# inherit no constructor. Elsewhere a decorator may write one that hides the inherited one.
    if files.dialect.types_are_scopes || files.defined(class, |_, items| items[0].attributes != 0)? {
        resolved.keys.truncate(1);
    }
    if let Some(Usage::Call(call)) = &mut usage {
        call.expects = Default::default();
    }
    Some((Use { resolved, usage, on_value: true, implied: true, ..call.clone() }, target))
}
