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
}

impl Location {
    /// Every worktree of the repository that this process can see, this one included.
    pub fn worktrees(&self) -> Vec<Self> {
        self.registered_worktrees().into_iter().flatten().collect()
    }

    /// Whether git has removed the worktree with this [id](Self::id). One that merely cannot be seen is not removed.
    pub fn has_removed(&self, id: &str) -> bool {
        self.git_dir_of(id).try_exists().is_ok_and(|exists| !exists)
    }

    pub(crate) fn git_dir_of(&self, id: &str) -> PathBuf {
        if id == "." { self.common_dir.clone() } else { self.common_dir.join("worktrees").join(id) }
    }

    /// Records where the first worktree is, for the others to find. After `git init --separate-git-dir`, git does not.
    pub fn remember(&self) {
        if self.git_dir == self.common_dir
            && self.git_dir != self.root.join(".git")
            && self.recorded_root(&self.git_dir).as_ref() != Some(&self.root)
            && Self::at(&self.root).as_ref() == Some(self)
        {
            self.first_root().put("", &self.root);
        }
    }

    fn first_root(&self) -> LocalState {
        LocalState::new(self.elbow_dir(), "first-worktree")
    }

    pub(crate) fn registered_worktrees(&self) -> Vec<Result<Self, UnseenWorktree>> {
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

    fn worktree_of(&self, git_dir: PathBuf) -> Result<Self, UnseenWorktree> {
        if git_dir == self.git_dir {
            return Ok(self.clone());
        }
        let (folder, is_first) = (self.recorded_root(&git_dir), git_dir == self.common_dir);
        let root = folder.as_ref().and_then(|folder| dunce::canonicalize(folder).ok());
        let is_there = |root: &PathBuf| match is_first {
            true => Self::at(root).is_some_and(|it| it.git_dir == git_dir) && !holds_only_mounts(root),
            false => root.join(".git").exists(),
        };
        match root.filter(is_there) {
            Some(root) => Ok(Self { root, git_dir, common_dir: self.common_dir.clone() }),
            None => Err(UnseenWorktree { git_dir, folder, is_first }),
        }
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
        configured.or_else(|| self.first_root().get("")).or_else(parent)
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
        Gap { is_notable: true, ..gap.hint(hint.to_owned()) }
    }
}
