//! One editor's open files and repositories. Nothing here waits for git or the ledger.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use dashmap::DashMap;
use parking_lot::Mutex;
use ropey::Rope;
use tower_lsp_server::ls_types::{DidChangeTextDocumentParams, TextDocumentItem, Uri};

use super::document::{Document, View};
use super::editor::Editor;
use super::space::Space;
use super::worker::{self, Jobs};
use super::workers::{Assessor, assessor};
use crate::engine::{Engine, Identity};
use crate::lanes::Location;
use crate::model::{Error, ErrorCode, Result, limits};

/// How long a request waits for the findings on the very text that it asks about.
const VIEW_WAIT: Duration = Duration::from_millis(1_500);

pub struct Session {
    pub editor: Editor,
    identity: Identity,
    assessor: Jobs<assessor::Job>,
    folders: Mutex<Vec<Uri>>,
    spaces: Mutex<Vec<Arc<Space>>>,
    /// By decoded path, because clients spell one URI in several ways.
    documents: DashMap<PathBuf, Arc<Document>>,
    /// Where a command that names no place acts.
    last_place: Mutex<Option<(Uri, u32)>>,
}

impl Session {
    pub fn start(editor: Editor, identity: Identity, folders: Vec<Uri>) -> Arc<Self> {
        let (assessor, queue) = worker::channel();
        queue.start(Assessor::new(editor.clone()));
        let (spaces, documents, last_place) = Default::default();
        Arc::new(Self { editor, identity, assessor, folders: folders.into(), spaces, documents, last_place })
    }

    pub fn change_folders(&self, added: Vec<Uri>, removed: &[Uri]) {
        let mut folders = self.folders.lock();
        folders.retain(|folder| !removed.iter().any(|gone| file_path(gone) == file_path(folder)));
        folders.extend(added);
        let in_folders: Vec<_> =
            folders.iter().filter_map(|folder| self.space(&file_path(folder)?)).collect();
        self.spaces.lock().retain(|space| {
            let wanted =
                in_folders.iter().any(|other| Arc::ptr_eq(space, other)) || !space.documents().is_empty();
            if !wanted {
                space.stop();
            }
            wanted
        });
    }

    pub fn open(&self, item: TextDocumentItem) {
        self.add(item.uri, item.version, rope(&item.text));
    }

    /// Records that a message about this document was too large to read.
    pub fn refuse(&self, uri: &str) {
        if let Ok(uri) = uri.parse() {
            self.add(uri, 0, Err(too_large()));
        }
    }

    fn add(&self, uri: Uri, version: i32, rope: Result<Rope>) {
        self.close(&uri);
        let Some(file) = file_path(&uri) else { return };
        let Some(space) = self.space(&file) else { return };
        // Files in the git directory, such as a commit message, are nobody's work.
        let Ok(path) = space.location.repo_path(&file) else { return };
        self.visit(&uri, 0);
        let document = Arc::new(Document::new(uri, path, space.clone(), version, rope));
        self.documents.insert(file, document.clone());
        space.open(document);
    }

    pub fn change(&self, params: &DidChangeTextDocumentParams) {
        let Some(document) = self.document(&params.text_document.uri) else { return };
        let mut state = document.state.lock();
        for change in &params.content_changes {
            match (&mut state.rope, change.range) {
                (Ok(rope), Some(range)) => self.editor.encoding.replace(rope, range, &change.text),
                (_, None) => state.rope = rope(&change.text),
                (Err(_), Some(_)) => {}
            }
        }
        state.version = params.text_document.version;
        state.revision += 1;
        if let Some(range) = params.content_changes.last().and_then(|change| change.range) {
            state.edited_line = range.start.line;
        }
        self.visit(&document.uri, state.edited_line);
        drop(state);
        self.assessor.send(assessor::Job::Assess(document));
    }

    pub fn save(&self, uri: &Uri) {
        self.document(uri).inspect(|document| document.space.saved(document));
    }

    pub fn close(&self, uri: &Uri) {
        if let Some((_, document)) = file_path(uri).and_then(|file| self.documents.remove(&file)) {
            document.space.close(&document);
        }
    }

    pub fn close_all(&self) {
        self.spaces.lock().drain(..).for_each(|space| space.stop());
    }

    fn document(&self, uri: &Uri) -> Option<Arc<Document>> {
        Some(self.documents.get(&file_path(uri)?)?.clone())
    }

    pub async fn view(&self, uri: &Uri) -> Option<Arc<View>> {
        let document = self.document(uri)?;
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

    pub fn last_place(&self) -> Option<(Uri, u32)> {
        self.last_place.lock().clone()
    }

    pub fn spaces(&self) -> Vec<Arc<Space>> {
        self.spaces.lock().clone()
    }

    /// The innermost repository around a file or folder. Outside any, Elbow stays silent.
    pub fn space(&self, path: &Path) -> Option<Arc<Space>> {
        let location = Location::discover(path).ok()?;
        let mut spaces = self.spaces.lock();
        if let Some(space) = spaces.iter().find(|space| space.location == location) {
            return Some(space.clone());
        }
        // The editor may know the worktree by a symlink, and expects to hear of its files that way.
        let is_root = |folder: &&Path| dunce::canonicalize(folder).is_ok_and(|real| real == location.root);
        let root = path.ancestors().find(is_root).unwrap_or(&location.root).to_owned();
        let engine = Engine::new(location, self.identity.clone());
        Some(spaces.push_mut(Space::start(engine, root, self.editor.clone(), self.assessor.clone())).clone())
    }
}

pub fn file_path(uri: &Uri) -> Option<PathBuf> {
    let is_file = uri.scheme().as_str().eq_ignore_ascii_case("file");
    uri.to_file_path().filter(|_| is_file).map(Into::into)
}

fn rope(text: &str) -> Result<Rope> {
    if text.len() > limits::FILE_BYTES_MAX { Err(too_large()) } else { Ok(Rope::from_str(text)) }
}

fn too_large() -> Error {
    Error::new(ErrorCode::LimitExceeded, format!("it is larger than {} MiB", limits::FILE_BYTES_MAX >> 20))
}
