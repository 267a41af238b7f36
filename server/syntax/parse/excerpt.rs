//! A text with spans cut out of it, which remembers where its bytes came from.

use crate::syntax::text::Span;

#[derive(Clone)]
pub struct Excerpt {
    pub text: Vec<u8>,
    /// For each cut: its place in the excerpt, and how many bytes are left out up to and including it.
    seams: Vec<(usize, usize)>,
    source_length: usize,
}

impl Excerpt {
    /// `cuts` are in order and do not overlap.
    pub fn new(source: &[u8], cuts: &[Span]) -> Self {
        let mut excerpt =
            Self { text: Vec::new(), seams: Vec::with_capacity(cuts.len()), source_length: source.len() };
        let mut from = 0;
        for cut in cuts {
            excerpt.text.extend_from_slice(&source[from..cut.start]);
            excerpt.seams.push((excerpt.text.len(), cut.end - excerpt.text.len()));
            from = cut.end;
        }
        excerpt.text.extend_from_slice(&source[from..]);
        // Some grammars need a line break to end the last statement.
        if !excerpt.text.ends_with(b"\n") {
            excerpt.text.push(b'\n');
        }
        excerpt
    }

    /// Replaces a span of the source by spaces, which moves nothing.
    pub fn blank(&mut self, span: &Span) {
        let (start, end) = (self.place_of(span.start), self.place_of(span.end));
        self.text[start..end].iter_mut().filter(|byte| **byte != b'\n').for_each(|byte| *byte = b' ');
    }

    /// Replaces a span of the source. After this, [`Self::source`] is right only for offsets before the span.
    pub fn replace(&mut self, span: &Span, code: &[u8]) {
        let (start, end) = (self.place_of(span.start), self.place_of(span.end));
        self.text.splice(start..end, code.iter().copied());
    }

    /// Where a span of the excerpt is in the source. Gaps at its edges are not part of it.
    pub fn source(&self, span: &Span) -> Span {
        let start = span.start + self.left_out(self.seams.partition_point(|seam| seam.0 <= span.start));
        let end = span.end + self.left_out(self.seams.partition_point(|seam| seam.0 < span.end));
        start.min(self.source_length)..end.max(start).min(self.source_length)
    }

    fn place_of(&self, source: usize) -> usize {
        let passed = self.seams.partition_point(|(at, left_out)| at + left_out <= source);
        let at = source - self.left_out(passed);
        self.seams.get(passed).map_or(at, |next| at.min(next.0))
    }

    fn left_out(&self, seams: usize) -> usize {
        self.seams[..seams].last().map_or(0, |seam| seam.1)
    }
}
