//! The slow, wide look: closed files that my lane changed, cross-file findings, and the overview.

use std::sync::Arc;
use std::time::{Duration, Instant};

use rayon::{ThreadPool, ThreadPoolBuilder};

use super::git;
use super::priority::{give_way, return_free_memory};
use crate::engine::{CheckedFile, CrossFile, LaneOverview, no_progress};
use crate::lanes::LaneSnapshot;
use crate::lsp::editor::Editor;
use crate::lsp::extensions::Node;
use crate::lsp::overview;
use crate::lsp::worker::Worker;
use crate::lsp::worktree::{Ownership, WorktreeState};
use crate::model::{Code, Error, RepoPath, Result, Severity};

/// A sweep starts once changes have paused for this long, or have gone on for `LONGEST_DELAY`.
const PAUSE: Duration = Duration::from_millis(250);
const LONGEST_DELAY: Duration = Duration::from_secs(3);
/// A change in the ledger needs only a new report on the lanes as they were last seen.
const LEDGER_DELAY: Duration = Duration::from_millis(50);
/// Most folders are not watched, so sweeps also come unasked. These bound their share of a core:
/// after a sweep comes a rest of so many times its length.
const REST_WHEN_BUSY: u32 = 3;
const REST_WHEN_IDLE: u32 = 400;
const SHORTEST_IDLE_REST: Duration = Duration::from_secs(5);

pub enum Job {
    Lanes,
    /// With the reason, if it could not be read.
    Ledger(Option<Error>),
}

#[derive(Default)]
pub struct Report {
    /// The files that my lane changed.
    pub changed: Arc<Vec<RepoPath>>,
    /// Those of them that have more than hints.
    pub files: Vec<CheckedFile>,
    /// Why no file can be fully checked.
    pub gap: Option<Error>,
    pub uses: Option<Arc<CrossFile>>,
    pub overview: Vec<Node>,
    pub locks: usize,
    pub unread: usize,
}

pub struct Sweeper {
    worktree: Arc<WorktreeState>,
    editor: Editor,
    /// One thread, which leaves the other cores to the keystrokes.
    pool: Option<ThreadPool>,
    lanes: Option<Lanes>,
    /// When the first and the last change since the last sweep came.
    changes: Option<(Instant, Instant)>,
    swept_at: Instant,
    took: Duration,
    ledger_due: Option<Instant>,
    ledger_gap: Option<Error>,
}

struct Lanes {
    snapshot: Result<Arc<LaneSnapshot>>,
    uses: Option<Arc<CrossFile>>,
    lane_overview: Result<Option<LaneOverview>>,
}

impl Sweeper {
    pub fn new(worktree: Arc<WorktreeState>, editor: Editor) -> Self {
        let (pool, now) = (
            ThreadPoolBuilder::new().num_threads(1).start_handler(|_| give_way()).build().ok(),
            Instant::now(),
        );
        let changes = Some((now, now));
        Self {
            worktree,
            editor,
            pool,
            lanes: None,
            changes,
            swept_at: now,
            took: Duration::ZERO,
            ledger_due: None,
            ledger_gap: None,
        }
    }

    fn lanes_due(&self) -> Instant {
        match self.changes {
            Some((first, last)) => {
                (last + PAUSE).min(first + LONGEST_DELAY).max(self.swept_at + self.took * REST_WHEN_BUSY)
            }
            None => self.swept_at + (self.took * REST_WHEN_IDLE).max(SHORTEST_IDLE_REST),
        }
    }

    fn look_at_lanes(&self) -> Lanes {
        let engine = self.worktree.engine();
        let snapshot = engine.snapshot(&no_progress);
        let is_mine = self.worktree.ownership() > Ownership::Visit;
        snapshot.iter().filter(|_| is_mine).for_each(|snapshot| engine.publish(snapshot));
        let uses = snapshot.as_ref().ok().map(|snapshot| Arc::new(engine.uses(snapshot, &no_progress)));
        let lane_overview = snapshot.clone().map(|snapshot| {
            let mutes = || engine.ledger_overview().map(|board| board.mutes).unwrap_or_default();
            (is_mine && self.editor.has_plugin)
                .then(|| engine.lane_overview(&snapshot, &mutes(), &no_progress))
        });
        Lanes { snapshot, uses, lane_overview }
    }

    /// Returns the report, and how soon time alone changes it.
    fn report(&self, lanes: &Lanes) -> (Report, Option<Duration>) {
        let engine = self.worktree.engine();
        let open: Vec<_> = self.worktree.documents().iter().map(|document| document.path.clone()).collect();
        let uses = lanes.uses.as_deref().zip(lanes.snapshot.as_ref().ok());
        let uses =
            uses.map(|(uses, snapshot)| Arc::new(engine.with_contracts(uses.clone(), snapshot, &open)));
        if self.worktree.ownership() == Ownership::Visit {
            return (Report { uses, ..Report::default() }, None);
        }
        let changed = lanes.snapshot.clone().and_then(|snapshot| snapshot.paths_to_merge(&snapshot.me));
        let gap = changed.as_ref().err().or(self.ledger_gap.as_ref()).cloned();
        // The files that were last known stay, so that their warnings do not just vanish.
        let changed = changed.unwrap_or_else(|_| self.worktree.report.read().changed.clone());
        let mut files = engine.check_in(&lanes.snapshot, &changed, uses.as_deref(), &no_progress);
        keep_noteworthy(&mut files, &open, gap.is_some());
        let mut report = Report { changed, files, gap, uses, ..Report::default() };
        let Some(lane_overview) = lanes.lane_overview.as_ref().map(Option::as_ref).transpose() else {
            return (report, None);
        };

        let board = engine.ledger_overview();
        report.locks = board.as_ref().map_or(0, |board| board.locks.len());
        report.unread = engine.unread();
        report.overview = overview::sections(&self.worktree, lane_overview, board.as_ref());
        (report, board.ok().and_then(|board| board.expires).map(|expires| expires.since(engine.ledger_now())))
    }
}

impl Worker for Sweeper {
    type Job = Job;

    fn run(&mut self, jobs: Vec<Job>) {
        let now = Instant::now();
        for job in jobs {
            match job {
                Job::Lanes => self.changes = Some((self.changes.map_or(now, |(first, _)| first), now)),
                Job::Ledger(gap) => {
                    self.ledger_gap = gap;
                    let soon = now + LEDGER_DELAY;
                    self.ledger_due = Some(self.ledger_due.map_or(soon, |due| due.min(soon)));
                }
            }
        }
        let is_full = self.lanes_due() <= now;
        if !is_full && self.ledger_due.is_none_or(|due| due > now) {
            return;
        }
        self.ledger_due = None;
        if is_full {
            self.changes = None;
            self.lanes = None;
            self.swept_at = now;
        }
        let kept = self.lanes.take();
        let Some(pool) = self.pool.as_ref().filter(|_| is_full || kept.is_some()) else { return };
        let (lanes, (report, lasts)) = pool.install(|| {
            let lanes = kept.unwrap_or_else(|| self.look_at_lanes());
            let report = self.report(&lanes);
            (lanes, report)
        });
        self.lanes = Some(lanes);
        if is_full {
            return_free_memory();
        }
        self.ledger_due = lasts.map(|lasts| Instant::now() + lasts + PAUSE);
        self.worktree.show(report);
        if is_full {
            self.took = now.elapsed();
            self.swept_at = Instant::now();
            self.worktree.git.send(git::Job::Swept);
        }
    }

    fn next_wake(&self) -> Option<Instant> {
        self.ledger_due.into_iter().chain([self.lanes_due()]).min()
    }

    /// The next sweep comes after the usual rest, and the open files do not depend on this one.
    fn failed(&mut self) {}
}

/// Leaves out hints, and all but one `unchecked`. Every open file shows a gap that concerns all files.
fn keep_noteworthy(files: &mut Vec<CheckedFile>, open: &[RepoPath], has_gap: bool) {
    let mut is_told = has_gap && !open.is_empty();
    for file in files.iter_mut() {
        file.findings.retain(|finding| match finding.code {
            Code::Unchecked => !open.contains(&file.path) && !std::mem::replace(&mut is_told, true),
            _ => finding.severity > Severity::Hint,
        });
    }
    files.retain(|file| !file.findings.is_empty());
}
