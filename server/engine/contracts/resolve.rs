//! From an item's name to the symbol that it means, or to the name that was probably meant.

use std::collections::BTreeSet;

use crate::engine::{Engine, no_progress};
use crate::lanes::{Lane, LaneKind, LaneSnapshot};
use crate::model::ledger::{Item, ItemKind, ItemName, NewItem, Op, SearchItems, Side};
use crate::model::{Error, ErrorCode, RepoPath, Result, Symbol, words};
use crate::syntax::Language;
use crate::syntax::uses::{code_name, symbols_named};

/// How many files are read in search of a suggestion.
const FILES_TRIED: usize = 24;

impl Engine {
    /// A name in the code must exist, here or on the trunk, unless this or another contract adds it.
    pub(super) fn place_item(&self, item: &mut NewItem) -> Result<()> {
        let is_new = item.op == Some(Op::Add);
        if item.name.kind().is_some_and(|kind| !kind.is_language() && kind != ItemKind::File) {
            return Ok(());
        }
        let snapshot = self.snapshot(&no_progress)?;
        item.symbol = match self.existing(&snapshot, &item.name, is_new) {
            Err(unknown) if matches!(unknown.code, ErrorCode::UnknownSymbol | ErrorCode::UnknownPath) => {
                let place = self.planned_location(&snapshot, &item.name)?;
                match self.provider(&item.name, place.as_ref())? {
                    Some(provided) => provided.symbol.or(place),
                    None if is_new => place,
                    None => return Err(unknown),
                }
            }
            found => Some(found?),
        };
        // `cart.py:total` is stored as `cart.py:Cart.total`, which everybody can search for.
        if let (None, Some(symbol)) = (item.name.kind(), &item.symbol) {
            item.name = name_by_path(symbol)?;
        }
        Ok(())
    }

    pub(in crate::engine) fn symbol_called(&self, name: &str) -> Option<Symbol> {
        let name = name.parse::<ItemName>().ok().filter(|it| it.kind().is_none_or(ItemKind::is_language))?;
        let snapshot = self.snapshot(&no_progress).ok()?;
        let found = self.defined_in_lanes(&snapshot, &name, false).ok()?;
        found.or_else(|| self.planned_location(&snapshot, &name).ok()?)
    }

    fn existing(&self, snapshot: &LaneSnapshot, name: &ItemName, exactly: bool) -> Result<Symbol> {
        match (self.defined_in_lanes(snapshot, name, exactly)?, name.symbol()) {
            (Some(symbol), _) => Ok(symbol),
            (None, _) if exactly => Err(Error::new(ErrorCode::UnknownSymbol, "it is new")),
            (None, Some(symbol)) => self.resolve(&symbol, false),
            (None, None) => {
                let hint = self.suggestion(snapshot, name);
                let hint = hint.unwrap_or_else(|| "if it is new, give it the op `add`".to_owned());
                Err(Error::new(ErrorCode::UnknownSymbol, format!("nothing in the code is called `{name}`"))
                    .hint(hint))
            }
        }
    }

    /// The trunk still has what my lane has already removed or renamed.
    fn defined_in_lanes(
        &self,
        snapshot: &LaneSnapshot,
        name: &ItemName,
        exactly: bool,
    ) -> Result<Option<Symbol>> {
        let trunks = snapshot
            .lanes
            .iter()
            .filter(|it| it.kind == LaneKind::Trunk && it.is_comparable_to(&snapshot.me));
        for lane in [&snapshot.me].into_iter().chain(trunks) {
            let mut found = BTreeSet::new();
            for candidate in self.candidate_symbols(snapshot, lane, name) {
                let defined = self.defined(snapshot, lane, &candidate)?;
                found.extend(defined.filter(|it| !exactly || *it == candidate));
            }
            if found.len() > 1 {
                let places: Vec<_> = found.iter().take(5).map(|it| format!("`{it}`")).collect();
                let message = format!("`{name}` could mean {}", places.join(" or "));
                return Err(Error::new(ErrorCode::AmbiguousSymbol, message)
                    .hint("name one of them by its path".to_owned()));
            }
            if !found.is_empty() {
                return Ok(found.pop_first());
            }
        }
        Ok(None)
    }

    pub(super) fn candidate_symbols(
        &self,
        snapshot: &LaneSnapshot,
        lane: &Lane,
        name: &ItemName,
    ) -> Vec<Symbol> {
        let in_code = || {
            let kind = name.kind().map(dialect)?;
            symbols_named(&format!("{kind}:{}", name.text()), &self.summaries(snapshot).files_of(lane))
        };
        name.symbol().map(|symbol| vec![symbol]).or_else(in_code).unwrap_or_default()
    }

    fn defined(&self, snapshot: &LaneSnapshot, lane: &Lane, symbol: &Symbol) -> Result<Option<Symbol>> {
        let Ok(Some(text)) = snapshot.read(lane, &symbol.path) else { return Ok(None) };
        if symbol.is_file() {
            return Ok(Some(symbol.clone()));
        }
        match self.outlines.of(&symbol.path, &text)?.resolve(&symbol.path, &symbol.name) {
            Err(error) if error.code == ErrorCode::UnknownSymbol => Ok(None),
            found => found.map(Some),
        }
    }

    /// Where a name will be defined. Unknown while what holds it, such as its module, is missing too.
    fn planned_location(&self, snapshot: &LaneSnapshot, name: &ItemName) -> Result<Option<Symbol>> {
        if let Some(symbol) = name.symbol() {
            return self.resolve(&symbol, true).map(Some);
        }
        let [place] = &self.candidate_symbols(snapshot, &snapshot.me, name)[..] else { return Ok(None) };
        let outer = place.name.rsplit_once(['.', ':']).map_or("", |(outer, _)| outer.trim_end_matches(':'));
        let outer = Symbol::new(place.path.clone(), outer);
        Ok(self.defined(snapshot, &snapshot.me, &outer).ok().flatten().map(|_| place.clone()))
    }

    fn provider(&self, name: &ItemName, place: Option<&Symbol>) -> Result<Option<Item>> {
        let near = self.ask(SearchItems { pattern: name.to_string(), symbol: place.cloned() })?.answer.items;
        let is_it = |item: &Item| item.name == *name || (place.is_some() && item.symbol.as_ref() == place);
        let holds_it = |item: &Item| item.op == Some(Op::Add) && item.name.contains(name);
        let provided = near.into_iter().filter(|item| item.side == Side::Provides);
        // A member of a promised class has a place of its own, not the class's.
        let matching = provided.filter(|item| is_it(item) || holds_it(item)).max_by_key(is_it);
        Ok(matching.map(|item| if is_it(&item) { item } else { Item { symbol: None, ..item } }))
    }

    /// Looks in the files that the name leads to, and in those that are called like a part of it.
    fn suggestion(&self, snapshot: &LaneSnapshot, name: &ItemName) -> Option<String> {
        let parts: Vec<_> = name.text().split(['.', ':', '/', '#']).filter(|it| !it.is_empty()).collect();
        let last = *parts.last()?;
        let likeness = |a: &str, b: &str| strsim::normalized_damerau_levenshtein(a, b);
        let score = |path: &RepoPath| -> f64 {
            let steps = path.as_str().split(['/', '.']);
            let best = |part: &&str| steps.clone().map(|step| likeness(part, step)).fold(0.0, f64::max);
            parts.iter().map(best).filter(|&best| best >= 0.6).sum()
        };
        let paths = snapshot.paths(&snapshot.me).ok()?.into_iter().filter(Language::is_code);
        let mut paths: Vec<_> = paths.map(|path| (score(&path), path)).filter(|it| it.0 > 0.0).collect();
        paths.sort_by(|a, b| b.0.total_cmp(&a.0));
        let homes = self.candidate_symbols(snapshot, &snapshot.me, name).into_iter().map(|it| it.path);
        let files = self.summaries(snapshot).files_of(&snapshot.me);
        let mut names = BTreeSet::new();
        for path in homes.chain(paths.into_iter().map(|it| it.1)).take(FILES_TRIED) {
            let outline = self.symbols(&path).unwrap_or_default();
            let defined = outline.definitions.iter().map(|it| it.name.as_str()).chain([""]);
            for symbol in defined.map(|name| Symbol::new(path.clone(), name)) {
                let stem = || path.file_name().split('.').next();
                let own = if symbol.is_file() { stem() } else { symbol.name.rsplit(['.', ':']).next() };
                if own.is_some_and(|own| likeness(&own.to_lowercase(), &last.to_lowercase()) >= 0.6) {
                    names.extend(code_name(&symbol, &files));
                }
            }
        }
        words::did_you_mean(&name.to_string(), names.iter().map(String::as_str))
    }
}

/// `path:Name`, or `file:path`.
pub(super) fn name_by_path(symbol: &Symbol) -> Result<ItemName> {
    if symbol.is_file() { format!("file:{}", symbol.path).parse() } else { symbol.to_string().parse() }
}

/// JavaScript and TypeScript share their modules, and so their names.
fn dialect(kind: ItemKind) -> ItemKind {
    if kind == ItemKind::JavaScript { ItemKind::TypeScript } else { kind }
}
