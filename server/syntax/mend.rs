//! Finds the lines that break a text, going by its indentation, so that the rest can be read.
//!
//! A grammar alone cannot tell where an unclosed bracket or string was meant to end. The author's
//! indentation can: each indented block is parsed alone inside its parents, down to the lines at fault.

use std::ops::Range;

use tree_sitter::{Node, Tree};

use super::excerpt::Excerpt;
use super::parse::Parser;
use super::scan::{self, Entry};
use super::text::{self, Lines, Span};
use crate::model::{Result, limits};

#[derive(Default)]
pub struct Faults {
    /// Whole lines of the source, in order.
    pub spans: Vec<Span>,
    /// The definitions that can still be made out in them, at offsets of the excerpt.
    pub entries: Vec<Entry>,
}

/// Parses an excerpt after blanking its broken lines.
pub fn parse(parser: &mut Parser, excerpt: &mut Excerpt) -> Result<(Tree, Faults)> {
    let tree = parser.tolerant(&excerpt.text)?;
    if !tree.root_node().has_error() {
        return Ok((tree, Faults::default()));
    }
    let text = &excerpt.text;
    let lines = Lines::of(text).spans(text).map(|span| Line::new(text, span)).collect();
    let mut search = Search { parser, text, lines, faults: Faults::default() };
    search.trust(tree.root_node());
    search.block(0..search.lines.len(), &[])?;
    let mut faults = search.faults;
    for span in &mut faults.spans {
        *span = excerpt.source(span);
        excerpt.blank(span);
    }
    Ok((if faults.spans.is_empty() { tree } else { parser.tolerant(&excerpt.text)? }, faults))
}

struct Search<'a> {
    parser: &'a mut Parser,
    text: &'a [u8],
    lines: Vec<Line<'a>>,
    faults: Faults,
}

struct Line<'a> {
    span: Span,
    code: &'a [u8],
    indentation: usize,
    /// It is blank, or part of a statement that parsed.
    sound: bool,
    /// It continues such a statement, so its indentation says nothing: it may be inside a string.
    inner: bool,
}

impl<'a> Line<'a> {
    fn new(text: &'a [u8], span: Span) -> Self {
        let code = text[span.clone()].trim_ascii();
        Self {
            code,
            indentation: text::indentation(text, span.start),
            sound: code.is_empty(),
            inner: false,
            span,
        }
    }

    fn starts_with(&self, any: &[u8]) -> bool {
        self.code.first().is_some_and(|first| any.contains(first))
    }

    fn is_deeper_than(&self, indentation: usize) -> bool {
        self.inner || self.code.is_empty() || self.indentation > indentation
    }
}

const CLOSERS: &[u8] = b")]}";
/// How comments, attributes and decorators start.
const PREAMBLES: &[u8] = b"@#/";

impl Search<'_> {
    /// Marks the lines of the statements that parsed, unless they took another's closing bracket.
    fn trust(&mut self, root: Node) {
        let mut pending: Vec<_> = root.named_children(&mut root.walk()).map(|child| (child, 0)).collect();
        while let Some((node, depth)) = pending.pop() {
            let end = text::end_of(self.text, node);
            let first = node.start_position().row;
            let last = self.lines.partition_point(|line| line.span.start < end).saturating_sub(1).max(first);
            let Some(closing) = self.lines.get(last) else { continue };
            let misclosed =
                closing.starts_with(CLOSERS) && closing.indentation != self.lines[first].indentation;
            let ends_line = self.text[end..closing.span.end.max(end)]
                .trim_ascii()
                .iter()
                .all(|byte| b",;".contains(byte));
            if !node.has_error() && !misclosed && ends_line && text::starts_line(self.text, node.start_byte())
            {
                self.lines[first].sound = true;
                for line in &mut self.lines[first + 1..=last] {
                    (line.sound, line.inner) = (true, true);
                }
            } else if last > first && depth < 3 * limits::NESTING_MAX {
                pending.extend(node.named_children(&mut node.walk()).map(|child| (child, depth + 1)));
            }
        }
    }

    /// Searches the statements of a block. `parents` holds, for each block around it, the lines of its
    /// statement and of its body.
    fn block(&mut self, block: Range<usize>, parents: &[(Range<usize>, Range<usize>)]) -> Result<()> {
        for statement in self.statements(block) {
            if self.lines[statement.clone()].iter().all(|line| line.sound)
                || self.parser.strict(&self.within(parents, &statement).text)?.is_some()
            {
                continue;
            }
            if let Some(body) = self.body(&statement).filter(|_| parents.len() < limits::NESTING_MAX) {
                let parents = [parents, &[(statement.clone(), body.clone())]].concat();
                if self.parser.strict(&self.within(&parents, &(body.start..body.start)).text)?.is_some() {
                    self.block(body, &parents)?;
                    continue;
                }
            }
            self.give_up(&statement, parents)?;
        }
        Ok(())
    }

    fn statements(&self, block: Range<usize>) -> Vec<Range<usize>> {
        let mut statements: Vec<Range<usize>> = Vec::new();
        for index in block.filter(|&index| !self.lines[index].code.is_empty()) {
            let line = &self.lines[index];
            let continues = |statement: &&mut Range<usize>| {
                let (first, above) = (&self.lines[statement.start], &self.lines[index - 1]);
                let is_level = !above.is_deeper_than(first.indentation);
                line.is_deeper_than(first.indentation)
                    || line.starts_with(CLOSERS)
                    || line.starts_with(b"{")
                    || (is_level && above.starts_with(PREAMBLES))
                    // A lone keyword, such as `where`.
                    || (is_level && !above.sound && line.code.iter().all(u8::is_ascii_lowercase))
            };
            match statements.last_mut().filter(continues) {
                Some(statement) => statement.end = index + 1,
                None => statements.push(index..index + 1),
            }
        }
        statements
    }

    /// The last run of deeper lines.
    fn body(&self, statement: &Range<usize>) -> Option<Range<usize>> {
        let indentation = self.lines[statement.start].indentation;
        let is_deeper = |index: &usize| self.lines[*index].is_deeper_than(indentation);
        let last = statement.clone().rfind(is_deeper)?;
        Some((statement.start..last).rfind(|index| !is_deeper(index))? + 1..last + 1)
    }

    /// Some lines, with only the heads and tails of their parents around them.
    fn within(&self, parents: &[(Range<usize>, Range<usize>)], lines: &Range<usize>) -> Excerpt {
        let offset = |index: usize| self.lines.get(index).map_or(self.text.len(), |line| line.span.start);
        let mut gaps = Vec::new();
        let mut block = &(0..self.lines.len());
        for (statement, body) in parents.iter().map(|parent| (&parent.0, &parent.1)).chain([(lines, lines)]) {
            gaps.push(offset(block.start)..offset(statement.start));
            gaps.push(offset(statement.end)..offset(block.end));
            block = body;
        }
        Excerpt::new(self.text, &text::joined(gaps))
    }

    fn give_up(&mut self, statement: &Range<usize>, parents: &[(Range<usize>, Range<usize>)]) -> Result<()> {
        let (first, last) = (&self.lines[statement.start], &self.lines[statement.end - 1]);
        let span = first.span.start..last.span.start + self.text[last.span.clone()].trim_ascii_end().len();
        let excerpt = self.within(parents, statement);
        let mut entries =
            scan::scan(self.parser.language, &self.parser.tolerant(&excerpt.text)?, &excerpt).entries;
        entries.retain(|entry| span.contains(&entry.name_span.start));
        entries.sort_by_key(|entry| entry.name_span.start);
        for entry in &mut entries {
            entry.span = entry.span.start.max(span.start)..entry.span.end.min(span.end);
        }
        // The statement's own definition reaches as far as its indentation says.
        if let Some(own) = entries.first_mut()
            && text::indentation(self.text, own.name_span.start) == first.indentation
        {
            own.span = span.clone();
            own.has_members |= own.kind == super::Kind::Class;
            if !own.has_members {
                entries.truncate(1);
            }
        }
        self.faults.entries.extend(entries);
        self.faults.spans.push(span);
        Ok(())
    }
}
