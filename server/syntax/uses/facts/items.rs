//! Definitions with their shapes: parameters, results, bases and required members.

use std::collections::{HashMap, HashSet};

use tree_sitter::Node;

use super::chains::anonymous;
use super::locals::Binding;
use super::{
    Base, Chain, Defined, Facts, File, Item, Root, Step, dotted, hash, hash_of_any, qualified, unqualified,
};
use crate::model::Symbol;
use crate::syntax::text::{self, Span};
use crate::syntax::uses::shape::{Shape, Type};
use crate::syntax::{Definition, Kind};

/// A suffix for a field's name, in a language where a field and a method may have the same name.
pub const FIELD: &str = "#";

impl<'a> File<'a> {
    pub(super) fn items(&self, facts: &mut Facts) {
        let marked = ["shape", "required", "only_default", "submodule", "dynamic", "property"];
        let names: HashMap<_, _> = marked
            .iter()
            .flat_map(|mark| self.marks.nodes(mark))
            .map(|&node| (node.start_byte(), node))
            .collect();
        let handed_out =
            self.marks.nodes("import.name").iter().filter(|&&it| !self.marks.has(it, "only_default"));
        let handed_out: HashSet<_> = handed_out.map(|&name| self.marks.word(name)).collect();
        let (exact, exported) = (self.marks.nest("exact"), self.marks.nest("exported"));
        let is_required = |name: &Span| {
            let node = names.get(&name.start);
            node.is_some_and(|&node| self.marks.has(node, "required") && !self.marks.has(node, "excused"))
        };
        for (extent, Defined { definition, name_span, has_members }) in self.definitions.all() {
            let mut name = dotted(definition);
            let node = names.get(&name_span.start).copied();
            let has = |mark| node.is_some_and(|node| self.marks.has(node, mark));
            let is_import = self.locals.imports.covers(name_span.start);
            if let Some(&(_, implementation)) = exact.innermost(name_span.start) {
                self.implemented(implementation, definition, facts);
                continue;
            } else if is_import || matches!(definition.kind, Kind::Impl | Kind::Macro) {
                continue;
            }
            // A method with a quoted name, such as `"size"() {}`, can also be called as `size`.
            facts.unsure.extend(name.contains('"').then(|| name.replace('"', "")));
            for (field, is_inherited) in [("shape.base", true), ("shape.mixin", false)] {
                for base in node.into_iter().flat_map(|node| self.marks.all(node, field)) {
                    let mut chain = self.chain(base);
                    // A base is named outside the type, so its own members do not hide it.
                    if let Some(Chain { root: Root::Within(namespace), .. }) = chain.as_mut()
                        && *namespace == name
                    {
                        *namespace = unqualified(&name).0.to_owned();
                    }
                    let base = Base { chain, is_inherited };
                    facts.bases.entry(name.clone()).or_default().push(base);
                }
            }
            if let Some(home) = node.and_then(|node| self.owner(node)).filter(|home| home.steps.len() > 1) {
                facts.owner_paths.insert(unqualified(&name).0.to_owned(), home);
            }
            let mut item = self.item(definition, node, name_span.end..extent.end);
            item.has_members = *has_members;
            item.overrides =
                ["override", "base"].iter().any(|mark| !self.marks.within(mark, extent).is_empty());
            let attributes = self.marks.within("attribute", &(extent.start..name_span.start));
            item.attributes = hash_of_any(attributes.iter().map(|&it| self.marks.word(it)).collect());
            item.shape.exported =
                (exported.covers(name_span.start) && !has("only_default")) || handed_out.contains(&name);
            // A data class that writes its own constructor is called by that.
            if let Some(constructor) = self.language.dialect.constructor
                && item.shape.parameters.is_some()
                && *has_members
                && self.members(extent, |_| true).iter().any(|member| member == constructor)
            {
                item.shape.parameters = None;
            }
            item.shape.required.extend(self.members(extent, is_required));
            if has("dynamic") {
                self.note_dynamic(&name, &item, facts);
            }
            item.is_submodule = has("submodule");
            if let Some(constructor) = self.language.dialect.constructor.filter(|_| has("constructor")) {
                name = qualified(unqualified(&name).0, constructor);
            }
            if definition.kind == Kind::Field && self.language.dialect.fields_apart {
                name += FIELD;
            }
            facts.items.entry(name).or_default().push(item);
        }
        self.assigned_fields(facts);
        self.object_keys(facts);
    }

    /// Records a catch-all such as `__getattr__`. A module's is taken to supply the names that are quoted in the file.
    /// A class's may supply any name.
    fn note_dynamic(&self, name: &str, item: &Item, facts: &mut Facts) {
        let (class, _) = unqualified(name);
        if class.is_empty() {
            facts.fallback = item.content;
            facts.unsure.extend(self.marks.nodes("quoted").iter().map(|&word| self.marks.word(word)));
        } else {
            facts.unsure.insert(qualified(class, "*"));
        }
    }

    pub(super) fn item(&self, definition: &Definition, name: Option<Node<'a>>, content: Span) -> Item {
        let field = |field| self.marks.one(name?, field);
        let is_value = field("property").or(field("shape.accessor")).is_some()
            || matches!(definition.kind, Kind::Field | Kind::Variable | Kind::Constant);
        let is_function = !is_value && matches!(definition.kind, Kind::Function | Kind::Method);
        let (takes, required) = name.filter(|_| is_function).map(|name| self.props(name)).unwrap_or_default();
        // A function in a variable of a written type is called as that type says.
        let name = name.filter(|_| !is_function || field("shape.declared").is_none());
        let field = |field| self.marks.one(name?, field);
        let (result, is_async) = (field("shape.type"), field("async").is_some());
        let decorators = name.into_iter().flat_map(|name| self.marks.all(name, "shape.decorator"));
        // `classmethod` and `staticmethod` are left out, because the receiver already reflects them.
        let decorators: Vec<_> =
            decorators.map(|node| self.marks.word(node)).filter(|word| !word.ends_with("method")).collect();
        let shape = Shape {
            parameters: name.filter(|_| !is_value).and_then(|name| self.parameters(name, definition.kind)),
            result: match result {
                Some(result) => self.written(result),
                None if is_function => Type::written(self.language.dialect.no_result),
                None => Type::default(),
            },
            results: match result {
                Some(result) => self.result_count(result),
                None if is_function => self.returned_count(&content),
                None => 1,
            },
            is_async,
            required,
            decorators: hash_of_any(decorators),
            private: field("private").is_some(),
            ..Shape::default()
        };
        let code = self.source.get(content).unwrap_or_default();
        let mut yields = result
            .and_then(|result| self.instance_of(result))
            .or_else(|| self.chain(field("shape.value")?).map(anonymous));
        yields.iter_mut().filter(|_| is_async).for_each(|chain| chain.steps.push(Step::Wrap));
        Item {
            definition: definition.clone(),
            shape,
            yields,
            takes,
            has_members: false,
            overrides: false,
            attributes: 0,
            is_value,
            is_submodule: false,
            content: hash(
                code.iter().copied().filter(|byte| !byte.is_ascii_whitespace()).collect::<Vec<_>>(),
            ),
        }
    }

    /// The type that is written in a field of a marked node. Unknown if it has none.
    pub(super) fn written_at(&self, node: Node, field: &str) -> Type {
        self.marks.one(node, field).map(|written| self.written(written)).unwrap_or_default()
    }

    pub(super) fn written(&self, node: Node) -> Type {
        let code = text::one_line(self.marks.text(node));
        let is_generic = |name: &str| {
            matches!(self.locals.binding(name.trim_start_matches('&'), node.start_byte()), Binding::Local(_))
        };
        if self.marks.has(node, "composite") {
            let mut names = self.marks.within("name", &node.byte_range()).iter();
            let is_known = !names.any(|&name| is_generic(&self.marks.word(name)));
            return if is_known { Type::composite(&code) } else { Type::default() };
        }
        let written = Type::written(&code);
        if written.0.iter().any(|name| is_generic(name)) { Type::default() } else { written }
    }

    /// The short names of the definitions right inside `extent`, chosen by where their name is.
    pub(super) fn members(&self, extent: &Span, chosen: impl Fn(&Span) -> bool) -> Vec<String> {
        let (mut members, mut end) = (Vec::new(), 0);
        for (span, Defined { name_span, .. }) in self.definitions.inside(extent) {
            let is_inner = span.end < extent.end || span.start > extent.start;
            if is_inner && span.start >= end {
                end = span.end;
                members.extend(chosen(name_span).then(|| text::name(&self.source[name_span.clone()])));
            }
        }
        members
    }

    /// Records a definition inside `impl Trait for Type`. Its members count as the trait's definitions, and the type
    /// only gains their names.
    fn implemented(&self, implementation: Node<'a>, definition: &Definition, facts: &mut Facts) {
        match (definition.kind, &Symbol::parts(&definition.name)[..]) {
            (Kind::Impl, [owner @ .., _]) => {
                let chain = self.marks.one(implementation, "implementation.of").and_then(|of| self.chain(of));
                facts.bases.entry(owner.join(".")).or_default().push(Base { chain, is_inherited: false });
                facts.unsure.extend(
                    self.marks.has(implementation, "forwarding").then(|| qualified(&owner.join("."), "*")),
                );
            }
            (_, [owner @ .., _, member]) => drop(facts.unsure.insert(qualified(&owner.join("."), member))),
            _ => {}
        }
    }
}
