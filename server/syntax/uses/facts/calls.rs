//! The arguments that a call passes, and the result that it expects.

use tree_sitter::Node;

use super::File;
use super::locals::Binding;
use crate::syntax::uses::shape::{Call, Type};

const LITERALS: [&str; 6] = ["int", "float", "bool", "char", "string", "none"];

impl<'a> File<'a> {
    pub(super) fn call(&self, node: Node<'a>, callee: Node<'a>) -> Call {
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
        let value = self.marks.one(value, "through.inner").unwrap_or(value);
        if let Some(literal) = LITERALS.iter().find(|literal| self.marks.has(value, literal)) {
            return Type(vec![format!("{{{literal}}}")]);
        } else if self.marks.has(value, "reference") {
            return Type(vec!["&".to_owned()]);
        }
        self.variable_type(value)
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
