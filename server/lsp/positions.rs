//! Converts between the client's positions and our lines and bytes. Lines end at `\n`, as in git.

use std::ops::Range;

use ropey::{Rope, RopeSlice};
use tower_lsp_server::ls_types::{self as lsp, Position};

#[derive(Clone, Copy, PartialEq)]
pub enum Encoding {
    Utf8,
    Utf16,
}

impl Encoding {
    pub fn replace(self, text: &mut Rope, range: lsp::Range, new: &str) {
        let (start, end) = (self.char_index(text, range.start), self.char_index(text, range.end));
        text.remove(start.min(end)..start.max(end));
        text.insert(start.min(end), new);
    }

    /// From the first word of the first line to the end of the last, clamped to the text.
    pub fn lines(self, text: &Rope, first: u32, last: u32) -> lsp::Range {
        let (first, last) = (clamp(text, first), clamp(text, last));
        let opening = content(text, first);
        let indent = opening.chars().position(|character| !matches!(character, ' ' | '\t')).unwrap_or(0);
        let closing = content(text, last);
        lsp::Range::new(Position::new(first, indent as u32), Position::new(last, self.width(closing)))
    }

    /// `columns` are bytes, counted after any byte order mark.
    pub fn span(self, text: &Rope, line: u32, columns: &Range<u32>) -> lsp::Range {
        let line = clamp(text, line);
        let content = content(text, line);
        let mark = if line == 0 && content.get_char(0) == Some('\u{feff}') { 3 } else { 0 };
        let position = |column: u32| {
            let end = content.byte_to_char((mark + column as usize).min(content.len_bytes()));
            Position::new(line, self.width(content.slice(..end)))
        };
        lsp::Range::new(position(columns.start), position(columns.end))
    }

    /// Whole lines with their line breaks, but without a byte order mark.
    pub fn whole_lines(self, text: &Rope, lines: &Range<u32>) -> lsp::Range {
        let last = text.len_lines() as u32 - 1;
        let start_of = |line: u32| match line {
            0 => self.span(text, 0, &(0..0)).start,
            _ if line > last => Position::new(last, self.width(text.line(last as usize))),
            _ => Position::new(line, 0),
        };
        lsp::Range::new(start_of(lines.start), start_of(lines.end))
    }

    fn width(self, text: RopeSlice) -> u32 {
        (if self == Self::Utf8 { text.len_bytes() } else { text.len_utf16_cu() }) as u32
    }

    fn char_index(self, text: &Rope, position: Position) -> usize {
        let Some(line) = text.get_line(position.line as usize) else { return text.len_chars() };
        let column = position.character as usize;
        let within = match self {
            Self::Utf8 => line.try_byte_to_char(column),
            Self::Utf16 => line.try_utf16_cu_to_char(column),
        };
        // A column past the end means the end of the line, before its line break.
        let within = within.ok().filter(|&index| index < line.len_chars());
        text.line_to_char(position.line as usize)
            + within.unwrap_or_else(|| content(text, position.line).len_chars())
    }
}

fn clamp(text: &Rope, line: u32) -> u32 {
    // The empty line after a final newline does not exist for every editor.
    let last = text.char_to_line(text.len_chars().saturating_sub(1));
    line.min(last as u32)
}

fn content(text: &Rope, line: u32) -> RopeSlice<'_> {
    let mut line = text.line(line as usize);
    for ending in ['\n', '\r'] {
        if let Some(last) = line.len_chars().checked_sub(1).filter(|&last| line.char(last) == ending) {
            line = line.slice(..last);
        }
    }
    line
}

#[cfg(test)]
mod tests {
    use super::*;

    fn edited(encoding: Encoding, text: &str, [a, b, c, d]: [u32; 4], new: &str) -> String {
        let mut rope = Rope::from_str(text);
        encoding.replace(&mut rope, lsp::Range::new(Position::new(a, b), Position::new(c, d)), new);
        rope.into()
    }

    #[test]
    fn columns_count_in_the_clients_units() {
        assert_eq!(edited(Encoding::Utf16, "😀字a", [0, 3, 0, 4], "b"), "😀字b");
        assert_eq!(edited(Encoding::Utf8, "😀字a", [0, 7, 0, 8], "b"), "😀字b");
        let span = Encoding::Utf16.span(&Rope::from_str("\u{feff}😀 name"), 0, &(5..9));
        assert_eq!((span.start.character, span.end.character), (4, 8));
    }

    #[test]
    fn positions_past_the_end_are_clamped() {
        assert_eq!(edited(Encoding::Utf16, "a\r\nb", [0, 99, 0, 99], "!"), "a!\r\nb");
        assert_eq!(edited(Encoding::Utf16, "a\nb", [1, 0, 9, 0], ""), "a\n");
        let range = Encoding::Utf16.lines(&Rope::from_str("a\n  bc\r\n"), 7, 9);
        assert_eq!(range, lsp::Range::new(Position::new(1, 2), Position::new(1, 4)));
    }
}
