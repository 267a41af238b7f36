//! Chooses the lanes that can land without rework, and puts all lanes in order. It knows lanes only by number.

use std::collections::BTreeSet;

/// The search in one group of connected lanes stops here, and keeps the best set so far. That is enough to
/// try every set of 14 lanes, and in practice settles far larger groups.
const STEPS_MAX: usize = 1 << 15;

/// Lanes are numbered by who was first.
#[derive(Default)]
pub struct Constraints {
    /// For each lane, whether it has something to fix whatever else lands.
    pub blocked: Vec<bool>,
    /// Sets of lanes that cannot all land as they are. Most are pairs.
    pub exclusive: Vec<Vec<usize>>,
    /// For each lane, those that must land before it.
    pub requires: Vec<BTreeSet<usize>>,
}

/// Every lane with whether it is ready. The ready ones come first, and as many as possible are.
pub fn order(constraints: &Constraints) -> Vec<(usize, bool)> {
    let count = constraints.blocked.len();
    let mut sets_of = vec![Vec::new(); count];
    for set in &constraints.exclusive {
        set.iter().for_each(|&lane| sets_of[lane].push(&set[..]));
    }
    let mut search = Search {
        constraints,
        sets_of,
        chosen: vec![false; count],
        passed_over: vec![false; count],
        best: Vec::new(),
        steps: 0,
    };
    let ready: BTreeSet<_> = components(constraints).iter().flat_map(|lanes| search.largest(lanes)).collect();

    let (mut ordered, mut seen) = (Vec::new(), vec![false; count]);
    for lane in ready.iter().copied().chain(0..count) {
        after_required(lane, constraints, &mut seen, &mut ordered);
    }
    ordered.into_iter().map(|lane| (lane, ready.contains(&lane))).collect()
}

/// Adds `lane` after all that it requires. Lanes that require each other end up side by side.
fn after_required(lane: usize, constraints: &Constraints, seen: &mut [bool], ordered: &mut Vec<usize>) {
    if !std::mem::replace(&mut seen[lane], true) {
        constraints.requires[lane].iter().for_each(|&it| after_required(it, constraints, seen, ordered));
        ordered.push(lane);
    }
}

/// The groups of lanes that constrain one another, each in order.
fn components(constraints: &Constraints) -> Vec<Vec<usize>> {
    let mut groups: Vec<Vec<usize>> = (0..constraints.blocked.len()).map(|lane| vec![lane]).collect();
    let mut group_of: Vec<usize> = (0..groups.len()).collect();
    let exclusive = constraints.exclusive.iter().flat_map(|set| set.iter().map(|&lane| (set[0], lane)));
    let requires =
        constraints.requires.iter().enumerate().flat_map(|(a, all)| all.iter().map(move |&b| (a, b)));
    for (a, b) in exclusive.chain(requires) {
        let (kept, moved) = (group_of[a], std::mem::take(&mut groups[group_of[b]]));
        moved.iter().for_each(|&lane| group_of[lane] = kept);
        groups[kept].extend(moved);
    }
    groups.retain(|lanes| !lanes.is_empty());
    groups.iter_mut().for_each(|lanes| lanes.sort_unstable());
    groups
}

/// Branch and bound for a largest independent set. It tries taking a lane before leaving it out, so among
/// sets of one size it finds the one with the earliest lanes first.
struct Search<'a> {
    constraints: &'a Constraints,
    sets_of: Vec<Vec<&'a [usize]>>,
    chosen: Vec<bool>,
    passed_over: Vec<bool>,
    best: Vec<usize>,
    steps: usize,
}

impl Search<'_> {
    fn largest(&mut self, lanes: &[usize]) -> Vec<usize> {
        // Taking the least constrained lanes first gives a good set at once, in case the search is cut short.
        let mut easiest = lanes.to_vec();
        easiest.sort_by_key(|&lane| self.sets_of[lane].len());
        let greedy: Vec<_> = easiest.into_iter().filter_map(|lane| self.take(lane)).flatten().collect();
        self.put_back(&greedy);

        (self.best, self.steps) = (Vec::new(), 0);
        self.extend(lanes, &mut Vec::new(), greedy.len());
        if self.best.len() < greedy.len() { greedy } else { std::mem::take(&mut self.best) }
    }

    /// `taken` holds the chosen lanes of this group. A set smaller than `least` is of no interest.
    fn extend(&mut self, open: &[usize], taken: &mut Vec<usize>, least: usize) {
        let open: Vec<_> = open.iter().copied().filter(|&it| !self.chosen[it] && self.fits(it)).collect();
        let Some((&lane, rest)) = open.split_first() else {
            if taken.len() > self.best.len() {
                self.best.clone_from(taken);
            }
            return;
        };
        // Larger groups get fewer steps, since each of their steps costs more.
        self.steps += 1 + open.len() / 16 * 8;
        if self.steps > STEPS_MAX || taken.len() + self.upper_bound(&open) < least.max(self.best.len() + 1) {
            return;
        }
        if let Some(added) = self.take(lane) {
            taken.extend(&added);
            self.extend(rest, taken, least);
            taken.truncate(taken.len() - added.len());
            self.put_back(&added);
        }
        self.passed_over[lane] = true;
        self.extend(rest, taken, least);
        self.passed_over[lane] = false;
    }

    /// Of lanes that all exclude each other, at most one can be added.
    fn upper_bound(&self, open: &[usize]) -> usize {
        let (mut group_of, mut sizes) = (vec![None; self.chosen.len()], Vec::<usize>::new());
        for &lane in open {
            let pairs = self.sets_of[lane].iter().filter(|set| set.len() == 2);
            let groups: Vec<usize> = pairs.filter_map(|set| group_of[set[0] + set[1] - lane]).collect();
            let is_whole =
                |&&group: &&usize| groups.iter().filter(|&&it| it == group).count() == sizes[group];
            let group = groups.iter().find(is_whole).copied().unwrap_or(sizes.len());
            sizes.resize(sizes.len().max(group + 1), 0);
            sizes[group] += 1;
            group_of[lane] = Some(group);
        }
        sizes.len()
    }

    fn fits(&self, lane: usize) -> bool {
        let completes = |set: &&[usize]| set.iter().all(|&other| other == lane || self.chosen[other]);
        !self.constraints.blocked[lane]
            && !self.passed_over[lane]
            && !self.sets_of[lane].iter().any(completes)
    }

    /// Chooses the lane with all that it requires, and returns those. `None` if one of them does not fit.
    fn take(&mut self, lane: usize) -> Option<Vec<usize>> {
        let (mut added, mut pending) = (Vec::new(), vec![lane]);
        while let Some(lane) = pending.pop() {
            if self.chosen[lane] {
                continue;
            }
            if !self.fits(lane) {
                self.put_back(&added);
                return None;
            }
            self.chosen[lane] = true;
            added.push(lane);
            pending.extend(&self.constraints.requires[lane]);
        }
        Some(added)
    }

    fn put_back(&mut self, lanes: &[usize]) {
        lanes.iter().for_each(|&lane| self.chosen[lane] = false);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn random_constraints(seed: u64) -> Constraints {
        let mut random = fastrand::Rng::with_seed(seed);
        let count = random.usize(3..=12);
        let mut exclusive = BTreeSet::new();
        for _ in 0..random.usize(..3 * count) {
            let size = if random.u8(..8) == 0 { 3 } else { 2 };
            exclusive.insert(BTreeSet::from_iter(random.choose_multiple(0..count, size)));
        }
        let mut requires = vec![BTreeSet::new(); count];
        for _ in 0..random.usize(..3) {
            requires[random.usize(..count)].insert(random.usize(..count));
        }
        let blocked = (0..count).map(|_| random.u8(..10) == 0).collect();
        Constraints { blocked, exclusive: exclusive.into_iter().map(Vec::from_iter).collect(), requires }
    }

    #[test]
    fn the_ready_lanes_are_the_earliest_of_the_largest_sets_that_brute_force_finds() {
        for seed in 0..400 {
            let constraints = random_constraints(seed);
            let Constraints { blocked, exclusive, requires } = &constraints;
            let all = (0..1 << blocked.len())
                .map(|bits: u32| Vec::from_iter((0..12).filter(|it| bits >> it & 1 == 1)));
            let allowed = all.filter(|lanes: &Vec<usize>| {
                lanes.iter().all(|&lane| !blocked[lane] && requires[lane].iter().all(|it| lanes.contains(it)))
                    && !exclusive.iter().any(|set| set.iter().all(|it| lanes.contains(it)))
            });
            let expected =
                allowed.min_by_key(|lanes| (std::cmp::Reverse(lanes.len()), lanes.clone())).unwrap();

            let ordered = order(&constraints);
            let mut ready: Vec<_> = ordered.iter().take_while(|it| it.1).map(|it| it.0).collect();
            ready.sort_unstable();
            assert_eq!((ready, ordered.len()), (expected, blocked.len()), "seed {seed}");
        }
    }
}
