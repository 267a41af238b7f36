//! Names that may exist although no definition shows them.

use super::{Facts, File, dotted, qualified, words};

impl File<'_> {
    pub(super) fn unknown_names(&self, facts: &mut Facts) {
        let marks = self.marks;
        for &node in marks.nodes("generated") {
            facts.unsure.extend(words(marks.text(node)));
        }
        if !marks.nodes("open_module").is_empty() {
            facts.unsure.insert("*".to_owned());
        }
        for &node in marks.nodes("unlisted").iter().chain(marks.nodes("open")) {
            let at = node.start_byte();
            if let Some((_, owner)) = self.definitions.innermost(at)
                && owner.has_members
                && !marks.has(node, "key")
                && !self.locals.scopes.covers(at)
            {
                let member = if marks.has(node, "open") { "*".to_owned() } else { marks.word(node) };
                facts.unsure.insert(qualified(&dotted(&owner.definition), &member));
            }
        }
    }
}
