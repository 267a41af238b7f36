//! Merges the three versions of one conflict by words and punctuation instead of by lines.

use std::collections::HashMap;
use std::ops::Range;

use gix::diff::blob::{Algorithm, Diff, InternedInput};

use super::nesting::is_named;
use crate::lanes::{Hunk, map_lines, regions};

const INCLUSION_TOKENS_MAX: usize = 6_000;

/// Only `text` is compared, so that one side may reformat a line that the other has edited.
#[derive(Clone, Copy)]
struct Token<'a> {
    /// The white space before it.
    space: &'a [u8],
    text: &'a [u8],
}

/// One side's tokens, and how they differ from the base's.
struct Side<'a> {
    tokens: Vec<Token<'a>>,
    hunks: Vec<Hunk>,
}

/// `None` if the sides changed the same or neighbouring tokens in different ways.
pub fn merge(base: &[u8], ours: &[u8], theirs: &[u8]) -> Option<Vec<u8>> {
    // The leading line break lets the first line's indentation be treated like any other's.
    let [base, ours, theirs] = [base, ours, theirs].map(|text| [b"\n", text].concat());
    let base = split(&base);
    let (ours, theirs) = (Side::new(&base, &ours), Side::new(&base, &theirs));
    let (mut merged, mut next) = (Vec::new(), 0);
    let keep = |merged: &mut Vec<u8>, kept: Range<u32>| {
        kept.into_iter().try_for_each(|at| {
            let space = space_before(&base, at, &ours, &theirs)?;
            push(merged, &[Token { space, ..base[at as usize] }]);
            Some(())
        })
    };
    for region in regions(&ours.hunks, &theirs.hunks) {
        let replaced = region.base.clone();
        keep(&mut merged, next..replaced.start)?;
        next = replaced.end;
        let [our_range, their_range] = [region.ours, region.theirs].map(|hunks| region.lines_after(hunks));
        if region.is_contested() {
            let (our_new, their_new) = (ours.slice(our_range), theirs.slice(their_range));
            let old = &base[replaced.start as usize..replaced.end as usize];
            if old.is_empty() && are_list_elements(our_new, their_new) {
                let mut both = [our_new, their_new];
                both.sort_by_key(|it| {
                    is_named(&it.iter().flat_map(|token| token.text).copied().collect::<Vec<_>>())
                });
                both.iter().for_each(|tokens| push(&mut merged, tokens));
            } else if includes(old, our_new, their_new) {
                push(&mut merged, our_new);
            } else if includes(old, their_new, our_new) {
                push(&mut merged, their_new);
            } else {
                return None;
            }
        } else if region.theirs.is_empty() {
            push_edit(&mut merged, ours.slice(our_range), &base, replaced, &theirs)?;
        } else {
            push_edit(&mut merged, theirs.slice(their_range), &base, replaced, &ours)?;
        }
    }
    keep(&mut merged, next..base.len() as u32)?;
    merged.strip_prefix(b"\n").map(<[u8]>::to_vec)
}

/// Whether both sides have added or removed a negation. They may mean the same, and together would undo it.
pub fn both_negate(base: &[u8], ours: &[u8], theirs: &[u8]) -> bool {
    let negations = |text: &[u8]| {
        // After a word, as in `assert!` or `value!`, the sign negates nothing.
        let is_sign = |pair: &[u8]| pair[1] == b'!' && !is_word(&pair[0]);
        whole_words(text, b"not").count() + text.windows(2).filter(|pair| is_sign(pair)).count()
    };
    [ours, theirs].iter().all(|side| negations(side) != negations(base))
}

/// The side that has made the other's change too, if one has.
pub fn including_side<'a>(base: &[u8], ours: &'a [u8], theirs: &'a [u8]) -> Option<&'a [u8]> {
    let [base, our_tokens, their_tokens] = [base, ours, theirs].map(split);
    let is_ours = includes(&base, &our_tokens, &their_tokens);
    // Sides that differ only in white space are left to `merge`, which keeps that of both.
    match (is_ours, includes(&base, &their_tokens, &our_tokens)) {
        (true, false) => Some(ours),
        (false, true) => Some(theirs),
        _ => None,
    }
}

/// Whether `merged` holds each word as often as the two sides' changes, taken together, call for, and
/// leaves no more brackets open than they do.
/// A word that both sides added, or both removed, may have been the same change or two.
pub fn is_conserved(base: &[u8], ours: &[u8], theirs: &[u8], merged: &[u8]) -> bool {
    let mut counts: HashMap<&[u8], [i64; 4]> = HashMap::new();
    for (version, text) in [base, ours, theirs, merged].into_iter().enumerate() {
        for token in split(text).iter().filter(|token| token.text.first().is_some_and(is_word)) {
            counts.entry(token.text).or_default()[version] += 1;
        }
    }
    let keeps_pairs = |[opening, closing]: [u8; 2]| {
        let count = |sign: u8, text: &[u8]| memchr::memchr_iter(sign, text).count() as i64;
        let [base, ours, theirs, merged] =
            [base, ours, theirs, merged].map(|text| count(opening, text) - count(closing, text));
        merged == ours + theirs - base || (merged == ours && merged == theirs)
    };
    [*b"()", *b"[]", *b"{}"].into_iter().all(keeps_pairs)
        && counts.into_values().all(|[base, ours, theirs, merged]| {
            let sum = ours + theirs - base;
            match (ours - base, theirs - base) {
                (1.., 1..) => (ours.max(theirs)..=sum).contains(&merged),
                (..=-1, ..=-1) => (sum..=ours.min(theirs)).contains(&merged),
                _ => merged == sum,
            }
        })
}

impl<'a> Side<'a> {
    fn new(base: &[Token], text: &'a [u8]) -> Self {
        let tokens = split(text);
        Self { hunks: diff(Algorithm::Histogram, base, &tokens), tokens }
    }

    fn slice(&self, range: Range<u32>) -> &[Token<'a>] {
        &self.tokens[range.start as usize..range.end as usize]
    }

    /// The white space that this side has before a token of the base.
    fn space(&self, at: u32) -> &'a [u8] {
        let at = map_lines(&self.hunks, at..at + 1).start as usize;
        self.tokens[at.min(self.tokens.len() - 1)].space
    }

    fn has_edit_before(&self, at: u32) -> bool {
        self.hunks.binary_search_by_key(&at, |hunk| hunk.before.end).is_ok()
    }
}

/// Where `word` starts in `text`, other than inside a longer word.
pub fn whole_words<'a>(text: &'a [u8], word: &'a [u8]) -> impl Iterator<Item = usize> + 'a {
    let goes_on = |at: Option<usize>| at.and_then(|at| text.get(at)).is_some_and(is_word);
    memchr::memmem::find_iter(text, word)
        .filter(move |&at| !goes_on(at.checked_sub(1)) && !goes_on(Some(at + word.len())))
}

fn is_word(byte: &u8) -> bool {
    byte.is_ascii_alphanumeric() || *byte == b'_' || !byte.is_ascii()
}

/// The last token is empty, and carries the white space that ends the text.
fn split(mut text: &[u8]) -> Vec<Token<'_>> {
    let mut tokens = Vec::new();
    loop {
        let (space, rest) = text.split_at(text.len() - text.trim_ascii_start().len());
        // A version, a date or a decimal is one value: `1.3.0` and `1.2.1` must not give `1.3.1`.
        let is_joiner = |at: usize| {
            b".-:".contains(&rest[at])
                && rest[..at].last().is_some_and(u8::is_ascii_digit)
                && rest.get(at + 1).is_some_and(u8::is_ascii_alphanumeric)
        };
        let word = (0..rest.len()).take_while(|&at| is_word(&rest[at]) || is_joiner(at)).count();
        let (token, rest) = rest.split_at(word.max(1).min(rest.len()));
        tokens.push(Token { space, text: token });
        if token.is_empty() {
            return tokens;
        }
        text = rest;
    }
}

fn push(merged: &mut Vec<u8>, tokens: &[Token]) {
    tokens.iter().for_each(|token| merged.extend(token.space.iter().chain(token.text)));
}

/// Adds one side's replacement for some tokens of the base, which `other` has at most moved about.
fn push_edit(
    merged: &mut Vec<u8>,
    new: &[Token],
    base: &[Token],
    old: Range<u32>,
    other: &Side,
) -> Option<()> {
    let [first, rest @ ..] = new else { return Some(()) };
    let is_respaced = |at: u32| other.space(at) != base[at as usize].space;
    // New lines in a block that the other side indented anew could end up in the wrong block.
    let line_starts = || (0..base.len() as u32).filter(|&at| breaks_line(base[at as usize].space));
    let around = [line_starts().rfind(|&at| at < old.start), line_starts().find(|&at| at >= old.start)];
    let old_breaks = old.clone().skip(1).any(|at| breaks_line(base[at as usize].space));
    let keeps_space = first.space == base[old.start as usize].space;
    let adds_line = breaks_line(first.space) && (old.is_empty() || !keeps_space);
    if (adds_line || old_breaks || rest.iter().any(|token| breaks_line(token.space)))
        && around.into_iter().flatten().any(is_respaced)
    {
        return None;
    }
    push(
        merged,
        &[Token { space: if keeps_space { other.space(old.start) } else { first.space }, ..*first }],
    );
    push(merged, rest);
    Some(())
}

/// The white space before a token that both sides kept.
fn space_before<'a>(base: &[Token], at: u32, ours: &Side<'a>, theirs: &Side<'a>) -> Option<&'a [u8]> {
    let (old, our_space, their_space) = (base[at as usize].space, ours.space(at), theirs.space(at));
    // What a side wrote before a line break may be a comment, which must not swallow the next line.
    for (side, space, other) in [(ours, our_space, their_space), (theirs, their_space, our_space)] {
        if side.has_edit_before(at) && breaks_line(space) && !breaks_line(other) {
            return Some(space);
        }
    }
    if our_space == old || our_space == their_space {
        Some(their_space)
    } else {
        (their_space == old).then_some(our_space)
    }
}

fn breaks_line(space: &[u8]) -> bool {
    space.contains(&b'\n')
}

/// Whether `larger` makes the whole change that `smaller` makes to `base`, and perhaps more. That is so
/// after one side has picked the other's commit and gone on from there.
fn includes(base: &[Token], larger: &[Token], smaller: &[Token]) -> bool {
    // The shortest diff takes time in the square of the length.
    if base.len() + larger.len() + smaller.len() > INCLUSION_TOKENS_MAX {
        return false;
    }
    let size = |hunks: &[Hunk]| hunks.iter().map(|it| it.before.len() + it.after.len()).sum::<usize>();
    let [whole, first, rest] = [(base, larger), (base, smaller), (smaller, larger)]
        .map(|(before, after)| diff(Algorithm::MyersMinimal, before, after));
    // Tokens that are scattered over a longer passage are there by chance.
    let is_intact = |added: &Hunk| {
        let added = &smaller[added.after.start as usize..added.after.end as usize];
        let is_same = |run: &[Token]| run.iter().map(|it| it.text).eq(added.iter().map(|it| it.text));
        added.is_empty() || larger.windows(added.len()).any(is_same)
    };
    // To replace what the other side deleted is to disagree with it.
    let adds = |hunks: &[Hunk]| hunks.iter().any(|hunk| !hunk.after.is_empty());
    size(&first) + size(&rest) == size(&whole)
        && first.iter().all(is_intact)
        && (adds(&first) || !adds(&whole))
}

fn diff(algorithm: Algorithm, before: &[Token], after: &[Token]) -> Vec<Hunk> {
    let mut input = InternedInput::default();
    input.update_before(before.iter().map(|token| token.text));
    input.update_after(after.iter().map(|token| token.text));
    let mut diff = Diff::compute(algorithm, &input);
    diff.postprocess_no_heuristic(&input);
    diff.hunks().map(|hunk| Hunk { before: hunk.before, after: hunk.after, hash: 0 }).collect()
}

/// Whether two insertions at one spot are different elements of a list with commas.
fn are_list_elements(ours: &[Token], theirs: &[Token]) -> bool {
    let is_comma = |token: Option<&Token>| token.is_some_and(|token| token.text == b",");
    let first_word = |tokens: &[Token]| {
        tokens
            .iter()
            .find(|token| token.text.iter().any(u8::is_ascii_alphanumeric))
            .map(|it| it.text.to_vec())
    };
    let both_lead = is_comma(ours.first()) && is_comma(theirs.first());
    (both_lead || (is_comma(ours.last()) && is_comma(theirs.last())))
        && first_word(ours) != first_word(theirs)
}
