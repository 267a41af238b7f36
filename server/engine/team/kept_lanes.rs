//! Keeps work published after it has left its worktree: a branch that was switched away from, and a
//! landing that teammates may not have fetched. Neither is renewed, so both expire.

use std::cmp::Reverse;

use crate::engine::Engine;
use crate::lanes::LaneSnapshot;
use crate::model::ledger::{LaneHead, Published, PublishedWork};
use crate::model::{Result, limits};

impl Engine {
    /// `heads` are this clone's lanes on the server, and `current` is about to replace this worktree's.
    /// Returns the ids of the other lanes that are then to be withdrawn.
    pub(super) fn keep_past_work(
        &self,
        snapshot: &LaneSnapshot,
        heads: Vec<LaneHead>,
        current: Option<&PublishedWork>,
    ) -> Result<Vec<String>> {
        let (ids, mut all, mut ended) = (self.worktree_ids(), Vec::new(), Vec::new());
        let here = ids.of(&self.location);
        self.fetch_lanes(heads, &mut all)?;
        let (mut landings, lanes): (Vec<_>, Vec<_>) =
            all.into_iter().partition(|it| it.work.landed_in.is_some());
        landings.sort_by_key(|landing| Reverse(landing.head.confirmed));
        ended
            .extend(landings.into_iter().skip(limits::LANDED_LANES_MAX).map(|landing| landing.head.worktree));

        // Each other worktree publishes for itself, for as long as git has not removed it.
        let (elsewhere, mine): (Vec<_>, Vec<_>) = lanes.into_iter().partition(|Published { head, work }| {
            let exists = ids.local(&head.worktree).is_some_and(|id| !self.location.has_removed(id));
            work.kept_as.is_none() && head.worktree != here && exists
        });
        let is_published_elsewhere =
            |branch: &str| elsewhere.iter().any(|it| it.work.branch.as_deref() == Some(branch));
        for Published { head, work: old } in mine {
            let parked;
            let new = match old.branch.as_deref() {
                Some(branch) if is_published_elsewhere(branch) => {
                    ended.extend((head.worktree != here).then_some(head.worktree));
                    continue;
                }
                Some(branch) if branch != snapshot.me.name => {
                    parked = self.park(snapshot, branch, &head)?;
                    parked.as_ref()
                }
                None if head.worktree != here => None,
                _ => current,
            };
            self.keep_landing(snapshot, &head, &old, new)?;
            let stays =
                head.worktree == here || new.is_some_and(|new| new.kept_as.as_ref() == Some(&head.worktree));
            ended.extend((!stays).then_some(head.worktree));
        }
        Ok(ended)
    }

    /// Publishes the commits of a branch that is not checked out. `None` if it has landed or is deleted.
    fn park(
        &self,
        snapshot: &LaneSnapshot,
        branch: &str,
        published: &LaneHead,
    ) -> Result<Option<PublishedWork>> {
        let Some(lane) = snapshot.local_branch(branch)? else { return Ok(None) };
        let kept_as = Some(self.kept_id(&format!("branch:{}", lane.name)));
        let key = format!("{:?} {}", snapshot.history_key(&lane, &lane), lane.name);
        let known = self.cache.get::<PublishedWork>("parked", key.as_bytes());
        if let Some(known) = known.filter(|known| known.digest().is_ok_and(|it| it == published.digest)) {
            return Ok(Some(known));
        }
        let outgoing =
            snapshot.outgoing_lane(lane, &|path, old, new, hunks| self.label(path, old, new, hunks))?;
        let (skew, mut work) =
            (self.skew(), PublishedWork { kept_as, ..self.with_summary(snapshot, outgoing)? });
        if work.files.is_empty() && work.omitted == 0 {
            return Ok(None);
        }
        work.convert_times(|time| skew.to_ledger(time));
        if work.digest()? != published.digest {
            self.send(work.clone())?;
        }
        self.cache.put("parked", key.as_bytes(), &work);
        Ok(Some(work))
    }

    /// Publishes what has landed between two states of a lane, if anything has.
    fn keep_landing(
        &self,
        snapshot: &LaneSnapshot,
        head: &LaneHead,
        old: &PublishedWork,
        new: Option<&PublishedWork>,
    ) -> Result<()> {
        let landing =
            snapshot.outgoing_landing(old, new, &|path, old, new, hunks| self.label(path, old, new, hunks));
        // A file that cannot be read, as in a partial clone, must not keep the lane itself from being sent.
        let Ok(Some(landing)) = landing else { return Ok(()) };
        let kept_as = Some(self.kept_id(&format!("landed:{}", head.digest)));
        self.send(PublishedWork { kept_as, ..self.with_summary(snapshot, landing)? })
    }

    /// No worktree has such an id, since git allows no colon in one.
    fn kept_id(&self, name: &str) -> String {
        format!("{}{name}", self.worktree_ids().prefix)
    }
}
