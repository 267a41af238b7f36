//! Changes an open file through the editor, so that one undo takes the change back.

use ropey::Rope;
use tower_lsp_server::ls_types::{
    DocumentChangeOperation, DocumentChanges, OneOf, OptionalVersionedTextDocumentIdentifier, Position,
    Range, RenameFile, ResourceOp, TextDocumentEdit, TextEdit, WorkspaceEdit,
};
use xxhash_rust::xxh3::Xxh3Default;

use super::Call;
use crate::lanes::{self, Text};
use crate::lsp::document::View;
use crate::model::{Error, ErrorCode, RepoPath, Result};

/// An offer carries this, and is refused once the text has another.
pub fn hash(rope: &Rope) -> String {
    let mut hasher = Xxh3Default::new();
    rope.chunks().for_each(|chunk| hasher.update(chunk.as_bytes()));
    format!("{:016x}", hasher.digest())
}

pub fn refusal(message: impl Into<String>) -> Error {
    Error::new(ErrorCode::NotAllowed, message)
}

/// An open file of the person's own worktree, as it was when the command was offered.
pub struct Editable<'a> {
    call: &'a Call,
    pub view: &'a View,
    pub text: &'a Text,
    version: i32,
}

impl<'a> Editable<'a> {
    pub fn of(call: &'a Call) -> Result<Self> {
        let document = call.document.as_ref().filter(|it| it.worktree.location == call.engine.location);
        let (document, view) = document
            .zip(call.view.as_ref())
            .ok_or_else(|| refusal("put the cursor in a file of your own worktree first"))?;
        let state = document.state.lock();
        let is_as_offered = call.target.hash.as_ref().is_none_or(|offered| *offered == hash(&view.rope));
        match &view.text {
            Some(text) if is_as_offered && state.revision == view.revision => {
                Ok(Self { call, view, text, version: state.version })
            }
            _ => Err(refusal("the text has changed since this was offered, so nothing was edited")),
        }
    }

    /// Replaces only the lines that differ.
    pub fn change_to(&self, new: &Text) -> Result<()> {
        let (rope, editor) = (&self.view.rope, &self.call.editor);
        let line_break = if String::from(rope.line(0)).ends_with("\r\n") { "\r\n" } else { "\n" };
        let edit = |hunk: lanes::Hunk| {
            let lines =
                str::from_utf8(new.lines(hunk.after)).map_err(|_| refusal("these lines are not UTF-8"))?;
            let (mut range, mut lines) = (editor.encoding.whole_lines(rope, &hunk.before), lines.to_owned());
            // Neovim has no line after the final line break, and would leave an empty one for an edit that ends
            // there. So such an edit takes the line break before it instead.
            if range.start.line > 0 && range.end == Position::new(rope.len_lines() as u32 - 1, 0) {
                let end_of = |line: u32| editor.encoding.lines(rope, line, line).end;
                range = Range::new(end_of(range.start.line - 1), end_of(range.end.line - 1));
                lines = lines.split_terminator('\n').flat_map(|line| ["\n", line]).collect();
            }
            Ok(OneOf::Left(TextEdit::new(range, lines.replace('\n', line_break))))
        };
        let edits = lanes::diff(self.text, new).into_iter().map(edit).collect::<Result<_>>()?;
        let text_document = OptionalVersionedTextDocumentIdentifier::new(self.view.uri.clone(), self.version);
        self.apply(DocumentChanges::Edits(vec![TextDocumentEdit { text_document, edits }]))
    }

    /// A migration's `up` and `down` files are renamed together.
    pub fn rename_to(&self, path: &RepoPath) -> Result<()> {
        let exists = |path: &RepoPath| self.call.engine.location.file(path).symlink_metadata().is_ok();
        let uri = |path| self.call.worktree.as_ref().and_then(|worktree| worktree.uri(Some(path)));
        let twins = twin(&self.view.path).filter(exists).zip(twin(path));
        let twins = twins.iter().filter_map(|(old, new)| Some((uri(old)?, new)));
        let rename = |(old_uri, new)| {
            let new_uri =
                uri(new).filter(|_| !exists(new)).ok_or_else(|| refusal(format!("{new} exists already")))?;
            let rename = RenameFile { old_uri, new_uri, options: None, annotation_id: None };
            Ok(DocumentChangeOperation::Op(ResourceOp::Rename(rename)))
        };
        let renames = [(self.view.uri.clone(), path)].into_iter().chain(twins).map(rename);
        self.apply(DocumentChanges::Operations(renames.collect::<Result<_>>()?))
    }

    fn apply(&self, changes: DocumentChanges) -> Result<()> {
        self.call.editor.apply(WorkspaceEdit { document_changes: Some(changes), ..WorkspaceEdit::default() })
    }
}

fn twin(path: &RepoPath) -> Option<RepoPath> {
    let swapped = |(own, other)| path.as_str().strip_suffix(own).map(|stem| format!("{stem}{other}"));
    RepoPath::new(&[("up.sql", "down.sql"), ("down.sql", "up.sql")].into_iter().find_map(swapped)?).ok()
}
