//! One editor's open files and repositories. Nothing here waits for git or the ledger.

use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use dashmap::DashMap;
use parking_lot::Mutex;
use tower_lsp_server::ls_types::{DidChangeTextDocumentParams, MessageType, TextDocumentItem, Uri};

use super::colleague::ColleaguesFile;
use super::commands::Target;
use super::document::{Document, State, View, rope, too_large};
use super::editor::Editor;
use super::uri::file_path;
use super::worker::{self, Jobs};
use super::workers::{Assessor, assessor};
use super::workspace::Workspace;
use crate::engine::Identity;
use crate::lanes::Location;

/// How long a request waits for the findings on the very text that it asks about.
const VIEW_WAIT: Duration = Duration::from_millis(1_500);

pub struct Session {
    pub editor: Editor,
    pub workspace: Mutex<Workspace>,
    /// The question or the person that was picked in a client that cannot ask for text. The text follows in
    /// a command of its own.
    pub picked: Mutex<Option<Target>>,
    assessor: Jobs<assessor::Job>,
    /// By decoded path, because clients spell one URI in several ways.
    documents: DashMap<PathBuf, Arc<Document>>,
    colleagues: DashMap<PathBuf, ColleaguesFile>,
    /// Open files that are in no repository, but may be after a `git init`.
    loose: DashMap<PathBuf, State>,
    /// The last edit or request for code actions.
    last_place: Mutex<Option<(Uri, u32)>>,
}

impl Session {
    pub fn start(editor: Editor, identity: Identity, folders: &[Uri]) -> Arc<Self> {
        let (assessor, queue) = worker::channel();
        queue.start(Assessor::new(editor.clone()));
        let workspace =
            Workspace::new(editor.clone(), identity, assessor.clone(), file_paths(folders)).into();
        let (picked, documents, colleagues, loose, last_place) = Default::default();
        Arc::new(Self { editor, workspace, picked, assessor, documents, colleagues, loose, last_place })
    }

    pub fn change_folders(&self, added: &[Uri], removed: &[Uri]) {
        self.workspace.lock().change_folders(file_paths(added), &file_paths(removed));
    }

    pub fn open(&self, item: TextDocumentItem) {
        self.add(item.uri, State::new(item.version, rope(&item.text)));
    }

    /// Records that a message about this document was too large to read.
    pub fn refuse(&self, uri: &str) {
        if let Ok(uri) = uri.parse() {
            self.add(uri, State::new(0, Err(too_large())));
        }
    }

    fn add(&self, uri: Uri, state: State) {
        self.close(&uri);
        let Some(file) = file_path(&uri) else { return };
        let Ok(location) = Location::discover(&file) else {
            self.loose.insert(file, state);
            return;
        };
        // Files in the git directory, such as a commit message, are nobody's work.
        let Ok(path) = location.repo_path(&file) else { return };
        if let Some(who) = self.workspace.lock().colleague_at(&location) {
            self.editor.clear_diagnostics(&uri, state.version);
            let notice = format!(
                "This is {who}'s own copy of {path}. Elbow does not check it, and still acts as you."
            );
            self.editor.tell_later(MessageType::WARNING, &notice);
            self.colleagues.insert(file, ColleaguesFile { uri, path, state });
            return;
        }
        let worktree = self.workspace.lock().worktree(location, &file);
        let document = Arc::new(Document::new(uri, path, worktree.clone(), state));
        self.documents.insert(file, document.clone());
        worktree.open(document);
    }

    pub fn change(&self, params: &DidChangeTextDocumentParams) {
        let uri = &params.text_document.uri;
        if let Some(document) = self.document(uri) {
            let line = document.state.lock().apply(params, self.editor.encoding);
            self.visit(&document.uri, line);
            self.assessor.send(assessor::Job::Assess(document));
        } else if let Some(mut theirs) = file_path(uri).and_then(|file| self.colleagues.get_mut(&file)) {
            theirs.state.apply(params, self.editor.encoding);
            self.editor.clear_diagnostics(uri, theirs.state.version);
        } else if let Some(mut state) = file_path(uri).and_then(|file| self.loose.get_mut(&file)) {
            state.apply(params, self.editor.encoding);
        }
    }

    pub fn save(&self, uri: &Uri) {
        if let Some((_, state)) = file_path(uri).and_then(|file| self.loose.remove(&file)) {
            self.add(uri.clone(), State::new(state.version, state.rope));
        }
        self.document(uri).inspect(|document| document.worktree.saved(document));
    }

    pub fn close(&self, uri: &Uri) {
        let Some(file) = file_path(uri) else { return };
        self.loose.remove(&file);
        self.colleagues.remove(&file);
        if let Some((_, document)) = self.documents.remove(&file) {
            document.worktree.close(&document);
            self.workspace.lock().end_unused();
        }
    }

    pub fn close_all(&self) {
        self.workspace.lock().worktrees.drain(..).for_each(|worktree| worktree.stop());
    }

    pub fn document(&self, uri: &Uri) -> Option<Arc<Document>> {
        Some(self.documents.get(&file_path(uri)?)?.clone())
    }

    pub async fn view(&self, uri: &Uri) -> Option<Arc<View>> {
        let Some(document) = self.document(uri) else {
            let theirs = self.colleagues.get(&file_path(uri)?)?.clone();
            return tokio::task::spawn_blocking(|| theirs.view()).await.ok();
        };
        let revision = document.state.lock().revision;
        let mut views = document.view.subscribe();
        let current = views.wait_for(|view| view.as_ref().is_some_and(|view| view.revision >= revision));
        // A slightly old view is better than none.
        drop(tokio::time::timeout(VIEW_WAIT, current).await);
        views.borrow().clone()
    }

    pub fn visit(&self, uri: &Uri, line: u32) {
        *self.last_place.lock() = Some((uri.clone(), line));
    }

    /// `None` once that file is closed.
    pub fn last_place(&self) -> Option<(Arc<Document>, u32)> {
        let (uri, line) = self.last_place.lock().clone()?;
        Some((self.document(&uri)?, line))
    }
}

fn file_paths(uris: &[Uri]) -> Vec<PathBuf> {
    uris.iter().filter_map(file_path).collect()
}
