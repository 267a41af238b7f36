//! A text and its outline, updated in time proportional to the lines that changed.
//!
//! No syntax tree is kept. A scan records a [`ReusableSpan`] for each element of every long list: statements, members,
//! array elements. An update cuts out the spans that are far from any edit, and parses the rest. It checks that each
//! cut still lies in the same list, and reuses the definitions that were cut out. So a stray quote or bracket can upset
//! the parse of only a few lines, and those lines keep the definitions that they had before.

use std::collections::HashSet;
use std::sync::Arc;

use super::language::Purpose;
use super::parse::edits::Edits;
use super::parse::excerpt::Excerpt;
use super::parse::{Parser, recover};
use super::scan::{self, Entry, ReusableSpan, Scan};
use super::text::{self, Lines, Span};
use super::{Definition, Language, Outline};
use crate::model::{Result, limits};

#[derive(Clone)]
pub struct Document {
    language: &'static Language,
    text: Arc<[u8]>,
    /// Its `errors` are the lines that have changed since they last parsed.
    scan: Arc<Scan>,
    outline: Arc<Outline>,
}

impl Document {
    pub fn parse(language: &'static Language, text: &[u8]) -> Result<Self> {
        let lines = Lines::checked(text, language)?;
        let mut reader = Reader { parser: Parser::new(language)?, text, known: Scan::default() };
        let scan = language.while_compiling(Purpose::Outline, || reader.recovered(&[]))?;
        Ok(Self::new(language, text, &lines, scan))
    }

    /// Takes the whole new text. After an error the document is as it was.
    pub fn update(&mut self, text: &[u8]) -> Result<()> {
        if *text == *self.text {
            return Ok(());
        }
        let lines = Lines::checked(text, self.language)?;
        let edits = Edits::between(&self.text, text);
        let is_typing = edits.is_typing(&self.text, text);
        let known = moved(&self.scan, &edits, is_typing);
        let reader = Reader { parser: Parser::new(self.language)?, text, known };
        *self = Self::new(self.language, text, &lines, reader.update(edits.changed_lines(text), is_typing)?);
        Ok(())
    }

    pub fn outline(&self) -> Arc<Outline> {
        self.outline.clone()
    }

    /// Whether all of the text parses. If not, the outline is a best guess around the broken lines.
    pub fn is_valid(&self) -> bool {
        self.scan.errors.is_empty()
    }

    fn new(language: &'static Language, text: &[u8], lines: &Lines, mut scan: Scan) -> Self {
        scan.entries.sort_by_key(|entry| (entry.span.start, entry.name_span.start));
        scan.reusable_spans.sort_by_key(|reusable| reusable.span.start);
        let outline = Arc::new(outline(&scan.entries, lines, language.separator));
        Self { language, text: text.into(), scan: Arc::new(scan), outline }
    }
}

struct Reader<'a> {
    parser: Parser,
    text: &'a [u8],
    /// The scan of the previous text, moved to the offsets of this one.
    known: Scan,
}

impl Reader<'_> {
    fn update(mut self, changed: Vec<Span>, is_typing: bool) -> Result<Scan> {
        let mut unsure = changed.clone();
        // Each span is extended over its line break, so that errors on consecutive lines are joined.
        unsure.extend(self.known.errors.iter().map(|error| text::whole_lines(self.text, error)));
        let unsure = text::joined(
            unsure.into_iter().map(|span| span.start..self.text.len().min(span.end + 1)).collect(),
        );
        if let Some(scan) = self.valid(&unsure, &[])? {
            return Ok(scan);
        }
        let (here, elsewhere): (Vec<_>, Vec<_>) =
            unsure.iter().cloned().partition(|span| text::touches_any(&changed, span));
        if !elsewhere.is_empty()
            && let Some(scan) = self.valid(&here, &elsewhere)?
        {
            return Ok(scan);
        }
        // This grammar rejects some valid code, so the errors elsewhere may never go away however much is typed.
        if self.parser.language.rejects_valid_text
            && !elsewhere.is_empty()
            && here.iter().all(|span| text::is_balanced(&self.text[span.clone()]))
        {
            return self.recovered(&self.cuts(&here));
        }
        if is_typing {
            return Ok(Scan {
                errors: unsure.iter().map(|span| self.short_of_newline(span)).collect(),
                ..self.known
            });
        }
        self.recovered(&self.cuts(&unsure))
    }

    /// The new scan, if the text around `unsure` parses once the `broken` lines are blanked.
    fn valid(&mut self, unsure: &[Span], broken: &[Span]) -> Result<Option<Scan>> {
        let broken: Vec<_> = broken.iter().map(|span| self.short_of_newline(span)).collect();
        for cuts in [self.cuts(unsure), Vec::new()] {
            let mut excerpt = Excerpt::new(self.text, &cuts);
            broken.iter().for_each(|span| excerpt.blank(span));
            let Some(tree) = self.parser.strict(&excerpt.text)? else { break };
            let scan = scan::scan(self.parser.language, &tree, &excerpt);
            if !scan.errors.is_empty() {
                break;
            }
            if self.fits(&scan, &cuts) {
                return Ok(Some(self.completed(scan, &cuts, broken)));
            }
        }
        Ok(None)
    }

    /// Scans a text that may have syntax errors anywhere outside `cuts`, by blanking the broken lines.
    fn recovered(&mut self, cuts: &[Span]) -> Result<Scan> {
        let mut excerpt = Excerpt::new(self.text, cuts);
        let (tree, errors) = recover::parse(&mut self.parser, &mut excerpt)?;
        let scan = scan::scan(self.parser.language, &tree, &excerpt);
        if !self.fits(&scan, cuts) {
            return self.recovered(&[]);
        }
        let mut scan = self.completed(scan, cuts, errors.spans);
        let named: HashSet<_> = scan.entries.iter().map(|entry| entry.name_span.start).collect();
        let guessed = errors.entries.into_iter().map(|entry| Entry {
            span: excerpt.source(&entry.span),
            name_span: excerpt.source(&entry.name_span),
            ..entry
        });
        scan.entries.extend(guessed.filter(|entry| !named.contains(&entry.name_span.start)));
        Ok(scan)
    }

    /// The spans to cut out of the parse: those that neither overlap `unsure` nor are next to one that does.
    fn cuts(&self, unsure: &[Span]) -> Vec<Span> {
        let is_unsure = |reusable: &&ReusableSpan| text::touches_any(unsure, &reusable.span);
        let edges = self
            .known
            .reusable_spans
            .iter()
            .filter(is_unsure)
            .flat_map(|reusable| [reusable.span.start, reusable.span.end]);
        let edges = text::joined(edges.map(|at| at..at).collect());
        let is_far =
            |reusable: &&ReusableSpan| reusable.removable && !text::touches_any(&edges, &reusable.span);
        text::joined(
            self.known.reusable_spans.iter().filter(is_far).map(|reusable| reusable.span.clone()).collect(),
        )
    }

    /// Whether each cut still lies between two elements of the list that it was cut from.
    fn fits(&self, scan: &Scan, cuts: &[Span]) -> bool {
        let starts: HashSet<_> =
            scan.reusable_spans.iter().map(|reusable| (reusable.span.start, reusable.context)).collect();
        let ends: HashSet<_> =
            scan.reusable_spans.iter().map(|reusable| (reusable.span.end, reusable.context)).collect();
        cuts.iter().all(|cut| {
            let reusable_spans = &self.known.reusable_spans
                [self.known.reusable_spans.partition_point(|reusable| reusable.span.start < cut.start)..];
            reusable_spans.iter().find(|reusable| reusable.removable).is_some_and(|reusable| {
                ends.contains(&(cut.start, reusable.context)) && starts.contains(&(cut.end, reusable.context))
            })
        })
    }

    /// Adds what is known of the parts that the parse did not see.
    fn completed(&self, mut scan: Scan, cuts: &[Span], broken: Vec<Span>) -> Scan {
        // Where indentation ends a definition, as in Python, broken lines at the end of its body still belong to it.
        for span in &broken {
            let above = self.text[..span.start].trim_ascii_end().len();
            let depth = text::indentation(self.text, span.start);
            for entry in scan.entries.iter_mut().filter(|entry| entry.span.end == above) {
                if text::indentation(self.text, entry.name_span.start) < depth {
                    entry.span.end = span.end;
                }
            }
        }
        let unseen = |at| text::covers(cuts, at) || text::covers(&broken, at);
        scan.entries.extend(self.known.entries.iter().filter(|entry| unseen(entry.name_span.start)).cloned());
        scan.reusable_spans.extend(
            self.known
                .reusable_spans
                .iter()
                .filter(|reusable| text::covers(cuts, reusable.span.start))
                .cloned(),
        );
        scan.errors = text::joined([scan.errors, broken].concat());
        scan
    }

    fn short_of_newline(&self, span: &Span) -> Span {
        span.start..span.end - usize::from(self.text[span.clone()].ends_with(b"\n"))
    }
}

/// Moves a scan to the offsets of the edited text. A definition whose name was edited is dropped, unless the edit looks
/// like typing.
fn moved(scan: &Scan, edits: &Edits, is_typing: bool) -> Scan {
    let entries =
        scan.entries.iter().filter(|entry| is_typing || !edits.alter(&entry.name_span)).map(|entry| Entry {
            span: edits.moved(&entry.span),
            name_span: edits.moved(&entry.name_span),
            ..entry.clone()
        });
    let is_cut = |at: usize| edits.alter(&(at.saturating_sub(1)..at + 1));
    let reusable_spans = scan.reusable_spans.iter().map(|reusable| ReusableSpan {
        span: edits.moved(&reusable.span),
        context: reusable.context,
        removable: reusable.removable && !is_cut(reusable.span.start) && !is_cut(reusable.span.end),
    });
    Scan {
        entries: entries.filter(|entry| !entry.span.is_empty()).collect(),
        reusable_spans: reusable_spans.collect(),
        errors: scan.errors.iter().map(|error| edits.moved(error)).collect(),
    }
}

/// `entries` are in source order.
pub(super) fn outline(entries: &[Entry], lines: &Lines, separator: &str) -> Outline {
    let mut definitions: Vec<Definition> = Vec::with_capacity(entries.len());
    let mut parents: Vec<(usize, &Entry)> = Vec::new();
    for entry in entries {
        while parents.pop_if(|(_, parent)| parent.span.end <= entry.name_span.start).is_some() {}
        let (name, kind) = match parents.last().map(|&(index, _)| &definitions[index]) {
            Some(parent) => ([&parent.name, separator, &entry.name].concat(), entry.kind.within(parent.kind)),
            None => (entry.name.to_string(), entry.kind),
        };
        if parents.len() >= limits::NESTING_MAX || name.len() > limits::NAME_BYTES_MAX {
            continue;
        }
        if entry.has_members {
            parents.push((definitions.len(), entry));
        }
        let (name_line, column) = lines.position(entry.name_span.start);
        definitions.push(Definition {
            name,
            kind,
            lines: lines.position(entry.span.start).0..lines.position(entry.span.end.saturating_sub(1)).0 + 1,
            name_line,
            name_columns: column..column + entry.name_span.len() as u32,
            signature: entry.signature.to_string(),
        });
    }
    Outline { definitions }
}
