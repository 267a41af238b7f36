//! Follows git and the other worktrees for the open files, and shares my unsaved text.

use std::collections::{BTreeSet, HashMap};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::{Duration, Instant};

use ropey::Rope;

use super::unsaved::{self, Unsaved};
use super::{assessor, ledger, sweep};
use crate::engine::no_progress;
use crate::lanes::{Draft, Drafts, LaneSnapshot};
use crate::lsp::document::{Buffer, Document};
use crate::lsp::editor::Editor;
use crate::lsp::watch::Watcher;
use crate::lsp::worker::Worker;
use crate::lsp::worktree::WorktreeState;
use crate::model::{Error, RepoPath, Result, Settings};

/// A killed editor fires no file event, so others' drafts are looked at this often. So is
/// everything else while the system has no watches left, or git could not be read.
const POLL: Duration = Duration::from_secs(3);

pub enum Job {
    Opened(Arc<Document>),
    Typed(Arc<Document>, Buffer),
    Saved(Arc<Document>, Option<Rope>),
    Closed(Arc<Document>),
    /// An event on a watched path.
    Event(PathBuf),
    /// A sweep has looked at every lane, in folders that are not watched too.
    Swept,
    /// Anything may have changed.
    Lanes,
}

pub struct GitReader {
    worktree: Arc<WorktreeState>,
    watcher: Watcher,
    snapshot: Option<Result<Arc<LaneSnapshot>>>,
    unsaved: Unsaved,
    live_drafts: Vec<Draft>,
    polled_at: Instant,
}

/// What a batch of jobs has made out of date.
#[derive(Default)]
struct Stale {
    lanes: bool,
    watches: bool,
    paths: BTreeSet<RepoPath>,
}

impl GitReader {
    pub fn new(worktree: Arc<WorktreeState>, editor: Editor) -> Self {
        let (jobs, ledger) = (worktree.git.clone(), worktree.ledger.clone());
        let signal = worktree.engine().ledger_signal.clone();
        let watcher = Watcher::new(move |path| {
            if path.as_ref().is_none_or(|path| signal.starts_with(path)) {
                ledger.send(ledger::Job::Changed);
            }
            if path.as_ref() != Some(&signal) {
                jobs.send(path.map_or(Job::Lanes, Job::Event));
            }
        });
        let unsaved = Unsaved::new(editor);
        Self {
            worktree,
            watcher,
            snapshot: None,
            unsaved,
            live_drafts: Vec::new(),
            polled_at: Instant::now(),
        }
    }

    fn sort_event(&mut self, changed: &Path, stale: &mut Stale) {
        let location = &self.worktree.location;
        stale.watches |= self.watcher.forget(changed) | changed.is_dir();
        if self.unsaved.owns(changed) {
            return;
        }
        if changed == location.root.join(Settings::FILE) {
            self.worktree.reopen();
            stale.lanes = true;
        }
        let documents = self.worktree.documents();
        if changed.starts_with(&location.common_dir) {
            if let Some(document) = documents.iter().find(|it| Drafts::is_of(changed, &it.path)) {
                stale.paths.insert(document.path.clone());
            } else if changed.parent() != Some(&Drafts::folder(location)) && !is_bookkeeping(changed) {
                stale.lanes = true;
            }
        } else {
            let worktrees = self.worktrees();
            let is_hit =
                |path: &RepoPath| worktrees.iter().any(|root| root.join(path.as_str()).starts_with(changed));
            let names = documents.iter().filter(|it| names_of(it).iter().any(is_hit));
            stale.paths.extend(names.map(|document| document.path.clone()));
        }
        if !is_bookkeeping(changed) {
            self.worktree.sweeper.send(sweep::Job::Lanes);
        }
    }

    fn worktrees(&self) -> Vec<PathBuf> {
        let lanes = self.snapshot.iter().flatten().flat_map(|snapshot| &snapshot.lanes);
        let others =
            lanes.filter_map(|lane| lane.worktree.as_ref()).filter(|it| **it != self.worktree.location);
        others.chain([&self.worktree.location]).map(|worktree| worktree.root.clone()).collect()
    }

    /// Returns whether a folder is newly watched.
    fn watch(&mut self) -> bool {
        let engine = self.worktree.engine();
        let mut paths: Vec<_> =
            self.worktree.documents().iter().flat_map(|document| names_of(document)).collect();
        let report = self.worktree.report.read().clone();
        paths.extend(report.changed.iter().cloned());
        let mut folders: BTreeSet<_> =
            paths.iter().filter_map(|path| Path::new(path.as_str()).parent()).collect();
        folders.extend(report.cross_file.folders_to_watch.iter().map(|folder| Path::new(folder.as_str())));
        let mut wanted = engine.repository().map(|repository| repository.watch_paths()).unwrap_or_default();
        wanted.extend([self.worktree.location.root.clone(), self.worktree.location.elbow_dir()]);
        wanted
            .extend(self.worktrees().iter().flat_map(|root| folders.iter().map(|folder| root.join(folder))));
        self.watcher.follow(wanted)
    }

    fn refresh(&mut self, mut stale: Stale) {
        let engine = self.worktree.engine();
        if stale.lanes {
            self.snapshot = Some(engine.snapshot(&no_progress));
            self.worktree.sweeper.send(sweep::Job::Lanes);
        }
        if (stale.lanes || stale.watches) && self.watch() {
            self.worktree.ledger.send(ledger::Job::Changed);
            self.worktree.sweeper.send(sweep::Job::Lanes);
            stale.lanes = true;
        }
        let mut documents = self.worktree.documents();
        documents.retain(|document| stale.lanes || stale.paths.contains(&document.path));
        if documents.is_empty() {
            return;
        }
        // A snapshot remembers which files each lane has changed, so an old one would miss a rename.
        let snapshot = engine.snapshot(&no_progress);
        self.live_drafts = Drafts::live(&self.worktree.location);
        for document in documents {
            self.unsaved.reconsider(&document);
            let work = engine.analysis_of(snapshot.clone(), &no_progress).file_work(&document.path);
            let names = names_of(&document);
            document.state.lock().work = Some(Arc::new(work));
            if names_of(&document) != names {
                self.worktree.git.send(Job::Lanes);
            }
            self.worktree.assessor.send(assessor::Job::Assess(document));
        }
        self.snapshot = Some(snapshot);
    }

    fn must_poll(&self) -> bool {
        !self.watcher.sees_everything() || matches!(self.snapshot, Some(Err(_)))
    }
}

impl Worker for GitReader {
    type Job = Job;

    fn run(&mut self, jobs: Vec<Job>) {
        let (mut stale, mut typed, mut events) = (Stale::default(), HashMap::new(), BTreeSet::new());
        for job in jobs {
            match job {
                Job::Typed(document, buffer) => {
                    typed.insert(Arc::as_ptr(&document), (document, Some(buffer)));
                }
                Job::Saved(document, rope) => {
                    unsaved::note_save(&document, rope);
                    self.worktree.sweeper.send(sweep::Job::Lanes);
                    typed.insert(Arc::as_ptr(&document), (document, None));
                }
                Job::Closed(document) => {
                    self.worktree.sweeper.send(sweep::Job::Lanes);
                    typed.insert(Arc::as_ptr(&document), (document, None));
                }
                Job::Opened(document) => {
                    stale.watches = true;
                    stale.paths.insert(document.path.clone());
                }
                Job::Event(path) => drop(events.insert(path)),
                Job::Swept => {
                    stale.watches = true;
                    stale
                        .paths
                        .extend(self.worktree.documents().iter().map(|document| document.path.clone()));
                }
                Job::Lanes => stale.lanes = true,
            }
        }
        for (document, buffer) in typed.into_values() {
            // The first keystroke settles who was here first.
            if self.unsaved.share(&document, buffer.filter(|_| self.worktree.is_open(&document))) {
                stale.paths.insert(document.path.clone());
            }
        }
        events.iter().for_each(|path| self.sort_event(path, &mut stale));
        if self.polled_at.elapsed() >= POLL {
            self.polled_at = Instant::now();
            self.unsaved.retry();
            let live = Drafts::live(&self.worktree.location);
            stale.lanes |= self.must_poll() || live.len() < self.live_drafts.len();
            self.live_drafts = live;
            if self.must_poll() {
                self.worktree.ledger.send(ledger::Job::Changed);
            }
        }
        self.refresh(stale);
    }

    fn next_wake(&self) -> Option<Instant> {
        (self.must_poll() || !self.live_drafts.is_empty() || self.unsaved.has_unwritten())
            .then(|| self.polled_at + POLL)
    }

    fn failed(&mut self) {
        for document in self.worktree.documents() {
            document.state.lock().work = Some(Arc::new(Err(Error::crashed())));
            self.worktree.assessor.send(assessor::Job::Assess(document));
        }
    }
}

/// The file's name here, and in each lane that has renamed it.
fn names_of(document: &Document) -> Vec<RepoPath> {
    let work = document.state.lock().work.clone();
    let theirs = work.iter().flat_map(|work| work.iter()).flat_map(|work| &work.theirs);
    let mut names: Vec<_> =
        theirs.map(|it| it.other_change.path.clone()).filter(|path| *path != document.path).collect();
    names.push(document.path.clone());
    names
}

/// Files that git and Elbow write all the time, and that move no lane.
fn is_bookkeeping(path: &Path) -> bool {
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    let in_git = path.components().any(|part| part.as_os_str().to_string_lossy().ends_with(".git"));
    in_git && (name == "index" || name.ends_with(".lock") || name.starts_with("ledger"))
}
