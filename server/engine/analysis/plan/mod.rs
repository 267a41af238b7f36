//! The landing plan: in which order the lanes can land, and what each later one must fix.

mod order;
mod pairs;

use std::collections::{BTreeSet, HashMap};

use serde::Serialize;

use self::order::Constraints;
pub use self::pairs::Pair;
use super::Report;
use super::trial_results::TrialResult;
use crate::engine::assess::input::{FailedTrial, SinceTrial};
use crate::engine::assess::rules::fails_together;
use crate::lanes::LaneKind;
use crate::model::ledger::{Item, ItemState, LedgerOverview, Op, Side};
use crate::model::words::{count, listed};
use crate::model::{Code, Finding, Severity, Symbol, Time};

#[derive(Clone, Default, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Plan {
    pub order: Vec<Step>,
    pub left_out: Vec<OtherAttempt>,
}

/// A lane that is not to land, because the plan has taken another attempt at its task.
#[derive(Clone, Serialize)]
pub struct OtherAttempt {
    pub lane: String,
    pub reason: String,
}

#[derive(Clone, Serialize)]
pub struct Step {
    pub lane: String,
    /// It lands with no rework after the ready lanes before it.
    pub ready: bool,
    /// The lanes that must land first, or whose work it must then fit.
    pub after: Vec<String>,
    pub fix: Vec<Finding>,
    /// `after` and `fix` in a few words.
    pub summary: String,
    pub trial: Option<TrialState>,
    /// The command of that trial.
    #[serde(rename = "trialCommand")]
    pub trial_command: Option<String>,
    /// Some of its work must be committed before it can land.
    pub uncommitted: bool,
}

#[derive(Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum TrialState {
    /// A trial passed with exactly this lane and the ready ones before it, as they are now.
    Passed,
    /// That trial also held later lanes, which this one may need.
    Together,
    /// Its last trial failed, and it or another lane of that trial has changed since.
    Outdated,
}

/// What the plan needs to know of one lane with work.
pub struct Candidate {
    pub name: String,
    pub worktree_id: Option<String>,
    pub uncommitted: bool,
    pub is_unpushed_trunk: bool,
    pub is_rebasing: bool,
    pub obstacles: Obstacles,
    /// The indices of the candidates that it is stacked on.
    pub parents: BTreeSet<usize>,
    /// The indices of the earlier candidates that have another version of its commits, which git cannot merge.
    pub copies: BTreeSet<usize>,
    pub failed_trials: Vec<FailedTrial>,
}

/// What a check of the whole lane has found in its way.
#[derive(Clone, Default)]
pub struct Obstacles {
    /// With the trunk, with a lock, or with the lane's own contract.
    own: Vec<Finding>,
    with_lanes: Vec<Finding>,
    /// A reason that no finding carries.
    doubt: Option<&'static str>,
}

impl Obstacles {
    /// Muting a warning does not mend it, and git stops at a conflict in a routine file like at any other.
    pub fn of(report: &Report, lane: &str) -> Self {
        let mut obstacles = Self::default();
        for found in report.files.iter().flat_map(|file| file.raw_findings.iter().chain(&file.silenced)) {
            let finding = &found.finding;
            let is_trunk_s = found.has_landed()
                || found.stale_uses.as_ref().is_some_and(|it| it.lane.kind == LaneKind::Trunk)
                || finding.lane == report.coverage.trunk
                    && found.change.is_none()
                    && found.stale_uses.is_none();
            match finding.code {
                Code::FailsTogether => {}
                code if code != Code::WillConflict && finding.severity < Severity::Warning => {}
                code if is_trunk_s || code == Code::Locked || finding.lane == lane => {
                    obstacles.own.push(finding.clone())
                }
                _ => obstacles.with_lanes.push(finding.clone()),
            }
        }
        obstacles.doubt = match () {
            () if report.gap().is_some() => Some("could not be checked in full"),
            () if !report.verdicts.is_empty() => Some("has an open verdict"),
            () => None,
        };
        obstacles
    }
}

/// The lanes' constraints, with what is needed to explain them.
struct Planner<'a> {
    candidates: &'a [Candidate],
    index_of: HashMap<&'a str, usize>,
    constraints: Constraints,
    /// For each lane, those that have promised what it relies on and have no work yet.
    awaited: Vec<BTreeSet<&'a str>>,
}

impl Plan {
    /// `candidates` are in the order of who was first. `passes` hold for the lanes as they are now.
    pub fn of(
        candidates: &[Candidate],
        ledger: Option<&LedgerOverview>,
        passes: &[TrialResult],
        now: Time,
    ) -> Self {
        let planner = Planner::new(candidates, ledger);
        let (mut order, mut earlier) = (Vec::<Step>::new(), Vec::new());
        let (mut passes, mut left_out): (Vec<_>, _) = (passes.iter().collect(), Vec::new());
        for (lane, ready) in order::order(&planner.constraints) {
            let candidate = &candidates[lane];
            if let Some(attempts) = ledger.map(|ledger| &ledger.attempts)
                && order.iter().any(|step| attempts.are_alternatives(&step.lane, &candidate.name))
            {
                let reason =
                    format!("another attempt at {}", attempts.task_of(&candidate.name).unwrap_or_default());
                left_out.push(OtherAttempt { lane: candidate.name.clone(), reason });
                continue;
            }
            passes.retain(|pass| ready && pass.has(&candidate.name));
            // A pass of one command says nothing about the failure of another.
            let outdated = candidate.failed_trials.iter().find(|it| !it.still_holds());
            let telling = passes.iter().filter(|pass| outdated.is_none_or(|it| it.command == pass.command));
            let passed = telling.rev().min_by_key(|pass| pass.lanes.len()).map(|pass| {
                let is_exact = pass.lanes.len() == order.len() + 1;
                (if is_exact { TrialState::Passed } else { TrialState::Together }, pass.command.clone())
            });
            let outdated = outdated.map(|it| (TrialState::Outdated, it.command.clone()));
            let (trial, trial_command) = passed.or(outdated).unzip();
            order.push(Step { trial, trial_command, ..planner.step(lane, ready, &earlier, now) });
            earlier.push(lane);
        }
        Self { order, left_out }
    }

    pub fn ready(&self) -> impl Iterator<Item = &Step> + Clone {
        self.order.iter().take_while(|step| step.ready)
    }
}

impl<'a> Planner<'a> {
    fn new(candidates: &'a [Candidate], ledger: Option<&'a LedgerOverview>) -> Self {
        let index_of: HashMap<_, _> =
            candidates.iter().enumerate().map(|(at, it)| (it.name.as_str(), at)).collect();
        let mut planner = Self {
            candidates,
            index_of,
            constraints: Constraints::default(),
            awaited: vec![BTreeSet::new(); candidates.len()],
        };
        let mut exclusive = BTreeSet::new();
        for (lane, candidate) in candidates.iter().enumerate() {
            let Candidate { name, obstacles, failed_trials, parents, copies, is_rebasing, .. } = candidate;
            let others = obstacles.with_lanes.iter().filter_map(|it| planner.index_of.get(&*it.lane));
            exclusive.extend(others.chain(copies).map(|&other| BTreeSet::from([lane, other])));
            let partners = failed_trials.iter().filter_map(|it| planner.partners(it));
            exclusive.extend(partners.map(|others| others.into_iter().chain([lane]).collect()));
            if let Some(attempts) =
                ledger.map(|ledger| &ledger.attempts).filter(|it| it.task_of(name).is_some())
            {
                let alternatives =
                    (0..lane).filter(|&other| attempts.are_alternatives(name, &candidates[other].name));
                exclusive.extend(alternatives.map(|other| BTreeSet::from([lane, other])));
            }
            planner
                .constraints
                .blocked
                .push(!obstacles.own.is_empty() || obstacles.doubt.is_some() || *is_rebasing);
            planner.constraints.requires.push(parents.clone());
        }
        planner.constraints.exclusive = exclusive.into_iter().map(Vec::from_iter).collect();
        ledger.inspect(|ledger| planner.add_providers(ledger));
        planner
    }

    /// The other lanes of a failure that have yet to land. `None` if it does not bind the plan.
    fn partners(&self, failed: &FailedTrial) -> Option<Vec<usize>> {
        let waiting = failed.others.iter().filter(|it| it.since != SinceTrial::Landed);
        waiting
            .map(|it| self.index_of.get(&*it.name).copied())
            .collect::<Option<_>>()
            .filter(|_| failed.still_holds())
    }

    /// A lane that provides a contract's item lands before the lanes that rely on it.
    fn add_providers(&mut self, ledger: &'a LedgerOverview) {
        let items = || ledger.contracts.iter().flat_map(|it| &it.items);
        let lane_of = |item: &Item| {
            self.candidates.iter().position(|it| it.worktree_id.as_ref() == Some(&item.worktree))
        };
        let is_promise = |it: &&Item| {
            it.side == Side::Provides && it.state != ItemState::Landed && it.op != Some(Op::Remove)
        };
        for relied in items().filter(|it| it.side == Side::Relies) {
            let Some(lane) = lane_of(relied) else { continue };
            for provided in
                items().filter(is_promise).filter(|it| it.worktree != relied.worktree && it.overlaps(relied))
            {
                match lane_of(provided) {
                    Some(provider) => drop(self.constraints.requires[lane].insert(provider)),
                    None if provided.state == ItemState::Planned && provided.op == Some(Op::Add) => {
                        self.constraints.blocked[lane] = true;
                        self.awaited[lane].insert(&provided.lane);
                    }
                    None => {}
                }
            }
        }
    }

    /// Of two lanes that collide, the later one has the fix.
    fn step(&self, lane: usize, ready: bool, earlier: &[usize], now: Time) -> Step {
        let Candidate { name, obstacles, failed_trials, .. } = &self.candidates[lane];
        let is_earlier = |other: &usize| earlier.contains(other);
        let with_earlier = |it: &&Finding| self.index_of.get(&*it.lane).is_some_and(is_earlier);
        let mut fix: Vec<_> =
            obstacles.own.iter().chain(obstacles.with_lanes.iter().filter(with_earlier)).cloned().collect();
        // A teammate's lane has no check of its own, so the earlier lane's findings must speak for it.
        for other in earlier.iter().map(|&other| &self.candidates[other]) {
            if !fix.iter().any(|it| it.lane == other.name) {
                fix.extend(other.obstacles.with_lanes.iter().filter(|it| it.lane == *name).map(|it| {
                    Finding {
                        message: format!("As {} sees it: {}", other.name, it.message),
                        lane: other.name.clone(),
                        next: None,
                        ..it.clone()
                    }
                }));
            }
        }
        for failed in
            failed_trials.iter().filter(|it| self.partners(it).is_some_and(|it| it.iter().all(is_earlier)))
        {
            let place = Symbol::file(failed.path.clone());
            let finding =
                Finding::new(Code::FailsTogether, Severity::Warning, place, failed.line - 1..failed.line);
            fix.push(fails_together::describe(finding, failed, now));
        }
        let completes =
            |set: &&Vec<usize>| set.contains(&lane) && set.iter().all(|it| *it == lane || is_earlier(it));
        let mut after: BTreeSet<_> = self.constraints.exclusive.iter().filter(completes).flatten().collect();
        after.extend(&self.constraints.requires[lane]);
        let after =
            earlier.iter().filter(|it| after.contains(it)).map(|&it| self.candidates[it].name.as_str());
        let after: Vec<_> = after.chain(self.awaited[lane].iter().copied()).map(str::to_owned).collect();
        let fails_alone = failed_trials.iter().any(|it| it.others.is_empty() && it.still_holds());
        let is_copy = |&other: &usize| self.candidates[lane.max(other)].copies.contains(&lane.min(other));
        let doubt = match () {
            () if self.candidates[lane].is_rebasing => Some("finish its rebase"),
            () if obstacles.doubt.is_some() => obstacles.doubt,
            () if fails_alone => Some("fails a trial alone"),
            () if fix.is_empty() && earlier.iter().any(is_copy) => {
                Some("rebase it, since git cannot merge two versions of the same work")
            }
            () => None,
        };
        let summary = match ready && self.candidates[lane].is_unpushed_trunk {
            true if after.is_empty() => "push it".to_owned(),
            true => format!("push it, to land {}", some(&after)),
            false => summary(&after, &fix, doubt),
        };
        Step {
            lane: name.clone(),
            ready,
            after,
            fix,
            summary,
            trial: None,
            trial_command: None,
            uncommitted: self.candidates[lane].uncommitted,
        }
    }
}

/// `after ana and bo: fix will-conflict in cart.py and 2 more places`.
fn summary(after: &[String], fix: &[Finding], doubt: Option<&str>) -> String {
    let after = (!after.is_empty()).then(|| format!("after {}", some(after)));
    let places: BTreeSet<_> = fix.iter().map(|it| (&it.path, it.line)).collect();
    let fix = fix.iter().min_by_key(|it| (std::cmp::Reverse(it.severity), it.code)).map(|first| {
        let more = if places.len() > 1 {
            format!(" and {}", count(places.len() - 1, "more place"))
        } else {
            String::new()
        };
        format!("fix {} in {}{more}", first.code.as_str(), first.path)
    });
    after.into_iter().chain(doubt.map(str::to_owned).or(fix)).collect::<Vec<_>>().join(": ")
}

fn some(lanes: &[String]) -> String {
    const NAMED: usize = 3;
    if lanes.len() > NAMED { count(lanes.len(), "lane") } else { listed(lanes) }
}

impl TrialState {
    pub fn describe(self) -> &'static str {
        match self {
            Self::Passed => "trial passed",
            Self::Together => "passed with later lanes",
            Self::Outdated => "failed an earlier trial",
        }
    }
}

impl Step {
    /// All that a list says after the lane's name.
    pub fn describe(&self) -> String {
        let parts = [
            if self.ready { "ready" } else { "" },
            &self.summary,
            self.trial.map_or("", TrialState::describe),
            if self.ready && self.uncommitted { "commit it first" } else { "" },
        ];
        parts.into_iter().filter(|it| !it.is_empty()).collect::<Vec<_>>().join(", ")
    }
}
