//! Whether one side's new lines can follow the other's, with each line still in the block that it was written for.
//!
//! It reads only indentation and a few signs that most languages share, so that it works in any text file.

use gix::bstr::ByteSlice;

/// After these, nothing more of their block runs.
const LAST_STATEMENTS: [&str; 5] = ["return", "raise", "throw", "break", "continue"];
/// These go on with the statement above them.
const CONTINUATIONS: [&str; 6] = ["else", "elif", "elsif", "except", "catch", "finally"];

/// The lines that one side has put in place of some of the base's. Either may be empty.
#[derive(Clone, Copy)]
pub struct Edit<'a> {
    pub old: &'a [u8],
    pub new: &'a [u8],
}

/// A line that is not blank.
#[derive(Clone, Copy)]
struct Line<'a> {
    /// 0 for a heading, which holds all lines up to the next one. Else one more than its indentation.
    depth: usize,
    text: &'a [u8],
}

/// Whether `lower` keeps its meaning directly below `upper`, and leaves `upper` its own.
pub fn can_follow(upper: Edit, lower: Edit) -> bool {
    let [old_upper, new_upper, old_lower, new_lower] =
        [upper.old, upper.new, lower.old, lower.new].map(lines);
    let (Some(&last), Some(&first)) = (new_upper.last(), new_lower.first()) else { return true };
    let was = |is_so: fn(Line) -> bool| old_upper.last().copied().is_some_and(is_so);
    let is_new = |is_so: fn(Line) -> bool| is_so(last) && !was(is_so);
    let gains =
        |old: &[Line], new: &[Line], depth| statements_above(new, depth) > statements_above(old, depth);
    let is_added = statements_above(&new_lower, usize::MAX) > statements_above(&old_lower, usize::MAX);

    let is_continuation = first.starts_with_word(&CONTINUATIONS);
    let opens_a_block = gains(&old_upper, &new_upper, first.depth + usize::from(is_continuation));
    let takes_the_decorator = is_new(|it| it.is_decorator()) && gains(&old_lower, &new_lower, last.depth + 1);
    let is_sibling = is_added && last.depth == first.depth;
    let is_unreachable = is_sibling && is_new(|it| it.starts_with_word(&LAST_STATEMENTS));
    let is_out_of_order = is_sibling && is_new(|it| it.is_named_argument()) && first.is_plain_argument();
    !(opens_a_block || takes_the_decorator || is_unreachable || is_out_of_order)
}

/// Whether these new lines open the block that the first line of `below` is in. Nothing may then come between.
pub fn opens_block_of(new: &[u8], below: &[u8]) -> bool {
    // A heading is known by its second line, and blank lines may come first.
    const LOOKED_AT: usize = 8;
    let end = below.lines_with_terminator().take(LOOKED_AT).map(<[u8]>::len).sum();
    lines(&below[..end]).first().is_some_and(|next| statements_above(&lines(new), next.depth) > 0)
}

/// The first lines of the blocks that `line` would be in if it stood after `above`, innermost first.
pub fn enclosing_lines<'a>(above: &'a [u8], line: &[u8]) -> Vec<&'a [u8]> {
    let (mut depth, mut found) = (indentation(line), Vec::new());
    for line in above.lines().rev() {
        if depth == 0 {
            break;
        }
        if indentation(line) < depth && statements_above(&lines(line), usize::MAX) > 0 {
            depth = indentation(line);
            found.push(line);
        }
    }
    found
}

/// The Markdown heading that these lines start with, and the blank lines around it.
pub fn leading_heading(new: &[u8]) -> Option<&[u8]> {
    let rest = new.trim_ascii_start();
    let end = rest.find_byte(b'\n').filter(|_| is_markdown_heading(rest))?;
    Some(&new[..new.len() - rest[end..].trim_start_with(|it| it == '\n').len()])
}

/// A comment usually speaks of what follows it.
pub fn ends_in_comment(new: &[u8]) -> bool {
    new.lines().next_back().is_some_and(|text| Line { depth: 1, text: text.trim_ascii() }.is_comment())
}

pub fn indentation(line: &[u8]) -> usize {
    line.len() - line.trim_ascii_start().len()
}

/// A single `#` does not count, since it starts a comment in many languages.
fn is_markdown_heading(line: &[u8]) -> bool {
    line.starts_with(b"## ") || line.starts_with(b"### ")
}

fn lines(text: &[u8]) -> Vec<Line<'_>> {
    let is_underline =
        |line: &[u8]| line.len() >= 3 && [b'=', b'-'].iter().any(|sign| line.iter().all(|it| it == sign));
    let (mut all, mut lines) = (text.lines().peekable(), Vec::new());
    while let Some(line) = all.next() {
        let (text, indentation) = (line.trim_ascii(), indentation(line));
        if !text.is_empty() {
            let is_heading = indentation == 0
                && (all.next_if(|next| is_underline(next)).is_some()
                    || is_markdown_heading(text)
                    || (text.starts_with(b"[") && text.ends_with(b"]")));
            lines.push(Line { depth: if is_heading { 0 } else { indentation + 1 }, text });
        }
    }
    lines
}

/// How many of the lines start something further out than `depth`.
fn statements_above(lines: &[Line], depth: usize) -> usize {
    let starts =
        |it: &&Line| it.depth == 0 || !(it.is_comment() || it.is_decorator() || b")]}".contains(&it.text[0]));
    lines.iter().filter(|it| it.depth < depth).filter(starts).count()
}

impl Line<'_> {
    fn starts_with_word(self, words: &[&str]) -> bool {
        let first = self.text.split(|it| !it.is_ascii_alphanumeric() && *it != b'_').next();
        words.iter().any(|word| Some(word.as_bytes()) == first)
    }

    fn is_comment(self) -> bool {
        self.text == b"#" || ["# ", "//", "/*", "*/"].iter().any(|sign| self.text.starts_with_str(sign))
    }

    fn is_decorator(self) -> bool {
        let is_bracketed = self.text.starts_with(b"[") && self.text.ends_with(b"]");
        let is_statement =
            self.text.contains_str(" = ") && !self.text.ends_with(b")") || self.text.ends_with(b";");
        is_bracketed || self.text.starts_with(b"#[") || (self.text.starts_with(b"@") && !is_statement)
    }

    fn is_named_argument(self) -> bool {
        self.text.ends_with(b",") && is_named(self.text)
    }

    fn is_plain_argument(self) -> bool {
        self.text.ends_with(b",") && !is_named(self.text)
    }
}

/// Whether an argument or a parameter must come after the plain ones, as `size=1` and `*rest` must.
pub fn is_named(argument: &[u8]) -> bool {
    let argument = argument.trim_start_with(|it| it == ',' || it.is_whitespace());
    let name = argument.split(|it| b"({\"'".contains(it)).next().unwrap_or_default();
    argument.starts_with(b"*")
        || argument.starts_with(b"...")
        || (name.contains(&b'=') && !name.contains_str("=>"))
}
