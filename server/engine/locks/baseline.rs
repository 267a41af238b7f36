//! What each worktree has in a symbol as it is locked, to tell earlier work from a later violation.

use std::collections::BTreeMap;

use memchr::memmem::Finder;

use crate::engine::{Engine, MyFile, no_progress};
use crate::lanes::{Location, Text};
use crate::model::ledger::{Lock, TakeLock};
use crate::model::{RepoPath, Symbol, Time, limits};
use crate::syntax::Outline;

impl Engine {
    /// Only the worktrees whose text in a symbol differs from mine get an entry of their own.
    pub(crate) fn with_baselines(&self, request: &TakeLock) -> TakeLock {
        let mut others = self.location.worktrees();
        others.retain(|worktree| *worktree != self.location);
        let mut by_path: BTreeMap<&RepoPath, Vec<&Symbol>> = BTreeMap::new();
        let (folders, symbols): (Vec<_>, Vec<_>) =
            request.symbols.iter().partition(|it| self.may_be_folder(it));
        symbols.into_iter().for_each(|symbol| by_path.entry(&symbol.path).or_default().push(symbol));

        let mut already_changed: BTreeMap<Symbol, BTreeMap<String, u64>> = BTreeMap::new();
        for (path, symbols) in by_path {
            let text = self.location.read(path).ok().flatten();
            let base = text.clone().unwrap_or_default();
            let outline = self.outline_or_none(path, &base, text.as_ref());
            let mine = MyFile { path, text: text.as_ref(), outline: &outline, now: Time::default() };
            for &symbol in &symbols {
                already_changed.insert(
                    symbol.clone(),
                    [(Lock::LIKE_THE_HOLDER.to_owned(), mine.fingerprint(&symbol.name))].into(),
                );
            }
            let symbol_texts: Vec<_> =
                symbols.iter().map(|symbol| SymbolText::of(mine, &base, &symbol.name)).collect();
            for worktree in &others {
                let theirs = worktree.read(path).ok().flatten();
                let is_in = |symbol_text: &Option<SymbolText>| {
                    symbol_text.as_ref().zip(theirs.as_ref()).is_some_and(|(it, text)| it.is_in(text))
                };
                if theirs == text || symbol_texts.iter().all(is_in) {
                    continue;
                }
                let outline = self.outline_or_none(path, &base, theirs.as_ref());
                let my_file = MyFile { text: theirs.as_ref(), outline: &outline, ..mine };
                for (symbol, fingerprints) in
                    already_changed.iter_mut().filter(|(symbol, _)| symbol.path == *path)
                {
                    let fingerprint = my_file.fingerprint(&symbol.name);
                    if fingerprint != fingerprints[Lock::LIKE_THE_HOLDER] {
                        fingerprints.insert(self.worktree_ids().of(worktree), fingerprint);
                    }
                }
            }
        }
        already_changed
            .extend(folders.into_iter().map(|folder| (folder.clone(), self.folder_baselines(folder))));
        TakeLock { already_changed, ..request.clone() }
    }

    /// A path that I have yet to make is a folder if another worktree has it as one.
    fn may_be_folder(&self, symbol: &Symbol) -> bool {
        let (file, is_folder) =
            (self.location.file(&symbol.path), |it: &Location| it.file(&symbol.path).is_dir());
        symbol.is_file()
            && (file.is_dir() || (!file.exists() && self.location.worktrees().iter().any(is_folder)))
    }

    /// An entry for each file in the folder that another worktree has changed.
    fn folder_baselines(&self, folder: &Symbol) -> BTreeMap<String, u64> {
        let mut baselines = BTreeMap::from([(Lock::LIKE_THE_HOLDER.to_owned(), 0)]);
        let Ok(snapshot) = self.snapshot(&no_progress) else { return baselines };
        for lane in snapshot.lanes.iter().filter(|lane| !lane.is(&snapshot.me)) {
            let (Some(worktree), Ok(changed)) = (&lane.worktree, snapshot.changed_paths(lane)) else {
                continue;
            };
            let inside =
                changed.iter().filter(|path| folder.path.contains(path)).take(limits::REQUEST_ITEMS_MAX);
            for (number, path) in inside.enumerate() {
                let text = snapshot.read(lane, path).ok().flatten();
                let file =
                    MyFile { path, text: text.as_ref(), outline: &Outline::default(), now: Time::default() };
                baselines.extend([Lock::folder_baseline(
                    &self.worktree_ids().of(worktree),
                    number,
                    path,
                    file.fingerprint(""),
                )]);
            }
        }
        baselines
    }
}

/// A symbol's text, by which to see without parsing that another copy has it unchanged.
struct SymbolText<'a> {
    /// Each range, with the lines around it that show where it starts and ends.
    ranges: Vec<Finder<'a>>,
    /// A further `impl` or overload elsewhere would repeat the name.
    name: Finder<'a>,
    mentions: usize,
}

impl<'a> SymbolText<'a> {
    /// `None` for a whole file, and where a range has no line on one of its sides.
    fn of(my_file: MyFile, text: &'a Text, name: &'a str) -> Option<Self> {
        let range = |lines: std::ops::Range<u32>| {
            let next =
                (lines.end..text.line_count()).find(|&line| !text.line(line).trim_ascii().is_empty())?;
            Some(Finder::new(text.lines(lines.start.checked_sub(1)?..next + 1)))
        };
        let ranges = my_file.ranges(name).into_iter().map(range).collect::<Option<_>>()?;
        let name = Finder::new(name.rsplit(['.', ':']).next().filter(|name| !name.is_empty())?);
        Some(Self { mentions: name.find_iter(text.bytes()).count(), ranges, name })
    }

    fn is_in(&self, text: &Text) -> bool {
        self.ranges.iter().all(|range| range.find(text.bytes()).is_some())
            && self.name.find_iter(text.bytes()).count() == self.mentions
    }
}
