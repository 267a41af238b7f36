//! Imports, aliases and re-exports: names that stand for a path.

use tree_sitter::Node;

use super::{Chain, Facts, File, Import, Root, Step, qualified};
use crate::model::Symbol;
use crate::syntax::marks::Marks;
use crate::syntax::uses::dialect::Dialect;

/// The name of a module's default export.
const DEFAULT: &str = "default";

impl File<'_> {
    pub(super) fn imports(&self, facts: &mut Facts) {
        for &node in self.marks.nodes("import") {
            let chain = self.imported(node);
            let is_renamed = self.marks.has(node, "import.alias") || self.marks.has(node, "glob");
            let name = match chain.steps.last() {
                Some(Step::Name(last)) if !is_renamed => last.clone(),
                _ => bound_name(self.marks, node, self.language.dialect),
            };
            let is_itself =
                matches!(chain.root, Root::Within(_)) && chain.steps == [Step::Name(name.clone())];
            let is_local = self.locals.scopes.covers(node.start_byte());
            if !is_itself && !is_local && name != "_" {
                let import = Import { chain, line: node.start_position().row as u32 };
                facts.imports.entry(qualified(&self.namespace(node), &name)).or_default().push(import);
            }
        }
    }

    /// The path that a node marked `@import` names.
    pub(super) fn imported(&self, node: Node) -> Chain {
        let mut groups: Vec<_> =
            self.locals.imports.around(node.start_byte()).map(|&(_, group)| group).collect();
        groups.reverse();
        let of_groups = |field| groups.iter().filter_map(move |&group| self.marks.one(group, field));
        let from = self.marks.one(node, "import.from").or(of_groups("imports.from").next());
        let mut names = Vec::new();
        for path in of_groups("imports.prefix").chain(self.marks.one(node, "import.name")) {
            names.extend(Symbol::parts(&self.marks.word(path)).into_iter().map(str::to_owned));
        }
        // `use db::{self}` names `db`.
        if from.is_none() && names.len() > 1 {
            names.pop_if(|last| last == "self");
        }
        names.extend(self.marks.has(node, "default").then(|| DEFAULT.to_owned()));
        Chain {
            root: from.map_or_else(
                || Root::Within(self.namespace(node)),
                |from| Root::Module(self.marks.word(from)),
            ),
            steps: names.into_iter().map(Step::Name).collect(),
        }
    }
}

pub(super) fn bound_name(marks: &Marks, import: Node, dialect: &Dialect) -> String {
    if marks.has(import, "glob") {
        return "*".to_owned();
    }
    let word = |field| marks.one(import, field).map(|node| marks.word(node));
    match word("import.alias").or_else(|| word("import.name")) {
        Some(path) => path.rsplit([':', '.']).next().unwrap_or_default().to_owned(),
        None => dialect.modules.bound_name(&word("import.from").unwrap_or_default()).to_owned(),
    }
}
