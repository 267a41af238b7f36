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
            let Some(first) = paths.iter().copied().min_by_key(Node::start_byte) else { continue };
            let (named, to_enum) =
                marks.one(first, "access.object").map_or((first, Some(Step::Owner)), |it| (it, None));
            if let Some(chain) = self.chain(named).filter(|_| is_listed && self.is_judged(named)) {
                let names = paths.iter().map(|&path| marks.one(path, "access.member").unwrap_or(path));
                let usage = Usage::Match(names.map(|name| marks.word(name)).collect());
                self.record_extended(named, &chain, to_enum.into_iter().chain([Step::Use(usage)]), facts);
            }
        }
    }

    /// Adds the paths, such as `State::Idle`, that a pattern takes. `None` if it may take any other value.
    fn variants(&self, pattern: Node<'a>, paths: &mut Vec<Node<'a>>, depth: usize) -> Option<()> {
        let marks = self.marks;
        if !marks.has(pattern, "alternatives") {
            let path = marks.one(pattern, "call.callee").unwrap_or(pattern);
            let is_variant = marks.has(path, "name") && !marks.has(path, "local");
            return (is_variant || marks.has(path, "access")).then(|| paths.push(path));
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
