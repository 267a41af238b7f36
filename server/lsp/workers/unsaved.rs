//! Shares the buffers that hold unsaved work, as drafts that other processes read.

use std::collections::HashMap;
use std::path::Path;
use std::sync::Arc;

use ropey::Rope;

use super::{ledger, sweep};
use crate::lanes::{Drafts, Text};
use crate::lsp::document::{Buffer, Document};
use crate::lsp::editor::Editor;
use crate::model::{RepoPath, Result};

pub struct Unsaved {
    editor: Editor,
    /// Opened at the first keystroke.
    drafts: Option<Drafts>,
    /// The files whose drafts could not be written, as on a full disk.
    unwritten: HashMap<RepoPath, Arc<Document>>,
    /// The last edited comes last. Through a symlink, one file can have several.
    buffers: Vec<(Arc<Document>, Buffer)>,
}

impl Unsaved {
    pub fn new(editor: Editor) -> Self {
        Self { editor, drafts: None, unwritten: HashMap::new(), buffers: Vec::new() }
    }

    /// Shares a buffer that has been edited and differs from the saved file, and withdraws any other.
    /// Returns whether the file's draft came or went.
    pub fn share(&mut self, document: &Arc<Document>, buffer: Option<Buffer>) -> bool {
        let path = &document.path;
        let unmodified =
            reread(document, |saved| Some(buffer.as_ref().filter(|it| it.matches(saved))?.rope.clone()));
        let buffer = buffer.filter(|buffer| Some(&buffer.rope) != unmodified.as_ref());
        if buffer.as_ref().map(|it| &it.text) == self.buffer_of(document).map(|it| &it.text) {
            return false;
        }
        let had_draft = self.draft_of(path).is_some();
        self.buffers.retain(|(other, _)| !Arc::ptr_eq(other, document));
        let is_edit = buffer.is_some();
        self.buffers.extend(buffer.map(|buffer| (document.clone(), buffer)));
        let (draft, worktree) = (self.draft_of(path), &document.worktree);
        self.share_draft(document);
        worktree.sweeper.send(sweep::Job::Lanes);
        if is_edit {
            worktree.note_edit();
            worktree.ledger.send(ledger::Job::Typed(document.clone()));
        }
        had_draft != draft.is_some()
    }

    /// Holds what is shared against the saved file, which may have changed.
    pub fn reconsider(&mut self, document: &Arc<Document>) {
        self.share(document, self.buffer_of(document).cloned());
    }

    fn buffer_of(&self, document: &Arc<Document>) -> Option<&Buffer> {
        self.buffers.iter().find(|(other, _)| Arc::ptr_eq(other, document)).map(|(_, buffer)| buffer)
    }

    fn draft_of(&self, path: &RepoPath) -> Option<Text> {
        self.buffers
            .iter()
            .rfind(|(document, _)| document.path == *path)
            .map(|(_, buffer)| buffer.text.clone())
    }

    /// Whether a file event is about one of my own drafts.
    pub fn owns(&self, file: &Path) -> bool {
        self.drafts.iter().any(|drafts| drafts.owns(file))
    }

    pub fn has_unwritten(&self) -> bool {
        !self.unwritten.is_empty()
    }

    /// Tries again to write the drafts that failed.
    pub fn retry(&mut self) {
        for document in Vec::from_iter(self.unwritten.values().cloned()) {
            self.share_draft(&document);
            if !self.unwritten.contains_key(&document.path) {
                document.worktree.sweeper.send(sweep::Job::Lanes);
            }
        }
    }

    /// The user hears of the first failure, and of no other until all drafts are written again.
    fn share_draft(&mut self, document: &Arc<Document>) {
        let Err(error) = self.write_draft(document) else {
            self.unwritten.remove(&document.path);
            return;
        };
        if self.unwritten.is_empty() {
            self.editor.tell_error(&error);
        }
        self.unwritten.insert(document.path.clone(), document.clone());
    }

    fn write_draft(&mut self, document: &Document) -> Result<()> {
        let path = &document.path;
        match (self.draft_of(path), &mut self.drafts) {
            (Some(text), Some(drafts)) => drafts.put(path, &text),
            (Some(text), unopened) => {
                unopened.insert(Drafts::open(&document.worktree.location)?).put(path, &text)
            }
            (None, drafts) => drafts.as_ref().map_or(Ok(()), |drafts| drafts.remove(path)),
        }
    }
}

/// The editor has saved `rope`, whatever has become of the file since.
pub fn note_save(document: &Document, rope: Option<Rope>) {
    reread(document, |_| rope);
}

/// Reads the saved file, and asks which buffer, if any, now stands for it. Returns the last that did.
fn reread(document: &Document, in_step: impl FnOnce(Option<&Text>) -> Option<Rope>) -> Option<Rope> {
    let read = document.worktree.location.read_saved(&document.path);
    let in_step = read.as_ref().ok().map(|saved| in_step(saved.as_ref()));
    let mut state = document.state.lock();
    // A file that cannot be read as text, such as one in UTF-16, leaves only the buffer to go by.
    state.unmodified = in_step.and_then(|rope| rope.or(state.unmodified.take()));
    state.saved = read.ok().flatten();
    state.unmodified.clone()
}
