//! Finds the smallest sets of lanes that fail, with few runs of the command. It does no I/O itself.

use std::collections::HashSet;

use crate::model::Result;

/// Each failing set doubles the number of ways to go on without it. Past this many, the search only makes sure
/// that every two lanes have been tried together.
const SEARCHED_IN_FULL: usize = 2;

/// Indices of lanes, in ascending order. The empty set is the trunk alone.
pub type LaneSet = Vec<usize>;

pub trait Tester {
    /// Runs the command, unless its result is known.
    fn fails(&mut self, lanes: &[usize]) -> Result<bool>;
    /// Whether a failure has been seen twice, for which the command may have to run again.
    fn fails_again(&mut self, lanes: &[usize]) -> Result<bool>;
    fn has_runs_left(&self) -> bool;
}

#[derive(Debug, Default, PartialEq)]
pub struct Search {
    /// Each fails, and passes without any one of its lanes.
    pub failing: Vec<LaneSet>,
    /// The largest sets that passed.
    pub passing: Vec<LaneSet>,
    /// It failed and then passed. No other result can be trusted, so there is none.
    pub flaky: Option<LaneSet>,
    /// The search stopped at the limit of runs, so more sets may fail.
    pub is_cut_short: bool,
}

/// After each failing set, it goes on without one of that set's lanes at a time. So it also finds sets that
/// share a lane, as when two lanes break the rule that a third adds.
pub fn search(groups: &[LaneSet], tester: &mut impl Tester) -> Result<Search> {
    let mut found = Search::default();
    let (mut pending, mut seen) = (Vec::from_iter(groups.iter().rev().cloned()), HashSet::new());
    while let Some(lanes) = pending.pop() {
        if !seen.insert(lanes.clone()) || found.covers(&lanes) {
            continue;
        }
        if !tester.has_runs_left() {
            found.is_cut_short = true;
            break;
        }
        let known = found.failing.iter().position(|it| is_subset(it, &lanes));
        if known.is_none() {
            if !tester.fails(&lanes)? {
                found.passing.push(lanes);
                continue;
            }
            // Confirming the first failure at once spares a flaky command the whole search.
            if found.failing.is_empty() && !tester.fails_again(&lanes)? {
                return Ok(Search { flaky: Some(lanes), ..Search::default() });
            }
            let smallest = shrink(&lanes, tester)?;
            if !tester.fails_again(&smallest)? {
                return Ok(Search { flaky: Some(smallest), ..Search::default() });
            }
            if smallest.is_empty() {
                return Ok(Search { failing: vec![smallest], ..Search::default() });
            }
            found.failing.push(smallest);
        }
        let failing = &found.failing[known.unwrap_or(found.failing.len() - 1)];
        // The last lane is left out first, as the landing plan would.
        pending.extend(failing.iter().map(|&lane| without(&lanes, lane)));
    }
    Ok(found)
}

impl Search {
    /// Whether there is no need to try these lanes.
    fn covers(&self, lanes: &[usize]) -> bool {
        let has_passed = |lanes: &[usize]| self.passing.iter().any(|it| is_subset(lanes, it));
        let is_known =
            |pair: [usize; 2]| has_passed(&pair) || self.failing.iter().any(|it| is_subset(it, &pair));
        let mut pairs =
            lanes.iter().enumerate().flat_map(|(at, &a)| lanes[at..].iter().map(move |&b| [a, b]));
        has_passed(lanes) || (self.failing.len() > SEARCHED_IN_FULL && pairs.all(is_known))
    }
}

/// Halves its way to the shortest start of `lanes` that fails. The last lane of that start is needed for
/// the failure, and the other needed lanes are sought before it in the same way.
fn shrink(lanes: &[usize], tester: &mut impl Tester) -> Result<LaneSet> {
    let (mut needed, mut rest) = (Vec::new(), lanes);
    while !rest.is_empty() && !tester.fails(&needed)? {
        let (mut passes, mut fails) = (0, rest.len());
        while fails - passes > 1 {
            let middle = passes.midpoint(fails);
            if tester.fails(&[&rest[..middle], &needed].concat())? { fails = middle } else { passes = middle }
        }
        needed.insert(0, rest[fails - 1]);
        rest = &rest[..fails - 1];
    }
    // One lane can hide another's failure, so halving alone does not prove that each lane is needed.
    let alone = needed.iter().map(|&lane| vec![lane]);
    for fewer in needed.iter().map(|&lane| without(&needed, lane)).chain(alone) {
        if fewer.len() < needed.len() && tester.fails(&fewer)? {
            return shrink(&fewer, tester);
        }
    }
    Ok(needed)
}

fn without(lanes: &[usize], lane: usize) -> LaneSet {
    lanes.iter().copied().filter(|&it| it != lane).collect()
}

fn is_subset(part: &[usize], whole: &[usize]) -> bool {
    part.iter().all(|lane| whole.contains(lane))
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Fails whenever all lanes of one of `broken` are there, and counts its runs.
    struct Known {
        broken: Vec<LaneSet>,
        runs: HashSet<(LaneSet, bool)>,
    }

    impl Tester for Known {
        fn fails(&mut self, lanes: &[usize]) -> Result<bool> {
            self.runs.insert((lanes.to_vec(), false));
            Ok(self.broken.iter().any(|it| is_subset(it, lanes)))
        }

        fn fails_again(&mut self, lanes: &[usize]) -> Result<bool> {
            self.runs.insert((lanes.to_vec(), true));
            self.fails(lanes)
        }

        fn has_runs_left(&self) -> bool {
            true
        }
    }

    fn failing(count: usize, broken: &[LaneSet]) -> (Vec<LaneSet>, usize) {
        let mut tester = Known { broken: broken.to_vec(), runs: HashSet::new() };
        let mut failing = search(&[(0..count).collect()], &mut tester).unwrap().failing;
        failing.sort();
        (failing, tester.runs.len())
    }

    #[test]
    fn any_pair_among_sixteen_lanes_takes_at_most_seventeen_runs() {
        for pair in (0..16).flat_map(|b| (0..b).map(move |a| [vec![a, b]])) {
            let (found, runs) = failing(16, &pair);
            assert_eq!(found, pair);
            assert!(runs <= 17, "{runs} runs for {pair:?}");
        }
    }

    #[test]
    fn eight_bad_pairs_cost_fewer_runs_than_there_are_ways_to_avoid_them() {
        let pairs: Vec<_> = (0..8).map(|lane| vec![lane, lane + 8]).collect();
        let (found, runs) = failing(16, &pairs);
        assert_eq!(found, pairs);
        assert!(runs < 120, "{runs} runs");
    }

    #[test]
    fn exactly_the_smallest_failing_sets_are_found() {
        for seed in 0..300 {
            let mut random = fastrand::Rng::with_seed(seed);
            let mut set = || {
                let size = random.usize(1..=3);
                let mut lanes = random.choose_multiple(0..10, size);
                lanes.sort_unstable();
                lanes
            };
            let broken = [set(), set(), set()];
            let is_smallest =
                |it: &&LaneSet| !broken.iter().any(|other| other != *it && is_subset(other, it));
            let mut expected: Vec<_> = broken.iter().filter(is_smallest).cloned().collect();
            expected.sort();
            expected.dedup();
            assert_eq!(failing(10, &broken).0, expected, "seed {seed}");
        }
    }
}
