//! Expressions that name something, with locals and `self` replaced by what they stand for.

use std::collections::{HashMap, HashSet};

use tree_sitter::Node;

use super::locals::Binding;
use super::{Chain, Defined, Facts, File, Reference, Root, Site, Step, dotted, hash, unqualified};
use crate::model::limits;
use crate::syntax::Kind;
use crate::syntax::text;
use crate::syntax::uses::shape::{Call, Parameters, Type, Usage};

/// A chain with the site of each step.
type Located = (Chain, Vec<Option<Site>>);

/// The fields by which an expression holds the one that it continues.
const LINKS: [(&str, &str); 3] =
    [("access", "access.object"), ("call", "call.callee"), ("through", "through.inner")];
/// How much text on each side tells a reference from its twins.
const NEAR_BYTES: usize = 120;
const LITERALS: [&str; 6] = ["int", "float", "bool", "char", "string", "none"];

impl<'a> File<'a> {
    pub(super) fn references(&self, facts: &mut Facts) {
        let marks = self.marks;
        let mut outer = HashMap::new();
        for (mark, field) in LINKS {
            outer.extend(
                marks.nodes(mark).iter().filter_map(|&node| Some((marks.one(node, field)?.id(), node))),
            );
        }
        let declared = ["local", "hoisted", "access.member", "import.name", "import.alias"];
        let mut taken: HashSet<_> =
            declared.iter().flat_map(|mark| marks.nodes(mark)).map(Node::start_byte).collect();
        let named = self.definitions.all().iter().filter(|(_, it)| it.definition.kind != Kind::Impl);
        taken.extend(named.map(|(_, it)| it.name_span.start));
        let opaque = marks.nest("opaque");
        for &root in marks.nodes("name").iter().chain(marks.nodes("self")) {
            let at = root.start_byte();
            let is_code = !opaque.covers(at) && !self.locals.imports.covers(at);
            if is_code && taken.insert(at) {
                let whole = std::iter::successors(Some(root), |node| outer.get(&node.id()).copied());
                let whole = whole.take(limits::NESTING_MAX).last().unwrap_or(root);
                self.record(root, self.located(whole, limits::NESTING_MAX), facts);
            }
        }
        for &node in marks.nodes("import") {
            let chain = self.imported(node);
            let shown = marks.one(node, "import.name").unwrap_or(node);
            let sites = vec![Some(Self::site(shown)); chain.steps.len().max(1)];
            self.record(node, Some((chain, sites)), facts);
        }
        marks.nodes("implementation").iter().for_each(|&node| self.implementation(node, facts));
    }

    fn record(&self, node: Node, located: Option<Located>, facts: &mut Facts) {
        let Some((chain, sites)) = located.filter(|(_, sites)| sites.iter().any(Option::is_some)) else {
            return;
        };
        let at = node.start_byte();
        let owner = self.definitions.innermost(at).map(|(_, owner)| &owner.definition.name);
        let from = at.saturating_sub(NEAR_BYTES);
        let near = &self.source[from..self.source.len().min(at + NEAR_BYTES)];
        let line = near[text::whole_lines(near, &(at - from..at - from))].trim_ascii();
        let prints = [hash(near), hash((owner, line)), hash(line), hash(owner)];
        facts.references.push(Reference { chain, sites, prints });
    }

    /// An implementation uses the trait as a whole, and each of its methods uses the trait's.
    fn implementation(&self, node: Node<'a>, facts: &mut Facts) {
        let exact = self.marks.has(node, "exact");
        let Some((extent, _)) = self.definitions.innermost(node.start_byte()) else { return };
        // One that is local to a function is no definition of the file.
        if extent.end + 1 < text::end_of(self.source, node) || self.locals.scopes.covers(node.start_byte()) {
            return;
        }
        let inside = |mark| self.marks.nodes(mark).iter().filter(|node| extent.contains(&node.start_byte()));
        let is_member = |name: &&Node| {
            let own = self.definitions.innermost(name.start_byte());
            own.is_some_and(|(_, own)| own.name_span.start == name.start_byte())
        };
        for of in self.marks.all(node, "implementation.of") {
            let Some(chain) = self.chain(of) else { continue };
            // One that leaves members to its own heirs, or has a macro write them, promises nothing.
            if !self.marks.has(node, "incomplete") && inside("required").next().is_none() {
                let mut members = self.members(extent, |_| true);
                members.extend(inside("field").map(|&field| self.marks.word(field)));
                self.record_extended(of, &chain, [Step::Use(Usage::Implement { members, exact })], facts);
            }
            for &name in inside("shape").filter(|name| exact && is_member(name)) {
                let types = |takes: Parameters| takes.list.into_iter().map(|it| it.written).collect();
                let usage = self.parameters(name, Kind::Method).map(types).map(Usage::Override);
                let steps = [Step::Name(self.marks.word(name))].into_iter().chain(usage.map(Step::Use));
                self.record_extended(name, &chain, steps, facts);
            }
        }
    }

    /// Records `chain` with more steps, as if its last name were written at `node`.
    fn record_extended(
        &self,
        node: Node,
        chain: &Chain,
        steps: impl IntoIterator<Item = Step>,
        facts: &mut Facts,
    ) {
        let mut chain = chain.clone();
        chain.steps.extend(steps);
        let mut sites = vec![None; chain.steps.len()];
        if let Some(last) = chain.steps.iter().rposition(|step| matches!(step, Step::Name(_))) {
            sites[last] = Some(Self::site(node));
        }
        self.record(node, Some((chain, sites)), facts);
    }

    pub(super) fn chain(&self, node: Node<'a>) -> Option<Chain> {
        self.located(node, limits::NESTING_MAX).map(|(chain, _)| chain)
    }

    /// A value of a written type.
    pub(super) fn instance_of(&self, written: Node<'a>) -> Option<Chain> {
        self.chain(written).map(instance)
    }

    /// The type whose method a node stands in.
    pub(super) fn owner(&self, node: Node) -> Option<Chain> {
        let &(_, owner) = self.locals.owners.innermost(node.start_byte())?;
        let name = self
            .marks
            .one(owner, "owner.type")
            .filter(|name| !name.byte_range().contains(&node.start_byte()))?;
        match self.definitions.innermost(name.start_byte()) {
            Some((_, Defined { definition, name_span }))
                if *name_span == name.byte_range() && definition.kind != Kind::Impl =>
            {
                let name = dotted(definition);
                let (namespace, name) = unqualified(&name);
                Some(Chain {
                    root: Root::Within(namespace.to_owned()),
                    steps: vec![Step::Name(name.to_owned())],
                })
            }
            _ => self.chain(name),
        }
    }

    fn located(&self, node: Node<'a>, fuel: usize) -> Option<Located> {
        let (marks, fuel) = (self.marks, fuel.checked_sub(1)?);
        let then = |inner, step, site| {
            let (mut chain, mut sites) = self.located(inner, fuel)?;
            chain.steps.push(step);
            sites.push(site);
            Some((chain, sites))
        };
        if let Some(object) = marks.one(node, "access.object") {
            let member = marks.one(node, "access.member")?;
            return then(object, Step::Name(marks.word(member)), Some(Self::site(member)));
        } else if let Some(callee) = marks.one(node, "call.callee") {
            let site = marks.has(callee, "self_type").then(|| Self::site(callee));
            return then(callee, Step::Use(Usage::Call(self.call(node, callee))), site);
        } else if let Some(inner) = marks.one(node, "through.inner") {
            return self.located(inner, fuel);
        }
        let stand_in = if marks.has(node, "self") {
            instance(self.owner(node)?)
        } else if marks.has(node, "self_type") {
            self.owner(node)?
        } else {
            let name = marks.word(marks.one(node, "name")?);
            match self.locals.binding(&name, node.start_byte()) {
                Binding::Unknown => return None,
                Binding::Outer => {
                    let chain =
                        Chain { root: Root::Within(self.namespace(node)), steps: vec![Step::Name(name)] };
                    return Some((chain, vec![Some(Self::site(node))]));
                }
                Binding::Local(import) if marks.has(import, "import") => {
                    let chain = self.imported(import);
                    let mut sites = vec![None; chain.steps.len()];
                    sites.last_mut().into_iter().for_each(|last| *last = Some(Self::site(node)));
                    return Some((chain, sites));
                }
                Binding::Local(local) => match marks.one(local, "local.type") {
                    Some(written) => instance(self.located(written, fuel / 2)?.0),
                    // Only a call's result is followed: it is a value, whatever is done to the variable.
                    None => Some(self.located(marks.one(local, "local.value")?, fuel / 2)?.0)
                        .filter(|value| matches!(value.steps.last(), Some(Step::Use(_))))
                        .map(anonymous)?,
                },
            }
        };
        let sites = vec![None; stand_in.steps.len()];
        Some((stand_in, sites))
    }

    fn call(&self, node: Node<'a>, callee: Node<'a>) -> Call {
        let marks = self.marks;
        let mut call = Call {
            expects: self.written_at(node, "expected.type"),
            targets: marks.one(node, "expected.targets").map(|list| {
                list.named_children(&mut list.walk()).filter(|target| !target.is_extra()).count() as u32
            }),
            ..Call::default()
        };
        let list = marks.one(node, "call.arguments").unwrap_or(node);
        for argument in list.children(&mut list.walk()) {
            let is_argument = argument.is_named() && !argument.is_extra() && !marks.has(argument, "opaque");
            if marks.has(argument, "spread") {
                call.spreads = true;
            } else if let Some(name) = marks.one(argument, "keyword.name") {
                let value = marks.one(argument, "keyword.value");
                call.keywords
                    .push((marks.word(name), value.map(|value| self.type_of(value)).unwrap_or_default()));
            } else if (is_argument && argument != callee) || marks.has(argument, "argument") {
                // After a spread, nobody knows which position this is.
                call.positions.push(if call.spreads { Type::default() } else { self.type_of(argument) });
            }
        }
        call
    }

    /// The type of a literal, or of a local that is declared with one.
    fn type_of(&self, value: Node) -> Type {
        if let Some(literal) = LITERALS.iter().find(|literal| self.marks.has(value, literal)) {
            return Type(vec![format!("{{{literal}}}")]);
        } else if self.marks.has(value, "reference") {
            return Type(vec!["&".to_owned()]);
        }
        let name = self.marks.one(value, "name").map(|name| self.marks.word(name)).unwrap_or_default();
        match self.locals.binding(&name, value.start_byte()) {
            Binding::Local(local) => self.written_at(local, "local.type"),
            _ => Type::default(),
        }
    }
}

fn instance(mut chain: Chain) -> Chain {
    chain.steps.push(Step::Instance);
    chain
}

/// Forgets the arguments, so that changing them does not make every later use of the variable new.
fn anonymous(mut chain: Chain) -> Chain {
    for step in chain.steps.iter_mut().filter(|step| matches!(step, Step::Use(_))) {
        *step = Step::Use(Usage::Call(Call::default()));
    }
    chain
}
