//! What each worktree has in a symbol as it is locked, to tell earlier work from a later trespass.

use std::collections::BTreeMap;

use memchr::memmem::Finder;

use crate::engine::{Engine, Page};
use crate::lanes::Text;
use crate::model::ledger::{Lease, Lock};
use crate::model::{RepoPath, Symbol, Time};

impl Engine {
    /// Only the worktrees whose text in a symbol differs from mine get an entry of their own.
    pub(crate) fn with_fingerprints(&self, request: &Lock) -> Lock {
        let mut others = self.location.worktrees();
        others.retain(|worktree| *worktree != self.location);
        let mut by_path: BTreeMap<&RepoPath, Vec<&Symbol>> = BTreeMap::new();
        request.symbols.iter().for_each(|symbol| by_path.entry(&symbol.path).or_default().push(symbol));

        let mut already_changed: BTreeMap<Symbol, BTreeMap<String, u64>> = BTreeMap::new();
        for (path, symbols) in by_path {
            let text = self.location.read(path).ok().flatten();
            let base = text.clone().unwrap_or_default();
            let outline = self.outline_or_none(path, &base, text.as_ref());
            let mine = Page { path, text: text.as_ref(), outline: &outline, now: Time::default() };
            for &symbol in &symbols {
                already_changed.insert(
                    symbol.clone(),
                    [(Lease::LIKE_THE_HOLDER.to_owned(), mine.fingerprint(&symbol.name))].into(),
                );
            }
            let passages: Vec<_> =
                symbols.iter().map(|symbol| Passage::of(mine, &base, &symbol.name)).collect();
            for worktree in &others {
                let theirs = worktree.read(path).ok().flatten();
                let is_in = |passage: &Option<Passage>| {
                    passage.as_ref().zip(theirs.as_ref()).is_some_and(|(it, text)| it.is_in(text))
                };
                if theirs == text || passages.iter().all(is_in) {
                    continue;
                }
                let outline = self.outline_or_none(path, &base, theirs.as_ref());
                let page = Page { text: theirs.as_ref(), outline: &outline, ..mine };
                for (symbol, prints) in already_changed.iter_mut().filter(|(symbol, _)| symbol.path == *path)
                {
                    let print = page.fingerprint(&symbol.name);
                    if print != prints[Lease::LIKE_THE_HOLDER] {
                        prints.insert(self.worktree_ids().of(worktree), print);
                    }
                }
            }
        }
        Lock { already_changed, ..request.clone() }
    }
}

/// A symbol's text, by which to see without parsing that another copy has it unchanged.
struct Passage<'a> {
    /// Each range, with the lines around it that show where it starts and ends.
    ranges: Vec<Finder<'a>>,
    /// A further `impl` or overload elsewhere would repeat the name.
    name: Finder<'a>,
    mentions: usize,
}

impl<'a> Passage<'a> {
    /// `None` for a whole file, and where a range has no line on one of its sides.
    fn of(page: Page, text: &'a Text, name: &'a str) -> Option<Self> {
        let range = |lines: std::ops::Range<u32>| {
            let next =
                (lines.end..text.line_count()).find(|&line| !text.line(line).trim_ascii().is_empty())?;
            Some(Finder::new(text.lines(lines.start.checked_sub(1)?..next + 1)))
        };
        let ranges = page.ranges(name).into_iter().map(range).collect::<Option<_>>()?;
        let name = Finder::new(name.rsplit(['.', ':']).next().filter(|name| !name.is_empty())?);
        Some(Self { mentions: name.find_iter(text.bytes()).count(), ranges, name })
    }

    fn is_in(&self, text: &Text) -> bool {
        self.ranges.iter().all(|range| range.find(text.bytes()).is_some())
            && self.name.find_iter(text.bytes()).count() == self.mentions
    }
}
