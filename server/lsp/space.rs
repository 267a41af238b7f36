//! One worktree that the editor has open, with the workers that follow it.

use std::path::PathBuf;
use std::sync::Arc;

use parking_lot::{Mutex, RwLock};
use tower_lsp_server::ls_types::Uri;

use super::document::Document;
use super::editor::Editor;
use super::worker::{self, Jobs};
use super::workers::{GitReader, LedgerReader, Report, Sweeper, assessor, git, ledger, sweep};
use crate::engine::Engine;
use crate::lanes::Location;
use crate::model::RepoPath;

pub struct Space {
    pub location: Location,
    /// The worktree's folder as the editor knows it.
    pub root: PathBuf,
    pub assessor: Jobs<assessor::Job>,
    pub git: Jobs<git::Job>,
    pub ledger: Jobs<ledger::Job>,
    pub sweeper: Jobs<sweep::Job>,
    pub report: RwLock<Arc<Report>>,
    engine: RwLock<Arc<Engine>>,
    documents: Mutex<Vec<Arc<Document>>>,
}

impl Space {
    pub fn start(engine: Engine, root: PathBuf, editor: Editor, assessor: Jobs<assessor::Job>) -> Arc<Self> {
        engine.follow_ledger();
        let (git, git_jobs) = worker::channel();
        let (ledger, ledger_jobs) = worker::channel();
        let (sweeper, sweep_jobs) = worker::channel();
        let space = Arc::new(Self {
            location: engine.location.clone(),
            root,
            assessor,
            git,
            ledger,
            sweeper,
            report: RwLock::default(),
            engine: Arc::new(engine).into(),
            documents: Mutex::default(),
        });
        git_jobs.start(GitReader::new(space.clone(), editor.clone()));
        ledger_jobs.start(LedgerReader::new(space.clone(), editor.clone()));
        sweep_jobs.start(Sweeper::new(space.clone(), editor));
        space.git.send(git::Job::Lanes);
        space
    }

    pub fn stop(self: &Arc<Self>) {
        self.documents().iter().for_each(|document| self.close(document));
        *self.report.write() = Arc::default();
        self.assessor.send(assessor::Job::Report(self.clone()));
        self.git.stop();
        self.ledger.stop();
        self.sweeper.stop();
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
        Uri::from_file_path(path.map_or_else(|| self.root.clone(), |path| self.root.join(path.as_str())))
    }
}
