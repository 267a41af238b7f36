//! Maps changed lines to the symbols that they change.

use std::collections::HashSet;
use std::iter::successors;
use std::ops::Range;

use serde::{Deserialize, Serialize};

use crate::lanes::{Hunk, Text};
use crate::model::RepoPath;
pub use crate::model::ledger::ChangeKind;
use crate::model::ledger::HunkSymbol;
use crate::syntax::{Definition, Kind, Outline, shared_name};

/// One version of a file.
#[derive(Clone, Copy)]
pub struct Version<'a> {
    pub text: &'a Text,
    pub outline: &'a Outline,
}

/// One hunk's effect on one innermost symbol. An empty name is the file's top level.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct SymbolChange {
    pub hunk: usize,
    pub name: String,
    pub kind: ChangeKind,
}

impl SymbolChange {
    /// A teammate's lane has no text to parse, and names its symbols itself.
    pub fn published((hunk, label): (usize, &HunkSymbol)) -> Self {
        Self { hunk, name: label.name.clone(), kind: label.kind }
    }
}

pub fn changed_symbols(before: Version, after: Version, hunks: &[Hunk]) -> Vec<SymbolChange> {
    if hunks.is_empty() {
        return Vec::new();
    }
    let (names_before, names_after) = (before.names(), after.names());
    let mut changed_symbols: Vec<SymbolChange> = Vec::new();
    for (index, hunk) in hunks.iter().enumerate() {
        let first = changed_symbols.len();
        let only_spacing = before.written(&hunk.before).chain(after.written(&hunk.after)).next().is_none();
        let sides = [
            (after, &hunk.after, &names_after, &names_before, ChangeKind::Added),
            (before, &hunk.before, &names_before, &names_after, ChangeKind::Removed),
        ];
        for (version, lines, here, there, kind_if_missing) in sides {
            let mut last = None;
            let is_one_sided = hunk.before.is_empty() || hunk.after.is_empty();
            let lines = if is_one_sided { version.aligned_with_symbols(lines) } else { lines.clone() };
            // The blank lines around a new method are not a change to its class.
            for line in lines.filter(|&line| only_spacing || !is_blank(version.text, line)) {
                let name = version.name_at(line);
                if last.replace(name) == Some(name) {
                    continue;
                }
                // A new class is one addition, not one for each of its methods.
                let missing = scopes(name).find(|scope| here.contains(scope) && !there.contains(scope));
                let (name, kind) =
                    missing.map_or((name, ChangeKind::Changed), |scope| (scope, kind_if_missing));
                if !changed_symbols[first..].iter().rev().take(64).any(|changed| changed.name == name) {
                    changed_symbols.push(SymbolChange { hunk: index, name: name.to_owned(), kind });
                }
            }
        }
    }
    changed_symbols
}

/// The changed symbols, if every hunk stays inside the body of a function. Then `after` need not be parsed. A hunk
/// stays inside if each of its lines is indented deeper than the line with the function's name.
pub fn changed_in_bodies(before: Version, after: &Text, hunks: &[Hunk]) -> Option<Vec<SymbolChange>> {
    let indent = |line: &[u8]| line.len() - line.trim_ascii_start().len();
    let changed = |(index, hunk): (usize, &Hunk)| {
        let function = before.outline.innermost(hunk.before.start.checked_sub(1)?)?;
        let depth = indent(before.text.line(function.name_line));
        let mut written = [before.text.lines(hunk.before.clone()), after.lines(hunk.after.clone())]
            .into_iter()
            .flat_map(|lines| lines.split(|&byte| byte == b'\n'))
            .filter(|it| !it.trim_ascii().is_empty());
        let is_inside = matches!(function.kind, Kind::Function | Kind::Method)
            && function.name_line < hunk.before.start
            && hunk.before.end <= function.lines.end
            && written.next().is_some_and(|first| indent(first) > depth)
            && written.all(|line| indent(line) > depth);
        is_inside.then(|| SymbolChange {
            hunk: index,
            name: function.name.clone(),
            kind: ChangeKind::Changed,
        })
    };
    hunks.iter().enumerate().map(changed).collect()
}

impl<'a> Version<'a> {
    pub fn name_at(self, line: u32) -> &'a str {
        self.outline.innermost(line).map_or("", |definition| &definition.name)
    }

    /// Those of `lines` that are not blank.
    pub fn written(self, lines: &Range<u32>) -> impl Iterator<Item = u32> + use<'a> {
        lines.clone().filter(move |&line| !is_blank(self.text, line))
    }

    /// A diff may place added or removed lines anywhere in a run that repeats, such as a decorator that two
    /// functions share. Of those places, this is the one that touches the fewest symbols.
    fn aligned_with_symbols(self, lines: &Range<u32>) -> Range<u32> {
        const SHIFT_MAX: usize = 8;
        let repeats = |start: u32, end: u32| {
            start < end && end < self.text.line_count() && self.text.line(start) == self.text.line(end)
        };
        let up = |it: &Range<u32>| {
            (it.start > 0 && repeats(it.start - 1, it.end - 1)).then(|| it.start - 1..it.end - 1)
        };
        let down = |it: &Range<u32>| repeats(it.start, it.end).then(|| it.start + 1..it.end + 1);
        let shifted =
            successors(up(lines), up).take(SHIFT_MAX).chain(successors(down(lines), down).take(SHIFT_MAX));
        let symbols =
            |it: &Range<u32>| self.written(it).map(|line| self.name_at(line)).collect::<HashSet<_>>().len();
        shifted.fold(lines.clone(), |best, other| if symbols(&other) < symbols(&best) { other } else { best })
    }

    fn names(self) -> HashSet<&'a str> {
        self.outline.definitions.iter().map(|definition| definition.name.as_str()).collect()
    }
}

fn is_blank(text: &Text, line: u32) -> bool {
    text.line(line).trim_ascii().is_empty()
}

/// `A`, `A.b` and `A.b.c` for `A.b.c`.
fn scopes(name: &str) -> impl Iterator<Item = &str> {
    name.match_indices(['.', ':']).map(|(end, _)| &name[..end]).chain([name])
}

/// Adds the symbols that a teammate's hunks change but do not name: keys, and other names with a literal in them. Those
/// are never sent to a team server, but this clone can read them from the base.
pub fn with_literal_names(
    mut labels: Vec<SymbolChange>,
    path: &RepoPath,
    base: Version,
    hunks: &[Hunk],
) -> Vec<SymbolChange> {
    for (index, hunk) in hunks.iter().enumerate() {
        let Range { start, end } = hunk.before;
        let mut names: Vec<_> = base.written(&hunk.before).map(|line| base.name_at(line)).collect();
        if start == end {
            let is_around = |it: &&Definition| it.lines.start < start && end < it.lines.end;
            names.extend(base.outline.definitions.iter().rfind(is_around).map(|it| it.name.as_str()));
        }
        names.dedup();
        for name in names.into_iter().filter(|&name| shared_name(path, name) != name) {
            labels.retain(|label| label.hunk != index || label.name != shared_name(path, name));
            labels.push(SymbolChange { hunk: index, name: name.to_owned(), kind: ChangeKind::Changed });
        }
        if labels.iter().all(|label| label.hunk != index) {
            labels.push(SymbolChange { hunk: index, name: String::new(), kind: ChangeKind::Changed });
        }
    }
    labels.sort_by_key(|label| label.hunk);
    labels
}
