//! Lines, indentation and one-line renderings of source bytes.

use std::ops::Range;

use tree_sitter::Node;

use super::{Content, Language};
use crate::model::{Error, ErrorCode, Result, limits, words};

pub type Span = Range<usize>;

const BOM: &[u8] = b"\xef\xbb\xbf";

/// Where each line starts.
pub struct Lines(Vec<usize>);

impl Lines {
    pub fn of(text: &[u8]) -> Self {
        Self(std::iter::once(0).chain(memchr::memchr_iter(b'\n', text).map(|at| at + 1)).collect())
    }

    /// Like [`Self::of`], for a text that is within the limits of parsing.
    pub fn checked(text: &[u8], language: &Language) -> Result<Self> {
        let refuse = |what: String| Err(Error::new(ErrorCode::LimitExceeded, what));
        let (most, unit, shift) = match language.content {
            Content::Code => (limits::PARSE_BYTES_MAX, "MiB", 20),
            _ => (limits::PARSE_DATA_BYTES_MAX, "KiB", 10),
        };
        if text.len() > most {
            return refuse(format!(
                "symbols are read from {} files of up to {} {unit}",
                language.name,
                most >> shift
            ));
        }
        let lines = Self::of(text);
        if lines.spans(text).any(|line| line.len() > limits::PARSE_LINE_BYTES_MAX) {
            let most = limits::PARSE_LINE_BYTES_MAX >> 10;
            return refuse(format!("symbols are not read from a file with a line of over {most} KiB"));
        }
        Ok(lines)
    }

    /// The line of an offset, and the offset within that line.
    pub fn position(&self, at: usize) -> (u32, u32) {
        let line = self.0.partition_point(|&start| start <= at) - 1;
        (line as u32, (at - self.0[line]) as u32)
    }

    pub fn start(&self, line: u32) -> usize {
        self.0[line as usize]
    }

    /// Where a line ends, after its line break if it has one.
    pub fn end(&self, line: u32, text: &[u8]) -> usize {
        self.0.get(line as usize + 1).copied().unwrap_or(text.len())
    }

    pub fn spans(&self, text: &[u8]) -> impl Iterator<Item = Span> {
        let ends = self.0[1..].iter().copied().chain([text.len()]);
        self.0.iter().zip(ends).map(|(&start, end)| start..end)
    }
}

pub fn is_word(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || byte == b'_' || !byte.is_ascii()
}

pub fn line_start(text: &[u8], at: usize) -> usize {
    memchr::memrchr(b'\n', &text[..at]).map_or(0, |newline| newline + 1)
}

/// The whole lines that `span` touches, without the last line break.
pub fn whole_lines(text: &[u8], span: &Span) -> Span {
    let end = memchr::memchr(b'\n', &text[span.end..]).map_or(text.len(), |length| span.end + length);
    line_start(text, span.start)..end
}

/// How far the line that holds `at` is indented.
pub fn indentation(text: &[u8], at: usize) -> usize {
    text[line_start(text, at)..].iter().take_while(|byte| matches!(byte, b' ' | b'\t')).count()
}

pub fn starts_line(text: &[u8], at: usize) -> bool {
    let before = text[..at].strip_prefix(BOM).unwrap_or(&text[..at]);
    before.iter().rev().take_while(|&&byte| byte != b'\n').all(u8::is_ascii_whitespace)
}

/// A node's end, without the trailing white space that some grammars include.
pub fn end_of(text: &[u8], node: Node) -> usize {
    node.start_byte() + text[node.byte_range()].trim_ascii_end().len()
}

/// Whether as many brackets and quotes close as open, which half-typed code seldom manages.
pub fn is_balanced(code: &[u8]) -> bool {
    let count = |byte| memchr::memchr_iter(byte, code).count();
    [b"{}", b"()", b"[]"].iter().all(|pair| count(pair[0]) == count(pair[1])) && count(b'"') % 2 == 0
}

/// Whether two spans overlap or meet.
pub fn touch(one: &Span, other: &Span) -> bool {
    one.start <= other.end && other.start <= one.end
}

/// Sorts spans and joins those that touch.
pub fn joined(mut spans: Vec<Span>) -> Vec<Span> {
    spans.sort_unstable_by_key(|span| span.start);
    spans.dedup_by(|next, kept| {
        let joins = next.start <= kept.end;
        if joins {
            kept.end = kept.end.max(next.end);
        }
        joins
    });
    spans
}

/// Whether `span` touches one of `spans`, which are [`joined`].
pub fn touches_any(spans: &[Span], span: &Span) -> bool {
    spans.get(spans.partition_point(|other| other.end < span.start)).is_some_and(|other| touch(other, span))
}

/// Whether `at` lies in one of `spans`, which are [`joined`].
pub fn covers(spans: &[Span], at: usize) -> bool {
    spans.get(spans.partition_point(|span| span.end <= at)).is_some_and(|span| span.start <= at)
}

/// Code as a formatter would write it on one line.
pub fn one_line(code: &[u8]) -> String {
    let mut line = String::with_capacity(code.len());
    for word in String::from_utf8_lossy(code).split_whitespace().filter(|&word| word != "\\") {
        if word.starts_with([')', ']']) || (word.starts_with('>') && line.ends_with(',')) {
            line.truncate(line.trim_end_matches(',').len());
        } else if !line.is_empty() && !line.ends_with(['(', '[', '<']) {
            line.push(' ');
        }
        line.push_str(word);
    }
    words::plain(&words::shortened(&line, limits::NAME_BYTES_MAX)).into_owned()
}

/// The text of `span`, which ends inside `node`, on one line and without comments.
pub fn signature(text: &[u8], node: Node, span: Span) -> String {
    let mut code = text[span.clone()].to_vec();
    if code.iter().any(|byte| matches!(byte, b'/' | b'#')) {
        let mut pending = vec![node];
        while let Some(node) = pending.pop() {
            let (start, end) = (node.start_byte().max(span.start), node.end_byte().min(span.end));
            if start < end && node.is_extra() && !node.is_error() {
                code[start - span.start..end - span.start].fill(b' ');
            } else if start < end {
                pending.extend(node.children(&mut node.walk()));
            }
        }
    }
    let line = one_line(&code);
    line.trim_end_matches("=>").trim_end_matches([' ', ':', '=', ';', ',']).to_owned()
}

/// An identifier as a part of a symbol's name. It is shortened to leave room for the other parts, and a single `:`
/// becomes `_`, because `:` separates the path from the name.
pub fn name(code: &[u8]) -> String {
    let mut name = one_line(code);
    if name.contains(':') {
        name = name.split("::").map(|part| part.replace(':', "_")).collect::<Vec<_>>().join("::");
    }
    name.truncate(name.floor_char_boundary(limits::NAME_BYTES_MAX / 4));
    name.trim_matches(':').to_owned()
}

/// One part of a qualified name. In code, a string keeps its quotes, which mark it as a literal.
/// Elsewhere `"a"` and `a` are one key, and only a key that would not read as one part gets quotes.
pub fn name_part(code: &[u8], keeps_quotes: bool) -> String {
    let unquoted = match code {
        [first @ (b'"' | b'\'' | b'`'), inner @ .., last] if first == last => inner,
        // A Ruby symbol.
        [b':', word @ ..] if keeps_quotes => return name(word),
        _ if keeps_quotes => return name(code),
        _ => code,
    };
    let mut part = words::plain(&String::from_utf8_lossy(unquoted)).replace('"', "'");
    part.truncate(part.floor_char_boundary(limits::NAME_BYTES_MAX / 4));
    let is_plain =
        !part.is_empty() && !part.contains(|it: char| it.is_whitespace() || ".:<>[]()".contains(it));
    if is_plain && !keeps_quotes { part } else { format!("\"{part}\"") }
}
