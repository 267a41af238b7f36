//! Tags and object literals, and the members that a function or a type asks of them.

use tree_sitter::Node;

use super::chains::anonymous;
use super::{Chain, Facts, File, Step};
use crate::syntax::uses::shape::Usage;

impl<'a> File<'a> {
    /// The type of a function's props, and the required ones if it lists them itself.
    pub(super) fn props(&self, name: Node<'a>) -> (Option<Chain>, Vec<String>) {
        let marks = self.marks;
        let list = marks.one(name, "props").or(marks.one(name, "shape.parameters")).unwrap_or(name);
        let required = marks.all(list, "props.member").filter(|&prop| !marks.has(prop, "excused"));
        let written = marks.one(list, "props.type").and_then(|written| self.instance_of(written));
        (written, required.map(|prop| marks.word(prop)).collect())
    }

    pub(super) fn tags(&self, facts: &mut Facts) {
        for &tag in self.marks.nodes("tag") {
            let name = self.marks.one(tag, "tag.name").filter(|&name| self.is_judged(name));
            if let Some((name, component)) = name.and_then(|name| Some((name, self.chain(name)?))) {
                let content = Vec::from_iter(self.language.dialect.content_prop.map(str::to_owned));
                self.members_given(tag, name, &component, &[Step::Props], content, facts);
            }
        }
    }

    /// An object literal is checked against its written type, or against the first parameter of the function that it is
    /// passed to.
    pub(super) fn object_literals(&self, facts: &mut Facts) {
        let marks = self.marks;
        for &object in marks.nodes("object").iter().filter(|&&it| self.is_judged(it)) {
            let returning = self
                .locals
                .functions
                .innermost(object.start_byte())
                .filter(|_| marks.has(object, "returned"));
            let written =
                marks.one(object, "object.type").or_else(|| marks.one(returning?.1, "function.type"));
            let opening = object.child(0).unwrap_or(object);
            if let Some(value) = written.and_then(|written| self.instance_of(written)) {
                self.members_given(object, opening, &value, &[], Vec::new(), facts);
            } else if let Some(callee) = marks.one(object, "object.callee").and_then(|it| self.chain(it)) {
                self.members_given(object, opening, &anonymous(callee), &[Step::Props], Vec::new(), facts);
            }
        }
    }

    /// Records a tag or an object literal as a use of each member that it gives, and as a use that must give all
    /// required members. `to_type` has the steps from `target` to the type that declares them.
    fn members_given(
        &self,
        list: Node<'a>,
        shown_at: Node<'a>,
        target: &Chain,
        to_type: &[Step],
        mut given: Vec<String>,
        facts: &mut Facts,
    ) {
        let marks = self.marks;
        let then = |step| to_type.iter().cloned().chain([step]);
        let members: Vec<_> = list.named_children(&mut list.walk()).collect();
        for name in members.iter().filter_map(|&member| marks.one(member, "keyword.name")) {
            self.record_extended(name, target, then(Step::Name(marks.word(name))), facts);
            given.push(marks.word(name));
        }
        if !members.iter().any(|&member| marks.has(member, "spread")) {
            let usage = Step::Use(Usage::Props(given));
            if !to_type.is_empty() {
                self.record_extended(shown_at, target, [usage.clone()], facts);
            }
            self.record_extended(shown_at, target, then(usage), facts);
        }
    }
}
