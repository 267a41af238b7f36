//! Fetches the lanes that teammates have published.

use std::collections::HashSet;
use std::sync::Arc;
use std::sync::atomic::Ordering;

use super::Engine;
use crate::lanes::{Lane, Survey};
use crate::model::ledger::{LaneHead, LaneWork, ListLanes, Published, ReadLanes, Request};
use crate::model::{Error, Result, limits};
use crate::syntax::Language;
use crate::syntax::uses::Summary;

impl Engine {
    /// The lanes of other clones. It is empty, and costs nothing, without a team.
    pub fn teammates(&self) -> Result<Vec<LaneHead>> {
        let Ok(Some(team)) = self.membership() else { return Ok(Vec::new()) };
        let (ids, mut heads) = (self.worktree_ids(), self.lane_heads()?);
        heads.retain(|head| head.owner != team.name || !ids.is_here(&head.worktree));
        Ok(heads)
    }

    /// Each version of a lane is fetched once. With the lanes comes the reason why some are missing.
    pub(super) fn published_lanes(&self) -> (Vec<Arc<Published>>, Option<Error>) {
        let (mut lanes, mut missing) = (Vec::new(), Vec::new());
        let mut fetch = || {
            for head in self.teammates()? {
                match self.cache.get::<LaneWork>("published", head.digest.as_bytes()) {
                    Some(work) => lanes.push(Arc::new(Published { head, work })),
                    None => missing.push(head),
                }
            }
            for heads in missing.chunks(limits::LANES_MAX) {
                for lane in self.hear(ReadLanes(heads.to_vec()))?.reply.answer {
                    self.cache.put("published", lane.head.digest.as_bytes(), &lane.work);
                    lanes.push(Arc::new(lane));
                }
            }
            Ok(())
        };
        let failure = fetch().err();
        lanes.sort_by_cached_key(|lane| (lane.head.owner.clone(), lane.head.worktree.clone()));
        (lanes, failure)
    }

    /// A process that follows the ledger has them at hand; any other asks.
    pub(super) fn lane_heads(&self) -> Result<Vec<LaneHead>> {
        let request = || Request { id: None, caller: self.caller(), action: ListLanes.into() };
        let known = self
            .follows
            .load(Ordering::Relaxed)
            .then(|| self.ledger().read_at_home(request()).ok())
            .flatten();
        match known.and_then(|reply| reply.typed::<ListLanes>()) {
            Some(reply) => Ok(reply.answer),
            None => Ok(self.hear(ListLanes)?.reply.answer),
        }
    }
}

/// A teammate's summary, without the files in which their work has landed or is also that of `seen_from`.
pub(super) fn own_summary(survey: &Survey, lane: &Lane, seen_from: &Lane) -> Result<Summary> {
    let summary = published_summary(lane)?;
    if summary == Summary::default() {
        return Ok(summary);
    }
    let changes = survey.changes_where(lane, seen_from, &|path| Language::of(path).is_some())?;
    let own: HashSet<_> = changes.iter().flat_map(|it| it.old_path.iter().chain([&it.path])).collect();
    Ok(summary.within(|path| own.contains(path)))
}

/// Empty for a lane that is no teammate's.
pub(super) fn published_summary(lane: &Lane) -> Result<Summary> {
    let json = lane.teammate.as_ref().and_then(|teammate| teammate.published.work.summary.as_deref());
    json.map_or_else(|| Ok(Summary::default()), Summary::received)
}
