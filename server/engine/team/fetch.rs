//! Fetches the lanes that teammates have published.

use std::sync::Arc;
use std::sync::atomic::Ordering;

use crate::engine::Engine;
use crate::lanes::Team;
use crate::model::ledger::{LaneHead, ListLanes, Published, PublishedWork, ReadLanes};
use crate::model::{Result, limits};

impl Engine {
    /// The lanes of other clones. It is empty, and costs nothing, without a team.
    pub fn teammates(&self) -> Result<Vec<LaneHead>> {
        let Ok(Some(team)) = self.membership() else { return Ok(Vec::new()) };
        let (ids, mut heads) = (self.worktree_ids(), self.lane_heads()?);
        heads.retain(|head| head.owner != team.name || !ids.is_here(&head.worktree));
        Ok(heads)
    }

    /// The other clones' lanes, with their times by my clock.
    pub(crate) fn team(&self) -> Team {
        let mut lanes = Vec::new();
        let failure = self.teammates().and_then(|heads| self.fetch_lanes(heads, &mut lanes)).err();
        lanes.sort_by(|a, b| (&a.head.owner, &a.head.worktree).cmp(&(&b.head.owner, &b.head.worktree)));
        let skew = self.skew();
        for lane in &mut lanes {
            lane.head.confirmed = skew.to_local(lane.head.confirmed);
            lane.work.convert_times(|time| skew.to_local(time));
        }
        let me = self.membership().ok().flatten().map(|team| team.name);
        Team { me, lanes: lanes.into_iter().map(Arc::new).collect(), failure }
    }

    /// Each version of a lane is fetched once.
    pub(super) fn fetch_lanes(&self, heads: Vec<LaneHead>, lanes: &mut Vec<Published>) -> Result<()> {
        let mut missing = Vec::new();
        for head in heads {
            match self.cache.get::<PublishedWork>("published", head.digest.as_bytes()) {
                Some(work) => lanes.push(Published { head, work }),
                None => missing.push(head),
            }
        }
        for heads in missing.chunks(limits::LANES_MAX) {
            for lane in self.request_or_stale(ReadLanes(heads.to_vec()))?.reply.answer {
                self.cache.put("published", lane.head.digest.as_bytes(), &lane.work);
                lanes.push(lane);
            }
        }
        Ok(())
    }

    /// A process that follows the ledger has them at hand; any other asks.
    pub(crate) fn lane_heads(&self) -> Result<Vec<LaneHead>> {
        let reply = match self.follows.load(Ordering::Relaxed).then(|| self.read_local_copy(ListLanes)) {
            Some(Ok(known)) => known,
            _ => self.request_or_stale(ListLanes)?.reply,
        };
        self.measure_skew(reply.now);
        Ok(reply.answer)
    }
}
