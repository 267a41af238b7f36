//! The editor's folders, and the worktrees that are followed for them and for its open files.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::editor::Editor;
use super::worker::Jobs;
use super::workers::assessor;
use super::worktree::{Ownership, WorktreeState};
use crate::engine::{Engine, Identity};
use crate::lanes::Location;

pub struct Workspace {
    editor: Editor,
    identity: Identity,
    assessor: Jobs<assessor::Job>,
    folders: Vec<PathBuf>,
    /// With no folder, the first worktree that a file was opened in. It says who the person is, so it stays.
    home: Option<Location>,
    pub worktrees: Vec<Arc<WorktreeState>>,
}

impl Workspace {
    /// Follows nothing until [`Self::change_folders`] is called.
    pub fn new(
        editor: Editor,
        identity: Identity,
        assessor: Jobs<assessor::Job>,
        folders: Vec<PathBuf>,
    ) -> Self {
        Self { editor, identity, assessor, folders, home: None, worktrees: Vec::new() }
    }

    pub fn change_folders(&mut self, added: Vec<PathBuf>, removed: &[PathBuf]) {
        self.folders.retain(|folder| !removed.contains(folder));
        self.folders.extend(added);
        let held = self.held();
        for worktree in self.worktrees.iter().filter(|worktree| worktree.ownership() == Ownership::Folder) {
            if held.iter().all(|(location, _)| *location != worktree.location) {
                worktree.set_ownership(Ownership::Visit);
            }
        }
        for (location, folder) in held {
            self.worktree(location, &folder).set_ownership(Ownership::Folder);
        }
        self.end_unused();
    }

    /// Ends each worktree that neither a folder nor an open file needs.
    pub fn end_unused(&mut self) {
        let is_unused = |worktree: &mut Arc<WorktreeState>| {
            worktree.ownership() < Ownership::Folder
                && worktree.documents().is_empty()
                && self.home.as_ref() != Some(&worktree.location)
        };
        self.worktrees.extract_if(.., is_unused).for_each(|worktree| worktree.stop());
    }

    /// Follows a worktree, which the editor has reached by `path`.
    pub fn worktree(&mut self, location: Location, path: &Path) -> Arc<WorktreeState> {
        if let Some(worktree) = self.find(&location) {
            return worktree.clone();
        }
        let ownership = if self.held().iter().any(|(held, _)| *held == location) {
            Ownership::Folder
        } else if self.worktrees.iter().any(|worktree| worktree.ownership() > Ownership::Visit) {
            Ownership::Visit
        } else {
            self.home = Some(location.clone());
            Ownership::Work
        };
        // The editor may know the worktree by a symlink, and expects to hear of its files that way.
        let is_root = |folder: &&Path| dunce::canonicalize(folder).is_ok_and(|real| real == location.root);
        let root = path.ancestors().find(is_root).unwrap_or(&location.root).to_owned();
        let engine = Engine::new(location, self.identity.clone());
        let worktree =
            WorktreeState::start(engine, root, ownership, self.editor.clone(), self.assessor.clone());
        self.worktrees.push_mut(worktree).clone()
    }

    /// The worktree of a command that names none: among those most surely the person's own, the one
    /// that they were last at work in, or else last opened a file in.
    pub fn default_worktree(&self, last_used: Option<&Arc<WorktreeState>>) -> Option<Arc<WorktreeState>> {
        let rank = |worktree: &&Arc<WorktreeState>| {
            let opened_at = worktree.documents().last().map(|document| document.opened_at);
            (worktree.ownership(), last_used.is_some_and(|last| Arc::ptr_eq(last, worktree)), opened_at)
        };
        self.worktrees.iter().max_by_key(rank).cloned()
    }

    /// The person's own worktree, if `location` is another of its repository that is not theirs too.
    pub fn home_of(&self, location: &Location) -> Option<Location> {
        let own = || self.worktrees.iter().filter(|worktree| worktree.ownership() > Ownership::Visit);
        if own().any(|worktree| worktree.location == *location) {
            return None;
        }
        let siblings = own().filter(|worktree| worktree.location.common_dir == location.common_dir);
        siblings.max_by_key(|worktree| worktree.ownership()).map(|worktree| worktree.location.clone())
    }

    /// The person whose worktree this is, if that is someone else.
    pub fn colleague_at(&self, location: &Location) -> Option<String> {
        self.home_of(location).and_then(|home| Some(location.user()).filter(|user| *user != home.user()))
    }

    pub fn find(&self, location: &Location) -> Option<&Arc<WorktreeState>> {
        self.worktrees.iter().find(|worktree| worktree.location == *location)
    }

    /// A command needs no workers, so it starts none.
    pub fn engine(&self, location: &Location) -> Arc<Engine> {
        let new = || Arc::new(Engine::new(location.clone(), self.identity.clone()));
        self.find(location).map_or_else(new, |worktree| worktree.engine())
    }

    /// The worktree around each folder that is in one.
    fn held(&self) -> Vec<(Location, PathBuf)> {
        self.folders
            .iter()
            .filter_map(|folder| Some((Location::discover(folder).ok()?, folder.clone())))
            .collect()
    }
}
