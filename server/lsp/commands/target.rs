//! Where a command acts when its target does not say, or says only where the cursor is.

use super::{Action, Target};
use crate::lanes::Location;
use crate::lsp::session::Session;
use crate::lsp::uri::file_path;

/// Completes the target, and returns the worktree to act as.
pub fn aim(session: &Session, action: Action, target: &mut Target, has_text: bool) -> Option<Location> {
    let has_plugin = session.editor.has_plugin;
    if matches!(action, Action::Answer | Action::Say) && !has_plugin {
        let mut picked = session.picked.lock();
        let fits = |picked: &Target| picked.ticket.is_some() == matches!(action, Action::Answer);
        if let Some(earlier) = picked.take().filter(|picked| fits(picked) && target.uri.is_none()) {
            *target = earlier;
        }
        *picked = Some(target.clone()).filter(|target| !has_text && target.uri.is_some());
    }
    if let Some(file) = target.uri.as_ref().and_then(file_path) {
        let location = Location::discover(&file).ok()?;
        // A window acts as its own user, wherever the cursor is.
        return Some(session.workspace.lock().home_of(&location).unwrap_or(location));
    }
    let last = session.last_place();
    let worktree =
        session.workspace.lock().default_worktree(last.as_ref().map(|(document, _)| &document.worktree))?;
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
