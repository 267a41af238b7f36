//! Finds the bodies of functions without parsing them, so that those which no change touches can be left out.
//!
//! Bodies are most of a file, and a body that neither side of a change touches defines and uses nothing new. Indentation
//! and braces suggest where they are, and a parse of what is left confirms each one.

mod braced;
mod indented;

use std::ops::Range;

use serde::{Deserialize, Serialize};

use super::document::outline;
use super::parse::Parser;
use super::parse::excerpt::Excerpt;
use super::text::Lines;
use super::{Kind, Language, scan};

/// Lines count from 0.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Body {
    /// The lines between its braces, or below its signature.
    pub lines: Range<u32>,
    /// Those of the whole function, with its comments and attributes.
    pub function: Range<u32>,
}

/// In order. It finds none where that would save little, or where the text has a syntax error outside them.
pub fn bodies(language: &'static Language, source: &[u8]) -> Vec<Body> {
    let lines: Vec<_> = Lines::of(source).spans(source).map(|span| &source[span]).collect();
    let (braced, indented) = (braced::likely_bodies(&lines), indented::likely_bodies(&lines));
    let (blocks, closing_lines) = if braced.len() >= indented.len() { (braced, 1) } else { (indented, 0) };
    let rest = without_lines(source, blocks.iter().map(|it| &it.lines));
    if blocks.is_empty() || 5 * rest.len() > 4 * source.len() || Lines::checked(source, language).is_err() {
        return Vec::new();
    }
    let excerpt = Excerpt::new(&rest, &[]);
    let tree = Parser::new(language).and_then(|mut parser| parser.tolerant(&excerpt.text)).ok();
    let Some(tree) = tree.filter(|tree| language.rejects_valid_text || !tree.root_node().has_error()) else {
        return Vec::new();
    };
    let mut entries = scan::scan(language, &tree, &excerpt).entries;
    entries.sort_by_key(|entry| (entry.span.start, entry.name_span.start));
    let outline = outline(&entries, &Lines::of(&rest), language.separator);
    let confirmed = |guess: Body| {
        let function = outline.innermost(guess.lines.end - 1)?;
        (matches!(function.kind, Kind::Function | Kind::Method)
            && function.name_line < guess.lines.start
            && function.lines.end == guess.lines.end + closing_lines)
            .then_some(Body { function: function.lines.start..guess.function.end, ..guess })
    };
    blocks.into_iter().filter_map(confirmed).collect()
}

/// Empties each range of lines, which are in order. Every other line keeps its number. A body below a colon must have
/// a statement, so it gets `...`.
pub fn without_lines<'a>(source: &[u8], ranges: impl IntoIterator<Item = &'a Range<u32>>) -> Vec<u8> {
    let (lines, mut rest, mut from) = (Lines::of(source), Vec::new(), 0);
    for range in ranges {
        rest.extend_from_slice(&source[from..lines.start(range.start)]);
        let needs_statement = rest.trim_ascii_end().ends_with(b":");
        rest.extend(range.clone().skip(1).map(|_| b'\n'));
        from = lines.end(range.end - 1, source);
        if needs_statement {
            let body = &source[lines.start(range.start)..from];
            let indentation = body[..depth(body).min(body.len())].rsplit(|&byte| byte == b'\n').next();
            rest.extend([indentation.unwrap_or_default(), b"..."].concat());
        }
        rest.push(b'\n');
    }
    rest.extend_from_slice(&source[from..]);
    rest
}

/// A line's indentation. A blank line is deeper than any other.
fn depth(line: &[u8]) -> usize {
    line.iter().position(|byte| !byte.is_ascii_whitespace()).unwrap_or(usize::MAX - 1)
}
