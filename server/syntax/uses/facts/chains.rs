//! Expressions and written types as chains, with locals and `self` replaced by what they stand for.

use tree_sitter::Node;

use super::locals::Binding;
use super::{Chain, Defined, File, Root, Site, Step, dotted, unqualified};
use crate::model::limits;
use crate::syntax::Kind;
use crate::syntax::uses::shape::{Call, Usage};

/// A chain with the site of each step.
pub(super) type Located = (Chain, Vec<Option<Site>>);

impl<'a> File<'a> {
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

    pub(super) fn located(&self, node: Node<'a>, fuel: usize) -> Option<Located> {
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
            let (mut chain, mut sites) =
                then(object, Step::Name(marks.word(member)), Some(Self::site(member)))?;
            // Some grammars have one node for `pool.get(1)`.
            if marks.has(node, "call.arguments") {
                chain.steps.push(Step::Use(Usage::Call(self.call(node))));
                sites.push(None);
            }
            return Some((chain, sites));
        } else if let Some(callee) = marks.one(node, "call.callee") {
            let call = Step::Use(Usage::Call(self.call(node)));
            if marks.has(callee, "base") {
                let (mut chain, mut sites) = unwritten(self.base(node, fuel / 2)?)?;
                chain.steps.push(call);
                sites.push(Some(Self::site(callee)));
                return Some((chain, sites));
            }
            return then(callee, call, marks.has(callee, "self_type").then(|| Self::site(callee)));
        } else if let Some(inner) = marks.one(node, "through.inner") {
            return self.located(inner, fuel);
        } else if let Some(inner) = marks.one(node, "unwrap.inner") {
            return then(inner, Step::Unwrap, None);
        } else if let Some(written) = marks.one(node, "cast.type") {
            return then(written, Step::Instance, None);
        }
        let substitute = if marks.has(node, "self_type") {
            self.owner(node)?
        } else if marks.has(node, "self") {
            instance(self.owner(node)?)
        } else {
            let name = marks.word(marks.one(node, "name")?);
            let binding = self.locals.binding(&name, node.start_byte());
            match if marks.has(node, "never_local") { Binding::Outer } else { binding } {
                Binding::Unknown => return None,
                Binding::Variants(import)
                    if name.starts_with(char::is_uppercase) && !self.is_qualifier(node) =>
                {
                    let mut chain = self.imported(import);
                    let mut sites = vec![None; chain.steps.len()];
                    chain.steps.push(Step::Name(name));
                    sites.push(Some(Self::site(node)));
                    return Some((chain, sites));
                }
                Binding::Outer | Binding::Variants(_) => {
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
        unwritten(substitute)
    }

    /// Whether `::` follows a name.
    fn is_qualifier(&self, name: Node) -> bool {
        self.source[name.end_byte()..].starts_with(self.language.separator.as_bytes())
    }

    /// What a variable holds, or the trait that a type parameter stands for.
    fn held_by(&self, local: Node<'a>, fuel: usize) -> Option<Chain> {
        let field = |field| self.marks.one(local, field);
        if let Some(written) = field("local.type") {
            return self.value_of(written, fuel);
        } else if let Some(bound) = field("local.bound") {
            return Some(self.located(bound, fuel)?.0);
        }
        let value_at = |name| Some(self.located(field(name)?, fuel)?.0);
        let (mut value, last) = if let Some(owner) = field("local.owner").or(field("picked.type")) {
            (self.value_of(owner, fuel)?, Some(Step::Name(self.marks.word(local))))
        } else if let Some(whole) = value_at("picked.value") {
            (whole, Some(Step::Name(self.marks.word(local))))
        } else if let Some(wrapper) = value_at("local.inside") {
            (wrapper, Some(Step::Unwrap))
        } else {
            (value_at("local.value")?, None)
        };
        value.steps.extend(last);
        // A chain of names alone may be another name for a definition, and no value.
        value.steps.iter().any(|step| !matches!(step, Step::Name(_))).then(|| anonymous(value))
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
