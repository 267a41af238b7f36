//! What a function takes, and how many values it gives.

use tree_sitter::Node;

use super::File;
use crate::syntax::Kind;
use crate::syntax::text::Span;
use crate::syntax::uses::shape::{Parameter, Parameters, Receiver};

impl<'a> File<'a> {
    pub(super) fn result_count(&self, result: Node<'a>) -> u32 {
        if self.marks.has(result, "several") {
            return self.list(result).list.len() as u32;
        }
        self.marks.all(result, "tuple.element").count().max(1) as u32
    }

    /// The length of the tuple that every `return` of a function gives, or 0.
    pub(super) fn returned_count(&self, body: &Span) -> u32 {
        let function_at = |at| self.locals.functions.innermost(at).map(|(span, _)| span);
        let own = self.marks.within("return", body).iter();
        let own = own.filter(|it| function_at(it.start_byte()) == function_at(body.start));
        let mut counts = own.map(|&it| self.result_count(it));
        counts.next().filter(|&first| first > 1 && counts.all(|count| count == first)).unwrap_or(0)
    }

    pub(super) fn parameters(&self, name: Node<'a>, kind: Kind) -> Option<Parameters> {
        let has = |mark| self.marks.has(name, mark);
        let mut parameters = if has("bare") {
            Parameters::default()
        } else {
            self.list(self.marks.one(name, "shape.parameters")?)
        };
        if kind == Kind::Method && has("binds_first") && !has("static") {
            if parameters.list.first().is_some_and(|first| first.by_position) {
                parameters.list.remove(0);
            }
            parameters.receiver = if has("of_type") { Receiver::Either } else { Receiver::Instance };
        } else if has("shape.receiver") {
            parameters.receiver = Receiver::Instance;
        } else if parameters.receiver == Receiver::None && !has("needs_receiver") {
            parameters.receiver = Receiver::Either;
        }
        Some(parameters)
    }

    fn list(&self, list: Node<'a>) -> Parameters {
        let mut parameters =
            Parameters { any_positions: self.marks.has(list, "rest"), ..Parameters::default() };
        let mut by_position = true;
        for node in list.named_children(&mut list.walk()) {
            let has = |mark| self.marks.has(node, mark);
            if has("receiver") {
                parameters.receiver = Receiver::Instance;
            } else if has("rest") || has("keywords_follow") {
                parameters.any_positions |= has("rest");
                by_position = false;
            } else if has("any_keyword") {
                parameters.any_keywords = true;
            } else if has("positions_end") {
                parameters.list.iter_mut().for_each(|parameter| parameter.by_keyword = false);
            } else if has("parameter") {
                let written = self.written_at(node, "parameter.type");
                let parameter = |name: Option<Node>| Parameter {
                    name: name.map(|name| self.marks.word(name)).unwrap_or_default(),
                    written: written.clone(),
                    optional: has("optional") || name.is_some_and(|name| self.does_without(name)),
                    by_position: by_position && (has("optional") || !has("by_keyword")),
                    by_keyword: has("by_keyword") || self.language.dialect.keywords,
                };
                // One node may declare several names, or a parameter without one.
                let mut names = self.marks.all(node, "parameter.name");
                parameters.list.push(parameter(names.next()));
                parameters.list.extend(names.map(Some).map(parameter));
            }
        }
        parameters
    }

    /// Whether a function copes with a call that leaves this parameter out.
    fn does_without(&self, parameter: Node) -> bool {
        let is = |mark| {
            self.locals.scopes.innermost(parameter.start_byte()).is_some_and(|(function, _)| {
                self.marks
                    .within(mark, function)
                    .iter()
                    .any(|&it| self.marks.text(it) == self.marks.text(parameter))
            })
        };
        (self.marks.has(parameter, "lenient") && !is("needed")) || is("tested")
    }
}
