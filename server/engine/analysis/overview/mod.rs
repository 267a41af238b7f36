//! Every lane with work, and which pairs of them collide. It is one check from each lane.

mod landing;
mod published;

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::sync::Arc;

use serde::Serialize;

use super::plan::{Obstacles, Plan};
use super::{Analysis, OpenVerdict, Report, Scope};
use crate::engine::assess::RawFinding;
use crate::lanes::{Drafts, Lane, LaneKind};
use crate::model::forge::PullRequest;
use crate::model::ledger::LedgerOverview;
use crate::model::{Code, Finding, Gap, Patterns, RepoPath, Result, Severity, Symbol, Time};

#[derive(Default, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct LaneOverview {
    pub trunk: String,
    /// The other trunks, such as release branches. Their lanes are not compared with mine.
    pub other_trunks: Vec<String>,
    pub fetched_at: Option<Time>,
    /// How many branches are too old to be lanes.
    pub left_out_for_age: usize,
    /// Mine, then the others from the most recently changed.
    pub lanes: Vec<LaneStatus>,
    /// Mine first, and the strongest first.
    pub collisions: Vec<Collision>,
    pub plan: Plan,
    pub not_compared: Vec<Gap>,
    /// My own warnings and open verdicts, as `elbow check` gives them.
    pub findings: Vec<Finding>,
    pub verdicts: Vec<OpenVerdict>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct LaneStatus {
    pub name: String,
    pub owner: String,
    pub subject: Option<String>,
    pub request: Option<PullRequest>,
    /// When its work began, which decides who was first.
    pub started_at: Time,
    pub changed_at: Time,
    pub worktree: Option<String>,
    /// The id by which locks and intents name the worktree, here or on a teammate's machine.
    pub worktree_id: Option<String>,
    pub trunk: String,
    pub mine: bool,
    pub bot: bool,
    pub files: Arc<Vec<RepoPath>>,
    /// The lanes and trunks that it has a warning with.
    pub collides_with: Vec<String>,
    /// See [`Report::can_land`].
    pub can_land: bool,
    /// A trial has passed with this lane and the trunk as they are now.
    pub trial_passed: bool,
    /// It has commits of its own, and all their changes are on its trunk.
    pub landed: bool,
    /// Its warnings, and any conflict with its trunk that is only information, as one in a routine file is.
    #[serde(skip)]
    pub to_fix: Vec<Finding>,
}

#[derive(Clone, PartialEq, Eq, Hash, Serialize)]
pub struct Collision {
    pub code: Code,
    pub severity: Severity,
    /// `path` and `line` are those of the first lane's copy.
    pub lanes: [String; 2],
    pub who: [String; 2],
    pub path: RepoPath,
    pub symbol: Symbol,
    pub line: u32,
}

impl Collision {
    /// Whether only the first lane has something to fix. The holder of a lock, or the owner of a contract, has not.
    fn is_one_sided(&self) -> bool {
        matches!(self.code, Code::Locked | Code::Contract)
    }
}

/// What the check from one lane has found.
struct LaneResult {
    status: LaneStatus,
    /// Each with whether it is muted or dismissed.
    collisions: Vec<(Collision, bool)>,
    gaps: Vec<Gap>,
    obstacles: Obstacles,
}

impl Analysis<'_> {
    /// `mine` is the report on the whole of the lane that this looks from.
    pub fn overview(
        &self,
        mine: &Report,
        muted: &Patterns,
        ledger: Option<&LedgerOverview>,
    ) -> Result<LaneOverview> {
        let (snapshot, me) = (self.snapshot()?, self.lane()?);
        let is_shown = |lane: &&Arc<Lane>| {
            lane.landed_on().is_none()
                && !lane.is(me)
                && !muted.matches(&lane.name)
                && !muted.matches(&lane.owner)
        };
        let others: Vec<_> = snapshot.lanes.iter().filter(is_shown).collect();
        let quiet = Self { progress: &|_, _| {}, ..self.clone() };
        // Only a lock or a contract can give another lane a warning from the ledger.
        let binds_nobody = ledger.is_some_and(|it| it.locks.is_empty() && it.contracts.is_empty());
        let scope = if binds_nobody { Scope::lane().without_ledger() } else { Scope::lane() };
        let mut results = vec![self.result_of(me, mine, muted)];
        results.extend(
            self.each(&others, |lane| self.result_of(lane, &quiet.seen_from(lane).check(&scope), muted)),
        );

        // A teammate's lane has no text, so its own check misses the warnings that the other lanes' checks find.
        let found = results.iter().flat_map(|result| &result.collisions).map(|(collision, _)| collision);
        let warned = found.filter(|it| it.severity >= Severity::Warning && !it.is_one_sided());
        let mut doubted: HashSet<_> = warned.flat_map(|it| it.lanes.clone()).collect();
        let gaps = results.iter().flat_map(|result| &result.gaps).filter(|gap| gap.incomplete);
        doubted.extend(gaps.map(|gap| gap.lane.clone()));

        let mut overview = LaneOverview {
            trunk: me.trunk.clone(),
            fetched_at: snapshot.fetched_at,
            left_out_for_age: snapshot.left_out_for_age(),
            findings: mine.warnings().cloned().collect(),
            verdicts: mine.verdicts.clone(),
            ..LaneOverview::default()
        };
        let trunks =
            snapshot.lanes.iter().filter(|lane| lane.kind == LaneKind::Trunk && lane.name != me.trunk);
        overview.other_trunks = trunks.map(|lane| lane.name.clone()).collect();
        let (mut reported, mut checked) = (Reported::default(), Vec::new());
        for (lane, LaneResult { mut status, collisions, gaps, obstacles }) in
            [me].into_iter().chain(others).zip(results)
        {
            status.can_land &= lane.teammate.is_none() || !doubted.contains(&lane.name);
            checked.push((lane, obstacles));
            overview.collisions.extend(reported.keep_new(collisions));
            for gap in gaps {
                if !overview
                    .not_compared
                    .iter()
                    .any(|it| (&it.lane, &it.message) == (&gap.lane, &gap.message))
                {
                    overview.not_compared.push(gap);
                }
            }
            overview.lanes.push(status);
        }
        overview.not_compared.sort_by(|a, b| (&a.lane, &a.message).cmp(&(&b.lane, &b.message)));
        overview.collisions.sort_by_key(|it| (!it.lanes.contains(&me.name), Reverse(it.severity)));
        overview.note_who_collides();
        self.add_plan(&mut overview, checked, ledger)?;
        overview.lanes.retain(|lane| lane.worktree.is_some() || !lane.files.is_empty());
        overview.lanes.sort_by_key(|lane| (!lane.mine, lane.files.is_empty(), Reverse(lane.changed_at)));
        Ok(overview)
    }

    fn result_of(&self, lane: &Arc<Lane>, report: &Report, muted: &Patterns) -> LaneResult {
        let mut collisions = Vec::new();
        for file in &report.files {
            for (found, is_silenced) in [(&file.raw_findings, false), (&file.silenced, true)] {
                for collision in found.iter().flat_map(|it| collisions_of(lane, it)) {
                    let names = collision
                        .lanes
                        .iter()
                        .chain(&collision.who)
                        .filter(|it| ![&lane.name, &lane.owner].contains(it));
                    let is_muted = names
                        .map(String::as_str)
                        .chain([collision.path.as_str()])
                        .any(|it| muted.matches(it));
                    collisions.push((collision, is_silenced || is_muted));
                }
            }
        }
        collisions.dedup_by(|(a, _), (b, _)| {
            let are_two_conflicts = a.code == Code::WillConflict && a.line != b.line;
            a.code != Code::StaleUse
                && !are_two_conflicts
                && (a.code, &a.lanes, &a.symbol) == (b.code, &b.lanes, &b.symbol)
        });

        let saved =
            lane.worktree.iter().flat_map(|worktree| report.changed.iter().map(|path| worktree.file(path)));
        let saved_at =
            saved.filter_map(|file| Some(Time::from(file.metadata().ok()?.modified().ok()?))).max();
        let typed_at = lane.worktree.as_ref().and_then(Drafts::last_typed);
        let found = report.files.iter().flat_map(|file| file.raw_findings.iter().chain(&file.silenced));
        let status = LaneStatus {
            name: lane.name.clone(),
            owner: lane.owner.clone(),
            subject: lane.subject.clone(),
            request: lane.open_request().cloned(),
            started_at: lane.moved_at,
            changed_at: lane.moved_at.max(saved_at.max(typed_at).unwrap_or_default()),
            worktree: lane.worktree.as_ref().map(|worktree| worktree.root.display().to_string()),
            worktree_id: self.readers.ids.of_lane(lane),
            trunk: lane.trunk.clone(),
            mine: self.lane().is_ok_and(|me| me.is(lane)),
            bot: lane.bot,
            files: report.changed.clone(),
            collides_with: Vec::new(),
            can_land: report.can_land(),
            trial_passed: false,
            landed: lane.subject.is_some() && report.changed.is_empty() && report.gap().is_none(),
            to_fix: found.filter(|it| it.stops_landing()).map(|it| it.finding.clone()).collect(),
        };
        // A gap in a file that names no lane is listed under the lane that was being checked.
        let named = |gap: &Gap| {
            if gap.lane.is_empty() && gap.path.is_some() {
                gap.clone().in_lane(&lane.name)
            } else {
                gap.clone()
            }
        };
        let obstacles = Obstacles::of(report, &lane.name);
        LaneResult { status, collisions, gaps: report.gaps.iter().map(named).collect(), obstacles }
    }
}

impl LaneOverview {
    /// Whether a finding may be missing.
    pub fn is_incomplete(&self) -> bool {
        self.not_compared.iter().any(|gap| gap.incomplete)
    }

    /// Leaves out all that does not concern one lane.
    pub fn keep_only(&mut self, name: &str) {
        self.lanes.retain(|lane| lane.name == name);
        self.plan.order.retain(|step| step.lane == name);
        self.collisions.retain(|collision| collision.lanes.iter().any(|lane| lane == name));
        if !self.lanes.iter().any(|lane| lane.mine) {
            (self.findings, self.verdicts) = Default::default();
        }
    }

    fn note_who_collides(&mut self) {
        let mut opponents: BTreeMap<&str, BTreeSet<&String>> = BTreeMap::new();
        for collision in self.collisions.iter().filter(|it| it.severity >= Severity::Warning) {
            let [a, b] = &collision.lanes;
            opponents.entry(a).or_default().insert(b);
            if !collision.is_one_sided() {
                opponents.entry(b).or_default().insert(a);
            }
        }
        for lane in &mut self.lanes {
            lane.collides_with =
                opponents.get(lane.name.as_str()).into_iter().flatten().map(|&it| it.clone()).collect();
        }
    }
}

/// The collisions reported so far. Both lanes of a pair find the same collision, each at its own lines, and only the
/// first to be checked reports it.
#[derive(Default)]
struct Reported {
    files: HashSet<([String; 2], RepoPath, Code)>,
    uses: HashSet<([String; 2], RepoPath, u32, Symbol)>,
}

impl Reported {
    fn keep_new(&mut self, collisions: Vec<(Collision, bool)>) -> Vec<Collision> {
        let mut kept = Vec::new();
        for (collision, is_silenced) in collisions {
            let Collision { lanes: [a, b], path, code, line, symbol, .. } = collision.clone();
            let is_new = match code {
                Code::StaleUse => self.uses.insert(([a, b], path, line, symbol)),
                Code::Locked | Code::Contract => true,
                _ => {
                    self.files.insert(([a.clone(), b.clone()], path.clone(), code));
                    a == b || !self.files.contains(&([b, a], path, code))
                }
            };
            kept.extend((is_new && !is_silenced).then_some(collision));
        }
        kept
    }
}

/// The collisions behind one finding. A `stale-use` gives one for each use, and always lists first the lane that has
/// the use, whichever lane found it.
fn collisions_of(lane: &Lane, RawFinding { finding, stale_uses, change, .. }: &RawFinding) -> Vec<Collision> {
    let Finding { code, severity, path, symbol, line, .. } = finding.clone();
    let (lanes, who) = ([lane.name.clone(), finding.lane.clone()], [lane.owner.clone(), finding.who.clone()]);
    let mut collision = Collision { code, severity, lanes, who, path, symbol, line };
    let Some(group) = stale_uses else {
        let is_with_another = change.is_some() || finding.lane != lane.name;
        let matters = code == Code::SameSymbol || code == Code::WillConflict || severity >= Severity::Warning;
        return Vec::from_iter((is_with_another && matters).then_some(collision));
    };
    if !group.use_is_mine {
        collision.lanes.reverse();
        collision.who.reverse();
    }
    let at_use = group.uses.iter().map(|it| Collision {
        path: it.path.clone(),
        symbol: it.change.symbol.clone(),
        line: it.site.line + 1,
        ..collision.clone()
    });
    at_use.collect()
}
