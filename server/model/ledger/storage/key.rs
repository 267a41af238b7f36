//! Keys, built so that each question that the rules ask is a range of them.

use std::ops::Range;

use crate::model::Symbol;

/// A table's name and further parts, each ended by a tab. It also stands for all keys that start with it.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Key(pub String);

/// These two keep every key short enough for a PostgreSQL index.
const PART_BYTES: usize = 120;
const DEPTH: usize = 12;
/// Room for most keys, which are built a part at a time.
const USUAL_BYTES: usize = 64;

impl Key {
    pub fn new(table: &str) -> Self {
        let mut key = String::with_capacity(USUAL_BYTES);
        key.push_str(table);
        key.push('\t');
        Self(key)
    }

    /// What is too long for a part, or cannot stand in one, is replaced by a hash.
    pub fn part(self, text: &str) -> Self {
        let start = self.0.len();
        let mut key = self.starting(text);
        if key.0.len() - start < text.len() {
            key.0.push('\n');
            key.0.push_str(&blake3::hash(text.as_bytes()).to_hex()[..32]);
        }
        key.0.push('\t');
        key
    }

    /// Covers every key whose next part starts with `text`, and for a very long `text` a few more.
    pub fn starting(mut self, text: &str) -> Self {
        self.0.push_str(kept(text));
        self
    }

    pub fn number(self, number: u64) -> Self {
        self.part(&format!("{number:016x}"))
    }

    pub fn symbol(self, symbol: &Symbol) -> Self {
        self.part(symbol.path.as_str()).part(&symbol.name)
    }

    /// The key of a path in a tree of names, such as `["a.py", "Pool", "get"]`. [`Key::around`] finds it.
    pub fn node(self, branch: &[impl AsRef<str>]) -> Self {
        self.subtree(branch).part("")
    }

    /// The prefixes that cover the node at `branch`, its ancestors and its descendants.
    pub fn around(self, branch: &[impl AsRef<str>]) -> Vec<Self> {
        let above = (1..branch.len().min(DEPTH)).map(|depth| self.clone().node(&branch[..depth]));
        above.chain([self.clone().subtree(branch)]).collect()
    }

    fn subtree(self, branch: &[impl AsRef<str>]) -> Self {
        branch.iter().take(DEPTH).fold(self, |key, part| key.part(part.as_ref()))
    }

    pub fn all(&self) -> Range<String> {
        self.0.clone()..[&self.0, "\u{10ffff}"].concat()
    }

    /// The keys whose next part is a number above `number`.
    pub fn after(&self, number: u64) -> Range<String> {
        self.clone().number(number).all().end..self.all().end
    }

    /// The keys whose next part is a number below `number`.
    pub fn before(&self, number: u64) -> Range<String> {
        self.0.clone()..self.clone().number(number).0
    }
}

fn kept(text: &str) -> &str {
    let text = &text[..text.floor_char_boundary(PART_BYTES)];
    text.split(|character: char| character.is_control() || character == char::MAX).next().unwrap_or_default()
}

/// The parts of `root`, followed by the parts of a qualified name.
pub(crate) fn branch<'a>(root: impl IntoIterator<Item = &'a str>, name: &'a str) -> Vec<&'a str> {
    root.into_iter().chain(name.split(['.', ':']).filter(|part| !part.is_empty())).collect()
}

/// A symbol's path as one part, followed by the parts of its name.
pub(crate) fn branch_in_file(symbol: &Symbol) -> Vec<&str> {
    branch([symbol.path.as_str()], &symbol.name)
}
