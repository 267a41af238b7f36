//! Matches that list an enum's variants and have no arm for the rest.

use tree_sitter::Node;

use super::{Facts, File, Step};
use crate::model::limits;
use crate::syntax::uses::shape::Usage;

impl<'a> File<'a> {
    pub(super) fn matches(&self, facts: &mut Facts) {
        let marks = self.marks;
        for &node in marks.nodes("match") {
            let mut paths = Vec::new();
            let is_listed =
                marks.all(node, "match.case").all(|case| self.variants(case, &mut paths, 0).is_some());
            let owner = |path: &Node<'a>| marks.one(*path, "access.object");
            let Some(first) = paths.iter().filter_map(owner).min_by_key(Node::start_byte) else { continue };
            if let Some(chain) = self.chain(first).filter(|_| is_listed && self.is_judged(first)) {
                let names = paths.iter().filter_map(|&path| marks.one(path, "access.member"));
                let usage = Usage::Match(names.map(|name| marks.word(name)).collect());
                self.record_extended(first, &chain, [Step::Use(usage)], facts);
            }
        }
    }

    /// Adds the paths, such as `State::Idle`, that a pattern takes. `None` if it may take any other value.
    fn variants(&self, pattern: Node<'a>, paths: &mut Vec<Node<'a>>, depth: usize) -> Option<()> {
        let marks = self.marks;
        if !marks.has(pattern, "alternatives") {
            let path = marks.one(pattern, "call.callee").unwrap_or(pattern);
            return marks.has(path, "access").then(|| paths.push(path));
        }
        let known = paths.len();
        for inner in pattern
            .named_children(&mut pattern.walk())
            .filter(|it| !it.is_extra() && !marks.has(*it, "guard"))
        {
            self.variants(inner, paths, (depth < limits::NESTING_MAX).then_some(depth + 1)?)?;
        }
        (paths.len() > known).then_some(())
    }
}
