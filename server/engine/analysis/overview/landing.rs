//! Gathers what the landing plan is made from, and adds the plan and trials' results to the overview.

use std::sync::Arc;

use super::{LaneOverview, LaneStatus};
use crate::engine::analysis::Analysis;
use crate::engine::analysis::plan::{Candidate, Obstacles, Plan};
use crate::lanes::Lane;
use crate::model::ledger::LedgerOverview;
use crate::model::{Result, Time};

impl Analysis<'_> {
    /// `checked` holds each of the overview's lanes, in the same order. The plan is for my trunk.
    pub(super) fn add_plan(
        &self,
        overview: &mut LaneOverview,
        checked: Vec<(&Arc<Lane>, Obstacles)>,
        ledger: Option<&LedgerOverview>,
    ) -> Result<()> {
        let (snapshot, me, passes) = (self.snapshot()?, self.lane()?, self.current_passes());
        let has_work = |lane: &LaneStatus| !lane.files.is_empty() && !lane.trunk.is_empty();
        let mut lanes: Vec<_> = overview.lanes.iter_mut().zip(checked).filter(|it| has_work(it.0)).collect();
        for (status, (lane, _)) in &mut lanes {
            status.started_at = snapshot.started_at(lane).unwrap_or(status.changed_at);
            status.trial_passed = passes.iter().any(|pass| pass.lanes.len() == 1 && pass.has(&status.name));
        }
        lanes.retain(|(_, (lane, _))| lane.is_comparable_to(me) && (lane.is(me) || !lane.is_dormant()));
        lanes.retain(|(_, (lane, _))| !lane.is_upstream_trunk());
        lanes.sort_by(|(a, _), (b, _)| (a.started_at, &a.name).cmp(&(b.started_at, &b.name)));

        let planned: Vec<&Lane> = lanes.iter().map(|(_, (lane, _))| &***lane).collect();
        let related = snapshot.stack_parents(&planned).into_iter().zip(snapshot.conflicting_copies(&planned));
        let mut candidates = Vec::new();
        for ((status, (lane, obstacles)), (parents, copies)) in lanes.into_iter().zip(related) {
            let failed_trials = self.failed_trials(lane, |_| true);
            // A trial that the lane failed alone, or with a lane that has since landed, gives no warning. But the lane
            // would still break the trunk, so it cannot land.
            status.can_land &= !failed_trials.iter().any(|it| it.still_holds());
            let (is_unpushed_trunk, is_rebasing) = (lane.is_unpushed_trunk(), lane.is_rebasing());
            let (name, worktree_id) = (status.name.clone(), status.worktree_id.clone());
            let uncommitted = snapshot.has_uncommitted_work(lane);
            candidates.push(Candidate {
                name,
                worktree_id,
                uncommitted,
                is_unpushed_trunk,
                is_rebasing,
                copies,
                obstacles,
                parents,
                failed_trials,
            });
        }
        overview.plan = Plan::of(&candidates, ledger, &passes, Time::now());
        Ok(())
    }
}
