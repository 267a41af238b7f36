//! Where each function names its own locals and parameters.

use super::locals::Binding;
use super::{Facts, File, Local, hash};
use crate::syntax::text;

impl File<'_> {
    pub(super) fn local_uses(&self, facts: &mut Facts) {
        let mut declared = std::collections::HashSet::new();
        for (name, node) in self.locals.all().filter(|(_, node)| self.locals.scopes.covers(node.start_byte()))
        {
            let (key, line) = ((self.function_at(node).to_owned(), name.to_owned()), Self::site(node).line);
            let local = facts.locals.entry(key).or_insert(Local { bindings: 0, line, uses: Vec::new() });
            (local.bindings, local.line) = (local.bindings + 1, local.line.min(line));
            declared.insert(node.start_byte());
        }
        let members = ["access.member", "never_local", "never_first"].map(|mark| self.marks.nodes(mark));
        declared.extend(members.into_iter().flatten().map(|node| node.start_byte()));
        for &node in self.marks.nodes("name").iter().filter(|node| !declared.contains(&node.start_byte())) {
            let key = (self.function_at(node).to_owned(), self.marks.word(node));
            if let Some(local) = facts.locals.get_mut(&key)
                && self.is_judged(node)
                && !matches!(self.locals.binding(&key.1, node.start_byte()), Binding::Outer)
            {
                let line = self.source[text::whole_lines(self.source, &node.byte_range())].trim_ascii();
                local.uses.push((hash(line) as u32, Self::site(node)));
            }
        }
    }
}
