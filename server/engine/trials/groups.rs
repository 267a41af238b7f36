//! Splits lanes that conflict into as few groups as possible, each of which git can merge.

use std::collections::HashSet;

use super::search::LaneSet;
use crate::model::Result;

/// After this many steps without finding a split into some number of groups, one more group is allowed.
const STEPS_MAX: usize = 100_000;

/// `merges` says whether a set of lanes can be merged; each lane alone can. Every group is as large as it
/// can be, so that most pairs of lanes meet in one of them.
pub fn split(count: usize, merges: impl Fn(&[usize]) -> Result<bool>) -> Result<Vec<LaneSet>> {
    let all: LaneSet = (0..count).collect();
    if merges(&all)? {
        return Ok(vec![all]);
    }
    let filled = |start: &[usize], conflicts: &HashSet<[usize; 2]>| -> Result<LaneSet> {
        let mut group = Vec::new();
        for &lane in start.iter().chain(&all) {
            let mut larger = [&group[..], &[lane]].concat();
            larger.sort_unstable();
            if !group.iter().any(|&it| it == lane || conflicts.contains(&[it, lane])) && merges(&larger)? {
                group = larger;
            }
        }
        Ok(group)
    };
    // Two lanes of the first group do not conflict, which spares most of the merges of pairs.
    let (first, mut conflicts) = (filled(&[], &HashSet::new())?, HashSet::new());
    for (a, b) in all.iter().flat_map(|&b| (0..b).map(move |a| (a, b))) {
        if !(first.contains(&a) && first.contains(&b) || merges(&[a, b])?) {
            conflicts.extend([[a, b], [b, a]]);
        }
    }
    let mut order = all.clone();
    order.sort_by_key(|&lane| std::cmp::Reverse(conflicts.iter().filter(|it| it[0] == lane).count()));
    let fewest = (1..=count).find_map(|most| {
        let mut groups = Vec::new();
        place(&order, &mut groups, most, &conflicts, &mut { STEPS_MAX }).then_some(groups)
    });
    // Three lanes can conflict where no two do. A lane that this left out starts a group of its own.
    let mut groups: Vec<LaneSet> = Vec::new();
    for start in fewest.unwrap_or_default().into_iter().chain(all.iter().map(|&lane| vec![lane])) {
        if start.iter().any(|lane| !groups.iter().any(|group| group.contains(lane))) {
            groups.push(filled(&start, &conflicts)?);
        }
    }
    groups.sort();
    Ok(groups)
}

/// Graph colouring, by backtracking.
fn place(
    lanes: &[usize],
    groups: &mut Vec<LaneSet>,
    most: usize,
    conflicts: &HashSet<[usize; 2]>,
    steps: &mut usize,
) -> bool {
    let Some((&lane, rest)) = lanes.split_first() else { return true };
    for index in 0..most.min(groups.len() + 1) {
        if index == groups.len() {
            groups.push(Vec::new());
        }
        if *steps > 0 && !groups[index].iter().any(|&other| conflicts.contains(&[other, lane])) {
            *steps -= 1;
            groups[index].push(lane);
            if place(rest, groups, most, conflicts, steps) {
                return true;
            }
            groups[index].pop();
        }
        groups.pop_if(|group| group.is_empty());
    }
    false
}

#[cfg(test)]
mod tests {
    use super::*;

    fn groups(count: usize, conflicts: &[&[usize]]) -> Vec<LaneSet> {
        split(count, |lanes| Ok(!conflicts.iter().any(|it| it.iter().all(|lane| lanes.contains(lane)))))
            .unwrap()
    }

    #[test]
    fn two_groups_do_where_taking_lanes_in_order_would_make_three() {
        assert_eq!(groups(5, &[&[0, 2], &[2, 3], &[3, 1]]), [vec![0, 3, 4], vec![1, 2, 4]]);
    }

    #[test]
    fn no_lane_is_lost_where_only_three_together_conflict() {
        assert_eq!(groups(3, &[&[0, 1, 2]]), [vec![0, 1], vec![0, 2]]);
    }
}
