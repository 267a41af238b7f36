//! Locking and releasing: the part that needs the code. The rules are the ledger's.

pub mod baseline;
pub mod baseline_remote;
pub mod follow_renames;
mod landed;
mod maintenance;
pub mod pre_commit;
pub mod pre_edit;
pub mod proposed_edit;

use std::collections::BTreeSet;
use std::time::{Duration, Instant};

use serde::Serialize;

use super::{Engine, no_progress};
use crate::model::ledger::{
    FileClaims, FileState, Handover, LeaveQueue, Lock, Queue, QueueResult, Release, TakeLock, check_count,
};
use crate::model::{Finding, Result, Symbol, words};

/// A waiter asks again this often, so that the queue can tell it from one that has died.
const HEARTBEAT: Duration = Duration::from_secs(3);

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Locked {
    pub locks: Vec<Lock>,
    /// After a wait, the locks that were in the way.
    pub previous: Vec<PreviousHolder>,
    /// Work that other worktrees had in these symbols before the lock, and `unchecked` if there may be more.
    pub already_changed: Vec<Finding>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct PreviousHolder {
    #[serde(flatten)]
    pub handover: Handover,
    /// Whether my copy has everything that they changed there, if that is known.
    pub in_my_lane: Option<bool>,
}

impl PreviousHolder {
    pub fn sentence(&self) -> String {
        let (sentence, lane) = (self.handover.sentence(), words::shell_word(&self.handover.lane));
        match self.in_my_lane {
            Some(true) => format!("{sentence} Your lane has all that they changed there."),
            Some(false) => format!("{sentence} Their change is not in your lane yet: elbow diff {lane}"),
            None => format!("{sentence} They may have changes there that Elbow has not seen."),
        }
    }
}

impl Engine {
    /// Locks all the symbols or none, completing short names. With `wait`, it queues for that long.
    pub fn lock(&self, request: TakeLock, wait: Option<Duration>) -> Result<Locked> {
        let request = self.prepare(request)?;
        let Some(wait) = wait else { return self.lock_now(&request) };
        self.queue(&request, wait, HEARTBEAT * 3)?.map_or_else(
            || {
                self.ask(LeaveQueue(request.symbols.clone()))?;
                // Its refusal says who is still in the way.
                self.lock_now(&request)
            },
            Ok,
        )
    }

    /// Resolves the names, and brings up to date the locks that could be in the way.
    pub fn prepare(&self, mut request: TakeLock) -> Result<TakeLock> {
        check_count(&request.symbols, "symbols")?;
        request.symbols =
            request.symbols.iter().map(|it| self.resolve_lockable(it, request.new)).collect::<Result<_>>()?;
        let paths: Vec<_> =
            request.symbols.iter().map(|it| it.path.clone()).collect::<BTreeSet<_>>().into_iter().collect();
        let mut locks = self.ask(FileState { paths: paths.clone() })?.answer.locks;
        self.drop_orphans(&mut locks);
        self.follow_renames(&locks);
        self.follow_moves_to(&paths, request.new)?;
        Ok(request)
    }

    /// Waits for a prepared lock. `None` means that the time is up; the place is kept for `keep` longer.
    pub fn queue(&self, request: &TakeLock, wait: Duration, keep: Duration) -> Result<Option<Locked>> {
        let (started, mut began) = (Instant::now(), None);
        loop {
            let lock = self.with_baselines(request);
            let mut reply = self.ask(Queue { lock: lock.clone(), keep, began })?;
            began = began.or(Some(reply.cursor));
            match &mut reply.answer {
                QueueResult::Granted(granted) => {
                    return Ok(Some(self.locked(&lock, granted.locks.clone(), &granted.previous)));
                }
                QueueResult::Waiting(_) if started.elapsed() >= wait => return Ok(None),
                QueueResult::Waiting(blockers) => {
                    if !self.drop_orphans(&mut blockers.locks) {
                        self.backend()
                            .wait_after(&reply, wait.saturating_sub(started.elapsed()).min(HEARTBEAT))?;
                    }
                }
            }
        }
    }

    /// Unlike any other claim, a lock can be on a folder.
    fn resolve_lockable(&self, symbol: &Symbol, new: bool) -> Result<Symbol> {
        let is_folder = symbol.is_file() && self.location.file(&symbol.path).is_dir();
        if is_folder { Ok(symbol.clone()) } else { self.resolve(symbol, new) }
    }

    fn lock_now(&self, request: &TakeLock) -> Result<Locked> {
        let lock = self.with_baselines(request);
        let granted = self.ask(lock.clone())?.answer;
        Ok(self.locked(&lock, granted.locks, &granted.previous))
    }

    pub fn release(&self, mut request: Release) -> Result<Vec<Lock>> {
        let files = self.locks_around(&request.symbols)?;
        request.symbols = self.resolve_among(&files, request.symbols)?;
        // Whoever gets a lock next is told whether they have my change, which they must see for that.
        if files.has_waiters {
            self.publish_afresh();
        }
        Ok(self.ask(request)?.answer)
    }

    /// Completes short names, among the locks first, since a locked symbol need not be in my copy.
    pub fn resolve_among_locks(&self, symbols: Vec<Symbol>) -> Result<Vec<Symbol>> {
        self.resolve_among(&self.locks_around(&symbols)?, symbols)
    }

    fn locks_around(&self, symbols: &[Symbol]) -> Result<FileClaims> {
        Ok(self.ask(FileState { paths: symbols.iter().map(|symbol| symbol.path.clone()).collect() })?.answer)
    }

    fn resolve_among(
        &self,
        FileClaims { locks, me, .. }: &FileClaims,
        symbols: Vec<Symbol>,
    ) -> Result<Vec<Symbol>> {
        let mine: Vec<_> = locks.iter().filter(|lock| lock.who == me.name).cloned().collect();
        let resolve = |symbol: Symbol| {
            let is_locked = |name: &Symbol| *name == symbol || (symbol.is_file() && name.path == symbol.path);
            if locks.iter().flat_map(Lock::names).any(is_locked) {
                return Ok(symbol);
            }
            self.resolve_lockable(&symbol, false).or_else(|error| {
                [&mine, locks].iter().find_map(|locks| only_lock_ending_in(locks, &symbol)).ok_or(error)
            })
        };
        symbols.into_iter().map(resolve).collect()
    }

    fn locked(&self, request: &TakeLock, locks: Vec<Lock>, previous: &[Handover]) -> Locked {
        // Git is asked only if some worktree's copy differs from mine, or a teammate's may.
        let is_wide = !previous.is_empty() || self.teammates().is_ok_and(|lanes| !lanes.is_empty());
        let differing =
            request.already_changed.iter().filter(|(_, fingerprints)| fingerprints.len() > 1 || is_wide);
        let symbols: Vec<_> = differing.map(|(symbol, _)| symbol.clone()).collect();
        let places = self.with_files_of_folders(symbols.iter().cloned());
        let (mut work, gap) = places.map_or_else(|error| (Vec::new(), Some(error)), |it| self.work_in(&it));
        let previous =
            previous.iter().map(|handover| self.previous_holder(handover.clone(), &work, gap.is_none()));
        let previous = previous.collect();
        work.extend(gap.zip(symbols.first()).map(|(gap, symbol)| Finding::unchecked(&symbol.path, &gap)));
        Locked { locks, previous, already_changed: work }
    }

    fn previous_holder(&self, mut handover: Handover, work: &[Finding], is_complete: bool) -> PreviousHolder {
        handover.lane = self.lane_of(&handover.worktree).unwrap_or(handover.lane);
        let has_all = !work.iter().any(|it| it.symbol.overlaps(&handover.symbol));
        // A teammate may publish little, or their lease may have run out with edits unpublished.
        let is_here = self.worktree_ids().is_here(&handover.worktree);
        PreviousHolder { in_my_lane: (!has_all || (is_here && is_complete)).then_some(has_all), handover }
    }

    /// What a worktree's lane is called here. A teammate's branch may have the name of one of mine.
    fn lane_of(&self, worktree: &str) -> Option<String> {
        let (snapshot, ids) = (self.snapshot(&no_progress).ok()?, self.worktree_ids());
        let lane = snapshot.lanes.iter().find(|lane| ids.of_lane(lane).is_some_and(|id| id == worktree))?;
        Some(lane.name.clone())
    }
}

fn only_lock_ending_in(locks: &[Lock], short: &Symbol) -> Option<Symbol> {
    let ends_in = |lock: &&Symbol| {
        lock.path == short.path
            && lock.name.strip_suffix(&short.name).is_some_and(|scope| scope.ends_with(['.', ':']))
    };
    let mut found = locks.iter().map(|lock| &lock.symbol).filter(ends_in);
    found.next().filter(|_| found.next().is_none()).cloned()
}
