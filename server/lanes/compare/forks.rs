//! The trunk commits that a lane has forked from, now and before it was rebased.

use std::cmp::Reverse;
use std::sync::Arc;

use super::snapshot::LaneSnapshot;
use crate::lanes::git::objects::Id;
use crate::lanes::git::reflog::Reflog;
use crate::lanes::lane::Lane;
use crate::model::Result;

/// The number is limited because each earlier fork means reading the files that the lane's new code uses again.
const EARLIER_FORKS_MAX: usize = 4;

impl LaneSnapshot {
    /// The trunk as the lane had it before each of its latest rebases, merges or pulls, newest first.
    pub fn earlier_forks(&self, lane: &Lane) -> Result<Vec<Arc<Lane>>> {
        let (objects, now) = (&self.repo.objects, &lane.fork_info);
        let mut tips = Reflog::of(&self.repo.location, lane.branch.as_deref()).tips();
        for commit in now.commits(objects)? {
            tips.remove(&commit.id);
            let parents = objects.parents(&commit)?;
            tips.extend((parents.len() > 1).then(|| parents[0].id));
        }
        // A reflog may name commits that git has since pruned, so errors are skipped.
        let earlier =
            tips.into_iter().filter_map(|tip| self.lane_set.fork_cache.of(objects, &[tip], None).ok());
        let earlier = earlier.filter(|it| it.lands_on == now.lands_on && it.forked_at <= now.forked_at);
        let mut forks: Vec<_> = earlier.filter_map(|it| Some((Reverse(it.forked_at), it.fork()?))).collect();
        forks.retain(|&(_, fork)| Some(fork) != now.fork());
        forks.sort();
        forks.dedup();
        forks
            .iter()
            .take(EARLIER_FORKS_MAX)
            .map(|(_, fork)| self.lane_at(&fork.to_git().to_string()))
            .collect()
    }

    /// A hash key derived from the tree of the commit `fork`. Every clone that has the commit can derive it. A team
    /// server cannot, because it knows only the commit's id.
    pub fn key_at_fork(&self, fork: &str) -> Option<[u8; 32]> {
        let tree = self.repo.objects.tree_of(Id::parse(fork)).ok()??;
        Some(blake3::derive_key("elbow addition", tree.to_git().as_bytes()))
    }
}
