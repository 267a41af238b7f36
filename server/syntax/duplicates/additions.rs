//! The names, keys and numbers that one text defines, as its outline and `duplicates.scm` show them.

use std::collections::{HashMap, HashSet};

use gix::diff::blob::{Algorithm, Diff, InternedInput};
use tree_sitter::{Node, Tree};

use super::numbers::{Number, continues_run};
use super::{Addition, Fingerprint, What};
use crate::model::{RepoPath, Result};
use crate::syntax::definitions::{Defined, definitions};
use crate::syntax::language::Purpose;
use crate::syntax::marks::{Marks, Nest};
use crate::syntax::parse::excerpt::Excerpt;
use crate::syntax::parse::{Parser, recover};
use crate::syntax::text::{self, Lines, Span};
use crate::syntax::uses::{Site, hash};
use crate::syntax::{Kind, Language, scan};

pub fn added(
    language: &'static Language,
    path: &RepoPath,
    before: &[u8],
    after: &[u8],
) -> Result<Vec<Addition>> {
    let (old, new) = language.while_compiling(Purpose::Duplicates, || -> Result<_> {
        Ok((Parsed::new(language, before)?, Parsed::new(language, after)?))
    })?;
    let (old_file, new_file) = (File::new(language, path, &old), File::new(language, path, &new));
    let (old_keys, old_numbers) = (old_file.keys(), old_file.numbers());
    let scopes = old_file.scopes(&old_keys);
    let mut known = old_file.names();
    known.extend(old_keys.iter().map(|key| old_file.key(key, scopes[&key.within.id()])));
    known.extend(old_numbers.iter().map(|number| old_file.number(number, number.value.count)));
    let known: HashSet<_> =
        known.iter().map(|it| (it.fingerprint.identity, it.fingerprint.condition)).collect();
    let is_new = |it: &Addition| !known.contains(&(it.fingerprint.identity, it.fingerprint.condition));

    // An object literal has no name. It is matched to its old version by a key on a line that has not changed.
    let (new_keys, line_now) = (new_file.keys(), unchanged_lines(before, after));
    let kept: HashMap<_, _> = old_keys
        .iter()
        .filter_map(|key| {
            Some(((*line_now.get(&key.site.line)?, &key.site.columns), scopes[&key.within.id()]))
        })
        .collect();
    let scope_of = |key: &Key| Some((key.within.id(), *kept.get(&(key.site.line, &key.site.columns))?));
    let scopes: HashMap<_, _> = new_keys.iter().filter_map(scope_of).collect();

    let mut added = new_file.names();
    added.extend(new_keys.iter().filter_map(|key| Some(new_file.key(key, *scopes.get(&key.within.id())?))));
    added.retain(is_new);
    added.extend(new_file.new_numbers(is_new));
    Ok(added)
}

/// For each line of `before` that `after` keeps, its number there.
fn unchanged_lines(before: &[u8], after: &[u8]) -> HashMap<u32, u32> {
    let input = InternedInput::new(before, after);
    let diff = Diff::compute(Algorithm::Histogram, &input);
    let old = (0..input.before.len() as u32).filter(|&line| !diff.is_removed(line));
    old.zip((0..input.after.len() as u32).filter(|&line| !diff.is_added(line))).collect()
}

struct Parsed {
    text: Vec<u8>,
    lines: Lines,
    tree: Tree,
    definitions: Nest<Defined>,
}

impl Parsed {
    fn new(language: &'static Language, source: &[u8]) -> Result<Self> {
        let (lines, mut excerpt) = (Lines::checked(source, language)?, Excerpt::new(source, &[]));
        let (tree, _) = recover::parse(&mut Parser::new(language)?, &mut excerpt)?;
        let definitions =
            definitions(scan::scan(language, &tree, &excerpt).entries, &lines, language.separator);
        Ok(Self { text: excerpt.text, lines, tree, definitions })
    }
}

struct Key<'a> {
    node: Node<'a>,
    within: Node<'a>,
    site: Site,
}

struct Numbered<'a> {
    node: Node<'a>,
    holder: String,
    value: Number,
    /// A hash of its scope and of what stands around its digits.
    series: u64,
}

struct File<'a> {
    parsed: &'a Parsed,
    marks: Marks<'a>,
    repeatable: Nest<Node<'a>>,
    redefinable: Nest<Node<'a>>,
    overloads: Nest<Node<'a>>,
    conditional: Nest<Node<'a>>,
    apart: Nest<Node<'a>>,
    /// The folder and package whose files share their top-level names.
    package: Option<(&'a str, String)>,
    /// What limits the whole file to some builds.
    conditions: Vec<String>,
}

impl<'a> File<'a> {
    fn new(language: &'static Language, path: &'a RepoPath, parsed: &'a Parsed) -> Self {
        let marks = Marks::of(language.query(Purpose::Duplicates), &parsed.tree, &parsed.text);
        let [repeatable, redefinable, overloads, conditional, apart] =
            ["repeatable", "redefinable", "overload", "conditional", "apart"].map(|mark| marks.nest(mark));
        let folder = path.as_str().rsplit_once('/').map_or("", |(folder, _)| folder);
        let package = marks.nodes("package").first().map(|&name| (folder, marks.word(name)));
        let conditions = marks.nodes("file_condition").iter().map(|&node| marks.word(node));
        let conditions = conditions.chain(language.dialect.platform_of(path)).collect();
        Self { parsed, marks, repeatable, redefinable, overloads, conditional, apart, package, conditions }
    }

    /// Its definitions, and the names that its imports bind.
    fn names(&self) -> Vec<Addition> {
        let keys: HashSet<_> = self.marks.nodes("key").iter().map(Node::start_byte).collect();
        let mut names = Vec::new();
        for (extent, Defined { definition, name_span, .. }) in self.parsed.definitions.all() {
            let at = name_span.start;
            if self.repeatable.covers(at) || keys.contains(&at) {
                continue;
            }
            let overload =
                self.overloads.innermost(at).map(|&(_, name)| self.overload(name, &definition.signature));
            let identity = hash((&self.package, &definition.name, namespace(definition.kind), overload));
            let mut name = self.addition(What::Name, &definition.name, name_span, identity, extent);
            name.fingerprint.spans_files = self.package.is_some();
            names.push(name);
        }
        for &node in self.marks.nodes("imported").iter().filter(|it| !self.repeatable.covers(it.start_byte()))
        {
            if let Some(scope) = self.named_scope(node.start_byte()) {
                let (name, span) = (self.marks.word(node), node.byte_range());
                names.push(self.addition(What::Name, &name, &span, hash((scope, &name)), &span));
            }
        }
        names
    }

    fn overload(&self, name: Node<'a>, signature: &str) -> Vec<u8> {
        let mut code = Vec::new();
        for part in self.marks.all(name, "overload.by") {
            let mut from = part.start_byte();
            for ignored in self.marks.within("ignored", &part.byte_range()) {
                code.extend(self.parsed.text.get(from..ignored.start_byte()).unwrap_or_default());
                from = from.max(ignored.end_byte());
            }
            code.extend(self.parsed.text.get(from..part.end_byte()).unwrap_or_default());
        }
        without_spaces(if self.marks.has(name, "overload.by") { &code } else { signature.as_bytes() })
    }

    fn keys(&self) -> Vec<Key<'a>> {
        let key = |&node: &Node<'a>| {
            let within =
                self.marks.one(node, "key.in").filter(|_| !self.repeatable.covers(node.start_byte()))?;
            Some(Key { node, within, site: self.site(&node.byte_range()) })
        };
        self.marks.nodes("key").iter().filter_map(key).collect()
    }

    /// Gives an id to each node that holds keys. The id is a hash of the definition around the node, its first key, and
    /// its position among the nodes that agree in both. Unlike a line number, that is usually the same in a teammate's
    /// older base.
    fn scopes(&self, keys: &[Key]) -> HashMap<usize, u64> {
        let (mut scopes, mut ranks) = (HashMap::new(), HashMap::new());
        for key in keys {
            scopes.entry(key.within.id()).or_insert_with(|| {
                let around = self.parsed.definitions.around(key.within.start_byte());
                let mut around = around.filter(|(extent, _)| extent.start < key.within.start_byte());
                let likeness = (around.next().map(|(_, it)| &it.definition.name), self.marks.text(key.node));
                let rank = ranks.entry(likeness).and_modify(|rank| *rank += 1).or_insert(0_u32);
                hash((likeness, *rank))
            });
        }
        scopes
    }

    fn key(&self, key: &Key, scope: u64) -> Addition {
        let (name, span) = (text::name_part(self.marks.text(key.node), false), key.node.byte_range());
        let what = if self.marks.has(key.node, "local") { What::Name } else { What::Key };
        self.addition(what, &name, &span, hash((scope, &name)), &text::whole_lines(&self.parsed.text, &span))
    }

    fn numbers(&self) -> Vec<Numbered<'a>> {
        let numbered = |&node: &Node<'a>| {
            let holder = self.marks.one(node, "number.name").unwrap_or(node);
            let (scope, value) =
                (self.named_scope(holder.start_byte())?, Number::parse(&self.marks.word_as_written(node))?);
            Some(Numbered {
                node,
                holder: self.marks.word(holder),
                series: hash((scope, value.series())),
                value,
            })
        };
        self.marks.nodes("number").iter().filter_map(numbered).collect()
    }

    fn number(&self, number: &Numbered, count: u64) -> Addition {
        let (span, written) = (number.node.byte_range(), self.marks.word_as_written(number.node));
        self.addition(What::Number, &written, &span, hash((number.series, count)), &span)
    }

    /// The numbers that this text adds. One marked `@unique` always counts. A constant's counts only if it continues a
    /// series.
    fn new_numbers(&self, is_new: impl Fn(&Addition) -> bool) -> Vec<Addition> {
        let numbers = self.numbers();
        let mut holders: HashMap<_, Vec<&str>> = HashMap::new();
        numbers
            .iter()
            .for_each(|it| holders.entry((it.series, it.value.count)).or_default().push(&it.holder));
        let mut added = Vec::new();
        for number in &numbers {
            let holders_of = |count| holders.get(&(number.series, count)).cloned().unwrap_or_default();
            let mut addition = self.number(number, number.value.count);
            if is_new(&addition)
                && (self.marks.has(number.node, "unique")
                    || continues_run(&number.holder, &number.value, holders_of))
            {
                let last =
                    (number.value.count..u64::MAX).take_while(|&count| !holders_of(count).is_empty()).last();
                let free =
                    number.value.after(last.unwrap_or(u64::MAX)).filter(|(_, it)| holders_of(*it).is_empty());
                addition.free =
                    free.map(|(text, it)| (text, self.number(number, it).fingerprint.identity)).collect();
                added.push(addition);
            }
        }
        added
    }

    /// The name of the type or module that the name at `at` belongs to. `None` inside a function.
    fn named_scope(&self, at: usize) -> Option<&'a str> {
        let mut around = self.parsed.definitions.around(at).map(|(_, defined)| defined);
        match around
            .find(|it| !it.name_span.contains(&at) && (it.has_members || namespace(it.definition.kind) == 0))
        {
            Some(outer) => outer.has_members.then_some(&outer.definition.name),
            None => Some(""),
        }
    }

    fn addition(&self, what: What, value: &str, name: &Span, identity: u64, extent: &Span) -> Addition {
        let first_lines = |nest: &Nest<Node>| -> Vec<Vec<u8>> {
            let line = |at| &self.parsed.text[text::whole_lines(&self.parsed.text, &(at..at))];
            let header = |at| line(at).split(|&byte| byte == b'{').next().unwrap_or_default();
            nest.around(name.start).map(|(span, _)| without_spaces(header(span.start))).collect()
        };
        let mut conditions = first_lines(&self.conditional);
        for (extent, outer) in self.parsed.definitions.around(name.start) {
            let attributes = self.marks.within("condition", &(extent.start..outer.name_span.start));
            conditions.extend(attributes.iter().map(|&it| without_spaces(self.marks.text(it))));
        }
        let is_conditional = !conditions.is_empty() || !self.conditions.is_empty();
        let content = || hash(without_spaces(&self.parsed.text[extent.clone()]));
        let fingerprint = Fingerprint {
            identity: hash((what, identity, first_lines(&self.apart))),
            condition: if is_conditional { hash((conditions, &self.conditions)) } else { 0 },
            content: if what != What::Number && self.redefinable.covers(name.start) { content() } else { 0 },
            spans_files: false,
        };
        Addition { what, value: value.to_owned(), site: self.site(name), fingerprint, free: Vec::new() }
    }

    fn site(&self, span: &Span) -> Site {
        let (line, column) = self.parsed.lines.position(span.start);
        Site { line, columns: column..column + span.len() as u32 }
    }
}

/// Many languages let a function, a value and a type share a name.
fn namespace(kind: Kind) -> u8 {
    match kind {
        Kind::Function | Kind::Method => 0,
        Kind::Field | Kind::Variant | Kind::Constant | Kind::Variable | Kind::Key | Kind::Column => 1,
        Kind::Macro => 2,
        Kind::Impl => 3,
        _ => 4,
    }
}

fn without_spaces(code: &[u8]) -> Vec<u8> {
    code.iter().copied().filter(|byte| !byte.is_ascii_whitespace()).collect()
}
