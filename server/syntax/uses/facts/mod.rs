//! What one text defines, imports and refers to, before any name is resolved.

mod assumptions;
mod calls;
mod chains;
mod fields;
mod imports;
mod items;
mod local_uses;
mod locals;
mod macros;
mod matches;
mod parameters;
mod props;
mod references;
mod unknown_names;

use std::collections::{BTreeMap, BTreeSet};
use std::hash::{Hash, Hasher};
use std::ops::Range;

use serde::{Deserialize, Serialize};
use tree_sitter::{Node, Tree};
use xxhash_rust::xxh3::Xxh3Default;

pub(super) use self::items::FIELD;
use self::locals::Locals;
use super::shape::{Shape, Usage};
use crate::model::Result;
use crate::syntax::definitions::{Defined, definitions};
use crate::syntax::language::Purpose;
use crate::syntax::marks::{Marks, Nest};
use crate::syntax::parse::excerpt::Excerpt;
use crate::syntax::parse::{Parser, recover};
use crate::syntax::text::{self, Lines, is_word};
use crate::syntax::{Definition, Kind, Language, scan};

/// Names here are qualified with `.` in every language.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Facts {
    pub(super) items: BTreeMap<String, Vec<Item>>,
    /// By the name that they bind, which is `*` for a glob.
    pub(super) imports: BTreeMap<String, Vec<Import>>,
    /// For a type: where else its members come from.
    pub(super) bases: BTreeMap<String, Vec<Base>>,
    /// For a type that gains members here and is named by a path: that path.
    pub(super) owner_paths: BTreeMap<String, Chain>,
    pub(super) references: Vec<Reference>,
    /// For each function: its [assumptions], each with a hash of the type that the local is declared with.
    pub(super) assumptions: BTreeMap<String, BTreeSet<(u64, u64)>>,
    /// By their function's name and their own.
    pub(super) locals: BTreeMap<(String, String), Local>,
    /// Names that may be defined where we cannot see: by a macro, on a broken line. `*` is any name.
    pub(super) unsure: BTreeSet<String>,
    /// A hash of the module's catch-all for missing names, such as Python's `__getattr__`, or 0.
    pub(super) fallback: u64,
    broken: bool,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(super) struct Item {
    pub definition: Definition,
    pub shape: Shape,
    /// The value of a variable or field, or of a call to a function.
    pub yields: Option<Chain>,
    /// For a component, the type of its props.
    pub takes: Option<Chain>,
    /// Whether naming it gives that value, with no call.
    pub is_value: bool,
    /// It declares a module that is another file.
    pub is_submodule: bool,
    /// Whether its members are written out inside it, as those of an alias are not.
    pub has_members: bool,
    /// It says that it overrides a member, or calls up to its base.
    pub overrides: bool,
    /// A hash of its attributes or decorators, which may give a type members. 0 for none.
    pub attributes: u64,
    /// A hash of all that follows the name, to recognise the item after a rename.
    pub content: u64,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(super) struct Local {
    /// How often its function declares it or assigns to it, and the line of the first time.
    pub bindings: u32,
    pub line: u32,
    /// Each with a hash of its line.
    pub uses: Vec<(u32, Site)>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(super) struct Import {
    pub chain: Chain,
    pub line: u32,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(super) struct Base {
    pub chain: Option<Chain>,
    /// True for a base class, which may have any member if it cannot be found. False for a trait, whose members are
    /// also named where it is implemented.
    pub is_inherited: bool,
}

/// An expression such as `db.Pool().acquire(1)`.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub(super) struct Chain {
    pub root: Root,
    pub steps: Vec<Step>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub(super) enum Root {
    /// The first name is looked up in this namespace of the file, then outwards.
    Within(String),
    /// A module, as an import spells it.
    Module(String),
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub(super) enum Step {
    Name(String),
    /// A value of the type named so far.
    Instance,
    /// That value inside a result, an option, a future or a collection.
    Wrap,
    Unwrap,
    /// The props of the function named so far.
    Props,
    /// The enum of the variant named so far.
    Owner,
    Use(Usage),
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(super) struct Reference {
    pub chain: Chain,
    /// Where each step is written. A step that replaces a local or `self` has no site, but in `Self(1)` the call has
    /// one.
    pub sites: Vec<Option<Site>>,
    /// Hashes of its surroundings, from the most specific to the least. They tell apart references with equal chains.
    pub context_hashes: [u64; CONTEXT_HASHES],
    /// The [assumptions] under which it means what its chain says.
    pub assumptions: Vec<u64>,
    pub arguments: Vec<Argument>,
}

/// An argument whose type is not written in its function, and may be found by following names.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(super) struct Argument {
    /// The index of the call among its reference's steps.
    pub step: usize,
    /// Its index among the call's positions and then its keywords.
    pub index: usize,
    pub chain: Chain,
    /// The [assumption](assumptions) under which it has the type that its chain says.
    pub assumption: Option<u64>,
}

pub(super) const CONTEXT_HASHES: usize = 4;

/// A name in a text.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Site {
    pub line: u32,
    /// In bytes.
    pub columns: Range<u32>,
}

impl Facts {
    /// A text past the limits of parsing has no facts, and nothing in it looks removed.
    pub fn of(language: &'static Language, text: &[u8]) -> Self {
        Self::read(language, text).unwrap_or_else(|_| Self::unknown())
    }

    /// The facts of a file that may define anything.
    pub fn unknown() -> Self {
        Self { unsure: ["*".to_owned()].into(), broken: true, ..Self::default() }
    }

    /// Whether the whole text parsed. While somebody types, the last valid facts make steadier findings.
    pub fn is_valid(&self) -> bool {
        !self.broken
    }

    /// These facts with the definitions and imports of an older version that they lack, so that a use of
    /// one still leads somewhere.
    #[must_use]
    pub fn with_names_of(&self, older: &Self) -> Self {
        let mut both = self.clone();
        for (name, items) in older.items.iter().filter(|(name, _)| !self.imports.contains_key(*name)) {
            both.items.entry(name.clone()).or_insert_with(|| items.clone());
        }
        for (name, imports) in older.imports.iter().filter(|(name, _)| !self.items.contains_key(*name)) {
            both.imports.entry(name.clone()).or_insert_with(|| imports.clone());
        }
        both
    }

    /// Unlike an outline, this knows the fields that a method assigns.
    pub fn defines(&self, name: &str) -> bool {
        self.items.values().flatten().any(|item| item.definition.name == name)
    }

    /// Fails for a text past the limits of parsing.
    pub fn read(language: &'static Language, source: &[u8]) -> Result<Self> {
        let lines = Lines::checked(source, language)?;
        let mut facts = Self::default();
        let (excerpt, tree, entries) = language.while_compiling(Purpose::Uses, || -> Result<_> {
            let (excerpt, tree) = facts.parse(language, source)?;
            let entries = scan::scan(language, &tree, &excerpt).entries;
            Ok((excerpt, tree, entries))
        })?;
        let marks = Marks::of(language.query(Purpose::Uses), &tree, &excerpt.text);
        let definitions = definitions(entries, &lines, language.separator);
        let locals = Locals::of(&marks, &definitions, language.dialect);
        let file = File { language, marks: &marks, source: &excerpt.text, definitions: &definitions, locals };
        file.imports(&mut facts);
        file.items(&mut facts);
        file.references(&mut facts);
        file.tags(&mut facts);
        file.object_literals(&mut facts);
        file.matches(&mut facts);
        file.local_uses(&mut facts);
        file.assumptions(&mut facts);
        file.unknown_names(&mut facts);
        Ok(facts)
    }

    /// Parses the text with the names of plain macros blanked, so that their arguments parse as code, and with its
    /// broken lines blanked.
    fn parse(&mut self, language: &'static Language, source: &[u8]) -> Result<(Excerpt, Tree)> {
        let mut parser = Parser::new(language)?;
        let mut excerpt = Excerpt::new(source, &[]);
        let macros: Vec<_> = macros::plain(source, language.dialect).collect();
        if !macros.is_empty() {
            macros.iter().for_each(|span| excerpt.blank(span));
            if let Some(tree) =
                parser.tolerant(&excerpt.text).ok().filter(|tree| !tree.root_node().has_error())
            {
                return Ok((excerpt, tree));
            }
            excerpt = Excerpt::new(source, &[]);
        }
        let (tree, errors) = recover::parse(&mut parser, &mut excerpt)?;
        self.broken = !errors.spans.is_empty() || tree.root_node().has_error();
        for span in errors.spans {
            self.unsure.extend(words(&source[span]));
        }
        if tree.root_node().has_error() {
            self.unsure.insert("*".to_owned());
        }
        Ok((excerpt, tree))
    }
}

fn words(code: &[u8]) -> impl Iterator<Item = String> {
    code.split(|&byte| !is_word(byte)).filter(|word| !word.is_empty()).map(text::name)
}

/// A hash that is the same on every machine, so that teammates can compare it.
pub fn hash(value: impl Hash) -> u64 {
    let mut hasher = Xxh3Default::new();
    value.hash(&mut hasher);
    hasher.finish()
}

/// 0 for an empty list.
fn hash_of_any(words: Vec<String>) -> u64 {
    if words.is_empty() { 0 } else { hash(words) }
}

/// `outer.name`, or `name` at the top of a file.
pub(super) fn qualified(outer: &str, name: &str) -> String {
    if outer.is_empty() { name.to_owned() } else { format!("{outer}.{name}") }
}

/// The opposite of [`qualified`].
pub(super) fn unqualified(name: &str) -> (&str, &str) {
    let quote = name.strip_suffix('"').and_then(|name| name.rfind('"')).unwrap_or(name.len());
    name[..quote].rfind('.').map_or(("", name), |dot| (&name[..dot], &name[dot + 1..]))
}

/// One parsed text. Each sibling module adds the part of the facts that it is named for.
struct File<'a> {
    language: &'static Language,
    source: &'a [u8],
    marks: &'a Marks<'a>,
    definitions: &'a Nest<Defined>,
    locals: Locals<'a>,
}

impl File<'_> {
    /// The namespace that a node stands in.
    fn namespace(&self, node: Node) -> String {
        let is_scope = |outer: &&Defined| {
            outer.definition.kind == Kind::Module
                || (outer.has_members && self.language.dialect.types_are_scopes)
        };
        let mut around = self.definitions.around(node.start_byte()).map(|(_, outer)| outer);
        around.find(is_scope).map(|outer| dotted(&outer.definition)).unwrap_or_default()
    }

    fn site(node: Node) -> Site {
        let start = node.start_position();
        Site {
            line: start.row as u32,
            columns: start.column as u32..(start.column + node.byte_range().len()) as u32,
        }
    }
}

pub(super) fn dotted(definition: &Definition) -> String {
    definition.name.replace("::", ".")
}
