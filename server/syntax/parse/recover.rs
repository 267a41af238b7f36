//! Finds the lines with syntax errors by the text's indentation, so that the rest can be parsed.
//!
//! A grammar alone cannot tell where an unclosed bracket or string was meant to end. The author's indentation can: each
//! indented block is parsed alone inside its parents, down to the lines that have the error.

use std::ops::Range;

use tree_sitter::{Node, Tree};

use super::Parser;
use super::excerpt::Excerpt;
use crate::model::{Error, Result, limits};
use crate::syntax::scan::{self, Entry};
use crate::syntax::text::{self, Lines, Span};
use crate::syntax::{Content, Kind};

#[derive(Default)]
pub struct SyntaxErrors {
    /// Whole lines of the source, in order.
    pub spans: Vec<Span>,
    /// The definitions that can still be made out in them, at offsets of the excerpt.
    pub entries: Vec<Entry>,
}

/// This many searches each stop at their first error. One more search then finds all the rest.
const CAREFUL_ROUNDS: usize = 2;

/// Parses an excerpt after blanking its broken lines.
pub fn parse(parser: &mut Parser, excerpt: &mut Excerpt) -> Result<(Tree, SyntaxErrors)> {
    // A large data file that is broken is seldom half-typed. It is a template, or in another format.
    if parser.language.content == Content::Data && excerpt.text.len() > limits::MEND_DATA_BYTES_MAX {
        let invalid = Error::bad_input(format!("it is not valid {}", parser.language.name));
        return Ok((parser.strict(&excerpt.text)?.ok_or(invalid)?, SyntaxErrors::default()));
    }
    let (language, tree) = (parser.language, parser.tolerant(&excerpt.text)?);
    if !language.rejects_valid_text {
        return blank_broken_lines(parser, excerpt, tree);
    } else if !tree.root_node().has_error() || text::is_balanced(&excerpt.text) {
        return Ok((tree, SyntaxErrors::default()));
    }
    // The text may be half-typed, or only have a stray bracket in a comment. So it is parsed both ways, and the parse
    // with more definitions is used.
    let mut blanked = excerpt.clone();
    let (mended, errors) = blank_broken_lines(parser, &mut blanked, tree.clone())?;
    // Variables are not counted, because a misparsed function body turns its locals into top-level variables.
    let count = |tree, excerpt| {
        scan::scan(language, tree, excerpt).entries.iter().filter(|it| it.kind != Kind::Variable).count()
    };
    if count(&mended, &blanked) + errors.entries.len() < count(&tree, excerpt) {
        return Ok((tree, SyntaxErrors::default()));
    }
    *excerpt = blanked;
    Ok((mended, errors))
}

fn blank_broken_lines(
    parser: &mut Parser,
    excerpt: &mut Excerpt,
    mut tree: Tree,
) -> Result<(Tree, SyntaxErrors)> {
    let mut errors = SyntaxErrors::default();
    // Past an error the tree is unreliable, so each search starts from a new parse with the earlier errors blanked.
    for round in 0..=CAREFUL_ROUNDS {
        if !tree.root_node().has_error() {
            break;
        }
        let text = &excerpt.text;
        let lines = Lines::of(text).spans(text).map(|span| Line::new(text, span)).collect();
        let mut search =
            Search { parser, text, lines, errors: SyntaxErrors::default(), careful: round < CAREFUL_ROUNDS };
        search.mark_quoted(tree.root_node());
        search.block(search.whole(), &[])?;
        let SyntaxErrors { spans, entries } = search.errors;
        if spans.is_empty() {
            break;
        }
        for span in &spans {
            let source = excerpt.source(span);
            excerpt.blank(&source);
            errors.spans.push(source);
        }
        errors.entries.extend(entries);
        tree = parser.tolerant(&excerpt.text)?;
    }
    Ok((tree, SyntaxErrors { spans: text::joined(errors.spans), ..errors }))
}

struct Search<'a> {
    parser: &'a mut Parser,
    text: &'a [u8],
    lines: Vec<Line<'a>>,
    errors: SyntaxErrors,
    /// Whether to stop at the first error.
    careful: bool,
}

struct Line<'a> {
    span: Span,
    code: &'a [u8],
    indentation: usize,
    /// It starts inside a string or a comment, so its indentation says nothing.
    quoted: bool,
}

impl<'a> Line<'a> {
    fn new(text: &'a [u8], span: Span) -> Self {
        let code = text[span.clone()].trim_ascii();
        Self { code, indentation: text::indentation(text, span.start), quoted: false, span }
    }

    fn starts_with(&self, any: &[u8]) -> bool {
        self.code.first().is_some_and(|first| any.contains(first))
    }

    /// A comment, an attribute or a decorator, which belongs to the line below.
    fn is_preamble(&self) -> bool {
        self.starts_with(b"@#/") || (self.starts_with(b"[") && self.code.ends_with(b"]"))
    }

    /// Whether both lines have the same indentation. A line that is indented less is a label or a typo, and belongs to
    /// the statement around it, just as a deeper line does.
    fn is_level_with(&self, other: &Self) -> bool {
        !self.quoted && !self.code.is_empty() && self.indentation == other.indentation
    }
}

/// A line that starts with one of these continues the statement above it, or can safely be treated so.
const PUNCTUATION: &[u8] = b"()[]{}>|&.\"'";

/// Words that start a line in the middle of a statement.
const CLAUSES: [&[u8]; 13] = [
    b"case", b"catch", b"default", b"elif", b"else", b"elsif", b"end", b"ensure", b"except", b"finally",
    b"rescue", b"when", b"where",
];
/// Each is tried after a header that is cut off at its name, to make it parse: `def f` and `(): pass`.
const ENDINGS: [&str; 7] = ["() {}", "(): pass", " {}", ": pass", " = a;", "\nend", " (a int);"];
const NAME_GUESSES_MAX: usize = 4;

/// The lines of a statement, and those of its body.
type Parent = (Range<usize>, Range<usize>);

impl Search<'_> {
    /// Marks the lines inside strings and comments. A string that is directly followed by a word is skipped: it was
    /// left open, and ends at the opening quote of the next string.
    fn mark_quoted(&mut self, root: Node) {
        let mut pending = vec![root];
        while let Some(node) = pending.pop() {
            let (first, last) = (node.start_position().row, node.end_position().row);
            let code = &self.text[node.byte_range()];
            // A fragment of a string is visited only inside an error node, where the string was never closed.
            let is_piece = ["fragment", "content", "text"].iter().any(|it| node.kind().ends_with(it));
            let is_string = node.kind().contains("string") && !is_piece;
            if first == last {
                continue;
            } else if node.has_error() || !(is_string || node.is_extra()) {
                pending.extend(node.named_children(&mut node.walk()));
                continue;
            }
            let after = self.text.get(node.end_byte()).copied().unwrap_or_default();
            let last = last - usize::from(code.ends_with(b"\n"));
            if !text::is_word(after) {
                self.lines[first + 1..=last].iter_mut().for_each(|line| line.quoted = true);
            }
        }
    }

    /// All the lines but an opening `<?php`, without which no part of the text would be code.
    fn whole(&self) -> Range<usize> {
        let opening = self.lines.iter().take(2).position(|line| line.code.starts_with(b"<?"));
        opening.map_or(0, |line| line + 1)..self.lines.len()
    }

    fn block(&mut self, block: Range<usize>, parents: &[Parent]) -> Result<()> {
        for statement in self.statements(block) {
            if self.careful && !self.errors.spans.is_empty() {
                break;
            }
            if !self.parses(parents, &statement)? && !self.enter(&statement, parents)? {
                self.give_up(&statement, parents)?;
            }
        }
        Ok(())
    }

    /// Searches a statement's body for errors. Returns false if the error is in the statement's own lines. The body is
    /// its last run of deeper lines or, failing that, everything from the first such run to the last.
    fn enter(&mut self, statement: &Range<usize>, parents: &[Parent]) -> Result<bool> {
        let first = &self.lines[statement.start];
        let is_level = |index: &usize| *index == statement.start || self.lines[*index].is_level_with(first);
        let Some(last) = statement.clone().rfind(|index| !is_level(index)) else { return Ok(false) };
        let mut heads: Vec<_> =
            (statement.start..last).filter(|index| is_level(index) && !is_level(&(index + 1))).collect();
        if heads.len() > 3 {
            heads.drain(2..heads.len() - 1);
        }
        for head in heads.into_iter().rev().filter(|_| parents.len() < limits::NESTING_MAX) {
            let parents = [parents, &[(statement.clone(), head + 1..last + 1)]].concat();
            if self.parses(&parents, &(head + 1..head + 1))? {
                self.block(head + 1..last + 1, &parents)?;
                return Ok(true);
            }
        }
        Ok(false)
    }

    fn parses(&mut self, parents: &[Parent], lines: &Range<usize>) -> Result<bool> {
        let excerpt = self.within(parents, lines);
        Ok(self.parser.strict(&excerpt.text)?.is_some())
    }

    fn statements(&self, block: Range<usize>) -> Vec<Range<usize>> {
        let mut statements: Vec<Range<usize>> = Vec::new();
        for index in block.filter(|&index| !self.lines[index].code.is_empty()) {
            let line = &self.lines[index];
            let continues = |statement: &&mut Range<usize>| {
                let (first, above) = (&self.lines[statement.start], &self.lines[index - 1]);
                let (word, rest) =
                    line.code.split_at(line.code.iter().take_while(|&&byte| text::is_word(byte)).count());
                let is_label = rest == b":" && word != b"try";
                !line.is_level_with(first)
                    || (line.starts_with(PUNCTUATION) && !line.is_preamble())
                    || (above.indentation == first.indentation && above.is_preamble())
                    || CLAUSES.contains(&word)
                    || is_label
            };
            match statements.last_mut().filter(continues) {
                Some(statement) => statement.end = index + 1,
                None => statements.push(index..index + 1),
            }
        }
        statements
    }

    /// An excerpt with `lines` and, around them, only the opening and closing lines of their parents.
    fn within(&self, parents: &[Parent], lines: &Range<usize>) -> Excerpt {
        let offset = |index: usize| self.lines.get(index).map_or(self.text.len(), |line| line.span.start);
        let mut cuts = Vec::new();
        let mut block = &self.whole();
        for (statement, body) in parents.iter().map(|parent| (&parent.0, &parent.1)).chain([(lines, lines)]) {
            cuts.push(offset(block.start)..offset(statement.start));
            cuts.push(offset(statement.end)..offset(block.end));
            block = body;
        }
        Excerpt::new(self.text, &text::joined(cuts))
    }

    fn give_up(&mut self, statement: &Range<usize>, parents: &[Parent]) -> Result<()> {
        let end = self.lines[statement.end - 1].span.end;
        let span = self.lines[statement.start].span.start..self.text[..end].trim_ascii_end().len();
        self.errors.spans.push(span.clone());
        let Some(own) = self.named_by(statement, parents, &span)? else { return Ok(()) };
        let mut entries = Vec::new();
        if own.has_members {
            let excerpt = self.within(parents, statement);
            entries =
                scan::scan(self.parser.language, &self.parser.tolerant(&excerpt.text)?, &excerpt).entries;
            entries.retain(|member| own.name_span.end < member.span.start && member.span.end <= span.end);
        }
        self.errors.entries.extend(entries.into_iter().chain([Entry { span, ..own }]));
        Ok(())
    }

    /// The definition that a broken statement starts, found by cutting it off after a word.
    fn named_by(
        &mut self,
        statement: &Range<usize>,
        parents: &[Parent],
        span: &Span,
    ) -> Result<Option<Entry>> {
        let is_header = |line: &&Line| !line.code.is_empty() && !line.is_preamble() && !line.quoted;
        let Some(header) = self.lines[statement.clone()].iter().find(is_header).map(|line| line.span.clone())
        else {
            return Ok(None);
        };
        let text = self.text;
        let may_end_name = |&at: &usize| {
            let next = text[at..header.end].trim_ascii_start().first();
            text::is_word(text[at - 1]) && !next.is_some_and(|&byte| text::is_word(byte))
        };
        for cut in (header.start + 1..=header.end).filter(may_end_name).take(NAME_GUESSES_MAX) {
            for ending in ENDINGS {
                let mut excerpt = self.within(parents, statement);
                excerpt.replace(&(cut..span.end), ending.as_bytes());
                let Some(tree) = self.parser.strict(&excerpt.text)? else { continue };
                let entries = scan::scan(self.parser.language, &tree, &excerpt).entries;
                if let Some(own) =
                    entries.into_iter().find(|entry| (header.start..cut).contains(&entry.name_span.start))
                {
                    return Ok(Some(Entry { signature: text::one_line(&text[header]).into(), ..own }));
                }
            }
        }
        Ok(None)
    }
}
