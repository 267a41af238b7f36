//! An open file: the editor's text, the latest facts about it, and what was last made of both.

use std::sync::Arc;
use std::time::Instant;

use parking_lot::Mutex;
use ropey::Rope;
use tokio::sync::watch;
use tower_lsp_server::ls_types::{DidChangeTextDocumentParams, Uri};

use super::positions::Encoding;
use super::workers::Sweep;
use super::worktree::WorktreeState;
use crate::engine::{Assessment, FileWork, LedgerState};
use crate::lanes::Text;
use crate::model::{Error, ErrorCode, RepoPath, Result, Symbol, limits};
use crate::syntax::Outline;

pub struct Document {
    /// In the client's own spelling.
    pub uri: Uri,
    pub path: RepoPath,
    pub worktree: Arc<WorktreeState>,
    pub opened_at: Instant,
    pub state: Mutex<State>,
    pub view: watch::Sender<Option<Arc<View>>>,
}

/// Cheap to clone, so that no worker holds the lock while it works.
#[derive(Clone)]
pub struct State {
    pub version: i32,
    /// Counts changes, whatever the client does with `version`.
    pub revision: u64,
    /// An error once a change was too large to read.
    pub rope: Result<Rope>,
    pub edited_line: u32,
    pub saved: Option<Text>,
    /// The buffer when it last matched the saved file. While it equals this, nobody has changed it.
    pub unmodified: Option<Rope>,
    pub work: Option<Arc<Result<FileWork>>>,
    pub ledger: Option<Arc<Result<LedgerState>>>,
}

/// One revision of the editor's text, as it was sent and as it is compared.
#[derive(Clone)]
pub struct Buffer {
    pub rope: Rope,
    pub text: Text,
}

/// Everything that a request needs, for one revision of the text.
pub struct View {
    pub uri: Uri,
    pub path: RepoPath,
    pub revision: u64,
    pub rope: Rope,
    /// The text as it is compared. `None` where Elbow is to offer no edit, as in an outdated buffer.
    pub text: Option<Text>,
    pub outline: Arc<Outline>,
    pub ledger: Option<Arc<Result<LedgerState>>>,
    pub assessment: Assessment,
    pub sweep: Arc<Sweep>,
}

impl Document {
    pub fn new(uri: Uri, path: RepoPath, worktree: Arc<WorktreeState>, state: State) -> Self {
        Self {
            uri,
            path,
            worktree,
            opened_at: Instant::now(),
            state: state.into(),
            view: watch::Sender::new(None),
        }
    }
}

impl State {
    pub fn new(version: i32, rope: Result<Rope>) -> Self {
        Self {
            version,
            revision: 0,
            rope,
            edited_line: 0,
            saved: None,
            unmodified: None,
            work: None,
            ledger: None,
        }
    }

    /// Returns the line of the edit.
    pub fn apply(&mut self, params: &DidChangeTextDocumentParams, encoding: Encoding) -> u32 {
        for change in &params.content_changes {
            match (&mut self.rope, change.range) {
                (Ok(rope), Some(range)) => {
                    encoding.replace(rope, range, &change.text);
                    self.edited_line = range.start.line;
                }
                (old, None) => {
                    let line = old.as_ref().ok().and_then(|old| first_changed_line(old, &change.text));
                    self.edited_line = line.unwrap_or(self.edited_line);
                    self.rope = rope(&change.text);
                }
                (Err(_), Some(_)) => {}
            }
        }
        self.version = params.text_document.version;
        self.revision += 1;
        self.edited_line
    }

    pub fn is_unsaved(&self) -> bool {
        self.revision > 0 && self.rope.as_ref().ok() != self.unmodified.as_ref()
    }

    /// Whether the file has changed under a buffer that nobody has edited, as after a `git checkout`.
    pub fn is_outdated(&self, buffer: &Buffer) -> bool {
        self.unmodified.as_ref() == Some(&buffer.rope) && !buffer.matches(self.saved.as_ref())
    }
}

impl Buffer {
    pub fn matches(&self, saved: Option<&Text>) -> bool {
        saved.map_or(self.text.bytes().is_empty(), |saved| *saved == self.text)
    }
}

impl View {
    /// The innermost symbol on a line, or else the file.
    pub fn symbol_at(&self, line: u32) -> Symbol {
        Symbol::new(self.path.clone(), self.outline.innermost(line).map_or("", |definition| &definition.name))
    }

    pub fn ledger_state(&self) -> Option<&LedgerState> {
        self.ledger.as_deref()?.as_ref().ok()
    }
}

pub fn rope(text: &str) -> Result<Rope> {
    if text.len() > limits::FILE_BYTES_MAX { Err(too_large()) } else { Ok(Rope::from_str(text)) }
}

pub fn too_large() -> Error {
    Error::new(ErrorCode::LimitExceeded, format!("it is larger than {} MiB", limits::FILE_BYTES_MAX >> 20))
}

fn first_changed_line(old: &Rope, new: &str) -> Option<u32> {
    let same = old.chunks().flat_map(str::bytes).zip(new.bytes()).take_while(|(old, new)| old == new).count();
    (same < old.len_bytes().max(new.len())).then(|| old.byte_to_line(same) as u32)
}
