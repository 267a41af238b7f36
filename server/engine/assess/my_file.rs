//! My copy of a file, and where a symbol stands in it.

use std::ops::Range;

use xxhash_rust::xxh3::Xxh3Default;

use super::changed_symbols::Version;
use super::input::Base;
use crate::lanes::{self, Text};
use crate::model::{Code, Finding, Focus, RepoPath, Severity, Symbol, Time};
use crate::syntax::{Definition, Outline};

#[derive(Clone, Copy)]
pub struct MyFile<'a> {
    pub path: &'a RepoPath,
    /// `None` if I have deleted the file.
    pub text: Option<&'a Text>,
    pub outline: &'a Outline,
    pub now: Time,
}

impl<'a> MyFile<'a> {
    pub fn symbol(self, name: &str) -> Symbol {
        Symbol::new(self.path.clone(), name)
    }

    pub fn definition(self, name: &str) -> Option<&'a Definition> {
        self.outline.definitions.iter().find(|definition| definition.name == name)
    }

    /// The same file as an earlier version has it.
    pub fn as_in(self, base: &'a Base) -> Self {
        Self { text: Some(&base.text), outline: &base.outline, ..self }
    }

    pub fn version(self) -> Option<Version<'a>> {
        self.text.map(|text| Version { text, outline: self.outline })
    }

    /// A finding about these lines, named after the first symbol in them.
    pub fn at_lines(self, code: Code, severity: Severity, lines: &Range<u32>) -> Finding {
        let last = self.text.map_or(0, |text| text.line_count().saturating_sub(1));
        let lines = lines.start.min(last)..lines.end.min(last + 1);
        let name = self
            .version()
            .map_or("", |mine| mine.name_at(mine.written(&lines).next().unwrap_or(lines.start)));
        Finding::new(code, severity, self.symbol(name), lines)
    }

    /// Where a line of `earlier` is now. `None` if I have typed in it since.
    pub fn line_now(self, earlier: &Text, line: u32) -> Option<Range<u32>> {
        let typed = self.text.map(|now| lanes::diff(earlier, now)).unwrap_or_default();
        typed
            .iter()
            .all(|hunk| !hunk.before.contains(&line))
            .then(|| lanes::map_lines(&typed, line..line + 1))
    }

    /// A finding about a definition, underlining its name.
    pub fn at_definition(self, code: Code, severity: Severity, definition: &Definition) -> Finding {
        let focus = Focus { line: definition.name_line + 1, columns: definition.name_columns.clone() };
        let finding = Finding::new(code, severity, self.symbol(&definition.name), definition.lines.clone());
        Finding { focus: Some(focus), ..finding }
    }

    /// A finding about a symbol. If my copy has no such symbol, it is put on the first line, like one about the file.
    pub fn at_symbol(self, code: Code, severity: Severity, name: &str) -> Finding {
        match self.definition(name) {
            Some(definition) => self.at_definition(code, severity, definition),
            None => {
                let lines = self.ranges(name).first().cloned().unwrap_or(0..1);
                let focus = Some(Focus { line: lines.start + 1, columns: 0..u32::MAX });
                Finding { focus, ..Finding::new(code, severity, self.symbol(name), lines) }
            }
        }
    }

    /// The line ranges of the symbol and its members. In Go or Rust, methods may lie outside their type's definition.
    pub fn ranges(self, name: &str) -> Vec<Range<u32>> {
        if name.is_empty() {
            return self.text.iter().map(|text| 0..text.line_count()).collect();
        }
        let mut ranges: Vec<Range<u32>> = Vec::new();
        for definition in &self.outline.definitions {
            let covered = ranges.last().is_some_and(|last| definition.lines.end <= last.end);
            if !covered && Symbol::name_contains(name, &definition.name) {
                ranges.push(definition.lines.clone());
            }
        }
        ranges
    }

    /// Changes whenever the text inside the symbol does. Locks store it, so it is the same in every build.
    pub fn fingerprint(self, name: &str) -> u64 {
        let mut hasher = Xxh3Default::new();
        for line in self.ranges(name).into_iter().flatten() {
            hasher.update(self.text.map_or(&[], |text| text.line(line)));
            hasher.update(b"\n");
        }
        hasher.digest()
    }
}
