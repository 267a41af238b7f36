//! The editor's folders, and the worktrees that are followed for them and for its open files.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::editor::Editor;
use super::worker::Jobs;
use super::workers::assessor;
use super::worktree::{Space, Tie};
use crate::engine::{Engine, Identity};
use crate::lanes::Location;

pub struct Workspace {
    editor: Editor,
    identity: Identity,
    assessor: Jobs<assessor::Job>,
    folders: Vec<PathBuf>,
    /// With no folder, the first worktree that a file was opened in. It says who the person is, so it stays.
    home: Option<Location>,
    pub spaces: Vec<Arc<Space>>,
}

impl Workspace {
    /// Follows nothing until [`Self::change_folders`] is called.
    pub fn new(
        editor: Editor,
        identity: Identity,
        assessor: Jobs<assessor::Job>,
        folders: Vec<PathBuf>,
    ) -> Self {
        Self { editor, identity, assessor, folders, home: None, spaces: Vec::new() }
    }

    pub fn change_folders(&mut self, added: Vec<PathBuf>, removed: &[PathBuf]) {
        self.folders.retain(|folder| !removed.contains(folder));
        self.folders.extend(added);
        let held = self.held();
        for space in self.spaces.iter().filter(|space| space.tie() == Tie::Folder) {
            if held.iter().all(|(location, _)| *location != space.location) {
                space.set_tie(Tie::Visit);
            }
        }
        for (location, folder) in held {
            self.space(location, &folder).set_tie(Tie::Folder);
        }
        self.end_unused();
    }

    /// Ends each space that neither a folder nor an open file needs.
    pub fn end_unused(&mut self) {
        let is_unused = |space: &mut Arc<Space>| {
            space.tie() < Tie::Folder
                && space.documents().is_empty()
                && self.home.as_ref() != Some(&space.location)
        };
        self.spaces.extract_if(.., is_unused).for_each(|space| space.stop());
    }

    /// Follows a worktree, which the editor has reached by `path`.
    pub fn space(&mut self, location: Location, path: &Path) -> Arc<Space> {
        if let Some(space) = self.find(&location) {
            return space.clone();
        }
        let tie = if self.held().iter().any(|(held, _)| *held == location) {
            Tie::Folder
        } else if self.spaces.iter().any(|space| space.tie() > Tie::Visit) {
            Tie::Visit
        } else {
            self.home = Some(location.clone());
            Tie::Work
        };
        // The editor may know the worktree by a symlink, and expects to hear of its files that way.
        let is_root = |folder: &&Path| dunce::canonicalize(folder).is_ok_and(|real| real == location.root);
        let root = path.ancestors().find(is_root).unwrap_or(&location.root).to_owned();
        let engine = Engine::new(location, self.identity.clone());
        let space = Space::start(engine, root, tie, self.editor.clone(), self.assessor.clone());
        self.spaces.push_mut(space).clone()
    }

    /// The worktree of a command that names none: among those most surely the person's own, the one
    /// that they were last at work in, or else last opened a file in.
    pub fn default_space(&self, last_used: Option<&Arc<Space>>) -> Option<Arc<Space>> {
        let rank = |space: &&Arc<Space>| {
            let opened_at = space.documents().last().map(|document| document.opened_at);
            (space.tie(), last_used.is_some_and(|last| Arc::ptr_eq(last, space)), opened_at)
        };
        self.spaces.iter().max_by_key(rank).cloned()
    }

    /// The person's own worktree, if `location` is another of its repository that they only look at.
    pub fn home_of(&self, location: &Location) -> Option<Location> {
        self.find(location).filter(|space| space.tie() == Tie::Visit)?;
        let siblings = self.spaces.iter().filter(|space| space.location.common_dir == location.common_dir);
        siblings
            .max_by_key(|space| space.tie())
            .filter(|it| it.tie() > Tie::Visit)
            .map(|it| it.location.clone())
    }

    pub fn find(&self, location: &Location) -> Option<&Arc<Space>> {
        self.spaces.iter().find(|space| space.location == *location)
    }

    /// A command needs no workers, so it starts none.
    pub fn engine(&self, location: &Location) -> Arc<Engine> {
        let new = || Arc::new(Engine::new(location.clone(), self.identity.clone()));
        self.find(location).map_or_else(new, |space| space.engine())
    }

    /// The worktree around each folder that is in one.
    fn held(&self) -> Vec<(Location, PathBuf)> {
        self.folders
            .iter()
            .filter_map(|folder| Some((Location::discover(folder).ok()?, folder.clone())))
            .collect()
    }
}
