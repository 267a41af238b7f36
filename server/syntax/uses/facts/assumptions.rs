//! What a line assumes about the function around it: which names are its locals, their types, and the type of its
//! result. Another lane may change any of these, and git still merges the line in.
//!
//! An assumption is a hash of the function's name and the local's, so no local is named in a summary.

use tree_sitter::Node;

use super::{Facts, File, hash};
use crate::syntax::Kind;
use crate::syntax::uses::shape::Type;

/// Used in place of a local's name for the assumption that a function's result has its written type.
const RESULT: &str = "";
/// The fields of a local that may give its type, in order of precedence.
const TYPED_BY: [&str; 6] =
    ["local.type", "local.owner", "picked.type", "picked.value", "local.inside", "local.value"];

impl<'a> File<'a> {
    pub(super) fn assumptions(&self, facts: &mut Facts) {
        let marks = self.marks;
        let all = self.definitions.all().iter().map(|(_, it)| &it.definition);
        let functions = all.filter(|it| matches!(it.kind, Kind::Function | Kind::Method));
        let names = functions.map(|it| it.name.clone()).chain([String::new()]);
        facts.assumptions.extend(names.map(|name| (name, Default::default())));

        let locals = self.locals.all().map(|(name, local)| {
            let declared = TYPED_BY.iter().find_map(|field| marks.one(local, field));
            (name, local, declared.map(|it| marks.one(it, "call.callee").unwrap_or(it)))
        });
        let results = marks.nodes("function.type").iter().map(|&written| (RESULT, written, Some(written)));
        for (name, node, declared) in locals.chain(results) {
            let assumption = (self.assumption(node, name), hash(declared.map(|it| marks.text(it))));
            facts.assumptions.entry(self.function_at(node).to_owned()).or_default().insert(assumption);
        }
    }

    /// The assumptions of an expression: its first name, the typed locals that its calls pass, and the function's
    /// result type if a call is returned. `outwards` has its nodes from the first name outwards.
    pub(super) fn assumptions_of(&self, outwards: &[Node<'a>]) -> Vec<u64> {
        let marks = self.marks;
        let Some(&root) = outwards.first().filter(|root| self.locals.scopes.covers(root.start_byte())) else {
            return Vec::new();
        };
        let mut names = vec![marks.word(root)];
        for &call in outwards.iter().filter(|&&node| marks.has(node, "call")) {
            let list = marks.one(call, "call.arguments").unwrap_or(call);
            for argument in list.named_children(&mut list.walk()) {
                let value = marks.one(argument, "keyword.value").unwrap_or(argument);
                names.extend((self.variable_type(value) != Type::default()).then(|| marks.word(value)));
            }
            let assigned = marks.one(call, "expected.variable");
            let assigned = assigned.filter(|&it| self.variable_type(it) != Type::default());
            names.extend(assigned.map(|it| marks.word(it)));
            names.extend(marks.has(call, "returned").then(|| RESULT.to_owned()));
        }
        names.iter().map(|name| self.assumption(root, name)).collect()
    }

    /// The assumption that the first name in an expression keeps its meaning.
    pub(super) fn first_name_assumption(&self, value: Node) -> Option<u64> {
        let first = self.marks.within("name", &value.byte_range()).first();
        first.map(|&name| self.assumption(name, &self.marks.word(name)))
    }

    /// The assumption that `name` keeps its meaning in the function around `node`.
    fn assumption(&self, node: Node, name: &str) -> u64 {
        hash((self.function_at(node), name))
    }

    pub(super) fn function_at(&self, node: Node) -> &str {
        self.definitions.innermost(node.start_byte()).map_or("", |(_, it)| &it.definition.name)
    }
}
