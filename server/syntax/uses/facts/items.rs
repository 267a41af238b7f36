//! Definitions with their shapes: parameters, results, bases and required members.

use std::collections::{HashMap, HashSet};

use tree_sitter::Node;

use super::{Base, Chain, Defined, Facts, File, Item, Root, Step, dotted, hash, qualified, unqualified};
use crate::syntax::outline::parts;
use crate::syntax::text::{self, Span};
use crate::syntax::uses::shape::{Parameter, Parameters, Receiver, Shape, Type};
use crate::syntax::{Definition, Kind};

/// Ends the name of a field, where a method may be named alike.
pub const FIELD: &str = "#";

impl<'a> File<'a> {
    pub(super) fn items(&self, facts: &mut Facts) {
        let marked = ["shape", "required", "exported", "submodule", "dynamic", "property"];
        let names: HashMap<_, _> = marked
            .iter()
            .flat_map(|mark| self.marks.nodes(mark))
            .map(|&node| (node.start_byte(), node))
            .collect();
        let handed_out: HashSet<_> =
            self.marks.nodes("import.name").iter().map(|&name| self.marks.word(name)).collect();
        let exact = self.marks.nest("exact");
        let is_required = |name: &Span| {
            let node = names.get(&name.start);
            node.is_some_and(|&node| self.marks.has(node, "required") && !self.marks.has(node, "excused"))
        };
        for (extent, Defined { definition, name_span }) in self.definitions.all() {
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
            for base in node.into_iter().flat_map(|node| self.marks.all(node, "shape.base")) {
                let base = Base { chain: self.chain(base), is_inherited: true };
                facts.bases.entry(name.clone()).or_default().push(base);
            }
            let mut item = self.item(definition, node, name_span.end..extent.end);
            item.shape.exported = has("exported") || handed_out.contains(&name);
            item.shape.required = self.members(extent, is_required);
            if has("dynamic") {
                self.note_dynamic(&name, &item, facts);
            }
            item.is_submodule = has("submodule");
            if definition.kind == Kind::Field && self.language.dialect.fields_apart {
                name += FIELD;
            }
            facts.items.entry(name).or_default().push(item);
        }
        self.assigned_fields(facts);
    }

    /// A module answers for old names by their spelling. A class may forward any name.
    fn note_dynamic(&self, name: &str, item: &Item, facts: &mut Facts) {
        let (class, _) = unqualified(name);
        if class.is_empty() {
            facts.fallback = item.content;
            facts.unsure.extend(self.marks.nodes("quoted").iter().map(|&word| self.marks.word(word)));
        } else {
            facts.unsure.insert(qualified(class, "*"));
        }
    }

    fn item(&self, definition: &Definition, name: Option<Node<'a>>, content: Span) -> Item {
        let field = |field| self.marks.one(name?, field);
        let is_value = field("property").is_some()
            || matches!(definition.kind, Kind::Field | Kind::Variable | Kind::Constant);
        let is_function = !is_value && matches!(definition.kind, Kind::Function | Kind::Method);
        let result = field("shape.type");
        let decorators = name.into_iter().flat_map(|name| self.marks.all(name, "shape.decorator"));
        // `classmethod` and its like show in the receiver instead.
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
                Some(several) if self.marks.has(several, "several") => self.list(several).list.len() as u32,
                _ => u32::from(result.is_some() || !is_function),
            },
            decorators: hash(decorators),
            ..Shape::default()
        };
        let code = self.source.get(content).unwrap_or_default();
        Item {
            definition: definition.clone(),
            shape,
            yields: result
                .and_then(|result| self.instance_of(result))
                .or_else(|| self.chain(field("shape.value")?)),
            is_value,
            is_submodule: false,
            content: hash(code.iter().filter(|byte| !byte.is_ascii_whitespace()).collect::<Vec<_>>()),
        }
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
                    optional: has("optional") || name.is_some_and(|name| self.is_tested(name)),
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

    /// Whether the function checks that it was given this parameter.
    fn is_tested(&self, parameter: Node) -> bool {
        let tests = self.marks.nodes("tested");
        self.locals.scopes.innermost(parameter.start_byte()).is_some_and(|(function, _)| {
            let inside = tests[tests.partition_point(|test| test.start_byte() < function.start)..].iter();
            inside
                .take_while(|test| test.end_byte() <= function.end)
                .any(|&test| self.marks.text(test) == self.marks.text(parameter))
        })
    }

    /// The type that is written in a field of a marked node. Unknown if it has none.
    pub(super) fn written_at(&self, node: Node, field: &str) -> Type {
        self.marks.one(node, field).map(|written| self.written(written)).unwrap_or_default()
    }

    fn written(&self, node: Node) -> Type {
        Type::written(&text::one_line(self.marks.text(node)))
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

    /// The members of a trait's impl are the trait's to define. The type only gains them.
    fn implemented(&self, implementation: Node<'a>, definition: &Definition, facts: &mut Facts) {
        match (definition.kind, &parts(&definition.name)[..]) {
            (Kind::Impl, [owner @ .., _]) => {
                let chain = self.marks.one(implementation, "implementation.of").and_then(|of| self.chain(of));
                facts.bases.entry(owner.join(".")).or_default().push(Base { chain, is_inherited: false });
            }
            (_, [owner @ .., _, member]) => drop(facts.unsure.insert(qualified(&owner.join("."), member))),
            _ => {}
        }
    }

    /// Fields that a method makes by assigning to them.
    fn assigned_fields(&self, facts: &mut Facts) {
        for &node in self.marks.nodes("field") {
            let Some(Chain { root: Root::Within(namespace), steps }) = self.owner(node) else { continue };
            let [Step::Name(owner)] = &steps[..] else { continue };
            let field = self.marks.word(node);
            let name = qualified(&qualified(&namespace, owner), &field);
            let site = Self::site(node);
            let definition = Definition {
                name: name.clone(),
                kind: Kind::Field,
                lines: site.line..site.line + 1,
                name_line: site.line,
                name_columns: site.columns,
                signature: field,
            };
            let yields = self.marks.one(node, "field.type").and_then(|written| self.instance_of(written));
            let line = text::whole_lines(self.source, &node.byte_range());
            facts.items.entry(name).or_insert_with(|| {
                vec![Item { yields, ..self.item(&definition, None, node.end_byte()..line.end) }]
            });
        }
    }
}
