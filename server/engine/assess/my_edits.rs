//! My own changes to my copy. They are worked out once for each base, however many lanes share it.

use std::rc::Rc;
use std::sync::Arc;

use super::MyFile;
use super::changed_symbols::{SymbolChange, Version, changed_symbols};
use super::input::Base;
use crate::lanes::{self, Hunk, Text};

pub struct Edits {
    pub hunks: Vec<Hunk>,
    pub changed_symbols: Vec<SymbolChange>,
}

#[derive(Default)]
pub struct EditsByBase(Vec<(Arc<Base>, Rc<Edits>)>);

impl EditsByBase {
    pub fn since(&mut self, base: &Arc<Base>, my_file: MyFile) -> Rc<Edits> {
        if let Some((_, edits)) = self.0.iter().find(|(known, _)| Arc::ptr_eq(known, base)) {
            return edits.clone();
        }
        let nothing = Text::default();
        let mine = Version { text: my_file.text.unwrap_or(&nothing), outline: my_file.outline };
        let hunks = lanes::diff(&base.text, mine.text);
        let changed_symbols =
            if hunks.is_empty() { Vec::new() } else { changed_symbols(base.version(), mine, &hunks) };
        self.0.push_mut((base.clone(), Rc::new(Edits { hunks, changed_symbols }))).1.clone()
    }
}

/// The symbol changes of those `hunks` that are in `kept`, a sorted subset of them, each with its hunk.
pub fn changes_among<'a>(
    changed_symbols: &'a [SymbolChange],
    hunks: &'a [Hunk],
    kept: &'a [Hunk],
) -> impl Iterator<Item = (&'a SymbolChange, &'a Hunk)> {
    let start = |hunk: &Hunk| hunk.before.start;
    let with_hunk = changed_symbols.iter().filter_map(|changed| Some((changed, hunks.get(changed.hunk)?)));
    with_hunk.filter(move |(_, hunk)| kept.binary_search_by_key(&start(hunk), start).is_ok())
}
