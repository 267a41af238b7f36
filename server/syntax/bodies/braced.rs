//! Guesses at the bodies that stand between braces.

use super::{Body, depth};
use crate::syntax::text;

/// A line with one of these words opens a type, even if it has parentheses too.
const TYPE_WORDS: [&[u8]; 8] =
    [b"class", b"enum", b"impl", b"interface", b"mod", b"record", b"struct", b"trait"];

/// An assignment to one of these defines a name that outlives the function.
const OWNERS: [&[u8]; 3] = [b"this.", b"exports", b"prototype"];

/// The deeper lines between a signature's `{` and a `}` below its start.
pub fn likely_bodies(lines: &[&[u8]]) -> Vec<Body> {
    let (mut found, mut first) = (Vec::new(), 0);
    while let Some(opening) =
        (first..lines.len()).find(|&index| lines[index].trim_ascii_end().ends_with(b"{"))
    {
        let start = signature_start(lines, first, opening);
        first = opening + 1;
        let closing = is_signature(lines[start])
            .then(|| (first..lines.len()).find(|&index| depth(lines[index]) <= depth(lines[start])));
        let Some(closing) = closing.flatten().filter(|&it| lines[it].trim_ascii().starts_with(b"}")) else {
            continue;
        };
        let body = first as u32..closing as u32;
        let code = &lines[first..closing].concat();
        // With an odd number of quotes, a string would end in the part that is left out.
        let is_whole = text::is_balanced(code) && memchr::memchr_iter(b'`', code).count().is_multiple_of(2);
        if is_whole && !body.is_empty() && !lines[first..closing].iter().any(|line| defines_outside(line)) {
            found.push(Body { function: start as u32..body.end + 1, lines: body });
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
