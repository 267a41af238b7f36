//! Tries again whenever the lanes have changed and then gone quiet.

use std::time::{Duration, Instant};

use super::select::{candidates, lanes_named};
use super::{Request, Trial, TrialProgress};
use crate::engine::{Analysis, Engine, no_progress};
use crate::model::{Error, ErrorCode, Result, limits};

/// Looking at large worktrees is slow, so the rest between two looks is this many times a look's length.
const REST_FACTOR: u32 = 20;

/// The trunk's commit, and each lane's name with a hash of its work.
type LaneStates = (Vec<String>, Vec<(String, Option<u128>)>);

impl Engine {
    /// Goes on until `report` returns false. An error in the first trial ends it too. A later one is only
    /// reported, since it may come from a lane that is half edited.
    pub fn watch_lanes(
        &self,
        request: &Request,
        progress: TrialProgress,
        mut report: impl FnMut(Result<Trial>) -> bool,
    ) -> Result<()> {
        let (mut request, mut consented) = (Request { is_background: true, ..request.clone() }, None);
        let mut tried = lane_states(&self.analysis(&no_progress), &request)?;
        let mut goes_on = report(Ok(self.trial(&request, &mut consented, progress)?));
        request.again = false;
        let (mut seen, mut rest) = (tried.clone(), Duration::ZERO);
        while goes_on {
            std::thread::sleep(rest.max(limits::TRIAL_QUIET));
            let started = Instant::now();
            let analysis = self.analysis(&no_progress);
            // Git may be in the middle of writing what a snapshot reads.
            if analysis.snapshot().is_err() {
                continue;
            }
            // A named lane that has landed and been deleted leaves the watch, which ends with the last one.
            let had_names = !request.lanes.is_empty();
            request.lanes.retain(|name| lanes_named(&analysis, name).is_ok());
            if had_names && request.lanes.is_empty() {
                return Err(Error::new(ErrorCode::NotFound, "the lanes that were named are all gone"));
            }
            let now = lane_states(&analysis, &request)?;
            rest = started.elapsed() * REST_FACTOR;
            if now == seen && now != tried {
                tried = now.clone();
                goes_on = report(self.trial(&request, &mut consented, progress));
            }
            seen = now;
        }
        Ok(())
    }
}

fn lane_states(analysis: &Analysis, request: &Request) -> Result<LaneStates> {
    let (snapshot, lanes) = (analysis.snapshot()?, candidates(analysis, request)?);
    let trunk = snapshot.trunk_of(&snapshot.me).map(|trunk| trunk.commit_ids()).unwrap_or_default();
    Ok((trunk, lanes.iter().map(|(lane, _)| (lane.name.clone(), snapshot.work_hash(lane).ok())).collect()))
}
