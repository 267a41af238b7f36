//! My own changes to the page. They are worked out once for each base, however many lanes share it.

use std::rc::Rc;
use std::sync::Arc;

use super::Page;
use super::changed_symbols::{Touch, Version, touches};
use crate::engine::analysis::file_work::Base;
use crate::lanes::{self, Hunk, Text};

pub struct Edits {
    pub hunks: Vec<Hunk>,
    pub touches: Vec<Touch>,
}

#[derive(Default)]
pub struct EditsByBase(Vec<(Arc<Base>, Rc<Edits>)>);

impl EditsByBase {
    pub fn since(&mut self, base: &Arc<Base>, page: Page) -> Rc<Edits> {
        if let Some((_, edits)) = self.0.iter().find(|(known, _)| Arc::ptr_eq(known, base)) {
            return edits.clone();
        }
        let nothing = Text::default();
        let mine = Version { text: page.text.unwrap_or(&nothing), outline: page.outline };
        let hunks = lanes::diff(&base.text, mine.text);
        let touches = if hunks.is_empty() { Vec::new() } else { touches(base.version(), mine, &hunks) };
        self.0.push_mut((base.clone(), Rc::new(Edits { hunks, touches }))).1.clone()
    }
}

/// The touches of those `hunks` that are among `kept`, an ordered subset of them.
pub fn touches_among<'a>(
    touches: &'a [Touch],
    hunks: &'a [Hunk],
    kept: &'a [Hunk],
) -> impl Iterator<Item = (&'a Touch, &'a Hunk)> {
    let start = |hunk: &Hunk| hunk.before.start;
    let with_hunk = touches.iter().filter_map(|touch| Some((touch, hunks.get(touch.hunk)?)));
    with_hunk.filter(move |(_, hunk)| kept.binary_search_by_key(&start(hunk), start).is_ok())
}
