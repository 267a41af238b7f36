//! Finds the smallest sets of lanes that fail, with few runs of the command. It does no I/O itself.

use std::collections::{BTreeSet, HashSet};

use crate::model::Result;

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
///
/// `parents` holds, for each lane, those that it is stacked on.
pub fn search(groups: &[LaneSet], parents: &[BTreeSet<usize>], tester: &mut impl Tester) -> Result<Search> {
    let mut found = Search::default();
    let (mut pending, mut seen) = (Vec::from_iter(groups.iter().rev().cloned()), HashSet::new());
    // Each failing set doubles the ways to go on, so the limit of runs may come first. Pairs fail most often,
    // and so a set waits if every two of its lanes have already been tried together.
    let mut waiting = Vec::new();
    while let Some((lanes, has_waited)) =
        pending.pop().map(|it| (it, false)).or_else(|| waiting.pop().map(|it| (it, true)))
    {
        if !(has_waited || seen.insert(lanes.clone())) || found.has_passed(&lanes) {
            continue;
        }
        if !has_waited && found.knows_each_pair(&lanes) {
            waiting.push(lanes);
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
            let smallest = blame_parents(shrink(&lanes, tester)?, &lanes, parents, tester)?;
            if !tester.fails_again(&smallest)? {
                return Ok(Search { flaky: Some(smallest), ..Search::default() });
            }
            if smallest.is_empty() {
                return Ok(Search { failing: vec![smallest], ..Search::default() });
            }
            found.failing.push(smallest);
        }
        let failing = &found.failing[known.unwrap_or(found.failing.len() - 1)];
        // The last lane is left out first, as the landing plan would. What is stacked on it holds its work.
        let rest = |lane| without(&lanes, lane).into_iter().filter(move |&it| !parents[it].contains(&lane));
        pending.extend(failing.iter().map(|&lane| rest(lane).collect()));
    }
    Ok(found)
}

impl Search {
    fn has_passed(&self, lanes: &[usize]) -> bool {
        self.passing.iter().any(|it| is_subset(lanes, it))
    }

    fn knows_each_pair(&self, lanes: &[usize]) -> bool {
        let is_known =
            |pair: [usize; 2]| self.has_passed(&pair) || self.failing.iter().any(|it| is_subset(it, &pair));
        lanes.iter().enumerate().flat_map(|(at, &a)| lanes[at..].iter().map(move |&b| [a, b])).all(is_known)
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

/// Puts a lane's parent in its place, if the failure needs no more than the parent's work.
fn blame_parents(
    failing: LaneSet,
    among: &[usize],
    parents: &[BTreeSet<usize>],
    tester: &mut impl Tester,
) -> Result<LaneSet> {
    for &lane in &failing {
        // Lanes that have merged each other are each other's parents.
        let is_below = |it: &&usize| among.contains(it) && parents[**it].len() < parents[lane].len();
        for &parent in parents[lane].iter().filter(is_below) {
            let lower: BTreeSet<_> = without(&failing, lane).into_iter().chain([parent]).collect();
            let lower = Vec::from_iter(lower);
            if tester.fails(&lower)? {
                return blame_parents(shrink(&lower, tester)?, among, parents, tester);
            }
        }
    }
    Ok(failing)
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
    use crate::model::limits;

    /// Fails whenever all lanes of one of `broken` are there, and counts its runs.
    struct Known {
        broken: Vec<LaneSet>,
        runs: HashSet<(LaneSet, bool)>,
        runs_max: usize,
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
            self.runs.len() < self.runs_max
        }
    }

    fn failing(count: usize, broken: &[LaneSet]) -> (Vec<LaneSet>, usize) {
        let mut tester = Known { broken: broken.to_vec(), runs: HashSet::new(), runs_max: usize::MAX };
        let mut failing =
            search(&[(0..count).collect()], &vec![BTreeSet::new(); count], &mut tester).unwrap().failing;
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
    fn eight_bad_pairs_are_found_before_the_limit_of_runs_and_the_search_says_that_it_stopped() {
        let broken: Vec<_> = (0..8).map(|lane| vec![lane, lane + 8]).collect();
        let mut tester = Known { broken, runs: HashSet::new(), runs_max: limits::TRIAL_RUNS_MAX };
        let mut found = search(&[(0..16).collect()], &vec![BTreeSet::new(); 16], &mut tester).unwrap();
        found.failing.sort();
        assert_eq!((found.failing, found.is_cut_short), (tester.broken, true));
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
            let broken: Vec<_> = (0..1 + seed % 7).map(|_| set()).collect();
            let is_smallest =
                |it: &&LaneSet| !broken.iter().any(|other| other != *it && is_subset(other, it));
            let mut expected: Vec<_> = broken.iter().filter(is_smallest).cloned().collect();
            expected.sort();
            expected.dedup();
            assert_eq!(failing(10, &broken).0, expected, "seed {seed}");
        }
    }
}
