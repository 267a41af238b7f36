//! One worktree that the editor has open, with the workers that follow it.

use std::collections::HashMap;
use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use parking_lot::{Mutex, RwLock};
use tower_lsp_server::ls_types::Uri;

use super::document::Document;
use super::editor::Editor;
use super::uri::file_uri;
use super::worker::{self, Jobs};
use super::workers::{GitReader, LedgerReader, Sweep, Sweeper, assessor, git, ledger, sweep};
use crate::engine::{BackgroundFetch, Engine, RawFinding};
use crate::lanes::Location;
use crate::model::RepoPath;
use crate::model::ledger::Dismiss;

/// Why a worktree is followed, from the least sure to be the person's own to the surest.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Ownership {
    /// They only look at a file of it. Nothing but its open files is shown.
    Visit,
    /// They have edited a file of it, or have no other.
    Work,
    /// It holds a workspace folder.
    Folder,
}

pub struct WorktreeState {
    pub location: Location,
    /// The worktree's folder as the editor knows it.
    pub root: PathBuf,
    pub assessor: Jobs<assessor::Job>,
    pub git: Jobs<git::Job>,
    pub ledger: Jobs<ledger::Job>,
    pub sweeper: Jobs<sweep::Job>,
    pub report: RwLock<Arc<Sweep>>,
    ownership: Mutex<Ownership>,
    is_stopped: AtomicBool,
    fetching: Mutex<Option<BackgroundFetch>>,
    engine: RwLock<Arc<Engine>>,
    documents: Mutex<Vec<Arc<Document>>>,
    /// The ids of the findings that were last seen muted or dismissed.
    silenced: Mutex<HashMap<RepoPath, Vec<String>>>,
}

impl WorktreeState {
    pub fn start(
        engine: Engine,
        root: PathBuf,
        ownership: Ownership,
        editor: Editor,
        assessor: Jobs<assessor::Job>,
    ) -> Arc<Self> {
        engine.follow_ledger();
        let (git, git_jobs) = worker::channel();
        let (ledger, ledger_jobs) = worker::channel();
        let (sweeper, sweep_jobs) = worker::channel();
        let worktree = Arc::new(Self {
            location: engine.location.clone(),
            root,
            assessor,
            git,
            ledger,
            sweeper,
            report: RwLock::default(),
            ownership: ownership.into(),
            is_stopped: false.into(),
            fetching: Some(BackgroundFetch::start(&engine.location)).into(),
            engine: Arc::new(engine).into(),
            documents: Mutex::default(),
            silenced: Mutex::default(),
        });
        git_jobs.start(GitReader::new(worktree.clone(), editor.clone()));
        ledger_jobs.start(LedgerReader::new(worktree.clone(), editor.clone()));
        sweep_jobs.start(Sweeper::new(worktree.clone(), editor));
        worktree.git.send(git::Job::Lanes);
        worktree
    }

    pub fn stop(self: &Arc<Self>) {
        self.documents().iter().for_each(|document| self.close(document));
        self.is_stopped.store(true, Ordering::Relaxed);
        *self.report.write() = Arc::default();
        self.assessor.send(assessor::Job::Report(self.clone()));
        self.fetching.lock().take();
        self.git.stop();
        self.ledger.stop();
        self.sweeper.stop();
    }

    /// Drops the report of a sweep that ends after the worktree, since nothing would clear it.
    pub fn show(self: &Arc<Self>, report: Sweep) {
        let mut shown = self.report.write();
        if !self.is_stopped.load(Ordering::Relaxed) {
            *shown = Arc::new(report);
            self.assessor.send(assessor::Job::Report(self.clone()));
        }
    }

    pub fn ownership(&self) -> Ownership {
        *self.ownership.lock()
    }

    pub fn set_ownership(&self, ownership: Ownership) {
        if std::mem::replace(&mut *self.ownership.lock(), ownership) != ownership {
            self.ledger.send(ledger::Job::Changed);
            self.sweeper.send(sweep::Job::Lanes);
        }
    }

    pub fn note_edit(&self) {
        if self.ownership() == Ownership::Visit {
            self.set_ownership(Ownership::Work);
        }
    }

    /// A dismissal ends with its finding, so that a later collision at the same place warns again.
    pub fn note_silenced(&self, path: &RepoPath, silenced: &[RawFinding], shown: &[RawFinding]) {
        let mut known = self.silenced.lock();
        let stands = |id: &String| silenced.iter().chain(shown).any(|it| it.finding.id == *id);
        for id in known.remove(path).into_iter().flatten().filter(|id| !stands(id)) {
            self.ledger.send(ledger::Job::Lapsed(Dismiss { path: path.clone(), id }));
        }
        if !silenced.is_empty() {
            known.insert(path.clone(), silenced.iter().map(|it| it.finding.id.clone()).collect());
        }
    }

    pub fn paths_with_silenced(&self) -> Vec<RepoPath> {
        self.silenced.lock().keys().cloned().collect()
    }

    pub fn engine(&self) -> Arc<Engine> {
        self.engine.read().clone()
    }

    /// Reads the settings again.
    pub fn reopen(&self) {
        let engine = self.engine().reopened();
        *self.engine.write() = Arc::new(engine);
        self.ledger.send(ledger::Job::Changed);
    }

    pub fn documents(&self) -> Vec<Arc<Document>> {
        self.documents.lock().clone()
    }

    pub fn is_open(&self, document: &Arc<Document>) -> bool {
        self.documents.lock().iter().any(|open| Arc::ptr_eq(open, document))
    }

    pub fn open(&self, document: Arc<Document>) {
        self.documents.lock().push(document.clone());
        self.git.send(git::Job::Opened(document.clone()));
        self.ledger.send(ledger::Job::Opened);
        self.assessor.send(assessor::Job::Assess(document));
    }

    pub fn saved(&self, document: &Arc<Document>) {
        let rope = document.state.lock().rope.clone().ok();
        self.git.send(git::Job::Saved(document.clone(), rope));
    }

    pub fn close(&self, document: &Arc<Document>) {
        self.documents.lock().retain(|open| !Arc::ptr_eq(open, document));
        self.git.send(git::Job::Closed(document.clone()));
        self.assessor.send(assessor::Job::Assess(document.clone()));
    }

    pub fn uri(&self, path: Option<&RepoPath>) -> Option<Uri> {
        file_uri(path.map_or_else(|| self.root.clone(), |path| self.root.join(path.as_str())))
    }
}
