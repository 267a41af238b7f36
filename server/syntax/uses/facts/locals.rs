//! Which names are bound inside functions, and so hide the file's own.

use std::collections::{HashMap, HashSet};

use tree_sitter::Node;

use super::Defined;
use crate::syntax::marks::{Marks, Nest};
use crate::syntax::text::Span;
use crate::syntax::uses::dialect::Dialect;

pub struct Locals<'a> {
    marks: &'a Marks<'a>,
    pub scopes: Nest<Node<'a>>,
    pub owners: Nest<Node<'a>>,
    pub imports: Nest<Node<'a>>,
    pub functions: Nest<Node<'a>>,
    pub opaque: Nest<Node<'a>>,
    pub failing: Nest<Node<'a>>,
    /// Each binding with the part of the text that sees it.
    by_name: HashMap<String, Vec<(Span, Node<'a>)>>,
    /// The glob imports inside functions, each with the part of the text that sees it.
    globbed: Vec<(Span, Node<'a>)>,
}

pub enum Binding<'a> {
    /// The name belongs to the file.
    Outer,
    /// A node marked `@local`, `@hoisted` or `@import`.
    Local(Node<'a>),
    /// The one declaration of a local that is also assigned to.
    Reassigned(Node<'a>),
    /// The name may be a variant that this glob import brings in from an enum. Otherwise it belongs to the file.
    Variants(Node<'a>),
    Unknown,
}

impl<'a> Locals<'a> {
    pub(super) fn of(marks: &'a Marks<'a>, definitions: &Nest<Defined>, dialect: &Dialect) -> Self {
        let (scopes, declarations) = (marks.nest("scope"), marks.nest("declaration"));
        let symbols: HashSet<_> =
            definitions.all().iter().map(|(_, defined)| defined.name_span.start).collect();
        let mut by_name: HashMap<String, Vec<_>> = HashMap::new();
        let mut globbed = Vec::new();
        for &node in marks.nodes("local").iter().chain(marks.nodes("hoisted")).chain(marks.nodes("import")) {
            let at = node.start_byte();
            let is_import = marks.has(node, "import");
            // A function's name lies inside the function, but belongs to the scope around it.
            let is_its_own =
                |scope: &Node| marks.has(node, "hoisted") && scope.child_by_field_name("name") == Some(node);
            let mut around = scopes.around(at).filter(|(_, scope)| !is_its_own(scope));
            let Some((scope, _)) = around.next().filter(|_| !symbols.contains(&at)) else {
                // The type parameters of a type, and the loop variables at the top of a file.
                if !is_import
                    && !symbols.contains(&at)
                    && let Some((extent, _)) = definitions.innermost(at)
                {
                    by_name.entry(marks.word(node)).or_default().push((extent.clone(), node));
                }
                continue;
            };
            let declaration = declarations.innermost(at).filter(|(span, _)| span.start > scope.start);
            let seen = declaration.map_or(scope.start, |(span, _)| span.end)..scope.end;
            if marks.has(node, "glob") {
                globbed.push((seen, node));
            } else {
                let name = if is_import {
                    super::imports::bound_name(marks, node, dialect)
                } else {
                    marks.word(node)
                };
                by_name.entry(name).or_default().push((seen, node));
            }
        }
        let [owners, imports, functions, opaque, failing] =
            ["owner", "imports", "function", "opaque", "failing"].map(|mark| marks.nest(mark));
        Self { marks, scopes, owners, imports, functions, opaque, failing, by_name, globbed }
    }

    pub fn all(&self) -> impl Iterator<Item = (&str, Node<'a>)> {
        self.by_name.iter().flat_map(|(name, bindings)| bindings.iter().map(|&(_, node)| (&name[..], node)))
    }

    pub fn binding(&self, name: &str, at: usize) -> Binding<'a> {
        let visible = || self.by_name.get(name).into_iter().flatten().filter(|(seen, _)| seen.contains(&at));
        let Some(latest) = visible().map(|(seen, _)| seen.start).max() else {
            let mut globs = self.globbed.iter().filter(|(seen, _)| seen.contains(&at)).map(|&(_, glob)| glob);
            return match (globs.next(), globs.next()) {
                (None, _) => Binding::Outer,
                (Some(glob), None) if self.marks.has(glob, "variants") => Binding::Variants(glob),
                _ => Binding::Unknown,
            };
        };
        // After a test of its type, the value may be of a narrower one than it was declared with.
        let tests = self.marks.nodes("narrowed");
        let [from, to] = [latest, at].map(|at| tests.partition_point(|test| test.start_byte() < at));
        if tests[from..to].iter().any(|&test| self.marks.text(test) == name.as_bytes()) {
            return Binding::Unknown;
        }
        let bindings: Vec<_> =
            visible().filter(|(seen, _)| seen.start == latest).map(|&(_, node)| node).collect();
        let is_declared =
            |node: &&Node| self.marks.has(**node, "local.type") || self.marks.has(**node, "import");
        match (&bindings[..], bindings.iter().filter(is_declared).collect::<Vec<_>>().as_slice()) {
            ([only], _) => Binding::Local(*only),
            (_, &[declared]) => Binding::Reassigned(*declared),
            // It is assigned more than once, and nothing says what it holds.
            _ => Binding::Unknown,
        }
    }
}
