//! Reads the lanes and the ledger, and reports what they mean for one lane. It writes to neither.

mod abridged;
mod check;
mod contract_impact;
mod duplicates;
mod file_work;
mod lane_diff;
mod outlines;
mod overview;
mod pending_verdicts;
mod plan;
mod rebased_uses;
mod report;
mod scope;
mod stale_uses;
mod summaries;
pub mod trial_results;
mod unproved_uses;

use std::collections::BTreeMap;
use std::sync::{Arc, OnceLock};

pub use self::lane_diff::FileDiff;
pub use self::outlines::Outlines;
pub use self::overview::{Collision, LaneOverview, LaneStatus};
pub use self::pending_verdicts::OpenVerdict;
pub use self::plan::{Pair, Plan, Step, TrialState};
pub use self::report::{CheckedFile, Outcome, Report};
pub use self::scope::Scope;
use self::stale_uses::KnownSummaries;
pub use self::summaries::Summaries;
use self::trial_results::TrialResults;
use super::assess::input::{Authors, LedgerState, WorktreeIds};
use crate::lanes::{Cache, Change, Lane, LaneKind, LaneSnapshot, Location};
use crate::model::ledger::{Attempts, BreakingItem, BreakingItems, Outstanding, Reply};
use crate::model::{Error, ErrorCode, RepoPath, Result, words};

/// Called with the number of steps done and their total, so that a long first run can show progress.
pub type Progress<'a> = &'a (dyn Fn(usize, usize) + Sync);

/// One snapshot of the lanes, seen from one of them. It is cheap to clone.
#[derive(Clone)]
pub struct Analysis<'a> {
    /// An error if git cannot be read. The ledger's findings are then still reported.
    snapshot: Result<Arc<LaneSnapshot>>,
    /// The lane that it looks from, if that is not the caller's.
    other: Option<Arc<Lane>>,
    /// The indices in the snapshot of the lanes that can collide with that one.
    others: OnceLock<Vec<usize>>,
    readers: Readers<'a>,
    known: Arc<KnownSummaries>,
    trial_results: Arc<OnceLock<TrialResults>>,
    attempts: Arc<OnceLock<Attempts>>,
    authors: Arc<OnceLock<BTreeMap<String, Authors>>>,
    progress: Progress<'a>,
}

/// What an analysis reads besides the lanes.
#[derive(Clone)]
pub struct Readers<'a> {
    pub ledger: Option<&'a dyn LedgerReader>,
    /// The caller's worktree, from which a file is read when git cannot be.
    pub worktree: Option<&'a Location>,
    pub ids: WorktreeIds,
    pub outlines: &'a Outlines,
    pub cache: &'a Cache,
}

/// All that an analysis may ask of the ledger. It asks on behalf of the caller, or of the owner of `other` if given.
pub trait LedgerReader: Sync {
    fn state_of_files(&self, other: Option<&Lane>, paths: &[RepoPath]) -> Result<LedgerState>;
    /// The agents that have edited each worktree, by its id.
    fn authors(&self) -> BTreeMap<String, Authors>;
    fn attempts(&self) -> Attempts;
    /// The uncommitted changes of each agent that shares the caller's worktree, with the caller's first.
    fn changes_by_agent(&self, snapshot: &LaneSnapshot) -> Result<Vec<(String, Vec<Change>)>>;
    fn outstanding(&self, other: Option<&Lane>) -> Result<Reply<Outstanding>>;
    fn breaking_items(&self, other: Option<&Lane>, request: BreakingItems) -> Result<Vec<BreakingItem>>;
}

impl<'a> Analysis<'a> {
    pub fn new(snapshot: Result<Arc<LaneSnapshot>>, readers: Readers<'a>, progress: Progress<'a>) -> Self {
        Self {
            snapshot,
            other: None,
            others: OnceLock::new(),
            readers,
            known: Arc::default(),
            attempts: Arc::default(),
            authors: Arc::default(),
            trial_results: Arc::default(),
            progress,
        }
    }

    #[must_use]
    pub fn seen_from(&self, lane: &Arc<Lane>) -> Self {
        let is_mine = self.snapshot.as_ref().is_ok_and(|snapshot| snapshot.me.is(lane));
        Self { other: (!is_mine).then(|| lane.clone()), others: OnceLock::new(), ..self.clone() }
    }

    /// The same analysis from the lane with this name, a lane of this owner, or any git revision.
    pub fn seen_from_name(&self, name: &str) -> Result<Self> {
        let snapshot = self.snapshot()?;
        let has_work = |lane: &Arc<Lane>| lane.kind != LaneKind::Trunk;
        let lane = match snapshot.lanes.iter().find(|lane| lane.name == name && has_work(lane)) {
            Some(lane) => lane.clone(),
            None => snapshot.lane_at(name).or_else(|_| Ok::<_, Error>(self.lanes_named(name)?.remove(0)))?,
        };
        Ok(self.seen_from(&lane))
    }

    pub fn snapshot(&self) -> Result<&Arc<LaneSnapshot>> {
        self.snapshot.as_ref().map_err(Error::clone)
    }

    /// The lane that it looks from.
    pub fn lane(&self) -> Result<&Arc<Lane>> {
        Ok(self.other.as_ref().unwrap_or(&self.snapshot()?.me))
    }

    /// Whether it looks from the caller's lane.
    pub fn is_mine(&self) -> bool {
        self.other.is_none()
    }

    /// The lanes that a typed name stands for. Without a remote, the trunk and a worktree on it share a name.
    pub fn lanes_named(&self, name: &str) -> Result<Vec<Arc<Lane>>> {
        let snapshot = self.snapshot()?;
        let mut named: Vec<_> = snapshot.lanes.iter().filter(|lane| lane.name == name).cloned().collect();
        if named.len() > 1 {
            named.retain(|lane| !Arc::ptr_eq(lane, &snapshot.me));
        }
        if !named.is_empty() {
            return Ok(named);
        }
        let is_meant = |lane: &&Arc<Lane>| {
            lane.owner == name || lane.name.split_once('/').is_some_and(|it| it.1 == name)
        };
        let meant: Vec<_> = snapshot.lanes.iter().filter(is_meant).collect();
        let hint = match meant[..] {
            [lane] => return Ok(vec![lane.clone()]),
            [] => words::did_you_mean(name, snapshot.lanes.iter().map(|lane| lane.name.as_str())),
            _ => Some(format!(
                "name one of {}",
                meant.iter().map(|it| it.name.as_str()).collect::<Vec<_>>().join(", ")
            )),
        };
        let hint = hint.unwrap_or_else(|| "`elbow status` lists the lanes".to_owned());
        Err(Error::new(ErrorCode::NotFound, format!("there is no lane `{name}`")).hint(hint))
    }

    /// The lanes whose work can collide with this one's, its trunk included.
    fn others(&self) -> Result<Vec<&Arc<Lane>>> {
        let (lane, lanes) = (self.lane()?, &self.snapshot()?.lanes);
        let is_other =
            |other: &Lane| other.is_comparable_to(lane) && !other.is(lane) && !self.is_alternative(other);
        let places =
            self.others.get_or_init(|| (0..lanes.len()).filter(|&at| is_other(&lanes[at])).collect());
        Ok(places.iter().map(|&at| &lanes[at]).collect())
    }

    /// The trunk that this lane lands on.
    fn trunk(&self) -> Result<Option<&Arc<Lane>>> {
        Ok(self.others()?.into_iter().find(|it| it.kind == LaneKind::Trunk))
    }

    /// Whether `other` and this lane are attempts at one task, so that only one of them will land.
    fn is_alternative(&self, other: &Lane) -> bool {
        let attempts =
            || self.attempts.get_or_init(|| self.readers.ledger.map(|it| it.attempts()).unwrap_or_default());
        other.kind != LaneKind::Trunk
            && self.lane().is_ok_and(|lane| attempts().are_alternatives(&lane.name, &other.name))
    }

    /// Locks and contracts bind only worktrees, so a branch or a teammate's lane is checked without them.
    fn ledger(&self) -> Option<&'a dyn LedgerReader> {
        self.readers.ledger.filter(|_| self.other.as_ref().is_none_or(|lane| lane.worktree.is_some()))
    }

    fn summaries(&self) -> Result<Summaries<'_>> {
        Ok(Summaries { snapshot: self.snapshot()?, cache: self.readers.cache })
    }
}
