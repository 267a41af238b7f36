//! The slow, wide look: closed files that my lane changed, cross-file findings, and the overview.

use std::sync::Arc;
use std::time::{Duration, Instant};

use rayon::{ThreadPool, ThreadPoolBuilder};

use super::git;
use crate::engine::{CheckedFile, CrossFile, LaneOverview, OpenVerdict, Outcome, Report, Scope, no_progress};
use crate::lanes::LaneSnapshot;
use crate::lsp::editor::Editor;
use crate::lsp::extensions::{Badge, Node};
use crate::lsp::overview;
use crate::lsp::worker::Worker;
use crate::lsp::worktree::{Ownership, WorktreeState};
use crate::model::ledger::Message;
use crate::model::{Code, Error, Finding, Gap, RepoPath, Result, Severity};
use crate::platform::process::{lower_thread_priority, return_free_memory};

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
    Ledger,
}

/// What the last sweep has found. Before the first, nothing is known to be clear.
#[derive(Default)]
pub struct Sweep {
    /// The files that my lane changed.
    pub changed: Arc<Vec<RepoPath>>,
    /// Those of them that have more than hints.
    pub files: Vec<CheckedFile>,
    /// Why no file can be fully checked.
    pub gap: Option<Gap>,
    pub is_clear: bool,
    pub verdicts: Vec<OpenVerdict>,
    pub cross_file: Arc<CrossFile>,
    pub overview: Vec<Node>,
    pub trial_command: Option<String>,
    pub locks: usize,
    /// Those that I have answered are left out.
    pub unread: Vec<Message>,
    /// The name of my lane's trunk.
    pub trunk: String,
    pub dismissed: Vec<Finding>,
    /// For the files that others have locked or changed.
    pub badges: Vec<Badge>,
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
}

struct Lanes {
    snapshot: Result<Arc<LaneSnapshot>>,
    /// It takes a check from every lane, so a change in the ledger alone does not renew it.
    overview: Option<Result<LaneOverview>>,
}

impl Sweeper {
    pub fn new(worktree: Arc<WorktreeState>, editor: Editor) -> Self {
        let (pool, now) = (
            ThreadPoolBuilder::new().num_threads(1).start_handler(|_| lower_thread_priority()).build().ok(),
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

    /// Returns what to show, and how soon time alone changes it.
    fn sweep(&self, lanes: &mut Option<Lanes>) -> (Sweep, Option<Duration>) {
        let (engine, is_mine) = (self.worktree.engine(), self.worktree.ownership() > Ownership::Visit);
        let lanes = lanes.get_or_insert_with(|| {
            let snapshot = engine.snapshot(&no_progress);
            snapshot.iter().filter(|_| is_mine).for_each(|snapshot| engine.publish(snapshot));
            Lanes { snapshot, overview: None }
        });
        let analysis = engine.analysis_of(lanes.snapshot.clone(), &no_progress);
        let open: Vec<_> = self.worktree.documents().iter().map(|document| document.path.clone()).collect();
        let scope = Scope::lane().with_open(open.clone());
        if !is_mine {
            return (Sweep { cross_file: analysis.check(&scope).cross_file, ..Sweep::default() }, None);
        }
        // While git cannot be read, the files that were last known stay, so that their warnings do not vanish.
        let known = lanes.snapshot.is_err().then(|| self.worktree.report.read().changed.clone());
        let report =
            engine.check_and_maintain(&analysis, &scope.and(known.as_deref().cloned().unwrap_or_default()));
        let trial_command = engine.saved_recipe().ok().map(|recipe| recipe.to_string());
        let mut sweep = Sweep { trial_command, ..Sweep::default() };
        sweep.trunk = report.coverage.trunk.clone();
        sweep.dismissed = self.dismissed_in(&report, &open);
        if engine.unread() > 0 {
            sweep.unread = engine.unanswered().unwrap_or_default();
        }
        let mut lasts = None;
        if self.editor.has_plugin {
            let ledger = engine.ledger_overview();
            let mutes = ledger.as_ref().map_or(&[][..], |ledger| &ledger.mutes);
            let overview =
                lanes.overview.get_or_insert_with(|| engine.overview_around(&analysis, &report, mutes));
            sweep.overview = overview::sections(&self.worktree, overview.as_ref(), ledger.as_ref(), &sweep);
            sweep.badges = overview::badges(&self.worktree, overview.as_ref().ok(), ledger.as_ref().ok());
            sweep.locks = ledger.as_ref().map_or(0, |it| it.locks.len());
            lasts = ledger.ok().and_then(|ledger| ledger.expires).map(|at| at.since(engine.ledger_now()));
        }
        (sweep.with(report, known, &open), lasts)
    }

    /// Also ends the dismissals in closed files whose findings are gone. The assessor does so for open ones.
    fn dismissed_in(&self, report: &Report, open: &[RepoPath]) -> Vec<Finding> {
        if report.gap().is_none() {
            let checked =
                report.files.iter().filter(|file| !file.silenced.is_empty()).map(|file| file.path.clone());
            for path in checked.chain(self.worktree.paths_with_silenced()).filter(|path| !open.contains(path))
            {
                let file = report.files.iter().find(|file| file.path == path);
                let (silenced, shown) =
                    file.map_or((&[][..], &[][..]), |it| (&it.silenced, &it.raw_findings));
                self.worktree.note_silenced(&path, silenced, shown);
            }
        }
        let is_dismissed =
            |it: &&Finding| report.ledger.as_ref().is_some_and(|all| all.files.dismissed.contains(&it.id));
        report
            .files
            .iter()
            .flat_map(|file| &file.silenced)
            .map(|it| &it.finding)
            .filter(is_dismissed)
            .cloned()
            .collect()
    }
}

impl Sweep {
    fn with(self, report: Report, known: Option<Arc<Vec<RepoPath>>>, open: &[RepoPath]) -> Self {
        let gap = report.gaps.iter().find(|gap| gap.incomplete && gap.path.is_none()).cloned();
        let is_clear = report.outcome() == Outcome::Clear;
        let Report { mut files, changed, mut cross_file, verdicts, .. } = report;
        keep_noteworthy(&mut files, open, gap.is_some());
        // Open files are assessed against these facts, which a failed check has left incomplete.
        if let Some(crash) = gap.clone().filter(|gap| *gap == Error::crashed().into()) {
            Arc::make_mut(&mut cross_file).gaps.push(crash);
        }
        Self { changed: known.unwrap_or(changed), files, gap, cross_file, verdicts, is_clear, ..self }
    }
}

impl Worker for Sweeper {
    type Job = Job;

    fn run(&mut self, jobs: Vec<Job>) {
        let now = Instant::now();
        for job in jobs {
            match job {
                Job::Lanes => self.changes = Some((self.changes.map_or(now, |(first, _)| first), now)),
                Job::Ledger => {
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
        let mut lanes = self.lanes.take();
        let (sweep, lasts) = match &self.pool {
            Some(pool) => pool.install(|| self.sweep(&mut lanes)),
            None => self.sweep(&mut lanes),
        };
        self.lanes = lanes;
        if is_full {
            return_free_memory();
        }
        self.ledger_due = lasts.map(|lasts| Instant::now() + lasts + PAUSE);
        self.worktree.show(sweep);
        if is_full {
            self.took = now.elapsed();
            self.swept_at = Instant::now();
            self.worktree.git.send(git::Job::Swept);
        }
    }

    fn next_wake(&self) -> Option<Instant> {
        self.ledger_due.into_iter().chain([self.lanes_due()]).min()
    }

    /// The next sweep comes after the usual rest.
    fn failed(&mut self) {
        self.worktree.show(Sweep::default().with(Report::failed(Error::crashed().into()), None, &[]));
    }
}

/// Leaves out hints, and all but one `unchecked`. Every open file shows a gap that concerns all files.
fn keep_noteworthy(files: &mut Vec<CheckedFile>, open: &[RepoPath], has_gap: bool) {
    let mut is_told = has_gap && !open.is_empty();
    for file in files.iter_mut() {
        (file.raw_findings, file.silenced) = Default::default();
        file.findings.retain(|finding| match finding.code {
            Code::Unchecked => !open.contains(&file.path) && !std::mem::replace(&mut is_told, true),
            _ => finding.severity > Severity::Hint,
        });
    }
    files.retain(|file| !file.findings.is_empty());
}
