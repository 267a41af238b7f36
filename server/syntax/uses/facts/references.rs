//! The places where a text names something.

use std::collections::{HashMap, HashSet};

use tree_sitter::Node;

use super::chains::{Located, anonymous};
use super::{Chain, Facts, File, Reference, Root, Step, hash};
use crate::model::limits;
use crate::syntax::Kind;
use crate::syntax::text;
use crate::syntax::uses::shape::{Call, Parameters, Usage};

/// The fields by which an expression holds the one that it continues.
const LINKS: [(&str, &str); 5] = [
    ("access", "access.object"),
    ("call", "call.callee"),
    ("cast", "cast.type"),
    ("through", "through.inner"),
    ("unwrap", "unwrap.inner"),
];
/// How many bytes on each side of a reference are hashed, to tell it from others with an equal chain.
const NEAR_BYTES: usize = 120;

impl<'a> File<'a> {
    pub(super) fn references(&self, facts: &mut Facts) {
        let marks = self.marks;
        let mut outer = HashMap::new();
        for (mark, field) in LINKS {
            outer.extend(
                marks.nodes(mark).iter().filter_map(|&node| Some((marks.one(node, field)?.id(), node))),
            );
        }
        let declared = ["local", "hoisted", "access.member", "import.name", "import.alias", "never_first"];
        let mut taken: HashSet<_> =
            declared.iter().flat_map(|mark| marks.nodes(mark)).map(Node::start_byte).collect();
        let named = self.definitions.all().iter().filter(|(_, it)| it.definition.kind != Kind::Impl);
        taken.extend(named.map(|(_, it)| it.name_span.start));
        let inheriting = marks.nest("inherits_unseen");
        let is_live = |node: &&Node| self.is_judged(**node);
        for &root in ["base", "name", "self"].iter().flat_map(|mark| marks.nodes(mark)).filter(is_live) {
            let at = root.start_byte();
            let may_be_inherited = marks.has(root, "never_local") && inheriting.covers(at);
            if !self.locals.imports.covers(at) && !may_be_inherited && taken.insert(at) {
                let outwards = std::iter::successors(Some(root), |node| outer.get(&node.id()).copied());
                let outwards: Vec<_> = outwards.take(limits::NESTING_MAX).collect();
                let whole = outwards[outwards.len() - 1];
                let mut located = self.located(whole, limits::NESTING_MAX);
                if let Some((chain, sites)) = located.as_mut().filter(|_| marks.has(whole, "unit")) {
                    chain.steps.push(Step::Use(Usage::Call(Call::default())));
                    sites.push(None);
                }
                self.record(root, located, &outwards, facts);
            }
        }
        for &node in marks.nodes("import").iter().filter(is_live) {
            let chain = self.imported(node);
            let shown = marks.one(node, "import.name").unwrap_or(node);
            let sites = vec![Some(Self::site(shown)); chain.steps.len().max(1)];
            self.record(node, Some((chain, sites)), &[], facts);
        }
        for &node in marks.nodes("loaded").iter().filter(is_live) {
            let chain = Chain { root: Root::Module(marks.word(node)), steps: Vec::new() };
            self.record(node, Some((chain, vec![Some(Self::site(node))])), &[], facts);
        }
        for &node in marks.nodes("picked").iter().filter(is_live) {
            let typed = marks.one(node, "picked.type").and_then(|written| self.instance_of(written));
            if let Some(value) = typed.or_else(|| self.chain(marks.one(node, "picked.value")?).map(anonymous))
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

    /// `outwards` is an expression from its first name on. An import has none.
    fn record(&self, node: Node, located: Option<Located>, outwards: &[Node<'a>], facts: &mut Facts) {
        let Some((chain, sites)) = located.filter(|(_, sites)| sites.iter().any(Option::is_some)) else {
            return;
        };
        let at = node.start_byte();
        let owner = self.definitions.innermost(at).map(|(_, owner)| &owner.definition.name);
        let from = at.saturating_sub(NEAR_BYTES);
        let near = &self.source[from..self.source.len().min(at + NEAR_BYTES)];
        let line = near[text::whole_lines(near, &(at - from..at - from))].trim_ascii();
        let context_hashes = [hash(near), hash((owner, line)), hash(line), hash(owner)];
        facts.references.push(Reference {
            arguments: self.untyped_arguments(&chain, outwards),
            chain,
            sites,
            context_hashes,
            assumptions: self.assumptions_of(outwards),
        });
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
        let overrides = |name: &&Node| {
            let mut around = self.definitions.around(name.start_byte()).skip(1);
            self.marks.has(**name, "overriding") && around.next().is_some_and(|(outer, _)| outer == extent)
        };
        for of in self.marks.all(node, "implementation.of") {
            let Some(chain) = self.chain(of) else { continue };
            // An abstract implementation, or one whose members a macro writes, need not have every required member.
            if !self.marks.has(node, "incomplete") && inside("required").next().is_none() {
                let mut members = self.members(extent, |_| true);
                members.extend(inside("field").map(|&field| self.marks.word(field)));
                self.record_extended(of, &chain, [Step::Use(Usage::Implement { members, exact })], facts);
            }
            for &name in inside("shape").filter(|name| is_member(name) && (exact || overrides(name))) {
                let types = |takes: Parameters| takes.list.into_iter().map(|it| it.written).collect();
                let usage = self.parameters(name, Kind::Method).map(types).map(Usage::Override);
                let steps = [Step::Name(self.marks.word(name))].into_iter().chain(usage.map(Step::Use));
                self.record_extended(name, &chain, steps, facts);
            }
        }
    }

    /// Records `chain` with more steps, as if its last name were written at `node`. `Step::Props` and `Step::Owner` have
    /// no name, so the step after them gets the site.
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
        let is_unnamed = |step: &Step| matches!(step, Step::Props | Step::Owner);
        if let Some(last) =
            chain.steps.iter().rposition(|step| matches!(step, Step::Name(_)) || is_unnamed(step))
        {
            sites[last + usize::from(is_unnamed(&chain.steps[last]))] = Some(Self::site(node));
        }
        self.record(node, Some((chain, sites)), &[], facts);
    }
}
