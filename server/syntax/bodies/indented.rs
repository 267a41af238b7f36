//! Guesses at the bodies that only their indentation marks, as in Python.

use gix::bstr::ByteSlice;

use super::{Body, depth};
use crate::syntax::text::is_balanced;

/// A longer line is not examined, since that takes time quadratic in its length.
const LINE_BYTES_MAX: usize = 500;

/// The deeper lines below each `def …:`.
pub fn likely_bodies(lines: &[&[u8]]) -> Vec<Body> {
    let (mut found, mut first) = (Vec::new(), 0);
    while let Some(start) = (first..lines.len()).find(|&index| is_signature(lines[index])) {
        let ends_block = |&index: &usize| depth(lines[index]) <= depth(lines[start]);
        let mut below = (start + 1..lines.len()).filter(ends_block);
        // A signature of several lines closes its bracket no deeper than it started.
        let closing =
            below.find(|&index| !lines[index].trim_ascii().starts_with(b")")).unwrap_or(lines.len());
        first = closing;
        let mut colons = (start..closing).filter(|&index| lines[index].trim_ascii_end().ends_with(b":"));
        let Some(colon) = colons.next().filter(|&colon| is_balanced(&lines[start..=colon].concat())) else {
            continue;
        };
        let last = (colon..closing).rfind(|&index| !lines[index].trim_ascii().is_empty()).unwrap_or(colon);
        let body = &lines[colon + 1..=last];
        let code = body.concat();
        let is_whole = is_balanced(&code)
            && [br#"""""#, b"'''"].iter().all(|quotes| code.find_iter(quotes).count().is_multiple_of(2))
            && !lines.get(closing).is_some_and(|line| line.trim_ascii().starts_with(b"#"));
        if is_whole && !body.is_empty() && !body.iter().any(|line| matters_outside(line.trim_ascii())) {
            // Code that is added anywhere before the next statement may continue the function.
            found.push(Body {
                lines: colon as u32 + 1..last as u32 + 1,
                function: start as u32..closing as u32 + 1,
            });
        }
    }
    found
}

/// A module's `__getattr__` is left alone, because it quotes the names that it supplies.
fn is_signature(line: &[u8]) -> bool {
    let code = line.trim_ascii_start();
    code.strip_prefix(b"async ").unwrap_or(code).starts_with(b"def ") && !code.contains_str("__getattr__")
}

/// Whether a statement may make a field or a global, or return a tuple, whose length callers rely on.
fn matters_outside(code: &[u8]) -> bool {
    let outside_brackets = |sign: u8| memchr::memchr_iter(sign, code).filter(|&at| is_balanced(&code[..at]));
    let is_test = |at: usize| {
        code[at + 1..].starts_with(b"=") || code[..at].last().is_some_and(|it| b"=!<>".contains(it))
    };
    code.len() > LINE_BYTES_MAX
        || code.starts_with(b"global ")
        || code.starts_with(b"return (")
        || (code.starts_with(b"return ") && outside_brackets(b',').next().is_some())
        || (code.starts_with(b"self.") && outside_brackets(b':').next().is_some())
        || outside_brackets(b'=').any(|at| !is_test(at) && code[..at].contains_str("self."))
}
