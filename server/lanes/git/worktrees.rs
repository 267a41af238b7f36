//! The worktrees that git has on record, and which of them this process can see.

use std::fs;
use std::path::{Path, PathBuf};

use gix::bstr::ByteSlice;
use gix::config::{File, Source};
use gix::discover::path::from_plain_file;

use super::head::Checkout;
use super::location::Location;
use crate::lanes::local_state::LocalState;
use crate::model::Gap;
use crate::platform::files;

/// A worktree that git still has on record, but whose files this process cannot see, as in a container.
pub(crate) struct UnseenWorktree {
    git_dir: PathBuf,
    /// `None` if it is recorded nowhere.
    folder: Option<PathBuf>,
    is_first: bool,
    /// Where it is, if it was moved without git and has been found.
    pub moved: Option<Location>,
}

impl Location {
    /// Every worktree of the repository that this process can see, this one included.
    pub fn worktrees(&self) -> Vec<Self> {
        self.registered_worktrees().into_iter().filter_map(|it| it.map_or_else(|it| it.moved, Some)).collect()
    }

    /// Whether git has removed the worktree with this [id](Self::id). One that merely cannot be seen is not removed.
    pub fn has_removed(&self, id: &str) -> bool {
        self.git_dir_of(id).try_exists().is_ok_and(|exists| !exists)
    }

    pub(crate) fn git_dir_of(&self, id: &str) -> PathBuf {
        if id == "." { self.common_dir.clone() } else { self.common_dir.join("worktrees").join(id) }
    }

    /// Notes this worktree's folder if git's record lacks it, as after `git init --separate-git-dir` or a plain `mv`.
    pub fn remember(&self) {
        let key = if self.git_dir == self.common_dir { String::new() } else { self.id() };
        if self.git_dir != self.root.join(".git")
            && self.recorded_root(&self.git_dir).as_ref() != Some(&self.root)
            && self.remembered_roots().get(&key).as_ref() != Some(&self.root)
            && Self::at(&self.root).as_ref() == Some(self)
        {
            self.remembered_roots().put(key, &self.root);
        }
    }

    /// By the worktree's id, which is empty here for the first.
    fn remembered_roots(&self) -> LocalState {
        LocalState::new(self.elbow_dir(), "worktree-roots")
    }

    /// Finds a worktree that was moved without git from `folder`: where Elbow last ran in it, or beside that folder.
    fn moved_root(&self, git_dir: &Path, folder: &Path) -> Option<PathBuf> {
        let remembered = self.remembered_roots().get(git_dir.file_name()?.as_encoded_bytes());
        let siblings = folder.parent().into_iter().flat_map(fs::read_dir).flatten().flatten();
        let is_it = |root: &PathBuf| {
            root.join(".git").is_file() && Self::at(root).is_some_and(|it| it.git_dir == git_dir)
        };
        dunce::canonicalize(remembered.into_iter().chain(siblings.map(|it| it.path())).find(is_it)?).ok()
    }

    pub(crate) fn registered_worktrees(&self) -> Vec<Result<Self, Box<UnseenWorktree>>> {
        let entries = fs::read_dir(self.common_dir.join("worktrees")).into_iter().flatten().flatten();
        let mut git_dirs: Vec<_> =
            entries.map(|entry| entry.path()).filter(|it| it.join("HEAD").exists()).collect();
        git_dirs.sort();
        let has_first = self.git_dir == self.common_dir || !self.is_bare();
        let git_dirs = has_first.then(|| self.common_dir.clone()).into_iter().chain(git_dirs);
        let mut all: Vec<_> = git_dirs.map(|git_dir| self.worktree_of(git_dir)).collect();
        if !all.iter().flatten().any(|location| location == self) {
            all.push(Ok(self.clone()));
        }
        all
    }

    fn worktree_of(&self, git_dir: PathBuf) -> Result<Self, Box<UnseenWorktree>> {
        if git_dir == self.git_dir {
            return Ok(self.clone());
        }
        let (folder, is_first) = (self.recorded_root(&git_dir), git_dir == self.common_dir);
        let root = folder.as_ref().and_then(|folder| dunce::canonicalize(folder).ok());
        let is_there = |root: &PathBuf| match is_first {
            true => Self::at(root).is_some_and(|it| it.git_dir == git_dir) && !holds_only_mounts(root),
            false => root.join(".git").exists(),
        };
        let at = |root| Self { root, git_dir: git_dir.clone(), common_dir: self.common_dir.clone() };
        root.filter(is_there).map(at).ok_or_else(|| {
            // A worktree with a `git worktree lock` is expected back in its folder.
            let may_have_moved = !is_first && !git_dir.join("locked").exists();
            let left = folder.as_ref().filter(|_| may_have_moved);
            let moved = left.and_then(|folder| self.moved_root(&git_dir, folder)).map(at);
            Box::new(UnseenWorktree { git_dir: git_dir.clone(), folder, is_first, moved })
        })
    }

    /// The folder of the worktree that has this git directory, as git or [`Self::remember`] recorded it.
    pub(super) fn recorded_root(&self, git_dir: &Path) -> Option<PathBuf> {
        if git_dir != self.common_dir {
            let dot_git = git_dir.join(from_plain_file(&git_dir.join("gitdir"))?.ok()?);
            return dot_git.parent().map(Into::into);
        }
        let configured = self
            .first_configs()
            .find_map(|config| config.string("core.worktree").map(|root| git_dir.join(root.to_path_lossy())));
        let parent = || git_dir.parent().filter(|_| git_dir.ends_with(".git")).map(Into::into);
        configured.or_else(|| self.remembered_roots().get("")).or_else(parent)
    }

    /// SHA-1 or SHA-256.
    pub fn hash_kind(&self) -> gix::hash::Kind {
        let named = |config: File| config.string("extensions.objectFormat")?.to_str().ok()?.parse().ok();
        self.first_configs().find_map(named).unwrap_or(gix::hash::Kind::Sha1)
    }

    /// Whether this is a bare repository itself, and not one of its worktrees.
    pub(crate) fn is_bare_clone(&self) -> bool {
        self.git_dir == self.common_dir && self.is_bare()
    }

    fn is_bare(&self) -> bool {
        self.first_configs().find_map(|config| config.boolean("core.bare").ok()?) == Some(true)
    }

    /// The first worktree's configuration files, in order of precedence.
    fn first_configs(&self) -> impl Iterator<Item = File> {
        let read = |name| File::from_path_no_includes(self.common_dir.join(name), Source::Local).ok();
        ["config.worktree", "config"].into_iter().filter_map(read)
    }
}

/// Whether `root` only holds mount points. A container that mounts `.git` alone has such a folder around it, in which
/// every file would look deleted.
fn holds_only_mounts(root: &Path) -> bool {
    let device = |path: &Path| Some(files::id(&fs::symlink_metadata(path).ok()?)?.0);
    device(&root.join(".git")) != device(root)
        && fs::read_dir(root).into_iter().flatten().flatten().all(|entry| entry.path().is_dir())
}

impl UnseenWorktree {
    pub fn gap(&self) -> Gap {
        let folder_name = self.folder.as_ref().unwrap_or(&self.git_dir).file_name().unwrap_or_default();
        let name =
            Checkout::head_branch(&self.git_dir).unwrap_or_else(|| folder_name.to_string_lossy().into());
        if let Some(moved) = &self.moved {
            let message = format!(
                "its folder was moved to {} without git, and is compared there",
                moved.root.display()
            );
            return Gap::new(&name, message, false).hint("run `git worktree repair` there".to_owned());
        }
        let compared = "so only its branch's commits are compared";
        let Some(folder) = &self.folder else {
            return Gap::new(&name, format!("git does not record where its folder is, {compared}"), true)
                .hint("run `elbow status` in that worktree once".to_owned());
        };
        // A worktree whose folder is missing, while its parent folder exists, was most likely deleted, unless it has a
        // `git worktree lock`. It may also have been moved with its work, so a check still names it.
        let is_deleted = !self.is_first
            && !self.git_dir.join("locked").exists()
            && folder.try_exists().is_ok_and(|exists| !exists)
            && folder.parent().is_some_and(Path::exists);
        let state = if is_deleted { "is gone" } else { "cannot be seen from here" };
        let hint = match self.is_first {
            true => "run Elbow where that folder can be seen",
            false => {
                "if it was moved, run `git worktree repair` there; if it was deleted, `git worktree prune` removes it, which also ends its locks"
            }
        };
        let gap =
            Gap::new(&name, format!("its folder {} {state}, {compared}", folder.display()), !is_deleted);
        Gap { is_in_summary: true, ..gap.hint(hint.to_owned()) }
    }
}
