//! Expressions that name something, with locals and `self` replaced by what they stand for.

use std::collections::{HashMap, HashSet};

use tree_sitter::Node;

use super::locals::Binding;
use super::premises::RESULT;
use super::{Chain, Defined, Facts, File, Reference, Root, Site, Step, dotted, hash, unqualified};
use crate::model::limits;
use crate::syntax::Kind;
use crate::syntax::text;
use crate::syntax::uses::shape::{Call, Parameters, Type, Usage};

/// A chain with the site of each step.
type Located = (Chain, Vec<Option<Site>>);

/// The fields by which an expression holds the one that it continues.
const LINKS: [(&str, &str); 4] = [
    ("access", "access.object"),
    ("call", "call.callee"),
    ("through", "through.inner"),
    ("unwrap", "unwrap.inner"),
];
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
        let is_live = |node: &&Node| self.is_judged(**node);
        for &root in ["base", "name", "self"].iter().flat_map(|mark| marks.nodes(mark)).filter(is_live) {
            let at = root.start_byte();
            if !self.locals.imports.covers(at) && taken.insert(at) {
                let outwards = std::iter::successors(Some(root), |node| outer.get(&node.id()).copied());
                let outwards: Vec<_> = outwards.take(limits::NESTING_MAX).collect();
                let whole = outwards[outwards.len() - 1];
                let mut located = self.located(whole, limits::NESTING_MAX);
                if let Some((chain, sites)) = located.as_mut().filter(|_| marks.has(whole, "unit")) {
                    chain.steps.push(Step::Use(Usage::Call(Call::default())));
                    sites.push(None);
                }
                self.record(root, located, self.premises_of(&outwards), facts);
            }
        }
        for &node in marks.nodes("import").iter().filter(is_live) {
            let chain = self.imported(node);
            let shown = marks.one(node, "import.name").unwrap_or(node);
            let sites = vec![Some(Self::site(shown)); chain.steps.len().max(1)];
            self.record(node, Some((chain, sites)), Vec::new(), facts);
        }
        for &node in marks.nodes("loaded").iter().filter(is_live) {
            let chain = Chain { root: Root::Module(marks.word(node)), steps: Vec::new() };
            self.record(node, Some((chain, vec![Some(Self::site(node))])), Vec::new(), facts);
        }
        for &node in marks.nodes("picked").iter().filter(is_live) {
            if let Some(value) = marks.one(node, "picked.type").and_then(|written| self.instance_of(written))
            {
                self.record_extended(node, &value, [Step::Name(marks.word(node))], facts);
            }
        }
        marks.nodes("implementation").iter().for_each(|&node| self.implementation(node, facts));
    }

    pub(super) fn is_judged(&self, node: Node) -> bool {
        let is_excused = |comment: &Node| comment.end_position().row + 1 == node.start_position().row;
        !self.locals.opaque.covers(node.start_byte())
            && !self.marks.within("excuse", &(0..node.start_byte())).last().is_some_and(is_excused)
    }

    /// An expression, given from its first name outwards, rests on that name and on what its calls take and give.
    fn premises_of(&self, outwards: &[Node<'a>]) -> Vec<u64> {
        let (marks, root) = (self.marks, outwards[0]);
        if !self.locals.scopes.covers(root.start_byte()) {
            return Vec::new();
        }
        let mut names = vec![marks.word(root)];
        for &call in outwards.iter().filter(|&&node| marks.has(node, "call")) {
            let list = marks.one(call, "call.arguments").unwrap_or(call);
            for argument in list.named_children(&mut list.walk()) {
                let value = marks.one(argument, "keyword.value").unwrap_or(argument);
                names.extend((self.variable_type(value) != Type::default()).then(|| marks.word(value)));
            }
            names.extend(marks.has(call, "returned").then(|| RESULT.to_owned()));
        }
        names.iter().map(|name| self.premise(root, name)).collect()
    }

    fn record(&self, node: Node, located: Option<Located>, premises: Vec<u64>, facts: &mut Facts) {
        let Some((chain, sites)) = located.filter(|(_, sites)| sites.iter().any(Option::is_some)) else {
            return;
        };
        let at = node.start_byte();
        let owner = self.definitions.innermost(at).map(|(_, owner)| &owner.definition.name);
        let from = at.saturating_sub(NEAR_BYTES);
        let near = &self.source[from..self.source.len().min(at + NEAR_BYTES)];
        let line = near[text::whole_lines(near, &(at - from..at - from))].trim_ascii();
        let prints = [hash(near), hash((owner, line)), hash(line), hash(owner)];
        facts.references.push(Reference { chain, sites, prints, premises });
    }

    /// An implementation uses the trait as a whole, and each of its methods uses the trait's.
    fn implementation(&self, node: Node<'a>, facts: &mut Facts) {
        let exact = self.marks.has(node, "exact");
        let Some((extent, _)) = self.definitions.innermost(node.start_byte()) else { return };
        // One that is local to a function is no definition of the file.
        if extent.end + 1 < text::end_of(self.source, node) || self.locals.scopes.covers(node.start_byte()) {
            return;
        }
        let inside = |mark| self.marks.within(mark, extent).iter();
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

    /// Records `chain` with more steps, as if its last name were written at `node`. Props have no name, so
    /// their use is.
    pub(super) fn record_extended(
        &self,
        node: Node,
        chain: &Chain,
        steps: impl IntoIterator<Item = Step>,
        facts: &mut Facts,
    ) {
        let mut chain = chain.clone();
        chain.steps.extend(steps);
        let mut sites = vec![None; chain.steps.len()];
        if let Some(last) = chain.steps.iter().rposition(|step| matches!(step, Step::Name(_) | Step::Props)) {
            sites[last + usize::from(chain.steps[last] == Step::Props)] = Some(Self::site(node));
        }
        self.record(node, Some((chain, sites)), Vec::new(), facts);
    }

    pub(super) fn chain(&self, node: Node<'a>) -> Option<Chain> {
        self.located(node, limits::NESTING_MAX).map(|(chain, _)| chain)
    }

    /// A value of a written type.
    pub(super) fn instance_of(&self, written: Node<'a>) -> Option<Chain> {
        self.value_of(written, limits::NESTING_MAX)
    }

    fn value_of(&self, written: Node<'a>, fuel: usize) -> Option<Chain> {
        let (inner, fuel) = (|field| self.marks.one(written, field), fuel.checked_sub(1)?);
        if let Some(wrapped) = inner("wrapper.inner") {
            let mut chain = self.value_of(wrapped, fuel)?;
            chain.steps.push(Step::Wrap);
            return Some(chain);
        }
        match inner("holder.inner").or_else(|| inner("through.inner")) {
            Some(held) => self.value_of(held, fuel),
            None => Some(instance(self.located(written, fuel)?.0)),
        }
    }

    /// The only class that the class around a node inherits from.
    fn base(&self, node: Node, fuel: usize) -> Option<Chain> {
        let &(_, owner) = self.locals.owners.innermost(node.start_byte())?;
        let mut bases = self.marks.all(self.marks.one(owner, "owner.type")?, "shape.base");
        Some(self.located(bases.next().filter(|_| bases.next().is_none())?, fuel)?.0)
    }

    /// The type whose method a node stands in.
    pub(super) fn owner(&self, node: Node) -> Option<Chain> {
        let &(_, owner) = self.locals.owners.innermost(node.start_byte())?;
        let name = self
            .marks
            .one(owner, "owner.type")
            .filter(|name| !name.byte_range().contains(&node.start_byte()))?;
        match self.definitions.innermost(name.start_byte()) {
            Some((_, Defined { definition, name_span, .. }))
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
        let unwritten = |chain: Chain| {
            let sites = vec![None; chain.steps.len()];
            Some((chain, sites))
        };
        if marks.has(node, "base") {
            return unwritten(instance(self.base(node, fuel / 2)?));
        } else if let Some(object) = marks.one(node, "access.object") {
            let member = marks.one(node, "access.member")?;
            return then(object, Step::Name(marks.word(member)), Some(Self::site(member)));
        } else if let Some(callee) = marks.one(node, "call.callee") {
            let call = Step::Use(Usage::Call(self.call(node, callee)));
            if marks.has(callee, "base") {
                let (mut chain, mut sites) = unwritten(self.base(node, fuel / 2)?)?;
                chain.steps.push(call);
                sites.push(Some(Self::site(callee)));
                return Some((chain, sites));
            }
            return then(callee, call, marks.has(callee, "self_type").then(|| Self::site(callee)));
        } else if let Some(inner) = marks.one(node, "unwrap.inner") {
            return then(inner, Step::Unwrap, None);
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
                Binding::Local(import) | Binding::Reassigned(import) if marks.has(import, "import") => {
                    let chain = self.imported(import);
                    let mut sites = vec![None; chain.steps.len()];
                    sites.last_mut().into_iter().for_each(|last| *last = Some(Self::site(node)));
                    return Some((chain, sites));
                }
                Binding::Local(local) | Binding::Reassigned(local) => self.held_by(local, fuel / 2)?,
            }
        };
        unwritten(stand_in)
    }

    /// What a variable holds, or the trait that a type parameter stands for.
    fn held_by(&self, local: Node<'a>, fuel: usize) -> Option<Chain> {
        let field = |field| self.marks.one(local, field);
        if let Some(written) = field("local.type") {
            return self.value_of(written, fuel);
        } else if let Some(bound) = field("local.bound") {
            return Some(self.located(bound, fuel)?.0);
        }
        // Only a call's result is followed: it is a value, whatever is done to the variable.
        let (value, _) = self.located(field("local.value")?, fuel)?;
        matches!(value.steps.last(), Some(Step::Use(_) | Step::Unwrap)).then(|| anonymous(value))
    }

    fn call(&self, node: Node<'a>, callee: Node<'a>) -> Call {
        let marks = self.marks;
        if self.locals.failing.covers(node.start_byte()) {
            return Call { spreads: true, ..Call::default() };
        }
        let returning =
            self.locals.functions.innermost(node.start_byte()).filter(|_| marks.has(node, "returned"));
        let of_function = |field| marks.one(returning?.1, field);
        let expected = marks.one(node, "expected.type").or_else(|| of_function("function.type"));
        let targets = marks.one(node, "expected.targets").map(|list| {
            list.named_children(&mut list.walk()).filter(|target| !target.is_extra()).count() as u32
        });
        let mut call = Call {
            expects: expected.map(|written| self.written(written)).unwrap_or_default(),
            targets: targets.or_else(|| of_function("function.results").map(|it| self.result_count(it))),
            awaited: (marks.has(node, "awaited") || marks.has(node, "unawaited"))
                .then(|| marks.has(node, "awaited")),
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
        self.variable_type(value)
    }

    fn variable_type(&self, value: Node) -> Type {
        match self
            .marks
            .one(value, "name")
            .map(|name| self.locals.binding(&self.marks.word(name), value.start_byte()))
        {
            Some(Binding::Local(local)) => self.written_at(local, "local.type"),
            _ => Type::default(),
        }
    }
}

fn instance(mut chain: Chain) -> Chain {
    chain.steps.push(Step::Instance);
    chain
}

/// Forgets the arguments, so that changing them does not make every later use of the variable new.
pub(super) fn anonymous(mut chain: Chain) -> Chain {
    for step in chain.steps.iter_mut().filter(|step| matches!(step, Step::Use(_))) {
        *step = Step::Use(Usage::Call(Call::default()));
    }
    chain
}
