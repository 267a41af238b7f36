//! Finds the bodies of functions without parsing them, so that those which no change touches can be left out.
//!
//! Bodies are most of a file, and a body that neither side of a change touches defines and uses nothing new. Indentation
//! and braces suggest where they are, and a parse of what is left confirms each one.

use std::ops::Range;

use serde::{Deserialize, Serialize};

use super::document::outline;
use super::parse::Parser;
use super::parse::excerpt::Excerpt;
use super::text::{self, Lines};
use super::{Kind, Language, scan};

/// Lines count from 0.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Body {
    /// The lines between its braces.
    pub lines: Range<u32>,
    /// Those of the whole function, with its comments and attributes.
    pub function: Range<u32>,
}

/// A line with one of these words opens a type, even if it has parentheses too.
const TYPE_WORDS: [&[u8]; 8] =
    [b"class", b"enum", b"impl", b"interface", b"mod", b"record", b"struct", b"trait"];

/// An assignment to one of these defines a name that outlives the function.
const OWNERS: [&[u8]; 3] = [b"this.", b"exports", b"prototype"];

/// In order. It finds none where that would save little, or where the text has a syntax error outside them.
pub fn bodies(language: &'static Language, source: &[u8]) -> Vec<Body> {
    let blocks = likely_bodies(source);
    let rest = without_lines(source, &blocks);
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
    let confirmed = |lines: Range<u32>| {
        let function = outline.innermost(lines.start)?;
        (matches!(function.kind, Kind::Function | Kind::Method) && function.lines.end == lines.end + 1)
            .then(|| Body { lines, function: function.lines.clone() })
    };
    blocks.into_iter().filter_map(confirmed).collect()
}

/// Empties each range of lines, which are in order. Every other line keeps its number.
pub fn without_lines<'a>(source: &[u8], ranges: impl IntoIterator<Item = &'a Range<u32>>) -> Vec<u8> {
    let (lines, mut rest, mut from) = (Lines::of(source), Vec::new(), 0);
    for range in ranges {
        rest.extend_from_slice(&source[from..lines.start(range.start)]);
        rest.extend(range.clone().map(|_| b'\n'));
        from = lines.start(range.end);
    }
    rest.extend_from_slice(&source[from..]);
    rest
}

/// The deeper lines between a signature's `{` and a `}` below its start.
fn likely_bodies(source: &[u8]) -> Vec<Range<u32>> {
    let starts = Lines::of(source);
    let lines: Vec<_> = starts.spans(source).map(|span| &source[span]).collect();
    let (mut found, mut first) = (Vec::new(), 0);
    while let Some(opening) =
        (first..lines.len()).find(|&index| lines[index].trim_ascii_end().ends_with(b"{"))
    {
        let start = signature_start(&lines, first, opening);
        first = opening + 1;
        let closing = is_signature(lines[start])
            .then(|| (first..lines.len()).find(|&index| depth(lines[index]) <= depth(lines[start])));
        let Some(closing) = closing.flatten().filter(|&it| lines[it].trim_ascii().starts_with(b"}")) else {
            continue;
        };
        let body = first as u32..closing as u32;
        let code = &source[starts.start(body.start)..starts.start(body.end)];
        // With an odd number of quotes, a string would end in the part that is left out.
        let is_whole = text::is_balanced(code) && memchr::memchr_iter(b'`', code).count().is_multiple_of(2);
        if is_whole && !body.is_empty() && !lines[first..closing].iter().any(|line| defines_outside(line)) {
            found.push(body);
        }
        first = closing;
    }
    found
}

/// The first line of the statement whose `{` ends the line `opening`. It is not above the line `first`.
fn signature_start(lines: &[&[u8]], first: usize, opening: usize) -> usize {
    let starts_mid_statement = |line: &[u8]| {
        let code = line.trim_ascii();
        code.starts_with(b"{") || code.starts_with(b")") || code == b"where"
    };
    let mut start = opening;
    loop {
        let follows_comma =
            start == opening && start > first && lines[start - 1].trim_ascii_end().ends_with(b",");
        let deepest = match starts_mid_statement(lines[start]) {
            true => Some(depth(lines[start])),
            false => depth(lines[start]).checked_sub(1).filter(|_| follows_comma),
        };
        match deepest.and_then(|deepest| (first..start).rfind(|&above| depth(lines[above]) <= deepest)) {
            Some(above) => start = above,
            None => return start,
        }
    }
}

/// A line's indentation. A blank line is deeper than any other.
fn depth(line: &[u8]) -> usize {
    line.iter().position(|byte| !byte.is_ascii_whitespace()).unwrap_or(usize::MAX - 1)
}

fn is_signature(line: &[u8]) -> bool {
    let code = line.trim_ascii_start();
    let mut parts = code.strip_prefix(b"pub(").unwrap_or(code).split(|&byte| byte == b'(');
    let mut words = parts.next().unwrap_or_default().split(|&byte| !text::is_word(byte));
    parts.next().is_some() && !words.any(|word| TYPE_WORDS.contains(&word))
}

fn defines_outside(line: &[u8]) -> bool {
    let is_assignment =
        |target: &[u8]| OWNERS.iter().any(|owner| memchr::memmem::find(target, owner).is_some());
    let sign = memchr::memchr(b'=', line).filter(|&at| !matches!(line.get(at + 1), Some(b'=' | b'>')));
    sign.is_some_and(|at| is_assignment(&line[..at]))
}
