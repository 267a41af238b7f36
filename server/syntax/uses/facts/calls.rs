//! The arguments that a call passes, and the result that it expects.

use tree_sitter::Node;

use super::chains::anonymous;
use super::locals::Binding;
use super::{Argument, Chain, File, Step};
use crate::syntax::uses::shape::{Call, Type, Usage};

const LITERALS: [&str; 6] = ["int", "float", "bool", "char", "string", "none"];

/// The values that a call passes, where they can be told.
#[derive(Default)]
struct Arguments<'a> {
    positions: Vec<Option<Node<'a>>>,
    keywords: Vec<(Node<'a>, Option<Node<'a>>)>,
    spreads: bool,
}

impl<'a> File<'a> {
    pub(super) fn call(&self, node: Node<'a>) -> Call {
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
        let assigned = || marks.one(node, "expected.variable").map(|name| self.variable_type(name));
        let Arguments { positions, keywords, spreads } = self.arguments(node);
        let type_of = |value: Option<Node>| value.map(|value| self.type_of(value)).unwrap_or_default();
        Call {
            positions: positions.into_iter().map(type_of).collect(),
            keywords: keywords.into_iter().map(|(name, value)| (marks.word(name), type_of(value))).collect(),
            spreads,
            expects: expected.map(|written| self.written(written)).or_else(assigned).unwrap_or_default(),
            targets: targets.or_else(|| of_function("function.results").map(|it| self.result_count(it))),
            awaited: (marks.has(node, "awaited") || marks.has(node, "unawaited"))
                .then(|| marks.has(node, "awaited")),
        }
    }

    fn arguments(&self, call: Node<'a>) -> Arguments<'a> {
        let (marks, mut found) = (self.marks, Arguments::default());
        let (list, callee) =
            (marks.one(call, "call.arguments").unwrap_or(call), marks.one(call, "call.callee"));
        for argument in list.children(&mut list.walk()) {
            let is_argument = argument.is_named() && !argument.is_extra() && !marks.has(argument, "opaque");
            if marks.has(argument, "spread") {
                found.spreads = true;
            } else if let Some(name) = marks.one(argument, "keyword.name") {
                found.keywords.push((name, marks.one(argument, "keyword.value")));
            } else if (is_argument && Some(argument) != callee) || marks.has(argument, "argument") {
                // After a spread, nobody knows which position this is.
                found.positions.push((!found.spreads).then_some(argument));
            }
        }
        found
    }

    /// The arguments of an expression's calls that have no written type. `outwards` has the expression's nodes from its
    /// first name on.
    pub(super) fn untyped_arguments(&self, chain: &Chain, outwards: &[Node<'a>]) -> Vec<Argument> {
        let is_call = |node: &&Node| self.language.dialect.is_nominal && self.marks.has(**node, "call");
        let steps = chain.steps.iter().enumerate().rev().filter_map(|(step, action)| match action {
            Step::Use(Usage::Call(call)) => Some((step, call)),
            _ => None,
        });
        let mut found = Vec::new();
        for (&node, (step, call)) in outwards.iter().rev().filter(is_call).zip(steps) {
            let Arguments { positions, keywords, .. } = self.arguments(node);
            let values = positions.into_iter().chain(keywords.into_iter().map(|(_, value)| value));
            let types = call.positions.iter().chain(call.keywords.iter().map(|(_, given)| given));
            for (index, (value, given)) in values.zip(types).enumerate() {
                let value = value.filter(|_| given.0.iter().all(|name| name == "&"));
                if let Some((value, chain)) = value.and_then(|value| Some((value, self.chain(value)?))) {
                    let assumption = self.first_name_assumption(value);
                    found.push(Argument { step, index, chain: anonymous(chain), assumption });
                }
            }
        }
        found
    }

    /// The type of a literal, or of a local that is declared with one.
    fn type_of(&self, value: Node) -> Type {
        if self.marks.has(value, "reference") {
            return Type(vec!["&".to_owned()]);
        }
        let value = self.marks.one(value, "through.inner").unwrap_or(value);
        if let Some(literal) = LITERALS.iter().find(|literal| self.marks.has(value, literal)) {
            return Type(vec![format!("{{{literal}}}")]);
        }
        self.marks.one(value, "literal.type").map_or_else(|| self.variable_type(value), |it| self.written(it))
    }

    pub(super) fn variable_type(&self, value: Node) -> Type {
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
