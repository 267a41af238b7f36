//! Where a worktree and its repository are, found without opening the repository.

use std::fs;
use std::path::{Component, Path, PathBuf};

use gix::bstr::ByteSlice;
use gix::config::file::{Metadata, includes, init};
use gix::config::{File, Source, source};
use gix::discover::path::{from_gitdir_file, from_plain_file};

use super::head::Checkout;
use super::working_copy::{Saved, read_saved};
use crate::lanes::text::{Text, too_large};
use crate::model::{Error, ErrorCode, OrError, RepoPath, Result};

/// All three paths are canonical.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Location {
    pub root: PathBuf,
    pub git_dir: PathBuf,
    pub common_dir: PathBuf,
}

impl Location {
    /// The innermost worktree that holds `path`, which need not exist yet.
    pub fn discover(path: &Path) -> Result<Self> {
        resolve(path)?.ancestors().find_map(Self::at).ok_or_else(|| {
            Error::new(ErrorCode::NotARepository, format!("{} is not in a git worktree", path.display()))
        })
    }

    fn at(root: &Path) -> Option<Self> {
        let dot_git = root.join(".git");
        let git_dir = match fs::symlink_metadata(&dot_git).ok()? {
            kind if kind.is_dir() => dot_git,
            _ if dot_git.is_dir() => dunce::canonicalize(dot_git).ok()?,
            _ => dunce::canonicalize(from_gitdir_file(&dot_git).ok()?).ok()?,
        };
        let common_dir = match from_plain_file(&git_dir.join("commondir")) {
            Some(relative) => dunce::canonicalize(git_dir.join(relative.ok()?)).ok()?,
            None => git_dir.clone(),
        };
        git_dir.join("HEAD").exists().then(|| Self { root: root.to_owned(), git_dir, common_dir })
    }

    pub fn elbow_dir(&self) -> PathBuf {
        self.common_dir.join("elbow")
    }

    /// Git's own name for this worktree, which outlasts moves and changes of branch. `.` for the first.
    pub fn id(&self) -> String {
        let name = self.git_dir.file_name().filter(|_| self.git_dir != self.common_dir);
        name.map_or(".".into(), |name| name.to_string_lossy().into_owned())
    }

    pub fn repo_path(&self, absolute: &Path) -> Result<RepoPath> {
        let outside = || {
            let message = format!("{} is not a file in {}", absolute.display(), self.root.display());
            Error::new(ErrorCode::OutsideRepository, message)
        };
        let resolved = resolve(absolute)?;
        let relative =
            resolved.strip_prefix(&self.root).ok().filter(|_| resolved != self.root).ok_or_else(outside)?;
        let parts = relative.iter().map(|part| part.as_encoded_bytes());
        RepoPath::from_git(&gix::bstr::join("/", parts))
    }

    pub fn file(&self, path: &RepoPath) -> PathBuf {
        let mut file = self.root.clone();
        file.extend(path.to_git().split_str("/").map(ByteSlice::to_path_lossy));
        file
    }

    /// The branch, also in mid-rebase or mid-bisect; else the folder's name.
    pub fn lane_name(&self) -> String {
        Checkout::read(self.clone()).name()
    }

    pub fn is_rebasing_or_bisecting(&self) -> bool {
        Checkout::read(self.clone()).is_rebasing_or_bisecting()
    }

    /// Git's `user.name` here, else the system's name for the user.
    pub fn user(&self) -> String {
        let name = self.config().and_then(|config| config.string("user.name")).map(|name| name.to_string());
        let mut names =
            name.into_iter().chain(["USER", "USERNAME", "LOGNAME"].into_iter().flat_map(std::env::var));
        names.find(|name| !name.trim().is_empty()).unwrap_or_else(|| "someone".into())
    }

    fn config(&self) -> Option<File> {
        let shared = [source::Kind::System, source::Kind::Global].into_iter().flat_map(|kind| kind.sources());
        let shared =
            shared.filter_map(|&source| Some((source, source.storage_location(&mut gix::path::env::var)?)));
        let own = [
            (Source::Local, self.common_dir.join("config")),
            (Source::Worktree, self.git_dir.join("config.worktree")),
        ];
        let files = shared.chain(own).filter(|(_, file)| file.is_file());
        let home = gix::path::env::home_dir();
        let head = Checkout::head_branch(&self.git_dir);
        let branch = head.and_then(|name| gix::refs::FullName::try_from(format!("refs/heads/{name}")).ok());
        let includes = includes::Options::follow(
            gix::config::path::interpolate::Context { home_dir: home.as_deref(), ..Default::default() },
            includes::conditional::Context {
                git_dir: Some(&self.git_dir),
                branch_name: branch.as_ref().map(AsRef::as_ref),
            },
        );
        let options = init::Options { includes, lossy: true, ..Default::default() };
        File::from_paths_metadata(files.map(|(source, file)| Metadata::from(source).at(file)), options)
            .ok()?
    }

    /// Every worktree of the repository whose folder exists, this one included.
    pub fn worktrees(&self) -> Vec<Self> {
        self.registered_worktrees().into_iter().flatten().collect()
    }

    /// A worktree whose folder is gone is given as the folder that git remembers.
    pub(crate) fn registered_worktrees(&self) -> Vec<Result<Self, PathBuf>> {
        let entries = fs::read_dir(self.common_dir.join("worktrees")).into_iter().flatten().flatten();
        let mut git_dirs: Vec<_> = entries.map(|entry| entry.path()).collect();
        git_dirs.sort();
        let linked = git_dirs.into_iter().filter_map(|git_dir| {
            if git_dir == self.git_dir {
                return Some(Ok(self.clone()));
            }
            let dot_git = git_dir.join(from_plain_file(&git_dir.join("gitdir"))?.ok()?);
            Some(match dunce::canonicalize(&dot_git) {
                Ok(found) => {
                    Ok(Self { root: found.parent()?.into(), git_dir, common_dir: self.common_dir.clone() })
                }
                Err(_) => Err(dot_git.parent()?.into()),
            })
        });
        let mut all: Vec<_> = self.first_worktree().map(Ok).into_iter().chain(linked).collect();
        if !all.iter().flatten().any(|location| location == self) {
            all.push(Ok(self.clone()));
        }
        all
    }

    fn first_worktree(&self) -> Option<Self> {
        if self.git_dir == self.common_dir {
            return Some(self.clone());
        }
        let config = File::from_path_no_includes(self.common_dir.join("config"), Source::Local).ok()?;
        if config.boolean("core.bare").is_ok_and(|bare| bare == Some(true)) {
            return None;
        }
        let root =
            config.string("core.worktree").map_or("..".into(), |root| root.to_path_lossy().into_owned());
        Self::at(&dunce::canonicalize(self.common_dir.join(root)).ok()?)
            .filter(|first| first.git_dir == self.common_dir)
    }

    pub fn read_saved(&self, path: &RepoPath) -> Result<Option<Text>> {
        let text = match read_saved(self, path)? {
            None => return Ok(None),
            Some((Saved::File(bytes), _)) => Text::new(bytes),
            Some((Saved::Oversized, _)) => Err(too_large()),
            Some((Saved::Link(_), _)) => Err(Error::new(ErrorCode::NotText, "this is a symbolic link")),
        };
        text.map(Some).map_err(|error| Error::new(error.code, format!("{path}: {error}")))
    }
}

/// Follows links and `..` as far as the path exists, and takes the rest as written.
fn resolve(path: &Path) -> Result<PathBuf> {
    // The search below takes time in the square of the length.
    RepoPath::check_length(path.as_os_str().len())?;
    let path =
        std::path::absolute(path).or_error(ErrorCode::Io, format_args!("find `{}`", path.display()))?;
    let existing = path
        .ancestors()
        .find_map(|part| Some((dunce::canonicalize(part).ok()?, path.strip_prefix(part).ok()?)));
    let Some((mut resolved, rest)) = existing else { return Ok(path) };
    for part in rest.components() {
        match part {
            Component::ParentDir => drop(resolved.pop()),
            _ => resolved.push(part),
        }
    }
    if rest.components().any(|part| part == Component::ParentDir) { resolve(&resolved) } else { Ok(resolved) }
}
