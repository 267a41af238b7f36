//! Where a command acts when its target does not say, or says only where the cursor is.

use super::{Action, Target};
use crate::lanes::Location;
use crate::lsp::session::{Session, file_path};

/// Completes the target, and returns the worktree to act as.
pub fn aim(session: &Session, action: Action, target: &mut Target, has_text: bool) -> Option<Location> {
    let has_plugin = session.editor.has_plugin;
    if matches!(action, Action::Answer) && !has_plugin {
        let mut picked = session.picked_ticket.lock();
        target.ticket = target.ticket.or(picked.take());
        *picked = target.ticket.filter(|_| !has_text);
    }
    if let Some(file) = target.uri.as_ref().and_then(file_path) {
        let location = Location::discover(&file).ok()?;
        let is_incidental = target.line.is_some() && action.is_personal();
        return Some(
            session.workspace.lock().home_of(&location).filter(|_| is_incidental).unwrap_or(location),
        );
    }
    let last = session.last_place();
    let worktree =
        session.workspace.lock().default_space(last.as_ref().map(|(document, _)| &document.worktree))?;
    let last = last.filter(|(document, _)| document.worktree.location == worktree.location);
    // That a file was opened is enough only for a command that changes nothing.
    let opened =
        || worktree.documents().pop().filter(|_| matches!(action, Action::ShowChange)).map(|it| (it, 0));
    // A plugin sends the cursor whenever it is in a file.
    if let Some((document, line)) = last.or_else(opened).filter(|_| target.uri.is_none() && !has_plugin) {
        (target.uri, target.line) = (Some(document.uri.clone()), Some(line));
    }
    Some(worktree.location.clone())
}

impl Action {
    /// Whether it is about the person, and so is theirs even with the cursor in a colleague's file.
    fn is_personal(self) -> bool {
        use Action::*;
        matches!(self, Finish | Abandon | ReleaseAll | Say | Inbox | Ask | Answer | Away | Observe)
    }
}
