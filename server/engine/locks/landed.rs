//! Ends the locks and intents of this clone whose work has all landed.

use std::collections::HashSet;

use crate::engine::{Engine, MyFile};
use crate::lanes::{Landing, Lane, LaneKind, LaneSnapshot, Text};
use crate::model::ledger::{EndLanded, Intent, Lock, ShowContract, Side};
use crate::model::{RepoPath, Result, Symbol, Time};

impl Engine {
    /// Takes out those that it has ended, and returns whether there were any. Whatever cannot be shown to
    /// have landed stays.
    pub(crate) fn end_landed(&self, locks: &mut Vec<Lock>, intents: &mut Vec<Intent>) -> bool {
        let ids = self.worktree_ids();
        let held: Vec<_> =
            locks.iter().filter(|it| self.may_have_committed(&it.worktree, it.since)).cloned().collect();
        let is_here = |intent: &&Intent| ids.local(&intent.worktree).is_some_and(|id| !id.is_empty());
        let open: Vec<_> = intents.iter().filter(|it| !it.review).filter(is_here).cloned().collect();
        if held.is_empty() && open.is_empty() {
            return false;
        }
        // A hook that guards a lock comes through here, and has no time to look at every branch.
        let Ok(snapshot) = self.repository().and_then(|it| it.snapshot_of_worktrees()) else { return false };
        let count = locks.len() + intents.len();
        for lock in held {
            if let Ok(Some(trunk)) = self.lock_landed_on(&snapshot, &lock)
                && self.ask(EndLanded { trunk, locks: vec![lock.clone()], intents: Vec::new() }).is_ok()
            {
                locks.retain(|other| *other != lock);
            }
        }
        for intent in open {
            if let Ok(Some(trunk)) = self.intent_landed_on(&snapshot, &intent)
                && self.ask(EndLanded { trunk, locks: Vec::new(), intents: vec![intent.id] }).is_ok()
            {
                intents.retain(|other| other.id != intent.id);
            }
        }
        locks.len() + intents.len() < count
    }

    /// It takes one look at a file. A task that no worktree has taken over yet has an empty id.
    pub(super) fn may_have_committed(&self, worktree: &str, since: Time) -> bool {
        let id = self.worktree_ids().local(worktree).filter(|id| !id.is_empty());
        id.is_some_and(|id| self.location.may_have_committed(id, self.skew().to_local(since)))
    }

    /// The trunk that has every edit made under the lock, if there was one and the lane has no more there.
    fn lock_landed_on(&self, snapshot: &LaneSnapshot, lock: &Lock) -> Result<Option<String>> {
        let Some(lane) = self.lane_off_trunk(snapshot, &lock.worktree, &lock.lane) else { return Ok(None) };
        let is_locked = |path: &RepoPath| lock.overlaps(&Symbol::file(path.clone()));
        let mut files = snapshot.committed_since(lane, self.skew().to_local(lock.since))?;
        files.retain(|file| is_locked(&file.path));
        let (mut trunk, mut judged) = (None, HashSet::new());
        for file in &files {
            let [before, after] = snapshot.texts_of(file)?;
            // Only the newest commit that changed the symbol in a file says what the edits came to.
            if judged.contains(&file.path) || !self.is_edit_under(lock, &file.path, &before, &after) {
                continue;
            }
            judged.insert(&file.path);
            match snapshot.landing_of(lane, file)? {
                Landing::Pending => return Ok(None),
                Landing::Landed(name) if !self.is_as_granted(lock, &file.path, &after) => trunk = Some(name),
                _ => {}
            }
        }
        if trunk.is_none() {
            return Ok(None);
        }
        let ids = self.worktree_ids();
        for lane in snapshot.lanes.iter().filter(|it| ids.of_lane(it).is_some_and(|id| lock.is_held_in(&id)))
        {
            let changes = snapshot.changes_where(lane, lane, &is_locked)?;
            if changes
                .iter()
                .any(|it| it.old_path.is_some() || self.is_edit_under(lock, &it.path, &it.before, &it.after))
                || snapshot.stashed_paths(lane)?.iter().any(is_locked)
            {
                return Ok(None);
            }
        }
        Ok(trunk)
    }

    fn is_edit_under(
        &self,
        lock: &Lock,
        path: &RepoPath,
        before: &Option<Text>,
        after: &Option<Text>,
    ) -> bool {
        let differs = |name: &Symbol| {
            name.is_file() || self.fingerprint_in(name, before) != self.fingerprint_in(name, after)
        };
        lock.names().filter(|name| name.path.contains(path)).any(differs)
    }

    /// Work from before the grant that was only committed later is no edit under the lock.
    fn is_as_granted(&self, lock: &Lock, path: &RepoPath, text: &Option<Text>) -> bool {
        lock.symbol.path == *path
            && lock.found_at_grant(&lock.worktree, self.fingerprint_in(&lock.symbol, text))
    }

    fn fingerprint_in(&self, Symbol { path, name }: &Symbol, text: &Option<Text>) -> u64 {
        let outline = text.as_ref().and_then(|text| self.outlines.of(path, text).ok()).unwrap_or_default();
        MyFile { path, text: text.as_ref(), outline: &outline, now: Time::default() }.fingerprint(name)
    }

    /// The trunk that has all the work of the intent's lane and all the items of its contract.
    fn intent_landed_on(&self, snapshot: &LaneSnapshot, intent: &Intent) -> Result<Option<String>> {
        let since = self.skew().to_local(intent.since);
        let is_covered = |path: &RepoPath| intent.may_cover(&Symbol::file(path.clone()));
        let is_removed =
            self.worktree_ids().local(&intent.worktree).is_some_and(|id| self.location.has_removed(id));
        let trunks = || snapshot.lanes.iter().filter(|lane| lane.kind == LaneKind::Trunk);
        let name = match self.lane_off_trunk(snapshot, &intent.worktree, &intent.lane) {
            Some(lane) => work_landed_on(snapshot, lane, since, is_covered)?,
            None if !is_removed => None,
            None => match snapshot.local_branch(&intent.lane)? {
                Some(_) if snapshot.is_trunk_name(&intent.lane) => None,
                Some(branch) => work_landed_on(snapshot, &branch, since, is_covered)?,
                // With the worktree and the branch gone, only the trunk can tell that the work was done.
                None => trunks()
                    .find(|it| {
                        snapshot.changed_on_trunk_since(it, since).is_ok_and(|it| it.iter().any(is_covered))
                    })
                    .map(|trunk| trunk.name.clone()),
            },
        };
        let Some(trunk) = trunks().find(|trunk| Some(&trunk.name) == name.as_ref()) else { return Ok(None) };
        for item in self.ask(ShowContract(Some(intent.id)))?.answer.items {
            // What is promised outside the code, such as an endpoint, cannot be looked up on the trunk.
            let is_lacking = match item.is_text() {
                true => item.side == Side::Provides,
                false => self.mismatch(snapshot, trunk, &item)?.is_some(),
            };
            if is_lacking {
                return Ok(None);
            }
        }
        Ok(name)
    }

    /// The lane of a worktree, unless it was on a trunk at the claim and still is. There each commit lands
    /// at once, so that landing says nothing about being done.
    fn lane_off_trunk<'a>(
        &self,
        snapshot: &'a LaneSnapshot,
        worktree: &str,
        claimed_on: &str,
    ) -> Option<&'a Lane> {
        let ids = self.worktree_ids();
        let lane =
            snapshot.lanes.iter().find(|it| it.worktree.as_ref().is_some_and(|it| ids.of(it) == worktree))?;
        let is_on_trunk = snapshot.is_trunk_name(claimed_on) && snapshot.is_trunk_name(&lane.name);
        Some(&**lane)
            .filter(|_| !is_on_trunk && !lane.worktree.iter().any(|it| it.is_rebasing_or_bisecting()))
    }
}

/// The trunk that has all of a lane's work, if some of that in a covered file has landed `since`.
fn work_landed_on(
    snapshot: &LaneSnapshot,
    lane: &Lane,
    since: Time,
    is_covered: impl Fn(&RepoPath) -> bool,
) -> Result<Option<String>> {
    let mut files = snapshot.committed_since(lane, since)?;
    if files.is_empty() {
        files = snapshot.unlanded_at(lane, since)?;
    }
    let (mut judged, mut trunk) = (HashSet::new(), None);
    for file in files.iter().filter(|file| judged.insert(&file.path)) {
        match snapshot.landing_of(lane, file)? {
            Landing::Pending => return Ok(None),
            Landing::Landed(name) if is_covered(&file.path) => trunk = Some(name),
            _ => {}
        }
    }
    let is_done = trunk.is_some()
        && snapshot.changed_paths(lane)?.is_empty()
        && !snapshot.stashed_paths(lane)?.iter().any(is_covered);
    Ok(trunk.filter(|_| is_done))
}
