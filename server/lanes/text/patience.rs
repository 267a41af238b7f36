//! The patience diff, for repositories that set `diff.algorithm` to it. The library has none.

use std::collections::HashMap;

use gix::diff::blob::{Diff, InternedInput, Token};

use super::matches::{Matches, Span};

pub(super) fn patience<T>(input: &InternedInput<T>) -> Diff {
    let (old, new) = (&input.before[..], &input.after[..]);
    let mut matches = Matches::none(input);
    let mut pending = vec![Span { old: 0..old.len(), new: 0..new.len() }];
    while let Some(span) = pending.pop() {
        let anchors = longest_rising(&unique_pairs(old, new, &span));
        if anchors.is_empty() {
            matches.add_by_myers(span);
            continue;
        }
        let (mut old_start, mut new_start) = (span.old.start, span.new.start);
        for anchor in anchors.into_iter().map(Some).chain([None]) {
            let (mut old_end, mut new_end) = anchor.unwrap_or((span.old.end, span.new.end));
            let gap = |old_end, new_end| (&old[old_start..old_end], &new[new_start..new_end]);
            let next = (old_end + 1, new_end + 1);
            if anchor.is_some() {
                let (before, after) = gap(old_end, new_end);
                let equal = before.iter().rev().zip(after.iter().rev()).take_while(|(a, b)| a == b).count();
                (old_end, new_end) = (old_end - equal, new_end - equal);
                matches.add(Span { old: old_end..next.0, new: new_end..next.1 });
            }
            let (before, after) = gap(old_end, new_end);
            let equal = before.iter().zip(after).take_while(|(a, b)| a == b).count();
            matches.add(Span { old: old_start..old_start + equal, new: new_start..new_start + equal });
            if equal < before.len().min(after.len()) {
                pending.push(Span { old: old_start + equal..old_end, new: new_start + equal..new_end });
            }
            (old_start, new_start) = next;
        }
    }
    matches.into_diff()
}

/// The old and the new number of each line that occurs exactly once on both sides, in the old order.
fn unique_pairs(old: &[Token], new: &[Token], span: &Span) -> Vec<(usize, usize)> {
    let only_places = |lines: &[Token], range: std::ops::Range<usize>| {
        let mut places = HashMap::new();
        for line in range {
            places.entry(lines[line]).and_modify(|place| *place = None).or_insert(Some(line));
        }
        places
    };
    let (in_old, in_new) = (only_places(old, span.old.clone()), only_places(new, span.new.clone()));
    span.old.clone().filter_map(|line| in_old[&old[line]].zip(*in_new.get(&old[line])?)).collect()
}

/// The longest selection of `pairs` whose new numbers rise, found by patience sorting.
fn longest_rising(pairs: &[(usize, usize)]) -> Vec<(usize, usize)> {
    let (mut pile_tops, mut previous) = (Vec::<usize>::new(), Vec::new());
    for (index, &(_, new)) in pairs.iter().enumerate() {
        let pile = pile_tops.partition_point(|&top| pairs[top].1 < new);
        previous.push(pile.checked_sub(1).map(|left| pile_tops[left]));
        pile_tops.splice(pile..pile_tops.len().min(pile + 1), [index]);
    }
    let backwards = std::iter::successors(pile_tops.last().copied(), |&index| previous[index]);
    let mut longest: Vec<_> = backwards.map(|index| pairs[index]).collect();
    longest.reverse();
    longest
}
