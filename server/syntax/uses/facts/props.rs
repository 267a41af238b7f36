//! Tags, and the props that a component asks of them.

use tree_sitter::Node;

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

    /// A tag uses each prop that it gives, and must give all that are required.
    pub(super) fn tags(&self, facts: &mut Facts) {
        let marks = self.marks;
        for &tag in marks.nodes("tag") {
            let name = marks.one(tag, "tag.name").filter(|&name| self.is_judged(name));
            let Some((name, component)) = name.and_then(|name| Some((name, self.chain(name)?))) else {
                continue;
            };
            let attributes: Vec<_> = tag.named_children(&mut tag.walk()).collect();
            let mut given = Vec::from_iter(self.language.dialect.content_prop.map(str::to_owned));
            for prop in attributes.iter().filter_map(|&attribute| marks.one(attribute, "keyword.name")) {
                self.record_extended(prop, &component, [Step::Props, Step::Name(marks.word(prop))], facts);
                given.push(marks.word(prop));
            }
            if !attributes.iter().any(|&attribute| marks.has(attribute, "spread")) {
                let usage = Step::Use(Usage::Props(given));
                self.record_extended(name, &component, [usage.clone()], facts);
                self.record_extended(name, &component, [Step::Props, usage], facts);
            }
        }
    }
}
