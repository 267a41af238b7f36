//! Fields that no outline shows: those that an assignment makes, and the keys of an object.

use std::collections::{HashMap, HashSet};

use tree_sitter::Node;

use super::chains::anonymous;
use super::{Chain, Facts, File, Item, Root, Step, dotted, qualified};
use crate::syntax::{Definition, Kind, text};

impl<'a> File<'a> {
    /// A field that is no symbol.
    fn field(&self, node: Node<'a>, name: &str) -> Item {
        let site = Self::site(node);
        let definition = Definition {
            name: name.to_owned(),
            kind: Kind::Field,
            lines: site.line..site.line + 1,
            name_line: site.line,
            name_columns: site.columns,
            signature: self.marks.word(node),
        };
        self.item(&definition, None, node.end_byte()..text::whole_lines(self.source, &node.byte_range()).end)
    }

    /// The keys of the object that a variable holds.
    pub(super) fn object_keys(&self, facts: &mut Facts) {
        for &node in self.marks.nodes("key").iter().filter(|it| !self.locals.scopes.covers(it.start_byte())) {
            if let Some((_, owner)) =
                self.definitions.innermost(node.start_byte()).filter(|(_, it)| it.has_members)
            {
                let name = qualified(&dotted(&owner.definition), &self.marks.word(node));
                facts.items.entry(name.clone()).or_insert_with(|| vec![self.field(node, &name)]);
            }
        }
    }

    /// Fields that a method makes by assigning to them.
    pub(super) fn assigned_fields(&self, facts: &mut Facts) {
        // For each field that only assignments make: the values that they give it.
        let mut values: HashMap<String, HashSet<Option<Chain>>> = HashMap::new();
        for &node in self.marks.nodes("field") {
            let Some(Chain { root: Root::Within(namespace), steps }) = self.owner(node) else { continue };
            let [Step::Name(owner)] = &steps[..] else { continue };
            let field = self.marks.word(node);
            let name = qualified(&qualified(&namespace, owner), &field);
            let yields = self.marks.one(node, "field.type").and_then(|written| self.instance_of(written));
            if !facts.items.contains_key(&name) {
                values.extend(yields.is_none().then(|| (name.clone(), HashSet::new())));
                let item = Item { yields, ..self.field(node, &name) };
                facts.items.insert(name.clone(), vec![item]);
            }
            if let Some(values) = values.get_mut(&name) {
                let value = self.marks.one(node, "field.value");
                if !value.is_some_and(|value| self.marks.has(value, "none")) {
                    values.insert(value.and_then(|value| self.chain(value)).map(anonymous));
                }
            }
        }
        for (name, values) in values.into_iter().filter(|(_, values)| values.len() == 1) {
            facts.items.entry(name).and_modify(|items| items[0].yields = values.into_iter().flatten().next());
        }
    }
}
